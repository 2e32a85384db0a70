/* Prefetching and discarding. A call is checked whole before it is queued. */
#include "hip/common/batch.h"
#include "hip/memory/pointer.h"
#include "hip/stream/record.h"

struct request {
	void **pointers;
	const size_t *sizes;
	size_t count;
	unsigned long long flags;
	hipStream_t handle;
	bool discard, prefetch;
	const hipMemLocation *locations;
	const size_t *starts;
	size_t runs;
};

/* Memory can move only to a GPU that is open. */
static hipError_t open_target(hipMemLocation location, int32_t *target)
{
	struct hip_device *device;

	*target = KFDRT_HOST;
	if (location.type != hipMemLocationTypeDevice)
		return hipSuccess;
	*target = location.id;
	return hip_device_open(location.id, &device);
}

static hipError_t check_arguments(const struct request *request)
{
	if (!request->pointers || !request->sizes || !request->count)
		return hip_invalid("an array is null, or the batch is empty");
	if (request->flags)
		return hip_invalid("flags are %#llx, not 0", request->flags);
	if (!request->handle)
		return hip_invalid("this call does not take the null stream");
	if (!request->prefetch)
		return hipSuccess;
	if (!request->locations || !request->starts || !request->runs)
		return hip_invalid("the batch has no locations");
	return hip_check_runs(request->starts, request->runs, request->count);
}

static hipError_t check_support(const struct request *request,
				uint32_t features)
{
	for (size_t i = 0; i < request->count; i++)
		if (!request->pointers[i] || !request->sizes[i])
			return hip_invalid("entry %zu is null or empty", i);
	if (features & KFDRT_DEVICE_MANAGED)
		return hipSuccess;

	hipError_t error =
		request->discard ? hipErrorNotSupported : hipErrorInvalidValue;

	return hip_fail(error,
			"the kernel driver offers no managed memory (HMM)");
}

/* Set *@moves to false for memory that a discard accepts but leaves alone. */
static hipError_t check_entry(const struct request *request, size_t i,
			      bool xnack, bool *moves)
{
	struct kfdrt_pointer_info info;

	if (hip_range_check(request->pointers[i], request->sizes[i], &info))
		return hip_invalid("entry %zu: %s", i, kfdrt_hip_last_error());

	*moves = info.kind == KFDRT_MEMORY_MANAGED ||
		 (info.kind == KFDRT_MEMORY_PAGEABLE && xnack);
	if (*moves ||
	    (!request->prefetch && (xnack || info.kind == KFDRT_MEMORY_PINNED)))
		return hipSuccess;
	return hip_invalid(
		"entry %zu: %p is not managed memory%s", i,
		request->pointers[i],
		info.kind == KFDRT_MEMORY_PAGEABLE ? ", and XNACK is off" : "");
}

static hipError_t convert(const struct request *request, bool xnack,
			  struct kfdrt_range *ranges, size_t *kept)
{
	int32_t target = KFDRT_HOST;
	size_t run = 0;

	*kept = 0;
	for (size_t i = 0; i < request->count; i++) {
		bool moves;
		hipError_t error = check_entry(request, i, xnack, &moves);

		if (!error && run < request->runs && request->starts[run] == i)
			error = open_target(request->locations[run++], &target);
		if (error == hipErrorInvalidDevice)
			return hip_invalid("entry %zu: %s", i,
					   kfdrt_hip_last_error());
		if (error)
			return error;
		if (moves)
			ranges[(*kept)++] =
				(struct kfdrt_range){ request->pointers[i],
						      request->sizes[i], target,
						      0 };
	}
	return hipSuccess;
}

/*
 * A capture on this stream records the call. A capture on another stream may
 * forbid it.
 */
static hipError_t find_stream(hipStream_t handle, struct hip_stream **stream)
{
	hipError_t error = hip_stream_or_capture(handle, stream);

	if (error || hip_is_capturing(*stream))
		return error;
	return hip_capture_forbid("a prefetch or discard");
}

static hipError_t queue(struct hip_stream *stream,
			const struct request *request,
			const struct kfdrt_range *ranges, size_t count)
{
	struct kfdrt_work work = {
		request->prefetch ? KFDRT_WORK_PREFETCH : KFDRT_WORK_DISCARD,
		request->prefetch && request->discard ? KFDRT_PREFETCH_DISCARD
						      : 0,
		.ranges = { ranges, count },
	};

	if (hip_is_capturing(stream))
		return hip_capture_work(stream, &work, 1);
	return hip_result((request->prefetch ? kfdrt_prefetch_batch
					     : kfdrt_discard_batch)(
		stream->native, ranges, count, work.flags, NULL));
}

static hipError_t run_batch(const struct request *request)
{
	struct kfdrt_range *ranges;
	struct hip_stream *stream;
	uint32_t features;
	size_t kept;
	hipError_t error = check_arguments(request);

	if (!error)
		error = find_stream(request->handle, &stream);
	if (!error)
		error = hip_entries(request->count, sizeof(*ranges),
				    (void **)&ranges);
	if (!error)
		error = hip_device_features(stream->device, &features);
	if (!error)
		error = check_support(request, features);
	if (!error)
		error = convert(request, features & KFDRT_DEVICE_XNACK, ranges,
				&kept);
	if (!error && kept)
		error = queue(stream, request, ranges, kept);
	hip_entries_release();
	return error;
}

hipError_t hipMemPrefetchBatchAsync(void **pointers, size_t *sizes,
				    size_t count, hipMemLocation *locations,
				    size_t *starts, size_t location_count,
				    unsigned long long flags,
				    hipStream_t handle)
{
	return run_batch(&(struct request){ pointers, sizes, count, flags,
					    handle, .prefetch = true, locations,
					    starts, location_count });
}

hipError_t hipMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count,
				   unsigned long long flags, hipStream_t handle)
{
	return run_batch(&(struct request){ pointers, sizes, count, flags,
					    handle, .discard = true });
}

hipError_t
hipMemDiscardAndPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
				   hipMemLocation *locations, size_t *starts,
				   size_t location_count,
				   unsigned long long flags, hipStream_t handle)
{
	return run_batch(&(struct request){
		pointers, sizes, count, flags, handle, .discard = true,
		.prefetch = true, locations, starts, location_count });
}

__typeof__(hipMemDiscardBatchAsync) hipDrvMemDiscardBatchAsync
	__attribute__((alias("hipMemDiscardBatchAsync")));
__typeof__(hipMemPrefetchBatchAsync) hipDrvMemDiscardAndPrefetchBatchAsync
	__attribute__((alias("hipMemDiscardAndPrefetchBatchAsync")));

hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t size,
				  hipMemLocation location, unsigned int flags,
				  hipStream_t handle)
{
	struct kfdrt_range range = { .pointer = (void *)pointer, .size = size };
	struct kfdrt_pointer_info info;
	struct hip_stream *stream;
	uint32_t features;
	hipError_t error =
		flags ? hip_invalid("flags are %#x, not 0", flags) : hipSuccess;

	if (!error && (location.type < hipMemLocationTypeDevice ||
		       location.type > hipMemLocationTypeHostNumaCurrent))
		error = hip_invalid("%d is no type of location", location.type);
	if (!error)
		error = hip_range_check(pointer, size, &info);
	if (!error)
		error = open_target(location, &range.location);
	if (!error)
		error = find_stream(handle, &stream);
	if (!error)
		error = hip_device_features(stream->device, &features);
	if (error)
		return error;

	if (info.kind == KFDRT_MEMORY_PAGEABLE &&
	    !(features & KFDRT_DEVICE_XNACK)) {
		if (range.location == KFDRT_HOST)
			return hipSuccess; /* It is there, and cannot leave. */
		return hip_fail(hipErrorNotSupported,
				"%p is pageable memory, and XNACK is off",
				pointer);
	}
	/* Device, pinned and registered memory stays where it is. */
	if (info.kind != KFDRT_MEMORY_PAGEABLE &&
	    info.kind != KFDRT_MEMORY_MANAGED)
		return hipSuccess;
	return queue(stream, &(struct request){ .prefetch = true }, &range, 1);
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int index,
			       hipStream_t handle)
{
	return hipMemPrefetchAsync_v2(pointer, size, hip_location_of(index), 0,
				      handle);
}
