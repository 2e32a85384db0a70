/*
 * KFD's state for this process. One lock guards all of it. Unless a header says
 * otherwise, the functions of this folder are called with that lock held, and
 * return 0 or -errno.
 */
#ifndef KFDSIM_KERNEL_PROCESS_H
#define KFDSIM_KERNEL_PROCESS_H

#include "gpu/gpu.h"
#include "kernel/abi.h"
#include "kernel/ids.h"
#include "kernel/spans.h"
#include "machine/machine.h"
#include "machine/stats.h"

#include <errno.h>
#include <inttypes.h>

#define DOORBELLS (ABI_DOORBELL_SLICE / sizeof(uint64_t))

/* A GPU as this process has it. */
struct device {
	unsigned index;
	uint32_t id;
	struct gpu *_Atomic gpu; /* NULL until ACQUIRE_VM. */
	uint64_t render_inode;
	struct ids allocations;
	struct ids client_handles; /* See kernel/dmabuf.h. */
	uint64_t vram_rounded; /* In use, as AVAILABLE_MEMORY counts it. */
	struct spans mappings; /* struct gpu_mapping */
	struct buffer *doorbell_page;
	struct buffer *mmio_page;
	struct gpu_queue *_Atomic *_Atomic doorbell_owners;
	unsigned aql_queues;
	unsigned sdma_queues;
	/* A bit for each queue in use on each engine. */
	uint8_t sdma_slots[GPU_MAX_SDMA_ENGINES];
};

struct process {
	/* This tells apart the processes that share a descriptor. */
	uint32_t token;
	uint64_t visible; /* The GPUs that it could use when it first opened. */
	uint64_t acquired;
	bool xnack;
	bool runtime_enabled;
	int shared_fd;

	int arena_fd;
	uint64_t arena_used;
	struct spans buffers; /* struct buffer, by mmap() offset. */
	struct spans views; /* struct view */
	struct spans svm_ranges; /* struct svm_range */
	struct allocation *userptrs;
	struct ids gem_handles;
	uint64_t system_used;
	uint64_t ttm_used;

	struct ids queues;
	unsigned queue_count;

	struct ids signal_events;
	struct ids other_events;
	struct buffer *event_page;
	uint64_t event_page_handle;
	uint32_t event_slots;
	struct wait *waits;

	struct process *parent; /* Left over from before fork(). */
	struct device devices[];
};

/* NULL until a simulated device is first used. */
extern struct process *_Atomic process;

void kernel_lock(void);
void kernel_unlock(void);

/** Create the process if there is none. */
int process_start(void);

/** Return: NULL if the process sees no such GPU. */
struct device *device_by_id(uint32_t gpu_id);

/** Find a GPU whose VM is acquired; @unbound is the errno if it is not. */
int device_bound(uint32_t gpu_id, int unbound, struct device **device);

/** Stop and restart all queues of the process, as an invalidation does. */
void process_evict(void);
void process_restore(void);

#define EACH_DEVICE(device, mask)                                             \
	for (uint64_t left_ = (mask);                                         \
	     left_ && ((device) = &process->devices[__builtin_ctzll(left_)]); \
	     left_ &= left_ - 1)

/* The call that this thread is in, for refuse() and the counters. */
struct call_context {
	const char *name;
	int gpu;
};

extern _Thread_local struct call_context current;

void explain_refusal(int error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * Count a broken rule, print the reason under --explain or --trace, and give
 * -@error.
 */
#define refuse(error, ...) (explain_refusal(error, __VA_ARGS__), -(error))

#endif
