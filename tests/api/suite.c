#include "api/suites.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("api");

	add_batch_tests(suite);
	add_refusal_tests(suite);
	add_advice_tests(suite);
	add_source_tests(suite);
	add_box_tests(suite);
	add_block_tests(suite);
	add_block_refusal_tests(suite);
	add_prefetch_tests(suite);
	add_order_tests(suite);
	add_backlog_tests(suite);
	add_kernel_tests(suite);
	add_trap_tests(suite);
	add_prepared_tests(suite);
	add_shortcut_tests(suite);
	add_latency_tests(suite);
	add_resident_tests(suite);
	add_run_tests(suite);
	add_peer_tests(suite);
	add_failure_tests(suite);
	add_diagnostic_tests(suite);
	add_graph_tests(suite);
	add_capture_tests(suite);
	add_graph_change_tests(suite);
	add_graph_refusal_tests(suite);
	add_graph_cost_tests(suite);
	add_seam_tests(suite);
	add_host_copy_tests(suite);
	add_default_stream_tests(suite);
	add_tag_tests(suite);
	add_variable_tests(suite);
	add_spinner_tests(suite);
	add_starvation_tests(suite);
	add_lock_tests(suite);
	add_footprint_tests(suite);
	add_thread_tests(suite);
	add_closing_tests(suite);
	add_release_tests(suite);
	add_late_error_tests(suite);
	add_unwritable_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	/* With --stats the simulator's count of doorbells checks the
	 * library's. */
	static const char *const machines[] = {
		"--board mi300a --gpus 4 --xnack --hostile 1",
		"--board mi300x --gpus 8 --hostile 2",
		"--board mi300x-cpx --gpus 64 --stats /dev/null",
		"--board mi300a",
		"--board mi300x --inject no-svm",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
