/* The times of a stream's steps, for its user and for the trace file. */
#ifndef KFDRT_API_STREAM_TIMES_H
#define KFDRT_API_STREAM_TIMES_H

#include "api/debug/trace.h"
#include "api/stream/command.h"

struct kfdrt_span;

struct kfdrt_span_list {
	struct kfdrt_span *first, *last;
	size_t count;
};

struct kfdrt_times {
	struct kfdrt_span_list pending, finished, spare;
};

static inline bool kfdrt_times_wanted(uint32_t stream_flags)
{
	return stream_flags & KFDRT_STREAM_TIMESTAMPS || kfdrt_tracing();
}

/* These need the stream's lock. */

/* Have a call's commands timed, all or none. */
int kfdrt_times_attach(struct kfdrt_stream *stream,
		       struct kfdrt_command *first);

/* Pass on the steps that have finished. */
void kfdrt_times_collect(struct kfdrt_stream *stream);

void kfdrt_times_free(struct kfdrt_times *times);

#endif
