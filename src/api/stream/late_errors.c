/* Errors of steps that failed after their call had returned. Each stays, and
 * keeps its stream active, until a wait that covers it has reported it. */
#include "api/copy/blocks.h"
#include "api/stream/private.h"
#include "api/stream/reports.h"
#include "base/fork.h"

#include <stdlib.h>

struct kfdrt_late_error {
	struct kfdrt_late_error *next;
	int error;
	uint64_t tick;
	char cause[];
};

_Atomic size_t kfdrt_late_streams KFDRT_PER_PROCESS;

/*
 * A shader that meets a bad block number leaves a report in pinned memory, so
 * good numbers cost a wait two loads. A graph knows no stream, and so all
 * graphs share the first word. Streams share one only past this many.
 */
#define REPORT_WORDS 2048

static struct kfdrt_chunk *_Atomic reports KFDRT_PER_PROCESS;

static _Atomic uint64_t *word_of(const struct kfdrt_chunk *chunk,
				 const struct kfdrt_stream *stream)
{
	return (_Atomic uint64_t *)chunk->base +
	       (stream ? 1 + stream->number % (REPORT_WORDS - 1) : 0);
}

static void release_reports(struct kfdrt_object *chunk)
{
	reports = NULL;
	kfdrt_late_streams--;
	kfdrt_chunks_give((struct kfdrt_chunk *)chunk);
}

int kfdrt_report_word(const struct kfdrt_cmdbuf *cmdbuf, uint64_t *address)
{
	struct kfdrt_timeline *timeline = cmdbuf->user.timeline;

	if (unlikely(!reports)) {
		size_t size = REPORT_WORDS * sizeof(uint64_t);
		struct kfdrt_chunk *none = NULL;
		struct kfdrt_chunk *made = kfdrt_chunk_take(
			CHUNK_KERNARGS, cmdbuf->target.device->gpu, size);

		if (!made)
			return -ENOMEM;
		memset((void *)made->base, 0, size);
		/* From now on a shader may report an error on any stream,
		 * without the host's knowing. */
		kfdrt_late_streams++;
		if (atomic_compare_exchange_strong(&reports, &none, made)) {
			kfdrt_object_add(&made->object, release_reports);
		} else {
			kfdrt_late_streams--;
			kfdrt_chunks_give(made);
		}
	}
	*address = (uintptr_t)word_of(
		reports, timeline ? kfdrt_stream_of(timeline) : NULL);
	return 0;
}

bool kfdrt_stream_has_report(const struct kfdrt_stream *stream)
{
	const struct kfdrt_chunk *chunk = reports;

	return chunk && (*word_of(chunk, stream) | *word_of(chunk, NULL));
}

static int take_report(const struct kfdrt_stream *stream)
{
	uint64_t word;

	if (likely(!kfdrt_stream_has_report(stream)))
		return 0;
	word = atomic_exchange(word_of(reports, stream), 0);
	if (!word)
		word = atomic_exchange(word_of(reports, NULL), 0);
	return word ? kfdrt_fail_block_number(word & KFDRT_REPORT_SRC ? SRC
								      : DST,
					      word % KFDRT_REPORT_SRC,
					      word >> KFDRT_REPORT_SHIFT)
		    : 0;
}

static void update_flag(struct kfdrt_stream *stream)
{
	bool has = stream->late || stream->unexplained_error;

	if (has != stream->has_late)
		kfdrt_late_streams += has ? 1 : -1;
	stream->has_late = has;
}

void kfdrt_late_error_keep(struct kfdrt_stream *stream, int error,
			   uint64_t tick)
{
	size_t size = strlen(kfdrt_error_text()) + 1;
	struct kfdrt_late_error *late = malloc(sizeof(*late) + size);

	if (late) {
		*late = (struct kfdrt_late_error){
			NULL, error, stream->owner ? stream->owner_tick : tick
		};
		memcpy(late->cause, kfdrt_error_text(), size);
	}
	stream = kfdrt_stream_root(stream);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	if (late) {
		*(stream->late ? stream->late_end : &stream->late) = late;
		stream->late_end = &late->next;
	} else {
		stream->unexplained_error = error;
	}
	update_flag(stream);
	kfdrt_unlock(&stream->lock);
}

int kfdrt_late_error_take(struct kfdrt_stream *stream, uint64_t tick)
{
	size_t others = 0;
	int error = 0;

	if (likely(!stream->has_late))
		return take_report(stream);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	while (stream->late && stream->late->tick <= tick) {
		struct kfdrt_late_error *late = stream->late;

		others += error != 0;
		if (!error)
			error = kfdrt_fail(late->error, "%s", late->cause);
		stream->late = late->next;
		free(late);
	}
	if (others)
		kfdrt_set_error("%s; %zu later steps failed too",
				kfdrt_error_text(), others);
	if (!error && stream->unexplained_error) {
		error = kfdrt_fail(
			stream->unexplained_error,
			"a step failed, and there was no memory to keep the cause");
		stream->unexplained_error = 0;
	}
	update_flag(stream);
	kfdrt_unlock(&stream->lock);
	return error ? error : take_report(stream);
}
