/* The kernel moves host pages that pending and running copies use. */
#include "api/background.h"
#include "vm/suites.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* What moves is one huge page's worth, of which the copies use a part. */
#define SPAN (2 * MIB)
#define SIZE (64 * KIB)

static const enum kind kinds[] = { REGISTERED, LAZY, MANAGED };

/* Its pages stay small until collapse() replaces them. */
static uint8_t *new_span(enum kind kind, uint64_t seed)
{
	uint8_t *memory;

	OK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	memory = rig_alloc(kind, 2 * SPAN, 0);
	memory += -(uintptr_t)memory % SPAN;
	harness_fill(memory, SIZE, seed);
	return memory;
}

static bool collapse(uint8_t *span)
{
	uint64_t before, after;

	guest_frames(span, 1, &before);
	OK(prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0));
	/* It gives up on a page that the driver is looking at. */
	while (madvise(span, SPAN, MADV_COLLAPSE))
		FAILS(errno, EAGAIN);
	OK(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	guest_frames(span, 1, &after);
	return after != before;
}

static bool swap_out(uint8_t *span)
{
	uint64_t before = guest_number("/proc/vmstat", "pswpout ");

	OK(madvise(span, SIZE, MADV_PAGEOUT));
	return guest_number("/proc/vmstat", "pswpout ") > before;
}

static bool change_node(uint8_t *span)
{
	int nodes[SIZE / PAGE], status[SIZE / PAGE];
	void *pages[SIZE / PAGE];

	if (access("/sys/devices/system/node/node1", F_OK))
		harness_skip("the machine has one NUMA node");
	for (size_t i = 0; i < COUNT(pages); i++)
		pages[i] = span + i * PAGE;
	OK(syscall(SYS_move_pages, 0, COUNT(pages), pages, NULL, status, 0));
	for (size_t i = 0; i < COUNT(pages); i++)
		nodes[i] = !status[i];
	return !syscall(SYS_move_pages, 0, COUNT(pages), pages, nodes, status,
			MPOL_MF_MOVE) &&
	       status[0] == nodes[0];
}

/* Return: whether pages moved. All but the first can be repeated. */
static bool (*const movers[])(uint8_t *span) = { collapse, swap_out,
						 change_node };

/* Each engine takes one half of @src to @dst, by way of @device. */
static void copy_through(uint8_t *dst, uint8_t *device, const uint8_t *src)
{
	for (size_t i = 0; i < GPU_ENGINES; i++) {
		size_t at = i * SIZE / 2;

		OK(kfdrt_copy(stream, device + at, src + at, SIZE / 2,
			      engines[i]));
		OK(kfdrt_copy(stream, dst + at, device + at, SIZE / 2,
			      engines[i]));
	}
}

START_TEST(pages_move_under_pending_copies)
{
	bool (*move)(uint8_t *) = movers[_i / COUNT(kinds)];
	uint8_t *src = new_span(kinds[_i % COUNT(kinds)], 1),
		*dst = new_span(kinds[_i % COUNT(kinds)], 2),
		*device = rig_alloc(DEVICE, SIZE, 3);
	uint32_t *flag;

	/* After this the GPU's TLBs hold the old pages. */
	copy_through(dst, device, src);
	rig_sync(stream);
	flag = rig_stall_by(stream, _i % 2 ? BY_KERNEL : BY_VALUE);
	copy_through(dst, device, src);
	ck_assert(move(src));
	ck_assert(move(dst));
	harness_fill(src, SIZE, 4);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(dst, 4, SIZE);
}

struct churn {
	bool (*move)(uint8_t *span);
	uint8_t *spans[2];
	_Atomic int moves;
	_Atomic bool over;
};

static int keep_moving(void *argument)
{
	struct churn *churn = argument;

	for (int i = 0; !churn->over; i++) {
		churn->moves += churn->move(churn->spans[i % 2]);
		/* Queues stay stopped until the pages keep still. */
		usleep(30 * 1000);
	}
	return 0;
}

START_TEST(pages_move_under_running_copies)
{
	uint8_t *src = new_span(kinds[_i % COUNT(kinds)], 1),
		*dst = new_span(kinds[_i % COUNT(kinds)], 2),
		*device = rig_alloc(DEVICE, SIZE, 3);
	struct churn churn = { .move = movers[1 + _i / COUNT(kinds)],
			       .spans = { src, dst } };
	struct background mover;

	ck_assert(churn.move(src));
	background_start(&mover, keep_moving, &churn);
	for (int round = 0; round < 10 || churn.moves < 10; round++) {
		harness_fill(src, SIZE, round);
		/* The last round's check may have left it clean; see below. */
		memset(dst, 0, SIZE);
		copy_through(dst, device, src);
		rig_sync(stream);
		HOLDS(dst, round, SIZE);
	}
	churn.over = true;
	OK(background_finish(&mover));
}

/* Wait until the pages have left the page tables. */
static void page_out(uint8_t *span)
{
	while (guest_resident(span, SIZE))
		OK(madvise(span, SIZE, MADV_PAGEOUT));
}

/*
 * A read brings a page back from swap writable but clean, and amdgpu never
 * marks a page dirty. Unless someone does, reclaim drops what the GPU writes to
 * it.
 */
START_TEST(a_page_that_was_read_from_swap_keeps_what_the_gpu_writes)
{
	const struct kfdrt_register_options options = {
		.flags = _i ? KFDRT_REGISTER_LAZY : 0
	};
	uint8_t *dst = new_span(PAGEABLE, 1), *src = rig_alloc(DEVICE, SIZE, 2);

	page_out(dst);
	HOLDS(dst, 1, SIZE);
	OK(kfdrt_register(dst, SIZE, &options, sizeof(options)));
	OK(kfdrt_copy(stream, dst, src, SIZE, KFDRT_COPY_SDMA));
	rig_sync(stream);
	OK(kfdrt_unregister(dst));
	page_out(dst);
	HOLDS(dst, 2, SIZE);
}

void add_migration_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "migration");

	tcase_add_unchecked_fixture(tests, guest_swap_on, guest_swap_off);
	tcase_add_loop_test(tests, pages_move_under_pending_copies, 0,
			    COUNT(movers) * COUNT(kinds));
	tcase_add_loop_test(tests, pages_move_under_running_copies, 0,
			    (COUNT(movers) - 1) * COUNT(kinds));
	tcase_add_loop_test(
		tests, a_page_that_was_read_from_swap_keeps_what_the_gpu_writes,
		0, 2);
}
