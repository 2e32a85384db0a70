/* The captures that are under way, their streams, and what they rule out. */
#ifndef KFDRT_HIP_CAPTURE_H
#define KFDRT_HIP_CAPTURE_H

#include "hip/dag/dag.h"

#include <pthread.h>
#include <sys/queue.h>

/* Each stream has one of these. It changes under hip_capture_lock. */
struct hip_capture {
	_Atomic hipStreamCaptureStatus status;
	/* The device whose null stream waits for this stream, or NULL. */
	const struct hip_device *blocks;
	struct hip_session *session; /* the capture that it is in, or NULL */
	/* The handles of the nodes that the next captured node will follow. */
	struct hip_list tips;
	LIST_ENTRY(hip_capture) link;
};

/* How many captures are under way. */
extern _Atomic unsigned int hip_capture_count
	__attribute__((visibility("hidden")));

/* Capture into @graph. If it is @owned, a capture that fails destroys it. */
hipError_t hip_capture_begin(struct hip_capture *capture,
			     hipStreamCaptureMode mode, hipGraph_t graph,
			     bool owned);

/* With no @handle, as HIP allows, what was captured is discarded. */
hipError_t hip_capture_end(struct hip_capture *capture, hipGraph_t *handle);

/* Take a stream that is being destroyed out of its capture, if any. */
void hip_capture_abandon(struct hip_capture *capture);

/* Add a node after the stream's last, as hip_node_add() does. */
hipError_t hip_capture_add(struct hip_capture *capture,
			   struct hip_action *action, struct hip_graph *child);

/* Add @nodes to the stream's tips or, with @instead, replace the tips. */
hipError_t hip_capture_follow(struct hip_capture *capture,
			      const hipGraphNode_t *nodes, size_t count,
			      bool instead);

/* What hipStreamGetCaptureInfo_v2() gives. Each output may be NULL. */
hipStreamCaptureStatus hip_capture_info(struct hip_capture *capture,
					unsigned long long *id,
					hipGraph_t *graph,
					const hipGraphNode_t **nodes,
					size_t *count);

/* Move @event to the stream's place in its capture, or out of any capture. */
hipError_t hip_capture_mark(struct hip_capture *capture, hipEvent_t event);

/*
 * If @event stands in a capture, make the stream join that and follow it, and
 * return true. With no @capture, fail as a wait on the host does.
 */
bool hip_capture_join(struct hip_capture *capture, hipEvent_t event,
		      hipError_t *error);

/* Whether the stream of @capture, which may have gone, is capturing. */
bool hip_capture_is_member(const struct hip_capture *capture);

/* Fail a call on a capturing stream, and the capture with it. */
hipError_t hip_capture_refuse(struct hip_capture *capture);

/* Fail, with the captures concerned, if one rules out @what in this thread. */
hipError_t hip_capture_forbid(const char *what);

/* Likewise if there is any capture at all. */
hipError_t hip_capture_forbid_any(const char *what);

/* Likewise if @device's null stream would wait for a capturing stream. */
hipError_t hip_capture_forbid_null(const struct hip_device *device);

/* The same, but leave the captures as they are. */
hipError_t hip_capture_check_null(const struct hip_device *device);

void hip_captures_forget(void);

#endif
