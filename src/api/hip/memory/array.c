/*
 * Arrays. gfx942 has no texture hardware, so they can only be copied to and
 * from.
 */
#include "hip/memory/array.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/device/device.h"
#include "hip/stream/capture.h"

#include <stdlib.h>

#define KNOWN_FLAGS                                                     \
	(hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | \
	 hipArrayTextureGather)

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w,
					  hipChannelFormatKind kind)
{
	return (hipChannelFormatDesc){ x, y, z, w, kind };
}

/* An element has 1, 2 or 4 channels of one width. Return: its bytes, or 0. */
static size_t element_size(const hipChannelFormatDesc *format)
{
	int bits = format->x;

	if (bits != 8 && bits != 16 && bits != 32)
		return 0;
	if ((unsigned int)format->f > hipChannelFormatKindFloat ||
	    (format->f == hipChannelFormatKindFloat && bits == 8))
		return 0;
	if (!format->z && !format->w && (!format->y || format->y == bits))
		return (size_t)(bits + format->y) / 8;
	if (format->y == bits && format->z == bits && format->w == bits)
		return (size_t)bits / 2;
	return 0;
}

static hipError_t lay_out(struct hip_array *array, size_t *bytes)
{
	hipExtent extent = array->extent;

	array->element = element_size(&array->format);
	if (!array->element)
		return hip_invalid(
			"an element has 1, 2 or 4 channels, all of 8, 16 or 32 bits");
	if (array->flags & ~KNOWN_FLAGS)
		return hip_invalid("array flags %#x are unknown", array->flags);
	if (!extent.width || (!extent.height && extent.depth &&
			      !(array->flags & hipArrayLayered)))
		return hip_invalid("%zu x %zu x %zu is no shape for an array",
				   extent.width, extent.height, extent.depth);

	array->size =
		make_hipExtent(extent.width, extent.height ? extent.height : 1,
			       extent.depth ? extent.depth : 1);
	if (__builtin_mul_overflow(array->element, array->size.width, bytes) ||
	    __builtin_mul_overflow(*bytes, array->size.height, bytes) ||
	    __builtin_mul_overflow(*bytes, array->size.depth, bytes))
		return hip_invalid("the array exceeds the address space");
	return hipSuccess;
}

static hipError_t destroy(void *object)
{
	struct hip_array *array = object;
	hipError_t error = hip_result(kfdrt_free(array->memory));

	if (!error)
		free(array);
	return error;
}

hipError_t hipMalloc3DArray(hipArray_t *handle,
			    const hipChannelFormatDesc *format,
			    hipExtent extent, unsigned int flags)
{
	struct hip_array model = { .extent = extent, .flags = flags };
	struct hip_device *device;
	void *memory;
	size_t bytes;

	if (!handle || !format)
		return hip_invalid("handle or format is null");
	model.format = *format;

	hipError_t error = hip_capture_forbid("allocation");

	if (!error)
		error = lay_out(&model, &bytes);
	if (!error)
		error = hip_device_current(&device);
	if (!error)
		error = hip_result(
			kfdrt_alloc_device(device->native, bytes, 0, &memory));
	if (error)
		return error;

	struct hip_array *array = malloc(sizeof(*array));

	if (array) {
		*array = model;
		array->memory = memory;
		*handle = hip_handle_add(&hip_arrays, array, device->index);
		if (*handle)
			return hipSuccess;
	}
	error = array ? hipErrorOutOfMemory : hip_fail_memory();
	kfdrt_free(memory);
	free(array);
	return error;
}

hipError_t hipMallocArray(hipArray_t *handle,
			  const hipChannelFormatDesc *format, size_t width,
			  size_t height, unsigned int flags)
{
	return hipMalloc3DArray(handle, format,
				make_hipExtent(width, height, 0), flags);
}

hipError_t hipFreeArray(hipArray_t handle)
{
	hipError_t error = hip_capture_forbid("freeing memory");

	if (error)
		return error;
	return hip_handle_destroy(&hip_arrays, handle, destroy,
				  handle ? hipErrorContextIsDestroyed
					 : hipErrorInvalidValue);
}

hipError_t hipArrayDestroy(hipArray_t handle)
{
	return hipFreeArray(handle);
}

hipError_t hip_arrays_reset(int device)
{
	return hip_handle_sweep(&hip_arrays, device, destroy);
}

hipError_t hip_array_find(hipArray_const_t handle, hipError_t unknown,
			  const struct hip_array **array)
{
	*array = hip_handle_find(&hip_arrays, handle);
	if (!*array)
		return hip_fail_handle(unknown, &hip_arrays, handle);
	return hipSuccess;
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc *format, hipExtent *extent,
			   unsigned int *flags, hipArray_t handle)
{
	const struct hip_array *array;
	hipError_t error =
		hip_array_find(handle, hipErrorInvalidHandle, &array);

	if (error)
		return error;
	if (format)
		*format = array->format;
	if (extent)
		*extent = array->extent;
	if (flags)
		*flags = array->flags;
	return hipSuccess;
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc *format,
			     hipArray_const_t handle)
{
	return format ? hipArrayGetInfo(format, NULL, NULL, (hipArray_t)handle)
		      : hip_fail_null(format);
}

/* The driver-style calls name a channel's kind and width with one number. */
static const struct {
	uint8_t format, kind, bits;
} formats[] = {
	{ HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8 },
	{ HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16 },
	{ HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32 },
	{ HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8 },
	{ HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16 },
	{ HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32 },
	{ HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16 },
	{ HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32 },
};

#define FORMAT_COUNT (sizeof(formats) / sizeof(formats[0]))

hipError_t hipArray3DCreate(hipArray_t *handle,
			    const HIP_ARRAY3D_DESCRIPTOR *descriptor)
{
	size_t i = 0;

	if (!descriptor)
		return hip_fail_null(descriptor);

	unsigned int channels = descriptor->NumChannels;

	while (i < FORMAT_COUNT && formats[i].format != descriptor->Format)
		i++;
	if (i == FORMAT_COUNT ||
	    (channels != 1 && channels != 2 && channels != 4))
		return hip_invalid("%u channels of format %#x make no element",
				   channels, descriptor->Format);

	int bits = formats[i].bits, upper = channels > 2 ? bits : 0;
	hipChannelFormatDesc format = { bits, channels > 1 ? bits : 0, upper,
					upper, formats[i].kind };

	return hipMalloc3DArray(handle, &format,
				make_hipExtent(descriptor->Width,
					       descriptor->Height,
					       descriptor->Depth),
				descriptor->Flags);
}

hipError_t hipArrayCreate(hipArray_t *handle,
			  const HIP_ARRAY_DESCRIPTOR *descriptor)
{
	if (!descriptor)
		return hip_fail_null(descriptor);
	return hipArray3DCreate(
		handle, &(HIP_ARRAY3D_DESCRIPTOR){
				.Width = descriptor->Width,
				.Height = descriptor->Height,
				.Format = descriptor->Format,
				.NumChannels = descriptor->NumChannels });
}

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *descriptor,
				   hipArray_t handle)
{
	const struct hip_array *array;
	hipError_t error =
		hip_array_find(handle, hipErrorInvalidHandle, &array);
	size_t i = 0;

	if (error || !descriptor)
		return error ? error : hip_fail_null(descriptor);
	/* Every array has one of the formats. */
	while (formats[i].kind != array->format.f ||
	       formats[i].bits != array->format.x)
		i++;
	*descriptor = (HIP_ARRAY3D_DESCRIPTOR){
		.Width = array->extent.width,
		.Height = array->extent.height,
		.Depth = array->extent.depth,
		.Format = formats[i].format,
		.NumChannels =
			(unsigned int)array->element * 8 / formats[i].bits,
		.Flags = array->flags,
	};
	return hipSuccess;
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *descriptor,
				 hipArray_t handle)
{
	HIP_ARRAY3D_DESCRIPTOR whole = { 0 };
	hipError_t error = hipArray3DGetDescriptor(&whole, handle);

	if (error || !descriptor)
		return error ? error : hip_fail_null(descriptor);
	*descriptor = (HIP_ARRAY_DESCRIPTOR){ whole.Width, whole.Height,
					      whole.Format, whole.NumChannels };
	return hipSuccess;
}
