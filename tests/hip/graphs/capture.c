/* Capturing streams into graphs. */
#include "suite.h"

START_TEST(batches_are_captured_and_not_run)
{
	void *dsts[] = { buffer(DEVICE, SIZE, 0), buffer(PINNED, SIZE, 0) };
	void *srcs[] = { buffer(PINNED, SIZE, 1), buffer(DEVICE, SIZE, 2) };
	void *last = buffer(PINNED, SIZE, 0), *first = dsts[0],
	     *second = dsts[1];
	size_t sizes[] = { SIZE, SIZE }, count = 3;
	hipMemcpy3DBatchOp op = {
		.src = { hipMemcpyOperandTypePointer, .op.ptr.ptr = first },
		.dst = { hipMemcpyOperandTypePointer, .op.ptr.ptr = last },
		.extent = { 64, 8, 8 },
		.srcAccessOrder = hipMemcpySrcAccessOrderStream,
	};
	hipGraphNode_t nodes[3];
	hipMemcpy3DParms params;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMemcpyBatchAsync(dsts, srcs, sizes, 2, NULL, NULL, 0, NULL,
			       stream));
	OK(hipMemcpy3DBatchAsync(1, &op, NULL, 0, stream));
	dsts[0] = dsts[1] = NULL;

	hipGraph_t graph = end_capture();

	OK(hipGraphGetNodes(graph, nodes, &count));
	ck_assert_uint_eq(count, 2);
	EXPECT(hipGraphMemcpyNodeGetParams(nodes[0], &params),
	       hipErrorNotSupported);
	OK(hipStreamSynchronize(stream));
	ck_assert(holds(second, SIZE, 0));
	run_once(graph);
	ck_assert(holds(second, SIZE, 2) && holds(last, SIZE, 1));
}
END_TEST

START_TEST(a_prefetch_is_captured)
{
	harness_need_svm();

	void *managed = buffer(MANAGED, SIZE, 1);
	hipMemLocation gpu = { hipMemLocationTypeDevice, 0 };
	size_t size = SIZE, start = 0;
	int where;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMemPrefetchBatchAsync(&managed, &size, 1, &gpu, &start, 1, 0,
				    stream));
	run_once(end_capture());
	OK(hipMemRangeGetAttribute(&where, sizeof(where),
				   hipMemRangeAttributeLastPrefetchLocation,
				   managed, SIZE));
	ck_assert_int_eq(where, 0);
}
END_TEST

START_TEST(streams_fork_and_join_by_events)
{
	unsigned int *cells = words(3);
	hipStreamCaptureStatus status;
	hipStream_t side;
	hipEvent_t event;
	hipGraph_t graph;
	size_t tips;

	OK(hipSetDevice(device_count() - 1));
	OK(hipStreamCreateWithFlags(&side, hipStreamNonBlocking));
	OK(hipSetDevice(0));
	OK(hipEventCreate(&event));
	for (int joins = 0; joins < 2; joins++) {
		OK(hipStreamBeginCapture(stream, RELAXED));
		OK(hipStreamWriteValue32(stream, &cells[0], 5, 0));
		OK(hipEventRecord(event, stream));
		OK(hipStreamWaitEvent(side, event, 0));
		OK(hipMemcpyAsync(&cells[1], &cells[0], 4, hipMemcpyDefault,
				  side));
		EXPECT(hipStreamEndCapture(side, &graph),
		       hipErrorStreamCaptureUnmatched);
		if (!joins)
			EXPECT(hipStreamEndCapture(stream, &graph),
			       hipErrorStreamCaptureUnjoined);
	}
	OK(hipEventRecord(event, side));
	OK(hipStreamWaitEvent(stream, event, 0));
	OK(hipStreamGetCaptureInfo_v2(stream, &status, NULL, NULL, NULL,
				      &tips));
	ck_assert_uint_eq(tips, 2);
	OK(hipMemcpyAsync(&cells[2], &cells[1], 4, hipMemcpyDefault, stream));
	run_once(end_capture());
	ck_assert_uint_eq(cells[2], 5);
	OK(hipStreamIsCapturing(side, &status));
	ck_assert_int_eq(status, hipStreamCaptureStatusNone);

	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipStreamBeginCapture(side, RELAXED));
	OK(hipEventRecord(event, side));
	EXPECT(hipStreamWaitEvent(stream, event, 0),
	       hipErrorStreamCaptureMerge);
	EXPECT(hipEventQuery(event), hipErrorCapturedEvent);
	EXPECT(hipStreamEndCapture(stream, &graph),
	       hipErrorStreamCaptureInvalidated);
	OK(hipStreamDestroy(side));
	OK(hipEventQuery(event));
	OK(hipEventDestroy(event));
}
END_TEST

START_TEST(a_capture_continues_a_graph_and_takes_a_launch)
{
	unsigned int *cells = words(3);
	hipGraph_t graph = new_graph(), inner = new_graph();
	hipGraphNode_t first = add_word(graph, NULL, &cells[0], 9), node;

	OK(hipGraphAddMemcpyNode1D(&node, inner, NULL, 0, &cells[1], &cells[0],
				   4, hipMemcpyDefault));

	hipGraphExec_t exec = consume(inner);

	OK(hipStreamBeginCaptureToGraph(stream, graph, &first, NULL, 1,
					RELAXED));
	OK(hipGraphLaunch(exec, stream));
	OK(hipGraphExecDestroy(exec));
	OK(hipMemcpyAsync(&cells[2], &cells[1], 4, hipMemcpyDefault, stream));
	ck_assert_ptr_eq(end_capture(), graph);
	run_once(graph);
	ck_assert_uint_eq(cells[2], 9);
}
END_TEST

void add_graph_capture_tests(Suite *suite)
{
	TCase *group = add_group(suite, "capture");

	tcase_add_test(group, batches_are_captured_and_not_run);
	tcase_add_test(group, a_prefetch_is_captured);
	tcase_add_test(group, streams_fork_and_join_by_events);
	tcase_add_test(group, a_capture_continues_a_graph_and_takes_a_launch);
}
