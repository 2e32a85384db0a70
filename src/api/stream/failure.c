/* Telling why a stream has stopped, or where it stands. */
#include "api/memory/region.h"
#include "api/stream/scheduler.h"
#include "api/stream/wait.h"
#include "queues/aql.h"
#include "sdma/ring.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define NULL_PAGES (64 * KIB)

int kfdrt_gpu_failure(uint64_t gpus)
{
	static _Atomic uint64_t dumped_gpus;
	const struct kfdrt_fault *fault =
		kfdrt_gpu_fault(__builtin_ctzll(gpus));
	char place[256];

	if (fault->error == -EFAULT) {
		kfdrt_describe_address(fault->address, place, sizeof(place));
		kfdrt_set_error(
			"%s; %s%s", fault->cause, place,
			fault->address < NULL_PAGES ? " (a null pointer)" : "");
	} else {
		kfdrt_set_error("%s", fault->cause);
	}
	if (gpus & ~atomic_fetch_or(&dumped_gpus, gpus))
		kfdrt_dump_on_failure();
	return fault->error;
}

int kfdrt_stream_report_failure(struct kfdrt_stream *stream, uint64_t gpus)
{
	gpus = kfdrt_faulted_gpus() & (stream->timeline.gpus | gpus);
	if (gpus)
		return kfdrt_gpu_failure(gpus);
	/* If it is not dead either, its work on the faulted GPU has finished in
	 * the meantime. */
	return stream->death
		       ? kfdrt_fail(stream->death, "%s", stream->death_cause)
		       : 0;
}

void kfdrt_stream_kill(struct kfdrt_stream *stream, int error)
{
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (!stream->death) {
		snprintf(stream->death_cause, sizeof(stream->death_cause), "%s",
			 kfdrt_error_text());
		stream->death = error;
	}
	kfdrt_unlock(&stream->lock);
	kfdrt_scheduler_watch(stream);
	kfdrt_wake_nappers(stream);
}

struct report {
	struct kfdrt_timeline *timeline;
	/* List the queues that the stream used last, or else all the others. */
	bool own;
	unsigned int queues;
	size_t length;
	char text[KFDRT_ERROR_MAX];
};

__attribute__((format(printf, 2, 3))) static void add(struct report *report,
						      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report->length += vsnprintf(report->text + report->length,
				    sizeof(report->text) - report->length,
				    format, arguments);
	va_end(arguments);
	report->length = min_u64(report->length, sizeof(report->text) - 1);
}

static void add_queue(void *context, struct kfdrt_queue *queue)
{
	struct report *report = context;
	uint64_t read = kfdrt_queue_read(queue);
	const uint32_t *next = kfdrt_queue_at(queue, read & ~(uint64_t)3);
	bool aql = kfdrt_queue_is_aql(queue);
	uint64_t unit = aql ? sizeof(union aql_packet) : 1;
	uint32_t header = kfdrt_mmio_read(next);

	if ((queue->last.timeline == report->timeline) != report->own ||
	    kfdrt_point_reached(queue->last))
		return;
	report->queues++;
	if (aql)
		add(report, "; AQL queue %u", queue->number);
	else
		add(report, "; SDMA queue %u (engine %d)", queue->number,
		    queue->hw.engine);
	add(report, " on GPU %d has read %" PRIu64 " of %" PRIu64 " %s",
	    queue->hw.gpu->index, read / unit, queue->rung / unit,
	    aql ? "packets" : "bytes");
	if (read < queue->rung)
		add(report, " and stands at a %s packet",
		    aql ? kfdrt_aql_name(header) : kfdrt_sdma_name(header));
	else
		add(report, " but has not signalled the completion");
	add(report, " (last work: %s)",
	    queue->last_what ? queue->last_what : "none");
}

static void describe(struct kfdrt_stream *stream, const char *event, double ms)
{
	struct report report = { .timeline = &stream->timeline, .own = true };
	uint64_t completed = kfdrt_timeline_completed(&stream->timeline);

	add(&report,
	    "%s after %.6g ms: stream %u has finished %" PRIu64 " of %" PRIu64
	    " steps",
	    event, ms, stream->number, completed,
	    kfdrt_timeline_tail(&stream->timeline));
	kfdrt_each_queue(add_queue, &report);
	if (!report.queues && completed >= stream->published) {
		add(&report,
		    "; the next is on the host: a host function, a wait for a value, another stream or a queue, or staging");
	} else if (!report.queues) {
		report.own = false;
		kfdrt_each_queue(add_queue, &report);
	}
	kfdrt_set_error("%s", report.text);
	kfdrt_dump_on_failure();
}

int kfdrt_stream_timed_out(struct kfdrt_stream *stream, uint64_t timeout_ns)
{
	if (!timeout_ns)
		return kfdrt_fail(-ETIMEDOUT, "the work has not finished");
	describe(stream, "timed out", (double)timeout_ns / MILLISECOND);
	return -ETIMEDOUT;
}

int kfdrt_stream_trip_watchdog(struct kfdrt_stream *stream)
{
	describe(stream, "the watchdog tripped",
		 (double)kfdrt_option(OPTION_WATCHDOG_MS));
	kfdrt_stream_kill(stream, -EIO);
	return -EIO;
}
