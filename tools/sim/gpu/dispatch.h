/* A kernel in flight: its workgroups, their order and their XCCs. */
#ifndef KFDSIM_GPU_DISPATCH_H
#define KFDSIM_GPU_DISPATCH_H

#include "aql_packet.h"
#include "shader_memory.h"

/* A dispatch that is all zeros is free. One that has ended can be reused. */
struct dispatch {
	union aql_packet packet;
	uint64_t start_time;
	struct isa_dispatch isa;
	bool prepared;
	uint64_t groups, started;
	/* These step through the workgroups' numbers. */
	uint64_t position, stride;
	unsigned first_xcc;
	/* The workgroups that have started and not yet ended. */
	struct workgroup *resident;
	struct workgroup **turn; /* The link to the one that runs next. */
	unsigned resident_count, max_resident;
	struct workgroup *spare;
	uint64_t stalled_since, next_look;
};

/**
 * Check @packet, which is at the queue's read pointer in @slot, and start it.
 */
void dispatch_begin(struct dispatch *dispatch, struct gpu_queue *queue,
		    const union aql_packet *packet, uint64_t slot);

/** Run it for a bounded time, adding the instructions to *@work. */
enum hw_progress dispatch_run(struct dispatch *dispatch,
			      struct gpu_queue *queue, uint64_t *work);

static inline bool dispatch_done(const struct dispatch *dispatch)
{
	return dispatch->prepared && dispatch->started == dispatch->groups &&
	       !dispatch->resident;
}

/** Kill its waves and free what it holds. */
void dispatch_release(struct dispatch *dispatch);

#endif
