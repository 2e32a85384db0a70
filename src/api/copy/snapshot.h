/* Reading sources during the call, into memory that the later copy reads. */
#ifndef KFDRT_API_COPY_SNAPSHOT_H
#define KFDRT_API_COPY_SNAPSHOT_H

#include "api/copy/resolve.h"

/*
 * Record, as the buffer's prologue, the snapshots that the entries ask for and
 * those that spare a small pageable copy a thread. Their moves then read the
 * snapshot. It may instead have the call wait, or ask for room with -ERESTART.
 */
int kfdrt_encode_snapshots(const struct kfdrt_plan *plan,
			   const struct kfdrt_resolved *batch);

#endif
