#include "support.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("hip");

	add_device_tests(suite);
	add_memory_tests(suite);
	add_import_tests(suite);
	add_stream_tests(suite);
	add_copy_tests(suite);
	add_copy_order_tests(suite);
	add_fill_tests(suite);
	add_range_tests(suite);
	add_batch_tests(suite);
	add_batch3d_tests(suite);
	add_prefetch_tests(suite);
	add_advice_tests(suite);
	add_capture_tests(suite);
	add_fault_tests(suite);
#ifdef HAVE_HIP_CC
	add_kernel_tests(suite);
#endif
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 2 --xnack",
		"--board mi300x --gpus 2 --hostile 1",
		"--board mi300x --inject no-svm",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
