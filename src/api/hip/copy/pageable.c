/* The waits of single copies that touch pageable memory or no device memory. */
#include "hip/copy/pageable.h"

#include "hip/memory/memory.h"

#include <stdlib.h>

/* HIP stages a pageable source of up to this size, and does not wait. */
#define STAGED_BYTES (64 << 10)

/*
 * Where a stream's last batch with pageable memory ends. In HIP that batch has
 * written its destinations on return; here it may be pending. Until it is done,
 * no pageable source may be read ahead of stream order.
 */
struct marker {
	struct marker *next;
	kfdrt_event *event;
	uint64_t stream_id;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct marker *_Atomic markers;
static _Atomic bool marker_lost;

static bool is_pending(const struct marker *marker)
{
	return kfdrt_event_wait(marker->event, 0) == -ETIMEDOUT;
}

static struct marker *take_marker(uint64_t stream_id)
{
	struct marker *marker;

	for (marker = markers; marker; marker = marker->next)
		if (marker->stream_id == stream_id)
			return marker;
	for (marker = markers; marker; marker = marker->next)
		if (!is_pending(marker))
			return marker;

	marker = calloc(1, sizeof(*marker));
	if (!marker || kfdrt_event_create(0, &marker->event)) {
		free(marker);
		return NULL;
	}
	marker->next = markers;
	markers = marker;
	return marker;
}

void hip_pageable_note_batch(struct hip_stream *stream)
{
	pthread_mutex_lock(&lock);

	struct marker *marker = take_marker(stream->id);

	if (marker && !kfdrt_event_record(marker->event, stream->native))
		marker->stream_id = stream->id;
	else
		marker_lost = true;
	pthread_mutex_unlock(&lock);
}

static bool batch_is_pending(void)
{
	bool pending = marker_lost;

	if (!markers)
		return pending;
	pthread_mutex_lock(&lock);
	for (struct marker *each = markers; each && !pending; each = each->next)
		pending = is_pending(each);
	pthread_mutex_unlock(&lock);
	return pending;
}

void hip_pageable_forget(void)
{
	markers = NULL;
	marker_lost = false;
	pthread_mutex_init(&lock, NULL);
}

static uint32_t kind_of(const void *pointer)
{
	struct kfdrt_pointer_info info;

	hip_pointer_describe(pointer, &info);
	return info.kind;
}

static hipError_t check_direction(const struct kfdrt_box *box,
				  hipMemcpyKind kind, bool pageable_dst,
				  bool pageable_src)
{
	if (kind == hipMemcpyHostToHost || kind == hipMemcpyDefault)
		return hipSuccess;
	if (pageable_dst && (pageable_src || kind == hipMemcpyHostToDevice))
		return hip_invalid("the destination %p is not device memory",
				   box->dst);
	if (pageable_src && kind == hipMemcpyDeviceToHost)
		return hip_invalid("the source %p is not device memory",
				   box->src);
	return hipSuccess;
}

static bool is_small(const struct kfdrt_box *box)
{
	return box->width <= STAGED_BYTES && box->height <= STAGED_BYTES &&
	       box->depth <= STAGED_BYTES &&
	       box->width * box->height * box->depth <= STAGED_BYTES;
}

hipError_t hip_pageable_copy(struct hip_stream *stream,
			     const struct kfdrt_box *box, hipMemcpyKind kind)
{
	uint32_t dst = kind_of(box->dst), src = kind_of(box->src);
	uint32_t flags = 0;
	bool wait = true;
	hipError_t error =
		check_direction(box, kind, dst == KFDRT_MEMORY_PAGEABLE,
				src == KFDRT_MEMORY_PAGEABLE);

	if (error)
		return error;
	if (src == KFDRT_MEMORY_PAGEABLE && dst == KFDRT_MEMORY_DEVICE &&
	    is_small(box) && !batch_is_pending()) {
		flags = KFDRT_COPY_READ_IN_CALL;
		wait = false;
	}

	int result =
		box->height == 1 && box->depth == 1
			? kfdrt_copy(stream->native, box->dst, box->src,
				     box->width, box->flags | flags)
			: kfdrt_copy_boxes(stream->native, box, 1, flags, NULL);

	error = hip_stream_leave(stream, result);
	if (error || !wait)
		return error;
	return hip_result(kfdrt_stream_wait(stream->native, KFDRT_FOREVER));
}
