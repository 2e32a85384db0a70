/* What kfdrt_prefetch_target() says of prefetches that have not run yet. */
#include "api/suites.h"

static int target_of(const void *pointer, size_t size)
{
	int location;

	OK(kfdrt_prefetch_target(pointer, size, &location));
	return location;
}

START_TEST(a_prefetch_counts_from_when_it_is_queued)
{
	const size_t page = 4096;
	uint8_t *memory = rig_alloc(MANAGED, 4 * page, 0);
	struct kfdrt_range ranges[] = { { memory, page, 0, 0 },
					{ memory + page, 2 * page, KFDRT_HOST,
					  0 },
					{ memory + page + 1, 1, 0, 0 } };

	OK(kfdrt_prefetch_batch(stream, &ranges[0], 1, 0, NULL));
	rig_sync(stream);

	uint32_t *flag = rig_stall_by(stream, BY_VALUE);

	OK(kfdrt_prefetch_batch(stream, &ranges[1], 1, 0, NULL));
	OK(kfdrt_prefetch_batch(stream, &ranges[2], 1, 0, NULL));
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(target_of(memory, 2 * page), 0);
		ck_assert_int_eq(target_of(memory + 2 * page, 1), KFDRT_HOST);
		ck_assert_int_eq(target_of(memory, 3 * page), KFDRT_NOWHERE);
		ck_assert_int_eq(target_of(memory + 2 * page, 2 * page),
				 KFDRT_NOWHERE);
		rig_release(flag);
		rig_sync(stream);
	}
}

void add_prefetch_tests(Suite *suite)
{
	tcase_add_test(rig_case(suite, "prefetches"),
		       a_prefetch_counts_from_when_it_is_queued);
}
