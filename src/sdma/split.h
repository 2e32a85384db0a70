/* Cutting copies and fills into packets that fit the engine's fields. These
 * functions keep no state. */
#ifndef KFDRT_SDMA_SPLIT_H
#define KFDRT_SDMA_SPLIT_H

#include "kernels/builtin.h"
#include "sdma/packets.h"

#include <stdbool.h>

struct kfdrt_sdma_sink {
	/* Takes one packet, which moves @bytes. An error ends the cutting. */
	int (*put)(struct kfdrt_sdma_sink *sink, const uint32_t *packet,
		   size_t dwords, uint64_t bytes);
	bool cautious; /* Use no sub-window packets, and only short copies. */
};

static inline uint32_t kfdrt_sdma_max_copy(const struct kfdrt_sdma_sink *sink)
{
	return sink->cautious ? SDMA_CAUTIOUS_COPY : SDMA_MAX_COPY;
}

/* @header is SDMA_COPY or SDMA_COPY_SWAP. */
int kfdrt_sdma_split_linear(struct kfdrt_sdma_sink *sink, uint32_t header,
			    uint64_t dst, uint64_t src, uint64_t size);

/* This takes any box, at any alignment. */
int kfdrt_sdma_split_box(struct kfdrt_sdma_sink *sink,
			 const struct kfdrt_blit_box *box);

/* @dst and @size are multiples of 4. */
int kfdrt_sdma_split_fill(struct kfdrt_sdma_sink *sink, uint64_t dst,
			  uint32_t pattern, uint64_t size);

#endif
