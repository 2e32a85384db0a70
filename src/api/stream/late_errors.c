/* Errors of steps that failed after their call had returned. Each stays, and
 * keeps its stream active, until a wait that covers it has reported it. */
#include "api/stream/private.h"
#include "base/fork.h"

#include <stdlib.h>

struct kfdrt_late_error {
	struct kfdrt_late_error *next;
	int error;
	uint64_t tick;
	char cause[];
};

_Atomic size_t kfdrt_late_streams KFDRT_PER_PROCESS;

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
		return 0;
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
	return error;
}
