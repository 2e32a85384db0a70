/* Prepared batches, and plans. */
#include "api/heap.h"
#include "api/suites.h"

#define ENTRIES 1000
#define SIZE (ENTRIES * 8)

/* The words of @src, in reverse. */
static struct kfdrt_copy *reversal(uint8_t *dst, const uint8_t *src)
{
	static struct kfdrt_copy copies[ENTRIES];

	for (size_t i = 0; i < ENTRIES; i++)
		copies[i] =
			(struct kfdrt_copy){ dst + 8 * i,
					     src + SIZE - 8 - 8 * i, 8, 0, 0 };
	return copies;
}

START_TEST(a_replay_copies_what_is_there_now)
{
	enum kind kind = _i % LAZY;
	uint8_t *device = rig_alloc(DEVICE, SIZE, 1),
		*host = rig_alloc(kind, SIZE, 2);
	uint8_t *expected = rig_read(device, SIZE);
	kfdrt_stream *streams[] = { stream,
				    rig_stream(KFDRT_STREAM_EXCLUSIVE) };
	kfdrt_batch *out, *back;

	OK(kfdrt_prepare_copies(gpu, reversal(host, device), ENTRIES,
				engines[_i / LAZY], NULL, &out));
	OK(kfdrt_prepare_copies(gpu, reversal(device, host), ENTRIES,
				engines[_i / LAZY], NULL, &back));
	for (int round = 0; round < 5; round++) {
		kfdrt_stream *now = streams[round % 2];

		OK(kfdrt_stream_wait_stream(now, streams[!(round % 2)]));
		rig_add(now, device, SIZE, 1);
		OK(kfdrt_replay(now, out));
		OK(kfdrt_fill(now, device, 0, 1, SIZE, 0));
		OK(kfdrt_replay(now, back));
	}
	kfdrt_batch_destroy(out);
	kfdrt_batch_destroy(back);
	for (size_t i = 0; i < SIZE; i++)
		expected[i] += 5;
	SAME(device, expected, SIZE);
}

START_TEST(a_replay_is_one_packet_and_allocates_nothing)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(DEVICE, SIZE, 2);
	struct kfdrt_box box = { dst, src, 8, 10, 10, 16, 200, 24, 400, 0, 0 };
	struct kfdrt_counters counts;
	kfdrt_batch *batch;
	uint64_t calls;

	OK(_i ? kfdrt_prepare_boxes(gpu, &box, 1, 0, NULL, &batch)
	      : kfdrt_prepare_copies(gpu, reversal(dst, src), ENTRIES, 0, NULL,
				     &batch));
	OK(kfdrt_stream_warm(stream, 0));
	rig_count();
	calls = heap_calls();
	for (int i = 0; i < 10; i++)
		OK(kfdrt_replay(stream, batch));
	counts = rig_count();
	ck_assert_uint_eq(heap_calls(), calls);
	ck_assert_uint_eq(counts.ioctls, 0);
	ck_assert_uint_eq(counts.dispatches, 10);
}

START_TEST(freeing_a_buffer_spoils_its_batches_only)
{
	uint8_t *a = rig_alloc(DEVICE, SIZE, 1),
		*b = rig_alloc(PINNED, SIZE, 2);
	uint8_t *c = rig_alloc(REGISTERED, SIZE, 3);
	kfdrt_batch *spoiled, *sound;

	OK(kfdrt_prepare_copies(gpu, reversal(b, _i ? c : a), ENTRIES, 0, NULL,
				&spoiled));
	OK(kfdrt_prepare_copies(gpu, reversal(b, _i ? a : c), ENTRIES, 0, NULL,
				&sound));
	OK(kfdrt_replay(stream, spoiled));
	OK(_i ? kfdrt_unregister(c) : kfdrt_free(a));
	OK(kfdrt_stream_wait(stream, 0));
	/* Even if the address comes back. */
	rig_alloc(DEVICE, SIZE, 4);
	FAILS(kfdrt_replay(stream, spoiled), -ESTALE);
	OK(kfdrt_replay(stream, sound));
	rig_sync(stream);
}

START_TEST(what_cannot_be_prepared_is_refused)
{
	uint8_t *device = rig_alloc(DEVICE, SIZE, 1),
		*lazy = rig_alloc(LAZY, SIZE, 2);
	struct kfdrt_copy copies[] = { { device, device + 8, 8, 0, 0 },
				       { device + 16, lazy, 8, 0, 0 } };
	kfdrt_batch *batch;
	size_t bad;

	FAILS(kfdrt_prepare_copies(gpu, copies, 2, 0, &bad, &batch), -EINVAL);
	ck_assert_uint_eq(bad, 1);
	FAILS(kfdrt_prepare_copies(gpu, copies, 1, KFDRT_COPY_READ_IN_CALL,
				   &bad, &batch),
	      -EINVAL);
}

static void tally(void *context, const struct kfdrt_step *step)
{
	struct kfdrt_counters *planned = context;

	ck_assert_str_ne(step->why, "");
	if (step->engine == KFDRT_ENGINE_SHADER)
		planned->dispatches += step->packets;
	if (step->engine == KFDRT_ENGINE_SDMA)
		planned->sdma_packets += step->packets;
}

START_TEST(a_plan_runs_nothing_and_tells_what_the_call_does)
{
	static const size_t sizes[] = { 16, 40 * KIB, 300 * KIB, 5 * MIB };
	uint8_t *device = rig_alloc(DEVICE, 10 * MIB + 2, 1),
		*other = rig_alloc(_i, 10 * MIB + 2, 2);

	for (size_t i = 0; i < COUNT(sizes) * COUNT(engines); i++) {
		size_t size = sizes[i % COUNT(sizes)];
		uint32_t flags = engines[i / COUNT(sizes)];
		struct kfdrt_copy copies[] = {
			{ device, other, size, 0, 0 },
			{ other + size + 1, device + size + 1, size, 0, 0 }
		};
		struct kfdrt_counters planned = { 0 }, counts;

		rig_count();
		OK(kfdrt_plan_copies(stream, copies, 2, flags, NULL, tally,
				     &planned));
		OK(kfdrt_stream_wait(stream, 0));
		ck_assert_uint_eq(rig_count().doorbells, 0);
		OK(kfdrt_copy_batch(stream, copies, 2, flags, NULL));
		rig_sync(stream);
		counts = rig_count();
		ck_assert_uint_eq(counts.dispatches, planned.dispatches);
		ck_assert_uint_eq(counts.sdma_packets, planned.sdma_packets);
	}
}

void add_prepared_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "prepared");

	tcase_add_loop_test(tests, a_replay_copies_what_is_there_now, 0,
			    LAZY * COUNT(engines));
	tcase_add_loop_test(tests, a_replay_is_one_packet_and_allocates_nothing,
			    0, 2);
	tcase_add_loop_test(tests, freeing_a_buffer_spoils_its_batches_only, 0,
			    2);
	tcase_add_test(tests, what_cannot_be_prepared_is_refused);
	tcase_add_loop_test(tests,
			    a_plan_runs_nothing_and_tells_what_the_call_does, 0,
			    LAZY);
}
