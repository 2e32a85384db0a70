/* What HIP keeps for each thread. */
#ifndef KFDRT_HIP_THREAD_H
#define KFDRT_HIP_THREAD_H

#include "kfdrt.h"
#include <kfdrt/hip.h>

#include <pthread.h>
#include <stdbool.h>

#define HIP_MAX_NESTED_LAUNCHES 16
#define HIP_MAX_CONTEXT_DEPTH 256
#define HIP_KERNEL_CACHE_BITS 8

struct hip_configuration {
	dim3 grid, block;
	size_t shared_bytes;
	hipStream_t stream;
};

struct hip_cached_kernel {
	const void *stub;
	const kfdrt_kernel *kernel;
	uint64_t generation;
	int device;
};

/* The bulky part, allocated on first need and freed when the thread ends. */
struct hip_workspace {
	char cause[1024];
	hipStream_t own_streams[KFDRT_MAX_DEVICES];
	/* Set with the first of those streams, and called when the thread ends.
	 */
	void (*destroy_own_streams)(struct hip_workspace *workspace);
	void *entries;
	size_t entry_bytes;
	uint8_t contexts[HIP_MAX_CONTEXT_DEPTH]; /* a stack of devices */
	unsigned int context_depth, launch_depth;
	struct hip_configuration launches[HIP_MAX_NESTED_LAUNCHES];
	struct hip_cached_kernel kernels[1 << HIP_KERNEL_CACHE_BITS];
};

/* Kept small: dlopen() must find room for it in the static TLS block. */
struct hip_thread {
	int device;
	bool has_set_device;
	hipError_t last_error;
	hipStreamCaptureMode capture_mode;
	struct hip_workspace *workspace;
};

extern _Thread_local struct hip_thread hip_thread
	__attribute__((tls_model("initial-exec")));

struct hip_workspace *hip_workspace_create(void);

/* Return the thread's workspace, or NULL if it cannot be allocated. */
static inline struct hip_workspace *hip_workspace(void)
{
	struct hip_workspace *workspace = hip_thread.workspace;

	return __builtin_expect(!!workspace, 1) ? workspace
						: hip_workspace_create();
}

/*
 * libkfdrt acts on pthread_cancel() only on entry to a wait or to a call that
 * queues work. A HIP call that has something to undo by then, or that reaches
 * one of libc's cancellation points, runs between these two.
 */
static inline int hip_cancel_disable(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void hip_cancel_restore(int state)
{
	pthread_setcancelstate(state, &state);
}

#endif
