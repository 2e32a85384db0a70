/* The memory that the library holds is bounded, and it goes back after a
 * peak. */
#include "api/heap.h"
#include "api/suites.h"
#include "api/work.h"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#define SIZE (64 * KIB)
#define MANY 1000
/* The first few let the simulator allocate its caches, which are on the
 * heap. */
#define UNCOUNTED 100
#define A_FEW_KIB ((int64_t)(8 * KIB))

static int64_t heap_bytes(void)
{
	size_t (*sanitized)(void) =
		dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
	struct mallinfo2 info = mallinfo2();

	return (int64_t)(sanitized ? sanitized() : info.uordblks + info.hblkhd);
}

static int64_t stat_of(const char *name)
{
	return (int64_t)harness_stat(name, HARNESS_ALL_GPUS);
}

static int64_t pinned_bytes(void)
{
	return stat_of("live_gtt_bytes") + stat_of("live_vram_bytes") +
	       stat_of("live_userptr_bytes");
}

static uint8_t *device, *pinned, *pageable;

/* Queues are large, so all that there can be are made before any
 * measurement. */
static void set_up(void)
{
	rig_reopen_with_profile("pin_min_bytes = 512K");
	OK(kfdrt_set_option("aql_queues", "1"));
	OK(kfdrt_set_option("sdma_queues", "1"));
	OK(kfdrt_set_option("stage_pageable", "on"));
	device = rig_alloc(DEVICE, MIB, 1);
	pinned = rig_alloc(PINNED, MIB, 2);
	pageable = rig_alloc(PAGEABLE, MIB, 3);
	rig_add(stream, rig_word(), 1, 1);
	for (uint32_t i = 0; i < 2; i++)
		OK(kfdrt_copy(stream, device, pinned, 8,
			      KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(i)));
	rig_sync(stream);
	kfdrt_trim();
}

START_TEST(an_idle_stream_holds_a_few_kib)
{
	int64_t before = 0;

	for (int i = 0; i < UNCOUNTED + MANY; i++) {
		kfdrt_stream *created = rig_stream(0);

		if (i == UNCOUNTED)
			before = heap_bytes() + pinned_bytes();
		if (!_i)
			continue;
		OK(kfdrt_copy(created, device, _i == 1 ? pinned : pageable,
			      4 * KIB, engines[i % 2]));
		rig_add(created, device, 1, 1);
		rig_sync(created);
	}
	ck_assert_int_le((heap_bytes() + pinned_bytes() - before) / MANY,
			 A_FEW_KIB);
}

/* Each has an allocation of its own, so a table of all of them would show. */
START_TEST(a_batch_or_graph_of_one_entry_holds_a_few_kib)
{
	static void *buffers[UNCOUNTED + MANY];
	int64_t before = 0;

	for (size_t i = 0; i < COUNT(buffers); i++)
		OK(kfdrt_alloc_device(gpu, 256, 0, &buffers[i]));
	for (size_t i = 0; i < COUNT(buffers); i++) {
		const struct kfdrt_work *work =
			work_copy(buffers[i], pinned, 256, engines[i % 2]);
		kfdrt_batch *batch;

		if (i == UNCOUNTED) {
			rig_sync(stream);
			before = heap_bytes() + pinned_bytes();
		}
		if (_i) {
			OK(kfdrt_graph_replay(stream, graph_of(work)));
		} else {
			OK(kfdrt_prepare_copies(gpu, work->copies.list, 1,
						work->flags, NULL, &batch));
			OK(kfdrt_replay(stream, batch));
		}
	}
	rig_sync(stream);
	ck_assert_int_le((heap_bytes() + pinned_bytes() - before) / MANY,
			 A_FEW_KIB);
}

static void submit_large_batch(kfdrt_stream *on)
{
	static struct kfdrt_copy copies[MIB / 16];

	for (size_t i = 0; i < COUNT(copies); i++)
		copies[i] = (struct kfdrt_copy){ device + 16 * i,
						 pageable + 16 * i, 8, 0, 0 };
	OK(kfdrt_copy_batch(on, copies, COUNT(copies), KFDRT_COPY_SDMA, NULL));
}

/* The peak is on one stream, or spread over many that are then destroyed. */
START_TEST(little_stays_after_a_peak_and_nothing_after_a_trim)
{
	int64_t heap = heap_bytes(), before = pinned_bytes();
	uint32_t *flag = rig_stall_by(stream, BY_HOST);

	for (int i = 0; i < 100; i++) {
		kfdrt_stream *on = _i ? rig_stream(0) : stream;

		OK(kfdrt_stream_wait_stream(on, stream));
		for (int j = 0; j < 16; j++)
			OK(kfdrt_copy(on, device, pageable, SIZE,
				      KFDRT_COPY_READ_IN_CALL |
					      KFDRT_COPY_SDMA));
		OK(kfdrt_stream_wait_stream(stream, on));
		if (_i)
			kfdrt_stream_destroy(on);
	}
	submit_large_batch(stream);
	ck_assert_int_ge(pinned_bytes() - before, 96 * MIB);
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	ck_assert_int_le(pinned_bytes() - before, 70 * MIB);
	kfdrt_trim();
	ck_assert_int_le(pinned_bytes() - before, 0);
	ck_assert_int_le(heap_bytes() - heap, MIB);
}

/* No wait ends the run, so only the trim can find that its kernels are done. */
START_TEST(a_trim_takes_the_kernargs_of_an_open_run)
{
	uint32_t *word = rig_word();
	int64_t before = pinned_bytes();

	for (int i = 0; i < 200; i++)
		rig_add(stream, word, 1, 1);
	rig_await(word, 200);
	ck_assert_int_gt(pinned_bytes(), before);
	/* On a busy machine the closing barrier can outlast one trim. */
	for (int i = 0; i < 10000 && pinned_bytes() > before; i++) {
		kfdrt_trim();
		usleep(1000);
	}
	ck_assert_int_le(pinned_bytes(), before);
}

START_TEST(a_warmed_stream_stays_warm_through_a_trim)
{
	uint64_t calls;

	OK(kfdrt_stream_warm(stream, 16));
	OK(kfdrt_copy(stream, device, pinned, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	kfdrt_trim();
	rig_count();
	calls = heap_calls();
	for (size_t i = 0; i < GPU_ENGINES; i++)
		OK(kfdrt_copy(stream, device, pinned, SIZE, engines[i]));
	ck_assert_uint_eq(heap_calls() - calls, 0);
	ck_assert_uint_eq(rig_count().ioctls, 0);
	rig_sync(stream);
}

/* Return: the most that was pinned, beyond @before, while the work ran. */
static int64_t run_and_watch(uint32_t *flag, int64_t before)
{
	int64_t most = before;
	int error;

	rig_release(flag);
	do {
		int64_t now = pinned_bytes();

		most = now > most ? now : most;
		usleep(200);
	} while ((error = kfdrt_device_wait(gpu, 0)) == -ETIMEDOUT);
	OK(error);
	return most - before;
}

START_TEST(staging_is_bounded_and_a_stalled_stream_holds_none)
{
	const size_t streams = 150;
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	int64_t before;
	uint8_t *dst;

	OK(kfdrt_alloc_device(gpu, streams * MIB, 0, (void **)&dst));
	before = pinned_bytes();
	rig_count();
	for (size_t i = 0; i < streams; i++) {
		kfdrt_stream *waiter = rig_stream(0);

		OK(kfdrt_stream_wait_stream(waiter, stream));
		OK(kfdrt_copy(waiter, dst + i * MIB, pageable, MIB,
			      KFDRT_COPY_SDMA));
	}
	ck_assert_int_le(pinned_bytes() - before,
			 streams * A_FEW_KIB + 2 * MIB);
	ck_assert_int_le(run_and_watch(flag, before), 80 * MIB);
	ck_assert_uint_eq(rig_count().staged_bytes, streams * MIB);
	SAME(dst + (streams - 1) * MIB, pageable, MIB);
}

START_TEST(pins_are_bounded_and_a_stalled_stream_holds_none)
{
	const size_t streams = 24;
	uint8_t *src = rig_alloc(PAGEABLE, streams * MIB, 1), *dst;
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	int64_t before = stat_of("live_userptr_bytes");

	OK(kfdrt_set_option("stage_pageable", "off"));
	OK(kfdrt_set_option("pending_cap", "2M"));
	OK(kfdrt_alloc_device(gpu, streams * MIB, 0, (void **)&dst));
	for (size_t i = 0; i < streams; i++) {
		kfdrt_stream *waiter = rig_stream(0);

		OK(kfdrt_stream_wait_stream(waiter, stream));
		OK(kfdrt_copy(waiter, dst + i * MIB, src + i * MIB, MIB,
			      KFDRT_COPY_SDMA));
	}
	PENDING(stream);
	ck_assert_int_eq(stat_of("live_userptr_bytes"), before);
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	/* That is four times the cap, and a page more for each entry. */
	ck_assert_int_le(stat_of("peak_userptr_bytes") - before,
			 8 * MIB + 32 * KIB);
	ck_assert_int_eq(stat_of("live_userptr_bytes"), before);
	SAME(dst, src, streams * MIB);
}

/* Return: the bytes that @impatient takes before it is at its cap. */
static size_t fill_to_cap(kfdrt_stream *impatient, void *dst)
{
	const size_t size = 16 * KIB;
	size_t accepted = 0;
	int error;

	while (!(error = kfdrt_copy(impatient, dst, pinned, size,
				    KFDRT_COPY_READ_IN_CALL)))
		accepted += size;
	FAILS(error, -EAGAIN);
	return accepted;
}

START_TEST(pending_snapshots_are_bounded_for_the_process)
{
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	kfdrt_stream *streams[32], *other = rig_stream(0);
	size_t total = 0;

	OK(kfdrt_set_option("pending_cap", "1M"));
	for (size_t i = 0; i < COUNT(streams); i++) {
		size_t accepted;

		streams[i] = rig_stream(KFDRT_STREAM_NONBLOCK);
		OK(kfdrt_stream_wait_stream(streams[i], stream));
		accepted = fill_to_cap(streams[i], device + i * 16 * KIB);
		ck_assert_uint_ge(accepted, i < 3 ? 512 * KIB : 16 * KIB);
		ck_assert_uint_le(accepted, total < 4 * MIB ? MIB : 80 * KIB);
		total += accepted;
	}
	ck_assert_uint_le(total, 4 * MIB + COUNT(streams) * 80 * KIB);

	/* A stream that is not stalled only ever waits for its own work. */
	for (int i = 0; i < 20; i++)
		OK(kfdrt_copy(other, device + MIB - SIZE, pageable, SIZE,
			      KFDRT_COPY_READ_IN_CALL));
	rig_sync(other);
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	flag = rig_stall_by(streams[0], BY_HOST);
	ck_assert_uint_ge(fill_to_cap(streams[0], device), 512 * KIB);
	rig_release(flag);
}

void add_footprint_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "footprint");

	tcase_add_checked_fixture(tests, set_up, NULL);
	tcase_add_test(tests, a_warmed_stream_stays_warm_through_a_trim);
	tcase_add_test(tests, pending_snapshots_are_bounded_for_the_process);
	/* Only the simulator tells how much memory is pinned. */
	if (!harness_simulated())
		return;
	tcase_add_loop_test(tests, an_idle_stream_holds_a_few_kib, 0, 3);
	tcase_add_loop_test(
		tests, a_batch_or_graph_of_one_entry_holds_a_few_kib, 0, 2);
	tcase_add_loop_test(tests,
			    little_stays_after_a_peak_and_nothing_after_a_trim,
			    0, 2);
	tcase_add_test(tests, a_trim_takes_the_kernargs_of_an_open_run);
	tcase_add_test(tests,
		       staging_is_bounded_and_a_stalled_stream_holds_none);
	tcase_add_test(tests, pins_are_bounded_and_a_stalled_stream_holds_none);
}
