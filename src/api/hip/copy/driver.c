/* The driver-style copies, in which each end says what kind of memory it is. */
#include "hip/copy/box.h"
#include "hip/copy/transfer.h"
#include "hip/memory/pointer.h"

#include <assert.h>

static_assert(sizeof(hip_Memcpy2D) == 128 && sizeof(HIP_MEMCPY3D) == 184,
	      "HIP's layouts");

/*
 * The source or destination as the program gave it. Its type says which of the
 * addresses is used.
 */
struct given_end {
	hipMemoryType type;
	const void *host, *device;
	hipArray_t array;
	size_t pitch, rows;
	hipPos at;
};

static hipError_t find_end(const struct given_end *given, struct hip_end *end)
{
	const void *pointer =
		given->type == hipMemoryTypeHost ? given->host : given->device;
	struct kfdrt_pointer_info info;

	*end = (struct hip_end){ .memory = { (void *)pointer, given->pitch, 0,
					     given->rows },
				 .at = given->at };
	switch (given->type) {
	case hipMemoryTypeArray:
		return hip_array_find(given->array, hipErrorInvalidValue,
				      &end->array);
	case hipMemoryTypeDevice:
		return hip_range_known(pointer, 1, &info);
	case hipMemoryTypeHost:
	case hipMemoryTypeUnified:
		return hipSuccess;
	default:
		return hip_invalid("%d is no type of memory for a copy",
				   given->type);
	}
}

static hipError_t copy_ends(const struct given_end *dst,
			    const struct given_end *src, hipExtent box,
			    hipStream_t handle)
{
	struct hip_end to = { 0 }, from = { 0 };
	hipError_t error = hipSuccess;

	if (box.width && box.height && box.depth) {
		error = find_end(dst, &to);
		if (!error)
			error = find_end(src, &from);
	}
	if (error)
		return error;
	return hip_box_copy(&to, &from, box,
			    dst->type == hipMemoryTypeDevice &&
					    src->type == hipMemoryTypeDevice
				    ? hipMemcpyDeviceToDevice
				    : hipMemcpyDefault,
			    handle);
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t handle)
{
	if (!copy)
		return hip_fail_null(copy);

	struct given_end dst = {
		.type = copy->dstMemoryType,
		.host = copy->dstHost,
		.device = copy->dstDevice,
		.array = copy->dstArray,
		.pitch = copy->dstPitch,
		.rows = copy->dstHeight,
		.at = { copy->dstXInBytes, copy->dstY, copy->dstZ },
	};
	struct given_end src = {
		.type = copy->srcMemoryType,
		.host = copy->srcHost,
		.device = copy->srcDevice,
		.array = copy->srcArray,
		.pitch = copy->srcPitch,
		.rows = copy->srcHeight,
		.at = { copy->srcXInBytes, copy->srcY, copy->srcZ },
	};

	return copy_ends(
		&dst, &src,
		make_hipExtent(copy->WidthInBytes, copy->Height, copy->Depth),
		handle);
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy)
{
	return hipDrvMemcpy3DAsync(copy, HIP_BLOCKING_NULL);
}

/* With no pitch, a row ends where the copy does. */
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy, hipStream_t handle)
{
	if (!copy)
		return hip_fail_null(copy);

	size_t width = copy->WidthInBytes;
	struct given_end dst = {
		.type = copy->dstMemoryType,
		.host = copy->dstHost,
		.device = copy->dstDevice,
		.array = copy->dstArray,
		.pitch = copy->dstPitch ? copy->dstPitch
					: copy->dstXInBytes + width,
		.at = { copy->dstXInBytes, copy->dstY, 0 },
	};
	struct given_end src = {
		.type = copy->srcMemoryType,
		.host = copy->srcHost,
		.device = copy->srcDevice,
		.array = copy->srcArray,
		.pitch = copy->srcPitch ? copy->srcPitch
					: copy->srcXInBytes + width,
		.at = { copy->srcXInBytes, copy->srcY, 0 },
	};

	return copy_ends(&dst, &src, make_hipExtent(width, copy->Height, 1),
			 handle);
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy)
{
	return hipMemcpyParam2DAsync(copy, HIP_BLOCKING_NULL);
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy)
{
	return hipMemcpyParam2D(copy);
}

static hipError_t copy_row(hipMemoryType type, const void *pointer,
			   bool to_array, hipArray_t array, size_t x,
			   size_t size, hipStream_t handle)
{
	struct given_end memory = { .type = type,
				    .host = pointer,
				    .device = pointer };
	struct given_end row = { .type = hipMemoryTypeArray,
				 .array = array,
				 .at.x = x };

	return copy_ends(to_array ? &row : &memory, to_array ? &memory : &row,
			 make_hipExtent(size, 1, 1), handle);
}

hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t x, const void *src,
			      size_t size, hipStream_t handle)
{
	return copy_row(hipMemoryTypeHost, src, true, dst, x, size, handle);
}

hipError_t hipMemcpyHtoA(hipArray_t dst, size_t x, const void *src, size_t size)
{
	return hipMemcpyHtoAAsync(dst, x, src, size, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t x, size_t size,
			      hipStream_t handle)
{
	return copy_row(hipMemoryTypeHost, dst, false, src, x, size, handle);
}

hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t x, size_t size)
{
	return hipMemcpyAtoHAsync(dst, src, x, size, HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyDtoA(hipArray_t dst, size_t x, hipDeviceptr_t src,
			 size_t size)
{
	return copy_row(hipMemoryTypeDevice, src, true, dst, x, size,
			HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t x,
			 size_t size)
{
	return copy_row(hipMemoryTypeDevice, dst, false, src, x, size,
			HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_x, hipArray_t src,
			 size_t src_x, size_t size)
{
	struct given_end to = { .type = hipMemoryTypeArray,
				.array = dst,
				.at.x = dst_x };
	struct given_end from = { .type = hipMemoryTypeArray,
				  .array = src,
				  .at.x = src_x };

	return copy_ends(&to, &from, make_hipExtent(size, 1, 1),
			 HIP_BLOCKING_NULL);
}
