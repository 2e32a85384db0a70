/* SDMA copies that kernels start. */
#include "api/rig.h"
#include "sdma/copy_order.h"

#include <kfdrt_sdma.h>
#include <stdio.h>

#define GROUP 256
#define WAVE 64

static kfdrt_sdma_queue *queue;
static struct kfdrt_sdma_ring *ring;

static void create(int destination)
{
	OK(kfdrt_sdma_queue_create(gpu, destination, 0, &queue, &ring));
}

static void launch(const char *name, uint32_t groups, uint32_t group_size,
		   void *const *arguments)
{
	struct kfdrt_launch shape = { .groups = { groups },
				      .group_size = { group_size },
				      .arguments = arguments };
	FILE *file = fopen(TOP_BUILDDIR "/tests/sdma/copy_kernels.hsaco", "rb");
	uint8_t *image = rig_alloc(PAGEABLE, 256 * KIB, 0);
	kfdrt_module *module;
	kfdrt_kernel *kernel;

	ck_assert_ptr_nonnull(file);
	OK(kfdrt_module_load(gpu, image, fread(image, 1, 256 * KIB, file),
			     &module));
	fclose(file);
	OK(kfdrt_module_kernel(module, name, &kernel));
	OK(kfdrt_launch(stream, kernel, &shape));
}

static struct copy_order *no_orders(size_t count)
{
	size_t size = count * sizeof(struct copy_order);

	return memset(rig_alloc(PINNED, size, 0), 0, size);
}

static struct copy_order order(void *dst, const void *src, uint64_t size)
{
	return (struct copy_order){ .ring = (uintptr_t)ring,
				    .dst = (uintptr_t)dst,
				    .src = (uintptr_t)src,
				    .size = size,
				    .result = 1 };
}

static void obey(struct copy_order *orders, uint32_t groups, uint32_t wait)
{
	launch("obey", groups, GROUP, (void *[]){ &orders, &wait });
}

/* One lane copies a page and waits for it. */
static void copy_once(uint8_t *to)
{
	struct copy_order *orders = no_orders(GROUP);

	orders[5] = order(to, rig_alloc(DEVICE, 4 * KIB, 1), 4 * KIB);
	obey(orders, 1, true);
	rig_sync(stream);
	HOLDS(to, 1, 4 * KIB);
}

static const enum kind ends[][2] = {
	{ PINNED, DEVICE },
	{ DEVICE, PINNED },
	{ DEVICE, DEVICE },
	{ REGISTERED, DEVICE },
};

/* Neighbouring lanes name different queues, copy nothing, or make no call. */
START_TEST(many_waves_share_two_queues)
{
	enum {
		GROUPS = 12,
		LANES = GROUPS * GROUP,
		SLOT = 100,
		SIZE = LANES * SLOT
	};
	uint8_t *to = rig_alloc(ends[_i][0], SIZE, 1);
	uint8_t *from = rig_alloc(ends[_i][1], SIZE, 2);
	uint8_t *model = rig_read(to, SIZE), *source = rig_read(from, SIZE);
	struct copy_order *orders = no_orders(LANES);
	struct kfdrt_sdma_ring *rings[3] = { NULL };
	uint64_t seed = _i;

	for (int i = 0; i < 2; i++) {
		create(ends[_i][0] == DEVICE ? 0 : KFDRT_HOST);
		rings[i] = ring;
	}
	for (size_t i = 0; i < LANES; i++) {
		size_t size = harness_random(&seed) % (SLOT - 8);
		size_t dst = i * SLOT + harness_random(&seed) % 8;
		size_t src = harness_random(&seed) % (SIZE - size);

		ring = rings[harness_random(&seed) % 3];
		orders[i] = order(to + dst, from + src, size);
		if (ring)
			memcpy(model + dst, source + src, size);
	}
	obey(orders, GROUPS, true);
	rig_sync(stream);
	SAME(to, model, SIZE);
	for (size_t i = 0; i < LANES; i++)
		FAILS((int)orders[i].result, !orders[i].ring);
}
END_TEST

START_TEST(the_engine_and_the_kernel_see_each_others_stores)
{
	enum {
		LANES = 2 * GROUP,
		SIZE = LANES * sizeof(uint32_t)
	};
	uint32_t *sums = (uint32_t *)rig_alloc(PINNED, SIZE, 1), rounds = 4;
	uint8_t *from = rig_alloc(DEVICE, SIZE, 2);
	uint8_t *to = rig_alloc(DEVICE, SIZE, 3);

	create(0);
	launch("relay", 2, GROUP,
	       (void *[]){ &ring, &from, &to, &sums, &rounds });
	rig_sync(stream);
	for (uint32_t i = 0; i < LANES; i++)
		FAILS((int)sums[i], (int)i * (1 + 2 + 3 + 4));
}
END_TEST

START_TEST(a_later_kernel_waits_for_an_earlier_ones_copies)
{
	uint8_t *to = rig_alloc(PINNED, GROUP * KIB, 1);
	uint8_t *from = rig_alloc(DEVICE, GROUP * KIB, 2);
	uint8_t *expected = rig_read(from, GROUP * KIB);
	struct copy_order *orders = no_orders(GROUP);

	create(KFDRT_HOST);
	for (size_t i = 0; i < GROUP; i++)
		orders[i] = order(to + i * KIB, from + i * KIB, KIB);
	obey(orders, 1, false);
	launch("wait_all", 1, 1, (void *[]){ &ring });
	rig_sync(stream);
	ck_assert(!memcmp(to, expected, GROUP * KIB));
	/* The lanes of a wave share a submission. */
	for (size_t i = 0; i < GROUP; i++) {
		ck_assert_int_eq(orders[i].ticket,
				 orders[i / WAVE * WAVE].ticket);
		ck_assert_int_le(orders[i].ticket, GROUP / WAVE);
	}
}
END_TEST

/* Write a little more than the ring holds, in submissions of @lanes copies. */
static void go_round(uint32_t lanes)
{
	const uint32_t groups = 4;
	uint32_t rounds =
		KFDRT_SDMA_RING_SIZE / KFDRT_SDMA_COPY_BYTES / (groups * lanes);
	size_t size = (size_t)rounds * groups * lanes;
	uint8_t *to = rig_alloc(DEVICE, size, 0);
	uint8_t *from = rig_alloc(DEVICE, size, lanes);
	uint32_t *progress = rig_word();

	launch("flood", groups, lanes,
	       (void *[]){ &ring, &to, &from, &rounds, &progress });
	rig_sync(stream);
	HOLDS(to, lanes, size);
}

/* Each lap needs more padding than the last, so that covers old packets. */
START_TEST(the_ring_wraps)
{
	create(0);
	go_round(13);
	go_round(61);
}
END_TEST

START_TEST(a_copy_past_the_limit_is_refused_alone)
{
	uint8_t *to = rig_alloc(PINNED, 2 * KIB, 1);
	uint8_t *from = rig_alloc(DEVICE, 2 * KIB, 2);
	uint8_t *model = rig_read(to, 2 * KIB);
	struct copy_order *orders = no_orders(GROUP);

	create(KFDRT_HOST);
	orders[0] = order(to + KIB, from, KFDRT_SDMA_MAX_BYTES + 1);
	orders[1] = order(to, from, KIB);
	orders[2] = order(to + KIB, from, (UINT64_C(1) << 32) + 1);
	obey(orders, 1, true);
	rig_sync(stream);
	ck_assert_int_eq(orders[0].result, -E2BIG);
	ck_assert_int_eq(orders[1].result, 0);
	ck_assert_int_eq(orders[2].result, -E2BIG);
	SAME(to, memcpy(model, rig_read(from, KIB), KIB), 2 * KIB);
}
END_TEST

START_TEST(a_kernel_copies_to_a_peer)
{
	rig_need_links();
	OK(kfdrt_enable_peer(gpu, rig_peer()));
	create(kfdrt_device_index(rig_peer()));
	copy_once(rig_alloc_on(rig_peer(), DEVICE, 4 * KIB, 2));
}
END_TEST

START_TEST(a_queue_is_set_up_without_the_cpus_access)
{
	OK(kfdrt_set_option("no_cpu_access", "1"));
	create(KFDRT_HOST);
	copy_once(rig_alloc(PINNED, 4 * KIB, 2));
}
END_TEST

START_TEST(destroying_a_queue_waits_for_kernels)
{
	uint8_t *to = rig_alloc(PINNED, MIB, 1);
	uint8_t *from = rig_alloc(DEVICE, MIB, 2),
		*expected = rig_read(from, MIB);
	struct copy_order *orders = no_orders(GROUP);

	create(KFDRT_HOST);
	orders[0] = order(to, from, MIB);
	obey(orders, 1, true);
	kfdrt_sdma_queue_destroy(queue);
	ck_assert(!memcmp(to, expected, MIB));
	rig_sync(stream);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
	FAILS(kfdrt_sdma_queue_create(NULL, 0, 0, &queue, &ring), -EINVAL);
	FAILS(kfdrt_sdma_queue_create(gpu, 0, 1, &queue, &ring), -EINVAL);
	FAILS(kfdrt_sdma_queue_create(gpu, 0, 0, NULL, &ring), -EINVAL);
	FAILS(kfdrt_sdma_queue_create(gpu, 0, 0, &queue, NULL), -EINVAL);
	FAILS(kfdrt_sdma_queue_create(gpu, KFDRT_NOWHERE, 0, &queue, &ring),
	      -EINVAL);
	FAILS(kfdrt_sdma_queue_create(gpu, KFDRT_MAX_DEVICES - 1, 0, &queue,
				      &ring),
	      -EINVAL);
	CAUSE_HAS("is not open");
	kfdrt_sdma_queue_destroy(NULL);
}
END_TEST

/* The rest need the simulator. */

START_TEST(a_wave_waits_at_a_full_ring)
{
	uint32_t rounds = KFDRT_SDMA_DEPTH + 10, *progress = rig_word();
	uint8_t *to = rig_alloc(DEVICE, rounds, 1);
	uint8_t *from = rig_alloc(DEVICE, rounds, 2);

	create(0);
	harness_inject("dead-engine");
	launch("flood", 1, 1,
	       (void *[]){ &ring, &to, &from, &rounds, &progress });
	rig_await(progress, KFDRT_SDMA_DEPTH);
	PENDING(stream);
	ck_assert_uint_eq(rig_peek(progress), KFDRT_SDMA_DEPTH);
}
END_TEST

START_TEST(a_bad_address_fails_the_hosts_wait)
{
	struct copy_order *orders = no_orders(GROUP);

	create(KFDRT_HOST);
	orders[0] = order((void *)0x5000, orders, 8);
	obey(orders, 1, true);
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EFAULT);
	CAUSE_HAS("0x5000");
	kfdrt_sdma_queue_destroy(queue);
}
END_TEST

/* Engine 1 leads towards the device, unless waves cannot ring it. */
START_TEST(an_engine_that_waves_cannot_ring_is_passed_over)
{
	uint8_t *to = rig_alloc(PINNED, 4 * KIB, 2);

	if (_i)
		harness_inject("unaligned-doorbells");
	create(0);
	copy_once(to);
	ck_assert_uint_eq(harness_stat(_i ? "sdma0_copies" : "sdma1_copies", 0),
			  1);
}
END_TEST

START_TEST(running_out_of_queues_is_reported)
{
	harness_inject("refuse-queues:type=sdma");
	FAILS(kfdrt_sdma_queue_create(gpu, 0, 0, &queue, &ring), -ENOSPC);
	CAUSE_HAS("KFD grants no more queues");
}
END_TEST

START_TEST(nothing_leaks_whichever_ioctl_fails)
{
	uint64_t buffers, queues;
	int error, nth = 0;

	create(0);
	kfdrt_sdma_queue_destroy(queue);
	buffers = harness_stat("live_buffers", 0);
	queues = harness_stat("live_queues", 0);
	do {
		char fault[64];

		snprintf(fault, sizeof(fault), "ioctl:nth=%d,errno=EINVAL",
			 ++nth);
		harness_inject(fault);
		error = kfdrt_sdma_queue_create(gpu, 0, 0, &queue, &ring);
		harness_inject("clear");
		if (!error)
			kfdrt_sdma_queue_destroy(queue);
		ck_assert_uint_eq(harness_stat("live_buffers", 0), buffers);
		ck_assert_uint_eq(harness_stat("live_queues", 0), queues);
	} while (error);
	ck_assert_int_gt(nth, 7);

	create(0);
	rig_reopen();
	ck_assert_uint_le(harness_stat("live_queues", 0), queues);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("SDMA from kernels");
	TCase *tests = rig_case(suite, "copies");

	tcase_add_loop_test(tests, many_waves_share_two_queues, 0, COUNT(ends));
	tcase_add_test(tests, the_engine_and_the_kernel_see_each_others_stores);
	tcase_add_test(tests, a_later_kernel_waits_for_an_earlier_ones_copies);
	tcase_add_test(tests, the_ring_wraps);
	tcase_add_test(tests, a_copy_past_the_limit_is_refused_alone);
	tcase_add_test(tests, a_kernel_copies_to_a_peer);
	tcase_add_test(tests, a_queue_is_set_up_without_the_cpus_access);
	tcase_add_test(tests, destroying_a_queue_waits_for_kernels);
	tcase_add_test(tests, bad_arguments_are_refused);
	if (!harness_simulated())
		return suite;
	tests = rig_case(suite, "faults");
	tcase_add_test(tests, a_wave_waits_at_a_full_ring);
	tcase_add_test(tests, a_bad_address_fails_the_hosts_wait);
	tcase_add_loop_test(
		tests, an_engine_that_waves_cannot_ring_is_passed_over, 0, 2);
	tcase_add_test(tests, running_out_of_queues_is_reported);
	tcase_add_test(tests, nothing_leaks_whichever_ioctl_fails);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 2 --hostile 1",
		"--board mi300x --gpus 8 --hostile 2 --stats /dev/null",
		"--board mi300x-smallbar",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
