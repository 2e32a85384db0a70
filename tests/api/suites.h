/* The parts of the suite of the public interface. */
#ifndef KFDRT_TESTS_API_SUITES_H
#define KFDRT_TESTS_API_SUITES_H

#include "api/rig.h"

void add_batch_tests(Suite *suite);
void add_refusal_tests(Suite *suite);
void add_source_tests(Suite *suite);
void add_box_tests(Suite *suite);
void add_order_tests(Suite *suite);
void add_backlog_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_trap_tests(Suite *suite);
void add_prepared_tests(Suite *suite);
void add_shortcut_tests(Suite *suite);
void add_latency_tests(Suite *suite);
void add_peer_tests(Suite *suite);
void add_failure_tests(Suite *suite);
void add_diagnostic_tests(Suite *suite);

#endif
