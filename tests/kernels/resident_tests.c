/* The resident kernel and its ring, with a host that acts between any two of
 * the kernel's accesses. */
#include <string.h>

#include "kernels/resident.h"
#include "rig.h"
#include "suite.h"

#define LONGEST (2 * 4096 + 40)
#define AT(member) (RIG_DATA + offsetof(struct memory, member))

struct memory {
	struct kfdrt_resident_ring ring;
	uint64_t signal;
	_Alignas(KFDRT_UNIT) uint8_t dst[KFDRT_UNIT + LONGEST];
	uint8_t src[KFDRT_UNIT + LONGEST];
};

static struct world {
	struct memory memory;
	struct kfdrt_resident_request request;
	uint64_t accesses, completions;
	/* The host posts before this access, or else whenever there is room. */
	uint64_t post_at;
	bool floods;
	unsigned int due_kernels;
} world;

static void post(void)
{
	struct kfdrt_resident_ring *ring = &world.memory.ring;

	world.due_kernels += kfdrt_resident_post(ring, &world.request,
						 AT(signal), ring->posted + 1);
}

/* Return: NULL for an access that the request does not call for. */
static void *locate(uint64_t address, size_t size, uint64_t operand)
{
	if (++world.accesses == world.post_at)
		post();
	while (world.floods && kfdrt_resident_has_room(&world.memory.ring))
		post();
	if (address + size > AT(dst) &&
	    (address < operand ||
	     address + size > operand + world.request.size))
		return NULL;
	return (char *)&world.memory + (address - RIG_DATA);
}

static int load(void *unused, uint64_t address, void *data, size_t size)
{
	const void *bytes = locate(address, size, world.request.operand);

	(void)unused;
	if (bytes)
		memcpy(data, bytes, size);
	return !bytes;
}

static int store(void *unused, uint64_t address, const void *data, size_t size)
{
	void *bytes = locate(address, size, world.request.dst);

	(void)unused;
	if (bytes)
		memcpy(bytes, data, size);
	world.completions += address == AT(signal);
	return !bytes;
}

static struct rig *create_rig(void)
{
	struct rig *rig = rig_create();

	rig->read = load;
	rig->write = store;
	return rig;
}

/* The requests' numbers soon pass 2^32. */
static void start_over(uint32_t size, uint32_t dst_offset, uint32_t src_offset)
{
	struct kfdrt_resident_ring *ring = &world.memory.ring;

	world = (struct world){ .request = { AT(dst) + dst_offset,
					     AT(src) + src_offset, size,
					     KFDRT_RESIDENT_COPY } };
	ring->posted = ring->served = ring->served_seen = UINT32_MAX - 2;
	/* By then no slot has the number 0 any more. */
	memset(ring->slots, 1, sizeof(ring->slots));
	harness_fill(world.memory.src, sizeof(world.memory.src), size);
}

static void run_one_kernel(struct rig *rig, uint64_t idle_ticks)
{
	struct kfdrt_resident_args args = { AT(ring), idle_ticks };

	world.due_kernels--;
	rig->dispatch = (struct isa_dispatch){
		.grid = { KFDRT_WAVE, 1, 1 },
		.group_size = { KFDRT_WAVE, 1, 1 },
	};
	rig_prepare_kernel(rig, rig->descriptors[KFDRT_BLIT_RESIDENT],
			   (struct rig_range){ &args, sizeof(args) });
	for (bool done = rig_start(rig, 0); !done;)
		done = rig_resume(rig);
}

static bool each_was_served_once(void)
{
	uint64_t posted = world.memory.ring.posted;

	return world.completions == posted - (UINT32_MAX - 2) &&
	       world.memory.signal == (uint32_t)posted;
}

START_TEST(a_copy_touches_only_its_own_bytes)
{
	static const uint32_t sizes[] = { 1,  2,    15,	  16,	17,   31,
					  47, 1024, 4096, 4111, 4112, LONGEST };
	struct rig *rig = create_rig();

	for (uint32_t offset = 0; offset < KFDRT_UNIT; offset++) {
		for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
			uint32_t from = (offset * 3 + i) % KFDRT_UNIT;

			start_over(sizes[i], offset, from);
			post();
			run_one_kernel(rig, 0);
			ck_assert(each_was_served_once() &&
				  !memcmp(world.memory.dst + offset,
					  world.memory.src + from, sizes[i]));
		}
	}
	rig_destroy(rig);
}
END_TEST

START_TEST(a_request_is_served_whenever_it_meets_a_departure)
{
	struct rig *rig = create_rig();
	unsigned int successors = 0;
	uint64_t at = 0;

	do {
		start_over(1, 0, 0);
		post();
		world.post_at = ++at;
		run_one_kernel(rig, 0);
		if (world.due_kernels) {
			run_one_kernel(rig, 0);
			successors++;
		}
		ck_assert_msg(each_was_served_once(), "lost at access %d",
			      (int)at);
	} while (at <= world.accesses);
	/* Some posts came before the departure, and some after it. */
	ck_assert_uint_gt(successors, 0);
	ck_assert_uint_lt(successors, at - 1);
	rig_destroy(rig);
}
END_TEST

START_TEST(a_kernel_that_is_never_idle_makes_way_too)
{
	struct rig *rig = create_rig();

	start_over(1, 0, 0);
	post();
	world.floods = true;
	run_one_kernel(rig, 1000);
	ck_assert_uint_eq(world.due_kernels, 1);
	world.floods = false;
	run_one_kernel(rig, 0);
	ck_assert(each_was_served_once());
	rig_destroy(rig);
}
END_TEST

TCase *resident_tests(void)
{
	TCase *tests = tcase_create("resident");

	tcase_add_test(tests, a_copy_touches_only_its_own_bytes);
	tcase_add_test(tests,
		       a_request_is_served_whenever_it_meets_a_departure);
	tcase_add_test(tests, a_kernel_that_is_never_idle_makes_way_too);
	return tests;
}
