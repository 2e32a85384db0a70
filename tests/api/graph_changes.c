/* Changing and destroying graphs, and releasing what they use. */
#include "api/background.h"
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#define SIZE (4 * KIB)
#define WAYS 7

/* Work of several kinds, which all turn a word from 0 to 1. */
static struct kfdrt_work *work_set(int way, uint32_t *word, const uint32_t *one)
{
	static const uint32_t pageable_one = 1;

	switch (way) {
	case 0:
		return work_mix(gpu, word, 1, 1);
	case 1:
	case 2:
		return work_copy(word, one, sizeof(*word), engines[way - 1]);
	case 3:
		return work_copy(word, &pageable_one, sizeof(*word),
				 KFDRT_COPY_READ_IN_CALL);
	case 4:
		return work_fill(word, 1, 1, 0);
	case 5:
		return work_write(word, 1);
	default:
		return work_host(count_call, word);
	}
}

/* In the last round the node changes its kind with each update as well. */
START_TEST(an_update_leaves_replays_in_flight_as_they_were)
{
	const size_t versions = 30;
	uint32_t *words = memset(rig_alloc(PINNED, SIZE, 0), 0, SIZE);
	uint8_t *others = rig_alloc(DEVICE, 1, 1),
		*expected = rig_read(others, 1);
	kfdrt_graph *graph = graph_of(work_mix(gpu, others, 1, 1));
	uint32_t *one = rig_word(), *flag = rig_stall(stream);
	size_t node = graph_append(graph, work_empty());

	*one = 1;
	graph_append(graph, work_mix(gpu, others, 1, 2));
	for (size_t i = 0; i < versions; i++) {
		OK(kfdrt_graph_update(graph, node,
				      work_set(_i < WAYS ? _i : (int)i % WAYS,
					       words + i, one),
				      NULL));
		OK(kfdrt_graph_replay(stream, graph));
		mix_on_host(expected, 1, 1);
		mix_on_host(expected, 1, 2);
	}
	OK(kfdrt_graph_update(graph, node, work_set(0, words + versions, one),
			      NULL));
	kfdrt_graph_destroy(graph);
	kfdrt_trim();
	/* This would take over any memory that the graph gave up too early. */
	graph_of(work_mix(gpu, words + versions, 1, 1));
	rig_release(flag);
	rig_sync(stream);
	for (size_t i = 0; i <= versions; i++)
		ck_assert_uint_eq(words[i], i < versions);
	SAME(others, expected, 1);
}

START_TEST(a_shared_node_keeps_what_it_was_given)
{
	uint32_t *first = rig_word(), *second = rig_word();
	kfdrt_graph *source = graph_of(work_write(first, 1));
	struct kfdrt_work shared = { KFDRT_WORK_SHARED,
				     .shared = { source, 0 } };
	kfdrt_graph *graph = graph_of(&shared);

	shared.shared.node = 1;
	ck_assert_int_eq(kfdrt_graph_add(graph, &shared, NULL, 0, NULL, NULL),
			 -EINVAL);
	OK(kfdrt_graph_update(source, 0, work_write(second, 1), NULL));
	kfdrt_graph_destroy(source);
	OK(kfdrt_graph_replay(stream, graph));
	rig_sync(stream);
	ck_assert(*first == 1 && !*second);
}

START_TEST(an_event_node_holds_up_only_what_follows_it)
{
	struct kfdrt_work wait = { .kind = KFDRT_WORK_WAIT_EVENT };
	struct kfdrt_work record = { .kind = KFDRT_WORK_RECORD_EVENT };
	uint32_t *behind = rig_word(), *beside = rig_word();
	kfdrt_stream *other;
	size_t node;

	OK(kfdrt_stream_create(gpu, 0, &other));
	OK(kfdrt_event_create(0, &wait.event));
	OK(kfdrt_event_create(_i ? KFDRT_EVENT_TIMED : 0, &record.event));

	kfdrt_graph *graph = graph_of(&wait);

	graph_append(graph, work_write(behind, 1));
	OK(kfdrt_graph_add(graph, work_write(beside, 1), NULL, 0, NULL, &node));
	OK(kfdrt_graph_add(graph, &record, &node, 1, NULL, NULL));
	for (int round = 0; round < 2; round++) {
		uint32_t *flag = rig_stall(other);

		*behind = *beside = 0;
		OK(kfdrt_event_record(wait.event, other));
		OK(kfdrt_graph_replay(stream, graph));
		OK(kfdrt_event_wait(record.event, KFDRT_FOREVER));
		ck_assert(*beside == 1 && !*behind);
		ck_assert_int_eq(kfdrt_stream_wait(stream, 0), -ETIMEDOUT);
		rig_release(flag);
		rig_sync(stream);
		ck_assert_uint_eq(*behind, 1);
	}
}

/* Without its event, this graph would be submitted directly once it is warm. */
START_TEST(every_replay_moves_its_event)
{
	struct kfdrt_work record = { .kind = KFDRT_WORK_RECORD_EVENT };
	kfdrt_graph *graph = graph_of(work_mix(gpu, rig_word(), 1, 1));
	uint64_t last = 0, now;

	OK(kfdrt_event_create(KFDRT_EVENT_TIMED, &record.event));
	graph_append(graph, &record);
	for (int round = 0; round < 4; round++) {
		rig_add(stream, rig_word(), 1, 1);
		OK(kfdrt_graph_replay(stream, graph));
		rig_sync(stream);
		OK(kfdrt_event_time(record.event, &now));
		ck_assert_uint_gt(now, last);
		last = now;
	}
}

START_TEST(a_new_node_is_only_in_later_replays)
{
	uint32_t *flag = rig_stall(stream), *first = rig_word(),
		 *second = rig_word();
	kfdrt_graph *graph;

	OK(kfdrt_capture_begin(stream));
	rig_add(stream, first, 1, 1);
	graph = graph_captured(stream);
	OK(kfdrt_graph_replay(stream, graph));
	graph_add(graph, work_host(count_call, second), _i ? 0 : KFDRT_NO_NODE);
	OK(kfdrt_graph_replay(stream, graph));
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(*first, 2);
	ck_assert_uint_eq(*second, 1);
}

START_TEST(old_versions_and_destroyed_graphs_give_their_memory_back)
{
	uint32_t *word = rig_word(), *one = rig_word();
	int64_t blocks[2];

	/* The first round lets the library's own tables and caches grow. */
	for (size_t round = 0; round < COUNT(blocks); round++) {
		for (int i = 0; i < (round ? 100 : 10); i++) {
			kfdrt_graph *graph = graph_of(work_empty());

			for (int way = 0; way < WAYS; way++) {
				OK(kfdrt_graph_update(graph, 0,
						      work_set(way, word, one),
						      NULL));
				OK(kfdrt_graph_replay(stream, graph));
			}
			kfdrt_graph_destroy(graph);
		}
		rig_sync(stream);
		kfdrt_trim();
		blocks[round] = heap_blocks();
	}
	ck_assert_int_lt(blocks[1] - blocks[0], 50);
}

static const struct {
	enum kind kind;
	enum kfdrt_work_kind work;
} uses[] = {
	{ DEVICE, KFDRT_WORK_COPIES },	    { PINNED, KFDRT_WORK_BOXES },
	{ REGISTERED, KFDRT_WORK_FILL },    { LAZY, KFDRT_WORK_COPIES },
	{ MANAGED, KFDRT_WORK_PREFETCH },   { MANAGED, KFDRT_WORK_DISCARD },
	{ PINNED, KFDRT_WORK_WRITE_VALUE }, { PINNED, KFDRT_WORK_WAIT_VALUE },
};

static struct kfdrt_work *work_using(enum kfdrt_work_kind kind, void *memory,
				     void *other)
{
	switch (kind) {
	case KFDRT_WORK_COPIES:
		return work_copy(other, memory, SIZE, 0);
	case KFDRT_WORK_BOXES:
		return work_box((struct kfdrt_box){ memory, other, 8, 4, 1, 16,
						    .flags = 0 },
				0);
	case KFDRT_WORK_FILL:
		return work_fill(memory, 1, SIZE, 0);
	case KFDRT_WORK_WRITE_VALUE:
		return work_write(memory, 1);
	case KFDRT_WORK_WAIT_VALUE:
		return work_wait(memory, 0);
	default:
		return work_range(kind, memory, SIZE, 0);
	}
}

START_TEST(a_release_makes_a_graph_stale_until_it_is_mended)
{
	uint8_t *memory = rig_alloc(uses[_i].kind, SIZE, 1),
		*other = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *calls = rig_word();
	kfdrt_graph *graph = graph_of(work_host(count_call, calls));
	kfdrt_graph *bystander = graph_of(work_fill(other, 0, SIZE, 0));

	for (int i = 0; i < 2; i++)
		graph_append(graph, work_using(uses[_i].work, memory, other));
	graph_run(graph);
	OK(release_memory(memory));
	/* It stays stale even if the address comes back. */
	memory = rig_alloc(uses[_i].kind, SIZE, 3);
	for (size_t node = 1; node <= 2; node++) {
		FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
		graph_run(bystander);
		ck_assert_uint_eq(*calls, 1);
		OK(kfdrt_graph_update(graph, node,
				      work_using(uses[_i].work, memory, other),
				      NULL));
	}
	graph_run(graph);
	ck_assert_uint_eq(*calls, 2);
}

START_TEST(a_release_waits_for_the_replays_that_use_it)
{
	uint8_t *memory = rig_alloc(uses[_i / 2].kind, SIZE, 1),
		*other = rig_alloc(DEVICE, SIZE, 2);
	kfdrt_graph *graph =
		graph_of(work_using(uses[_i / 2].work, memory, other));
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	struct background releaser;

	OK(kfdrt_graph_replay(stream, graph));
	if (_i % 2)
		kfdrt_graph_destroy(graph);
	else
		OK(kfdrt_graph_update(graph, 0, work_empty(), NULL));
	background_start(&releaser, release_memory, memory);
	ck_assert(background_blocks(&releaser));
	rig_release(flag);
	OK(background_finish(&releaser));
	rig_sync(stream);
	if (uses[_i / 2].work == KFDRT_WORK_COPIES)
		HOLDS(other, 1, SIZE);
}

START_TEST(what_a_replaced_node_used_is_freed_beside_newer_replays)
{
	uint8_t *old = rig_alloc(DEVICE, SIZE, 1),
		*new = rig_alloc(DEVICE, SIZE, 2);
	uint8_t *dst = rig_alloc(PINNED, SIZE, 3);
	kfdrt_graph *graph = graph_of(work_copy(dst, old, SIZE, engines[_i]));
	uint32_t *flag;

	graph_run(graph);
	OK(kfdrt_graph_update(graph, 0, work_copy(dst, new, SIZE, engines[_i]),
			      NULL));
	flag = rig_stall_by(stream, BY_VALUE);
	OK(kfdrt_graph_replay(stream, graph));
	OK(kfdrt_free(old));
	PENDING(stream);
	rig_release(flag);
	graph_run(graph);
	HOLDS(dst, 2, SIZE);
}

START_TEST(a_free_waits_for_a_graphs_kernels_but_leaves_it_sound)
{
	uint32_t *flag = rig_word(), *argument = rig_word();
	kfdrt_graph *graph = graph_of(work_stall(BY_KERNEL, flag));
	struct background releaser;

	/* This kernel is given the pointer, but touches none of its bytes. */
	struct kfdrt_work *work = work_mix(gpu, argument, 1, 1);

	*(uint32_t *)work->kernel.launch->arguments[1] = 0;
	graph_append(graph, work);
	OK(kfdrt_graph_replay(stream, graph));
	background_start(&releaser, release_memory, argument);
	ck_assert(background_blocks(&releaser));
	rig_release(flag);
	OK(background_finish(&releaser));
	graph_run(graph);
}

START_TEST(an_unloaded_module_makes_a_graph_stale)
{
	uint32_t *word = rig_word();
	struct kfdrt_work *work = work_mix(gpu, word, 1, 1);
	kfdrt_module *module;
	kfdrt_kernel *kernel;
	kfdrt_graph *graph;
	size_t size;
	void *code = rig_code(&size);

	OK(kfdrt_module_load(gpu, code, size, &module));
	OK(kfdrt_module_kernel(module, "mix", &kernel));
	work->kernel.kernel = kernel;
	graph = graph_of(work);
	OK(kfdrt_graph_replay(stream, graph));
	kfdrt_module_unload(module);
	ck_assert_uint_eq(rig_peek(word), 1);
	FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
	OK(kfdrt_graph_update(graph, 0, work_mix(gpu, word, 1, 2), NULL));
	graph_run(graph);
	ck_assert_uint_eq(*word, 7);
}

START_TEST(staleness_passes_into_a_capture)
{
	uint8_t *memory = rig_alloc(DEVICE, SIZE, 1);
	kfdrt_graph *inner = graph_of(work_fill(memory, 0, SIZE, 0)), *outer;

	OK(kfdrt_capture_begin(stream));
	OK(_i ? kfdrt_graph_replay(stream, inner)
	      : kfdrt_fill(stream, memory, 0, 1, SIZE, 0));
	OK(kfdrt_free(memory));
	FAILS(kfdrt_graph_replay(stream, inner), -ESTALE);
	outer = graph_captured(stream);
	FAILS(kfdrt_graph_replay(stream, outer), -ESTALE);
	rig_sync(stream);
}

void add_graph_change_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "graph_changes");

	tcase_add_loop_test(tests,
			    an_update_leaves_replays_in_flight_as_they_were, 0,
			    WAYS + 1);
	tcase_add_test(tests, a_shared_node_keeps_what_it_was_given);
	tcase_add_loop_test(tests, an_event_node_holds_up_only_what_follows_it,
			    0, 2);
	tcase_add_test(tests, every_replay_moves_its_event);
	tcase_add_loop_test(tests, a_new_node_is_only_in_later_replays, 0, 2);
	tcase_add_test(
		tests,
		old_versions_and_destroyed_graphs_give_their_memory_back);
	tcase_add_loop_test(tests,
			    a_release_makes_a_graph_stale_until_it_is_mended, 0,
			    COUNT(uses));
	tcase_add_loop_test(tests, a_release_waits_for_the_replays_that_use_it,
			    0, 2 * COUNT(uses));
	tcase_add_loop_test(
		tests, what_a_replaced_node_used_is_freed_beside_newer_replays,
		0, GPU_ENGINES);
	tcase_add_test(tests,
		       a_free_waits_for_a_graphs_kernels_but_leaves_it_sound);
	tcase_add_test(tests, an_unloaded_module_makes_a_graph_stale);
	tcase_add_loop_test(tests, staleness_passes_into_a_capture, 0, 2);
}
