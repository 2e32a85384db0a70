/*
 * A schedule: a graph's nodes as lists of commands that streams can take.
 *
 * Nodes that follow one another share a lane, and a replay runs each lane on a
 * stream of its own, the first on the caller's. So a node that blocks holds up
 * only those that depend on it. Dispatches that follow one another in a lane
 * become one command, which has one doorbell and one completion.
 *
 * A schedule never changes. It outlives its graph until its replays are done.
 */
#ifndef KFDRT_API_CMDBUF_SCHEDULE_H
#define KFDRT_API_CMDBUF_SCHEDULE_H

#include "api/cmdbuf/cmdbuf.h"

struct kfdrt_dag {
	struct kfdrt_dag_node {
		struct kfdrt_cmdbuf *cmdbuf; /* NULL if it is empty */
		uint32_t first_edge, edge_count;
	} *nodes;
	uint32_t *edges; /* the nodes that each depends on */
	size_t node_count, edge_count;
};

/* A stretch of one lane. A segment with no commands is a mark, which takes one
 * tick. */
struct kfdrt_lane_segment {
	struct kfdrt_lane_segment *next; /* in an order in which all can run */
	struct kfdrt_commands commands;
	/* The segment of another lane that this mark waits for. */
	const struct kfdrt_lane_segment *awaited;
	/* The event node that this mark stands for. */
	const struct kfdrt_cmdbuf *event_node;
	uint32_t number; /* from 1 */
	uint32_t lane;
	uint64_t end; /* how many ticks the lane has up to its end */
};

struct kfdrt_schedule {
	/* This holds the schedule's memory, and is a user of the nodes'
	 * buffers. */
	struct kfdrt_cmdbuf cmdbuf;
	struct kfdrt_lane_segment *segments;
	uint32_t lanes, segment_count;
	bool has_events;
	size_t member_count;
	STAILQ_ENTRY(kfdrt_schedule) retired;
	struct kfdrt_cmdbuf *members[];
};

#define kfdrt_fail_stale() \
	kfdrt_fail(        \
		-ESTALE,   \
		"memory that the batch or graph uses has been freed, unregistered or unloaded")

int kfdrt_schedule_create(const struct kfdrt_dag *dag,
			  struct kfdrt_device *device,
			  struct kfdrt_schedule **schedule);

/* Free the schedule now, or once its replays are done. NULL is ignored. */
void kfdrt_schedule_retire(struct kfdrt_schedule *schedule);

/* Free retired schedules whose replays are done: the oldest few, or @all. */
void kfdrt_schedules_sweep(bool all);

#endif
