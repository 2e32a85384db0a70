/* The simulated kernel, as raw system calls see it. */
#include "raw.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("simulated kernel");
	const char *board = getenv("KFDSIM_BOARD");

	if (!harness_simulated())
		return suite;
	if (getenv("KFDSIM_STATS")) {
		add_doorbell_tests(suite);
	} else if (board) {
		add_board_tests(suite, board);
	} else {
		add_setup_tests(suite);
		add_memory_tests(suite);
		add_queue_tests(suite);
		add_event_tests(suite);
		add_svm_tests(suite);
	}
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--gpus 4",
		"--board mi300x --stats /dev/null",
		"--board mi300x --gpus 8 --xnack",
		"--board mi300x-cpx --gpus 64",
		"--board mi300a-tpx --gpus 12",
		"--board mi300a-cpx --gpus 24",
		"--board mi300x-vf --gpus 8",
		"--board mi300x-smallbar --gpus 2",
		"--board mi308x --gpus 8",
		"--board mi308x-cpx --gpus 32",
		"--board mi325x --gpus 2",
		"--board mi210 --gpus 2",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
