/* Events. They serve any device, and outlast a reset. */
#ifndef KFDRT_HIP_EVENT_H
#define KFDRT_HIP_EVENT_H

#include "hip/stream/stream.h"

struct hip_event {
	kfdrt_event *native;
	bool timed;
	/*
	 * The stream that it was last recorded on, or NULL. That may have been
	 * destroyed, so only compare the pointer.
	 */
	const struct hip_stream *_Atomic stream;
};

hipError_t hip_event_find(hipEvent_t handle, struct hip_event **event);

/* Make a handle for an event that is not timed. On failure it is destroyed. */
hipError_t hip_event_adopt(kfdrt_event *native, hipEvent_t *handle);

#endif
