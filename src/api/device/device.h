/* The open GPUs. */
#ifndef KFDRT_API_DEVICE_DEVICE_H
#define KFDRT_API_DEVICE_DEVICE_H

#include "api/device/handle.h"
#include "api/device/profile.h"
#include "kernels/builtin.h"
#include "queues/pool.h"

struct kfdrt_device {
	uint32_t generation;
	unsigned int opens;
	struct kfdrt_gpu *gpu;
	struct kfdrt_profile profile;

	/* The built-in code is loaded on first need, under the lock. */
	pthread_mutex_t lock;
	struct kfdrt_buffer *_Atomic code;
	/* The addresses of their descriptors. */
	uint64_t blits[KFDRT_BLIT_KERNELS];
	/* The address of the PM4 packet that invalidates the instruction
	 * cache. */
	uint64_t invalidate;
	_Atomic uint64_t code_version; /* It goes up whenever code is loaded. */
	_Atomic bool handles_traps;
	/* What kernels' printf and malloc need, made on first use. */
	struct kfdrt_hostcall *_Atomic hostcall;
	struct kfdrt_kernel_heap *_Atomic heap;

	/* A reading of the GPU's clock and the host's at one moment. */
	struct {
		uint64_t ticks, ns;
	} clock;
	struct kfdrt_pools pools;
};

/* The devices by index, with NULL where a GPU is not open. */
extern struct kfdrt_device *_Atomic kfdrt_devices[KFDRT_MAX_DEVICES];

/* The counts of kfdrt_read_counters() that no queue keeps. */
extern struct kfdrt_host_counts {
	_Atomic uint64_t cpu_copies, staged_bytes, interrupts, threads;
} kfdrt_host_counts;

int kfdrt_device_load_code(struct kfdrt_device *device);

/* Free the built-in code. Destroy the device's queues first. */
void kfdrt_device_unload_code(struct kfdrt_device *device);

/* Load the built-in code, and have waves' traps and exceptions reported. */
int kfdrt_device_need_trap_handler(struct kfdrt_device *device);

/* Make @device->blits and @device->invalidate usable. */
static inline int kfdrt_device_need_code(struct kfdrt_device *device)
{
	return likely(device->code) ? 0 : kfdrt_device_load_code(device);
}

#endif
