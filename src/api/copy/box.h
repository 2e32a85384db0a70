/* The geometry of boxes. A linear copy is a box of one row. These functions
 * keep no state. */
#ifndef KFDRT_API_COPY_BOX_H
#define KFDRT_API_COPY_BOX_H

#include "api/kfdrt.h"
#include "kernels/builtin.h"

#include <stdbool.h>

enum kfdrt_side {
	DST,
	SRC
};

/* One side of a box. */
struct kfdrt_layout {
	uint64_t address, pitch, slice;
};

static inline struct kfdrt_blit_box kfdrt_box_linear(uint64_t dst, uint64_t src,
						     uint64_t size)
{
	return (struct kfdrt_blit_box){ dst,  size, size, src, size,
					size, size, 1,	  1 };
}

static inline bool kfdrt_box_is_linear(const struct kfdrt_blit_box *box)
{
	return box->height == 1 && box->depth == 1;
}

static inline uint64_t kfdrt_box_bytes(const struct kfdrt_blit_box *box)
{
	return box->width * box->height * box->depth;
}

static inline struct kfdrt_layout
kfdrt_box_side(const struct kfdrt_blit_box *box, enum kfdrt_side side)
{
	return side == DST ? (struct kfdrt_layout){ box->dst, box->dst_pitch,
						    box->dst_slice }
			   : (struct kfdrt_layout){ box->src, box->src_pitch,
						    box->src_slice };
}

void kfdrt_box_set_side(struct kfdrt_blit_box *box, enum kfdrt_side side,
			struct kfdrt_layout layout);

/* The layout in which the box's bytes lie at @address with no gaps. */
static inline struct kfdrt_layout
kfdrt_box_packed(const struct kfdrt_blit_box *box, uint64_t address)
{
	return (struct kfdrt_layout){ address, box->width,
				      box->width * box->height };
}

/* The bytes from the first that a side touches to its last. */
static inline uint64_t kfdrt_box_span(const struct kfdrt_blit_box *box,
				      struct kfdrt_layout layout)
{
	return (box->depth - 1) * layout.slice +
	       (box->height - 1) * layout.pitch + box->width;
}

static inline bool kfdrt_box_is_empty(const struct kfdrt_box *box)
{
	return !box->width || !box->height || !box->depth;
}

/*
 * Check a user's box, none of whose extents is 0, and give it as few dimensions
 * as will do. Afterwards the functions here cannot overflow on it.
 */
int kfdrt_box_import(const struct kfdrt_box *user, struct kfdrt_blit_box *box);

/* How far kfdrt_box_cut() has come through a box. It starts as all zeros. */
struct kfdrt_box_cursor {
	uint64_t x, y, z;
};

static inline bool kfdrt_box_is_cut(const struct kfdrt_blit_box *box,
				    const struct kfdrt_box_cursor *cursor)
{
	return cursor->z == box->depth;
}

static inline uint64_t kfdrt_box_address(struct kfdrt_layout layout,
					 const struct kfdrt_box_cursor *cursor)
{
	return layout.address + cursor->x + cursor->y * layout.pitch +
	       cursor->z * layout.slice;
}

/* Cut off the next piece that spans at most @room > 0 bytes in @layout. */
struct kfdrt_blit_box kfdrt_box_cut(const struct kfdrt_blit_box *box,
				    struct kfdrt_box_cursor *cursor,
				    struct kfdrt_layout layout, uint64_t room);

#endif
