/* Pitched copies. libkfdrt checks each end against its allocation. */
#include "hip/copy/box.h"

#include "hip/copy/copy.h"
#include "hip/copy/transfer.h"
#include "hip/memory/pointer.h"

#include <stdbool.h>

static bool fits(size_t start, size_t length, size_t room)
{
	return start <= room && length <= room - start;
}

static hipError_t place(const void *base, size_t pitch, size_t rows, hipPos at,
			struct hip_side *side)
{
	uintptr_t corner = (uintptr_t)base;
	size_t down, deep;

	side->row_pitch = pitch;
	if (__builtin_mul_overflow(pitch, rows, &side->slice_pitch) ||
	    __builtin_mul_overflow(at.y, pitch, &down) ||
	    __builtin_mul_overflow(at.z, side->slice_pitch, &deep) ||
	    __builtin_add_overflow(corner, at.x, &corner) ||
	    __builtin_add_overflow(corner, down, &corner) ||
	    __builtin_add_overflow(corner, deep, &corner))
		return hip_invalid("the box leaves the address space");
	side->corner = (void *)corner;
	return hipSuccess;
}

hipError_t hip_side_in_array(const struct hip_array *array, hipPos at,
			     hipExtent box, struct hip_side *side)
{
	size_t pitch = array->size.width * array->element;

	if (!fits(at.x, box.width, pitch) ||
	    !fits(at.y, box.height, array->size.height) ||
	    !fits(at.z, box.depth, array->size.depth))
		return hip_invalid(
			"the box leaves its array of %zu x %zu x %zu",
			array->size.width, array->size.height,
			array->size.depth);
	return place(array->memory, pitch, array->size.height, at, side);
}

/*
 * Check that the corner is still in the base's memory. Otherwise it could land
 * in a neighbouring allocation, where the box might fit.
 */
static hipError_t check_offset(const void *base, const void *corner)
{
	struct kfdrt_pointer_info info;

	return hip_operand_check(base, (uintptr_t)corner - (uintptr_t)base + 1,
				 &info);
}

hipError_t hip_side_in_memory(const void *base, size_t pitch, size_t rows,
			      hipPos at, hipExtent box, struct hip_side *side)
{
	if (!base)
		return hip_invalid("an operand is null");
	if (!pitch)
		pitch = box.width;
	if (!rows)
		rows = box.height;

	if (pitch >= INT32_MAX)
		return hip_invalid(
			"a pitch of %zu bytes is past the limit of %d", pitch,
			INT32_MAX - 1);
	if (!fits(at.x, box.width, pitch))
		return hip_invalid("%zu bytes at %zu do not fit a row of %zu",
				   box.width, at.x, pitch);
	if (box.depth > 1 && !fits(at.y, box.height, rows))
		return hip_invalid("%zu rows at %zu do not fit a slice of %zu",
				   box.height, at.y, rows);

	hipError_t error = place(base, pitch, rows, at, side);

	if (error)
		return error;
	if (box.depth == 1)
		side->slice_pitch = 0;
	return side->corner == base ? hipSuccess
				    : check_offset(base, side->corner);
}

hipError_t hip_box_element(const struct hip_array *dst,
			   const struct hip_array *src, size_t *element)
{
	*element = dst ? dst->element : src ? src->element : 1;
	if (src && src->element != *element)
		return hip_invalid(
			"the arrays' elements have %zu and %zu bytes",
			src->element, *element);
	return hipSuccess;
}

static hipError_t find_side(const struct hip_end *end, hipExtent box,
			    struct hip_side *side)
{
	if (end->array)
		return hip_side_in_array(end->array, end->at, box, side);
	return hip_side_in_memory(end->memory.ptr, end->memory.pitch,
				  end->memory.ysize, end->at, box, side);
}

hipError_t hip_box_copy(const struct hip_end *to, const struct hip_end *from,
			hipExtent box, hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_side dst = { 0 }, src = { 0 };
	struct hip_transfer transfer;
	hipError_t error = hip_copy_direction(kind, &transfer.flags);

	if (!box.width || !box.height || !box.depth)
		box = make_hipExtent(0, 0, 0);
	if (!error && box.width)
		error = find_side(to, box, &dst);
	if (!error && box.width)
		error = find_side(from, box, &src);
	if (error)
		return error;
	/*
	 * Set the fields one by one: clearing the whole struct would take
	 * longer than the rest of the call.
	 */
	hip_box_between(&dst, &src, box, 0, &transfer.box);
	transfer.pattern = transfer.pattern_size = 0;
	transfer.early = HIP_EARLY_NEVER;
	/* Here HIP believes the direction that the program gives. */
	if (!to->array && !from->array && kind >= hipMemcpyDeviceToDevice)
		transfer.early = kind == hipMemcpyDefault
					 ? HIP_EARLY_BETWEEN_DEVICES
					 : HIP_EARLY_ALWAYS;
	return hip_transfer_submit(&transfer, handle);
}

/* Inlining everything lets the compiler drop most of the general case. */
__attribute__((flatten)) hipError_t hip_rows_copy(
	void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
	size_t width, size_t height, hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_end to = hip_rows_at(dst, dst_pitch),
		       from = hip_rows_at(src, src_pitch);

	return hip_box_copy(&to, &from, make_hipExtent(width, height, 1), kind,
			    handle);
}
