/* The state of graph memory, which is private to memory.c and memory_launch.c.
 */
#ifndef KFDRT_HIP_MEMORY_BLOCK_H
#define KFDRT_HIP_MEMORY_BLOCK_H

#include "hip/dag/memory.h"

#include <sys/queue.h>

struct block {
	kfdrt_backing backing;
	size_t size;
	kfdrt_event *last_use;
	bool used; /* by a launch */
	/* @holder is the allocation that is live in the block. @reserved_for is
	 * one that no node frees, so that it cannot share the block. A block
	 * with neither is idle. */
	struct hip_graph_memory *holder, *reserved_for;
	/* The launch that last freed it, and the chain of that node. */
	uint64_t launch;
	size_t chain;
	/* The allocations that are mapped to it: those in use, and those that
	 * no node names any more. */
	LIST_HEAD(, hip_graph_memory) mappings, unnamed;
	LIST_ENTRY(block) among_all, among_idle;
};

struct hip_graph_memory {
	char *start;
	size_t size;
	int device;
	uint64_t access; /* bit i: device i has access */
	size_t nodes; /* that name it */
	bool claimed; /* a node frees it */
	uint64_t launch; /* the last that has allocated it, or tried to */
	struct block *block; /* that it is mapped to, or NULL */
	LIST_ENTRY(hip_graph_memory) link;
};

/* The number of the latest launch of a graph that allocates or frees. */
extern uint64_t hip_graph_launches;

/*
 * Take the lock that all else in this header needs. This also disables
 * cancellation, because unmapping waits. Pass the result to the unlock, which
 * returns @error.
 */
int hip_graph_memory_lock(void);
hipError_t hip_graph_memory_unlock(int state, hipError_t error);

static inline bool
hip_graph_memory_is_live(const struct hip_graph_memory *memory)
{
	return memory->block && memory->block->holder == memory;
}

/* Give @step's allocation a block, and make @stream wait for its last use. */
hipError_t hip_graph_memory_begin_life(const struct hip_memory_step *step,
				       kfdrt_stream *stream);

/* Make a live allocation's block available to others. */
void hip_graph_memory_end_life(struct hip_graph_memory *memory);

#endif
