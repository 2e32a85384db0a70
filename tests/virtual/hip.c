/* HIP's virtual memory and IPC calls, as vLLM, PyTorch and MPI make them. */
#include "hip/support.h"

#include <sys/wait.h>
#include <unistd.h>

#define BYTES ((size_t)64 << 10)

static const hipMemAllocationProp on_device = {
	.type = hipMemAllocationTypePinned,
	.requestedHandleTypes = hipMemHandleTypePosixFileDescriptor,
	.location = { hipMemLocationTypeDevice, 0 },
	.allocFlags.gpuDirectRDMACapable = 1,
};

static void map(void *at, hipMemGenericAllocationHandle_t handle)
{
	const hipMemAccessDesc access = { on_device.location,
					  hipMemAccessFlagsProtReadWrite };

	OK(hipMemMap(at, BYTES, 0, handle, 0));
	OK(hipMemSetAccess(at, BYTES, &access, 1));
	OK(hipMemRelease(handle));
}

static char *wake(void *hint, int chunks)
{
	hipMemGenericAllocationHandle_t handle;
	char *start;

	OK(hipMemAddressReserve((void **)&start, chunks * BYTES, 0, hint, 0));
	for (int i = 0; i < chunks; i++) {
		OK(hipMemCreate(&handle, BYTES, &on_device, 0));
		map(start + i * BYTES, handle);
	}
	return start;
}

START_TEST(a_graph_replays_after_a_sleep)
{
	char *start = wake(NULL, 2), *out = buffer(PINNED, 2 * BYTES, 0);
	hipGraphExec_t exec;
	hipGraph_t graph;

	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	OK(hipMemcpyAsync(out, start, 2 * BYTES, hipMemcpyDefault, stream));
	OK(hipStreamEndCapture(stream, &graph));
	OK(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
	for (int round = 1; round <= 3; round++) {
		OK(hipMemcpy(start, buffer(PAGEABLE, 2 * BYTES, round),
			     2 * BYTES, hipMemcpyHostToDevice));
		OK(hipGraphLaunch(exec, stream));
		OK(hipStreamSynchronize(stream));
		ck_assert(holds(out, 2 * BYTES, round));

		OK(hipMemUnmap(start, 2 * BYTES));
		OK(hipMemAddressFree(start, 2 * BYTES));
		if (round == 2)
			INVALID(hipGraphLaunch(exec, stream));
		ck_assert_ptr_eq(wake(start, 2), start);
	}
	OK(hipGraphExecDestroy(exec));
	OK(hipGraphDestroy(graph));
}
END_TEST

/* The import is given the descriptor, or its address. */
START_TEST(a_handle_keeps_its_properties_and_can_be_exported)
{
	hipMemGenericAllocationHandle_t handle, imported;
	char *start = wake(NULL, 1), *alias;
	hipMemAllocationProp properties;
	int fd;

	OK(hipMemRetainAllocationHandle(&handle, start + 1));
	OK(hipMemGetAllocationPropertiesFromHandle(&properties, handle));
	ck_assert(properties.type == on_device.type &&
		  properties.requestedHandleTypes ==
			  on_device.requestedHandleTypes &&
		  properties.location.type == hipMemLocationTypeDevice &&
		  properties.allocFlags.gpuDirectRDMACapable);
	OK(hipMemExportToShareableHandle(&fd, handle,
					 on_device.requestedHandleTypes, 0));
	OK(hipMemRelease(handle));
	INVALID(hipMemRelease(handle));
	INVALID(hipMemImportFromShareableHandle(
		&imported, (void *)(intptr_t)-1,
		on_device.requestedHandleTypes));
	OK(hipMemImportFromShareableHandle(&imported,
					   _i ? &fd : (void *)(intptr_t)fd,
					   on_device.requestedHandleTypes));
	close(fd);
	OK(hipMemAddressReserve((void **)&alias, BYTES, 0, NULL, 0));
	map(alias, imported);
	OK(hipMemcpy(start, buffer(PAGEABLE, BYTES, 1), BYTES,
		     hipMemcpyDefault));
	ck_assert(holds(alias, BYTES, 1));
	INVALID(hipFree(alias));
	INVALID(hipIpcGetMemHandle(&(hipIpcMemHandle_t){ { 0 } }, alias));
}
END_TEST

START_TEST(a_range_that_does_not_start_its_dma_buf_is_refused)
{
	char *memory = buffer(DEVICE, 16 * BYTES, 0);
	int fd;

	OK(hipMemGetHandleForAddressRange(&fd, memory, BYTES,
					  hipMemRangeHandleTypeDmaBufFd, 0));
	ck_assert_int_eq(lseek(fd, 0, SEEK_END), 16 * BYTES);
	close(fd);
	EXPECT(hipMemGetHandleForAddressRange(&fd, memory + BYTES, BYTES,
					      hipMemRangeHandleTypeDmaBufFd, 0),
	       hipErrorNotSupported);
}
END_TEST

static void import(hipIpcMemHandle_t memory, hipIpcMemHandle_t stale,
		   hipIpcEventHandle_t ready)
{
	const unsigned int flags = hipIpcMemLazyEnablePeerAccess;
	void *pointer, *again;
	hipEvent_t event;

	EXPECT(hipIpcOpenMemHandle(&pointer, stale, flags),
	       hipErrorInvalidDevicePointer);
	stale.reserved[20] ^= 1;
	INVALID(hipIpcOpenMemHandle(&pointer, stale, flags));
	OK(hipIpcOpenEventHandle(&event, ready));
	OK(hipIpcOpenMemHandle(&pointer, memory, flags));
	OK(hipIpcOpenMemHandle(&again, memory, flags));
	ck_assert_ptr_eq(pointer, again);
	OK(hipIpcCloseMemHandle(again));
	OK(hipStreamWaitEvent(NULL, event, 0));
	ck_assert(holds(pointer, 1000, 2));
	OK(hipEventDestroy(event));
	OK(hipDeviceReset());
	INVALID(hipIpcCloseMemHandle(pointer));
}

START_TEST(another_process_opens_memory_and_an_event)
{
	char *memory = buffer(DEVICE, 1000, 1);
	hipIpcMemHandle_t handle, stale;
	hipIpcEventHandle_t ready;
	hipEvent_t event;
	void *freed;
	pid_t child;
	int status;

	if (!CHILD_CAN_USE_GPU)
		harness_skip("ThreadSanitizer lets no child start a thread");
	OK(hipMalloc(&freed, 8));
	OK(hipIpcGetMemHandle(&stale, freed));
	OK(hipFree(freed));
	OK(hipIpcGetMemHandle(&handle, memory));
	OK(hipEventCreateWithFlags(&event, hipEventInterprocess |
						   hipEventDisableTiming));
	OK(hipIpcGetEventHandle(&ready, event));
	EXPECT(hipIpcOpenMemHandle(&freed, handle,
				   hipIpcMemLazyEnablePeerAccess),
	       hipErrorInvalidContext);
	OK(hipMemcpyAsync(memory, buffer(PINNED, 1000, 2), 1000,
			  hipMemcpyDefault, stream));
	OK(hipEventRecord(event, stream));
	child = fork();
	if (!child) {
		import(handle, stale, ready);
		_exit(0);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	OK(hipEventDestroy(event));
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("virtual-hip");
	TCase *tests = add_group(suite, "virtual");

	tcase_add_test(tests, a_graph_replays_after_a_sleep);
	tcase_add_loop_test(
		tests, a_handle_keeps_its_properties_and_can_be_exported, 0, 2);
	tcase_add_test(tests,
		       a_range_that_does_not_start_its_dma_buf_is_refused);
	tcase_add_test(tests, another_process_opens_memory_and_an_event);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300x --hostile 3",
						NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
