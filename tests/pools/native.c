/* Memory pools through the native interface. */
#include "api/background.h"
#include "api/heap.h"

#include <kfdrt.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGE (4 * MIB)

static kfdrt_mempool *pool;

static void set(enum kfdrt_mempool_attribute attribute, uint64_t value)
{
	OK(kfdrt_mempool_set(pool, attribute, value));
}

static uint64_t get(enum kfdrt_mempool_attribute attribute)
{
	uint64_t value;

	OK(kfdrt_mempool_get(pool, attribute, &value));
	return value;
}

#define RESERVED(bytes) ck_assert_uint_eq(get(KFDRT_MEMPOOL_RESERVED), bytes)

static void create_pool(void)
{
	OK(kfdrt_mempool_create(gpu, 0, 0, &pool));
}

static void limit_pool(size_t bytes)
{
	kfdrt_mempool_destroy(pool);
	OK(kfdrt_mempool_create(gpu, bytes, 0, &pool));
}

static uint8_t *take(kfdrt_stream *on, size_t size)
{
	void *memory;

	OK(kfdrt_alloc_async(on, pool, size, &memory));
	return memory;
}

static uint8_t *take_and_free(kfdrt_stream *on, size_t size)
{
	uint8_t *memory = take(on, size);

	OK(kfdrt_free_async(on, memory));
	return memory;
}

static struct kfdrt_pointer_info info_of(const void *pointer)
{
	struct kfdrt_pointer_info info;

	OK(kfdrt_pointer_info(pointer, &info, sizeof(info)));
	return info;
}

static size_t available(void)
{
	size_t bytes;

	OK(kfdrt_device_memory(gpu, &bytes, NULL));
	return bytes;
}

/* Let @on finish, by queries, which release nothing. */
static void poll_until_idle(kfdrt_stream *on)
{
	int error;

	while ((error = kfdrt_stream_wait(on, 0)) == -ETIMEDOUT)
		usleep(100);
	OK(error);
}

START_TEST(an_allocation_is_device_memory_until_it_is_freed)
{
	uint8_t *source = rig_alloc(PINNED, 1000, 1);
	uint8_t *memory = take(stream, 1000), *next = take(stream, 1);
	struct kfdrt_pointer_info info = info_of(memory + 999);

	ck_assert(info.kind == KFDRT_MEMORY_DEVICE && info.base == memory);
	ck_assert(info.size == 1000 && next == memory + 1024);
	ck_assert_uint_eq(get(KFDRT_MEMPOOL_USED), 1001);
	FAILS(kfdrt_copy(stream, memory + 1, source, 1000, 0), -EINVAL);
	OK(kfdrt_copy(stream, memory, source, 1000, 0));
	rig_sync(stream);
	HOLDS(memory, 1, 1000);

	OK(kfdrt_pointer_set_tag(memory, 7));
	FAILS(kfdrt_free_async(stream, memory + 1), -EINVAL);
	OK(kfdrt_free_async(stream, memory));
	FAILS(kfdrt_free_async(stream, memory), -EINVAL);
	FAILS(kfdrt_copy(stream, memory, source, 1000, 0), -EINVAL);
	CAUSE_HAS("freed");

	uint64_t tag;

	ck_assert_ptr_eq(take(stream, 1000), memory);
	OK(kfdrt_pointer_tag(memory, &tag));
	ck_assert(!tag && info_of(memory).id != info.id);
	ck_assert_uint_eq(get(KFDRT_MEMPOOL_USED_PEAK), 1001);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
	kfdrt_graph *graph;
	void *memory = &memory;

	FAILS(kfdrt_mempool_create(NULL, 0, 0, &(kfdrt_mempool *){ 0 }),
	      -EINVAL);
	FAILS(kfdrt_mempool_create(gpu, 0, 0, NULL), -EINVAL);
	FAILS(kfdrt_alloc_async(stream, pool, 0, &memory), -EINVAL);
	ck_assert_ptr_null(memory);
	FAILS(kfdrt_alloc_async(stream, pool, SIZE_MAX, &memory), -ENOMEM);
	FAILS(kfdrt_alloc_async(stream, pool, MIB << 20, &memory), -ENOMEM);
	FAILS(kfdrt_alloc_async(NULL, pool, 1, &memory), -EINVAL);
	FAILS(kfdrt_alloc_async(stream, NULL, 1, &memory), -EINVAL);
	FAILS(kfdrt_alloc_async(stream, pool, 1, NULL), -EINVAL);
	FAILS(kfdrt_free_async(stream, rig_alloc(REGISTERED, 1, 0)), -EINVAL);
	FAILS(kfdrt_free_async(NULL, rig_alloc(DEVICE, 1, 0)), -EINVAL);
	OK(kfdrt_free_async(stream, NULL));
	FAILS(kfdrt_mempool_set(pool, KFDRT_MEMPOOL_USED, 0), -EINVAL);
	FAILS(kfdrt_mempool_set(pool, KFDRT_MEMPOOL_USED_PEAK, 1), -EINVAL);
	FAILS(kfdrt_mempool_set(pool, KFDRT_MEMPOOL_REUSE_AWAITED, 2), -EINVAL);
	FAILS(kfdrt_mempool_set(pool, KFDRT_MEMPOOL_USED_PEAK + 1, 0), -EINVAL);
	RESERVED(0);

	OK(kfdrt_capture_begin(stream));
	FAILS(kfdrt_alloc_async(stream, pool, 1, &memory), -ENOTSUP);
	OK(kfdrt_capture_end(stream, &graph));
}
END_TEST

/* The stream is stalled throughout, so a call that waited would hang. */
START_TEST(a_warm_pool_makes_no_system_call_and_queues_nothing)
{
	uint8_t *live[64] = { 0 };
	uint64_t seed = 1;

	set(KFDRT_MEMPOOL_RELEASE_THRESHOLD, UINT64_MAX);
	take_and_free(stream, 256 * MIB);
	rig_sync(stream);

	uint32_t *flag = rig_stall_by(stream, BY_VALUE);

	rig_count();
	for (int i = 0; i < 20000; i++) {
		uint8_t **slot = &live[harness_random(&seed) % COUNT(live)];

		OK(kfdrt_free_async(stream, *slot));
		*slot = take(stream,
			     1 + harness_random(&seed) % (MIB >> i % 8));
	}

	struct kfdrt_counters used = rig_count();

	ck_assert(!used.ioctls && !used.doorbells && !used.threads);
	RESERVED(256 * MIB);
	for (size_t i = 0; i < COUNT(live); i++)
		OK(kfdrt_free_async(stream, live[i]));
	take(stream, 256 * MIB);
	RESERVED(256 * MIB);
	rig_release(flag);
}
END_TEST

START_TEST(a_repeated_pair_allocates_nothing_on_the_host)
{
	take_and_free(stream, 5000);

	uint64_t before = heap_calls();

	for (int i = 0; i < 100; i++)
		take_and_free(stream, 5000);

	uint64_t after = heap_calls();

	ck_assert_uint_eq(after, before);
}
END_TEST

START_TEST(small_allocations_stay_warm_with_no_threshold)
{
	for (int i = 0; i < 10; i++) {
		if (i == 1)
			rig_count();
		take_and_free(stream, MIB);
		rig_sync(stream);
		RESERVED(0);
	}
	ck_assert_uint_eq(rig_count().ioctls, 0);
}
END_TEST

START_TEST(a_shareable_pool_takes_no_other_pools_segment)
{
	uint8_t *memory = take_and_free(stream, KIB);

	rig_sync(stream);
	OK(kfdrt_mempool_create(gpu, 0, _i ? KFDRT_ALLOC_SHAREABLE : 0, &pool));
	ck_assert_int_eq(take(stream, KIB) != memory, _i);
}
END_TEST

START_TEST(idle_memory_joins_what_the_stream_has_freed)
{
	set(KFDRT_MEMPOOL_RELEASE_THRESHOLD, UINT64_MAX);
	OK(kfdrt_free(take(stream, 2 * LARGE)));

	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	uint8_t *memory = take_and_free(stream, LARGE);

	ck_assert_ptr_eq(take(stream, 2 * LARGE), memory);
	rig_release(flag);
}
END_TEST

START_TEST(another_stream_gets_memory_once_the_free_has_passed)
{
	kfdrt_stream *other = rig_stream(0);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	uint8_t *memory = take_and_free(stream, LARGE);

	set(KFDRT_MEMPOOL_REUSE_FINISHED, _i);
	set(KFDRT_MEMPOOL_RELEASE_THRESHOLD, UINT64_MAX);
	ck_assert_ptr_ne(take(other, LARGE), memory);
	rig_release(flag);
	poll_until_idle(stream);
	ck_assert_int_eq(take(other, LARGE) == memory, _i);
	/* The program's own wait always counts. */
	rig_sync(stream);
	ck_assert_int_eq(take(other, LARGE) == memory, !_i);
}
END_TEST

START_TEST(a_wait_for_an_event_covers_only_earlier_frees)
{
	kfdrt_stream *other = rig_stream(0);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	uint8_t *early = take(stream, LARGE), *late = take(stream, LARGE);
	kfdrt_event *event;

	set(KFDRT_MEMPOOL_REUSE_AWAITED, _i);
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_free_async(stream, early));
	OK(kfdrt_event_record(event, stream));
	OK(kfdrt_fill(stream, late, 0, 1, 64, 0));
	OK(kfdrt_free_async(stream, late));
	OK(kfdrt_stream_wait_event(other, event));
	ck_assert_int_eq(take(other, LARGE) == early, _i);
	ck_assert_ptr_ne(take(other, LARGE), late);
	rig_release(flag);
}
END_TEST

START_TEST(a_full_pool_makes_the_stream_wait_and_not_the_caller)
{
	kfdrt_stream *other = rig_stream(0);
	uint8_t *source = rig_alloc(PINNED, KIB, 1);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	void *memory;

	limit_pool(LARGE);
	memory = take(stream, LARGE);
	OK(kfdrt_fill(stream, memory, 0, 1, KIB, 0));
	OK(kfdrt_free_async(stream, memory));
	set(KFDRT_MEMPOOL_REUSE_BY_WAITING, 0);
	FAILS(kfdrt_alloc_async(other, pool, KIB, &memory), -ENOMEM);
	CAUSE_HAS("limited to 4194304 bytes");

	set(KFDRT_MEMPOOL_REUSE_BY_WAITING, 1);
	memory = take(other, KIB);
	OK(kfdrt_copy(other, memory, source, KIB, 0));
	PENDING(other);
	rig_release(flag);
	rig_sync(other);
	HOLDS(memory, 1, KIB);
	RESERVED(LARGE);
}
END_TEST

START_TEST(a_free_on_the_default_stream_follows_ordered_streams)
{
	kfdrt_stream *first = rig_stream(KFDRT_STREAM_DEFAULT);
	uint8_t *memory = take(first, LARGE);
	uint32_t *flag =
		rig_stall_by(rig_stream(KFDRT_STREAM_ORDERED), BY_VALUE);

	OK(kfdrt_free_async(first, memory));
	ck_assert_ptr_ne(take(stream, LARGE), memory);
	rig_release(flag);
}
END_TEST

START_TEST(a_plain_free_leaves_an_earlier_owners_work_its_memory)
{
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	uint8_t *memory = take(stream, LARGE);

	OK(kfdrt_fill(stream, memory, 0, 1, KIB, 0));
	OK(kfdrt_free_async(stream, memory));
	ck_assert_ptr_eq(take(stream, LARGE), memory);
	OK(_i ? kfdrt_free(memory) : kfdrt_free_async(NULL, memory));
	OK(kfdrt_mempool_trim(pool, 0));
	RESERVED(LARGE);
	ck_assert_ptr_ne(take(rig_stream(0), LARGE), memory);
	rig_release(flag);
	rig_sync(stream);
}
END_TEST

START_TEST(waits_and_trims_release_only_what_is_idle)
{
	uint8_t *memory[4];

	for (size_t i = 0; i < COUNT(memory); i++)
		memory[i] = take(stream, LARGE);
	set(KFDRT_MEMPOOL_RELEASE_THRESHOLD, 3 * LARGE);

	uint32_t *flag = rig_stall_by(stream, BY_VALUE);

	for (size_t i = 0; i < COUNT(memory); i++)
		OK(kfdrt_free_async(stream, memory[i]));
	OK(kfdrt_mempool_trim(pool, 0));
	rig_sync(rig_stream(0));
	RESERVED(4 * LARGE);
	rig_release(flag);
	rig_sync(stream);
	RESERVED(3 * LARGE);
	OK(kfdrt_mempool_trim(pool, 2 * LARGE));
	RESERVED(2 * LARGE);
	kfdrt_trim();
	RESERVED(0);
	ck_assert_uint_eq(get(KFDRT_MEMPOOL_RESERVED_PEAK), 4 * LARGE);
}
END_TEST

START_TEST(a_small_allocation_does_not_pin_a_large_segment)
{
	take_and_free(stream, 256 * MIB);
	take(stream, 1);
	rig_sync(stream);
	RESERVED(2 * MIB);
}
END_TEST

START_TEST(a_pool_takes_what_other_pools_can_spare)
{
	kfdrt_mempool *first = pool;
	void *memory;

	OK(kfdrt_set_option("memory_limit", "6M"));
	set(KFDRT_MEMPOOL_RELEASE_THRESHOLD, UINT64_MAX);
	take_and_free(stream, LARGE);
	create_pool();
	take(stream, LARGE);
	FAILS(kfdrt_alloc_async(stream, first, LARGE, &memory), -ENOMEM);
	CAUSE_HAS("memory_limit");
}
END_TEST

/* With a limit, the available memory counts the library's allocations alone. */
START_TEST(memory_outlives_its_pool)
{
	OK(kfdrt_set_option("memory_limit", "64M"));

	uint8_t *source = rig_alloc(PINNED, KIB, 1);
	size_t before = available();
	uint8_t *memory = take(stream, LARGE);

	kfdrt_mempool_destroy(pool);
	OK(kfdrt_copy(stream, memory, source, KIB, 0));
	rig_sync(stream);
	HOLDS(memory, 1, KIB);
	ck_assert_uint_eq(available(), before - LARGE);
	OK(kfdrt_free(memory));
	ck_assert_uint_eq(available(), before);
}
END_TEST

START_TEST(other_memory_is_freed_in_stream_order_too)
{
	OK(kfdrt_set_option("memory_limit", "64M"));

	uint8_t *result = rig_alloc(PINNED, KIB, 0);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	size_t before = available();
	uint8_t *memory = rig_alloc(_i, LARGE, 1);

	OK(kfdrt_copy(stream, result, memory, KIB, 0));
	OK(kfdrt_free_async(stream, memory));
	FAILS(kfdrt_free(memory), -EINVAL);
	ck_assert_uint_eq(available(), before - LARGE);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(result, 1, KIB);
	ck_assert_uint_eq(available(), before);
}
END_TEST

START_TEST(a_peer_reaches_old_reused_and_new_memory)
{
	kfdrt_device *peer = rig_peer();
	uint8_t *memory[3] = { take(stream, KIB) };
	kfdrt_stream *remote;

	rig_need_links();
	take_and_free(stream, LARGE);
	OK(kfdrt_mempool_enable_peer(pool, peer));
	memory[1] = take(stream, LARGE);
	memory[2] = take(stream, LARGE);
	OK(kfdrt_stream_create(peer, 0, &remote));
	for (size_t i = 0; i < COUNT(memory); i++) {
		ck_assert(info_of(memory[i]).devices >>
				  kfdrt_device_index(peer) &
			  1);
		OK(kfdrt_fill(remote, memory[i], 1, 1, 4, 0));
		rig_add(remote, memory[i], 4, 2);
		rig_sync(remote);
		SAME(memory[i], "\3\3\3\3", 4);
	}
}
END_TEST

START_TEST(with_a_guard_each_allocation_ends_its_page)
{
	OK(kfdrt_set_option("guard", "on"));
	for (size_t size = 3 * KIB; size; size -= KIB)
		ck_assert_uint_eq(
			((uintptr_t)take_and_free(stream, size) + size) % 4096,
			0);
}
END_TEST

START_TEST(a_child_refuses_the_parents_pool)
{
	int status;

	take_and_free(stream, KIB);

	pid_t child = fork();

	if (!child)
		_exit(kfdrt_mempool_trim(pool, 0) != -EBADF);
	ck_assert(waitpid(child, &status, 0) == child && !status);
}
END_TEST

static int churn_once(void)
{
	void *memory[4] = { 0 };
	int error = kfdrt_mempool_create(gpu, 0, 0, &pool);

	for (size_t i = 0; i < 3 && !error; i++)
		error = kfdrt_alloc_async(stream, pool, KIB << 6 * i,
					  &memory[i]);
	if (!error)
		error = kfdrt_alloc_device(gpu, LARGE, 0, &memory[3]);
	for (size_t i = 0; i < COUNT(memory); i++)
		if (kfdrt_free_async(stream, memory[i]))
			OK(kfdrt_free(memory[i]));
	kfdrt_mempool_destroy(pool);
	return error;
}

START_TEST(a_failed_host_allocation_loses_nothing)
{
	bool failed = true;

	OK(kfdrt_set_option("memory_limit", "64M"));
	for (uint64_t nth = 1; failed; nth++) {
		rig_reopen();
		heap_fail(nth);

		int error = churn_once();

		failed = heap_has_failed();
		heap_fail(0);
		ck_assert(!error || (failed && error == -ENOMEM));
		rig_sync(stream);
		ck_assert_uint_eq(available(), 64 * MIB);
	}
}
END_TEST

START_TEST(the_last_close_frees_every_pool)
{
	int64_t blocks[3];

	/* The first round fills the caches that outlast a close. */
	for (size_t i = 0; i < COUNT(blocks); i++) {
		create_pool();
		take(stream, KIB);
		rig_stall_by(stream, BY_VALUE);
		take_and_free(stream, LARGE);
		OK(kfdrt_free_async(stream, rig_alloc(PINNED, KIB, 0)));
		rig_close();
		blocks[i] = heap_blocks();
		rig_open();
	}
	ck_assert_int_eq(blocks[2], blocks[1]);
}
END_TEST

#define ROUNDS 150
#define HELD 6

/* A thread of the property test, with a stream of its own. */
struct player {
	struct background background;
	kfdrt_stream *stream, *neighbour;
	uint64_t seed;
	uint32_t *seen; /* the first and last word of each allocation */
};

/* Each allocation is stamped at its birth and read just before its free. If
 * another owner overlapped it in between, the stamp is lost. */
static int play(void *argument)
{
	struct player *player = argument;
	kfdrt_stream *on = player->stream;
	uint32_t *held[HELD], words[HELD];
	uint64_t seed = player->seed;
	int error = 0;

	for (uint32_t i = 0; i < ROUNDS + HELD && !error; i++) {
		uint32_t **slot = &held[i % HELD], *count = &words[i % HELD];

		if (i >= HELD) {
			uint32_t *seen = player->seen + 2 * (size_t)(i - HELD);

			error |=
				kfdrt_copy(on, seen, *slot, 4, KFDRT_COPY_SDMA);
			error |= kfdrt_copy(on, seen + 1, *slot + *count - 1, 4,
					    KFDRT_COPY_SDMA);
			error |= kfdrt_free_async(on, *slot);
		}
		if (harness_random(&seed) % 8 == 0)
			error |=
				kfdrt_stream_wait_stream(on, player->neighbour);
		if (harness_random(&seed) % 32 == 0)
			error |= kfdrt_stream_wait(on, KFDRT_FOREVER);
		if (i >= ROUNDS)
			continue;
		*count = 1 + harness_random(&seed) % (4 * KIB);
		error |= kfdrt_alloc_async(on, pool, *count * sizeof(**slot),
					   (void **)slot);
		error |= kfdrt_fill(on, *slot, player->seed << 16 | i, 4,
				    *count * sizeof(**slot), KFDRT_COPY_SDMA);
	}
	return error;
}

START_TEST(streams_never_share_bytes)
{
	struct player players[3];

	/* A tight limit makes the streams take from one another. */
	limit_pool(_i ? 512 * KIB : 0);
	for (size_t i = 0; i < COUNT(players); i++)
		players[i] = (struct player){
			.stream = rig_stream(0),
			.seed = i + 1,
			.seen = (void *)rig_alloc(
				PINNED, sizeof(uint32_t[ROUNDS][2]), 0)
		};
	for (size_t i = 0; i < COUNT(players); i++) {
		players[i].neighbour = players[(i + 1) % COUNT(players)].stream;
		background_start(&players[i].background, play, &players[i]);
	}
	for (size_t i = 0; i < COUNT(players); i++)
		OK(background_finish(&players[i].background));
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	for (size_t i = 0; i < COUNT(players); i++)
		for (uint32_t n = 0; n < 2 * ROUNDS; n++)
			FAILS(players[i].seen[n], (i + 1) << 16 | n / 2);
	ck_assert_uint_eq(get(KFDRT_MEMPOOL_USED), 0);
	RESERVED(0);
}
END_TEST

/* A scan of the free extents at each call would not end in time. */
START_TEST(many_small_allocations_merge_again)
{
	const uint32_t count = 1 << 16;
	uint8_t **memory = malloc(count * sizeof(*memory));
	uint32_t *order = rig_shuffle(count, 1);

	for (uint32_t i = 0; i < count; i++)
		memory[i] = take(stream, 256);
	for (uint32_t i = 0; i < count; i++)
		OK(kfdrt_free_async(stream, memory[order[i]]));
	for (int i = 0; i < 8; i++)
		take(stream, 2 * MIB);
	RESERVED(16 * MIB);
	free(memory);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("pools");
	TCase *tests = rig_case(suite, "pools");

	tcase_add_checked_fixture(tests, create_pool, NULL);
	tcase_add_test(tests, an_allocation_is_device_memory_until_it_is_freed);
	tcase_add_test(tests, bad_arguments_are_refused);
	tcase_add_test(tests,
		       a_warm_pool_makes_no_system_call_and_queues_nothing);
	tcase_add_test(tests, a_repeated_pair_allocates_nothing_on_the_host);
	tcase_add_test(tests, small_allocations_stay_warm_with_no_threshold);
	tcase_add_loop_test(
		tests, a_shareable_pool_takes_no_other_pools_segment, 0, 2);
	tcase_add_test(tests, idle_memory_joins_what_the_stream_has_freed);
	tcase_add_loop_test(tests,
			    another_stream_gets_memory_once_the_free_has_passed,
			    0, 2);
	tcase_add_loop_test(
		tests, a_wait_for_an_event_covers_only_earlier_frees, 0, 2);
	tcase_add_test(tests,
		       a_full_pool_makes_the_stream_wait_and_not_the_caller);
	tcase_add_test(tests,
		       a_free_on_the_default_stream_follows_ordered_streams);
	tcase_add_loop_test(
		tests, a_plain_free_leaves_an_earlier_owners_work_its_memory, 0,
		2);
	tcase_add_test(tests, waits_and_trims_release_only_what_is_idle);
	tcase_add_test(tests, a_small_allocation_does_not_pin_a_large_segment);
	tcase_add_test(tests, a_pool_takes_what_other_pools_can_spare);
	tcase_add_test(tests, memory_outlives_its_pool);
	tcase_add_loop_test(tests, other_memory_is_freed_in_stream_order_too, 0,
			    2);
	tcase_add_test(tests, a_peer_reaches_old_reused_and_new_memory);
	tcase_add_test(tests, with_a_guard_each_allocation_ends_its_page);
	tcase_add_test(tests, a_child_refuses_the_parents_pool);
	tcase_add_test(tests, a_failed_host_allocation_loses_nothing);
	tcase_add_test(tests, the_last_close_frees_every_pool);
	tcase_add_test(tests, many_small_allocations_merge_again);

	tests = rig_case(suite, "threads");
	tcase_add_checked_fixture(tests, create_pool, NULL);
	tcase_add_loop_test(tests, streams_never_share_bytes, 0, 2);
	return suite;
}

int main(int argc, char **argv)
{
	/* With --stats doorbells are slow, which widens races among threads. */
	static const char *const machines[] = {
		"--board mi300x --gpus 2 --hostile 1",
		"--board mi300a --stats /dev/null",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
