/* Single 2D and 3D copies. */
#include "hip/copy/box.h"
#include "hip/copy/copy.h"
#include "hip/copy/transfer.h"

static hipError_t check_pitch(size_t pitch, size_t width)
{
	if (pitch < width)
		return hip_fail(hipErrorInvalidPitchValue,
				"a pitch of %zu is less than the width of %zu",
				pitch, width);
	return hipSuccess;
}

static hipError_t find_end(hipArray_t array, hipPitchedPtr memory, hipPos at,
			   struct hip_end *end)
{
	*end = (struct hip_end){ .memory = memory, .at = at };
	if (!array == !memory.ptr)
		return hip_invalid("each end is either an array or a pointer");
	if (!array)
		return check_pitch(memory.pitch, memory.xsize);

	hipError_t error =
		hip_array_find(array, hipErrorInvalidValue, &end->array);

	if (!error)
		end->at.x = hip_box_bytes(at.x, end->array->element);
	return error;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t handle)
{
	struct hip_end to, from;
	size_t element;

	if (!copy)
		return hip_fail_null(copy);

	hipError_t error =
		find_end(copy->dstArray, copy->dstPtr, copy->dstPos, &to);

	if (!error)
		error = find_end(copy->srcArray, copy->srcPtr, copy->srcPos,
				 &from);
	if (!error)
		error = hip_box_element(to.array, from.array, &element);
	if (error)
		return error;

	hipExtent box = copy->extent;

	box.width = hip_box_bytes(box.width, element);
	return hip_box_copy(&to, &from, box, copy->kind, handle);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy)
{
	return hipMemcpy3DAsync(copy, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy, hipStream_t handle)
{
	if (!copy)
		return hip_fail_null(copy);

	hipMemcpy3DParms converted = {
		.srcArray = copy->srcArray,
		.srcPos = copy->srcPos,
		.srcPtr = copy->srcPtr,
		.dstArray = copy->dstArray,
		.dstPos = copy->dstPos,
		.dstPtr = copy->dstPtr,
		.extent = copy->extent,
		.kind = hipMemcpyDeviceToDevice,
	};
	hipError_t error = hip_device_check(copy->dstDevice);

	if (!error)
		error = hip_device_check(copy->srcDevice);
	return error ? error : hipMemcpy3DAsync(&converted, handle);
}

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy)
{
	return hipMemcpy3DPeerAsync(copy, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src,
			    size_t src_pitch, size_t width, size_t height,
			    hipMemcpyKind kind, hipStream_t handle)
{
	size_t least = dst_pitch < src_pitch ? dst_pitch : src_pitch;
	hipError_t error = height ? check_pitch(least, width) : hipSuccess;

	if (error)
		return error;
	return hip_rows_copy(dst, dst_pitch, src, src_pitch, width, height,
			     kind, handle);
}

hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src,
		       size_t src_pitch, size_t width, size_t height,
		       hipMemcpyKind kind)
{
	return hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height,
				kind, HIP_BLOCKING_NULL);
}

/* Unlike the 3D calls, the 2D ones count @x and @width in bytes. */
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y,
				   const void *src, size_t pitch, size_t width,
				   size_t height, hipMemcpyKind kind,
				   hipStream_t handle)
{
	struct hip_end to = { .at = { x, y, 0 } },
		       from = hip_rows_at(src, pitch);
	hipError_t error = check_pitch(pitch, width);

	if (!error)
		error = hip_array_find(dst, hipErrorInvalidHandle, &to.array);
	if (error)
		return error;
	return hip_box_copy(&to, &from, make_hipExtent(width, height, 1), kind,
			    handle);
}

hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y,
			      const void *src, size_t pitch, size_t width,
			      size_t height, hipMemcpyKind kind)
{
	return hipMemcpy2DToArrayAsync(dst, x, y, src, pitch, width, height,
				       kind, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch,
				     hipArray_const_t src, size_t x, size_t y,
				     size_t width, size_t height,
				     hipMemcpyKind kind, hipStream_t handle)
{
	struct hip_end to = hip_rows_at(dst, pitch),
		       from = { .at = { x, y, 0 } };
	hipError_t error = check_pitch(pitch, width);

	if (!error)
		error = hip_array_find(src, hipErrorInvalidHandle, &from.array);
	if (error)
		return error;
	return hip_box_copy(&to, &from, make_hipExtent(width, height, 1), kind,
			    handle);
}

hipError_t hipMemcpy2DFromArray(void *dst, size_t pitch, hipArray_const_t src,
				size_t x, size_t y, size_t width, size_t height,
				hipMemcpyKind kind)
{
	return hipMemcpy2DFromArrayAsync(dst, pitch, src, x, y, width, height,
					 kind, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y,
				   hipArray_const_t src, size_t src_x,
				   size_t src_y, size_t width, size_t height,
				   hipMemcpyKind kind)
{
	struct hip_end to = { .at = { dst_x, dst_y, 0 } },
		       from = { .at = { src_x, src_y, 0 } };
	hipError_t error =
		hip_array_find(dst, hipErrorInvalidHandle, &to.array);

	if (!error)
		error = hip_array_find(src, hipErrorInvalidHandle, &from.array);
	if (error)
		return error;
	return hip_box_copy(&to, &from, make_hipExtent(width, height, 1), kind,
			    HIP_BLOCKING_NULL);
}

/* An array's rows are packed, so a run of its bytes is a linear copy. This
 * fills in the array's end of @box. */
static hipError_t copy_run(struct kfdrt_box box, bool to_array,
			   hipArray_const_t handle, hipPos at,
			   hipMemcpyKind kind, hipStream_t on)
{
	struct hip_transfer transfer = { .box = box };
	const struct hip_array *array;
	struct hip_side side;
	hipError_t error = hip_copy_direction(kind, &transfer.flags);

	if (!error)
		error = hip_array_find(handle, hipErrorInvalidValue, &array);
	if (!error)
		error = hip_side_in_array(array, at, make_hipExtent(1, 1, 1),
					  &side);
	if (error)
		return error;
	if (to_array)
		transfer.box.dst = side.corner;
	else
		transfer.box.src = side.corner;
	return hip_transfer_submit(&transfer, on);
}

hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src,
			    size_t size, hipMemcpyKind kind)
{
	struct kfdrt_box box = { NULL, src, size, .height = 1, .depth = 1 };

	return copy_run(box, true, dst, make_hipPos(x, y, 0), kind,
			HIP_BLOCKING_NULL);
}

hipError_t hip_copy_from_array(void *dst, hipArray_const_t src, size_t x,
			       size_t y, size_t size, hipMemcpyKind kind,
			       hipStream_t handle)
{
	struct kfdrt_box box = { dst, NULL, size, .height = 1, .depth = 1 };

	return copy_run(box, false, src, make_hipPos(x, y, 0), kind, handle);
}

hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x,
			      size_t y, size_t size, hipMemcpyKind kind)
{
	return hip_copy_from_array(dst, src, x, y, size, kind,
				   HIP_BLOCKING_NULL);
}
