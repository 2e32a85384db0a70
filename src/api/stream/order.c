/*
 * The implicit order: a default stream's work follows all earlier work on its
 * device's ordered streams, and theirs follows all of its earlier work.
 *
 * Each side counts what the other has to follow, and the other queues a wait
 * only when it finds a new count. A program that keeps off the default stream
 * therefore never waits, and never writes what two streams share.
 */
#include "api/stream/call.h"

/* By GPU: how often an ordered stream has moved ahead of the default one. */
static _Atomic uint64_t moves_ahead[KFDRT_MAX_DEVICES];

void kfdrt_order_attach(struct kfdrt_stream *stream,
			struct kfdrt_stream *default_stream)
{
	stream->leader_seen = 0;
	if (stream->flags & KFDRT_STREAM_DEFAULT)
		stream->leader = &moves_ahead[stream->device->gpu->index];
	else if (stream->flags & KFDRT_STREAM_ORDERED)
		stream->leader = &default_stream->timeline.tail;
	else
		stream->leader = &stream->leader_seen;
}

void kfdrt_order_move_ahead(struct kfdrt_stream *stream)
{
	stream->ahead = true;
	moves_ahead[stream->device->gpu->index]++;
}

/*
 * Make the default @stream wait for the ordered stream @other. @other->ahead is
 * cleared only after the wait is queued, or a call that another thread makes
 * meanwhile would skip the wait.
 */
static int follow_ordered(struct kfdrt_stream *stream,
			  struct kfdrt_stream *other)
{
	struct kfdrt_point end;
	int error;

	if (!other->ahead)
		return 0;
	end = kfdrt_stream_end(other);
	error = kfdrt_submit_wait(stream, end);
	if (error)
		return error;
	kfdrt_lock(&other->lock, LOCK_STREAM);
	other->direct = NULL;
	other->ahead = false;
	if (kfdrt_stream_tail(other).tick != end.tick &&
	    other->flags & KFDRT_STREAM_ORDERED)
		kfdrt_order_move_ahead(other);
	kfdrt_unlock(&other->lock);
	return 0;
}

static int follow_all_ordered(struct kfdrt_stream *stream)
{
	struct kfdrt_points tails;
	int error;

	kfdrt_points_init(&tails);
	error = kfdrt_active_tails(stream->device, KFDRT_STREAM_ORDERED,
				   &tails);
	for (size_t i = 0; i < tails.count && !error; i++)
		error = follow_ordered(stream,
				       kfdrt_stream_of(tails.at[i].timeline));
	kfdrt_points_free(&tails);
	return error;
}

int kfdrt_order_catch_up(struct kfdrt_stream *stream)
{
	uint64_t count = *stream->leader;
	int error = stream->flags & KFDRT_STREAM_DEFAULT
			    ? follow_all_ordered(stream)
			    : kfdrt_submit_wait(stream,
						kfdrt_stream_end(CONTAINER_OF(
							stream->leader,
							struct kfdrt_stream,
							timeline.tail)));

	if (!error)
		stream->leader_seen = count;
	return error;
}
