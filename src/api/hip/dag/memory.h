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

/* Reserve addresses for a node that allocates. Bit i of @peers gives device i
 * access too. */
hipError_t hip_graph_memory_create(int device, uint64_t peers, size_t size,
				   struct hip_graph_memory **memory,
				   void **pointer);

/* Find the allocation for a node that frees. It can have one such node. */
hipError_t hip_graph_memory_claim(void *pointer,
				  struct hip_graph_memory **claimed);

/* Undo a create or, if @claimed, a claim. NULL is ignored. */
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
	bool auto_free; /* A launch may reuse what the last one left live. */
};

/* Take @steps for a launch on @stream, which @launch queues. */
hipError_t hip_graph_memory_launch(const struct hip_memory_steps *steps,
				   kfdrt_stream *stream,
				   hipError_t (*launch)(void *context,
							kfdrt_stream *stream),
				   void *context);

/*
 * If @pointer is graph memory, free it after the work on @stream or, with no
 * @stream, on its device. Return: whether it was, with the result in *@error.
 */
bool hip_graph_memory_release(void *pointer, kfdrt_stream *stream,
			      hipError_t *error);

/* Free a device's live allocations, and give back all its blocks. */
hipError_t hip_graph_memory_reset(int device);

/* Give back the blocks of a device that hold no live allocation. */
hipError_t hip_graph_memory_trim(int device);

/* Read one of a device's byte counts, or set one of its peaks to 0. */
uint64_t hip_graph_memory_usage(int device, hipGraphMemAttributeType attribute);
void hip_graph_memory_clear_peak(int device,
				 hipGraphMemAttributeType attribute);

/* In the child of a fork, drop the parent's allocations. */
void hip_graph_memory_forget(void);

#endif
