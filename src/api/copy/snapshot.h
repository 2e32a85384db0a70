/*
 * A snapshot is a copy of a source that is made during the call, so that the
 * caller may reuse the source at once. The queued copy then reads the snapshot.
 */
#ifndef KFDRT_API_COPY_SNAPSHOT_H
#define KFDRT_API_COPY_SNAPSHOT_H

#include "api/copy/resolve.h"

/*
 * Record snapshots as the buffer's prologue, and point the moves at them. A
 * source gets one if its entry asks for that, or if it is small and pageable
 * and would otherwise need a worker to stage it.
 *
 * This may instead set @sync so that the call waits, or ask for room with
 * -ERESTART.
 */
int kfdrt_encode_snapshots(const struct kfdrt_plan *plan,
			   const struct kfdrt_resolved *batch);

#endif
