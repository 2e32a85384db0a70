#include "api/stream/times.h"

#include "api/stream/stamp.h"
#include "api/stream/stream.h"

#include <stdlib.h>

#define KEPT_STEPS 65536
/* Collecting reads the timeline and writes the trace, so do it in bulk. */
#define COLLECT_EVERY 256

struct kfdrt_span {
	struct kfdrt_span *next;
	struct kfdrt_step step;
	struct kfdrt_stamp *stamp; /* NULL for a host command */
	uint64_t tick;
};

static void push(struct kfdrt_span_list *list, struct kfdrt_span *span)
{
	span->next = NULL;
	*(list->first ? &list->last->next : &list->first) = span;
	list->last = span;
	list->count++;
}

static struct kfdrt_span *pop(struct kfdrt_span_list *list)
{
	struct kfdrt_span *span = list->first;

	if (span) {
		list->first = span->next;
		list->count--;
	}
	return span;
}

static void recycle(struct kfdrt_times *times, struct kfdrt_span *span)
{
	kfdrt_stamp_give(span->stamp);
	span->stamp = NULL;
	push(&times->spare, span);
}

static int add_span(struct kfdrt_stream *stream, struct kfdrt_command *command,
		    struct kfdrt_span_list *added)
{
	struct kfdrt_span *span = pop(&stream->times.spare);
	int error;

	if (!span)
		span = calloc(1, sizeof(*span));
	if (!span)
		return kfdrt_fail_memory();
	push(added, span);
	span->step = kfdrt_command_step(command);
	span->step.call = stream->calls + 1;
	span->tick = command->until;
	if (command->kind == COMMAND_HOST) {
		command->timed = &span->step;
		return 0;
	}
	error = kfdrt_stamp_take(command->device, &span->stamp);
	if (!error)
		command->stamp = span->stamp->signal;
	return error;
}

int kfdrt_times_attach(struct kfdrt_stream *stream, struct kfdrt_command *first)
{
	struct kfdrt_span_list added = { 0 };
	struct kfdrt_span *span;
	int error = 0;

	if (stream->calls % COLLECT_EVERY == 0)
		kfdrt_times_collect(stream);
	for (struct kfdrt_command *c = first; c && !error; c = c->next)
		if (!(c->flags & COMMAND_MARK))
			error = add_span(stream, c, &added);
	while ((span = pop(&added))) {
		if (error)
			recycle(&stream->times, span);
		else
			push(&stream->times.pending, span);
	}
	return error;
}

/* Return: false if the step has no times, since it was skipped. */
static bool read_stamp(struct kfdrt_span *span)
{
	struct kfdrt_stamp *stamp = span->stamp;
	uint64_t start, end;

	if (!stamp)
		return span->step.end_ns;
	start = kfdrt_stamp_start(stamp);
	end = kfdrt_stamp_end(stamp);
	if (!end || kfdrt_ticks_to_time(stamp->device, end, &span->step.end_ns))
		return false;
	span->step.start_ns =
		span->step.end_ns -
		kfdrt_ticks_to_ns(stamp->device, (int64_t)(end - start));
	kfdrt_stamp_give(stamp);
	span->stamp = NULL;
	return true;
}

void kfdrt_times_collect(struct kfdrt_stream *stream)
{
	struct kfdrt_times *times = &stream->times;
	bool traced = false;

	while (times->pending.first &&
	       kfdrt_timeline_reached(&stream->timeline,
				      times->pending.first->tick)) {
		struct kfdrt_span *span = pop(&times->pending);
		bool ran = read_stamp(span);

		if (ran && kfdrt_tracing()) {
			kfdrt_trace_step(stream->number, &span->step);
			traced = true;
		}
		if (ran && stream->flags & KFDRT_STREAM_TIMESTAMPS)
			push(&times->finished, span);
		else
			recycle(times, span);
		if (times->finished.count > KEPT_STEPS)
			recycle(times, pop(&times->finished));
	}
	if (traced)
		kfdrt_trace_flush();
}

void kfdrt_times_free(struct kfdrt_times *times)
{
	struct kfdrt_span *span;

	while ((span = pop(&times->pending)) ||
	       (span = pop(&times->finished)) || (span = pop(&times->spare))) {
		kfdrt_stamp_give(span->stamp);
		free(span);
	}
}

int kfdrt_stream_read_times(kfdrt_stream *stream, kfdrt_step_visitor *visit,
			    void *context)
{
	int error = kfdrt_check_handle(stream, "stream");
	struct kfdrt_span *span;

	if (error)
		return error;
	if (!visit)
		return kfdrt_fail_null("visit");
	if (!(stream->flags & KFDRT_STREAM_TIMESTAMPS))
		return kfdrt_fail(-EINVAL,
				  "the stream lacks KFDRT_STREAM_TIMESTAMPS");
	pthread_mutex_lock(&stream->lock);
	kfdrt_times_collect(stream);
	while ((span = pop(&stream->times.finished))) {
		visit(context, &span->step);
		recycle(&stream->times, span);
	}
	pthread_mutex_unlock(&stream->lock);
	return 0;
}
