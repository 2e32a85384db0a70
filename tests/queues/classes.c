/* Priorities, CU masks, the cooperative queue, and additions to values. */
#include "api/work.h"

#include <kfdrt.h>

#define WORDS 10
#define ONE_UNIT_EACH 0xff /* on every XCC, of which there are at most 8 */

enum sort {
	HIGH,
	LOW,
	MASKED,
	SORT_COUNT
};

static uint64_t stat(const char *name)
{
	return harness_stat(name, 0);
}

static kfdrt_stream *masked(uint32_t flags, uint32_t mask)
{
	kfdrt_stream *created;

	OK(kfdrt_stream_create_masked(gpu, flags, &mask, 1, &created));
	return created;
}

static kfdrt_stream *stream_of(enum sort sort, uint32_t flags)
{
	if (sort == MASKED)
		return masked(flags, ONE_UNIT_EACH);
	return rig_stream(flags | (sort == HIGH ? KFDRT_STREAM_HIGH_PRIORITY
						: KFDRT_STREAM_LOW_PRIORITY));
}

/* How many queues KFD treats in that way. */
static uint64_t queues_of(enum sort sort)
{
	if (sort == MASKED)
		return stat("live_masked_units") / (gpu_info.compute_units - 8);
	return stat(sort == HIGH ? "live_high_queues" : "live_low_queues");
}

static void count_once(kfdrt_stream *on)
{
	uint32_t *word = rig_word();

	rig_add(on, word, 1, 1);
	rig_sync(on);
	ck_assert_uint_eq(*word, 1);
}

/* A kernel with a stack has the queue reloaded, which sets its priority
 * anew. */
START_TEST(all_work_runs_on_queues_of_its_class)
{
	enum sort sort = _i % SORT_COUNT;
	kfdrt_stream *on =
		stream_of(sort, _i / SORT_COUNT ? KFDRT_STREAM_EXCLUSIVE : 0);
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 4 * KIB, 1), many = 300;
	uint8_t *copy = rig_alloc(PINNED, MIB, 2);
	kfdrt_graph *graph = graph_new();
	uint32_t *flag = rig_word();

	/* A long wait could otherwise get an SDMA queue to wake it. */
	OK(kfdrt_set_option("polling", "on"));
	OK(kfdrt_copy(on, copy, rig_alloc(PINNED, MIB, 3), MIB,
		      KFDRT_COPY_SHADER));
	rig_launch(on, "large_stack", 1, 2, (void *[]){ &out, &many });
	graph_add(graph, work_stall(BY_KERNEL, flag), KFDRT_NO_NODE);
	graph_add(graph, work_write(flag, 1), KFDRT_NO_NODE);
	OK(kfdrt_graph_replay(on, graph));
	rig_sync(on);
	ck_assert_uint_eq(out[1], 44850);
	ck_assert_mem_eq(copy, rig_alloc(PAGEABLE, MIB, 3), MIB);
	ck_assert_uint_ge(queues_of(sort), 2 - (_i / SORT_COUNT));
	/* The other is that of the rig's stream. */
	ck_assert_uint_eq(stat("live_queues"), queues_of(sort) + 1);
}

START_TEST(a_class_has_a_bounded_pool_and_shares_the_sdma_queues)
{
	uint32_t *flag = rig_word(), *words[12];
	uint8_t *memory = rig_alloc(PINNED, 8 * KIB, 1);
	kfdrt_stream *on = NULL;

	OK(kfdrt_copy(stream, memory, memory + KIB, KIB, KFDRT_COPY_SDMA));
	rig_sync(stream);
	for (size_t i = 0; i < COUNT(words); i++) {
		on = stream_of(_i, 0);
		OK(kfdrt_copy(on, memory, memory + KIB, KIB, KFDRT_COPY_SDMA));
		rig_sync(on);
		OK(work_submit(on, work_stall(BY_KERNEL, flag)));
		rig_add(on, words[i] = rig_word(), 1, 1);
	}
	ck_assert_uint_eq(queues_of(_i), 4);
	ck_assert_uint_eq(stat("sdma_queues"), 1);
	/* Spinning kernels fill that pool, and the other classes go on. */
	count_once(stream);
	count_once(stream_of((_i + 1) % SORT_COUNT, 0));
	PENDING(on);
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	for (size_t i = 0; i < COUNT(words); i++)
		ck_assert_uint_eq(*words[i], 1);
	ck_assert_uint_eq(queues_of(_i), 4);
}

START_TEST(waiters_leave_a_queue_of_their_class_for_the_release)
{
	uint32_t *flag = rig_stall(stream), *words[12];

	for (size_t i = 0; i < COUNT(words); i++) {
		kfdrt_stream *waiter = stream_of(_i, 0);

		OK(i % 2 ? kfdrt_stream_wait_stream(waiter, stream)
			 : work_submit(waiter, work_wait(flag, 1)));
		rig_add(waiter, words[i] = rig_word(), 1, 1);
	}
	for (size_t i = 0; i < COUNT(words); i++)
		ck_assert_uint_eq(rig_peek(words[i]), 0);
	rig_add(stream_of(_i, 0), flag, 1, 1);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	for (size_t i = 0; i < COUNT(words); i++)
		ck_assert_uint_eq(*words[i], 1);
}

START_TEST(a_masks_queues_go_with_its_last_stream)
{
	kfdrt_stream *first = stream_of(MASKED, 0),
		     *last = stream_of(MASKED, 0);
	kfdrt_stream *high = stream_of(HIGH, 0);

	count_once(first);
	count_once(high);
	kfdrt_stream_destroy(first);
	kfdrt_stream_destroy(high);

	uint32_t *flag = rig_stall(last);

	kfdrt_stream_destroy(last);
	ck_assert_uint_eq(queues_of(MASKED), 2);
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	ck_assert_uint_eq(queues_of(MASKED), 0);
	/* Those of a priority stay, and a reused stream has lost its class. */
	count_once(stream_of(HIGH, 0));
	count_once(rig_stream(0));
	ck_assert_uint_eq(queues_of(HIGH), 1);
	ck_assert_uint_eq(stat("aql_queues"), 5);
	rig_reopen();
	ck_assert_uint_eq(stat("live_queues"), 1);
}

START_TEST(a_mask_is_cut_to_the_gpu)
{
	uint32_t mask[WORDS + 40], units = gpu_info.compute_units;
	kfdrt_stream *on;

	memset(mask, 0xff, sizeof(mask));
	OK(kfdrt_stream_create_masked(gpu, KFDRT_STREAM_LAZY, mask, COUNT(mask),
				      &on));
	count_once(on);
	count_once(stream);
	ck_assert_uint_eq(stat("aql_queues"), 1);

	mask[(units - 1) / 32] ^= 1U << (units - 1) % 32;
	OK(kfdrt_stream_create_masked(gpu, 0, mask, COUNT(mask), &on));
	count_once(on);
	ck_assert_uint_eq(stat("live_masked_units"), 1);

	memset(mask, 0, sizeof(mask));
	mask[units / 32] = 1U << units % 32;
	FAILS(kfdrt_stream_create_masked(gpu, 0, mask, COUNT(mask), &on),
	      -EINVAL);
	CAUSE_HAS("allows none");
}

START_TEST(bad_classes_are_refused)
{
	const uint32_t high = KFDRT_STREAM_HIGH_PRIORITY;
	uint32_t mask = KFDRT_MAX_CU_MASKS + 1;
	kfdrt_stream *on, *last = NULL;

	FAILS(kfdrt_stream_create(gpu, high | KFDRT_STREAM_LOW_PRIORITY, &on),
	      -EINVAL);
	FAILS(kfdrt_stream_create(gpu, high | KFDRT_STREAM_DEFAULT, &on),
	      -EINVAL);
	FAILS(kfdrt_stream_create_masked(gpu, KFDRT_STREAM_DEFAULT, &mask, 1,
					 &on),
	      -EINVAL);
	FAILS(kfdrt_stream_create_masked(gpu, 0, NULL, 1, &on), -EINVAL);
	FAILS(kfdrt_stream_create_masked(gpu, 0, &mask, 0, &on), -EINVAL);
	FAILS(kfdrt_stream_create_masked(gpu, 0, &mask, 1, NULL), -EINVAL);

	for (uint32_t i = 1; i <= KFDRT_MAX_CU_MASKS; i++)
		last = masked(0, i);
	FAILS(kfdrt_stream_create_masked(gpu, 0, &mask, 1, &on), -ENOSPC);
	masked(0, 1);
	rig_stream(high);
	kfdrt_stream_destroy(last);
	masked(0, mask);
}

static int launch_cooperative(kfdrt_stream *on, const char *name,
			      void *const *arguments)
{
	struct kfdrt_launch launch = { .groups = { 1 },
				       .group_size = { 1 },
				       .flags = KFDRT_LAUNCH_COOPERATIVE,
				       .arguments = arguments };
	kfdrt_kernel *kernel;

	OK(kfdrt_module_kernel(rig_module(gpu), name, &kernel));
	return kfdrt_launch(on, kernel, &launch);
}

static int mix_cooperative(kfdrt_stream *on, uint32_t *word, uint32_t amount)
{
	uint32_t one = 1;

	return launch_cooperative(on, "mix",
				  (void *[]){ &word, &one, &amount });
}

START_TEST(a_queue_that_kfd_will_not_set_up_fails_the_call)
{
	uint32_t *word = rig_word();
	kfdrt_stream *on;

	rig_module(gpu);
	/* The stream is made without its queue, and leaves no cause. */
	harness_inject("ioctl:name=set_cu_mask,errno=EBUSY");
	on = stream_of(MASKED, 0);
	ck_assert_str_eq(kfdrt_last_error(), "");
	harness_inject(_i ? "ioctl:name=alloc_queue_gws,errno=ENODEV"
			  : "ioctl:name=set_cu_mask,errno=EBUSY");
	REFUSED(_i ? mix_cooperative(on, word, 1)
		   : kfdrt_stream_write_value(on, word, 4, 1));
	CAUSE_HAS(_i ? "ALLOC_QUEUE_GWS" : "SET_CU_MASK");
	rig_sync(on);
	ck_assert_uint_eq(*word, 0);
	ck_assert_uint_eq(stat("live_queues"), 1);
}

START_TEST(cooperative_kernels_take_turns_on_one_queue)
{
	kfdrt_stream *streams[] = { stream, stream_of(HIGH, 0),
				    stream_of(MASKED, KFDRT_STREAM_EXCLUSIVE) };
	uint32_t *flag = rig_word(), *words[COUNT(streams)];
	uint8_t expected = 0;

	OK(launch_cooperative(rig_stream(0), "stall", (void *[]){ &flag }));
	for (size_t i = 0; i < COUNT(streams); i++) {
		words[i] = rig_word();
		for (uint32_t step = 1; step <= 6; step++)
			OK(step % 3
				   ? mix_cooperative(streams[i], words[i], step)
				   : work_submit(
					     streams[i],
					     work_mix(gpu, words[i], 1, step)));
	}
	PENDING(stream);
	for (size_t i = 0; i < COUNT(streams); i++)
		ck_assert_uint_eq(rig_peek(words[i]), 0);
	rig_add(rig_stream(0), flag, 1, 1);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	for (uint32_t step = 1; step <= 6; step++)
		mix_on_host(&expected, 1, step);
	for (size_t i = 0; i < COUNT(streams); i++)
		ck_assert_uint_eq(*words[i], expected);
	ck_assert_uint_eq(stat("ioctl_alloc_queue_gws"), 1);
}

/* Were it queued early, it would block the kernel that ends its stream's
 * wait. */
START_TEST(the_cooperative_queue_holds_no_wait)
{
	uint32_t *flag = rig_stall_by(stream, _i), *word = rig_word();

	OK(mix_cooperative(stream, word, 3));
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(word), 0);
	OK(mix_cooperative(rig_stream(0), flag, 1));
	rig_sync(stream);
	ck_assert_uint_eq(*word, 3);
}

START_TEST(additions_of_all_streams_count)
{
	size_t width = _i ? 8 : 4;
	uint32_t *words = rig_word();
	kfdrt_stream *streams[3] = { stream, stream_of(HIGH, 0) };
	struct kfdrt_work *work = work_write(words, 1000);

	if (!(gpu_info.flags & KFDRT_DEVICE_HOST_ATOMICS)) {
		FAILS(kfdrt_stream_add_value(stream, words, width, 1),
		      -ENOTSUP);
		OK(kfdrt_stream_add_value(stream, rig_alloc(DEVICE, 8, 1),
					  width, 1));
		rig_sync(stream);
		return;
	}
	work->flags = KFDRT_VALUE_ADD << 1;
	FAILS(kfdrt_graph_add(graph_new(), work, NULL, 0, NULL, NULL), -EINVAL);
	work->flags = KFDRT_VALUE_ADD;
	work->value.width = width;
	words[0] = UINT32_MAX;
	graph_run(graph_of(work));
	OK(kfdrt_stream_create(rig_peer(), 0, &streams[2]));
	for (size_t i = 0; i < 60; i++)
		OK(kfdrt_stream_add_value(streams[i % 3], words, width,
					  i % 2 ? 7 : (uint64_t)-2));
	for (size_t i = 0; i < COUNT(streams); i++)
		rig_sync(streams[i]);
	ck_assert_uint_eq(words[0], 999 + 30 * 5);
	ck_assert_uint_eq(words[1], _i);
	FAILS(kfdrt_stream_add_value(stream, words + 1, 8, 1), -EINVAL);
}

START_TEST(a_stream_can_be_told_to_stop_sleeping)
{
	const uint32_t both = KFDRT_STREAM_SPIN | KFDRT_STREAM_SLEEP;
	uint32_t *flag = rig_stall(stream);

	FAILS(kfdrt_stream_set_wait(stream, both), -EINVAL);
	FAILS(kfdrt_stream_set_wait(stream, KFDRT_STREAM_NONBLOCK), -EINVAL);
	OK(kfdrt_stream_set_wait(stream, KFDRT_STREAM_SPIN));
	FAILS(kfdrt_stream_wait(stream, 20 * MILLISECOND), -ETIMEDOUT);
	ck_assert_uint_eq(harness_stat("event_sleeps", HARNESS_ALL_GPUS), 0);
	OK(kfdrt_stream_set_wait(stream, KFDRT_STREAM_SLEEP));
	while (!harness_stat("event_sleeps", HARNESS_ALL_GPUS))
		FAILS(kfdrt_stream_wait(stream, 50 * MILLISECOND), -ETIMEDOUT);
	rig_release(flag);
	rig_sync(stream);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("classes");
	TCase *tests = rig_case(suite, "classes");

	tcase_add_loop_test(
		tests, waiters_leave_a_queue_of_their_class_for_the_release, 0,
		SORT_COUNT);
	tcase_add_test(tests, bad_classes_are_refused);
	tcase_add_loop_test(tests, the_cooperative_queue_holds_no_wait, 0,
			    STALL_COUNT);
	tcase_add_loop_test(tests, additions_of_all_streams_count, 0, 2);
	if (!harness_simulated())
		return suite;
	tcase_add_loop_test(tests, all_work_runs_on_queues_of_its_class, 0,
			    2 * SORT_COUNT);
	tcase_add_loop_test(
		tests, a_class_has_a_bounded_pool_and_shares_the_sdma_queues, 0,
		SORT_COUNT);
	tcase_add_test(tests, a_masks_queues_go_with_its_last_stream);
	tcase_add_test(tests, a_mask_is_cut_to_the_gpu);
	tcase_add_loop_test(
		tests, a_queue_that_kfd_will_not_set_up_fails_the_call, 0, 2);
	tcase_add_test(tests, cooperative_kernels_take_turns_on_one_queue);
	tcase_add_test(tests, a_stream_can_be_told_to_stop_sleeping);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 2 --xnack --hostile 1",
		"--board mi300x-cpx --gpus 2",
		"--board mi300x --inject no-atomics",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
