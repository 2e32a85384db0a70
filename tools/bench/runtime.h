/*
 * The calls that a benchmark makes, over kfdrt's own API or any libamdhip64.
 * A process opens one runtime, and any failure ends its trial.
 */
#ifndef KFDRT_TOOLS_BENCH_RUNTIME_H
#define KFDRT_TOOLS_BENCH_RUNTIME_H

#include "bench/bench.h"

enum memory {
	MEMORY_DEVICE,
	MEMORY_PEER,
	MEMORY_PINNED,
	MEMORY_REGISTERED,
	MEMORY_PAGEABLE,
};

/* A list of copies. If @boxes is NULL, they are the linear ones in the three
 * arrays. */
struct work {
	size_t count;
	void **dsts, **srcs;
	size_t *sizes;
	struct kfdrt_box *boxes;

	/* The same work in the runtime's own form, made before the timing
	 * starts. */
	void *converted;
};

struct runtime {
	void *(*alloc)(enum memory kind, size_t size);
	void *(*new_stream)(void);
	void (*copy)(void *stream, void *dst, const void *src, size_t size);
	void (*wait)(void *stream);

	/* Of the HIP libraries, only kfdrt's own is sure to have these five. */
	void (*release)(void *device_memory);
	void (*destroy_stream)(void *stream);
	void (*wait_all)(void);
	/* These make @stream wait: for @other, or until the word is 1. */
	void (*wait_stream)(void *stream, void *other);
	void (*wait_value)(void *stream, void *word);

	/* Call this once before any of the next four. */
	void (*convert)(struct work *work, bool prepare);
	/* Each entry by a call of its own. */
	void (*loop)(void *stream, const struct work *work);
	/* These are NULL where the library lacks them. */
	void (*batch)(void *stream, const struct work *work);
	void (*box_batch)(void *stream, const struct work *work);
	void (*replay)(void *stream, const struct work *work);

	/* Launch one wave that ends once *@gate, in pinned memory, is not 0. */
	void (*hold)(void *stream, const void *gate);

	/* Record timestamp 0 or 1; after a wait, get the time between them. */
	void (*stamp)(void *stream, int which);
	double (*stamped_ns)(void);
};

/* @engine is a value of the option "engine". @peer may be -1. */
const struct runtime *runtime_open_native(int index, int peer,
					  const char *engine);
const struct runtime *runtime_open_hip(const char *path, int device, int peer);

/* Open the libamdhip64 at @library, or kfdrt's own API if that is NULL. Only
 * the latter uses @engine. */
const struct runtime *runtime_open(const char *library, int device, int peer,
				   const char *engine);

/* The path of kfdrt's libamdhip64. If there is none, it says so and returns
 * NULL. */
const char *own_hip_library(void);

/* These need the native runtime. native_check() fails the trial if @error is
 * not 0. */
kfdrt_device *native_device(void);
void native_check(int error);
void *native_stream(uint32_t flags);
void native_hold(void *stream, const void *gate);

/* These need a HIP runtime. Each makes a call for every entry of @work. If the
 * library lacks the call, the trial is skipped. */
void hip_launch_each(void *stream, const struct work *work);
void hip_module_launch_each(void *stream, const struct work *work);
void hip_fill_each(void *stream, const struct work *work);
void hip_alloc_and_free_each(void *stream, const struct work *work);

/* This one treats an entry as rows of COPY_2D_PITCH bytes, and copies the left
 * half of each row. */
void hip_copy_2d_each(void *stream, const struct work *work);
#define COPY_2D_PITCH 128

/* Convert @work to a graph of the calls that hip_launch_each() makes for it. */
void hip_capture_launches(void *stream, struct work *work);
void hip_launch_graph(void *stream, const struct work *work);

/* Map fresh pages that no runtime knows of. They stay until the trial ends. */
void *pageable_alloc(size_t size);

/* Allocate a list of @count linear copies, for the caller to fill in. */
struct work work_alloc(size_t count);

/* The self-test's code object, which has the kernels that the benchmark
 * launches. */
extern const char selftest_hsaco[], selftest_hsaco_end[];
#define HOLD_KERNEL "hold"
#define HOLD_LANES 64

#endif
