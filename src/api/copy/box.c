#include "api/copy/box.h"

#include "base/error.h"
#include "base/util.h"

#include <inttypes.h>

/* No address space is larger, and the shaders' tables rely on it. */
#define MAX_SPAN ((uint64_t)1 << 56)

void kfdrt_box_set_side(struct kfdrt_blit_box *box, enum kfdrt_side side,
			struct kfdrt_layout layout)
{
	*(side == DST ? &box->dst : &box->src) = layout.address;
	*(side == DST ? &box->dst_pitch : &box->src_pitch) = layout.pitch;
	*(side == DST ? &box->dst_slice : &box->src_slice) = layout.slice;
}

/* The span of @count runs of @length bytes that start @pitch apart, or
 * UINT64_MAX on overflow. */
static uint64_t span_of(uint64_t count, uint64_t pitch, uint64_t length)
{
	uint64_t span;

	if (__builtin_mul_overflow(count - 1, pitch, &span) ||
	    __builtin_add_overflow(span, length, &span))
		return UINT64_MAX;
	return span;
}

static ALWAYS_INLINE int import_side(struct kfdrt_blit_box *box,
				     enum kfdrt_side side,
				     struct kfdrt_layout layout)
{
	const char *name = side == DST ? "destination" : "source";
	uint64_t slice_span;

	layout.pitch = layout.pitch ? layout.pitch : box->width;
	if (box->height > 1 && layout.pitch < box->width)
		return kfdrt_fail(-EINVAL,
				  "the %s's row pitch, %" PRIu64
				  ", is less than the width, %" PRIu64,
				  name, layout.pitch, box->width);
	if (!layout.slice)
		layout.slice = span_of(box->height, layout.pitch, layout.pitch);
	slice_span = span_of(box->height, layout.pitch, box->width);
	if (span_of(box->depth, layout.slice, slice_span) > MAX_SPAN)
		return kfdrt_fail(-EINVAL, "the %s's extent overflows", name);
	if (box->depth > 1 && layout.slice < slice_span)
		return kfdrt_fail(-EINVAL,
				  "the %s's slice pitch, %" PRIu64
				  ", is less than the %" PRIu64
				  " bytes that a slice spans",
				  name, layout.slice, slice_span);
	kfdrt_box_set_side(box, side, layout);
	return 0;
}

static bool rows_touch(const struct kfdrt_blit_box *box)
{
	return box->height == 1 ||
	       (box->dst_pitch == box->width && box->src_pitch == box->width);
}

static void flatten(struct kfdrt_blit_box *box)
{
	while (!kfdrt_box_is_linear(box) && rows_touch(box)) {
		box->width *= box->height;
		box->height = box->depth;
		box->depth = 1;
		box->dst_pitch = box->dst_slice;
		box->src_pitch = box->src_slice;
	}
	if (kfdrt_box_is_linear(box)) {
		*box = kfdrt_box_linear(box->dst, box->src, box->width);
	} else if (box->depth == 1 ||
		   (box->dst_slice == box->dst_pitch * box->height &&
		    box->src_slice == box->src_pitch * box->height)) {
		box->height *= box->depth;
		box->depth = 1;
		box->dst_slice = box->dst_pitch * box->height;
		box->src_slice = box->src_pitch * box->height;
	}
}

int kfdrt_box_import(const struct kfdrt_box *user, struct kfdrt_blit_box *box)
{
	int error;

	box->width = user->width;
	box->height = user->height;
	box->depth = user->depth;
	error = import_side(box, DST,
			    (struct kfdrt_layout){ (uintptr_t)user->dst,
						   user->dst_row_pitch,
						   user->dst_slice_pitch });
	if (!error)
		error = import_side(
			box, SRC,
			(struct kfdrt_layout){ (uintptr_t)user->src,
					       user->src_row_pitch,
					       user->src_slice_pitch });
	if (!error)
		flatten(box);
	return error;
}

struct kfdrt_blit_box kfdrt_box_cut(const struct kfdrt_blit_box *box,
				    struct kfdrt_box_cursor *cursor,
				    struct kfdrt_layout layout, uint64_t room)
{
	uint64_t slice_span = (box->height - 1) * layout.pitch + box->width;
	struct kfdrt_blit_box piece = *box;

	piece.dst = kfdrt_box_address(kfdrt_box_side(box, DST), cursor);
	piece.src = kfdrt_box_address(kfdrt_box_side(box, SRC), cursor);
	if (cursor->x || box->width > room) {
		piece = kfdrt_box_linear(piece.dst, piece.src,
					 min_u64(box->width - cursor->x, room));
		cursor->x = (cursor->x + piece.width) % box->width;
		cursor->y += !cursor->x;
	} else if (cursor->y || slice_span > room) {
		piece.height = min_u64(box->height - cursor->y,
				       (room - box->width) / layout.pitch + 1);
		piece.depth = 1;
		cursor->y += piece.height;
	} else {
		piece.depth = min_u64(box->depth - cursor->z,
				      (room - slice_span) / layout.slice + 1);
		cursor->z += piece.depth;
	}
	if (cursor->y == box->height) {
		cursor->y = 0;
		cursor->z++;
	}
	return piece;
}
