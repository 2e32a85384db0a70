/*
 * HIP has several ways to describe the source or destination of a pitched copy.
 * These functions convert each to one form.
 */
#ifndef KFDRT_HIP_BOX_H
#define KFDRT_HIP_BOX_H

#include "hip/memory/array.h"
#include "kfdrt.h"

/* One end of a box. The pitches mean what they do in struct kfdrt_box. */
struct hip_side {
	void *corner;
	size_t row_pitch, slice_pitch;
};

/*
 * In the next two functions, @at.x and @box.width count bytes, and no extent
 * may be 0.
 */
hipError_t hip_side_in_array(const struct hip_array *array, hipPos at,
			     hipExtent box, struct hip_side *side);

/* @pitch 0 means packed rows, and @rows 0 packed slices. */
hipError_t hip_side_in_memory(const void *base, size_t pitch, size_t rows,
			      hipPos at, hipExtent box, struct hip_side *side);

/* The bytes in an element of a copy between two arrays, either of them NULL. */
hipError_t hip_box_element(const struct hip_array *dst,
			   const struct hip_array *src, size_t *element);

/* An array, or else memory, and a position in it whose x counts bytes. */
struct hip_end {
	const struct hip_array *array;
	hipPitchedPtr memory;
	hipPos at;
};

/* Make a single copy, whose width counts bytes, as hip_transfer_submit() does.
 */
hipError_t hip_box_copy(const struct hip_end *to, const struct hip_end *from,
			hipExtent box, hipMemcpyKind kind, hipStream_t handle);

/* Likewise for @height rows between two pointers. */
hipError_t hip_rows_copy(void *dst, size_t dst_pitch, const void *src,
			 size_t src_pitch, size_t width, size_t height,
			 hipMemcpyKind kind, hipStream_t handle);

static inline struct hip_end hip_rows_at(const void *pointer, size_t pitch)
{
	return (struct hip_end){ .memory = { .ptr = (void *)pointer,
					     .pitch = pitch } };
}

/*
 * Convert a count of elements to bytes. An overflow gives SIZE_MAX, which every
 * range check refuses.
 */
static inline size_t hip_box_bytes(size_t elements, size_t element)
{
	size_t bytes;

	return __builtin_mul_overflow(elements, element, &bytes) ? SIZE_MAX
								 : bytes;
}

/*
 * This sets the fields one by one, because copying a temporary struct would
 * stall on the narrower stores that built it.
 */
static inline void hip_box_between(const struct hip_side *dst,
				   const struct hip_side *src, hipExtent box,
				   uint32_t flags, struct kfdrt_box *native)
{
	native->dst = dst->corner;
	native->src = src->corner;
	native->width = box.width;
	native->height = box.height;
	native->depth = box.depth;
	native->dst_row_pitch = dst->row_pitch;
	native->dst_slice_pitch = dst->slice_pitch;
	native->src_row_pitch = src->row_pitch;
	native->src_slice_pitch = src->slice_pitch;
	native->flags = flags;
	native->reserved = 0;
}

#endif
