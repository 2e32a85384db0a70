/* Capture: recording a stream's calls as the nodes of a graph. */
#ifndef KFDRT_API_STREAM_CAPTURE_H
#define KFDRT_API_STREAM_CAPTURE_H

#include "api/stream/private.h"

/* A place in a capture, as a point is one in a stream. */
struct kfdrt_capture_point {
	struct kfdrt_stream *origin; /* NULL if it is in no capture */
	uint64_t id;
	size_t node;
};

/* Add a call, or the nodes of a graph, after the stream's last. */
int kfdrt_capture_call(struct kfdrt_stream *stream, kfdrt_recorder *record,
		       void *arguments);
int kfdrt_capture_graph(struct kfdrt_stream *stream, struct kfdrt_graph *graph);

/* Get @stream's place in its capture, if it is in one. */
struct kfdrt_capture_point kfdrt_capture_position(struct kfdrt_stream *stream);

/* Make @stream's later calls follow @point, and join its capture. */
int kfdrt_capture_wait(struct kfdrt_stream *stream,
		       struct kfdrt_capture_point point);

/* Take a stream that is being destroyed out of its capture. If the capture
 * began on it, discard the capture. */
void kfdrt_capture_leave(struct kfdrt_stream *stream);

#endif
