#include "kfd/suites.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("KFD layer");

	add_startup_tests(suite);
	add_queue_tests(suite);
	add_log_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 4", "--board mi300a-tpx --gpus 6",
		"--board mi300x",	   "--board mi300x-cpx --gpus 64",
		"--board mi300x-vf",	   "--board mi300x-smallbar",
		"--board mi210",	   NULL,
	};

	(void)argc;
	return machine_main(argv, make_suite, machines);
}
