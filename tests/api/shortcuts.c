/* Calls on a warm stream, which take shorter ways than its first. */
#include "api/heap.h"
#include "api/suites.h"

#include <pthread.h>
#include <unistd.h>

#define SIZE (4 * KIB)
#define WORD sizeof(uint64_t)
/* These make three SDMA commands, and four replays of them overfill a ring. */
#define MANY 80000
#define BUFFERS 300

START_TEST(a_warm_copy_is_checked_like_the_first)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	uint32_t engine = engines[_i];

	OK(kfdrt_copy(stream, dst, src, SIZE, engine));
	OK(kfdrt_copy(stream, dst, src, SIZE, engine));
	rig_count();
	FAILS(kfdrt_copy(stream, dst + 1, src, SIZE, engine), -EINVAL);
	FAILS(kfdrt_copy(stream, dst, src + 1, SIZE, engine), -EINVAL);
	FAILS(kfdrt_copy(stream, dst, NULL, SIZE, engine), -EINVAL);
	FAILS(kfdrt_copy(NULL, dst, src, SIZE, engine), -EINVAL);
	FAILS(kfdrt_copy(stream, dst, src, SIZE, engines[0] | engines[1]),
	      -EINVAL);
	ck_assert_int_lt(kfdrt_copy(stream, dst, src, SIZE_MAX, engine), 0);
	OK(kfdrt_copy(stream, dst, src, 0, engine));
	ck_assert_uint_eq(rig_count().doorbells, 0);

	/* The hold may ring for the completion of the earlier copies. */
	OK(kfdrt_stream_hold(stream));
	rig_count();
	OK(kfdrt_copy(stream, dst, src, SIZE, engine));
	ck_assert_uint_eq(rig_count().doorbells, 0);
	rig_sync(stream);
	SAME(dst, src, SIZE);
}

/* Round the sizes at which the shader changes, and through several chunks of
 * kernargs. */
START_TEST(warm_copies_of_every_small_size_arrive)
{
	const size_t copies = 3000, pitch = 160;
	uint8_t *dst = rig_alloc(DEVICE, copies * pitch, 1),
		*src = rig_alloc(PINNED, copies * pitch, 2);
	uint8_t *expected = rig_read(dst, copies * pitch);
	uint32_t *flag = rig_stall(stream);
	struct kfdrt_counters counts;

	rig_count();
	for (size_t i = 0; i < copies; i++) {
		size_t at = i * pitch + i % 17, size = 1 + i % 131;

		OK(kfdrt_copy(stream, dst + at, src + at, size, engines[_i]));
		memcpy(expected + at, src + at, size);
	}
	rig_release(flag);
	rig_sync(stream);
	counts = rig_count();
	ck_assert_uint_eq(_i ? counts.sdma_packets : counts.dispatches, copies);
	SAME(dst, expected, copies * pitch);
}

/* Prepare a copy of the @count pieces of @src, in reverse. */
static kfdrt_batch *reversal(uint8_t *dst, const uint8_t *src, size_t count,
			     size_t piece, uint32_t flags)
{
	static struct kfdrt_copy copies[MANY];
	kfdrt_batch *batch;

	for (size_t i = 0; i < count; i++)
		copies[i] = (struct kfdrt_copy){ dst + piece * i,
						 src + piece * (count - 1 - i),
						 piece, 0, 0 };
	OK(kfdrt_prepare_copies(gpu, copies, count, flags, NULL, &batch));
	return batch;
}

static void *release_later(void *flag)
{
	usleep(30000);
	rig_release(flag);
	return NULL;
}

/* Free @memory, which the stream's last call uses while @flag stalls it. */
static void free_must_wait(void *memory, uint32_t *flag)
{
	pthread_t thread;

	ck_assert(!pthread_create(&thread, NULL, release_later, flag));
	OK(kfdrt_free(memory));
	OK(kfdrt_stream_wait(stream, 0));
	pthread_join(thread, NULL);
}

START_TEST(a_free_waits_for_a_warm_copy)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	uint8_t *others[] = { rig_alloc(DEVICE, SIZE, 3),
			      rig_alloc(PINNED, SIZE, 4) };
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_copy(stream, others[0], others[1], SIZE, engines[_i / 2]));
	OK(kfdrt_copy(stream, dst, src, SIZE, engines[_i / 2]));
	free_must_wait(_i % 2 ? dst : src, flag);
}

START_TEST(a_free_waits_for_any_entry_of_a_scattered_batch)
{
	static const size_t freed[] = {
		0, 1, 2, 33, 34, 255, 256, BUFFERS - 1
	};
	uint8_t *dst = rig_alloc(DEVICE, BUFFERS * WORD, 1);
	struct kfdrt_copy copies[BUFFERS];
	uint32_t *flag;

	for (size_t i = 0; i < BUFFERS; i++)
		copies[i] = (struct kfdrt_copy){ dst + i * WORD,
						 rig_alloc(PINNED, WORD, i),
						 WORD, 0, 0 };
	flag = rig_stall(stream);
	OK(kfdrt_copy_batch(stream, copies, BUFFERS, 0, NULL));
	free_must_wait((void *)copies[freed[_i]].src, flag);
}

START_TEST(a_free_waits_for_a_warm_replay)
{
	size_t words = _i / 2 ? SIZE / WORD : 4;
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	kfdrt_batch *batch = reversal(dst, src, words, WORD, engines[_i % 2]);
	uint32_t *flag;

	OK(kfdrt_replay(stream, batch));
	flag = rig_stall(stream);
	OK(kfdrt_copy(stream, rig_alloc(DEVICE, SIZE, 3),
		      rig_alloc(PINNED, SIZE, 4), SIZE, engines[_i % 2]));
	OK(kfdrt_replay(stream, batch));
	free_must_wait(src, flag);
	FAILS(kfdrt_replay(stream, batch), -ESTALE);
}

START_TEST(an_idle_stream_replays_without_its_thread)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	kfdrt_batch *batch =
		reversal(dst, src, SIZE / WORD, WORD, KFDRT_COPY_SDMA);

	rig_count();
	for (int i = 0; i < 3; i++) {
		struct kfdrt_counters counts;

		OK(kfdrt_replay(stream, batch));
		counts = rig_count();
		ck_assert_uint_eq(counts.sdma_packets, SIZE / WORD);
		ck_assert_uint_eq(counts.threads, 0);
		rig_sync(stream);
	}
}

START_TEST(long_sdma_replays_run_whole_and_in_order)
{
	/* The larger pieces add up to a share for each of two engines. */
	const size_t piece = _i ? 112 : WORD, size = MANY * piece;
	const unsigned int rounds = 2;
	uint8_t *device = rig_alloc(DEVICE, size, 1),
		*host = rig_alloc(PINNED, size, 2);
	uint8_t *expected = rig_read(device, size);
	kfdrt_batch *out, *back;
	uint32_t *flag;

	out = reversal(host, device, MANY, piece, KFDRT_COPY_SDMA);
	back = reversal(device, host, MANY, piece, KFDRT_COPY_SDMA);
	OK(kfdrt_replay(stream, out));
	OK(kfdrt_replay(stream, back));
	rig_sync(stream);
	if (_i)
		OK(kfdrt_stream_hold(stream));
	flag = rig_stall(stream);
	rig_count();
	for (unsigned int round = 0; round < rounds; round++) {
		OK(kfdrt_replay(stream, out));
		OK(kfdrt_fill(stream, device, 0, 1, size, KFDRT_COPY_SHADER));
		OK(kfdrt_replay(stream, back));
	}
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().sdma_packets,
			  2 * (uint64_t)rounds * MANY);
	SAME(device, expected, size);
}

START_TEST(a_batch_can_go_once_its_replays_have_failed)
{
	uint8_t *dst = rig_alloc(DEVICE, MANY * WORD, 1),
		*src = rig_alloc(PINNED, MANY * WORD, 2);
	kfdrt_batch *batch = reversal(dst, src, MANY, WORD, KFDRT_COPY_SDMA);
	uint32_t flag = 0;

	OK(kfdrt_replay(stream, batch));
	rig_sync(stream);
	OK(kfdrt_host_function(stream, rig_block, &flag));
	for (int i = 0; i < 8; i++)
		OK(kfdrt_replay(stream, batch));
	harness_inject("reset");
	rig_release(&flag);
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EIO);
	FAILS(kfdrt_replay(stream, batch), -EIO);
	kfdrt_batch_destroy(batch);
}

/* The failed call leaves the stream active, with no buffer for a direct one. */
START_TEST(a_stream_without_a_buffer_takes_no_shortcut)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);

	OK(kfdrt_fill(stream, dst, 0, 1, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	kfdrt_trim();
	heap_fail(1);
	FAILS(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SHADER), -ENOMEM);
	heap_fail(0);
	OK(kfdrt_stream_hold(stream));
	OK(kfdrt_stream_ring(stream));
	OK(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	SAME(dst, src, SIZE);
}

void add_shortcut_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "shortcuts");

	tcase_add_loop_test(tests, a_warm_copy_is_checked_like_the_first, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, warm_copies_of_every_small_size_arrive, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, a_free_waits_for_a_warm_copy, 0,
			    2 * GPU_ENGINES);
	tcase_add_loop_test(
		tests, a_free_waits_for_any_entry_of_a_scattered_batch, 0, 8);
	tcase_add_loop_test(tests, a_free_waits_for_a_warm_replay, 0,
			    2 * GPU_ENGINES);
	tcase_add_test(tests, an_idle_stream_replays_without_its_thread);
	tcase_add_loop_test(tests, long_sdma_replays_run_whole_and_in_order, 0,
			    2);
	tcase_add_test(tests, a_stream_without_a_buffer_takes_no_shortcut);
	if (harness_simulated())
		tcase_add_test(tests,
			       a_batch_can_go_once_its_replays_have_failed);
}
