/*
 * Device variables. A program names each by its shadow, the host variable that
 * the compiler emits for it.
 */
#include "hip/copy/transfer.h"
#include "hip/module/registry.h"
#include "hip/stream/stream.h"

static hipError_t find(const void *symbol, void **pointer, size_t *size)
{
	struct hip_device *device;
	hipError_t error = hip_device_current(&device);

	return error ? error
		     : hip_registry_variable(device, symbol, pointer, size);
}

hipError_t hipGetSymbolAddress(void **pointer, const void *symbol)
{
	size_t size;

	return pointer ? find(symbol, pointer, &size) : hip_fail_null(pointer);
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol)
{
	void *pointer;

	return size ? find(symbol, &pointer, size) : hip_fail_null(size);
}

/*
 * @sensible is the only direction between host and device that the call allows.
 */
static hipError_t find_part(const void *symbol, size_t offset, size_t size,
			    hipMemcpyKind kind, hipMemcpyKind sensible,
			    char **part)
{
	size_t whole;
	void *start;

	if (kind != sensible && kind < hipMemcpyDeviceToDevice)
		return hip_fail(hipErrorInvalidMemcpyDirection,
				"direction %d does not suit a device variable",
				kind);

	hipError_t error = find(symbol, &start, &whole);

	if (error)
		return error;
	if (offset > whole || size > whole - offset)
		return hip_invalid(
			"%zu bytes at offset %zu overrun a variable of %zu",
			size, offset, whole);
	*part = (char *)start + offset;
	return hipSuccess;
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src,
				  size_t size, size_t offset,
				  hipMemcpyKind kind, hipStream_t handle)
{
	char *dst;
	hipError_t error = find_part(symbol, offset, size, kind,
				     hipMemcpyHostToDevice, &dst);

	return error ? error : hipMemcpyAsync(dst, src, size, kind, handle);
}

hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size,
				    size_t offset, hipMemcpyKind kind,
				    hipStream_t handle)
{
	char *src;
	hipError_t error = find_part(symbol, offset, size, kind,
				     hipMemcpyDeviceToHost, &src);

	return error ? error : hipMemcpyAsync(dst, src, size, kind, handle);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size,
			     size_t offset, hipMemcpyKind kind)
{
	return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind,
				      HIP_BLOCKING_NULL);
}

hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size,
			       size_t offset, hipMemcpyKind kind)
{
	return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind,
					HIP_BLOCKING_NULL);
}
