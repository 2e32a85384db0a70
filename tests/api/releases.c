/* Frees and unregistrations that race with other calls, or that fail. */
#include "api/background.h"
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#include <sys/mman.h>
#include <unistd.h>

/* Memory of this size has a mapping of its own, so a late access would
 * fault. */
#define LARGE MIB
#define ENTRIES 1000
#define SIZE (8UL * ENTRIES)

static const enum kind kinds[] = { DEVICE, PINNED, REGISTERED };

enum call {
	SUBMIT,
	PREPARE,
	ADD,
	CALL_COUNT
};

static struct {
	enum call call;
	const struct kfdrt_copy *copies;
	kfdrt_batch *batch;
	kfdrt_graph *graph;
} large;

static int make_large_call(void *unused)
{
	struct kfdrt_work work = { KFDRT_WORK_COPIES,
				   .copies = { large.copies, ENTRIES } };

	(void)unused;
	if (large.call == SUBMIT)
		return work_submit(stream, &work);
	if (large.call == PREPARE)
		return kfdrt_prepare_copies(gpu, large.copies, ENTRIES, 0, NULL,
					    &large.batch);
	return kfdrt_graph_add(large.graph, &work, NULL, 0, NULL, NULL);
}

/* Only the first entry names the victim, and the call has got past that one. */
START_TEST(a_release_in_the_middle_of_a_call_is_never_a_fault)
{
	uint8_t *victim = rig_alloc(kinds[_i / CALL_COUNT], LARGE, 1);
	uint8_t *src = rig_alloc(PINNED, SIZE, 1),
		*dst = rig_alloc(DEVICE, SIZE, 2);
	static struct kfdrt_copy copies[ENTRIES];
	struct background caller, releaser;
	int error;

	for (size_t i = 0; i < ENTRIES; i++)
		copies[i] = (struct kfdrt_copy){ dst + 8 * i,
						 i ? src + 8 * i : victim, 8, 0,
						 0 };
	large.call = _i % CALL_COUNT;
	large.copies = tripwire_set(copies, sizeof(copies));
	large.graph = graph_new();
	background_start(&caller, make_large_call, NULL);
	tripwire_await();
	background_start(&releaser, release_memory, victim);
	background_blocks(&releaser);
	tripwire_release();
	error = background_finish(&caller);
	OK(background_finish(&releaser));

	if (!error && large.call != SUBMIT)
		error = large.call == PREPARE
				? kfdrt_replay(stream, large.batch)
				: kfdrt_graph_replay(stream, large.graph);
	if (error && error != -ESTALE)
		FAILS(error, -EINVAL);
	rig_sync(stream);
	HOLDS(dst, error ? 2 : 1, SIZE);
}

/* The new work is on a stream that stays stalled for longer than the old. */
START_TEST(work_that_arrives_while_a_release_waits_is_never_a_fault)
{
	uint8_t *victim = rig_alloc(kinds[_i / 2], LARGE, 1);
	uint8_t *first = rig_alloc(DEVICE, SIZE, 2),
		*second = rig_alloc(DEVICE, SIZE, 2);
	kfdrt_graph *graph = graph_of(work_copy(second, victim, SIZE, 0));
	kfdrt_stream *late = rig_stream(0);
	uint32_t *flags[] = { rig_stall_by(stream, BY_HOST),
			      rig_stall_by(late, BY_HOST) };
	struct background releaser;
	int error;

	OK(kfdrt_copy(stream, first, victim, SIZE, 0));
	background_start(&releaser, release_memory, victim);
	ck_assert(background_blocks(&releaser));
	error = _i % 2 ? kfdrt_graph_replay(late, graph)
		       : kfdrt_copy(late, second, victim, SIZE, 0);
	if (error && error != -ESTALE)
		FAILS(error, -EINVAL);
	rig_release(flags[0]);
	rig_sync(stream);
	background_blocks(&releaser);
	rig_release(flags[1]);
	OK(background_finish(&releaser));
	rig_sync(late);
	HOLDS(first, 1, SIZE);
	HOLDS(second, error ? 2 : 1, SIZE);
}

static int free_memory(void *memory)
{
	return kfdrt_free(memory);
}

START_TEST(of_two_frees_at_once_one_succeeds)
{
	uint8_t *victim = rig_alloc(DEVICE, LARGE, 1);
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	struct background first, second;

	OK(kfdrt_fill(stream, victim, 0, 1, SIZE, 0));
	background_start(&first, free_memory, victim);
	ck_assert(background_blocks(&first));
	background_start(&second, free_memory, victim);
	background_blocks(&second);
	rig_release(flag);
	ck_assert_int_eq(
		!background_finish(&first) + !background_finish(&second), 1);
	rig_sync(stream);
}

struct attempt {
	void *memory;
	uint32_t go;
	int result;
};

static void release_too_early(void *argument)
{
	struct attempt *attempt = argument;

	rig_block(&attempt->go);
	attempt->result = release_memory(attempt->memory);
}

START_TEST(a_failed_release_changes_nothing)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 2);
	struct attempt attempt = { rig_alloc(kinds[_i], SIZE, 1), 0, 0 };
	const struct kfdrt_work *work = work_copy(dst, attempt.memory, SIZE, 0);
	struct kfdrt_pointer_info before, after;
	kfdrt_graph *graph = graph_of(work);
	kfdrt_batch *batch;
	uint64_t tag;

	OK(kfdrt_prepare_copies(gpu, work->copies.list, 1, 0, NULL, &batch));
	OK(kfdrt_pointer_set_tag(attempt.memory, 7));
	OK(kfdrt_pointer_info(attempt.memory, &before, sizeof(before)));
	OK(kfdrt_host_function(stream, release_too_early, &attempt));
	OK(kfdrt_replay(stream, batch));
	rig_release(&attempt.go);
	rig_sync(stream);
	FAILS(attempt.result, -EDEADLK);

	OK(kfdrt_pointer_info(attempt.memory, &after, sizeof(after)));
	SAME(&after, &before, sizeof(before));
	OK(kfdrt_pointer_tag(attempt.memory, &tag));
	ck_assert_uint_eq(tag, 7);
	OK(kfdrt_fill(stream, dst, 0, 1, SIZE, 0));
	OK(work_submit(stream, work));
	OK(kfdrt_replay(stream, batch));
	OK(kfdrt_graph_replay(stream, graph));
	OK(release_memory(attempt.memory));
	HOLDS(dst, 1, SIZE);
	FAILS(kfdrt_replay(stream, batch), -ESTALE);
	FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
}

START_TEST(a_free_that_is_short_of_memory_succeeds_or_can_be_repeated)
{
	for (uint64_t nth = 1; nth <= 4; nth++) {
		uint8_t *victim = rig_alloc(DEVICE, LARGE, 1),
			*dst = rig_alloc(PINNED, SIZE, 2);
		kfdrt_graph *graph = graph_of(
			work_copy(dst, victim, SIZE, KFDRT_COPY_SHADER));
		int error;

		OK(kfdrt_stream_hold(stream));
		OK(kfdrt_graph_replay(stream, graph));
		heap_fail(nth);
		error = kfdrt_free(victim);
		heap_fail(0);
		if (error) {
			OK(kfdrt_graph_replay(stream, graph));
			OK(kfdrt_free(victim));
		}
		SAME(dst, rig_alloc(PAGEABLE, SIZE, 1), SIZE);
		FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
	}
}

#define KEPT (64 * KIB)

static int register_kept(void *memory)
{
	return kfdrt_register(memory, KEPT, NULL, 0);
}

static uint64_t userptr_bytes(void)
{
	return harness_stat("live_userptr_bytes", HARNESS_ALL_GPUS);
}

/*
 * The copy is pending on its own stream, or else it has pinned its source and
 * stands behind another stream's kernel on the only queue.
 */
START_TEST(a_registration_outlives_a_pageable_copy_around_it)
{
	const size_t size = 2 * MIB, start = _i / 2 * MIB;
	uint8_t *host = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct background caller;
	uint8_t *device;
	uint64_t before;
	uint32_t *flag;

	OK(kfdrt_set_option("aql_queues", "1"));
	rig_reopen_with_profile("pin_min_bytes = 512K");
	device = rig_alloc(DEVICE, size, 1);
	harness_fill(host, size, 2);
	flag = rig_stall(_i % 2 ? rig_stream(0) : stream);
	before = userptr_bytes();
	OK(kfdrt_copy(stream, device, host, size, KFDRT_COPY_SHADER));
	/* With XNACK nothing is pinned. */
	while (_i % 2 && !(gpu_info.flags & KFDRT_DEVICE_XNACK) &&
	       userptr_bytes() == before)
		usleep(100);
	/* The registration may have to wait for a copy that is running. */
	background_start(&caller, register_kept, host + start);
	if (_i % 2)
		background_blocks(&caller);
	else
		OK(background_finish(&caller));
	rig_release(flag);
	if (_i % 2)
		OK(background_finish(&caller));
	rig_sync(stream);
	HOLDS(device, 2, size);
	ck_assert_uint_le(userptr_bytes() - before, KEPT);

	if (start)
		OK(munmap(host, start));
	OK(munmap(host + start + KEPT, size - start - KEPT));
	harness_fill(host + start, KEPT, 3);
	OK(kfdrt_copy(stream, device, host + start, KEPT, KFDRT_COPY_SHADER));
	rig_sync(stream);
	HOLDS(device, 3, KEPT);
	OK(kfdrt_unregister(host + start));
}

/* With XNACK, a shader's fault on the page would be fatal during an
 * unregister. */
START_TEST(no_shader_faults_on_a_page_of_a_registration)
{
	const size_t page = 4 * KIB, size = 100;
	uint8_t *memory = rig_alloc(PAGEABLE, 3 * page, 1),
		*dst = rig_alloc(DEVICE, size, 2);
	uint8_t *src = memory + page - (uintptr_t)memory % page;

	OK(kfdrt_register(src + size, size, NULL, 0));
	rig_count();
	OK(kfdrt_copy(stream, dst, src, size, KFDRT_COPY_SHADER));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().staged_bytes, size);
	SAME(dst, src, size);

	OK(kfdrt_unregister(src + size));
	rig_count();
	OK(kfdrt_copy(stream, dst, src, size, KFDRT_COPY_SHADER));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().staged_bytes,
			  rig_copies_in_place() ? 0 : size);
}

void add_release_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "releases");

	tcase_add_loop_test(tests,
			    a_release_in_the_middle_of_a_call_is_never_a_fault,
			    0, COUNT(kinds) * CALL_COUNT);
	tcase_add_loop_test(
		tests, work_that_arrives_while_a_release_waits_is_never_a_fault,
		0, 2 * COUNT(kinds));
	tcase_add_test(tests, no_shader_faults_on_a_page_of_a_registration);
	tcase_add_test(tests, of_two_frees_at_once_one_succeeds);
	tcase_add_loop_test(tests, a_failed_release_changes_nothing, 0,
			    COUNT(kinds));
	tcase_add_test(
		tests,
		a_free_that_is_short_of_memory_succeeds_or_can_be_repeated);
	if (harness_simulated())
		tcase_add_loop_test(
			tests,
			a_registration_outlives_a_pageable_copy_around_it, 0,
			4);
}
