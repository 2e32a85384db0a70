/* The open devices, and the handles that live and die with them. */
#ifndef KFDRT_API_RUNTIME_H
#define KFDRT_API_RUNTIME_H

#include "api/kfdrt.h"
#include "api/plan/profile.h"
#include "base/error.h"
#include "kernels/builtin.h"
#include "queues/pool.h"

/* A reading of the GPU's clock and the host's at one moment. */
struct kfdrt_clock_pair {
	uint64_t ticks, ns;
};

struct kfdrt_device {
	uint32_t generation;
	unsigned int opens;
	struct kfdrt_gpu *gpu;
	struct kfdrt_profile profile;

	/* Built-in code, loaded on first need. */
	struct kfdrt_buffer *_Atomic code;
	uint64_t blits[KFDRT_BLIT_KERNELS]; /* descriptors */
	uint64_t invalidate; /* PM4 that drops the caches */
	_Atomic uint64_t code_version; /* counts loads of code */
	_Atomic bool handles_traps;

	pthread_mutex_t lock; /* for what is made on first need */
	struct kfdrt_stream *_Atomic side; /* for the library's own copies */
	struct kfdrt_clock_pair clock;
	struct kfdrt_pools pools;
};

/* The first member of an event, a prepared batch or a module. */
struct kfdrt_object {
	uint32_t generation;
	struct kfdrt_object *next, **link;
	/* Free it without waiting: nothing is running any more. */
	void (*release)(struct kfdrt_object *object);
};

struct kfdrt_runtime {
	/* Goes up in the child of a fork, which makes old handles foreign. */
	uint32_t generation;
	_Atomic bool closing;
	struct kfdrt_device *_Atomic devices[KFDRT_MAX_DEVICES];

	pthread_mutex_t objects_lock; /* taken before a stream's */
	struct kfdrt_object *objects;
	struct kfdrt_batch
		*batches; /* those of them that are prepared batches */

	_Alignas(CPU_CACHE_LINE) _Atomic uint64_t cpu_copies;
	_Atomic uint64_t staged_bytes, interrupts, threads;
};

extern struct kfdrt_runtime kfdrt_runtime;

void kfdrt_bad_handle(const void *handle, const char *kind)
	__attribute__((cold));

/* Every handle starts with its generation. */
static inline int kfdrt_check_handle(const void *handle, const char *kind)
{
	if (likely(handle &&
		   *(const uint32_t *)handle == kfdrt_runtime.generation))
		return 0;
	kfdrt_bad_handle(handle, kind);
	return handle ? -EBADF : -EINVAL;
}

/* Whether a destroy call has anything to do. */
static inline bool kfdrt_is_live(const void *handle)
{
	return handle && *(const uint32_t *)handle == kfdrt_runtime.generation;
}

#define kfdrt_fail_null(name) kfdrt_fail(-EINVAL, "%s is NULL", name)

static inline int kfdrt_check_flags(uint32_t flags, uint32_t known)
{
	if (likely(!(flags & ~known)))
		return 0;
	return kfdrt_fail(-EINVAL, "flags 0x%x are not valid here",
			  flags & ~known);
}

void kfdrt_object_add(struct kfdrt_object *object,
		      void (*release)(struct kfdrt_object *object));
void kfdrt_object_remove(struct kfdrt_object *object);

int kfdrt_device_load_code(struct kfdrt_device *device);

/* The device's queues are gone by now. */
void kfdrt_device_unload_code(struct kfdrt_device *device);

/* Load the built-in code, and have waves' traps and exceptions reported. */
int kfdrt_device_need_trap_handler(struct kfdrt_device *device);

/* Make @device->blits and @device->invalidate usable. */
static inline int kfdrt_device_need_code(struct kfdrt_device *device)
{
	return likely(device->code) ? 0 : kfdrt_device_load_code(device);
}

#endif
