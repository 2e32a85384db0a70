/* Reading sources during the call, into memory that the later copy reads. */
#ifndef KFDRT_API_PLAN_SNAPSHOT_H
#define KFDRT_API_PLAN_SNAPSHOT_H

#include "api/plan/resolve.h"

/*
 * Take the snapshots that the entries ask for, and those that spare a small
 * pageable copy the stream's thread. Their moves then read the snapshot. It may
 * instead set @request->must_wait, or fail with @request->room_needed set.
 */
int kfdrt_take_snapshots(const struct kfdrt_plan *plan,
			 struct kfdrt_request *request,
			 const struct kfdrt_resolved *batch, bool is_next);

#endif
