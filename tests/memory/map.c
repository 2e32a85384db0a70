/* The address map, against a plain list. It touches no memory and no GPU. */
#include "api/memory/allocation.h"
#include "memory/suites.h"

#define RANGES 200

struct range {
	uint64_t start, size;
	/* NULL while it is out of the map. */
	struct kfdrt_allocation *allocation;
};

static int enter(struct range *range)
{
	struct kfdrt_allocation *allocation;
	int error =
		kfdrt_allocation_new(KFDRT_MEMORY_REGISTERED, 0, &allocation);

	if (error)
		return error;
	error = kfdrt_allocation_enter(allocation, range->start, range->size);
	if (error) {
		kfdrt_allocation_destroy(allocation);
		return error;
	}
	kfdrt_allocation_show(allocation, 0);
	range->allocation = allocation;
	return 0;
}

static void leave(struct range *range)
{
	kfdrt_allocation_destroy(range->allocation);
	range->allocation = NULL;
}

static const struct kfdrt_region *search(const struct range *ranges,
					 uint64_t start, uint64_t size)
{
	for (size_t i = 0; i < RANGES; i++)
		if (ranges[i].allocation &&
		    start < ranges[i].start + ranges[i].size &&
		    ranges[i].start < start + size)
			return &ranges[i].allocation->region;
	return NULL;
}

static bool agrees_at_edges(const struct range *ranges,
			    const struct range *range)
{
	uint64_t end = range->start + range->size;
	const uint64_t probes[] = {
		range->start - 1, range->start, range->start + range->size / 2,
		end - 1,	  end,		range->start + KFD_ADDRESS_LIMIT
	};

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (kfdrt_region_find(probes[i]) !=
		    search(ranges, probes[i], 1))
			return false;
	return true;
}

/* Sizes and distances of every scale, around an edge of every level. */
START_TEST(matches_a_list)
{
	static struct range ranges[RANGES];
	uint64_t seed = _i;

	for (int step = 0; step < 4000; step++) {
		struct range *range = &ranges[harness_random(&seed) % RANGES];
		uint64_t spread = bit_u64(4 + harness_random(&seed) % 38);

		if (range->allocation) {
			leave(range);
		} else {
			range->start = bit_u64(44) - spread / 2 +
				       harness_random(&seed) % spread;
			range->size = 1 + harness_random(&seed) % (spread / 8);

			int expected = search(ranges, range->start, range->size)
					       ? -EEXIST
					       : 0;

			if (enter(range) != expected)
				ck_abort_msg("step %d: wrong answer", step);
		}
		if (!agrees_at_edges(ranges, range) ||
		    !agrees_at_edges(ranges, &ranges[step % RANGES]))
			ck_abort_msg("step %d: wrong region", step);
	}
	kfdrt_memory_close();
	ck_assert_ptr_null(kfdrt_region_find(ranges[0].start));
}
END_TEST

#define BASE bit_u64(40)

static atomic_bool stop;

/* One allocation's storage goes back and forth around a byte that is never
 * mapped. */
static void *churn(void *errors)
{
	for (uint64_t i = 0; i < 50000; i++) {
		struct range range = { BASE + (i % 2 ? 8 : 301),
				       i % 2 ? 292 : 900, NULL };

		if (enter(&range))
			++*(int *)errors;
		else
			leave(&range);
	}
	stop = true;
	return NULL;
}

START_TEST(lookups_ignore_changes_nearby)
{
	struct range fixed = { BASE, 8, NULL };
	int errors = 0, wrong = 0;
	pthread_t thread;

	ck_ok(enter(&fixed));
	ck_assert_int_eq(pthread_create(&thread, NULL, churn, &errors), 0);
	while (!stop)
		wrong += kfdrt_region_find(BASE + 7) !=
				 &fixed.allocation->region ||
			 kfdrt_region_find(BASE + 300);
	pthread_join(thread, NULL);
	ck_assert_int_eq(errors + wrong, 0);
	kfdrt_memory_close();
}
END_TEST

void add_map_tests(Suite *suite)
{
	TCase *tests = tcase_create("map");

	suite_add_tcase(suite, tests);
	if (harness_simulated() && !main_machine())
		return;
	tcase_add_loop_test(tests, matches_a_list, 0, 4);
	tcase_add_test(tests, lookups_ignore_changes_nearby);
}
