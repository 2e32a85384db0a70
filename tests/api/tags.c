/* Numbers that the caller attaches to memory, and releasing memory by them. */
#include "api/background.h"
#include "api/suites.h"

#define SIZE (4 * KIB)

static const enum kind kinds[] = { DEVICE, PINNED, REGISTERED, MANAGED, LAZY };

static uint64_t tag_of(const void *memory)
{
	uint64_t tag;

	OK(kfdrt_pointer_tag(memory, &tag));
	return tag;
}

static uint8_t *tagged(enum kind kind, uint64_t tag)
{
	uint8_t *memory = rig_alloc(rig_usable(kind), SIZE, 1);

	OK(kfdrt_pointer_set_tag(memory, tag));
	return memory;
}

static bool is_known(const void *memory)
{
	struct kfdrt_pointer_info info;

	OK(kfdrt_pointer_info(memory, &info, sizeof(info)));
	return info.kind != KFDRT_MEMORY_PAGEABLE;
}

START_TEST(a_tag_belongs_to_one_allocation)
{
	for (size_t i = 0; i < COUNT(kinds); i++) {
		uint8_t *memory = tagged(kinds[i], 5),
			*other = rig_alloc(rig_usable(kinds[i]), SIZE, 2);
		uint64_t tag;

		OK(kfdrt_pointer_set_tag(memory, UINT64_MAX));
		FAILS(kfdrt_pointer_set_tag(memory + 1, 1), -ENOENT);
		FAILS(kfdrt_pointer_tag(memory + 1, &tag), -ENOENT);
		FAILS(kfdrt_pointer_tag(memory, NULL), -EINVAL);
		ck_assert_uint_eq(tag_of(memory), UINT64_MAX);
		ck_assert_uint_eq(tag_of(other), 0);
		OK(release_memory(memory));
		FAILS(kfdrt_pointer_tag(memory, &tag), -ENOENT);
		FAILS(kfdrt_pointer_set_tag(memory, 1), -ENOENT);
		ck_assert_uint_eq(
			tag_of(rig_alloc(rig_usable(kinds[i]), SIZE, 3)), 0);
	}
}

START_TEST(memory_is_released_by_its_masked_tag)
{
	uint8_t *doomed[COUNT(kinds)], *spared[COUNT(kinds)],
		*untagged = rig_alloc(DEVICE, SIZE, 1);

	for (size_t i = 0; i < COUNT(kinds); i++) {
		doomed[i] = tagged(kinds[i], 0x100 + i);
		spared[i] = tagged(kinds[i], 0x300 + i);
	}
	FAILS(kfdrt_release_tagged(0, 0xf00), -EINVAL);
	OK(kfdrt_release_tagged(0x200, 0xf00));
	OK(kfdrt_release_tagged(0x100, 0xf00));
	for (size_t i = 0; i < COUNT(kinds); i++) {
		ck_assert(!is_known(doomed[i]));
		ck_assert_uint_eq(tag_of(spared[i]), 0x300 + i);
	}
	HOLDS(untagged, 1, SIZE);
}

struct attempt {
	uint32_t go;
	int result;
};

static void release_too_early(void *argument)
{
	struct attempt *attempt = argument;

	rig_block(&attempt->go);
	attempt->result = kfdrt_release_tagged(1, 1);
}

START_TEST(what_cannot_be_released_stays_and_the_rest_goes)
{
	uint8_t *before = tagged(DEVICE, 1), *busy = tagged(DEVICE, 1),
		*after = tagged(DEVICE, 1);
	uint8_t *dst = rig_alloc(PINNED, SIZE, 2);
	struct attempt attempt = { 0 };

	OK(kfdrt_host_function(stream, release_too_early, &attempt));
	OK(kfdrt_copy(stream, dst, busy, SIZE, 0));
	rig_release(&attempt.go);
	rig_sync(stream);
	FAILS(attempt.result, -EDEADLK);
	ck_assert(!is_known(before) && is_known(busy) && !is_known(after));
	HOLDS(dst, 1, SIZE);
	OK(kfdrt_release_tagged(1, 1));
	ck_assert(!is_known(busy));
}

void add_tag_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "tags");

	tcase_add_test(tests, a_tag_belongs_to_one_allocation);
	tcase_add_test(tests, memory_is_released_by_its_masked_tag);
	tcase_add_test(tests, what_cannot_be_released_stays_and_the_rest_goes);
}
