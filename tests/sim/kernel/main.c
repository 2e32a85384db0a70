/*
 * KFD, as raw system calls see it. The same tests run on the simulator and on a
 * real kernel, which is how the simulator is kept true.
 */
#include "raw.h"

static Suite *make_suite(void)
{
	Suite *suite = suite_create("kernel");
	const char *board = getenv("KFDSIM_BOARD");

	if (!harness_simulated()) {
		puts("left out: the simulator's boards and trapped doorbells");
		fflush(stdout);
	} else if (getenv("KFDSIM_STATS")) {
		add_doorbell_tests(suite);
		return suite;
	} else if (board) {
		add_board_tests(suite, board);
		/* The rest is for gfx942. */
		if (!strcmp(board, "mi210"))
			return suite;
	}
	add_setup_tests(suite);
	add_render_tests(suite);
	add_memory_tests(suite);
	add_dmabuf_tests(suite);
	add_queue_tests(suite);
	add_event_tests(suite);
	add_svm_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--gpus 4",
		"--inject kfd-version:minor=23",
		"--inject no-svm",
		"--board mi300x --stats /dev/null",
		"--board mi300x --gpus 8 --xnack",
		"--board mi300x --gpus 8 --inject kfd-version:minor=23",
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
