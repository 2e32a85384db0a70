/* Registration, and the temporary pins that share its pieces. */
#include "api/memory/pieces.h"
#include "memory/suites.h"

#include <pthread.h>
#include <sys/mman.h>

START_TEST(any_alignment_copies)
{
	static const size_t shapes[][2] = { { 0, PAGE },
					    { 1, 1 },
					    { 4095, 2 },
					    { 77, 5 * PAGE },
					    { 0, 9000 } };
	char *pages = map_pages(8 * PAGE);

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		char *start = pages + shapes[i][0];

		ck_ok(register_with(start, shapes[i][1],
				    (struct kfdrt_register_options){
					    .piece_bytes = 2 * PAGE }));
		ck_assert_uint_eq(info_of(start).kind, KFDRT_MEMORY_REGISTERED);
		round_trip(start, shapes[i][1], KFDRT_COPY_SDMA);
		round_trip(start, shapes[i][1], KFDRT_COPY_SHADER);
		ck_ok(kfdrt_unregister(start));
	}
}
END_TEST

#ifdef HAVE_GPU_CC
START_TEST(a_kernel_uses_the_host_pointer)
{
	uint32_t *words = (uint32_t *)map_pages(8 * MIB);

	ck_ok(kfdrt_register(words, 8 * MIB, NULL, 0));
	launch_store(stream, &words[MIB], 42);
	finish();
	ck_assert_uint_eq(words[MIB], 42);
}
END_TEST
#endif

START_TEST(refuses_an_overlap)
{
	char *pages = map_pages(3 * PAGE);

	ck_ok(kfdrt_register(pages + PAGE, PAGE, NULL, 0));
	ck_assert_int_eq(kfdrt_register(pages, 2 * PAGE, NULL, 0), -EEXIST);
	ck_assert_int_eq(kfdrt_register(pages, 3 * PAGE, NULL, 0), -EEXIST);
	ck_assert_int_eq(kfdrt_register(pages + 2 * PAGE - 1, 2, NULL, 0),
			 -EEXIST);
	ck_assert_int_eq(kfdrt_register(pinned_memory(8, 0), 8, NULL, 0),
			 -EEXIST);
	ck_assert_int_eq(kfdrt_register(device_memory(8, 0), 8, NULL, 0),
			 -EEXIST);
	ck_assert_ptr_null(info_of(pages).base);
	round_trip(pages + PAGE, PAGE, KFDRT_COPY_SDMA);
}
END_TEST

START_TEST(each_page_sharer_outlives_the_other)
{
	char *pages = map_pages(3 * PAGE);
	char *halves[] = { pages, pages + 3 * PAGE / 2 };

	ck_ok(kfdrt_register(halves[0], 3 * PAGE / 2, NULL, 0));
	ck_ok(kfdrt_register(halves[1], 3 * PAGE / 2, NULL, 0));
	ck_ok(kfdrt_unregister(halves[_i]));
	ck_assert_int_eq(munmap(pages + 2 * PAGE * _i, PAGE), 0);
	round_trip(halves[!_i], 3 * PAGE / 2, KFDRT_COPY_SDMA);
	if (harness_simulated())
		ck_assert_uint_eq(counter("evictions"), 0);
}
END_TEST

START_TEST(refuses_bad_calls)
{
	struct {
		struct kfdrt_register_options options;
		uint64_t future;
	} newer = { .future = 1 };
	char *pages = map_pages(3 * PAGE);

	ck_assert_int_eq(kfdrt_register(NULL, 1, NULL, 0), -EINVAL);
	ck_assert_int_eq(kfdrt_register(pages, 0, NULL, 0), -EINVAL);
	ck_assert_int_eq(kfdrt_register(pages, SIZE_MAX, NULL, 0), -EINVAL);
	ck_assert_int_eq(
		register_with(pages, 1,
			      (struct kfdrt_register_options){ .flags = 0x80 }),
		-EINVAL);
	ck_assert_int_eq(
		kfdrt_register(pages, 1, &newer.options, sizeof(newer)),
		-EINVAL);
	ck_assert_int_eq(munmap(pages + PAGE, PAGE), 0);
	ck_assert_int_eq(kfdrt_register(pages, 3 * PAGE, NULL, 0), -EINVAL);

	newer.future = 0;
	ck_ok(kfdrt_register(pages, 8, &newer.options, sizeof(newer)));
	ck_assert_int_eq(kfdrt_unregister(pages + 1), -ENOENT);
	ck_assert_int_eq(kfdrt_free(pages), -EINVAL);
	ck_ok(kfdrt_unregister(pages));
	ck_assert_int_eq(kfdrt_unregister(pages), -ENOENT);
}
END_TEST

START_TEST(read_only_pages_need_the_flag)
{
	const struct kfdrt_register_options read_only = {
		.flags = KFDRT_REGISTER_READ_ONLY
	};
	char *pages = map_pages(4 * PAGE);
	char *back = pinned_memory(3 * PAGE, 0);

	harness_fill(pages, 4 * PAGE, 1);
	ck_assert_int_eq(mprotect(pages, 4 * PAGE, PROT_READ), 0);
	if (!harness_has_svm()) {
		ck_assert_int_eq(register_with(pages, PAGE, read_only),
				 -ENOTSUP);
		ck_cause("CONFIG_HSA_AMD_SVM");
		ck_cause("writable");
		return;
	}
	/* The second round meets the SVM range that the first one left. */
	for (int round = 0; round < 2; round++) {
		ck_assert_int_eq(kfdrt_register(pages + 5, 3 * PAGE, NULL, 0),
				 -EINVAL);
		ck_cause("writable");
		ck_ok(register_with(pages + 5, 3 * PAGE, read_only));
		ck_ok(kfdrt_copy(stream, back, pages + 5, 3 * PAGE,
				 KFDRT_COPY_SDMA));
		finish();
		ck_assert_mem_eq(back, pages + 5, 3 * PAGE);
		ck_assert_int_eq(kfdrt_copy(stream, pages + 5, back, 1, 0),
				 -EINVAL);
		ck_ok(kfdrt_unregister(pages + 5));
	}
	ck_assert_int_eq(mprotect(pages, 4 * PAGE, PROT_NONE), 0);
	ck_assert_int_eq(register_with(pages, PAGE, read_only), -EINVAL);
	munmap(pages, 4 * PAGE);
	if (harness_simulated())
		ck_assert_uint_eq(counter("live_svm_mapped_bytes"), 0);
}
END_TEST

struct watch {
	size_t calls, done, cancel_at;
	char *other; /* pinned memory, for another thread to copy */
};

static void *copy_elsewhere(void *pinned)
{
	round_trip(pinned, 64, KFDRT_COPY_SDMA);
	return NULL;
}

static int watch_progress(void *context, size_t done, size_t total)
{
	struct watch *watch = context;
	pthread_t thread;

	ck_assert_uint_gt(done, watch->done);
	ck_assert_uint_le(done, total);
	watch->done = done;
	/* The join would hang if the registration held anything it needs. */
	if (watch->other && watch->calls % 256 == 0) {
		ck_assert_int_eq(pthread_create(&thread, NULL, copy_elsewhere,
						watch->other),
				 0);
		pthread_join(thread, NULL);
	}
	return ++watch->calls == watch->cancel_at;
}

START_TEST(reports_progress_and_rolls_back)
{
	struct watch watch = { .cancel_at = 3 };
	const struct kfdrt_register_options options = { .piece_bytes = MIB,
							.progress =
								watch_progress,
							.context = &watch };
	char *pages = map_pages(8 * MIB);

	ck_assert_int_eq(register_with(pages, 8 * MIB, options), -ECANCELED);
	ck_assert_ptr_null(info_of(pages).base);
	if (harness_simulated())
		ck_assert_uint_eq(counter("live_userptr_bytes"), 0);
	watch = (struct watch){ 0 };
	ck_ok(register_with(pages, 8 * MIB, options));
	ck_assert_uint_eq(watch.calls, 8);
	ck_assert_uint_eq(watch.done, 8 * MIB);
}
END_TEST

START_TEST(others_copy_during_64_gib)
{
	struct watch watch = { .other = pinned_memory(64, 0) };
	const struct kfdrt_register_options options = { .progress =
								watch_progress,
							.context = &watch };
	char *pages = map_pages(64 * GIB);

	harness_inject("system-memory:mib=32768");
	ck_assert_int_eq(register_with(pages, 64 * GIB, options), -ENOMEM);
	ck_assert_uint_gt(watch.calls, 0);
	ck_assert_uint_eq(counter("live_userptr_bytes"), 0);

	harness_inject("clear");
	watch.calls = watch.done = 0;
	ck_ok(register_with(pages, 64 * GIB, options));
	ck_assert_uint_eq(watch.calls, 2048);
	round_trip(pages + 32 * GIB - 100, 200, KFDRT_COPY_SDMA);
}
END_TEST

/* A prefetch leaves an SVM range, where a userptr cannot go. SDMA takes no page
 * faults, so the range must stay mapped when its pages move. */
START_TEST(stays_mapped_under_xnack)
{
	char *pages = map_pages(MIB);
	char *back = pinned_memory(MIB, 0);
	const struct kfdrt_range range = { pages, MIB, 0, 0 };

	harness_fill(pages, MIB, 3);
	if (_i) {
		ck_ok(kfdrt_prefetch_batch(stream, &range, 1, 0, NULL));
		finish();
	}
	ck_ok(kfdrt_register(pages, MIB, NULL, 0));
	ck_assert_uint_eq(counter("userptr_allocs"), !_i);
	ck_ok(kfdrt_stream_hold(stream));
	ck_ok(kfdrt_copy(stream, back, pages, MIB, KFDRT_COPY_SDMA));
	harness_inject("invalidate");
	finish();
	ck_assert(!memcmp(back, pages, MIB));
	ck_assert_uint_eq(counter("retry_faults"), 0);
	ck_ok(kfdrt_unregister(pages));
	round_trip(pages, PAGE, KFDRT_COPY_SHADER);
}
END_TEST

static int pin_pages(struct kfdrt_pin *pin, const char *start, size_t size,
		     uint32_t flags)
{
	const struct kfdrt_pin_request request = {
		.start = (uintptr_t)start,
		.end = (uintptr_t)start + size,
		.piece_bytes = PIECE_DEFAULT_BYTES,
		.flags = PIECE_ANY_PAGES | flags,
	};

	*pin = (struct kfdrt_pin){ 0 };
	return kfdrt_pin_take(pin, &request);
}

START_TEST(pins_share_only_pieces_within_their_pages)
{
	char *pages = map_pages(12 * PAGE);
	struct kfdrt_pin low, high;

	ck_ok(kfdrt_register(pages + 4 * PAGE, 2 * PAGE, NULL, 0));
	ck_ok(pin_pages(&low, pages + 1, 8 * PAGE, PIECE_NO_WAIT));
	ck_assert_int_eq(
		pin_pages(&high, pages + 7 * PAGE, 5 * PAGE, PIECE_NO_WAIT),
		-EBUSY);
	ck_ok(pin_pages(&high, pages + 6 * PAGE, 6 * PAGE, PIECE_NO_WAIT));
	ck_assert_uint_eq(counter("live_userptr_bytes"), 12 * PAGE);
	kfdrt_pin_release(&high);
	ck_assert_uint_eq(counter("live_userptr_bytes"), 9 * PAGE);
	ck_ok(kfdrt_unregister(pages + 4 * PAGE));
	ck_assert_uint_eq(counter("live_userptr_bytes"), 9 * PAGE);
	kfdrt_pin_abandon(&low);
	ck_assert_int_eq(kfdrt_register(pages + 7 * PAGE, PAGE, NULL, 0),
			 -EBUSY);
	kfdrt_pin_release(&low);
	ck_assert_uint_eq(counter("live_userptr_bytes"), 0);
}
END_TEST

static char *crowded_pages;

/* Each thread has 3000 bytes of its own, and pins all of everyone's. */
static void *register_in_a_crowd(void *mine)
{
	for (int i = 0; i < 200; i++) {
		struct kfdrt_pin pin;
		void *block;

		if (kfdrt_register(mine, 3000, NULL, 0) ||
		    pin_pages(&pin, crowded_pages, 3 * PAGE, 0) ||
		    kfdrt_alloc_host(device, 1 + 4000 * i, 0, &block) ||
		    kfdrt_unregister(mine) || kfdrt_free(block))
			return mine;
		kfdrt_pin_release(&pin);
	}
	return NULL;
}

START_TEST(threads_share_pages_while_gpus_open)
{
	pthread_t threads[4];

	crowded_pages = map_pages(3 * PAGE);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL,
						register_in_a_crowd,
						crowded_pages + 3000 * i),
				 0);
	for (int index = 1; index < 4; index++)
		open_other(index);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		void *failure;

		pthread_join(threads[i], &failure);
		ck_assert_ptr_null(failure);
	}
	ck_assert_uint_eq(counter("refusals"), 0);
}
END_TEST

void add_register_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "register");

	tcase_add_test(tests, any_alignment_copies);
#ifdef HAVE_GPU_CC
	tcase_add_test(tests, a_kernel_uses_the_host_pointer);
#endif
	tcase_add_test(tests, refuses_an_overlap);
	tcase_add_loop_test(tests, each_page_sharer_outlives_the_other, 0, 2);
	tcase_add_test(tests, refuses_bad_calls);
	tcase_add_test(tests, read_only_pages_need_the_flag);
	tcase_add_test(tests, reports_progress_and_rolls_back);
	if (machine_is("--xnack"))
		tcase_add_loop_test(tests, stays_mapped_under_xnack, 0, 2);
	if (!main_machine())
		return;
	tcase_add_test(tests, others_copy_during_64_gib);
	tcase_add_test(tests, pins_share_only_pieces_within_their_pages);
	tcase_add_test(tests, threads_share_pages_while_gpus_open);
}
