/* HIP's graphs: building, capturing, changing and launching them. */
#include "support.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE 4096
#define RELAXED hipStreamCaptureModeRelaxed

static hipGraph_t new_graph(void)
{
	hipGraph_t graph;

	OK(hipGraphCreate(&graph, 0));
	return graph;
}

static hipGraph_t end_capture(void)
{
	hipGraph_t graph;

	OK(hipStreamEndCapture(stream, &graph));
	return graph;
}

static hipGraphExec_t instantiate(hipGraph_t graph)
{
	hipGraphExec_t exec;

	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	return exec;
}

/* Instantiate @graph and destroy it. */
static hipGraphExec_t consume(hipGraph_t graph)
{
	hipGraphExec_t exec = instantiate(graph);

	OK(hipGraphDestroy(graph));
	return exec;
}

static void run(hipGraphExec_t exec)
{
	OK(hipGraphLaunch(exec, stream));
	OK(hipStreamSynchronize(stream));
}

static void run_once(hipGraph_t graph)
{
	hipGraphExec_t exec = consume(graph);

	run(exec);
	OK(hipGraphExecDestroy(exec));
}

static hipMemsetParams word(void *dst, unsigned int value)
{
	return (hipMemsetParams){ dst, 4, 1, 0, value, 1 };
}

static hipGraphNode_t add_word(hipGraph_t graph, const hipGraphNode_t *after,
			       void *dst, unsigned int value)
{
	hipMemsetParams params = word(dst, value);
	hipGraphNode_t node;

	OK(hipGraphAddMemsetNode(&node, graph, after, after ? 1 : 0, &params));
	return node;
}

static unsigned int *words(size_t count)
{
	return memset(buffer(PINNED, 4 * count, 0), 0, 4 * count);
}

/* ---- Shapes ---- */

#define NODES 40

static struct model {
	hipGraphNode_t node;
	uint64_t before; /* bit i: it follows node i */
	unsigned int *cells;
	bool missed;
} models[NODES];

static uint64_t ancestors(int index)
{
	uint64_t found = models[index].before;

	for (int i = index; i--;)
		if (found >> i & 1)
			found |= models[i].before;
	return found;
}

static void check_ancestors(void *context)
{
	struct model *model = context;
	uint64_t wanted = ancestors(model - models);

	for (int i = 0; i < NODES; i++)
		if (wanted >> i & 1 && models[i].cells && !model->cells[i])
			model->missed = true;
	model->cells[model - models] = 1;
}

/* Each kind but the last two sets the node's cell. */
static void add_random_node(hipGraph_t graph, int i, unsigned int *cells,
			    hipEvent_t event, uint64_t *seed)
{
	hipHostNodeParams host = { check_ancestors, &models[i] };
	hipGraphNode_t *node = &models[i].node;
	hipGraph_t child;

	models[i] = (struct model){ .cells = cells };
	switch (harness_random(seed) % 7) {
	case 0:
		*node = add_word(graph, NULL, &cells[i], 1);
		break;
	case 1:
		OK(hipGraphAddMemcpyNode1D(node, graph, NULL, 0, &cells[i],
					   &cells[NODES], 4, hipMemcpyDefault));
		break;
	case 2:
		child = new_graph();
		add_word(child, NULL, &cells[i], 1);
		add_word(child, NULL, &cells[NODES + 1 + i], 1);
		OK(hipGraphAddChildGraphNode(node, graph, NULL, 0, child));
		OK(hipGraphDestroy(child));
		break;
	case 3:
	case 4:
		OK(hipGraphAddHostNode(node, graph, NULL, 0, &host));
		break;
	case 5:
		models[i].cells = NULL;
		OK(hipGraphAddEmptyNode(node, graph, NULL, 0));
		break;
	default:
		models[i].cells = NULL;
		OK(event ? hipGraphAddEventRecordNode(node, graph, NULL, 0,
						      event)
			 : hipGraphAddEmptyNode(node, graph, NULL, 0));
	}
}

START_TEST(nodes_run_after_their_ancestors_whatever_the_edits)
{
	unsigned int *cells = words(2 * NODES + 1);
	hipGraph_t graph = new_graph(), clone;
	uint64_t seed = _i + 1;
	size_t edges = 0, count;
	hipGraphNode_t copy;
	hipEvent_t event;

	OK(hipEventCreate(&event));
	cells[NODES] = 1;
	/* The last node is made first, so that edges point at older ones. */
	for (int i = NODES; i--;)
		add_random_node(graph, i, cells, _i % 2 ? event : NULL, &seed);
	for (int edit = 0; edit < 3 * NODES; edit++) {
		int to = 1 + harness_random(&seed) % (NODES - 1);
		int from = harness_random(&seed) % to;

		OK((models[to].before >> from & 1 ? hipGraphRemoveDependencies
						  : hipGraphAddDependencies)(
			graph, &models[from].node, &models[to].node, 1));
		models[to].before ^= (uint64_t)1 << from;
	}
	for (int i = 0; i < NODES; i++) {
		if (harness_random(&seed) % 8 >= (unsigned int)_i)
			continue;
		OK(hipGraphDestroyNode(models[i].node));
		models[i] = (struct model){ 0 };
		for (int later = i; later < NODES; later++)
			models[later].before &= ~((uint64_t)1 << i);
	}

	OK(hipGraphClone(&clone, graph));
	for (int i = 0; i < NODES; i++) {
		if (!models[i].node)
			continue;
		OK(hipGraphNodeFindInClone(&copy, models[i].node, clone));
		OK(hipGraphNodeGetDependencies(copy, NULL, &count));
		ck_assert_uint_eq(count,
				  __builtin_popcountll(models[i].before));
		edges += count;
	}
	OK(hipGraphGetEdges(clone, NULL, NULL, &count));
	ck_assert_uint_eq(count, edges);
	OK(hipGraphDestroy(graph));
	run_once(clone);
	for (int i = 0; i < NODES; i++) {
		ck_assert(!models[i].missed);
		ck_assert_uint_eq(cells[i], !!models[i].cells);
	}
	OK(hipEventDestroy(event));
}
END_TEST

START_TEST(a_refused_edit_changes_nothing)
{
	hipGraph_t graph = new_graph(), other = new_graph();
	unsigned int *cell = words(1);
	hipGraphNode_t a = add_word(graph, NULL, cell, 1),
		       b = add_word(graph, &a, cell, 2);
	hipGraphNode_t c = add_word(graph, &b, cell, 3), added;
	hipGraphNode_t foreign = add_word(other, NULL, cell, 4);
	hipGraphExec_t exec;
	char log[64];
	size_t count;

	INVALID(hipGraphAddEmptyNode(&added, graph, (hipGraphNode_t[]){ a, a },
				     2));
	INVALID(hipGraphAddEmptyNode(&added, graph,
				     (hipGraphNode_t[]){ a, foreign }, 2));
	INVALID(hipGraphAddDependencies(graph, (hipGraphNode_t[]){ a, a },
					(hipGraphNode_t[]){ c, b }, 2));
	INVALID(hipGraphRemoveDependencies(graph, (hipGraphNode_t[]){ a, a },
					   (hipGraphNode_t[]){ b, c }, 2));
	OK(hipGraphGetNodes(graph, NULL, &count));
	ck_assert_uint_eq(count, 3);
	OK(hipGraphGetEdges(graph, NULL, NULL, &count));
	ck_assert_uint_eq(count, 2);

	OK(hipGraphAddDependencies(graph, &c, &a, 1));
	INVALID(hipGraphInstantiate(&exec, graph, NULL, log, sizeof(log)));
	ck_assert_ptr_nonnull(strstr(log, "cycle"));
	OK(hipGraphRemoveDependencies(graph, &c, &a, 1));
	run_once(graph);
	ck_assert_uint_eq(*cell, 3);
	INVALID(hipGraphDestroyNode(a));
	OK(hipGraphDestroy(other));
}
END_TEST

START_TEST(a_copy_node_is_checked_as_a_3d_copy_is)
{
	char *dst = buffer(DEVICE, SIZE, 0), *src = buffer(PINNED, SIZE, 1);
	const hipMemcpy3DParms good = {
		.srcPtr = { src, 64, 64, 8 },
		.dstPtr = { dst, 64, 64, 8 },
		.extent = { 64, 8, 8 },
		.kind = hipMemcpyHostToDevice,
	};
	hipMemcpy3DParms bad[] = { good, good, good, good, good }, got;
	hipGraph_t graph = new_graph();
	hipGraphNode_t node;

	bad[0].extent.depth++;
	bad[1].dstPtr.pitch--;
	bad[2].srcPos.x++;
	bad[3].kind = 77;
	bad[4].srcPtr.ptr = NULL;
	for (size_t i = 0; i < COUNT(bad); i++) {
		hipError_t error = hipMemcpy3D(&bad[i]);

		ck_assert_int_ne(error, hipSuccess);
		EXPECT(hipGraphAddMemcpyNode(&node, graph, NULL, 0, &bad[i]),
		       error);
	}
	OK(hipGraphAddMemcpyNode(&node, graph, NULL, 0, &good));
	OK(hipGraphMemcpyNodeGetParams(node, &got));
	ck_assert_uint_eq(got.extent.depth, 8);
	ck_assert(holds(dst, SIZE, 0));
	run_once(graph);
	ck_assert(holds(dst, SIZE, 1));
}
END_TEST

START_TEST(children_nest_to_a_limit)
{
	hipGraph_t top = new_graph(), empty = new_graph(), inner = top;
	unsigned int *cell = words(1);
	hipGraphNode_t node;

	for (int depth = 0; depth < 1024; depth++) {
		OK(hipGraphAddChildGraphNode(&node, inner, NULL, 0, empty));
		OK(hipGraphChildGraphNodeGetGraph(node, &inner));
	}
	INVALID(hipGraphAddChildGraphNode(&node, inner, NULL, 0, empty));
	INVALID(hipGraphDestroy(inner));
	add_word(inner, NULL, cell, 7);
	run_once(top);
	ck_assert_uint_eq(*cell, 7);
	OK(hipGraphDestroy(empty));
}
END_TEST

START_TEST(dot_shows_every_node_and_edge)
{
	char path[] = "/tmp/kfdrt-dot-XXXXXX", text[4096] = "";
	hipGraph_t graph = new_graph();
	hipGraphNode_t fill = add_word(graph, NULL, words(1), 0xabc), copy;
	int fd = mkstemp(path);

	OK(hipGraphAddMemcpyNode1D(&copy, graph, &fill, 1, buffer(DEVICE, 8, 0),
				   words(2), 8, hipMemcpyDefault));
	OK(hipGraphDebugDotPrint(graph, path, hipGraphDebugDotFlagsVerbose));
	ck_assert_int_gt(read(fd, text, sizeof(text) - 1), 0);
	close(fd);
	unlink(path);
	ck_assert_ptr_nonnull(strstr(text, "\" -> \"graph_"));
	ck_assert_ptr_nonnull(strstr(text, "MEMSET\\n0xabc"));
	ck_assert_ptr_nonnull(strstr(text, "MEMCPY\\nHtoD, 8 x 1 x 1 bytes"));
	EXPECT(hipGraphDebugDotPrint(graph, "/dev/full", 0),
	       hipErrorOperatingSystem);
	OK(hipGraphDestroy(graph));
}
END_TEST

/* ---- Capture ---- */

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

/* ---- Launching ---- */

static hipGraph_t capture_fills(unsigned int *cells, int count)
{
	OK(hipStreamBeginCapture(stream, RELAXED));
	for (int i = 0; i < count; i++)
		if (hipMemsetD32Async(&cells[i], i, 1, stream))
			ck_abort_msg("%s", kfdrt_hip_last_error());
	return end_capture();
}

START_TEST(a_warm_launch_is_one_doorbell)
{
	unsigned int *cells = (unsigned int *)buffer(DEVICE, 4 * 128, 0), last;
	hipGraphExec_t exec = consume(capture_fills(cells, 128));

	run(exec);

	struct kfdrt_counters before = counters();

	OK(hipGraphLaunch(exec, stream));
	ck_assert_uint_eq(counters().doorbells - before.doorbells, 1);
	ck_assert_uint_eq(counters().ioctls, before.ioctls);
	OK(hipStreamSynchronize(stream));
	read_back(&last, &cells[127], sizeof(last));
	ck_assert_uint_eq(last, 127);
	OK(hipGraphExecDestroy(exec));
}
END_TEST

START_TEST(a_large_graph_is_changed_node_by_node)
{
	static hipGraphNode_t nodes[30000];
	unsigned int *cells = words(COUNT(nodes));
	hipGraph_t graph = capture_fills(cells, COUNT(nodes));
	hipGraphExec_t exec = instantiate(graph);
	size_t count = COUNT(nodes);

	OK(hipGraphGetNodes(graph, nodes, &count));
	for (size_t i = 0; i < count; i++)
		OK(hipGraphNodeSetEnabled(exec, nodes[i], i % 1000 == 1));
	OK(hipGraphDestroy(graph));
	run(exec);
	for (size_t i = 0; i < COUNT(nodes); i++)
		if (cells[i] != (i % 1000 == 1 ? i : 0))
			ck_abort_msg("cell %zu holds %u", i, cells[i]);
	OK(hipGraphExecDestroy(exec));
}
END_TEST

START_TEST(event_nodes_tie_a_launch_to_other_streams)
{
	unsigned int *cells = words(3);
	hipEvent_t in, start, out;
	hipStream_t other;
	float elapsed;

	OK(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
	OK(hipEventCreate(&in));
	OK(hipEventCreate(&start));
	OK(hipEventCreate(&out));
	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipEventRecordWithFlags(start, stream, hipEventRecordExternal));
	OK(hipStreamWaitEvent(stream, in, hipEventWaitExternal));
	OK(hipMemcpyAsync(&cells[1], &cells[0], 4, hipMemcpyDefault, stream));
	OK(hipEventRecordWithFlags(out, stream, hipEventRecordExternal));

	hipGraphExec_t exec = consume(end_capture());

	stall(other);
	OK(hipStreamWriteValue32(other, &cells[0], 3, 0));
	OK(hipEventRecord(in, other));
	OK(hipGraphLaunch(exec, stream));
	OK(hipEventSynchronize(start));
	EXPECT(hipEventQuery(out), hipErrorNotReady);
	release();
	OK(hipEventSynchronize(out));
	ck_assert_uint_eq(cells[1], 3);
	OK(hipEventElapsedTime(&elapsed, start, out));
	ck_assert(elapsed >= 0);

	OK(hipEventDestroy(in));
	EXPECT(hipGraphLaunch(exec, stream), hipErrorInvalidHandle);
	OK(hipGraphExecDestroy(exec));
	OK(hipEventDestroy(start));
	OK(hipEventDestroy(out));
	OK(hipStreamDestroy(other));
}
END_TEST

START_TEST(a_change_reaches_only_later_launches)
{
	unsigned int *cells = words(4), enabled;
	hipGraph_t graph = new_graph(), other = new_graph();
	hipGraphNode_t a = add_word(graph, NULL, &cells[0], 1), culprit;
	hipGraphNode_t b = add_word(graph, &a, &cells[1], 1);
	hipGraphExec_t exec = instantiate(graph);
	hipMemsetParams params = word(&cells[0], 2);
	hipGraphExecUpdateResult result;

	stall(stream);
	OK(hipGraphLaunch(exec, stream));
	params.dst = &cells[2];
	OK(hipGraphExecMemsetNodeSetParams(exec, a, &params));
	OK(hipGraphNodeSetEnabled(exec, b, 0));
	release();
	OK(hipStreamSynchronize(stream));
	ck_assert(cells[0] == 1 && cells[1] == 1 && !cells[2]);

	/* A refused update leaves even the nodes before the culprit alone. */
	cells[0] = cells[1] = 0;
	a = add_word(other, NULL, &cells[3], 4);

	hipGraphNode_t second = add_word(other, NULL, &cells[1], 4);

	EXPECT(hipGraphExecUpdate(exec, other, &culprit, &result),
	       hipErrorGraphExecUpdateFailure);
	ck_assert_int_eq(result, hipGraphExecUpdateErrorTopologyChanged);
	ck_assert_ptr_eq(culprit, second);
	run(exec);
	ck_assert(!cells[0] && !cells[1] && cells[2] == 2 && !cells[3]);

	OK(hipGraphAddDependencies(other, &a, &second, 1));
	OK(hipGraphExecUpdate(exec, other, &culprit, &result));
	OK(hipGraphDestroy(other));
	OK(hipGraphNodeGetEnabled(exec, b, &enabled));
	run(exec);
	ck_assert(!enabled && !cells[1] && cells[3] == 4);
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
}
END_TEST

START_TEST(a_launch_needs_its_memory_and_finds_it_again)
{
	char *memory = buffer(PAGEABLE, SIZE, 0),
	     *src = buffer(DEVICE, SIZE, 1);

	OK(hipHostRegister(memory, SIZE, 0));
	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipMemcpyAsync(memory, src, SIZE, hipMemcpyDefault, stream));

	hipGraphExec_t exec = consume(end_capture());

	OK(hipHostUnregister(memory));
	INVALID(hipGraphLaunch(exec, stream));
	OK(hipHostRegister(memory, SIZE, 0));
	run(exec);
	ck_assert(holds(memory, SIZE, 1));
	OK(hipHostUnregister(memory));
	OK(hipGraphExecDestroy(exec));
}
END_TEST

/* vLLM sleeps by unmapping its memory, and keeps its graphs meanwhile. */
START_TEST(a_graph_outlasts_a_sleep)
{
	const hipMemAllocationProp prop = {
		.type = hipMemAllocationTypePinned,
		.location = { hipMemLocationTypeDevice, 0 }
	};
	const hipMemAccessDesc access = { prop.location,
					  hipMemAccessFlagsProtReadWrite };
	hipMemGenericAllocationHandle_t backing;
	unsigned int *cell = words(1);
	hipGraphExec_t exec = NULL;
	void *memory;

	OK(hipMemAddressReserve(&memory, SIZE, 0, NULL, 0));
	for (int wake = 0; wake < 3; wake++) {
		OK(hipMemCreate(&backing, SIZE, &prop, 0));
		OK(hipMemMap(memory, SIZE, 0, backing, 0));
		OK(hipMemSetAccess(memory, SIZE, &access, 1));
		if (!exec) {
			OK(hipStreamBeginCapture(stream, RELAXED));
			OK(hipMemsetD32Async(memory, 6, 1, stream));
			OK(hipMemcpyAsync(cell, memory, 4, hipMemcpyDefault,
					  stream));
			exec = consume(end_capture());
		}
		*cell = 0;
		run(exec);
		ck_assert_uint_eq(*cell, 6);
		OK(hipMemUnmap(memory, SIZE));
		OK(hipMemRelease(backing));
		if (wake)
			INVALID(hipGraphLaunch(exec, stream));
	}
	OK(hipGraphExecDestroy(exec));
	OK(hipMemAddressFree(memory, SIZE));
}
END_TEST

static void count_call(void *calls)
{
	++*(_Atomic int *)calls;
}

START_TEST(a_user_object_outlasts_pending_launches)
{
	hipGraph_t graph = new_graph();
	hipUserObject_t object;
	_Atomic int calls = 0;

	add_word(graph, NULL, words(1), 1);
	OK(hipUserObjectCreate(&object, &calls, count_call, 1,
			       hipUserObjectNoDestructorSync));
	OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));

	hipGraphExec_t exec = consume(graph);

	stall(stream);
	OK(hipGraphLaunch(exec, stream));
	OK(hipGraphExecDestroy(exec));
	ck_assert_int_eq(calls, 0);
	release();
	OK(hipDeviceSynchronize());
	ck_assert_int_eq(calls, 1);
}
END_TEST

START_TEST(an_update_drops_the_user_objects_that_it_replaces)
{
	hipGraphExecUpdateResult result;
	unsigned int *cell = words(1);
	hipGraphExec_t exec = NULL;
	hipGraphNode_t culprit;
	hipUserObject_t object;
	_Atomic int calls = 0;

	stall(stream);
	for (int i = 0; i < 3; i++) {
		hipGraph_t graph = new_graph();

		add_word(graph, NULL, cell, 1);
		OK(hipUserObjectCreate(&object, &calls, count_call, 1,
				       hipUserObjectNoDestructorSync));
		OK(hipGraphRetainUserObject(graph, object, 1,
					    hipGraphUserObjectMove));
		if (exec)
			OK(hipGraphExecUpdate(exec, graph, &culprit, &result));
		else
			exec = instantiate(graph);
		OK(hipGraphDestroy(graph));
		OK(hipGraphLaunch(exec, stream));
	}
	ck_assert_int_eq(calls, 0);
	release();
	OK(hipDeviceSynchronize());
	ck_assert_int_eq(calls, 2);
	OK(hipGraphExecDestroy(exec));
	ck_assert_int_eq(calls, 3);
}
END_TEST

START_TEST(a_child_process_knows_no_graph_of_its_parent)
{
	hipGraph_t graph = new_graph();
	hipGraphExec_t exec = instantiate(graph);
	unsigned long long flags;
	size_t count;
	int status;

	if (!fork())
		_exit(hipGraphGetNodes(graph, NULL, &count) !=
			      hipErrorInvalidValue ||
		      hipGraphExecGetFlags(exec, &flags) !=
			      hipErrorInvalidValue);
	ck_assert_int_gt(wait(&status), 0);
	ck_assert_int_eq(status, 0);
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
}
END_TEST

/* ---- Memory nodes ---- */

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

#ifdef HAVE_HIP_CC

/* This is how llama.cpp changes one argument for each token. */
START_TEST(a_kernel_takes_new_arguments_until_it_is_unloaded)
{
	int *in = (int *)words(64),
	    *outs[] = { (int *)words(64), (int *)words(64) };
	hipGraphExecUpdateResult result;
	hipGraphNode_t node, culprit;
	hipKernelNodeParams params;
	hipFunction_t function;
	hipModule_t module;
	size_t count = 1;
	int factor = 3;
	char tag = 0;

	in[5] = 7;
	OK(hipModuleLoad(&module, TOP_BUILDDIR "/tests/hip/program.hsaco"));
	OK(hipModuleGetFunction(&function, module, "scale"));
	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, stream,
				 (void *[]){ &outs[0], &tag, &in, &factor },
				 NULL));
	factor = 0;

	hipGraph_t graph = end_capture();
	hipGraphExec_t exec = instantiate(graph);

	run(exec);

	int offset = outs[0][0];

	ck_assert_int_eq(outs[0][5] - offset, 21);
	OK(hipGraphGetNodes(graph, &node, &count));
	OK(hipGraphKernelNodeGetParams(node, &params));
	ck_assert_ptr_eq(params.func, function);
	for (int i = 0; i < 2; i++) {
		params.kernelParams[0] = &outs[i];
		*(int *)params.kernelParams[3] = 10 + i;
		OK(hipGraphKernelNodeSetParams(node, &params));
		OK(hipGraphExecUpdate(exec, graph, &culprit, &result));
		run(exec);
		ck_assert_int_eq(outs[i][5] - offset, 70 + 7 * i);
	}
	OK(hipModuleUnload(module));
	EXPECT(hipGraphLaunch(exec, stream), hipErrorInvalidDeviceFunction);
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
}
END_TEST

START_TEST(new_arguments_leave_a_partial_block_partial)
{
	int *in = (int *)words(64), *out = (int *)words(64), factor = 0;
	hipKernelNodeParams params;
	hipFunction_t function;
	hipGraphNode_t node;
	hipModule_t module;
	size_t count = 1;
	char tag = 0;

	OK(hipModuleLoad(&module, TOP_BUILDDIR "/tests/hip/program.hsaco"));
	OK(hipModuleGetFunction(&function, module, "scale"));
	OK(hipStreamBeginCapture(stream, RELAXED));
	OK(hipExtModuleLaunchKernel(function, 10, 1, 1, 64, 1, 1, 0, stream,
				    (void *[]){ &in, &tag, &in, &factor }, NULL,
				    NULL, NULL, 0));

	hipGraph_t graph = end_capture();

	OK(hipGraphGetNodes(graph, &node, &count));
	OK(hipGraphKernelNodeGetParams(node, &params));
	params.kernelParams[0] = &out;
	OK(hipGraphKernelNodeSetParams(node, &params));
	run_once(graph);
	ck_assert_int_ne(out[9], 0);
	ck_assert_int_eq(out[10], 0);
	OK(hipModuleUnload(module));
}
END_TEST

#endif

static Suite *make_suite(void)
{
	Suite *suite = suite_create("hip graphs");
	TCase *group = add_group(suite, "shapes");

	tcase_add_loop_test(group,
			    nodes_run_after_their_ancestors_whatever_the_edits,
			    0, 6);
	tcase_add_test(group, a_refused_edit_changes_nothing);
	tcase_add_test(group, a_copy_node_is_checked_as_a_3d_copy_is);
	tcase_add_test(group, children_nest_to_a_limit);
	tcase_add_test(group, dot_shows_every_node_and_edge);

	group = add_group(suite, "capture");
	tcase_add_test(group, batches_are_captured_and_not_run);
	tcase_add_test(group, a_prefetch_is_captured);
	tcase_add_test(group, streams_fork_and_join_by_events);
	tcase_add_test(group, a_capture_continues_a_graph_and_takes_a_launch);

	group = add_group(suite, "launches");
	tcase_add_test(group, a_warm_launch_is_one_doorbell);
	tcase_add_test(group, a_large_graph_is_changed_node_by_node);
	tcase_add_test(group, event_nodes_tie_a_launch_to_other_streams);
	tcase_add_test(group, a_change_reaches_only_later_launches);
	tcase_add_test(group, a_launch_needs_its_memory_and_finds_it_again);
	tcase_add_test(group, a_graph_outlasts_a_sleep);
	tcase_add_test(group, a_user_object_outlasts_pending_launches);
	tcase_add_test(group,
		       an_update_drops_the_user_objects_that_it_replaces);
	tcase_add_test(group, a_child_process_knows_no_graph_of_its_parent);
#ifdef HAVE_HIP_CC
	tcase_add_test(group,
		       a_kernel_takes_new_arguments_until_it_is_unloaded);
	tcase_add_test(group, new_arguments_leave_a_partial_block_partial);
#endif

	group = add_group(suite, "memory");
	tcase_add_test(group, allocations_share_memory_until_a_trim);
	tcase_add_test(group, a_live_allocation_keeps_its_memory_to_itself);
	tcase_add_test(group, a_capture_names_what_a_node_allocates);
	if (harness_simulated())
		tcase_add_test(group,
			       destroyed_graphs_give_way_when_memory_is_full);
	tcase_add_test(group, allocations_on_parallel_branches_do_not_share);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --xnack",
		"--board mi300x --gpus 2 --hostile 1",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
