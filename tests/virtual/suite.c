#include "virtual/suites.h"

void upload(void *memory, size_t size, uint64_t seed)
{
	OK(kfdrt_copy(stream, memory, rig_alloc(PAGEABLE, size, seed), size,
		      0));
	rig_sync(stream);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("virtual");

	add_mapping_tests(suite);
	add_ipc_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300x --gpus 2 --hostile 1 --inject kfd-version:minor=23",
		"--board mi300a --gpus 2 --xnack",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
