/* Ordering, queueing and waiting for a single copy or fill. */
#include "hip/copy/transfer.h"

#include "hip/copy/owners.h"
#include "hip/memory/pointer.h"
#include "hip/stream/record.h"

static hipError_t capture(const struct hip_transfer *transfer,
			  struct hip_stream *stream)
{
	const struct kfdrt_box *box = &transfer->box;
	struct kfdrt_copy copy = { .dst = box->dst,
				   .src = box->src,
				   .size = box->width };
	struct kfdrt_work work = { KFDRT_WORK_COPIES, transfer->flags,
				   .copies = { &copy, 1 } };

	if (transfer->pattern_size)
		work = (struct kfdrt_work){
			KFDRT_WORK_FILL, .fill = { box, transfer->pattern,
						   transfer->pattern_size }
		};
	else if (box->dst_row_pitch)
		work = (struct kfdrt_work){ KFDRT_WORK_BOXES, transfer->flags,
					    .boxes = { box, 1 } };
	return hip_capture_work(stream, &work, 1);
}

static int queue(const struct hip_transfer *transfer, kfdrt_stream *stream,
		 uint32_t copy_flags)
{
	const struct kfdrt_box *box = &transfer->box;
	uint32_t flags = transfer->flags | copy_flags;

	if (!box->width)
		return 0;
	if (transfer->pattern_size)
		return kfdrt_fill_box(stream, box, transfer->pattern,
				      transfer->pattern_size, 0);
	if (box->height == 1 && box->depth == 1)
		return kfdrt_copy(stream, box->dst, box->src, box->width,
				  flags);
	return kfdrt_copy_boxes(stream, box, 1, flags, NULL);
}

static bool may_return_early(const struct hip_transfer *transfer,
			     const struct kfdrt_pointer_info *dst,
			     const struct kfdrt_pointer_info *src)
{
	bool on_devices = dst->kind == KFDRT_MEMORY_DEVICE &&
			  src->kind == KFDRT_MEMORY_DEVICE;

	if (!transfer->box.width)
		return true;
	switch (transfer->early) {
	case HIP_EARLY_BETWEEN_DEVICES:
		return on_devices;
	case HIP_EARLY_WITHIN_DEVICE:
		return on_devices && dst->device == src->device &&
		       !(hip_pointer_syncs_memops(dst) &&
			 hip_pointer_syncs_memops(src));
	case HIP_EARLY_AT_START:
		return dst->kind == KFDRT_MEMORY_DEVICE &&
		       dst->base == transfer->box.dst &&
		       !(dst->flags & KFDRT_ALLOC_COHERENT);
	default:
		return transfer->early == HIP_EARLY_ALWAYS;
	}
}

/* A blocking call follows the null stream of each device whose memory it names.
 * In a copy with no device memory, HIP goes by where the rest was allocated. */
hipError_t hip_transfer_block(const struct hip_transfer *transfer,
			      hipStream_t handle)
{
	struct kfdrt_pointer_info dst, src;
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);

	if (error)
		return error;
	hip_pointer_describe(transfer->box.dst, &dst);
	hip_pointer_describe(transfer->box.src, &src);

	uint64_t owners = hip_device_owner_of(&dst) | hip_device_owner_of(&src);

	if (!owners && !transfer->pattern_size)
		owners = hip_owner_of(&dst) | hip_owner_of(&src);
	error = hip_owners_precede(stream, &owners);
	if (!error)
		error = hip_result(queue(transfer, stream->native, 0));
	if (error)
		return error;
	if (kfdrt_returns_early() && may_return_early(transfer, &dst, &src))
		return hip_owners_follow(stream, owners);
	return hip_result(kfdrt_stream_wait(stream->native, KFDRT_FOREVER));
}

static hipError_t queue_in_order(const struct hip_transfer *transfer,
				 const struct hip_stream *stream)
{
	int result = queue(transfer, stream->native, KFDRT_COPY_LOCAL);

	if (result != -EXDEV)
		return hip_result(result);

	uint64_t owner = hip_copy_owner(transfer->box.dst, transfer->box.src);
	hipError_t error = hip_owners_precede(stream, &owner);

	if (!error)
		error = hip_result(queue(transfer, stream->native, 0));
	return error ? error : hip_owners_follow(stream, owner);
}

hipError_t hip_transfer_submit(const struct hip_transfer *transfer,
			       hipStream_t handle)
{
	struct hip_stream *stream;

	if (hip_is_blocking(handle))
		return hip_transfer_block(transfer,
					  handle == HIP_BLOCKING_NULL
						  ? NULL
						  : hipStreamPerThread);

	hipError_t error = hip_stream_or_capture(handle, &stream);

	if (error || !transfer->box.width)
		return error;
	return hip_is_capturing(stream) ? capture(transfer, stream)
					: queue_in_order(transfer, stream);
}
