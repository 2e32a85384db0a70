/*
 * The process's own pages, mapped in place on every open GPU. A GPU address can
 * be mapped only once, so whoever needs a page shares the counted piece that
 * holds it. A piece is a userptr where that can serve, and otherwise an SVM
 * range. Thread-safe; a caller waits only for pieces that it needs.
 */
#ifndef KFDRT_API_MEMORY_PIECES_H
#define KFDRT_API_MEMORY_PIECES_H

#include "base/util.h"
#include "kfd/gpu.h"

/* KFD holds the process's lock while it maps a piece, which bounds its size. */
#define PIECE_DEFAULT_BYTES (32 * MIB)

#define PIECE_READ_ONLY 0x1 /* for the GPU */
#define PIECE_UNCACHED 0x2
#define PIECE_COHERENT 0x4
#define PIECE_ANY_PAGES 0x8 /* take pages that the CPU cannot write too */

/* The pieces that one user holds. Start from zeros. */
struct kfdrt_hold {
	struct kfdrt_piece **pieces;
	size_t count, capacity;
};

struct kfdrt_hold_request {
	uint64_t start, end; /* at any alignment */
	uint64_t piece_bytes; /* a multiple of the page */
	uint32_t flags;
	/* As in struct kfdrt_register_options. No lock is held over it. */
	int (*progress)(void *context, size_t done, size_t total);
	void *context;
};

/* Fill an empty @hold, which a failure leaves empty. */
int kfdrt_hold_take(struct kfdrt_hold *hold,
		    const struct kfdrt_hold_request *request);
void kfdrt_hold_release(struct kfdrt_hold *hold);

/* Narrow [*start, *end) to its first run of pages that are in no piece.
 * Return: whether there is one. */
bool kfdrt_pieces_first_gap(uint64_t *start, uint64_t *end);

/* Give @gpu the pieces that are SVM ranges. Hold the GPUs' lock alone. */
int kfdrt_pieces_attach(const struct kfdrt_gpu *gpu);
void kfdrt_pieces_after_fork(void);

#endif
