/* What memory pools need to know of streams, to tell when reuse is safe. */
#ifndef KFDRT_API_STREAM_REUSE_H
#define KFDRT_API_STREAM_REUSE_H

#include "api/kfdrt.h"
#include "queues/timeline.h"

#define KFDRT_AWAITED_POINTS 8

/*
 * This is NULL until there is a pool. It is called, with no lock held, after
 * each of a user's waits that has succeeded and was more than a query.
 */
typedef void kfdrt_wait_listener(void);
extern kfdrt_wait_listener *_Atomic kfdrt_mempool_listener;

/* Check @stream's handle, and give its timeline. -ENOTSUP: it is capturing. */
int kfdrt_stream_timeline(kfdrt_stream *stream,
			  struct kfdrt_timeline **timeline);

/* Get the point after all the work that @stream's next call will follow,
 * including what the implicit order adds. Hold no lock. */
int kfdrt_stream_position(kfdrt_stream *stream, struct kfdrt_point *point);

/* Get the tick that ends a stream's present work, and close it so that later
 * work does not share it. Hold no stream's lock. */
uint64_t kfdrt_timeline_position(struct kfdrt_timeline *timeline);

/* Make @stream's later work wait for @point. Hold no lock. */
int kfdrt_stream_follow(kfdrt_stream *stream, struct kfdrt_point point);

/* Remember that @stream has queued a wait for @point, or needed none. */
void kfdrt_stream_note_wait(kfdrt_stream *stream, struct kfdrt_point point);

/* Copy out the latest such points. Unused entries have no timeline. */
void kfdrt_stream_awaited(kfdrt_stream *stream,
			  struct kfdrt_point points[KFDRT_AWAITED_POINTS]);

#endif
