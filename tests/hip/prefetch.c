/* The prefetch and discard calls. */
#include "support.h"

#define ENTRIES 3
#define SIZE 8192

struct call {
	void *pointers[ENTRIES];
	size_t sizes[ENTRIES];
	hipMemLocation locations[ENTRIES + 1];
	size_t starts[ENTRIES + 1];
	size_t runs;
};

typedef __typeof__(hipMemPrefetchBatchAsync) prefetcher;
typedef __typeof__(hipMemDiscardBatchAsync) discarder;

static prefetcher *const prefetchers[] = {
	hipMemPrefetchBatchAsync, hipMemDiscardAndPrefetchBatchAsync,
	hipDrvMemDiscardAndPrefetchBatchAsync
};
static discarder *const discarders[] = { hipMemDiscardBatchAsync,
					 hipDrvMemDiscardBatchAsync };

static struct call make_call(void)
{
	struct call call = { .starts = { 0, 1, 2, 3 }, .runs = 1 };

	for (int i = 0; i < ENTRIES; i++) {
		call.pointers[i] = buffer(MANAGED, SIZE, i);
		call.sizes[i] = SIZE;
	}
	for (int i = 0; i <= ENTRIES; i++)
		call.locations[i].type = hipMemLocationTypeDevice;
	return call;
}

static hipError_t submit(prefetcher *function, struct call call)
{
	return function(call.pointers, call.sizes, ENTRIES, call.locations,
			call.starts, call.runs, 0, stream);
}

static int last_prefetch(const void *pointer)
{
	int location = 99;

	OK(hipStreamSynchronize(stream));
	OK(hipMemRangeGetAttribute(&location, sizeof(location),
				   hipMemRangeAttributeLastPrefetchLocation,
				   pointer, SIZE));
	return location;
}

START_TEST(a_prefetch_checks_its_arguments)
{
	prefetcher *f = prefetchers[_i];
	struct call c = make_call();

	INVALID(f(NULL, c.sizes, 3, c.locations, c.starts, 1, 0, stream));
	INVALID(f(c.pointers, NULL, 3, c.locations, c.starts, 1, 0, stream));
	INVALID(f(c.pointers, c.sizes, 0, c.locations, c.starts, 1, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, NULL, c.starts, 1, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, NULL, 1, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, c.starts, 0, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, c.starts, 4, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, c.starts, 1, 1, stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, c.starts, 1, 0, NULL));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, (size_t[]){ 1 }, 1, 0,
		  stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, (size_t[]){ 0, 3 }, 2, 0,
		  stream));
	INVALID(f(c.pointers, c.sizes, 3, c.locations, (size_t[]){ 0, 1, 1 }, 3,
		  0, stream));
	EXPECT(f(c.pointers, c.sizes, 3, c.locations, c.starts, 1, 0,
		 UNKNOWN_STREAM),
	       hipErrorInvalidResourceHandle);
}
END_TEST

START_TEST(a_bad_entry_moves_and_discards_nothing)
{
	const struct call good = make_call();
	void *const pointers[] = { NULL, (char *)good.pointers[2] + 1,
				   buffer(DEVICE, SIZE, 0),
				   buffer(PINNED, SIZE, 0),
				   buffer(REGISTERED, SIZE, 0) };
	struct call call = good;

	harness_need_svm();
	for (size_t i = 0; i < COUNT(pointers); i++) {
		call.pointers[2] = pointers[i];
		INVALID(submit(prefetchers[_i], call));
	}
	call = good;
	call.sizes[2] = 0;
	INVALID(submit(prefetchers[_i], call));
	call = good;
	call.runs = 2;
	call.locations[1].id = device_count();
	INVALID(submit(prefetchers[_i], call));
	call.locations[1].id = -1;
	INVALID(submit(prefetchers[_i], call));

	ck_assert_int_eq(last_prefetch(good.pointers[0]), hipInvalidDeviceId);
	ck_assert(holds(good.pointers[0], SIZE, 0));
}
END_TEST

START_TEST(each_run_goes_to_its_location)
{
	struct call call = make_call();

	harness_need_svm();
	call.runs = 2;
	call.starts[1] = 2;
	call.locations[0].id = device_count() - 1;
	call.locations[1] = (hipMemLocation){ hipMemLocationTypeHost, 0 };
	OK(submit(prefetchers[_i], call));
	ck_assert_int_eq(last_prefetch(call.pointers[0]), device_count() - 1);
	ck_assert_int_eq(last_prefetch(call.pointers[1]), device_count() - 1);
	ck_assert_int_eq(last_prefetch(call.pointers[2]), hipCpuDeviceId);
	for (int i = 0;
	     i < ENTRIES && prefetchers[_i] == hipMemPrefetchBatchAsync; i++)
		ck_assert(holds(call.pointers[i], SIZE, i));
}
END_TEST

START_TEST(any_other_location_is_the_host)
{
	struct call call = make_call();

	harness_need_svm();
	call.runs = 3;
	call.locations[0] = (hipMemLocation){ hipMemLocationTypeInvalid, 0 };
	call.locations[1] = (hipMemLocation){ hipMemLocationTypeHostNuma, 999 };
	call.locations[2] =
		(hipMemLocation){ hipMemLocationTypeHostNumaCurrent, 0 };
	OK(submit(hipMemPrefetchBatchAsync, call));
	for (int i = 0; i < ENTRIES; i++)
		ck_assert_int_eq(last_prefetch(call.pointers[i]),
				 hipCpuDeviceId);
}
END_TEST

START_TEST(pageable_memory_needs_xnack)
{
	bool xnack = attribute(hipDeviceAttributePageableMemoryAccess);
	struct call call = make_call();

	call.pointers[1] = buffer(PAGEABLE, SIZE, 1);
	EXPECT(submit(hipMemPrefetchBatchAsync, call),
	       xnack ? hipSuccess : hipErrorInvalidValue);
	EXPECT(hipMemPrefetchAsync(call.pointers[1], SIZE, 0, stream),
	       xnack ? hipSuccess : hipErrorNotSupported);
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(call.pointers[1], SIZE, 1));
}
END_TEST

START_TEST(a_single_prefetch_takes_the_null_stream_and_any_known_memory)
{
	char *managed = buffer(MANAGED, SIZE, 1);

	for (enum kind kind = 0; kind < PAGEABLE; kind++) {
		char *memory = buffer(kind, SIZE, 1);

		OK(hipMemPrefetchAsync(memory, SIZE, 0, NULL));
		INVALID(hipMemPrefetchAsync(memory + 1, SIZE, 0, NULL));
		OK(hipStreamSynchronize(NULL));
		ck_assert(holds(memory, SIZE, 1));
	}
	INVALID(hipMemPrefetchAsync(NULL, SIZE, 0, stream));
	INVALID(hipMemPrefetchAsync(managed, 0, 0, stream));
	EXPECT(hipMemPrefetchAsync(managed, SIZE, device_count(), stream),
	       hipErrorInvalidDevice);
	OK(hipMemPrefetchAsync(managed, SIZE, 0, stream));
	if (!harness_has_svm()) {
		ck_assert_int_eq(last_prefetch(managed), hipInvalidDeviceId);
		return;
	}
	ck_assert_int_eq(last_prefetch(managed), 0);
	OK(hipMemPrefetchAsync(managed, SIZE, hipCpuDeviceId, stream));
	ck_assert_int_eq(last_prefetch(managed), hipCpuDeviceId);
}
END_TEST

START_TEST(a_discard_checks_its_arguments)
{
	discarder *f = discarders[_i];
	struct call c = make_call();

	harness_need_svm();
	INVALID(f(NULL, c.sizes, 3, 0, stream));
	INVALID(f(c.pointers, NULL, 3, 0, stream));
	INVALID(f(c.pointers, c.sizes, 0, 0, stream));
	INVALID(f(c.pointers, c.sizes, 3, 1, stream));
	INVALID(f(c.pointers, c.sizes, 3, 0, NULL));
	INVALID(f((void *[]){ c.pointers[0], NULL }, c.sizes, 2, 0, stream));
	INVALID(f(c.pointers, (size_t[]){ SIZE, 0 }, 2, 0, stream));
	INVALID(f(c.pointers, (size_t[]){ SIZE, SIZE + 1 }, 2, 0, stream));
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(c.pointers[0], SIZE, 0));
}
END_TEST

START_TEST(discarded_memory_stays_usable_and_its_neighbours_whole)
{
	bool xnack = attribute(hipDeviceAttributePageableMemoryAccess);
	char *memory = buffer(_i, 2 * SIZE, 1),
	     *fresh = buffer(PINNED, SIZE, 2);
	char expected[2 * SIZE], got[2 * SIZE];
	hipError_t error = hipMemDiscardBatchAsync(
		(void *[]){ memory + 100 }, (size_t[]){ SIZE }, 1, 0, stream);

	harness_need_svm();
	if (_i != MANAGED && _i != PINNED && !xnack) {
		INVALID(error);
		return;
	}
	OK(error);
	OK(hipMemcpyWithStream(memory + 100, fresh, SIZE, hipMemcpyDefault,
			       stream));
	harness_fill(expected, sizeof(expected), 1);
	memcpy(expected + 100, fresh, SIZE);
	read_back(got, memory, sizeof(got));
	ck_assert_mem_eq(got, expected, sizeof(got));
}
END_TEST

START_TEST(without_hmm_the_two_calls_fail_differently)
{
	hipMemLocation host = { hipMemLocationTypeHost, 0 };
	size_t size = SIZE, start = 0;
	void *memory;

	harness_inject("no-svm");
	ck_assert_int_eq(attribute(hipDeviceAttributeManagedMemory), 0);
	memory = buffer(MANAGED, SIZE, 0);
	OK(hipMemPrefetchAsync(memory, SIZE, 0, hipStreamPerThread));
	INVALID(hipMemPrefetchBatchAsync(&memory, &size, 1, &host, &start, 1, 0,
					 hipStreamPerThread));
	ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), "HMM"));
	EXPECT(hipMemDiscardBatchAsync(&memory, &size, 1, 0,
				       hipStreamPerThread),
	       hipErrorNotSupported);
}
END_TEST

void add_prefetch_tests(Suite *suite)
{
	TCase *group = add_group(suite, "prefetch");

	tcase_add_loop_test(group, a_prefetch_checks_its_arguments, 0,
			    COUNT(prefetchers));
	tcase_add_loop_test(group, a_bad_entry_moves_and_discards_nothing, 0,
			    COUNT(prefetchers));
	tcase_add_loop_test(group, each_run_goes_to_its_location, 0,
			    COUNT(prefetchers));
	tcase_add_test(group, any_other_location_is_the_host);
	tcase_add_test(group, pageable_memory_needs_xnack);
	tcase_add_test(
		group,
		a_single_prefetch_takes_the_null_stream_and_any_known_memory);
	tcase_add_loop_test(group, a_discard_checks_its_arguments, 0,
			    COUNT(discarders));
	tcase_add_loop_test(
		group, discarded_memory_stays_usable_and_its_neighbours_whole,
		0, KINDS);
	if (!harness_simulated())
		return;

	/* No fixture: the fault must be armed before the GPU is opened. */
	group = tcase_create("no-hmm");
	tcase_add_test(group, without_hmm_the_two_calls_fail_differently);
	suite_add_tcase(suite, group);
}
