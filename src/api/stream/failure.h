/* Telling why a stream has stopped, or where it stands. */
#ifndef KFDRT_API_STREAM_FAILURE_H
#define KFDRT_API_STREAM_FAILURE_H

#include "api/stream/stream.h"
#include "kfd/events.h"

int kfdrt_stream_report_failure(struct kfdrt_stream *stream, uint64_t gpus)
	__attribute__((cold));

static inline bool kfdrt_stream_has_failed(const struct kfdrt_stream *stream,
					   uint64_t gpus)
{
	return kfdrt_faulted_gpus() & (stream->timeline.gpus | gpus) ||
	       stream->death.error;
}

/* 0, or why work that depends on @stream and on @gpus will never finish. */
static inline int kfdrt_stream_failure(struct kfdrt_stream *stream,
				       uint64_t gpus)
{
	if (likely(!kfdrt_stream_has_failed(stream, gpus)))
		return 0;
	return kfdrt_stream_report_failure(stream, gpus);
}

/* Whether every GPU that could run the stream's pending work has stopped. */
static inline bool kfdrt_stream_has_stopped(const struct kfdrt_stream *stream)
{
	return !(stream->timeline.gpus & ~kfdrt_stopped_gpus());
}

/* These name the queues and packets in the cause. Hold no lock. */
int kfdrt_stream_timed_out(struct kfdrt_stream *stream, uint64_t timeout_ns);
int kfdrt_stream_trip_watchdog(struct kfdrt_stream *stream);

#endif
