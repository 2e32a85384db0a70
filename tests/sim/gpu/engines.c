/* Correct programs work on every kind of simulated GPU. */
#include "suites.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("simulated engines");

	if (harness_simulated()) {
		add_aql_tests(suite);
		add_sdma_tests(suite);
		add_cost_tests(suite);
		add_doorbell_tests(suite);
		add_fault_tests(suite);
		add_trap_tests(suite);
	}
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a",
		"--board mi300x --hostile 1",
		"--board mi300a-cpx --hostile 2 --stats /dev/null",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
