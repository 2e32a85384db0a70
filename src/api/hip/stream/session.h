/* The state of a capture, which is private to capture.c and capture_rules.c. */
#ifndef KFDRT_HIP_SESSION_H
#define KFDRT_HIP_SESSION_H

#include "hip/stream/capture.h"

/* One capture, which any number of streams can join. */
struct hip_session {
	struct hip_capture *origin;
	hipStreamCaptureMode mode;
	pthread_t thread;
	unsigned long long id;
	hipGraph_t graph;
	bool owned, failed;
	LIST_HEAD(, hip_capture) members;
	LIST_HEAD(, mark) marks;
	LIST_ENTRY(hip_session) link;
};

LIST_HEAD(hip_session_list, hip_session);

/* This lock guards all sessions, their list, and each stream's hip_capture. */
extern pthread_mutex_t hip_capture_lock;
extern struct hip_session_list hip_sessions;

static inline hipError_t hip_capture_unlock(hipError_t error)
{
	pthread_mutex_unlock(&hip_capture_lock);
	return error;
}

/* Mark the capture and all of its streams as failed. Hold the lock. */
void hip_session_invalidate(struct hip_session *session);

/* Record and return the error for a call in a capture that has failed. */
hipError_t hip_fail_invalidated(void);

#endif
