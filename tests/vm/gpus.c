/* Several GPUs, which may be partitions of one package. */
#include "api/work.h"
#include "vm/suites.h"

#define SIZE (16 * KIB)

static kfdrt_device *devices[KFDRT_MAX_DEVICES];
static kfdrt_stream *streams[KFDRT_MAX_DEVICES];
static int count;

static void open_all(void)
{
	OK(kfdrt_device_count(&count));
	if (count == 1)
		harness_skip("the machine has one GPU");
	for (int i = 0; i < count; i++) {
		OK(kfdrt_open(i, &devices[i]));
		OK(kfdrt_stream_create(devices[i], 0, &streams[i]));
	}
}

/* Each GPU pulls the bytes from the one before, or pushes them to the next. */
START_TEST(bytes_go_round_every_gpu)
{
	const bool pull = _i / COUNT(engines);
	uint8_t *buffers[KFDRT_MAX_DEVICES + 1] = { 0 }, *expected;

	open_all();
	rig_need_links();
	for (int i = 0; i <= count; i++)
		buffers[i] = rig_alloc_on(devices[i % count], DEVICE, SIZE, i);
	expected = rig_alloc(PAGEABLE, SIZE, 0);
	for (int i = 0; i < count; i++) {
		kfdrt_stream *here = streams[i],
			     *next = streams[(i + 1) % count];

		OK(work_submit(here,
			       work_mix(devices[i], buffers[i], SIZE, i)));
		mix_on_host(expected, SIZE, i);
		if (pull)
			OK(kfdrt_stream_wait_stream(next, here));
		OK(kfdrt_copy(pull ? next : here, buffers[i + 1], buffers[i],
			      SIZE, engines[_i % COUNT(engines)]));
		if (!pull)
			OK(kfdrt_stream_wait_stream(next, here));
	}
	rig_sync(streams[0]);
	SAME(buffers[count], expected, SIZE);
}

START_TEST(managed_memory_follows_prefetches_round_every_gpu)
{
	uint8_t *memory, *expected;

	open_all();
	memory = rig_alloc(MANAGED, SIZE, 1);
	expected = rig_read(memory, SIZE);
	for (int i = 0; i < count; i++) {
		OK(work_submit(streams[i], work_range(KFDRT_WORK_PREFETCH,
						      memory, SIZE, i)));
		OK(work_submit(streams[i],
			       work_mix(devices[i], memory, SIZE, i)));
		mix_on_host(expected, SIZE, i);
		OK(kfdrt_stream_wait_stream(streams[(i + 1) % count],
					    streams[i]));
	}
	rig_sync(streams[0]);
	SAME(memory, expected, SIZE);
}

START_TEST(a_stalled_gpu_holds_up_no_other)
{
	uint32_t *flag;

	open_all();
	flag = rig_stall(streams[0]);
	for (int i = 1; i < count; i++) {
		uint32_t *word = rig_word();

		rig_add(streams[i], word, 1, i);
		rig_sync(streams[i]);
		ck_assert_uint_eq(*word, i);
	}
	PENDING(streams[0]);
	rig_release(flag);
	rig_sync(streams[0]);
}

void add_gpu_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "gpus");

	tcase_add_loop_test(tests, bytes_go_round_every_gpu, 0,
			    2 * COUNT(engines));
	tcase_add_test(tests,
		       managed_memory_follows_prefetches_round_every_gpu);
	tcase_add_test(tests, a_stalled_gpu_holds_up_no_other);
}
