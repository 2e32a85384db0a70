/* The times of a stream's steps, for its user and for the trace file. */
#include "api/stream/private.h"
#include "base/clock.h"
#include "base/fork.h"

#define KEPT_STEPS 65536

static pthread_mutex_t lock KFDRT_PER_PROCESS;

void kfdrt_times_add(struct kfdrt_stream *stream,
		     struct kfdrt_timestamp *timestamp)
{
	kfdrt_lock(&lock, LOCK_TIMES);
	kfdrt_timestamps_push(&kfdrt_stream_root(stream)->pending_times,
			      timestamp);
	kfdrt_unlock(&lock);
}

/* One thread at a time collects, which keeps the steps in order. */
static void take_reached(struct kfdrt_stream *stream,
			 struct kfdrt_timestamps *reached)
{
	struct kfdrt_timestamps *pending = &stream->pending_times;

	kfdrt_lock(&lock, LOCK_TIMES);
	while (stream->collecting) {
		kfdrt_unlock(&lock);
		kfdrt_nap(20 * MICROSECOND);
		kfdrt_lock(&lock, LOCK_TIMES);
	}
	stream->collecting = true;
	while (pending->first && kfdrt_point_reached(pending->first->written))
		kfdrt_timestamps_push(reached, kfdrt_timestamps_pop(pending));
	kfdrt_unlock(&lock);
}

/* Move the finished steps to *@taken, if that is given. */
static void collect(struct kfdrt_stream *stream, struct kfdrt_timestamps *taken)
{
	struct kfdrt_timestamps reached = { 0 },
				*finished = &stream->finished_times;
	size_t kept = stream->flags & KFDRT_STREAM_TIMESTAMPS ? KEPT_STEPS : 0;
	struct kfdrt_timestamp *timestamp;
	bool traced = false;

	take_reached(stream, &reached);
	while ((timestamp = kfdrt_timestamps_pop(&reached))) {
		/* A step that was skipped has no times. */
		if ((!timestamp->step.end_ns &&
		     !kfdrt_timestamp_end(timestamp)) ||
		    kfdrt_timestamp_read(timestamp)) {
			kfdrt_timestamp_give(timestamp);
			continue;
		}
		if ((traced = kfdrt_tracing()))
			kfdrt_trace_step(stream->number, &timestamp->step);
		kfdrt_timestamps_push(finished, timestamp);
		if (finished->count > kept)
			kfdrt_timestamp_give(kfdrt_timestamps_pop(finished));
	}
	if (traced)
		kfdrt_trace_flush();
	if (taken) {
		*taken = *finished;
		*finished = (struct kfdrt_timestamps){ 0 };
	}
	kfdrt_lock(&lock, LOCK_TIMES);
	stream->collecting = false;
	kfdrt_unlock(&lock);
}

void kfdrt_times_collect(struct kfdrt_stream *stream)
{
	collect(stream, NULL);
}

static void hand_over(struct kfdrt_stream *stream, kfdrt_step_visitor *visit,
		      void *context)
{
	KFDRT_NO_CANCEL;
	struct kfdrt_timestamp *timestamp;
	struct kfdrt_timestamps finished;

	collect(stream, &finished);
	while ((timestamp = kfdrt_timestamps_pop(&finished))) {
		if (visit)
			visit(context, &timestamp->step);
		kfdrt_timestamp_give(timestamp);
	}
}

void kfdrt_times_finish(struct kfdrt_stream *stream)
{
	if (kfdrt_stream_is_timed(stream))
		hand_over(stream, NULL, NULL);
}

int kfdrt_stream_read_times(kfdrt_stream *stream, kfdrt_step_visitor *visit,
			    void *context)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	if (!visit)
		return kfdrt_fail_null("visit");
	if (!(stream->flags & KFDRT_STREAM_TIMESTAMPS))
		return kfdrt_fail(-EINVAL,
				  "the stream lacks KFDRT_STREAM_TIMESTAMPS");
	hand_over(stream, visit, context);
	return 0;
}
