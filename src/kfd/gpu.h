/* The process's KFD connection, and the facts of each GPU that it has
 * opened. */
#ifndef KFDRT_KFD_GPU_H
#define KFDRT_KFD_GPU_H

#include "base/fork.h"

#include <stdbool.h>
#include <stdint.h>

struct kfdrt_node;

struct kfdrt_gpu {
	int index; /* among the visible GPUs, below 64 */
	uint32_t gpu_id;
	const char *name;
	bool integrated; /* MI300A */
	/* The GPU is an APU or has an xGMI link to the host, so the CPU's
	 * writes to its memory need no HDP flush. */
	bool host_coherent;
	bool host_atomics;
	bool large_bar; /* the CPU can map all device memory */
	bool sramecc;
	uint32_t xccs;
	uint32_t compute_units; /* of all XCCs */
	uint32_t waves_per_unit;
	uint32_t scratch_waves_per_unit;
	uint32_t shader_engines; /* of all XCCs */
	uint32_t lds_bytes;
	uint32_t sdma_host_engines, sdma_peer_engines;
	uint64_t lds_aperture, scratch_aperture;
	uint64_t timestamp_hz;
	const struct kfdrt_node *node;
	int render_fd;
};

/*
 * Start KFD if need be, and open a GPU. Callers serialise this and
 * kfdrt_kfd_close(). It may be repeated, and a failure can be retried.
 */
int kfdrt_gpu_open(int index, struct kfdrt_gpu **gpu);

/* Release what KFD lets a process release. Destroy all queues and buffers
 * first. */
void kfdrt_kfd_close(void);

/* These two are valid once a GPU is open, and cost only a load. */
bool kfdrt_kfd_xnack(void);
uint64_t kfdrt_kfd_ioctl_count(void);

/* Bit i is set if GPU i is open. */
uint64_t kfdrt_open_gpus(void);

/* The GPUs that are acquired: KFD has a VM for them, which it keeps until the
 * process ends. */
uint64_t kfdrt_acquired_gpus(void);
struct kfdrt_gpu *kfdrt_gpu_at(int index);

/* Acquire every GPU, as ROCr does when it starts. This is a part of an open,
 * but does not make those GPUs open. */
int kfdrt_acquire_all_gpus(void);

/* If the GPU @gpu_id is in @gpu's xGMI hive, give KFD a VM on it, without
 * opening it. Return: whether it is in that hive and now has one. */
bool kfdrt_gpu_acquire_in_hive(const struct kfdrt_gpu *gpu, uint32_t gpu_id);

/* The index of an acquired GPU, or -1. */
int kfdrt_gpu_index_of(uint32_t gpu_id);

/* Whether KFD gives the process any GPU besides @gpus. */
bool kfdrt_has_other_gpus(uint64_t gpus);

/* Step @index through the set bits of a mask of GPUs. */
#define for_each_gpu(index, mask)                               \
	for (uint64_t left_ = (mask), index;                    \
	     left_ && ((index) = __builtin_ctzll(left_), true); \
	     left_ &= left_ - 1)

/*
 * The "GPUs' lock". Take it shared to create or destroy memory that is mapped
 * on a set of GPUs, and exclusively (alone) to add a GPU to such a set. Shared
 * holds may nest, and never wait for each other.
 */
void kfdrt_gpus_lock_shared(void);
void kfdrt_gpus_lock_alone(void);
void kfdrt_gpus_unlock(void);

/* Whether @gpu can map the device memory of @peer. */
bool kfdrt_gpu_reaches(const struct kfdrt_gpu *gpu,
		       const struct kfdrt_gpu *peer);

/* The device memory that KFD would still grant. */
int kfdrt_gpu_available(const struct kfdrt_gpu *gpu, uint64_t *bytes);

/* Make the CPU's earlier writes to device memory visible to the GPU. @spare is
 * a byte of that memory which may be overwritten. */
void kfdrt_gpu_flush_writes(struct kfdrt_gpu *gpu, void *spare);

/* Read the counter that packets' timestamps come from. */
int kfdrt_gpu_read_clock(struct kfdrt_gpu *gpu, uint64_t *ticks);

#endif
