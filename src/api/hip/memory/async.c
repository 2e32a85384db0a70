#include "hip/memory/async.h"

#include "hip/memory/alloc.h"
#include "hip/memory/pointer.h"
#include "hip/memory/pool.h"
#include "hip/memory/tag.h"
#include "hip/stream/record.h"

/* Whether a pool may be holding memory that nothing uses. */
static _Atomic bool pools_used;
/* Bit i: device i's streams have freed memory that is from no pool. */
static _Atomic uint64_t freeing_devices;

bool hip_async_make_room(int *result)
{
	uint64_t devices = atomic_exchange(&freeing_devices, 0);

	if (!devices && !pools_used)
		return false;
	*result = 0;
	for (int i = 0; i < KFDRT_MAX_DEVICES && !*result; i++)
		if (devices >> i & 1 && hip_device_if_open(i))
			*result = kfdrt_device_wait(
				hip_device_if_open(i)->native, KFDRT_FOREVER);
	kfdrt_trim();
	return !*result;
}

static hipError_t allocate(struct hip_stream *stream,
			   const struct hip_pool *pool, size_t size,
			   void **pointer)
{
	int index = pool->device->index;
	void *memory;
	hipError_t error;

	if (!size)
		return hipSuccess;
	if (hip_is_capturing(stream))
		return hip_capture_alloc(stream, index, size, pointer);
	if (!pools_used)
		pools_used = true;
	error = hip_devices_fault();
	if (error)
		return error;

	int result =
		kfdrt_alloc_async(stream->native, pool->native, size, &memory);

	/*
	 * kfdrt_alloc_async() has trimmed the pools, but has not waited for
	 * pending frees.
	 */
	if (result == -ENOMEM && freeing_devices &&
	    hip_async_make_room(&result))
		result = kfdrt_alloc_async(stream->native, pool->native, size,
					   &memory);
	error = hip_result(result);
	return error ? error
		     : hip_hand_over(memory, hip_tag(index, HIP_TAG_POOL),
				     pointer);
}

/*
 * A capture on this stream records the call. A capture on another stream may
 * forbid it.
 */
static inline hipError_t find_stream(hipStream_t handle,
				     struct hip_stream **stream)
{
	hipError_t error = hip_stream_or_capture(handle, stream);

	if (error || !hip_capture_count || hip_is_capturing(*stream))
		return error;
	return hip_capture_forbid("allocating or freeing on another stream");
}

hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t handle)
{
	struct hip_stream *stream;
	struct hip_pool *pool;
	hipError_t error;

	if (!pointer)
		return hip_fail_null(pointer);
	*pointer = NULL;
	error = find_stream(handle, &stream);
	if (!error)
		error = hip_pool_current(stream->device, &pool);
	return error ? error : allocate(stream, pool, size, pointer);
}

hipError_t hipMallocFromPoolAsync(void **pointer, size_t size,
				  hipMemPool_t pool_handle, hipStream_t handle)
{
	struct hip_stream *stream;
	struct hip_pool *pool;
	hipError_t error;

	if (!pointer)
		return hip_fail_null(pointer);
	*pointer = NULL;
	error = hip_pool_find(pool_handle, &pool);
	if (!error)
		error = hip_stream_or_capture(handle, &stream);
	return error ? error : allocate(stream, pool, size, pointer);
}

/*
 * kfdrt_free_async() refuses memory that is imported more than once, as another
 * stream's free could then unmap it early. Only in that case does this wait for
 * the stream.
 */
static int free_in_order(const struct hip_stream *stream, void *pointer)
{
	int result = kfdrt_free_async(stream->native, pointer);
	struct kfdrt_pointer_info info;

	if (result != -EINVAL)
		return result;
	hip_pointer_describe(pointer, &info);
	if (!(info.flags & KFDRT_POINTER_IMPORTED))
		return result;
	result = kfdrt_stream_wait(stream->native, KFDRT_FOREVER);
	return result ? result : kfdrt_free(pointer);
}

hipError_t hipFreeAsync(void *pointer, hipStream_t handle)
{
	struct hip_stream *stream;
	hipError_t error = find_stream(handle, &stream);
	uint64_t tag;
	int index;

	if (error || !pointer)
		return error;
	if (hip_is_capturing(stream))
		return hip_capture_free(stream, pointer);
	if (hip_graph_memory_free(pointer, stream, &error))
		return error;
	error = hip_find_allocation(pointer, &tag, &index);
	if (!error)
		error = hip_result(free_in_order(stream, pointer));
	if (!error && !(tag & HIP_TAG_POOL))
		freeing_devices |= (uint64_t)1 << stream->device->index;
	return error;
}
