/* Starting afresh: after hipDeviceReset(), and in the child of a fork. */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/dag/memory.h"
#include "hip/memory/array.h"
#include "hip/memory/pool.h"
#include "hip/memory/tag.h"
#include "hip/module/managed.h"
#include "hip/module/module.h"
#include "hip/module/registry.h"
#include "hip/stream/capture.h"
#include "hip/stream/stream.h"

#include <stdio.h>

/* A reset goes on after a failure, and then reports the first. */
struct failure {
	hipError_t error;
	char cause[sizeof(hip_thread.workspace->cause)];
};

static void keep_first(struct failure *first, hipError_t error)
{
	if (first->error || !error)
		return;
	first->error = error;
	snprintf(first->cause, sizeof(first->cause), "%s",
		 kfdrt_hip_last_error());
}

hipError_t hipDeviceReset(void)
{
	int index = hip_thread.device;
	struct hip_device *device = hip_device_if_open(index);
	struct failure first = { 0 };

	if (!device)
		return hipSetDeviceFlags(hipDeviceScheduleAuto);

	/* This is the only point at which the thread can be cancelled. */
	int result = kfdrt_device_wait(device->native, KFDRT_FOREVER);

	if (result == -EDEADLK)
		return hip_result(result);
	keep_first(&first, hip_result(result));

	hip_streams_reset(index);
	keep_first(&first, hip_modules_reset(index));
	hip_registry_reset(index);
	keep_first(&first, hip_arrays_reset(index));
	keep_first(&first, hip_graph_memory_reset(index));
	keep_first(&first, hip_result(kfdrt_release_tagged(
				   hip_tag(index, 0), HIP_TAG_OWNER_MASK)));
	hip_pools_reset(index);
	device->enabled_peers = 0;
	keep_first(&first, hipSetDeviceFlags(hipDeviceScheduleAuto));
	kfdrt_trim();
	return first.error ? hip_fail(first.error, "%s", first.cause)
			   : hipSuccess;
}

/*
 * The parent's objects stand for queues and mappings that the child lacks, so
 * they are dropped, not destroyed. The child's first call opens a GPU anew.
 */
static void forget_parent(void)
{
	hip_handles_forget();
	hip_devices_forget();
	hip_captures_forget();
	hip_streams_forget();
	hip_managed_forget();
	hip_registry_forget();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}
