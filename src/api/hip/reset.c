/* Starting afresh: after hipDeviceReset(), and in the child of a fork. */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/copy/pageable.h"
#include "hip/memory/array.h"
#include "hip/memory/memory.h"
#include "hip/module/module.h"
#include "hip/module/registry.h"
#include "hip/stream/capture.h"
#include "hip/stream/stream.h"

hipError_t hipDeviceReset(void)
{
	int index = hip_thread.device;
	struct hip_device *device = hip_device_if_open(index);

	if (!device)
		return hipSetDeviceFlags(hipDeviceScheduleAuto);

	/* A fault is reported, but does not keep the memory from being freed.
	 */
	hipError_t error =
		hip_result(kfdrt_device_wait(device->native, KFDRT_FOREVER));

	hip_streams_reset(index);
	hip_modules_reset(index);
	hip_registry_reset(index);
	hip_arrays_reset(index);
	hip_memory_reset(index);
	device->enabled_peers = 0;
	return error ? error : hipSetDeviceFlags(hipDeviceScheduleAuto);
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
	hip_memory_forget();
	hip_pageable_forget();
	hip_registry_forget();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}
