/* Launching and updating executable graphs. */
#include "suite.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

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

void add_graph_launches_tests(Suite *suite)
{
	TCase *group = add_group(suite, "launches");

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
}
