/* Calls return while the GPU is busy, up to the cap. */
#include "api/suites.h"

#include <pthread.h>
#include <unistd.h>

START_TEST(a_million_batches_return_behind_a_long_kernel)
{
	const size_t count = 1000000, cells = 4096;
	uint8_t *dst = rig_alloc(DEVICE, cells, 1),
		*src = rig_alloc(PINNED, count, 2);
	uint8_t *expected = rig_read(dst, cells);
	kfdrt_stream *impatient = rig_stream(KFDRT_STREAM_NONBLOCK);
	uint32_t *flag = rig_stall(impatient);
	/* Running them all takes a while, so that is for the full size. */
	size_t checked = rig_full_size() ? count : 3 * cells;
	kfdrt_event *event;

	OK(kfdrt_event_create(0, &event));
	for (size_t i = 0; i < count; i++) {
		struct kfdrt_copy copy = { dst + i % cells, src + i, 1, 0, 0 };

		if (i >= checked)
			copy.dst = src + count - 1;
		else
			expected[i % cells] = src[i];
		OK(kfdrt_copy_batch(impatient, &copy, 1, engines[_i], NULL));
		if (i == 16 || i + 1 == count)
			FAILS(kfdrt_stream_wait(impatient, 0), -ETIMEDOUT);
		if (i + 1 == checked)
			OK(kfdrt_event_record(event, impatient));
	}
	rig_release(flag);
	OK(kfdrt_event_wait(event, KFDRT_FOREVER));
	SAME(dst, expected, cells);
}

START_TEST(tables_are_intact_when_their_batch_runs)
{
	const size_t batches = 300, entries = 500, size = batches * entries * 2;
	uint8_t *dst = rig_alloc(DEVICE, size, 1),
		*src = rig_alloc(PINNED, size, 2);
	uint8_t *expected = rig_read(dst, size);
	struct kfdrt_copy copies[500];
	uint32_t *flag = NULL;

	/* The first third lets chunks come free, to be reused under the
	 * rest. */
	for (size_t batch = 0; batch < batches; batch++) {
		if (batch == batches / 3)
			flag = rig_stall(stream);
		for (size_t i = 0; i < entries; i++) {
			size_t at = 2 * (batch * entries + i);

			copies[i] = (struct kfdrt_copy){ dst + at,
							 src + size - 1 - at, 1,
							 0, 0 };
			expected[at] = src[size - 1 - at];
		}
		OK(kfdrt_copy_batch(stream, copies, entries, engines[_i],
				    NULL));
	}
	rig_release(flag);
	rig_sync(stream);
	SAME(dst, expected, size);
}

static void *release_soon(void *flag)
{
	usleep(50000);
	rig_release(flag);
	return NULL;
}

START_TEST(the_cap_refuses_or_waits)
{
	uint8_t *dst = rig_alloc(DEVICE, 100 * KIB, 1),
		*src = rig_alloc(PINNED, 100 * KIB, 2);
	kfdrt_stream *capped = rig_stream(_i ? KFDRT_STREAM_NONBLOCK : 0);
	uint32_t *flag = rig_stall(capped);
	int error = 0, accepted = 0;
	pthread_t thread;

	OK(kfdrt_set_option("pending_cap", "2M"));
	if (!_i)
		OK(pthread_create(&thread, NULL, release_soon, flag));
	for (; accepted < 60 && !error; accepted += !error)
		error = kfdrt_copy(capped, dst, src, 100 * KIB,
				   KFDRT_COPY_READ_IN_CALL);
	if (_i) {
		FAILS(error, -EAGAIN);
		CAUSE_HAS("pending_cap");
		ck_assert_int_ge(accepted, 10);
		ck_assert_int_le(accepted, 20);
		rig_release(flag);
	} else {
		OK(error);
		ck_assert_uint_eq(__atomic_load_n(flag, __ATOMIC_ACQUIRE), 1);
		pthread_join(thread, NULL);
	}
	rig_sync(capped);
	OK(kfdrt_copy(capped, dst, src, 100 * KIB, KFDRT_COPY_READ_IN_CALL));
	rig_sync(capped);
	SAME(dst, src, 100 * KIB);
}

START_TEST(a_backlog_drains_with_nobody_waiting)
{
	uint32_t *word = (uint32_t *)rig_alloc(PINNED, 4, 0);
	uint32_t *flag = rig_stall(stream);

	for (uint32_t i = 0; i <= 5000; i++)
		OK(kfdrt_stream_write_value(stream, word, 4, i));
	rig_release(flag);
	while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != 5000)
		usleep(1000);
	ck_assert_uint_eq(rig_count().threads, 1);
}

void add_backlog_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "backlog");

	tcase_add_loop_test(tests,
			    a_million_batches_return_behind_a_long_kernel, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, tables_are_intact_when_their_batch_runs, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, the_cap_refuses_or_waits, 0, 2);
	tcase_add_test(tests, a_backlog_drains_with_nobody_waiting);
}
