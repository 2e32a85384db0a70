/* The SDMA packets that move data: decoding them, and moving it. */
#ifndef KFDSIM_GPU_SDMA_TRANSFER_H
#define KFDSIM_GPU_SDMA_TRANSFER_H

#include "hw.h"

/* All of these count bytes. */
struct sdma_surface {
	uint64_t address, pitch, slice;
};

struct sdma_transfer {
	enum {
		SDMA_COPY,
		SDMA_BROADCAST,
		SDMA_SWAP,
		SDMA_FILL
	} kind;
	struct sdma_surface from, to;
	uint64_t also_to; /* SDMA_BROADCAST */
	uint32_t pattern; /* SDMA_FILL */
	uint64_t width;
	uint32_t height, depth;
	/* How far it has got. */
	uint64_t x;
	uint32_t y, z;
};

/*
 * Each decoder fails the queue if the packet breaks a rule that its mask of
 * valid bits cannot express.
 */
typedef struct sdma_transfer sdma_decoder(struct gpu_queue *queue,
					  const uint32_t *words);
sdma_decoder sdma_decode_linear, sdma_decode_broadcast, sdma_decode_swap,
	sdma_decode_sub_window, sdma_decode_fill;

/**
 * Move data until *@work, which counts bytes, reaches @budget.
 * Return: whether the transfer is complete.
 */
bool sdma_transfer_run(struct sdma_transfer *transfer, struct gpu_queue *queue,
		       uint64_t *work, uint64_t budget);

/** The address in @words. Fails the queue if it is not so aligned. */
uint64_t sdma_address(struct gpu_queue *queue, const uint32_t *words,
		      unsigned alignment);

#endif
