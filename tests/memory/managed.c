/* Managed memory: prefetch, discard and advice. */
#include "memory/suites.h"

#include <semaphore.h>

#define RANGES 4096

static struct kfdrt_range_info range_of(const void *pointer, size_t size)
{
	struct kfdrt_range_info info;

	ck_ok(kfdrt_range_info(pointer, size, &info, sizeof(info)));
	return info;
}

static void prefetch(void *pointer, size_t size, int location)
{
	const struct kfdrt_range range = { pointer, size, location, 0 };

	ck_ok(kfdrt_prefetch_batch(stream, &range, 1, 0, NULL));
}

START_TEST(copies_wherever_it_is)
{
	char *memory = managed_memory(5 * PAGE);

	round_trip(memory, 5 * PAGE, 0);
	prefetch(memory, 5 * PAGE, 0);
	finish();
	round_trip(memory + 3, 4 * PAGE, KFDRT_COPY_SDMA);
	prefetch(memory, 5 * PAGE, KFDRT_HOST);
	finish();
	round_trip(memory + 3, 4 * PAGE, KFDRT_COPY_SHADER);
}
END_TEST

START_TEST(shuffled_neighbours_are_one_call)
{
	static struct kfdrt_range ranges[RANGES];
	size_t size = _i ? PAGE : 1000;
	char *memory = managed_memory(RANGES * size);
	uint64_t before = counter("svm_calls");

	/* An odd stride visits each once. */
	for (size_t i = 0; i < RANGES; i++)
		ranges[i] =
			(struct kfdrt_range){ memory + i * 1235 % RANGES * size,
					      size, 0, 0 };
	ck_ok(kfdrt_prefetch_batch(stream, ranges, RANGES, 0, NULL));
	finish();
	ck_assert_uint_eq(counter("svm_calls") - before, 1);
	ck_assert_int_eq(range_of(memory, RANGES * size).last_prefetch, 0);
}
END_TEST

START_TEST(prefetches_to_several_places)
{
	char *memory = managed_memory(4 * PAGE);
	const struct kfdrt_range ranges[] = {
		{ memory, PAGE, 1, 0 },
		{ memory + PAGE, PAGE, KFDRT_HOST, 0 },
		{ device_memory(PAGE, 0), PAGE, KFDRT_HOST, 0 },
		{ memory + 2 * PAGE, PAGE, 0, 0 },
		{ NULL, 0, 0, 0 },
	};
	int location;

	open_other(1);
	ck_ok(kfdrt_prefetch_batch(stream, ranges, ARRAY_SIZE(ranges), 0,
				   NULL));
	finish();
	ck_assert_int_eq(range_of(memory, PAGE).last_prefetch, 1);
	ck_assert_int_eq(range_of(memory + PAGE, 1).last_prefetch, KFDRT_HOST);
	ck_assert_int_eq(range_of(memory + 2 * PAGE, 1).last_prefetch, 0);
	ck_assert_int_eq(range_of(memory + 3 * PAGE, 1).last_prefetch,
			 KFDRT_NOWHERE);
	ck_assert_int_eq(range_of(memory, 2 * PAGE).last_prefetch,
			 KFDRT_NOWHERE);
	ck_ok(kfdrt_pointer_location(ranges[2].pointer, &location, NULL));
	ck_assert_int_eq(location, 0);
}
END_TEST

static void wait_for_gate(void *gate)
{
	while (sem_wait(gate))
		;
}

START_TEST(prefetch_keeps_stream_order)
{
	char *memory = managed_memory(PAGE);
	sem_t gate;

	sem_init(&gate, 0, 0);
	ck_ok(kfdrt_host_function(stream, wait_for_gate, &gate));
	prefetch(memory, PAGE, 0);
	ck_assert_int_eq(range_of(memory, PAGE).last_prefetch, KFDRT_NOWHERE);
	sem_post(&gate);
	finish();
	ck_assert_int_eq(range_of(memory, PAGE).last_prefetch, 0);
}
END_TEST

START_TEST(a_bad_range_stops_the_batch)
{
	char *memory = managed_memory(2 * PAGE);
	const struct kfdrt_range faulty[] = {
		{ memory + 1, 2 * PAGE, 0, 0 },
		{ NULL, 1, 0, 0 },
		{ memory, 1, 63, 0 },
		{ memory, 1, KFDRT_NOWHERE, 0 },
		{ memory, 1, 0, 1 },
		{ memory, SIZE_MAX, 0, 0 },
	};
	struct kfdrt_range ranges[2] = { { memory, PAGE, 0, 0 } };
	size_t bad;

	memory[0] = 1;
	for (size_t i = 0; i < ARRAY_SIZE(faulty); i++) {
		ranges[1] = faulty[i];
		ck_assert_int_eq(kfdrt_prefetch_batch(stream, ranges, 2,
						      KFDRT_PREFETCH_DISCARD,
						      &bad),
				 -EINVAL);
		ck_assert_uint_eq(bad, 1);
	}
	ck_assert_int_eq(kfdrt_discard_batch(stream, ranges, 1, 1, &bad),
			 -EINVAL);
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
	ck_assert_int_eq(kfdrt_discard_batch(stream, ranges,
					     KFDRT_MAX_ENTRIES + 1, 0, &bad),
			 -E2BIG);
	finish();
	ck_assert_int_eq(memory[0], 1);
	ck_assert_int_eq(range_of(memory, PAGE).last_prefetch, KFDRT_NOWHERE);
}
END_TEST

START_TEST(a_late_failure_reaches_one_wait)
{
	char *memory = managed_memory(PAGE);

	harness_inject("ioctl:name=svm");
	prefetch(memory, PAGE, 0);
	ck_assert_int_eq(kfdrt_stream_wait(stream, PATIENCE_NS), -ENOMEM);
	ck_cause("SVM");
	finish();
}
END_TEST

START_TEST(discard_spares_every_other_byte)
{
	enum {
		SIZE = 16 * PAGE
	};
	static char expected[SIZE];
	char *memory = managed_memory(SIZE);
	uint64_t seed = 5;

	for (int round = 0; round < 40; round++) {
		struct kfdrt_range ranges[4];

		harness_fill(memory, SIZE, round);
		memcpy(expected, memory, SIZE);
		for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
			ranges[i] = (struct kfdrt_range){
				memory + harness_random(&seed) % (13 * PAGE),
				1 + harness_random(&seed) % (3 * PAGE), 0, 0
			};
		ck_ok(round % 2
			      ? kfdrt_discard_batch(stream, ranges, 4, 0, NULL)
			      : kfdrt_prefetch_batch(stream, ranges, 4,
						     KFDRT_PREFETCH_DISCARD,
						     NULL));
		finish();
		for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
			memcpy(expected + ((char *)ranges[i].pointer - memory),
			       ranges[i].pointer, ranges[i].size);
		ck_assert(!memcmp(memory, expected, SIZE));
	}
	round_trip(memory, SIZE, KFDRT_COPY_SDMA);
}
END_TEST

/* What it then holds is undefined, but a dropped page shows as zeros. */
START_TEST(discard_drops_a_page_that_two_ranges_cover)
{
	char *memory = managed_memory(PAGE);
	const struct kfdrt_range halves[] = { { memory + 2000, 2096, 0, 0 },
					      { memory, 2000, 1, 0 } };

	memory[0] = 1;
	ck_ok(kfdrt_discard_batch(stream, halves, 2, 0, NULL));
	finish();
	ck_assert_int_eq(memory[0], 0);
}
END_TEST

static void advise(char *pointer, size_t size, enum kfdrt_advice advice,
		   int location)
{
	ck_ok(kfdrt_advise(pointer, size, advice, location));
}

START_TEST(advice_reads_back)
{
	char *memory = _i ? map_pages(4 * PAGE) : managed_memory(4 * PAGE);
	char *middle = memory + PAGE;
	struct kfdrt_range_info info;

	if (_i)
		ck_ok(kfdrt_register(memory, 4 * PAGE, NULL, 0));
	/* Changing a range that is mapped makes KFD map it again. */
	round_trip(memory, 4 * PAGE, KFDRT_COPY_SHADER);
	advise(middle, 2 * PAGE, KFDRT_ADVISE_READ_MOSTLY, 0);
	advise(middle, 2 * PAGE, KFDRT_ADVISE_COARSE_GRAIN, 0);
	advise(middle, 2 * PAGE, KFDRT_ADVISE_ACCESSED_BY, 0);
	advise(memory, 4 * PAGE, KFDRT_ADVISE_PREFER, KFDRT_HOST);
	advise(middle + 1, 1, KFDRT_ADVISE_PREFER, 0);

	info = range_of(middle, 2 * PAGE);
	ck_assert(info.read_mostly && info.coarse_grain &&
		  info.accessed_by == 1);
	ck_assert_int_eq(info.preferred, KFDRT_NOWHERE);
	ck_assert_int_eq(range_of(middle, PAGE).preferred, 0);
	ck_assert_int_eq(range_of(middle + PAGE, 2 * PAGE).preferred,
			 KFDRT_HOST);
	info = range_of(memory, 2 * PAGE);
	ck_assert(!info.read_mostly && !info.coarse_grain && !info.accessed_by);

	advise(memory, 4 * PAGE, KFDRT_ADVISE_NOT_ACCESSED_BY, 0);
	advise(memory, 4 * PAGE, KFDRT_ADVISE_NOT_READ_MOSTLY, 0);
	advise(memory, 4 * PAGE, KFDRT_ADVISE_FINE_GRAIN, 0);
	advise(memory, 4 * PAGE, KFDRT_ADVISE_PREFER, KFDRT_NOWHERE);
	info = range_of(middle, PAGE);
	ck_assert(!info.read_mostly && !info.coarse_grain && !info.accessed_by);
	ck_assert_int_eq(info.preferred, KFDRT_NOWHERE);
	round_trip(memory, 4 * PAGE, KFDRT_COPY_SHADER);

	ck_assert_int_eq(
		kfdrt_advise(middle, 4 * PAGE, KFDRT_ADVISE_READ_MOSTLY, 0),
		-EINVAL);
	ck_assert_int_eq(kfdrt_advise(memory, 1, KFDRT_ADVISE_PREFER, 63),
			 -EINVAL);
}
END_TEST

START_TEST(pageable_memory_needs_xnack)
{
	char *pages = map_pages(4 * PAGE);
	const struct kfdrt_range range = { pages, 4 * PAGE, 0, 0 };

	if (!has_xnack()) {
		ck_assert_int_eq(
			kfdrt_prefetch_batch(stream, &range, 1, 0, NULL),
			-ENOTSUP);
		ck_cause("XNACK");
		return;
	}
	/* A registered page amid the range stays as it is. */
	ck_ok(kfdrt_register(pages + PAGE + 8, 8, NULL, 0));
	prefetch(pages, 4 * PAGE, 0);
	finish();
	ck_assert_int_eq(range_of(pages + 2 * PAGE, 2 * PAGE).last_prefetch, 0);
	round_trip(pages + 2 * PAGE, PAGE, KFDRT_COPY_SHADER);
	advise(pages, 4 * PAGE, KFDRT_ADVISE_READ_MOSTLY, 0);
	prefetch(pages, 4 * PAGE, KFDRT_HOST);
	finish();
	round_trip(pages + PAGE + 8, 8, KFDRT_COPY_SDMA);
}
END_TEST

void add_managed_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "managed");

	tcase_add_test(tests, copies_wherever_it_is);
	tcase_add_test(tests, prefetch_keeps_stream_order);
	tcase_add_test(tests, a_bad_range_stops_the_batch);
	tcase_add_test(tests, discard_spares_every_other_byte);
	tcase_add_test(tests, discard_drops_a_page_that_two_ranges_cover);
	tcase_add_loop_test(tests, advice_reads_back, 0, 2);
	tcase_add_test(tests, pageable_memory_needs_xnack);
	if (harness_has_peers())
		tcase_add_test(tests, prefetches_to_several_places);
	if (!harness_simulated())
		return;
	tcase_add_loop_test(tests, shuffled_neighbours_are_one_call, 0, 2);
	tcase_add_test(tests, a_late_failure_reaches_one_wait);
}
