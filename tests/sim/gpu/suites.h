/* The test cases of the simulated hardware. */
#ifndef KFDRT_TESTS_SIM_GPU_SUITES_H
#define KFDRT_TESTS_SIM_GPU_SUITES_H

#include "packets.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
/* Long enough for work that is free to run to have done so, mostly. */
#define SETTLE_MS 15
#define EVENT_PATIENCE_MS 30000

/** Add a case whose tests each begin with the GPU open. */
static inline TCase *add_case(Suite *suite, const char *name)
{
	TCase *tests = tcase_create(name);

	tcase_add_checked_fixture(tests, rig_open, NULL);
	suite_add_tcase(suite, tests);
	return tests;
}

void add_aql_tests(Suite *suite);
void add_sdma_tests(Suite *suite);
void add_cost_tests(Suite *suite);
void add_doorbell_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_trap_tests(Suite *suite);
void add_packet_mistakes(Suite *suite);
void add_ordering_mistakes(Suite *suite);

#endif
