/* Finding, and waiting for, the work that can still touch some memory. */
#include "api/plan/prepared.h"
#include "api/stream/failure.h"
#include "api/stream/task.h"
#include "api/stream/wait.h"

static uint64_t last_use(struct kfdrt_stream *stream, uint32_t slot,
			 bool unseen, bool *unreleased)
{
	const struct kfdrt_batch *batch;
	uint64_t tick;

	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	pthread_mutex_lock(&stream->lock);
	tick = max_u64(kfdrt_store_last_touch(&stream->store, slot),
		       unseen ? stream->unseen_until : 0);
	for (batch = kfdrt_runtime.batches; batch; batch = batch->next)
		if (kfdrt_store_last_touch(&batch->store, slot))
			tick = max_u64(tick,
				       kfdrt_store_last_touch(&stream->store,
							      batch->slot));
	*unreleased = stream->unreleased && tick > stream->released;
	pthread_mutex_unlock(&stream->lock);
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);
	return tick;
}

int kfdrt_wait_for_users(uint32_t slot, bool unseen)
{
	/* A replay that misses this holds its stream's lock, and is seen below.
	 */
	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	for (struct kfdrt_batch *b = kfdrt_runtime.batches; b; b = b->next)
		if (kfdrt_store_last_touch(&b->store, slot))
			b->stale = true;
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);

	for (struct kfdrt_stream *s = kfdrt_streams(); s; s = s->next) {
		bool unreleased;
		struct kfdrt_point point = {
			&s->timeline, last_use(s, slot, unseen, &unreleased)
		};
		/* Dirty cache lines must not outlive the memory. */
		int error = unreleased ? kfdrt_stream_end(s, &point) : 0;

		if (!error)
			error = kfdrt_wait(point, KFDRT_FOREVER);

		if (error && !kfdrt_stream_has_stopped(s))
			return error;
	}
	return 0;
}
