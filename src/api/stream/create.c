/* The calls that create, configure and destroy a stream. */
#include "api/stream/call.h"
#include "api/stream/capture.h"

#define WAIT_FLAGS (KFDRT_STREAM_SPIN | KFDRT_STREAM_SLEEP)
#define KERNARG_FLAGS \
	(KFDRT_STREAM_HOST_KERNARGS | KFDRT_STREAM_DEVICE_KERNARGS)
#define PRIORITY_FLAGS (KFDRT_STREAM_HIGH_PRIORITY | KFDRT_STREAM_LOW_PRIORITY)
#define STREAM_FLAGS                                           \
	(WAIT_FLAGS | KERNARG_FLAGS | STREAM_ORDER_FLAGS |     \
	 KFDRT_STREAM_NONBLOCK | KFDRT_STREAM_EXCLUSIVE |      \
	 KFDRT_STREAM_AGENT_FENCES | KFDRT_STREAM_TIMESTAMPS | \
	 PRIORITY_FLAGS | KFDRT_STREAM_LAZY | KFDRT_STREAM_RESIDENT)

static_assert(KFDRT_POOL_MASKS == KFDRT_MAX_CU_MASKS, "the public limit");

static int check_stream_flags(struct kfdrt_gpu *gpu, uint32_t flags)
{
	if ((flags & WAIT_FLAGS) == WAIT_FLAGS ||
	    (flags & KERNARG_FLAGS) == KERNARG_FLAGS ||
	    (flags & PRIORITY_FLAGS) == PRIORITY_FLAGS ||
	    (flags & KFDRT_STREAM_DEFAULT &&
	     flags & (KFDRT_STREAM_ORDERED | KFDRT_STREAM_EXCLUSIVE |
		      PRIORITY_FLAGS)))
		return kfdrt_fail(-EINVAL, "flags 0x%x contradict each other",
				  flags);
	if (flags & KFDRT_STREAM_DEVICE_KERNARGS && !gpu->large_bar)
		return kfdrt_fail(
			-ENOTSUP,
			"the CPU cannot write kernargs to GPU %d's memory",
			gpu->index);
	return kfdrt_check_flags(flags, STREAM_FLAGS);
}

/* A mask that allows every unit is no mask, so that it needs no queues. */
static int read_cu_mask(const struct kfdrt_gpu *gpu, const uint32_t *cu_mask,
			size_t words, struct kfdrt_queue_class *queue_class)
{
	uint32_t units = min_u64(gpu->compute_units, KFDRT_CU_MASK_WORDS * 32);
	uint32_t allowed = 0;

	if (!cu_mask)
		return kfdrt_fail_null("cu_mask");
	for (uint32_t i = 0; i < units && i / 32 < words; i++) {
		uint32_t bit = cu_mask[i / 32] & 1U << i % 32;

		queue_class->cu_mask[i / 32] |= bit;
		allowed += bit != 0;
	}
	if (!allowed)
		return kfdrt_fail(
			-EINVAL,
			"the mask allows none of the %u compute units of GPU %d",
			units, gpu->index);
	if (allowed < units)
		queue_class->mask_words = divide_up(units, 32);
	return 0;
}

static int create_checked(kfdrt_device *device, uint32_t flags,
			  struct kfdrt_queue_class *queue_class,
			  kfdrt_stream **stream)
{
	int error = check_stream_flags(device->gpu, flags);

	if (error)
		return error;
	if (flags & PRIORITY_FLAGS)
		queue_class->priority =
			flags & KFDRT_STREAM_HIGH_PRIORITY ? 1 : -1;
	return stream ? kfdrt_stream_new(device, flags, queue_class, stream)
		      : kfdrt_fail_null("stream");
}

int kfdrt_stream_create(kfdrt_device *device, uint32_t flags,
			kfdrt_stream **stream)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_queue_class queue_class = { 0 };
	int error = kfdrt_check_handle(device, "device");

	return error ? error
		     : create_checked(device, flags, &queue_class, stream);
}

int kfdrt_stream_create_masked(kfdrt_device *device, uint32_t flags,
			       const uint32_t *cu_mask, size_t words,
			       kfdrt_stream **stream)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_queue_class queue_class = { 0 };
	int error = kfdrt_check_handle(device, "device");

	if (!error && flags & KFDRT_STREAM_DEFAULT)
		error = kfdrt_fail(-EINVAL,
				   "the default stream cannot have a CU mask");
	if (!error)
		error = read_cu_mask(device->gpu, cu_mask, words, &queue_class);
	return error ? error
		     : create_checked(device, flags, &queue_class, stream);
}

int kfdrt_stream_set_wait(kfdrt_stream *stream, uint32_t flags)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (!error)
		error = kfdrt_check_flags(flags, WAIT_FLAGS);
	if (!error)
		error = check_stream_flags(stream->device->gpu, flags);
	if (error)
		return error;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	stream->flags = (stream->flags & ~WAIT_FLAGS) | flags;
	kfdrt_unlock(&stream->lock);
	return 0;
}

int kfdrt_side_stream(struct kfdrt_device *device, struct kfdrt_stream *owner,
		      uint64_t call, struct kfdrt_stream **side)
{
	const uint32_t inherited =
		WAIT_FLAGS | KERNARG_FLAGS | KFDRT_STREAM_TIMESTAMPS;
	const struct kfdrt_pools *like = owner && owner->device == device
						 ? owner->pools
						 : &device->pools;
	int error = kfdrt_stream_new(device,
				     (owner ? owner->flags & inherited : 0) |
					     KFDRT_STREAM_LAZY,
				     &like->queue_class, side);

	if (error || !owner)
		return error;
	kfdrt_lock(&(*side)->lock, LOCK_STREAM);
	(*side)->owner = kfdrt_stream_root(owner);
	(*side)->calls = call;
	kfdrt_unlock(&(*side)->lock);
	return 0;
}

void kfdrt_stream_destroy(kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;

	if (!kfdrt_is_live(stream))
		return;
	kfdrt_capture_leave(stream);
	kfdrt_stream_end(stream);
	kfdrt_stream_drain(stream);
}

kfdrt_device *kfdrt_stream_device(const kfdrt_stream *stream)
{
	return kfdrt_is_live(stream) ? stream->device : NULL;
}
