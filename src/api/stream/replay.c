/* Submitting a graph's schedule. */
#include "api/stream/backlog.h"
#include "api/stream/call.h"
#include "api/stream/capture.h"
#include "base/clock.h"

#include <stdlib.h>

/* The calls of a replay, one on each lane. The first is the caller's. */
struct lanes {
	struct kfdrt_call *first, *sides;
	uint32_t count;
};

static struct kfdrt_call *call_on(const struct lanes *lanes, uint32_t lane)
{
	return lane ? &lanes->sides[lane - 1] : lanes->first;
}

/*
 * The point at which @segment ends. A side stream is idle and ours alone, so
 * its ticks are known in advance. Ticks of the caller's stream count from 0
 * until its call has been appended.
 */
static struct kfdrt_point end_of(const struct lanes *lanes,
				 const struct kfdrt_lane_segment *segment)
{
	struct kfdrt_point point;

	if (!segment)
		return (struct kfdrt_point){ 0 };
	point = kfdrt_stream_tail(call_on(lanes, segment->lane)->stream);
	point.tick = (segment->lane ? point.tick : 0) + segment->end;
	return point;
}

static int add_lane(struct lanes *lanes)
{
	struct kfdrt_stream *stream = lanes->first->stream, *side;
	int error = kfdrt_side_stream(stream->device, stream, 0, &side);

	if (error)
		return error;
	error = kfdrt_call_begin(call_on(lanes, lanes->count), side, 0);
	if (error)
		kfdrt_stream_drain(side);
	else
		lanes->count++;
	return error;
}

/* Do all that can fail, but for the first lane's reservation. */
static int prepare_lanes(struct lanes *lanes,
			 const struct kfdrt_schedule *schedule)
{
	uint64_t gpus = 0;
	int error = 0;

	while (lanes->count < schedule->lanes && !error)
		error = add_lane(lanes);
	for (const struct kfdrt_lane_segment *s = schedule->segments;
	     s && !error; s = s->next) {
		struct kfdrt_call *call = call_on(lanes, s->lane);

		error = s->commands.count
				? kfdrt_call_add(call, &s->commands)
				: kfdrt_call_add_mark(call,
						      end_of(lanes, s->awaited),
						      NULL);
		gpus |= call->gpus;
	}
	for (uint32_t i = 0; i < lanes->count && !error; i++) {
		struct kfdrt_call *call = call_on(lanes, i);

		call->gpus = gpus;
		if (i && !(error = kfdrt_call_reserve(call)))
			kfdrt_unlock(&call->stream->lock);
	}
	return error;
}

static void append_side(struct kfdrt_call *side, const struct kfdrt_call *first,
			uint64_t base)
{
	for (struct kfdrt_submission *s = side->first; s; s = s->next)
		if (s->wait.timeline == first->end.timeline)
			s->wait.tick += base;
	kfdrt_lock(&side->stream->lock, LOCK_STREAM);
	side->stream->owner_tick = first->end.tick;
	side->stream->calls = first->number;
	kfdrt_call_append(side);
	kfdrt_unlock(&side->stream->lock);
}

static int commit_lanes(struct kfdrt_call *first,
			const struct kfdrt_schedule *schedule)
{
	/* Allocate more than the calls need, so that the side streams count
	 * against pending_cap. */
	size_t lane_bytes =
		sizeof(struct kfdrt_call) + sizeof(struct kfdrt_stream);
	struct lanes lanes = { first,
			       kfdrt_cmdbuf_alloc(first->cmdbuf,
						  schedule->lanes * lane_bytes),
			       1 };
	int error = lanes.sides ? prepare_lanes(&lanes, schedule) : -ENOMEM;
	uint64_t ticks = first->ticks;

	if (!error)
		error = kfdrt_call_reserve(first);
	if (!error) {
		kfdrt_call_append(first);
		kfdrt_unlock(&first->stream->lock);
		for (uint32_t i = 1; i < lanes.count; i++)
			append_side(call_on(&lanes, i), first,
				    first->end.tick - ticks);
		/* In this order each wait finds its work in a ring already. */
		for (const struct kfdrt_lane_segment *s = schedule->segments; s;
		     s = s->next)
			kfdrt_backlog_flush(call_on(&lanes, s->lane)->stream);
	}
	for (uint32_t i = 0; i < lanes.count; i++) {
		struct kfdrt_stream *stream = call_on(&lanes, i)->stream;

		kfdrt_lock(&stream->lock, LOCK_STREAM);
		kfdrt_backlog_start(stream);
		if (!i)
			continue;
		kfdrt_call_end(call_on(&lanes, i));
		kfdrt_stream_drain(stream);
	}
	kfdrt_call_end(first);
	return error;
}

static int commit_in_turn(struct kfdrt_call *call, struct kfdrt_graph *graph,
			  const struct kfdrt_commands *commands)
{
	int error;

	while (atomic_exchange(&graph->turn_taken, true))
		kfdrt_nap(20 * MICROSECOND);
	if (graph->last_turn.timeline &&
	    graph->last_turn.timeline != &call->stream->timeline)
		kfdrt_backlog_release(
			kfdrt_stream_of(graph->last_turn.timeline));
	error = kfdrt_call_add_wait(call, graph->last_turn);
	error = kfdrt_call_commit(call, error ? error
					      : kfdrt_call_add(call, commands));
	if (!error)
		graph->last_turn = call->end;
	graph->turn_taken = false;
	return error;
}

/* Queue one segment as a call of its own, and say where it ends. */
static int take_step(struct kfdrt_stream *stream,
		     const struct kfdrt_schedule *schedule,
		     const struct kfdrt_lane_segment *segment,
		     struct kfdrt_point *ends)
{
	const struct kfdrt_cmdbuf *node = segment->event_node;
	struct kfdrt_call call;
	int error = 0;

	if (node && node->records)
		error = kfdrt_event_record(node->event, stream);
	else if (node)
		error = kfdrt_stream_wait_event(stream, node->event);
	else if (segment->awaited)
		error = kfdrt_submit_wait(stream,
					  ends[segment->awaited->number]);
	while (segment->commands.count &&
	       !(error = kfdrt_call_begin(&call, stream, 0))) {
		error = kfdrt_use_open(&call.cmdbuf->user,
				       &schedule->cmdbuf.user.resource);
		if (!error)
			error = kfdrt_call_add(&call, &segment->commands);
		error = kfdrt_call_commit(&call, error);
		if (error != -ERESTART)
			break;
	}
	ends[segment->number] = kfdrt_stream_end(stream);
	return error;
}

/*
 * Where an event stands is known only as the replay comes to it, so a schedule
 * with events is queued step by step. The caller's open use keeps it meanwhile.
 */
static int replay_in_steps(struct kfdrt_stream *stream,
			   const struct kfdrt_schedule *schedule)
{
	struct kfdrt_point *ends =
		calloc(schedule->segment_count + 1, sizeof(*ends));
	kfdrt_stream **lanes = calloc(schedule->lanes, sizeof(kfdrt_stream *));
	int error = ends && lanes ? 0 : kfdrt_fail_memory();
	uint32_t count = 0;

	if (!error)
		lanes[count++] = stream;
	while (count < schedule->lanes && !error &&
	       !(error = kfdrt_side_stream(stream->device, stream, 0,
					   &lanes[count]))) {
		kfdrt_lock(&lanes[count]->lock, LOCK_STREAM);
		lanes[count]->owner_tick = kfdrt_stream_tail(stream).tick;
		kfdrt_unlock(&lanes[count]->lock);
		count++;
	}
	for (const struct kfdrt_lane_segment *s = schedule->segments;
	     s && !error; s = s->next)
		error = take_step(lanes[s->lane], schedule, s, ends);
	while (count > 1)
		kfdrt_stream_drain(lanes[--count]);
	free(lanes);
	free(ends);
	return error;
}

static int replay(struct kfdrt_stream *stream, struct kfdrt_graph *graph)
{
	const struct kfdrt_schedule *schedule;
	struct kfdrt_call call;
	int error = kfdrt_call_begin(&call, stream, 0);

	if (unlikely(error))
		return error;
	error = kfdrt_graph_schedule(graph, &call.cmdbuf->user, &schedule);
	if (unlikely(error || !schedule->segments))
		return kfdrt_call_commit(&call, error);
	if (unlikely(schedule->has_events)) {
		error = replay_in_steps(stream, schedule);
		kfdrt_call_end(&call);
		return error;
	}
	if (unlikely(schedule->lanes > 1))
		return commit_lanes(&call, schedule);
	if (unlikely(graph->takes_turns))
		return commit_in_turn(&call, graph,
				      &schedule->segments->commands);
	return kfdrt_call_commit(
		&call, kfdrt_call_add(&call, &schedule->segments->commands));
}

int kfdrt_submit_graph(kfdrt_stream *stream, struct kfdrt_graph *graph)
{
	int error;

	if (unlikely(stream->capture.origin))
		return kfdrt_capture_graph(stream, graph);
	error = kfdrt_stream_enter(stream);
	if (unlikely(error))
		return error;
	while (unlikely((error = replay(stream, graph)) == -ERESTART))
		continue;
	return error;
}
