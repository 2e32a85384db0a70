/* A call on a graph that fails leaves the graph as it was. */
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

static kfdrt_graph *graph;
static uint32_t *calls;

static void make_graph(void)
{
	calls = rig_word();
	graph = graph_of(work_host(count_call, calls));
}

static void expect_unchanged(void)
{
	uint32_t before = *calls;

	ck_assert_uint_eq(graph_size(graph), 1);
	graph_run(graph);
	ck_assert_uint_eq(*calls, before + 1);
}

static void expect_refusal(const struct kfdrt_work *work, int error,
			   size_t entry)
{
	size_t bad = 99;

	FAILS(kfdrt_graph_add(graph, work, NULL, 0, &bad, NULL), error);
	ck_assert_uint_eq(bad, entry);
	bad = 99;
	FAILS(kfdrt_graph_update(graph, 0, work, &bad), error);
	ck_assert_uint_eq(bad, entry);
	expect_unchanged();
}

START_TEST(work_is_checked_as_its_call_would_be)
{
	uint8_t *device = rig_alloc(DEVICE, SIZE, 1),
		*pinned = rig_alloc(PINNED, SIZE, 2);
	const struct kfdrt_copy copies[] = {
		{ device, pinned, 8, 0, 0 }, { device + 8, pinned, SIZE, 0, 0 }
	};
	struct kfdrt_work *work = work_copy(NULL, NULL, 0, 0);

	work->copies.list = copies;
	work->copies.count = 2;
	expect_refusal(work, -EINVAL, 1);
	work->copies.count = KFDRT_MAX_ENTRIES + 1;
	expect_refusal(work, -E2BIG, KFDRT_NO_ENTRY);
	work->copies.list = NULL;
	work->copies.count = 1;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	expect_refusal(work_copy(device, pinned, 8, 0x8000), -EINVAL,
		       KFDRT_NO_ENTRY);
	expect_refusal(work_copy(pinned, pinned + 8, 8, KFDRT_COPY_DIRECT),
		       -EREMOTE, 0);
	expect_refusal(work_box((struct kfdrt_box){ device, pinned, 16, 2, 1,
						    15, .flags = 0 },
				0),
		       -EINVAL, 0);
	expect_refusal(work_range(KFDRT_WORK_PREFETCH, NULL, SIZE, 0), -EINVAL,
		       0);
	expect_refusal(work_host(NULL, NULL), -EINVAL, KFDRT_NO_ENTRY);
	expect_refusal(work_write((uint32_t *)rig_alloc(LAZY, SIZE, 3), 1),
		       -EINVAL, KFDRT_NO_ENTRY);
	work = work_fill(device, 0, 9, 0);
	work->fill.pattern_size = 3;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	work->fill.pattern_size = 1;
	work->fill.box = NULL;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	work = work_wait(calls, 0);
	work->value.condition = KFDRT_WAIT_ANY_CLEAR + 1;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	work = work_mix(gpu, device, 1, 1);
	work->kernel.launch = NULL;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	HOLDS(device, 1, SIZE);
}

START_TEST(unknown_kinds_and_flags_are_refused)
{
	struct kfdrt_work *work = work_empty();

	work->kind = KFDRT_WORK_BLOCKS + 1;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	for (int i = 0; i < 5; i++) {
		if (i < STALL_COUNT)
			work = work_stall(i, calls);
		else
			work = i % 2 ? work_empty() : work_write(calls, 0);
		work->flags = 0x80;
		expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
	}
	expect_refusal(NULL, -EINVAL, KFDRT_NO_ENTRY);
}

START_TEST(a_kernel_must_be_loaded_on_its_nodes_gpu)
{
	struct kfdrt_work *work = work_mix(rig_peer(), calls, 1, 1);

	work->device = NULL;
	expect_refusal(work, -EINVAL, KFDRT_NO_ENTRY);
}

START_TEST(bad_handles_and_node_numbers_are_refused)
{
	const size_t itself[] = { 0, 1 }, none = KFDRT_NO_NODE;
	kfdrt_graph *other;
	size_t count;

	FAILS(kfdrt_graph_create(NULL, &other), -EINVAL);
	FAILS(kfdrt_graph_create(gpu, NULL), -EINVAL);
	FAILS(kfdrt_graph_add(NULL, work_empty(), NULL, 0, NULL, NULL),
	      -EINVAL);
	FAILS(kfdrt_graph_add(graph, work_empty(), NULL, 1, NULL, NULL),
	      -EINVAL);
	FAILS(kfdrt_graph_add(graph, work_empty(), itself, 2, NULL, NULL),
	      -EINVAL);
	FAILS(kfdrt_graph_add(graph, work_empty(), &none, 1, NULL, NULL),
	      -EINVAL);
	FAILS(kfdrt_graph_update(NULL, 0, work_empty(), NULL), -EINVAL);
	FAILS(kfdrt_graph_update(graph, 1, work_empty(), NULL), -EINVAL);
	FAILS(kfdrt_graph_node_count(NULL, &count), -EINVAL);
	FAILS(kfdrt_graph_node_count(graph, NULL), -EINVAL);
	FAILS(kfdrt_graph_instantiate(NULL), -EINVAL);
	FAILS(kfdrt_graph_replay(NULL, graph), -EINVAL);
	FAILS(kfdrt_graph_replay(stream, NULL), -EINVAL);
	kfdrt_graph_destroy(NULL);
	expect_unchanged();
}

START_TEST(a_change_that_runs_out_of_memory_can_be_repeated)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PAGEABLE, SIZE, 2);
	const struct kfdrt_work *work =
		work_copy(dst, src, SIZE, KFDRT_COPY_READ_IN_CALL);
	uint64_t nth = 0;
	int error;

	do {
		expect_unchanged();
		HOLDS(dst, 1, SIZE);
		heap_fail(++nth);
		error = _i ? kfdrt_graph_update(graph, 0, work, NULL)
			   : kfdrt_graph_add(graph, work, NULL, 0, NULL, NULL);
		heap_fail(0);
	} while (error == -ENOMEM);
	OK(error);
	ck_assert_uint_gt(nth, 1);
	graph_run(graph);
	HOLDS(dst, 2, SIZE);
}

/* The stream is stalled, so that only this thread allocates. */
START_TEST(a_replay_that_runs_out_of_memory_runs_no_node)
{
	uint32_t *sums = rig_word(), *flag = rig_word();
	uint64_t nth = 0;
	int error;

	OK(kfdrt_host_function(stream, count_call, flag + 1));
	OK(kfdrt_host_function(stream, rig_block, flag));
	rig_await(flag + 1, 1);
	for (int i = 0; i < 2; i++)
		graph_add(graph, work_mix(gpu, sums + i, 1, 1), KFDRT_NO_NODE);
	do {
		heap_fail(++nth);
		error = kfdrt_graph_replay(stream, graph);
		heap_fail(0);
	} while (error == -ENOMEM);
	OK(error);
	ck_assert_uint_gt(nth, 1);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*calls, 1);
	SAME(sums, ((uint32_t[]){ 1, 1 }), 8);
}

void add_graph_refusal_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "graph_refusals");

	tcase_add_checked_fixture(tests, make_graph, NULL);
	tcase_add_test(tests, work_is_checked_as_its_call_would_be);
	tcase_add_test(tests, unknown_kinds_and_flags_are_refused);
	tcase_add_test(tests, bad_handles_and_node_numbers_are_refused);
	tcase_add_loop_test(
		tests, a_change_that_runs_out_of_memory_can_be_repeated, 0, 2);
	tcase_add_test(tests, a_replay_that_runs_out_of_memory_runs_no_node);
	if (rig_gpu_count() > 1)
		tcase_add_test(tests, a_kernel_must_be_loaded_on_its_nodes_gpu);
}
