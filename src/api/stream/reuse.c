#include "api/stream/reuse.h"

#include "api/stream/call.h"
#include "base/fork.h"

kfdrt_wait_listener *_Atomic kfdrt_mempool_listener KFDRT_PER_PROCESS;

int kfdrt_stream_timeline(kfdrt_stream *stream,
			  struct kfdrt_timeline **timeline)
{
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	if (unlikely(stream->capture.origin))
		return kfdrt_fail(
			-ENOTSUP,
			"allocating and freeing from a pool cannot be captured");
	*timeline = &stream->timeline;
	return 0;
}

int kfdrt_stream_position(kfdrt_stream *stream, struct kfdrt_point *point)
{
	int error = kfdrt_stream_enter(stream);

	return error ? error : kfdrt_stream_mark(stream, NULL, point);
}

uint64_t kfdrt_timeline_position(struct kfdrt_timeline *timeline)
{
	struct kfdrt_point point;

	kfdrt_stream_mark(kfdrt_stream_of(timeline), NULL, &point);
	return point.tick;
}

int kfdrt_stream_follow(kfdrt_stream *stream, struct kfdrt_point point)
{
	return kfdrt_submit_wait(stream, point);
}

/* A timeline keeps its place in the table. A new one takes the oldest place. */
void kfdrt_stream_note_wait(kfdrt_stream *stream, struct kfdrt_point point)
{
	size_t i = 0;

	kfdrt_lock(&stream->lock, LOCK_STREAM);
	while (i < KFDRT_AWAITED_POINTS &&
	       stream->awaited[i].timeline != point.timeline)
		i++;
	if (i < KFDRT_AWAITED_POINTS)
		point.tick = max_u64(point.tick, stream->awaited[i].tick);
	else
		i = stream->awaited_count++ % KFDRT_AWAITED_POINTS;
	stream->awaited[i] = point;
	kfdrt_unlock(&stream->lock);
}

void kfdrt_stream_awaited(kfdrt_stream *stream,
			  struct kfdrt_point points[KFDRT_AWAITED_POINTS])
{
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	memcpy(points, stream->awaited, sizeof(stream->awaited));
	kfdrt_unlock(&stream->lock);
}
