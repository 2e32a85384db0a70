/* What latency experiments use: holds, timestamps, waits and packets of one's
 * own. */
#include "api/suites.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define SIZE (4 * KIB)
/* How far the two clocks may seem to disagree. */
#define SLACK (20 * MILLISECOND)

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

START_TEST(a_hold_rings_once_for_each_queue)
{
	uint8_t *dst = rig_alloc(PINNED, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);

	rig_count();
	OK(kfdrt_stream_hold(stream));
	for (size_t i = 0; i < 64; i++)
		OK(kfdrt_copy(stream, dst + 64 * i, src + 64 * i, 64,
			      engines[i % 2]));
	ck_assert_uint_eq(rig_count().doorbells, 0);
	if (_i) {
		OK(kfdrt_stream_ring(stream));
		ck_assert_uint_eq(rig_count().doorbells, 2);
	}
	rig_sync(stream);
	SAME(dst, src, SIZE);
}

struct steps {
	struct kfdrt_step list[8];
	size_t count;
};

static void keep(void *context, const struct kfdrt_step *step)
{
	struct steps *steps = context;

	ck_assert_uint_lt(steps->count, COUNT(steps->list));
	steps->list[steps->count++] = *step;
}

START_TEST(steps_are_timed_on_the_hosts_clock)
{
	static const uint32_t forced[] = { KFDRT_COPY_SHADER, KFDRT_COPY_SDMA,
					   KFDRT_COPY_CPU };
	uint8_t *dst = rig_alloc(PINNED, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	kfdrt_stream *timed = rig_stream(KFDRT_STREAM_TIMESTAMPS);
	struct steps steps = { 0 };
	uint64_t start = now();

	for (size_t i = 0; i < COUNT(forced); i++)
		OK(kfdrt_copy(timed, dst, src, SIZE - i, forced[i]));
	rig_sync(timed);
	OK(kfdrt_stream_read_times(timed, keep, &steps));
	OK(kfdrt_stream_read_times(timed, keep, &steps));
	ck_assert_uint_eq(steps.count, COUNT(forced));
	for (size_t i = 0; i < COUNT(forced); i++) {
		ck_assert_uint_eq(steps.list[i].engine, i);
		ck_assert_uint_eq(steps.list[i].call, i + 1);
		ck_assert_uint_eq(steps.list[i].bytes, SIZE - i);
		ck_assert_uint_ge(steps.list[i].start_ns, start - SLACK);
		ck_assert_uint_ge(steps.list[i].end_ns, steps.list[i].start_ns);
		ck_assert_uint_le(steps.list[i].end_ns, now() + SLACK);
	}
}

static void linger(void *unused)
{
	(void)unused;
	usleep(30000);
}

START_TEST(events_measure_what_lies_between)
{
	uint8_t *bytes = rig_alloc(PINNED, SIZE, 1);
	uint64_t before = now(), time;
	kfdrt_event *start, *end;
	int64_t elapsed;

	OK(kfdrt_event_create(KFDRT_EVENT_TIMED, &start));
	OK(kfdrt_event_create(KFDRT_EVENT_TIMED, &end));
	OK(kfdrt_copy(stream, bytes, bytes + 8, 8, engines[_i]));
	OK(kfdrt_event_record(start, stream));
	OK(kfdrt_host_function(stream, linger, NULL));
	OK(kfdrt_event_record(end, stream));
	OK(kfdrt_event_wait(end, KFDRT_FOREVER));
	OK(kfdrt_event_elapsed(start, end, &elapsed));
	ck_assert_int_ge(elapsed, 29 * MILLISECOND);
	ck_assert_int_le(elapsed, now() - before);
	OK(kfdrt_event_time(end, &time));
	ck_assert_uint_ge(time, before + 30 * MILLISECOND - SLACK);
	ck_assert_uint_le(time, now() + SLACK);
}

START_TEST(a_long_wait_sleeps_unless_told_to_spin)
{
	kfdrt_stream *waited = rig_stream(_i ? KFDRT_STREAM_SPIN : 0);
	uint32_t *flag = rig_stall(waited);

	rig_count();
	FAILS(kfdrt_stream_wait(waited, 200 * MILLISECOND), -ETIMEDOUT);
	/* A sleeper asks for an interrupt, and its sleeps get longer. */
	struct kfdrt_counters counts = rig_count();

	ck_assert_uint_eq(counts.doorbells, !_i);
	ck_assert_uint_le(counts.ioctls, _i ? 202 : 60);
	rig_release(flag);
	rig_sync(waited);
}

START_TEST(kernargs_go_where_the_stream_says)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	bool has_hdp = !(gpu_info.flags & KFDRT_DEVICE_INTEGRATED) &&
		       harness_simulated();
	const uint32_t flags[] = { KFDRT_STREAM_HOST_KERNARGS,
				   KFDRT_STREAM_DEVICE_KERNARGS, 0 };
	kfdrt_stream *chosen = rig_stream(
		KFDRT_STREAM_EXCLUSIVE | KFDRT_STREAM_AGENT_FENCES | flags[_i]);
	uint64_t before = has_hdp ? harness_stat("pcie_kernarg_bytes", 0) : 0;

	for (size_t i = 0; i < 64; i++) {
		OK(kfdrt_copy(chosen, dst + 64 * i, src + 64 * i, 64,
			      KFDRT_COPY_SHADER));
		if (i % 8 == 0)
			rig_sync(chosen);
	}
	rig_add(chosen, dst, SIZE, 0);
	rig_sync(chosen);
	if (has_hdp)
		ck_assert_int_eq(harness_stat("pcie_kernarg_bytes", 0) > before,
				 _i == 0);
	SAME(dst, src, SIZE);
}

START_TEST(raw_packets_run_in_stream_order)
{
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	uint32_t *word = (uint32_t *)rig_alloc(PINNED, 4, 0);
	uint64_t address = (uintptr_t)word;
	const uint32_t fence[] = { 5, address, address >> 32, 99 };
	struct kfdrt_kernel_info info;
	kfdrt_kernel *kernel;
	void *counter;

	OK(kfdrt_module_kernel(rig_module(gpu), "count", &kernel));
	OK(kfdrt_module_variable(rig_module(gpu), "counter", &counter, NULL));
	OK(kfdrt_kernel_info(kernel, &info, sizeof(info)));
	/* A dispatch of one work-item, with the barrier bit and system
	 * scope. */
	const uint32_t dispatch[16] = {
		0x00011502,	 0x00010001,	       1, 1, 1, 1, 0, 0,
		info.descriptor, info.descriptor >> 32
	};

	OK(kfdrt_stream_warm(own, 0));
	OK(kfdrt_submit_sdma(own, 0, fence, COUNT(fence)));
	OK(kfdrt_copy(own, counter, word, 4, KFDRT_COPY_SHADER));
	OK(kfdrt_submit_aql(own, dispatch, 1));
	FAILS(kfdrt_submit_aql(own, dispatch, 4001), -E2BIG);
	FAILS(kfdrt_submit_sdma(own, 16, fence, COUNT(fence)), -EINVAL);
	rig_sync(own);
	SAME(counter, &(uint32_t){ 100 }, 4);
}

static long page_faults(void)
{
	struct rusage usage;

	ck_assert(!getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt;
}

/* The copies cross over 60 pages of kernargs or of an SDMA ring. */
START_TEST(a_warmed_stream_takes_no_page_faults)
{
	uint8_t *dst = rig_alloc(DEVICE, 8, 1), *src = rig_alloc(PINNED, 8, 2);
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	long faults = 0;

	OK(kfdrt_stream_warm(own, 0));
	uint32_t *flag = rig_stall(own);

	for (int i = 0; i < (_i ? 8000 : 4000); i++) {
		/* The first calls fault code in. */
		if (i == 10)
			faults = page_faults();
		OK(kfdrt_copy(own, dst, src, 8, engines[_i]));
	}
	faults = page_faults() - faults;
	rig_release(flag);
	rig_sync(own);
	ck_assert_int_lt(faults, 20);
}

void add_latency_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "latency");

	tcase_add_loop_test(tests, a_hold_rings_once_for_each_queue, 0, 2);
	tcase_add_test(tests, steps_are_timed_on_the_hosts_clock);
	tcase_add_loop_test(tests, events_measure_what_lies_between, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests, a_long_wait_sleeps_unless_told_to_spin, 0,
			    2);
	tcase_add_loop_test(tests, kernargs_go_where_the_stream_says, 0, 3);
	tcase_add_test(tests, raw_packets_run_in_stream_order);
	/* A sanitizer's shadow memory has faults of its own. */
	if (!dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
		tcase_add_loop_test(tests, a_warmed_stream_takes_no_page_faults,
				    0, GPU_ENGINES);
}
