/*
 * The process's own pages, mapped in place on every open GPU. A GPU address can
 * be mapped only once, so whoever needs a page shares the counted piece that
 * holds it. A piece is a userptr where that can serve, and otherwise an SVM
 * range. Thread-safe; a caller waits only for pieces that it needs.
 *
 * A piece is shared only if it lies within the caller's pages, since the rest
 * could be unmapped under it. Registrations never overlap, so one that sticks
 * out belongs to a copy that is running, and will go by itself. A read-only
 * piece is shared only with those who read.
 */
#ifndef KFDRT_API_MEMORY_PIECES_H
#define KFDRT_API_MEMORY_PIECES_H

#include "base/lock.h"
#include "base/util.h"
#include "kfd/gpu.h"

/* KFD holds the process's lock while it maps a piece, which bounds its size. */
#define PIECE_DEFAULT_BYTES (32 * MIB)

#define PIECE_READ_ONLY 0x1 /* for the GPU */
#define PIECE_UNCACHED 0x2
#define PIECE_COHERENT 0x4
#define PIECE_ANY_PAGES 0x8 /* take pages that the CPU cannot write too */
#define PIECE_NO_WAIT 0x10 /* fail with -EBUSY if a piece cannot be shared */
/* The CPU cannot write the pages. KFD would log its refusal of each userptr. */
#define PIECE_SVM 0x20

/* The pieces that one user holds. Start from zeros. */
struct kfdrt_pin {
	struct kfdrt_piece **pieces;
	size_t count, capacity;
};

struct kfdrt_pin_request {
	uint64_t start, end; /* at any alignment */
	uint64_t piece_bytes; /* a multiple of the page */
	uint32_t flags;
	/* As in struct kfdrt_register_options. No lock is held over it. */
	int (*progress)(void *context, size_t done, size_t total);
	void *context;
};

/* Fill an empty @pin, which a failure leaves empty. */
int kfdrt_pin_take(struct kfdrt_pin *pin,
		   const struct kfdrt_pin_request *request);
void kfdrt_pin_release(struct kfdrt_pin *pin);

/* Say that @pin will stay until the last close, so that nobody waits for it. */
void kfdrt_pin_abandon(struct kfdrt_pin *pin);

/* Narrow [*start, *end) to its first run of pages that are in no piece.
 * Return: whether there is one. */
bool kfdrt_pieces_first_gap(uint64_t *start, uint64_t *end);

/* Give @gpu the pieces that are SVM ranges. Hold the GPUs' lock alone. */
int kfdrt_pieces_attach(const struct kfdrt_gpu *gpu);

#endif
