/*
 * The process's own pages, mapped in place on every open GPU. Thread-safe; a
 * caller waits only for the pieces that it needs.
 *
 * A piece is a range of such pages. It is a userptr where that works, and
 * otherwise an SVM range. A GPU address can be mapped only once, so all who
 * need a page share its piece, which counts them.
 *
 * A piece is shared only if it lies within the caller's pages, since its other
 * pages could be unmapped meanwhile. Registrations never overlap, so a piece
 * that reaches further belongs to a running copy, and will soon be released. A
 * read-only piece is shared only with readers.
 */
#ifndef KFDRT_API_MEMORY_PIECES_H
#define KFDRT_API_MEMORY_PIECES_H

#include "base/lock.h"
#include "base/util.h"
#include "kfd/gpu.h"

/* KFD holds the process's lock while it maps a piece, which bounds its size. */
#define PIECE_DEFAULT_BYTES (32 * MIB)

#define PIECE_READ_ONLY 0x1 /* The GPU may only read it. */
#define PIECE_UNCACHED 0x2
#define PIECE_COHERENT 0x4
#define PIECE_ANY_PAGES 0x8 /* Accept even pages that the CPU cannot write. */
/* Fail with -EBUSY, and do not wait, if a piece cannot be shared. */
#define PIECE_NO_WAIT 0x10
/* Use an SVM range straight away. This is for pages that the CPU cannot write,
 * where KFD would refuse each userptr and log that. */
#define PIECE_SVM 0x20

/* A pin: the pieces that one user holds. It starts as all zeros. */
struct kfdrt_pin {
	struct kfdrt_piece **pieces;
	size_t count, capacity;
};

struct kfdrt_pin_request {
	uint64_t start, end; /* at any alignment */
	uint64_t piece_bytes; /* a multiple of the page */
	uint32_t flags;
	/* This is as in struct kfdrt_register_options. It is called with no
	 * lock held. */
	int (*progress)(void *context, size_t done, size_t total);
	void *context;
};

/* Map the request's pages, and hold them in the empty @pin. After a failure it
 * is still empty. */
int kfdrt_pin_take(struct kfdrt_pin *pin,
		   const struct kfdrt_pin_request *request);
void kfdrt_pin_release(struct kfdrt_pin *pin);

/* Say that @pin will stay until the last close, so that nobody waits for it. */
void kfdrt_pin_abandon(struct kfdrt_pin *pin);

/* Narrow [*start, *end) to its first run of pages that are in no piece.
 * Return: whether there is one. */
bool kfdrt_pieces_first_gap(uint64_t *start, uint64_t *end);

/* Give a newly opened @gpu access to the pieces that are SVM ranges. Hold the
 * GPUs' lock exclusively. */
int kfdrt_pieces_attach(const struct kfdrt_gpu *gpu);

#endif
