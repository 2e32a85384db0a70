/*
 * The memory that graphs' nodes allocate.
 *
 * An allocation keeps its addresses for as long as a node names it. It is live
 * from the launch that allocates it until it is freed. Allocations of one size
 * that are never live together share a block of device memory, which stays
 * mapped between launches, so a warm launch makes no system call.
 */
#ifndef KFDRT_HIP_GRAPH_MEMORY_H
#define KFDRT_HIP_GRAPH_MEMORY_H

#include "hip/device/device.h"

#include <stdbool.h>

struct hip_graph_memory;

/* For a node that allocates. Bit i of @peers gives device i access too. */
hipError_t hip_graph_memory_create(int device, uint64_t peers, size_t size,
				   struct hip_graph_memory **memory,
				   void **pointer);

/* For a node that frees. Only one at a time can name an allocation. */
hipError_t hip_graph_memory_claim(void *pointer,
				  struct hip_graph_memory **claimed);

/* Undo one of those two. NULL is ignored. */
void hip_graph_memory_put(struct hip_graph_memory *memory, bool claimed);

/* If @pointer is in an allocation, map that, so that work can name it. */
hipError_t hip_graph_memory_touch(const void *pointer);

/* A node that allocates or frees. Those of one chain run one after another. */
struct hip_memory_step {
	struct hip_graph_memory *memory;
	bool frees;
	size_t chain;
};

struct hip_memory_steps {
	struct hip_memory_step *at; /* in an order in which they can run */
	size_t count, capacity;
	bool auto_free; /* what an earlier launch has left live */
};

/* Take @steps for a launch on @stream, which @launch queues. */
hipError_t hip_graph_memory_launch(const struct hip_memory_steps *steps,
				   kfdrt_stream *stream,
				   hipError_t (*launch)(void *context,
							kfdrt_stream *stream),
				   void *context);

/* As hip_graph_memory_free(), with the native stream. */
bool hip_graph_memory_release(void *pointer, kfdrt_stream *stream,
			      hipError_t *error);

/* Free a device's live allocations, and give back all its blocks. */
hipError_t hip_graph_memory_reset(int device);

void hip_graph_memory_forget(void);

#endif
