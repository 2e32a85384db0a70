/*
 * Fail each ioctl, and each allocation, of a full run in turn. The run gives
 * the right bytes or an error with a cause; nothing leaks; and the next run
 * works.
 */
#include "api/heap.h"
#include "api/work.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (64 * KIB)
#define PAST_THE_END 3
#define TRY(call)                      \
	do {                           \
		int error_ = (call);   \
		if (error_)            \
			return error_; \
	} while (0)

static _Alignas(4096) uint8_t host[5][SIZE];

struct run {
	kfdrt_device *devices[2];
	kfdrt_stream *streams[2];
	kfdrt_event *event;
	void *device, *peer, *pinned, *managed;
};

static int set_up(struct run *run)
{
	const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY
	};
	void *shared;
	int fd;

	TRY(kfdrt_open(0, &run->devices[0]));
	TRY(kfdrt_alloc_host(run->devices[0], SIZE, 0, &run->pinned));
	TRY(kfdrt_alloc_managed(run->devices[0], SIZE, 0, &run->managed));
	TRY(kfdrt_register(host[1], SIZE, NULL, 0));
	TRY(kfdrt_open(1, &run->devices[1]));
	TRY(kfdrt_register(host[2], SIZE, &lazy, sizeof(lazy)));
	TRY(kfdrt_alloc_device(run->devices[0], SIZE, 0, &run->device));
	TRY(kfdrt_alloc_device(run->devices[1], SIZE, KFDRT_ALLOC_SHAREABLE,
			       &shared));
	TRY(kfdrt_export(shared, &fd));
	int error =
		kfdrt_import(run->devices[1], fd, &run->peer, &(size_t){ 0 });

	close(fd);
	TRY(error);
	TRY(kfdrt_stream_create(run->devices[0], KFDRT_STREAM_TIMESTAMPS,
				&run->streams[0]));
	TRY(kfdrt_stream_create(run->devices[1], KFDRT_STREAM_EXCLUSIVE,
				&run->streams[1]));
	return kfdrt_event_create(KFDRT_EVENT_TIMED, &run->event);
}

static int compute(struct run *run)
{
	void *scratch_out = (char *)run->pinned;
	struct kfdrt_launch launch = {
		{ 1 },
		{ 1 },
		.arguments = (void *[]){ &scratch_out, &(uint32_t){ 2 } }
	};
	kfdrt_module *module;
	kfdrt_kernel *kernel;
	size_t size;
	void *code = rig_code(&size);

	TRY(kfdrt_module_load(run->devices[0], code, size, &module));
	TRY(kfdrt_module_kernel(module, "small_stack", &kernel));
	return kfdrt_launch(run->streams[0], kernel, &launch);
}

/* Copy host[1] to @dst as one block, whose number is the 0 in device memory. */
static int copy_block(struct run *run, void *dst)
{
	struct kfdrt_layer layer = { .dst = dst, .src = host[1] };
	struct kfdrt_blocks blocks = {
		&layer,		  1, SIZE, 1, 1, run->device, run->device, 1,
		sizeof(uint32_t), 0
	};

	return kfdrt_copy_blocks(run->streams[0], &blocks, 0, NULL);
}

/* Pass host[0] through every kind of memory, to host[3]. */
static int relay(struct run *run)
{
	kfdrt_stream *first = run->streams[0], *second = run->streams[1];
	struct kfdrt_box box = { run->managed, run->device, 64,
				 32,	       32,	    .flags = 0 };
	struct kfdrt_range range = { run->managed, SIZE, 1, 0 };
	struct kfdrt_copy copy = { run->peer, run->managed, SIZE, 0, 0 };
	kfdrt_batch *batch;

	TRY(kfdrt_copy(first, run->device, host[0], SIZE, KFDRT_COPY_SDMA));
	TRY(kfdrt_copy(first, host[1], run->device, SIZE, KFDRT_COPY_SHADER));
	TRY(kfdrt_fill(first, run->device, 0, 1, SIZE, 0));
	TRY(copy_block(run, run->pinned));
	TRY(copy_block(run, host[2]));
	TRY(kfdrt_copy(first, run->device, host[1], SIZE, 0));
	TRY(kfdrt_copy_boxes(first, &box, 1, 0, NULL));
	TRY(kfdrt_prefetch_batch(first, &range, 1, 0, NULL));
	TRY(kfdrt_event_record(run->event, first));
	TRY(kfdrt_stream_wait_event(second, run->event));
	TRY(kfdrt_prepare_copies(run->devices[1], &copy, 1, 0, NULL, &batch));
	TRY(kfdrt_replay(second, batch));
	TRY(kfdrt_copy(second, run->device, run->peer, SIZE, KFDRT_COPY_SDMA));
	TRY(kfdrt_copy(second, host[2], run->device, SIZE, 0));
	TRY(kfdrt_stream_wait(second, KFDRT_FOREVER));
	TRY(kfdrt_stream_wait(first, KFDRT_FOREVER));
	TRY(kfdrt_copy(first, run->pinned, host[2], SIZE,
		       KFDRT_COPY_READ_IN_CALL | KFDRT_COPY_SHADER));
	TRY(kfdrt_copy(first, host[3], run->pinned, SIZE, 0));
	TRY(kfdrt_stream_wait(first, KFDRT_FOREVER));
	return kfdrt_event_time(run->event, &(uint64_t){ 0 });
}

/* The halves of host[3] reach the peer by two branches, one on each GPU. */
static int capture(struct run *run, kfdrt_graph **graph)
{
	kfdrt_stream *first = run->streams[0], *second = run->streams[1];
	const size_t half = SIZE / 2;
	char *peer = run->peer;

	TRY(kfdrt_capture_begin(first));
	TRY(kfdrt_fill(first, peer, 0, 1, SIZE, 0));
	TRY(kfdrt_event_record(run->event, first));
	TRY(kfdrt_stream_wait_event(second, run->event));
	TRY(kfdrt_copy(first, run->device, host[3], half, KFDRT_COPY_SDMA));
	TRY(kfdrt_copy(first, peer, run->device, half, KFDRT_COPY_SHADER));
	TRY(kfdrt_copy(second, peer + half, host[3] + half, half,
		       KFDRT_COPY_READ_IN_CALL));
	TRY(kfdrt_stream_wait_stream(first, second));
	TRY(kfdrt_stream_write_value(first, run->pinned, 4, 1));
	return kfdrt_capture_end(first, graph);
}

/* Pass host[3] on to host[4], by a graph that is captured and then changed. */
static int replay(struct run *run)
{
	static uint32_t calls;
	kfdrt_stream *first = run->streams[0];
	kfdrt_graph *graph;
	size_t last;

	TRY(capture(run, &graph));
	TRY(kfdrt_graph_node_count(graph, &last));
	last--;
	TRY(kfdrt_graph_add(graph, work_host(count_call, &calls), &last, 1,
			    NULL, &last));
	TRY(kfdrt_graph_replay(first, graph));
	TRY(kfdrt_graph_update(graph, last,
			       work_copy(host[4], run->peer, SIZE, 0), NULL));
	TRY(kfdrt_graph_instantiate(graph));
	TRY(kfdrt_graph_replay(first, graph));
	kfdrt_graph_destroy(graph);
	return kfdrt_stream_wait(first, KFDRT_FOREVER);
}

static int run_all(struct run *run)
{
	TRY(set_up(run));
	TRY(compute(run));
	TRY(relay(run));
	TRY(replay(run));
	kfdrt_trim();
	TRY(kfdrt_unregister(host[1]));
	return kfdrt_free(run->device);
}

/* Return: whether it succeeded. */
static bool full_run(uint64_t seed)
{
	struct run run = { 0 };
	int error;

	for (size_t i = 0; i < COUNT(host); i++)
		harness_fill(host[i], SIZE, seed + i);
	/* So that a failure which sets no cause shows. */
	kfdrt_set_option("stale cause", "");
	error = run_all(&run);
	if (error && strstr(kfdrt_last_error(), "stale cause"))
		ck_abort_msg("step %d gave %d with no cause", (int)seed, error);
	kfdrt_close(run.devices[1]);
	kfdrt_close(run.devices[0]);
	if (!error && memcmp(host[4], host[0], SIZE) != 0)
		ck_abort_msg("step %d succeeded with the wrong bytes",
			     (int)seed);
	return !error;
}

static uint64_t open_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	uint64_t count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static const char *const gauges[] = { "live_queues",   "live_buffers",
				      "live_mappings", "live_cpu_mappings",
				      "live_events",   "descriptors",
				      "heap blocks" };

/* What Check had allocated when this process was forked. */
static int64_t inherited_blocks;

static void measure(uint64_t *values)
{
	for (size_t i = 0; i < COUNT(gauges) - 2; i++)
		values[i] = harness_stat(gauges[i], HARNESS_ALL_GPUS);
	values[COUNT(gauges) - 2] = open_descriptors();
	values[COUNT(gauges) - 1] = heap_blocks() - inherited_blocks;
}

/* Return: whether the run got as far as the failure. */
static bool run_failing(bool ioctl, uint64_t nth)
{
	uint64_t injected = harness_stat("injected_errors", HARNESS_ALL_GPUS);
	char fault[64];
	bool reached;

	snprintf(fault, sizeof(fault), "ioctl:nth=%d", (int)nth);
	if (ioctl)
		harness_inject(fault);
	else
		heap_fail(nth);
	full_run(nth);
	reached = heap_has_failed() ||
		  harness_stat("injected_errors", HARNESS_ALL_GPUS) > injected;
	heap_fail(0);
	harness_inject("clear");
	return reached;
}

/* Each step has a process of its own, so that start-up is swept as well. */
static int step(bool ioctl, uint64_t nth, const uint64_t *clean)
{
	bool reached = run_failing(ioctl, nth);
	uint64_t left[COUNT(gauges)];

	if (!full_run(0))
		ck_abort_msg("after step %d: %s", (int)nth, kfdrt_last_error());
	measure(left);
	for (size_t i = 0; i < COUNT(gauges); i++)
		if (left[i] > clean[i])
			ck_abort_msg("step %d leaks: %d %s, not %d", (int)nth,
				     (int)left[i], gauges[i], (int)clean[i]);
	return reached ? EXIT_SUCCESS : PAST_THE_END;
}

static int in_child(bool ioctl, uint64_t nth, uint64_t *clean)
{
	pid_t child = check_fork();
	int status;

	inherited_blocks = heap_blocks();
	if (!child && nth)
		_exit(step(ioctl, nth, clean));
	if (!child) {
		/* What KFD makes a process keep. */
		for (int run = 0; run < 2; run++)
			if (!full_run(0))
				ck_abort_msg("with no failure: %s",
					     kfdrt_last_error());
		measure(clean);
		_exit(EXIT_SUCCESS);
	}
	if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
		ck_abort_msg("step %d crashed", (int)nth);
	if (WEXITSTATUS(status) == EXIT_FAILURE)
		_exit(EXIT_FAILURE);
	return WEXITSTATUS(status);
}

START_TEST(every_failure_is_survived)
{
	uint64_t *clean = mmap(NULL, KIB, PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t nth = 0;
	int status;

	while ((status = in_child(_i, nth, clean)) == EXIT_SUCCESS)
		nth++;
	ck_assert_int_eq(status, PAST_THE_END);
	ck_assert_uint_gt(nth, 50);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("sweep");
	TCase *tests = tcase_create("failures");

	tcase_set_timeout(tests, 600);
	if (harness_simulated())
		tcase_add_loop_test(tests, every_failure_is_survived, 0, 2);
	suite_add_tcase(suite, tests);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300x --gpus 2", "--board mi300a --gpus 2 --xnack",
		NULL
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
