/*
 * The emulated PCI device, with this program in the kernel's place. It checks
 * what a guest cannot see or cannot time.
 */
#include "harness/harness.h"
#include "vm/device/interrupts.h"
#include "vm/device/memory.h"
#include "vm/device/mmio.h"
#include "vm/device/packets.h"
#include "vm/device/page_walk.h"
#include "vm/device/reset.h"
#include "vm/device/run_list.h"
#include "vm/device/user_queue.h"

#include <string.h>
#include <unistd.h>

#define BLOCK (2 * MIB)
#define READ_WRITE_EXECUTE 0x70
#define TRANSLATE_FURTHER (1ull << 56)
#define PASID 0x8001
#define QUEUES 2
#define IH_ENTRIES 8
#define CAM_DOORBELL 0x346

/* Offsets in VRAM. The process has the first block at the same addresses. */
enum {
	ROOT = 0x10000,
	LEVEL_2 = 0x11000,
	LEVEL_1 = 0x12000,
	LEVEL_0 = 0x13000,
	IH_RING = 0x14000,
	IH_COPY = 0x15000,
	RUN_LIST = 0x16000,
	MQDS = 0x20000,
	RINGS = 0x30000,
	POINTERS = 0x40000,
	WORDS = 0x50000,
};

static struct device_options options = { .packages = 1, .vram_size = GIB };
static struct package package;

static uint32_t *word_at(uint64_t offset)
{
	return (uint32_t *)(package.vram + offset);
}

static void put(uint64_t offset, uint64_t value)
{
	memory_store64(&package, FRAME_BUFFER_BASE + offset, value);
}

static uint32_t peek(uint64_t offset)
{
	return memory_load32(&package, FRAME_BUFFER_BASE + offset);
}

static void await(uint64_t offset, uint32_t value)
{
	while (peek(offset) != value)
		usleep(100);
}

static void map_block(uint64_t address)
{
	put(LEVEL_1 + 8 * (address / BLOCK),
	    address | PTE_VALID | READ_WRITE_EXECUTE);
}

static void power_on(void)
{
	options.board = board_find("mi300x");
	process_start_model(&options);
	ck_assert(package_create(&package, &options, &package, 0));
	reset_package(&package);
	put(ROOT, LEVEL_2 | PTE_VALID);
	put(LEVEL_2, LEVEL_1 | PTE_VALID);
	map_block(0);
	mmio_write(&package, IH_RB_BASE,
		   (uint32_t)((FRAME_BUFFER_BASE + IH_RING) >> 8));
	mmio_write(&package, IH_RB_BASE + 1, FRAME_BUFFER_BASE >> 40);
	mmio_write(&package, IH_RB_WPTR_ADDR_LO, IH_COPY);
	mmio_write(&package, IH_RB_WPTR_ADDR_HI, FRAME_BUFFER_BASE >> 32);
	mmio_write(&package, IH_DOORBELL_RETRY_CAM, 1 << 28 | CAM_DOORBELL);
	/* On, of 64 dwords, at a GPU address. */
	mmio_write(&package, IH_RB_CNTL, 1 | 6 << 1 | 4 << 28);
}

static void power_off(void)
{
	ck_assert(!package.complained);
	reset_package(&package);
	ck_assert_ptr_null(package.processes);
}

static uint32_t doorbell_of(unsigned queue)
{
	return 0x800 + 2 * queue;
}

/* An SDMA queue, as KFD makes one. */
static void create_queue(unsigned queue)
{
	uint64_t mqd = MQDS + queue * PAGE, pointers = POINTERS + 16 * queue;

	memset(word_at(mqd), 0, PAGE);
	*word_at(mqd + SDMA_RLC_RB_CNTL) = 10 << 1;
	*word_at(mqd + SDMA_RLC_RB_BASE) = (RINGS + queue * PAGE) >> 8;
	*word_at(mqd + SDMA_RLC_RB_RPTR_ADDR_LO) = pointers;
	put(pointers, 0);
	put(pointers + 8, 0);
}

static void map_queues(unsigned count, bool xnack)
{
	const struct ring hiq = { .package = &package, .vmids = 0xff00 };
	uint32_t *list = word_at(RUN_LIST), *at = list + 10;

	list[0] = 3u << 30 | 8 << 16 | PM4_MAP_PROCESS << 8;
	list[1] = PASID;
	list[2] = ROOT | PTE_VALID;
	list[5] = !xnack << 12;
	for (unsigned i = 0; i < count; i++, at += 7) {
		uint64_t mqd = FRAME_BUFFER_BASE + MQDS + i * PAGE;
		const uint32_t packet[7] = {
			3u << 30 | 5 << 16 | PM4_MAP_QUEUES << 8,
			1 << 2,
			doorbell_of(i) << 2,
			mqd,
			mqd >> 32,
			POINTERS + 16 * i + 8,
		};

		memcpy(at, packet, sizeof(packet));
	}
	run_list(&hiq, FRAME_BUFFER_BASE + RUN_LIST, at - list);
}

static void start(bool xnack)
{
	for (unsigned i = 0; i < QUEUES; i++)
		create_queue(i);
	map_queues(QUEUES, xnack);
}

static void submit(unsigned queue, const uint32_t *packet, size_t size)
{
	uint64_t pointer = POINTERS + 16 * queue + 8, written = peek(pointer);

	memcpy(word_at(RINGS + queue * PAGE + written), packet, size);
	put(pointer, written + size);
	mmio_doorbell(&package, doorbell_of(queue), written + size);
}

static void fence(unsigned queue, uint32_t address, uint32_t value)
{
	const uint32_t packet[] = { 5, address, 0, value };

	submit(queue, packet, sizeof(packet));
}

/* Leave the queue waiting for @address to hold 1. */
static void stall(unsigned queue, uint32_t address)
{
	const uint32_t packet[] = { 0xb0000008, address, 0, 1, ~0u, 0xfff0004 };

	fence(queue, address + 4, 1);
	submit(queue, packet, sizeof(packet));
	await(address + 4, 1);
	/* A round in which the other queue runs twice holds a turn of this. */
	for (uint32_t i = 1; i <= 2; i++) {
		fence(!queue, address + 8, i);
		await(address + 8, i);
	}
}

/* A queue is known to be empty one turn after its last packet. */
static void preempt_when_empty(void)
{
	while (user_queue_preempt(&package, 0, 0), package.processes) {
		map_queues(QUEUES, false);
		usleep(100);
	}
}

START_TEST(an_empty_queue_lives_in_its_descriptor_alone)
{
	start(false);
	fence(0, WORDS, 1);
	await(WORDS, 1);
	preempt_when_empty();
	ck_assert_ptr_null(package.queues);

	/* Its doorbell is lost, and the first fence must not run again. */
	put(WORDS, 0);
	fence(0, WORDS + 8, 2);
	map_queues(QUEUES, false);
	await(WORDS + 8, 2);
	ck_assert_uint_eq(peek(WORDS), 0);
}

START_TEST(a_preempted_queue_touches_nothing_and_then_goes_on)
{
	start(false);
	stall(0, WORDS);
	fence(0, WORDS + 16, 7);
	user_queue_preempt(&package, 0, PASID);
	put(WORDS, 1);
	usleep(20000);
	ck_assert_uint_eq(peek(WORDS + 16), 0);
	map_queues(QUEUES, false);
	await(WORDS + 16, 7);
	ck_assert_ptr_null(package.processes->next);
}

START_TEST(processes_that_die_with_work_do_not_pile_up)
{
	for (uint32_t i = 0; i < 50; i++) {
		start(false);
		ck_assert_ptr_null(package.processes->next);
		stall(0, WORDS + 16 * i);
		user_queue_preempt(&package, 0, 0);
		ck_assert_ptr_nonnull(package.processes);
	}
}

START_TEST(a_retry_fault_is_posted_once_and_stalls_one_queue)
{
	start(true);
	fence(0, BLOCK, 5);
	await(IH_COPY, 32);
	ck_assert_uint_eq(peek(IH_RING + 16), BLOCK / PAGE);
	ck_assert_uint_eq(peek(IH_RING + 20), 0x80 | 0x20);
	for (uint32_t i = 1; i <= 3; i++) {
		fence(1, WORDS, i);
		await(WORDS, i);
	}
	ck_assert_uint_eq(peek(IH_COPY), 32);

	/* An answer that maps nothing brings it back. */
	mmio_doorbell(&package, CAM_DOORBELL, peek(IH_RING + 24));
	await(IH_COPY, 64);
	map_block(BLOCK);
	mmio_doorbell(&package, CAM_DOORBELL, peek(IH_RING + 32 + 24));
	await(BLOCK, 5);
}

START_TEST(a_process_can_die_in_a_retry_fault)
{
	start(true);
	fence(0, BLOCK, 5);
	await(IH_COPY, 32);
	user_queue_preempt(&package, 0, 0);
	map_block(BLOCK);
	start(true);
	fence(0, WORDS, 1);
	await(WORDS, 1);
	ck_assert_uint_eq(peek(BLOCK), 0);
	ck_assert_ptr_null(package.processes->next);
}

START_TEST(a_translation_lasts_until_it_is_invalidated)
{
	map_block(BLOCK);
	start(false);
	fence(0, BLOCK, 1);
	await(BLOCK, 1);
	put(LEVEL_1 + 8, 0);
	fence(0, BLOCK, 2);
	await(BLOCK, 2);

	mmio_write(&package, MM_HUB + VM_INVALIDATE_ENG0_REQ, 1 << 8);
	fence(0, BLOCK, 3);
	await(IH_COPY, 32);
	ck_assert_uint_eq(peek(BLOCK), 2);
	/* SDMA0 in VMID 8 wrote to a page that is not valid. */
	ck_assert_uint_eq(
		mmio_read(&package, MM_HUB + VM_L2_PROTECTION_FAULT_STATUS),
		8 << 20 | 1 << 18 | 256 << 9 | 0x50);
	ck_assert_uint_eq(
		mmio_read(&package, MM_HUB + VM_L2_PROTECTION_FAULT_ADDR_LO32),
		BLOCK / PAGE);
	mmio_write(&package, MM_HUB + VM_L2_PROTECTION_FAULT_CNTL, 1);
	ck_assert_uint_eq(
		mmio_read(&package, MM_HUB + VM_L2_PROTECTION_FAULT_STATUS), 0);
}

START_TEST(a_full_interrupt_ring_says_so_until_that_is_cleared)
{
	uint32_t control = mmio_read(&package, IH_RB_CNTL);

	for (uint32_t i = 1; i <= IH_ENTRIES + 1; i++) {
		ih_post(&package, (struct interrupt){ .data = { i } });
		ck_assert_uint_eq(peek(IH_COPY),
				  i % IH_ENTRIES * 32 | (i >= IH_ENTRIES));
	}
	ck_assert_uint_eq(peek(IH_RING + 16), IH_ENTRIES + 1);
	mmio_write(&package, IH_RB_CNTL, control | 1u << 31);
	ck_assert_uint_eq(mmio_read(&package, IH_RB_WPTR), 32);
	ck_assert_uint_eq(peek(IH_COPY), 32);
}

static enum page_state walk(uint64_t address, struct gpu_range *range)
{
	return page_walk(&package, ROOT | PTE_VALID, address, range);
}

START_TEST(a_walk_gives_whole_fragments_and_tells_absent_from_refused)
{
	struct gpu_range range;

	put(LEVEL_1 + 8, LEVEL_0 | PTE_VALID | TRANSLATE_FURTHER);
	put(LEVEL_0 + 8 * 5, (8 * MIB + 5 * PAGE) | PTE_VALID | 0x20 | 2 << 7);
	put(LEVEL_0 + 8 * 8, PTE_VALID | PTE_SYSTEM | 1ull << 51);
	put(LEVEL_0 + 8 * 9, 2 * GIB | PTE_VALID | READ_WRITE_EXECUTE);

	ck_assert_int_eq(walk(BLOCK + 5 * PAGE + 9, &range), PAGE_MAPPED);
	ck_assert_uint_eq(range.address, BLOCK + 4 * PAGE);
	ck_assert_uint_eq(range.size, 4 * PAGE);
	ck_assert_ptr_eq(range.host, package.vram + 8 * MIB + 4 * PAGE);
	ck_assert_uint_eq(range.access, GPU_READ);
	ck_assert_int_eq(walk(BLOCK, &range), PAGE_ABSENT);
	ck_assert_int_eq(walk(BLOCK + 8 * PAGE, &range), PAGE_REFUSED);
	ck_assert_int_eq(walk(BLOCK + 9 * PAGE, &range), PAGE_REFUSED);
	ck_assert_int_eq(walk(1ull << 47, &range), PAGE_REFUSED);
}

int main(void)
{
	Suite *suite = suite_create("device");
	TCase *tests = tcase_create("device");

	tcase_add_checked_fixture(tests, power_on, power_off);
	tcase_add_test(tests, an_empty_queue_lives_in_its_descriptor_alone);
	tcase_add_test(tests,
		       a_preempted_queue_touches_nothing_and_then_goes_on);
	tcase_add_test(tests, processes_that_die_with_work_do_not_pile_up);
	tcase_add_test(tests,
		       a_retry_fault_is_posted_once_and_stalls_one_queue);
	tcase_add_test(tests, a_process_can_die_in_a_retry_fault);
	tcase_add_test(tests, a_translation_lasts_until_it_is_invalidated);
	tcase_add_test(tests,
		       a_full_interrupt_ring_says_so_until_that_is_cleared);
	tcase_add_test(
		tests,
		a_walk_gives_whole_fragments_and_tells_absent_from_refused);
	suite_add_tcase(suite, tests);
	return harness_run(suite);
}
