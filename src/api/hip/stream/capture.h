/*
 * Stream capture, as state alone. Programs ask whether a capture is under way,
 * and some calls must be refused during one. Nothing can be recorded, so work
 * given to a capturing stream fails the capture instead of silently running.
 */
#ifndef KFDRT_HIP_CAPTURE_H
#define KFDRT_HIP_CAPTURE_H

#include <kfdrt/hip.h>

struct hip_stream;

/* Fail, with the captures concerned, if one rules out @what in this thread. */
hipError_t hip_capture_forbid(const char *what);

/* Fail a call on a capturing stream, and the capture with it. */
hipError_t hip_capture_refuse(struct hip_stream *stream);

void hip_capture_invalidate(struct hip_stream *stream);

/* End the capture, if any, of a stream that is being destroyed. */
void hip_capture_abandon(struct hip_stream *stream);

void hip_captures_forget(void);

#endif
