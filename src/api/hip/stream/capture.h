/*
 * Stream capture, as state alone. Programs ask whether a capture is under way,
 * and some calls must be refused during one. Nothing can be recorded, so work
 * given to a capturing stream fails the capture instead of silently running.
 */
#ifndef KFDRT_HIP_CAPTURE_H
#define KFDRT_HIP_CAPTURE_H

#include "hip/device/device.h"

#include <pthread.h>
#include <sys/queue.h>

/* A part of each stream. It changes under the lock of capture.c. */
struct hip_capture {
	_Atomic hipStreamCaptureStatus status;
	hipStreamCaptureMode mode;
	pthread_t thread;
	unsigned long long id;
	/* The device whose null stream waits for this stream, or NULL. */
	const struct hip_device *blocks;
	LIST_ENTRY(hip_capture) link;
};

/* How many streams are capturing. */
extern _Atomic unsigned int hip_capture_count
	__attribute__((visibility("hidden")));

hipError_t hip_capture_begin(struct hip_capture *capture,
			     hipStreamCaptureMode mode);
hipError_t hip_capture_end(struct hip_capture *capture);

/* End the capture, if any, of a stream that is being destroyed. */
void hip_capture_abandon(struct hip_capture *capture);

/* Fail a call on a capturing stream, and the capture with it. */
hipError_t hip_capture_refuse(struct hip_capture *capture);

/* Fail, with the captures concerned, if one rules out @what in this thread. */
hipError_t hip_capture_forbid(const char *what);

/* Likewise if @device's null stream would wait for a capturing stream. */
hipError_t hip_capture_forbid_null(const struct hip_device *device);

void hip_captures_forget(void);

#endif
