/* Nodes that allocate and free memory. */
#include "suite.h"

static uint64_t reserved(void)
{
	uint64_t bytes;

	OK(hipDeviceGetGraphMemAttribute(0, hipGraphMemAttrReservedMemCurrent,
					 &bytes));
	return bytes;
}

/* Capture a trip of @value to @out, through memory that the graph allocates. */
static void *capture_trip(hipStream_t on, unsigned int *out, int value,
			  bool frees)
{
	void *memory;

	OK(hipMallocAsync(&memory, SIZE, on));
	OK(hipMemsetD32Async(memory, value, SIZE / 4, on));
	OK(hipMemcpyAsync(out, memory, 4, hipMemcpyDeviceToHost, on));
	if (frees)
		OK(hipFreeAsync(memory, on));
	return memory;
}

START_TEST(allocations_share_memory_until_a_trim)
{
	unsigned int *cells = words(8);
	hipGraphExec_t execs[2];

	for (int i = 0; i < 8; i++) {
		if (i % 4 == 0)
			OK(hipStreamBeginCapture(stream, RELAXED));
		capture_trip(stream, &cells[i], i + 1, true);
		if (i % 4 == 3)
			execs[i / 4] = consume(end_capture());
	}
	for (int round = 0; round < 2; round++) {
		memset(cells, 0, 8 * sizeof(*cells));
		run(execs[0]);
		run(execs[1]);
		for (int i = 0; i < 8; i++)
			ck_assert_uint_eq(cells[i], i + 1);
		ck_assert_uint_eq(reserved(), SIZE);

		uint64_t ioctls = counters().ioctls;

		OK(hipGraphLaunch(execs[0], stream));
		ck_assert_uint_eq(counters().ioctls, ioctls);
		OK(hipDeviceGraphMemTrim(0));
		ck_assert_uint_eq(reserved(), 0);
	}
	OK(hipGraphExecDestroy(execs[0]));
	OK(hipGraphExecDestroy(execs[1]));
}
END_TEST

START_TEST(a_live_allocation_keeps_its_memory_to_itself)
{
	unsigned int *cells = words(2), kept;

	OK(hipStreamBeginCapture(stream, RELAXED));
	capture_trip(stream, &cells[0], 1, true);

	hipGraphExec_t passing = consume(end_capture());

	OK(hipStreamBeginCapture(stream, RELAXED));

	void *memory = capture_trip(stream, &cells[1], 2, false);
	hipGraphExec_t lasting = consume(end_capture());

	INVALID(hipFree(memory));
	run(lasting);
	INVALID(hipGraphLaunch(lasting, stream));
	run(passing);
	ck_assert_uint_eq(reserved(), 2 * SIZE);
	OK(hipGraphExecDestroy(passing));
	OK(hipGraphExecDestroy(lasting));
	OK(hipDeviceGraphMemTrim(0));
	read_back(&kept, memory, sizeof(kept));
	ck_assert(cells[0] == 1 && kept == 2);
	OK(hipFree(memory));
	OK(hipDeviceGraphMemTrim(0));
	ck_assert_uint_eq(reserved(), 0);
}
END_TEST

START_TEST(a_capture_names_what_a_node_allocates)
{
	hipMemAllocNodeParams params = {
		.poolProps = { .allocType = hipMemAllocationTypePinned,
			       .location = { hipMemLocationTypeDevice, 0 } },
		.bytesize = SIZE,
	};
	unsigned int *cell = words(1);
	hipGraph_t graph = new_graph();
	hipGraphNode_t node;

	OK(hipGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
	OK(hipStreamBeginCaptureToGraph(stream, graph, &node, NULL, 1,
					RELAXED));
	OK(hipMemsetD32Async(params.dptr, 8, 1, stream));
	OK(hipFreeAsync(params.dptr, stream));
	OK(hipGraphAddMemAllocNode(&node, graph, NULL, 0, &params));
	OK(hipStreamUpdateCaptureDependencies(stream, &node, 1, 0));
	OK(hipMemsetD32Async(params.dptr, 8, 1, stream));
	OK(hipMemcpyAsync(cell, params.dptr, 4, hipMemcpyDeviceToHost, stream));
	OK(hipFreeAsync(params.dptr, stream));
	run_once(end_capture());
	ck_assert_uint_eq(*cell, 8);
	OK(hipDeviceGraphMemTrim(0));
}
END_TEST

START_TEST(destroyed_graphs_give_way_when_memory_is_full)
{
	size_t available, total;
	void *memory;

	OK(hipMemGetInfo(&available, &total));
	for (size_t i = 0; i < 4; i++) {
		OK(hipStreamBeginCapture(stream, RELAXED));
		OK(hipMallocAsync(&memory, available / 3 + i * SIZE, stream));
		OK(hipFreeAsync(memory, stream));
		OK(hipGraphDestroy(end_capture()));
	}
	OK(hipDeviceGraphMemTrim(0));
}
END_TEST

START_TEST(allocations_on_parallel_branches_do_not_share)
{
	unsigned int *cells = words(2);
	hipStream_t side;
	hipEvent_t event;

	OK(hipStreamCreateWithFlags(&side, hipStreamNonBlocking));
	OK(hipEventCreate(&event));
	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipEventRecord(event, stream));
	OK(hipStreamWaitEvent(side, event, 0));
	capture_trip(stream, &cells[0], 1, true);
	capture_trip(side, &cells[1], 2, true);
	OK(hipEventRecord(event, side));
	OK(hipStreamWaitEvent(stream, event, 0));
	run_once(end_capture());
	ck_assert(cells[0] == 1 && cells[1] == 2);
	ck_assert_uint_eq(reserved(), 2 * SIZE);
	OK(hipDeviceGraphMemTrim(0));
	OK(hipEventDestroy(event));
	OK(hipStreamDestroy(side));
}
END_TEST

void add_graph_memory_tests(Suite *suite)
{
	TCase *group = add_group(suite, "memory");

	tcase_add_test(group, allocations_share_memory_until_a_trim);
	tcase_add_test(group, a_live_allocation_keeps_its_memory_to_itself);
	tcase_add_test(group, a_capture_names_what_a_node_allocates);
	if (harness_simulated())
		tcase_add_test(group,
			       destroyed_graphs_give_way_when_memory_is_full);
	tcase_add_test(group, allocations_on_parallel_branches_do_not_share);
}
