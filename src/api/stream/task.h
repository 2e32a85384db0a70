/* What the memory calls need of devices and streams. */
#ifndef KFDRT_API_STREAM_TASK_H
#define KFDRT_API_STREAM_TASK_H

#include "api/kfdrt.h"
#include "kfd/gpu.h"

/* Check a user's handle, for NULL and for a fork, and give its GPU. */
int kfdrt_device_gpu(const kfdrt_device *device, struct kfdrt_gpu **gpu);
int kfdrt_stream_gpu(const kfdrt_stream *stream, struct kfdrt_gpu **gpu);

struct kfdrt_task {
	const char *what; /* a literal, for timelines */
	/* An error and its cause reach the stream's next wait. */
	int (*run)(void *payload);
	const void *payload; /* copied */
	size_t payload_size;
	const uint32_t *slots; /* of the regions that it touches */
	size_t slot_count;
	bool foreign; /* it is a user's code, which may block */
};

/* Run a task on the stream's thread, in stream order. */
int kfdrt_stream_task(kfdrt_stream *stream, const struct kfdrt_task *task);

/*
 * Wait for the work that can touch a region which has just left the address
 * map, and spoil the prepared batches that use it. Hold no lock. @unseen says
 * whether kernels and indirect copies can touch it too.
 *
 * Return: 0 once nothing will touch it, because the work is done or its GPU has
 * stopped for good. Otherwise an error, and the region has to stay.
 */
int kfdrt_wait_for_users(uint32_t slot, bool unseen);

#endif
