/* Single 2D and 3D copies. */
#include "hip/copy/box.h"
#include "hip/copy/copy.h"
#include "hip/stream/stream.h"

/* One end, as hipMemcpy3DParms has it. */
struct end {
	const struct hip_array *array;
	hipPitchedPtr memory;
	hipPos at;
};

static hipError_t find_side(const struct end *end, hipExtent box,
			    struct hip_side *side)
{
	if (end->array)
		return hip_side_in_array(end->array, end->at, box, side);
	return hip_side_in_memory(end->memory.ptr, end->memory.pitch,
				  end->memory.ysize, end->at, box, side);
}

/* Widths and x positions count bytes by now. */
static hipError_t copy_box(const struct end *to, const struct end *from,
			   hipExtent box, hipMemcpyKind kind,
			   hipStream_t handle)
{
	struct hip_stream *stream;
	struct hip_side dst, src;
	struct kfdrt_box native;
	uint32_t flags;
	hipError_t error = hip_copy_direction(kind, &flags);

	if (!error)
		error = hip_stream_for_work(handle, &stream);
	if (error || !box.width || !box.height || !box.depth)
		return error;
	error = find_side(to, box, &dst);
	if (!error)
		error = find_side(from, box, &src);
	if (error)
		return error;

	hip_box_between(&dst, &src, box, 0, &native);
	return hip_result(
		kfdrt_copy_boxes(stream->native, &native, 1, flags, NULL));
}

static hipError_t check_pitch(size_t pitch, size_t width)
{
	if (pitch < width)
		return hip_fail(hipErrorInvalidPitchValue,
				"a pitch of %zu is less than the width of %zu",
				pitch, width);
	return hipSuccess;
}

static hipError_t find_end(hipArray_t array, hipPitchedPtr memory, hipPos at,
			   struct end *end)
{
	*end = (struct end){ .memory = memory, .at = at };
	if (!array == !memory.ptr)
		return hip_invalid("each end is either an array or a pointer");
	if (!array)
		return check_pitch(memory.pitch, memory.xsize);

	hipError_t error = hip_array_find(array, &end->array);

	if (!error)
		end->at.x = hip_box_bytes(at.x, end->array->element);
	return error;
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t handle)
{
	struct end to, from;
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
	return copy_box(&to, &from, box, copy->kind, handle);
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy)
{
	return hip_stream_finish(hipMemcpy3DAsync(copy, NULL), NULL);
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
	return hip_stream_finish(hipMemcpy3DPeerAsync(copy, NULL), NULL);
}

static struct end rows_at(const void *pointer, size_t pitch)
{
	return (struct end){ .memory = { .ptr = (void *)pointer,
					 .pitch = pitch } };
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src,
			    size_t src_pitch, size_t width, size_t height,
			    hipMemcpyKind kind, hipStream_t handle)
{
	struct end to = rows_at(dst, dst_pitch), from = rows_at(src, src_pitch);
	hipError_t error = check_pitch(dst_pitch, width);

	if (!error)
		error = check_pitch(src_pitch, width);
	if (error)
		return error;
	return copy_box(&to, &from, make_hipExtent(width, height, 1), kind,
			handle);
}

hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src,
		       size_t src_pitch, size_t width, size_t height,
		       hipMemcpyKind kind)
{
	return hip_stream_finish(hipMemcpy2DAsync(dst, dst_pitch, src,
						  src_pitch, width, height,
						  kind, NULL),
				 NULL);
}

/* Unlike the 3D calls, the 2D ones count @x and @width in bytes. */
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y,
				   const void *src, size_t pitch, size_t width,
				   size_t height, hipMemcpyKind kind,
				   hipStream_t handle)
{
	struct end to = { .at = { x, y, 0 } }, from = rows_at(src, pitch);
	hipError_t error = check_pitch(pitch, width);

	if (!error)
		error = hip_array_find(dst, &to.array);
	if (error)
		return error;
	return copy_box(&to, &from, make_hipExtent(width, height, 1), kind,
			handle);
}

hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y,
			      const void *src, size_t pitch, size_t width,
			      size_t height, hipMemcpyKind kind)
{
	return hip_stream_finish(hipMemcpy2DToArrayAsync(dst, x, y, src, pitch,
							 width, height, kind,
							 NULL),
				 NULL);
}

hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch,
				     hipArray_const_t src, size_t x, size_t y,
				     size_t width, size_t height,
				     hipMemcpyKind kind, hipStream_t handle)
{
	struct end to = rows_at(dst, pitch), from = { .at = { x, y, 0 } };
	hipError_t error = check_pitch(pitch, width);

	if (!error)
		error = hip_array_find(src, &from.array);
	if (error)
		return error;
	return copy_box(&to, &from, make_hipExtent(width, height, 1), kind,
			handle);
}

hipError_t hipMemcpy2DFromArray(void *dst, size_t pitch, hipArray_const_t src,
				size_t x, size_t y, size_t width, size_t height,
				hipMemcpyKind kind)
{
	return hip_stream_finish(hipMemcpy2DFromArrayAsync(dst, pitch, src, x,
							   y, width, height,
							   kind, NULL),
				 NULL);
}
