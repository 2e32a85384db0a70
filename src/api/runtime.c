/* Opening GPUs, the last close, and giving memory back in between. */
#include "api/device/timestamp.h"
#include "api/device/trace.h"
#include "api/device/workers.h"
#include "api/memory/region.h"
#include "api/mempool.h"
#include "api/stream/stream.h"
#include "base/fork.h"
#include "queues/scratch.h"

#include <stdlib.h>

static pthread_mutex_t lock KFDRT_PER_PROCESS;
static unsigned int opens KFDRT_PER_PROCESS;

static void trim(bool all)
{
	KFDRT_KEEP_OPEN;

	if (kfdrt_is_shut() || !kfdrt_open_gpus())
		return;
	if (all) {
		/* This goes first, since it waits only for the ticks that it
		 * closes itself. */
		kfdrt_scratch_trim();
		kfdrt_streams_end_runs();
		kfdrt_mempools_trim();
	}
	kfdrt_streams_trim();
	kfdrt_schedules_sweep(true);
	kfdrt_chunks_trim(all);
}

void kfdrt_trim(void)
{
	trim(true);
}

static void trim_when_idle(void)
{
	trim(false);
}

/* The last close. It stops calls and threads first, then queues, and only then
 * frees their memory. */
static void close_everything(void)
{
	kfdrt_handles_shut(kfdrt_streams_alert);
	kfdrt_workers_close();
	kfdrt_streams_stop();
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		if (kfdrt_devices[i])
			kfdrt_pools_close(&kfdrt_devices[i]->pools);
	kfdrt_streams_close();
	kfdrt_objects_close();
	kfdrt_schedules_sweep(true);
	kfdrt_timestamps_close();
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		struct kfdrt_device *device = kfdrt_devices[i];

		if (!device)
			continue;
		kfdrt_devices[i] = NULL;
		kfdrt_device_unload_code(device);
		free(device);
	}
	kfdrt_signals_close();
	kfdrt_trace_close();
	kfdrt_memory_close();
	kfdrt_kfd_close();
	kfdrt_handles_closed();
}

static int create_device(int index)
{
	struct kfdrt_device *device = calloc(1, sizeof(*device));
	int error;

	if (!device)
		return kfdrt_fail_memory();
	device->generation = kfdrt_generation;
	error = kfdrt_gpu_open(index, &device->gpu);
	if (!error)
		error = kfdrt_profile_load(device->gpu, &device->profile);
	if (!error)
		error = kfdrt_memory_attach(device->gpu);
	if (error) {
		free(device);
		return error;
	}
	kfdrt_pools_init(&device->pools, device->gpu, false);
	kfdrt_devices[index] = device;
	return 0;
}

static int open_locked(int index, kfdrt_device **device)
{
	int error = kfdrt_handles_open();

	if (!error && !opens) {
		kfdrt_workers_open(trim_when_idle);
		error = kfdrt_trace_open();
	}
	if (!error && !kfdrt_devices[index])
		error = create_device(index);
	if (error) {
		if (!opens) {
			kfdrt_trace_close();
			kfdrt_memory_close();
			kfdrt_kfd_close();
		}
		return error;
	}
	*device = kfdrt_devices[index];
	(*device)->opens++;
	opens++;
	return 0;
}

int kfdrt_open(int index, kfdrt_device **device)
{
	KFDRT_NO_CANCEL;
	int error = kfdrt_options_load();

	if (error)
		return error;
	if (!device)
		return kfdrt_fail_null("device");
	if (index < 0 || index >= KFDRT_MAX_DEVICES)
		return kfdrt_fail(-ENODEV, "there is no GPU %d", index);
	/* A close may hold the lock while it waits for the host function that
	 * is calling us. */
	if (kfdrt_in_host_function() && kfdrt_is_shut())
		return kfdrt_fail_shut();
	kfdrt_lock(&lock, LOCK_OPEN);
	error = open_locked(index, device);
	kfdrt_unlock(&lock);
	return error;
}

void kfdrt_close(kfdrt_device *device)
{
	KFDRT_NO_CANCEL;

	if (!device || kfdrt_is_shut())
		return;
	kfdrt_lock(&lock, LOCK_OPEN);
	/* A host function cannot make the last close, which would wait for its
	 * own thread to stop. */
	if (kfdrt_is_live(device) && device->opens &&
	    (opens > 1 || !kfdrt_in_host_function())) {
		device->opens--;
		if (!--opens)
			close_everything();
	}
	kfdrt_unlock(&lock);
}
