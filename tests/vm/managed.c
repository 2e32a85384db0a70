/* Managed pages move between RAM and VRAM. The page tables are the witness. */
#include "api/work.h"
#include "vm/suites.h"

#include <unistd.h>

#define SIZE (4 * MIB)
#define MIXED (16 * KIB)

static void prefetch(void *memory, size_t size, int location)
{
	OK(work_submit(stream, work_range(KFDRT_WORK_PREFETCH, memory, size,
					  location)));
}

/* An APU has no VRAM, so its pages never leave RAM. */
static void expect_location(const void *memory, size_t size, int location)
{
	bool in_ram = location == KFDRT_HOST ||
		      gpu_info.flags & KFDRT_DEVICE_INTEGRATED;

	ck_assert_uint_eq(guest_resident(memory, size),
			  in_ram ? size / PAGE : 0);
}

static int reported_location(const void *memory)
{
	int location;

	OK(kfdrt_pointer_location(memory, &location, NULL));
	return location;
}

/* They come back by a prefetch or by the CPU's faults, with XNACK off or on. */
START_TEST(a_prefetch_moves_pages_to_vram_and_they_come_back)
{
	uint8_t *memory, *expected;

	if (_i / 2)
		guest_use_xnack();
	memory = rig_alloc(MANAGED, SIZE, 1);
	expected = rig_read(memory, SIZE);
	for (uint32_t round = 0; round < 2; round++) {
		prefetch(memory, SIZE, 0);
		OK(work_submit(stream, work_mix(gpu, memory, MIXED, round)));
		mix_on_host(expected, MIXED, round);
		rig_sync(stream);
		expect_location(memory, SIZE, 0);
		ck_assert_int_eq(reported_location(memory),
				 gpu_info.flags & KFDRT_DEVICE_INTEGRATED
					 ? KFDRT_HOST
					 : 0);
		if (_i % 2) {
			prefetch(memory, SIZE, KFDRT_HOST);
			rig_sync(stream);
			expect_location(memory, SIZE, KFDRT_HOST);
		}
		SAME(memory, expected, SIZE);
		expect_location(memory, SIZE, KFDRT_HOST);
		ck_assert_int_eq(reported_location(memory), KFDRT_HOST);
	}
}

/* With no preference, they go to the GPU that faults. */
START_TEST(a_gpu_fault_moves_pages_to_vram)
{
	uint8_t *memory, *expected;

	guest_use_xnack();
	memory = rig_alloc(MANAGED, SIZE, 1);
	expected = rig_read(memory, SIZE);
	OK(kfdrt_advise(memory, SIZE, KFDRT_ADVISE_PREFER,
			_i ? 0 : KFDRT_NOWHERE));
	for (uint32_t round = 0; round < 2; round++) {
		expect_location(memory, SIZE, KFDRT_HOST);
		OK(work_submit(stream, work_mix(gpu, memory, MIXED, round)));
		mix_on_host(expected, MIXED, round);
		rig_sync(stream);
		expect_location(memory, MIXED, 0);
		ck_assert_int_eq(reported_location(memory),
				 gpu_info.flags & KFDRT_DEVICE_INTEGRATED
					 ? KFDRT_HOST
					 : 0);
		SAME(memory, expected, SIZE);
	}
}

/* The CPU's fault on one page takes its neighbours out of VRAM too. */
START_TEST(a_cpu_fault_moves_pages_under_a_pending_copy)
{
	uint8_t *memory, *src, *back;
	uint32_t *flag;

	if (_i / GPU_ENGINES)
		guest_use_xnack();
	memory = rig_alloc(MANAGED, MIB, 1);
	src = rig_alloc(DEVICE, 64 * KIB, 2);
	back = rig_alloc(PINNED, 64 * KIB, 3);
	prefetch(memory, MIB, 0);
	rig_sync(stream);
	expect_location(memory, MIB, 0);

	flag = rig_stall_by(stream, BY_VALUE);
	OK(kfdrt_copy(stream, memory + PAGE, src, 64 * KIB,
		      engines[_i % GPU_ENGINES]));
	OK(kfdrt_copy(stream, back, memory + PAGE, 64 * KIB,
		      engines[_i % GPU_ENGINES]));
	HOLDS(memory, 1, PAGE);
	ck_assert_uint_gt(guest_resident(memory + PAGE, 64 * KIB), 0);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(back, 2, 64 * KIB);
	HOLDS(memory + PAGE, 2, 64 * KIB);
}

START_TEST(a_child_reads_pages_that_were_in_vram)
{
	uint8_t *memory = rig_alloc(MANAGED, SIZE, 1),
		*expected = rig_read(memory, SIZE);
	pid_t child;

	prefetch(memory, SIZE, 0);
	rig_sync(stream);
	expect_location(memory, SIZE, 0);
	child = fork();
	if (!child)
		_exit(memcmp(memory, expected, SIZE) != 0);
	guest_expect_success(child);
	OK(work_submit(stream, work_mix(gpu, memory, MIXED, 1)));
	mix_on_host(expected, MIXED, 1);
	rig_sync(stream);
	SAME(memory, expected, SIZE);
}

/* Linux forgets to map a range again if it is split just after its pages have
 * moved or gone. A fill then lands in freed pages. */
START_TEST(gpus_follow_pages_whose_range_is_split_at_once)
{
	const size_t size = 16 * PAGE;

	for (uint32_t round = 1; round <= 8; round++) {
		uint8_t *memory = rig_alloc(MANAGED, size, round);
		uint8_t *expected = rig_alloc(PAGEABLE, size, 0);
		const struct kfdrt_range all = { memory, size, 0, 0 };

		OK(_i % 2 ? kfdrt_discard_batch(stream, &all, 1, 0, NULL)
			  : kfdrt_prefetch_batch(stream, &all, 1, 0, NULL));
		if (_i / 2) {
			rig_sync(stream);
			OK(kfdrt_advise(memory, PAGE, KFDRT_ADVISE_PREFER, 0));
		} else {
			prefetch(memory, PAGE, 0);
		}
		OK(kfdrt_fill(stream, memory, round, 1, size, 0));
		rig_sync(stream);
		memset(expected, (int)round, size);
		ck_assert_mem_eq(memory, expected, size);
	}
}

/* Pages that are contiguous in VRAM share a fragment. One of them leaves, by a
 * prefetch, a discard or the CPU's touch, and a fill begins on its neighbour.
 */
START_TEST(gpus_follow_a_page_that_leaves_its_fragment)
{
	const size_t size = 16 * PAGE;
	uint8_t *memory, *expected, *page;

	if (_i / 3)
		guest_use_xnack();
	memory = rig_alloc(MANAGED, size, 1);
	expected = memset(rig_alloc(PAGEABLE, size, 0), 7, size);
	page = memory + 5 * PAGE;
	prefetch(memory, size, 0);
	if (_i % 3 == 0) {
		prefetch(page, PAGE, KFDRT_HOST);
	} else if (_i % 3 == 1) {
		OK(work_submit(stream,
			       work_range(KFDRT_WORK_DISCARD, page, PAGE, 0)));
	} else {
		rig_sync(stream);
		OK(kfdrt_advise(page, PAGE, KFDRT_ADVISE_PREFER, KFDRT_HOST));
		*page = 0;
	}
	OK(kfdrt_fill(stream, memory, 7, 1, size, KFDRT_COPY_SDMA));
	rig_sync(stream);
	SAME(memory, expected, size);
}

void add_managed_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "managed");

	tcase_add_loop_test(
		tests, a_prefetch_moves_pages_to_vram_and_they_come_back, 0, 4);
	tcase_add_loop_test(tests, a_gpu_fault_moves_pages_to_vram, 0, 2);
	tcase_add_loop_test(tests, a_cpu_fault_moves_pages_under_a_pending_copy,
			    0, 2 * GPU_ENGINES);
	tcase_add_loop_test(
		tests, gpus_follow_pages_whose_range_is_split_at_once, 0, 4);
	tcase_add_loop_test(tests, gpus_follow_a_page_that_leaves_its_fragment,
			    0, 6);
	tcase_add_test(tests, a_child_reads_pages_that_were_in_vram);
}
