/* The layer's use of the heap. It and libkfdrt are linked in, to be watched. */
#include "api/heap.h"
#include "api/kfdrt.h"
#include "harness/harness.h"

#include <kfdrt/hip.h>
#include <string.h>

#define SIZE 256

/* Fail each of the call's allocations in turn, until it succeeds. */
#define PERSIST(call)                                \
	do {                                         \
		uint64_t nth = 0;                    \
		do                                   \
			heap_fail(++nth);            \
		while (!has_succeeded(call, #call)); \
	} while (0)

static hipStream_t stream;
static hipEvent_t event;
static char *device, *host;

static bool has_succeeded(hipError_t error, const char *call)
{
	bool excused = heap_has_failed();

	heap_fail(0);
	ck_assert_msg(!error || (excused && *kfdrt_hip_last_error()),
		      "%s gave %s: %s", call, hipGetErrorName(error),
		      kfdrt_hip_last_error());
	return !error;
}

/* Copy the host's first two blocks to the device, with different attributes. */
static hipError_t send_batch(void)
{
	hipMemcpyAttributes attributes[] = {
		{ .srcAccessOrder = hipMemcpySrcAccessOrderStream },
		{ .srcAccessOrder = hipMemcpySrcAccessOrderAny },
	};

	return hipMemcpyBatchAsync((void *[]){ device, device + SIZE },
				   (void *[]){ host, host + SIZE },
				   (size_t[]){ SIZE, SIZE }, 2, attributes,
				   (size_t[]){ 0, 1 }, 2, NULL, stream);
}

/* Copy both back, to the host's next two blocks. */
static hipError_t fetch_box(void)
{
	hipMemcpy3DBatchOp op = {
		.src = { hipMemcpyOperandTypePointer, .op.ptr.ptr = device },
		.dst = { hipMemcpyOperandTypePointer,
			 .op.ptr.ptr = host + 2 * SIZE },
		.extent = { SIZE, 2, 1 },
		.srcAccessOrder = hipMemcpySrcAccessOrderStream,
	};

	return hipMemcpy3DBatchAsync(1, &op, NULL, 0, NULL);
}

START_TEST(a_call_that_ran_out_of_memory_works_when_repeated)
{
	hipChannelFormatDesc format = { .x = 8 };
	static char registered[SIZE];
	hipArray_t array;

	PERSIST(hipStreamCreate(&stream));
	PERSIST(hipEventCreate(&event));
	PERSIST(hipMalloc((void **)&device, 2 * SIZE));
	PERSIST(hipHostMalloc((void **)&host, 4 * SIZE, 0));
	PERSIST(hipHostRegister(registered, SIZE, 0));
	PERSIST(hipMallocArray(&array, &format, SIZE, 1, 0));
	harness_fill(host, 4 * SIZE, 1);

	PERSIST(send_batch());
	PERSIST(fetch_box());
	PERSIST(hipMemcpy2DToArrayAsync(array, 0, 0, device, SIZE, SIZE, 1,
					hipMemcpyDefault, hipStreamPerThread));
	PERSIST(hipMemcpy2DFromArray(registered, SIZE, array, 0, 0, SIZE, 1,
				     hipMemcpyDefault));
	ck_assert_mem_eq(host + 2 * SIZE, host, 2 * SIZE);
	ck_assert_mem_eq(registered, host, SIZE);
	ck_assert_int_eq(hipDeviceReset(), hipSuccess);
}
END_TEST

static bool round_trip(void)
{
	return !send_batch() && !fetch_box() &&
	       !hipMemcpyAsync(device, host, SIZE, hipMemcpyDefault,
			       hipStreamPerThread) &&
	       !hipMemsetAsync(device + SIZE, 0, SIZE, stream) &&
	       !hipEventRecord(event, NULL);
}

START_TEST(warm_calls_allocate_nothing)
{
	/* A larger pool could grow in whichever round first finds it busy. */
	ck_assert_int_eq(kfdrt_set_option("aql_queues", "1"), 0);
	/* So could the SDMA pool that wakes a wait in the middle of a queue. */
	ck_assert_int_eq(kfdrt_set_option("polling", "on"), 0);
	ck_assert(!hipStreamCreate(&stream) && !hipEventCreate(&event));
	ck_assert(!hipMalloc((void **)&device, 2 * SIZE) &&
		  !hipHostMalloc((void **)&host, 4 * SIZE, 0));
	ck_assert_int_eq(kfdrt_set_option("engine", "shader"), 0);
	for (int i = 0; i < 8; i++)
		ck_assert(round_trip() && !hipDeviceSynchronize());
	harness_fill(host, 4 * SIZE, 1);

	uint64_t before = heap_calls();
	bool worked = round_trip() && !hipEventSynchronize(event);
	uint64_t after = heap_calls();

	ck_assert(worked);
	ck_assert_uint_eq(after, before);
	ck_assert_mem_eq(host + 2 * SIZE, host, 2 * SIZE);
}
END_TEST

START_TEST(the_room_for_a_large_batch_is_not_kept)
{
	static hipMemcpy3DBatchOp ops[100000];

	/* The first op is refused, once there is room to convert them all. */
	ck_assert_int_eq(hipMemcpy3DBatchAsync(1, ops, NULL, 0, NULL),
			 hipErrorInvalidValue);

	int64_t before = heap_blocks();
	hipError_t error = hipMemcpy3DBatchAsync(sizeof(ops) / sizeof(*ops),
						 ops, NULL, 0, NULL);
	int64_t after = heap_blocks();

	ck_assert_int_eq(error, hipErrorInvalidValue);
	ck_assert_int_lt(after, before);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("hip-heap");
	TCase *group = tcase_create("heap");

	tcase_add_test(group,
		       a_call_that_ran_out_of_memory_works_when_repeated);
	tcase_add_test(group, warm_calls_allocate_nothing);
	tcase_add_test(group, the_room_for_a_large_batch_is_not_kept);
	suite_add_tcase(suite, group);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300x", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
