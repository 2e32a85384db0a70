/* What it takes to replay a chain of kernels and shader copies. */
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#include <stdio.h>
#include <unistd.h>

static const uint32_t lengths[] = { 2, 50, 2000 };

static kfdrt_graph *chain(uint8_t *bytes, uint32_t length, bool captured)
{
	kfdrt_graph *graph = captured ? NULL : graph_new();

	if (captured)
		OK(kfdrt_capture_begin(stream));
	for (uint32_t i = 0; i < length; i++) {
		size_t side = i / 2 % 2;
		const struct kfdrt_work *work =
			i % 2 ? work_copy(bytes + !side, bytes + side, 1,
					  KFDRT_COPY_SHADER)
			      : work_mix(gpu, bytes + side, 1, 3);

		if (captured)
			OK(work_submit(stream, work));
		else
			graph_append(graph, work);
	}
	if (captured)
		return graph_captured(stream);
	OK(kfdrt_graph_instantiate(graph));
	return graph;
}

START_TEST(a_chain_takes_one_doorbell_and_no_allocation)
{
	uint32_t length = lengths[_i / 2];
	uint8_t *bytes = rig_alloc(DEVICE, 2, 1),
		*expected = rig_read(bytes, 1);
	kfdrt_graph *graph = chain(bytes, length, _i % 2);

	OK(kfdrt_stream_warm(stream, 0));
	/* The second replay finds the first one pending, or at least
	 * unwaited. */
	for (int round = 0; round < 2; round++) {
		struct kfdrt_counters counts;
		uint64_t calls;

		rig_count();
		calls = heap_calls();
		OK(kfdrt_graph_replay(stream, graph));
		calls = heap_calls() - calls;
		counts = rig_count();
		ck_assert_uint_eq(calls, 0);
		ck_assert_uint_eq(counts.doorbells, 1);
		ck_assert_uint_eq(counts.dispatches, length);
		ck_assert_uint_eq(
			counts.ioctls + counts.threads + counts.gpu_waits, 0);
	}
	rig_sync(stream);
	for (uint32_t i = 0; i < length; i++)
		mix_on_host(expected, 1, 3);
	SAME(bytes + 1, expected, 1);
}

/* An AQL packet ends with the address of its completion signal, or with 0. */
START_TEST(a_chain_has_one_completion)
{
	char path[] = "/tmp/kfdrt-test-XXXXXX", line[1024];
	kfdrt_graph *graph = chain(rig_alloc(DEVICE, 2, 1), 50, _i);
	int packets = 0, dispatches = 0, completions = 0;
	FILE *log;

	ck_assert_int_eq(close(mkstemp(path)), 0);
	log = fopen(path, "r");
	ck_assert_ptr_nonnull(log);
	OK(kfdrt_stream_warm(stream, 0));
	OK(kfdrt_set_option("log", path));
	OK(kfdrt_graph_replay(stream, graph));
	OK(kfdrt_set_option("log", ""));
	unlink(path);
	while (fgets(line, sizeof(line), log)) {
		packets += strstr(line, "AQL packet") != NULL;
		if (!strstr(line, " dispatch: "))
			continue;
		dispatches++;
		completions += !strstr(line, " 00000000 00000000\n");
	}
	fclose(log);
	rig_sync(stream);
	ck_assert_int_eq(dispatches, 50);
	ck_assert_int_eq(completions, 1);
	/* New code is invalidated first, and an interrupt may follow. */
	ck_assert_int_le(packets, dispatches + 2);
}

void add_graph_cost_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "graph_costs");

	tcase_add_loop_test(tests, a_chain_takes_one_doorbell_and_no_allocation,
			    0, 2 * COUNT(lengths));
	tcase_add_loop_test(tests, a_chain_has_one_completion, 0, 2);
}
