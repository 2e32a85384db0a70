/* What a graph's replay does, and in which order. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)

static const struct {
	const char *option, *value;
	uint32_t stream_flags;
} modes[] = {
	{ "safe", "off", 0 },
	{ "safe", "on", 0 },
	{ "signal_span", "3", KFDRT_STREAM_AGENT_FENCES },
	{ "aql_queues", "1", KFDRT_STREAM_TIMESTAMPS },
	{ "host_waits", "on", KFDRT_STREAM_EXCLUSIVE },
};

static void choose_mode(int mode)
{
	OK(kfdrt_set_option(modes[mode].option, modes[mode].value));
	stream = rig_stream(modes[mode].stream_flags);
}

struct scene {
	uint8_t *device, *pinned, *managed;
	uint32_t *word;
};

static struct scene new_scene(void)
{
	return (struct scene){ rig_alloc(DEVICE, SIZE, 1),
			       rig_alloc(PINNED, SIZE, 2),
			       rig_alloc(rig_usable(MANAGED), 3 * SIZE, 3),
			       rig_word() };
}

static void mix_all(void *bytes)
{
	mix_on_host(bytes, SIZE, 9);
}

/* With no @graph, the work goes to the stream. */
static void emit(kfdrt_graph *graph, const struct kfdrt_work *work)
{
	if (graph)
		graph_append(graph, work);
	else
		OK(work_submit(stream, work));
}

static void emit_every_kind(kfdrt_graph *graph, const struct scene *scene)
{
	const struct kfdrt_box box = { scene->managed + 3,
				       scene->device,
				       50,
				       8,
				       4,
				       70,
				       600,
				       64,
				       512,
				       0,
				       0 };

	emit(graph,
	     work_copy(scene->device, scene->pinned, SIZE, KFDRT_COPY_SDMA));
	emit(graph, work_mix(gpu, scene->device, SIZE, 1));
	emit(graph, work_empty());
	emit(graph, work_range(KFDRT_WORK_PREFETCH, scene->managed, SIZE, 0));
	emit(graph, work_box(box, 0));
	emit(graph, work_fill(scene->managed + 100, 7, 200, 0));
	emit(graph, work_write(scene->word, 5));
	emit(graph, work_wait(scene->word, 5));
	emit(graph, work_range(KFDRT_WORK_DISCARD, scene->managed + SIZE,
			       2 * SIZE, 0));
	emit(graph,
	     work_copy(scene->pinned, scene->managed, SIZE, KFDRT_COPY_SHADER));
	emit(graph, work_host(mix_all, scene->pinned));
}

START_TEST(every_kind_of_node_does_what_its_call_does)
{
	struct scene direct = new_scene(), replayed = new_scene();
	kfdrt_graph *graph = _i % 2 ? graph_new() : NULL;
	struct kfdrt_range_info info;

	choose_mode(_i / 2);
	if (!graph)
		OK(kfdrt_capture_begin(stream));
	emit_every_kind(graph, &replayed);
	if (!graph)
		graph = graph_captured(stream);
	for (int round = 0; round < 3; round++)
		emit_every_kind(NULL, &direct);
	rig_sync(stream);
	HOLDS(replayed.device, 1, SIZE);
	HOLDS(replayed.pinned, 2, SIZE);
	ck_assert_uint_eq(*replayed.word, 0);

	for (int round = 0; round < 3; round++)
		OK(kfdrt_graph_replay(stream, graph));
	rig_sync(stream);
	SAME(replayed.device, rig_read(direct.device, SIZE), SIZE);
	SAME(replayed.pinned, direct.pinned, SIZE);
	SAME(replayed.managed, direct.managed, SIZE);
	ck_assert_uint_eq(*replayed.word, 5);
	OK(kfdrt_range_info(replayed.managed, SIZE, &info, sizeof(info)));
	ck_assert_int_eq(info.last_prefetch,
			 harness_has_svm() ? 0 : KFDRT_NOWHERE);
}

/* The graph has two roots and two leaves, on different engines. */
START_TEST(a_replay_runs_between_its_streams_other_work)
{
	uint8_t *a = rig_alloc(DEVICE, 2 * SIZE, 1),
		*b = rig_alloc(PINNED, 2 * SIZE, 2);
	uint8_t *expected = rig_read(a, 2 * SIZE);
	kfdrt_graph *graph = graph_new();
	uint32_t *flag;

	choose_mode(_i);
	for (size_t i = 0; i < GPU_ENGINES; i++)
		graph_add(
			graph,
			work_copy(b + i * SIZE, a + i * SIZE, SIZE, engines[i]),
			KFDRT_NO_NODE);
	flag = rig_stall(stream);
	for (uint32_t round = 0; round < 4; round++) {
		OK(work_submit(stream, work_mix(gpu, a, 2 * SIZE, round)));
		OK(kfdrt_graph_replay(stream, graph));
		OK(work_submit(stream, work_mix(gpu, b, 2 * SIZE, 7)));
		OK(kfdrt_copy(stream, a, b, 2 * SIZE, engines[round % 2]));
		mix_on_host(expected, 2 * SIZE, round);
		mix_on_host(expected, 2 * SIZE, 7);
	}
	PENDING(stream);
	HOLDS(b, 2, 2 * SIZE);
	rig_release(flag);
	rig_sync(stream);
	SAME(a, expected, 2 * SIZE);
}

START_TEST(an_empty_graph_keeps_the_streams_order)
{
	kfdrt_graph *graph = _i ? graph_of(work_empty()) : graph_new();
	uint32_t *flag = rig_stall_by(stream, BY_HOST), *done = rig_word();

	OK(kfdrt_graph_replay(stream, graph));
	OK(work_submit(stream, work_write(done, 1)));
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(done), 0);
	rig_release(flag);
	graph_run(graph);
	ck_assert_uint_eq(*done, 1);
}

START_TEST(nodes_and_replays_may_be_on_any_gpu)
{
	kfdrt_device *peer = rig_peer();
	uint8_t *here = rig_alloc(DEVICE, SIZE, 1),
		*expected = rig_read(here, SIZE);
	uint8_t *there = rig_alloc_on(peer, DEVICE, SIZE, 2);
	kfdrt_graph *graph = graph_of(work_mix(gpu, here, SIZE, 1));
	struct kfdrt_work *work = work_copy(there, here, SIZE, engines[_i]);
	kfdrt_stream *remote;

	work->device = peer;
	graph_append(graph, work);
	graph_append(graph, work_mix(peer, there, SIZE, 2));
	graph_append(graph, work_copy(here, there, SIZE, engines[_i]));
	OK(kfdrt_stream_create(peer, 0, &remote));
	for (int round = 0; round < 4; round++) {
		kfdrt_stream *now = round % 2 ? stream : remote;

		OK(kfdrt_stream_wait_stream(now, round % 2 ? remote : stream));
		OK(kfdrt_graph_replay(now, graph));
		mix_on_host(expected, SIZE, 1);
		mix_on_host(expected, SIZE, 2);
	}
	rig_sync(stream);
	SAME(here, expected, SIZE);
}

START_TEST(a_chain_replays_on_another_gpus_stream)
{
	uint8_t *bytes = rig_alloc(DEVICE, SIZE, 1),
		*expected = rig_read(bytes, SIZE);
	kfdrt_graph *graph = graph_of(work_mix(gpu, bytes, SIZE, 1));

	graph_append(graph, work_mix(gpu, bytes, SIZE, 2));
	OK(kfdrt_stream_create(rig_peer(), 0, &stream));
	for (int round = 0; round < 2; round++) {
		graph_run(graph);
		mix_on_host(expected, SIZE, 1);
		mix_on_host(expected, SIZE, 2);
	}
	SAME(bytes, expected, SIZE);
}

START_TEST(a_replay_copies_what_any_memory_holds_then)
{
	const size_t size = 300 * KIB;
	uint8_t *in = rig_alloc(_i, size, 1), *out = rig_alloc(_i, size, 2);
	uint8_t *device = rig_alloc(DEVICE, size, 3);

	for (size_t i = 0; i < COUNT(engines); i++) {
		kfdrt_graph *graph =
			graph_of(work_copy(device, in, size, engines[i]));

		graph_append(graph, work_copy(out, device, size, engines[i]));
		for (uint64_t seed = 10 * i; seed < 10 * i + 2; seed++) {
			OK(kfdrt_copy(stream, in,
				      rig_alloc(PAGEABLE, size, seed), size,
				      0));
			graph_run(graph);
			HOLDS(out, seed, size);
		}
	}
}

START_TEST(a_source_read_in_the_call_serves_every_replay)
{
	uint8_t *src = rig_alloc(_i / 2, SIZE, 1),
		*dst = rig_alloc(DEVICE, SIZE, 2);
	kfdrt_graph *graph = _i % 2 ? graph_new() : NULL;

	if (!graph)
		OK(kfdrt_capture_begin(stream));
	emit(graph, work_copy(dst, src, SIZE, KFDRT_COPY_READ_IN_CALL));
	if (!graph)
		graph = graph_captured(stream);
	for (int round = 0; round < 2; round++) {
		OK(kfdrt_fill(stream, src, round, 1, SIZE, 0));
		OK(kfdrt_fill(stream, dst, round, 1, SIZE, 0));
		graph_run(graph);
		HOLDS(dst, 1, SIZE);
		kfdrt_trim();
	}
}

START_TEST(a_stalled_replay_holds_up_none_on_another_stream)
{
	const size_t size = 300 * KIB;
	uint8_t *src = rig_alloc(_i, size, 1),
		*dst = rig_alloc(DEVICE, size, 2);
	kfdrt_graph *graph =
		graph_of(work_copy(dst, src, size, KFDRT_COPY_SDMA));
	kfdrt_stream *stalled = rig_stream(0);
	uint32_t *flag = rig_stall(stalled), *calls = rig_word();

	graph_append(graph, work_host(count_call, calls));
	OK(kfdrt_graph_replay(stalled, graph));
	graph_run(graph);
	HOLDS(dst, 1, size);
	ck_assert_uint_eq(*calls, 1);
	rig_release(flag);
	rig_sync(stalled);
	ck_assert_uint_eq(*calls, 2);
}

static void set_flag(void *flag)
{
	rig_release(flag);
}

#define RELEASES 5

/* The word after @flag holds 1. */
static struct kfdrt_work *work_release(int how, uint32_t *flag)
{
	if (how < GPU_ENGINES)
		return work_copy(flag, flag + 1, sizeof(*flag), engines[how]);
	if (how == GPU_ENGINES)
		return work_mix(gpu, flag, 1, 1);
	return how % 2 ? work_write(flag, 1) : work_host(set_flag, flag);
}

/* No one order of the nodes would do for both places of the blocking one. */
START_TEST(a_blocked_branch_is_released_by_its_sibling)
{
	for (int i = 0; i < 2 * RELEASES; i++) {
		uint32_t *flag = rig_word(), *seen = rig_word();
		kfdrt_graph *graph = graph_of(work_write(flag, 0));
		size_t blocker = 0, sibling;

		if (i % 2)
			blocker = graph_add(graph, work_stall(_i, flag), 0);
		sibling = graph_add(graph, work_write(flag + 1, 1), 0);
		graph_add(graph, work_release(i / 2, flag), sibling);
		if (!blocker)
			blocker = graph_add(graph, work_stall(_i, flag), 0);
		graph_add(graph,
			  work_copy(seen, flag, sizeof(*flag), engines[i % 2]),
			  blocker);
		for (int round = 0; round < 2; round++) {
			*seen = 0;
			graph_run(graph);
			ck_assert_uint_eq(*seen, 1);
		}
	}
}

START_TEST(a_blocked_node_holds_up_only_its_dependents)
{
	uint32_t *flag = rig_word(), *beside = rig_word(), *behind = rig_word();
	kfdrt_graph *graph = graph_of(work_stall(_i, flag));
	size_t parents[2] = { 0, KFDRT_NO_NODE };

	for (int i = 0; i < 3; i++) {
		parents[1] = graph_add(graph,
				       work_fill(beside + 1, 1, 4, engines[i]),
				       parents[1]);
		parents[1] = graph_add(graph, work_host(count_call, beside),
				       parents[1]);
	}
	OK(kfdrt_graph_add(graph, work_write(behind, 1), parents, 2, NULL,
			   NULL));
	OK(kfdrt_graph_replay(stream, graph));
	rig_await(beside, 3);
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(behind), 0);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*behind, 1);
}

START_TEST(a_blocked_node_holds_up_none_of_many_siblings)
{
	const uint32_t count = 200;
	uint32_t *words = memset(rig_alloc(PINNED, SIZE, 0), 0, SIZE),
		 *flag = rig_word();
	kfdrt_graph *graph = graph_of(work_stall(_i, flag));

	for (uint32_t i = 0; i < count; i++)
		graph_add(graph, work_write(words + i, 1), KFDRT_NO_NODE);
	OK(kfdrt_graph_replay(stream, graph));
	for (uint32_t i = 0; i < count; i++)
		rig_await(words + i, 1);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
}

/* There are more of them than queues, and they can only end in a random
 * order. */
START_TEST(many_blocked_branches_release_one_another)
{
	const uint32_t count = 100, *order = rig_shuffle(count, 1);
	uint32_t *flags = (uint32_t *)rig_alloc(PINNED, 4 * KIB, 0);
	kfdrt_graph *graph = graph_of(work_fill(flags, 0, 4 * KIB, 0));

	OK(kfdrt_set_option("aql_queues", _i / 2 ? "1" : "4"));
	for (uint32_t i = 0; i < count; i++) {
		graph_add(graph,
			  work_stall(_i % 2 ? BY_VALUE : BY_HOST,
				     flags + order[i]),
			  0);
		graph_append(graph, work_write(flags + order[i] + 1, 1));
	}
	graph_add(graph, work_write(flags, 1), 0);
	graph_run(graph);
	ck_assert_uint_eq(flags[count], 1);
}

START_TEST(a_wide_graph_forks_and_joins)
{
	const size_t slice = 16;
	size_t branches[300], size = COUNT(branches) * slice;
	uint8_t *a = rig_alloc(DEVICE, size, 1),
		*b = rig_alloc(PINNED, size, 2);
	uint8_t *expected = rig_read(a, size);
	kfdrt_graph *graph = graph_of(work_mix(gpu, a, size, 1));
	uint32_t *calls = rig_word();

	choose_mode(_i);
	for (size_t i = 0; i < COUNT(branches); i++) {
		graph_add(graph,
			  work_copy(b + i * slice, a + i * slice, slice,
				    engines[i % 3]),
			  0);
		if (i % 10 == 0)
			graph_append(graph, work_host(count_call, calls));
		branches[i] = graph_append(
			graph, work_mix(gpu, b + i * slice, slice, 2));
	}
	OK(kfdrt_graph_add(graph, work_copy(a, b, size, 0), branches,
			   COUNT(branches), NULL, NULL));
	for (int round = 0; round < 2; round++) {
		OK(kfdrt_graph_replay(stream, graph));
		mix_on_host(expected, size, 1);
		mix_on_host(expected, size, 2);
	}
	rig_sync(stream);
	SAME(a, expected, size);
	ck_assert_uint_eq(*calls, 2 * COUNT(branches) / 10);
}

/* It has more packets than a ring, or else it keeps changing engines. */
START_TEST(a_long_graph_runs_in_order)
{
	uint8_t *bytes = rig_alloc(PINNED, 2, 1), expected = bytes[0];
	kfdrt_graph *graph = graph_new();

	for (uint32_t i = 0; i < (_i ? 300 : 2500); i++) {
		graph_append(graph, work_mix(gpu, bytes + i % 2, 1, i / 7));
		graph_append(graph, work_copy(bytes + !(i % 2), bytes + i % 2,
					      1, engines[_i]));
		mix_on_host(&expected, 1, i / 7);
	}
	graph_run(graph);
	ck_assert_uint_eq(bytes[0], expected);
}

/* Recursion over its nodes would overflow the stack. */
START_TEST(a_deep_graph_of_empty_nodes_keeps_its_order)
{
	uint32_t *flag = rig_word(), *done = rig_word();
	kfdrt_graph *graph = graph_of(work_stall(BY_HOST, flag));

	for (size_t i = 2; i < KFDRT_MAX_NODES; i++)
		graph_append(graph, work_empty());
	graph_append(graph, work_write(done, 1));
	FAILS(kfdrt_graph_add(graph, work_empty(), NULL, 0, NULL, NULL),
	      -E2BIG);
	ck_assert_uint_eq(graph_size(graph), KFDRT_MAX_NODES);
	OK(kfdrt_graph_replay(stream, graph));
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(done), 0);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*done, 1);
}

void add_graph_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "graphs");

	tcase_add_loop_test(tests, every_kind_of_node_does_what_its_call_does,
			    0, 2 * COUNT(modes));
	tcase_add_loop_test(tests, a_replay_runs_between_its_streams_other_work,
			    0, COUNT(modes));
	tcase_add_loop_test(tests, an_empty_graph_keeps_the_streams_order, 0,
			    2);
	tcase_add_loop_test(tests, nodes_and_replays_may_be_on_any_gpu, 0,
			    GPU_ENGINES);
	tcase_add_test(tests, a_chain_replays_on_another_gpus_stream);
	tcase_add_loop_test(tests, a_replay_copies_what_any_memory_holds_then,
			    0, KIND_COUNT);
	tcase_add_loop_test(tests,
			    a_source_read_in_the_call_serves_every_replay, 0,
			    2 * KIND_COUNT);
	tcase_add_loop_test(tests,
			    a_stalled_replay_holds_up_none_on_another_stream,
			    MANAGED, KIND_COUNT);
	tcase_add_loop_test(tests, a_blocked_branch_is_released_by_its_sibling,
			    0, STALL_COUNT);
	tcase_add_loop_test(tests, a_blocked_node_holds_up_only_its_dependents,
			    0, STALL_COUNT);
	tcase_add_loop_test(tests,
			    a_blocked_node_holds_up_none_of_many_siblings, 0,
			    STALL_COUNT);
	tcase_add_loop_test(tests, many_blocked_branches_release_one_another, 0,
			    4);
	tcase_add_loop_test(tests, a_wide_graph_forks_and_joins, 0, 3);
	tcase_add_loop_test(tests, a_long_graph_runs_in_order, 0, GPU_ENGINES);
	tcase_add_test(tests, a_deep_graph_of_empty_nodes_keeps_its_order);
}
