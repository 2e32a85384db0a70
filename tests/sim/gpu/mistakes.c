/* A driver's mistakes are caught. Each test is named by the one it commits. */
#include "suites.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("mistakes");

	if (harness_simulated()) {
		add_packet_mistakes(suite);
		add_ordering_mistakes(suite);
	}
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300x --gpus 2 --hostile 1", NULL
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
