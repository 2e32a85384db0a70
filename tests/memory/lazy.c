/* Lazy registration: its budget, and which pieces stay. */
#include "api/memory/lazy.h"
#include "memory/suites.h"

#include <pthread.h>

#define PIECE (64 * KIB)

static const struct kfdrt_region *region;
static uint64_t first_piece;

static char *register_lazily(size_t size, size_t budget)
{
	char *start =
		(char *)align_up((uintptr_t)map_pages(size + PIECE), PIECE);

	ck_ok(register_with(start, size,
			    (struct kfdrt_register_options){
				    .flags = KFDRT_REGISTER_LAZY,
				    .piece_bytes = PIECE,
				    .budget_bytes = budget * PIECE }));
	region = kfdrt_region_find((uintptr_t)start);
	first_piece = (uintptr_t)start / PIECE;
	return start;
}

/* Hold and release one piece. Return: whether it had to be mapped. */
static bool touch(uint64_t number)
{
	uint64_t piece = first_piece + number;
	uint64_t before = counter("userptr_allocs");

	ck_ok(kfdrt_lazy_acquire(region, &piece, 1));
	kfdrt_lazy_release(region, &piece, 1);
	return counter("userptr_allocs") != before;
}

/* ThreadSanitizer leaves a program less than a tebibyte in one stretch. */
#if defined(__SANITIZE_THREAD__)
#define VAST (128 * GIB)
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define VAST (128 * GIB)
#endif
#endif
#ifndef VAST
#define VAST (1024 * GIB)
#endif

START_TEST(a_tebibyte_maps_only_what_is_used)
{
	struct kfdrt_counters before, after;

	ck_ok(kfdrt_read_counters(&before, sizeof(before)));
	char *start = register_lazily(VAST, 4);

	ck_ok(kfdrt_read_counters(&after, sizeof(after)));
	ck_assert_uint_eq(after.ioctls, before.ioctls);
	ck_assert_uint_eq(info_of(start).mapped_bytes, 0);
	round_trip(start + VAST / 2 - 10, 20, KFDRT_COPY_SDMA);
	ck_assert_uint_eq(info_of(start).mapped_bytes, 2 * PIECE);
	ck_ok(kfdrt_unregister(start));
}
END_TEST

START_TEST(a_copy_may_exceed_the_budget)
{
	char *start = register_lazily(16 * PIECE - 7, 3);

	round_trip(start + 1, 16 * PIECE - 8, KFDRT_COPY_SDMA);
	ck_assert_uint_le(info_of(start).mapped_bytes, 3 * PIECE);
	if (harness_simulated())
		ck_assert_uint_le(counter("peak_userptr_bytes"), 3 * PIECE);
}
END_TEST

START_TEST(the_longest_unused_goes)
{
	register_lazily(16 * PIECE, 3);
	ck_assert(touch(0) && touch(1) && touch(2));
	ck_assert(!touch(0));
	ck_assert(touch(3));
	ck_assert(!touch(0) && !touch(2));
	ck_assert(touch(1));
}
END_TEST

START_TEST(holds_all_or_none)
{
	register_lazily(16 * PIECE, 3);
	const uint64_t held[] = { first_piece, first_piece + 1 };
	const uint64_t more[] = { first_piece + 1, first_piece + 5,
				  first_piece + 6 };

	ck_ok(kfdrt_lazy_acquire(region, held, 2));
	kfdrt_lazy_release(region, held, 2);

	harness_inject("ioctl:name=alloc_memory_of_gpu,nth=2");
	ck_assert_int_eq(kfdrt_lazy_acquire(region, more, 3), -ENOMEM);
	ck_assert(touch(7) && touch(8) && touch(9));
	ck_ok(kfdrt_lazy_acquire(region, more, 3));
	ck_assert_uint_eq(counter("live_userptr_bytes"), 3 * PIECE);
}
END_TEST

static void *hold_at_random(void *seed_bits)
{
	uint64_t seed = (uintptr_t)seed_bits;

	for (int i = 0; i < 500; i++) {
		uint64_t piece = first_piece + harness_random(&seed) % 7;
		const uint64_t pieces[] = { piece, piece + 1 };

		if (kfdrt_lazy_acquire(region, pieces, 2))
			return seed_bits;
		kfdrt_lazy_release(region, pieces, 2);
	}
	return NULL;
}

START_TEST(threads_keep_to_the_budget)
{
	pthread_t threads[3];

	register_lazily(8 * PIECE, 4);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL,
						hold_at_random,
						(void *)(i + 1)),
				 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *failure;

		pthread_join(threads[i], &failure);
		ck_assert_ptr_null(failure);
	}
	ck_assert_uint_eq(counter("peak_userptr_bytes"), 4 * PIECE);
}
END_TEST

void add_lazy_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "lazy");

	tcase_add_test(tests, a_tebibyte_maps_only_what_is_used);
	tcase_add_test(tests, a_copy_may_exceed_the_budget);
	if (!main_machine())
		return;
	tcase_add_test(tests, the_longest_unused_goes);
	tcase_add_test(tests, holds_all_or_none);
	tcase_add_test(tests, threads_keep_to_the_budget);
}
