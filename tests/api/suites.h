/* The parts of the suite of the public interface. */
#ifndef KFDRT_TESTS_API_SUITES_H
#define KFDRT_TESTS_API_SUITES_H

#include "api/rig.h"

void add_batch_tests(Suite *suite);
void add_refusal_tests(Suite *suite);
void add_advice_tests(Suite *suite);
void add_source_tests(Suite *suite);
void add_box_tests(Suite *suite);
void add_block_tests(Suite *suite);
void add_block_refusal_tests(Suite *suite);
void add_prefetch_tests(Suite *suite);
void add_order_tests(Suite *suite);
void add_backlog_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_trap_tests(Suite *suite);
void add_prepared_tests(Suite *suite);
void add_shortcut_tests(Suite *suite);
void add_latency_tests(Suite *suite);
void add_resident_tests(Suite *suite);
void add_run_tests(Suite *suite);
void add_peer_tests(Suite *suite);
void add_failure_tests(Suite *suite);
void add_diagnostic_tests(Suite *suite);
void add_graph_tests(Suite *suite);
void add_capture_tests(Suite *suite);
void add_graph_change_tests(Suite *suite);
void add_graph_refusal_tests(Suite *suite);
void add_graph_cost_tests(Suite *suite);
void add_seam_tests(Suite *suite);
void add_host_copy_tests(Suite *suite);
void add_default_stream_tests(Suite *suite);
void add_tag_tests(Suite *suite);
void add_variable_tests(Suite *suite);
void add_spinner_tests(Suite *suite);
void add_starvation_tests(Suite *suite);
void add_lock_tests(Suite *suite);
void add_footprint_tests(Suite *suite);
void add_thread_tests(Suite *suite);
void add_closing_tests(Suite *suite);
void add_release_tests(Suite *suite);
void add_late_error_tests(Suite *suite);
void add_unwritable_tests(Suite *suite);

#endif
