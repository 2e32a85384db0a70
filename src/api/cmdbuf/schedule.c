#include "api/cmdbuf/schedule.h"

#include "api/cmdbuf/dispatch.h"
#include "base/fork.h"
#include "base/options.h"

#include <stdlib.h>

/* A run takes at most half of a ring, so that the GPU can work on one while the
 * next is written. */
#define MAX_RUN_PACKETS (KFDRT_AQL_PACKETS / 2)
/* A busy stream's caller leaves more SDMA dwords than this to the scheduler, so
 * that the cost of a replay has a bound. */
#define CALLER_MAX_DWORDS 512
/* This many lanes are created freely, and each has a bit in a mask. Beyond
 * that, branches share a lane wherever that cannot stall one behind another. */
#define FIRST_LANES 64

#define MAY_BLOCK (COMMAND_BLOCKING | COMMAND_GATE)

struct placement {
	uint32_t lane;
	bool awaited; /* A node in another lane waits for it. */
	/* The lanes whose last node so far is an ancestor of this one. */
	uint64_t follows;
	/*
	 * The last node up to this one, itself included, that may block. Once
	 * that is done, this node finishes by itself. If nothing can block it,
	 * this points at the spare placement after the last node's.
	 */
	struct placement *blocker;
	/* The lane of the latest node that this one blocks. */
	uint32_t shared_lane;
	/* The segment that it ends in. */
	const struct kfdrt_lane_segment *segment;
};

struct builder {
	const struct kfdrt_dag *dag;
	struct kfdrt_schedule *schedule;
	struct kfdrt_lane_segment **end;
	struct lane {
		size_t last_node;
		struct kfdrt_lane_segment *last;
		bool open; /* Commands may be added to @last. */
		uint64_t ticks;
		/* The last wait for this lane: the lane that waited, and the
		 * number of the awaited segment. */
		uint32_t waiter, awaited;
	} *lanes;
	struct placement *nodes;
};

static struct {
	pthread_mutex_t lock;
	STAILQ_HEAD(, kfdrt_schedule) list;
	_Atomic size_t count;
} retired KFDRT_PER_PROCESS;

static const struct kfdrt_command *first_of(const struct kfdrt_dag_node *node)
{
	return node->cmdbuf ? node->cmdbuf->commands.first : NULL;
}

static bool is_event(const struct kfdrt_dag_node *node)
{
	return node->cmdbuf && node->cmdbuf->event;
}

/* Shaders that finish by themselves gain nothing from running side by side. */
static bool needs_lanes(const struct kfdrt_dag *dag)
{
	const struct kfdrt_device *device = NULL;

	for (size_t i = 0; i < dag->node_count; i++) {
		if (is_event(&dag->nodes[i]))
			return true;
		for (const struct kfdrt_command *c = first_of(&dag->nodes[i]);
		     c; c = c->next) {
			if (c->kind != KFDRT_ENGINE_SHADER ||
			    c->flags & MAY_BLOCK ||
			    (device && device != c->device))
				return true;
			device = c->device;
		}
	}
	return false;
}

/* Return: the blocker that all of a node's dependencies share. If they have
 * several, or the node itself may block, it is its own blocker. */
static struct placement *find_blocker(struct builder *builder, size_t index)
{
	const struct kfdrt_dag_node *node = &builder->dag->nodes[index];
	struct placement *none = &builder->nodes[builder->dag->node_count];
	struct placement *blocker = none;

	if (is_event(node) ||
	    (node->cmdbuf && node->cmdbuf->commands.any_flags & MAY_BLOCK))
		return &builder->nodes[index];
	for (size_t e = 0; e < node->edge_count; e++) {
		struct placement *other =
			builder->nodes[builder->dag
					       ->edges[node->first_edge + e]]
				.blocker;

		if (blocker == none)
			blocker = other;
		else if (other != none && other != blocker)
			return &builder->nodes[index];
	}
	return blocker;
}

/*
 * Choose a lane whose last node this one has to follow anyway, and if possible
 * the lane that one of its dependencies ends. Failing that, start a new lane.
 */
static uint32_t choose_lane(struct builder *builder, size_t index)
{
	const struct kfdrt_dag_node *node = &builder->dag->nodes[index];
	struct placement *own = &builder->nodes[index];
	const struct placement *continued = NULL;
	uint32_t shared = own->blocker->shared_lane;

	for (size_t e = 0; e < node->edge_count; e++) {
		size_t before = builder->dag->edges[node->first_edge + e];
		const struct placement *place = &builder->nodes[before];
		uint64_t left = place->follows;

		if (place->lane < FIRST_LANES)
			left |= bit_u64(place->lane);
		for (; left; left &= left - 1)
			if (builder->lanes[__builtin_ctzll(left)].last_node <=
			    before)
				own->follows |= left & -left;
		if (!continued &&
		    builder->lanes[place->lane].last_node == before)
			continued = place;
	}
	if (continued)
		return continued->lane;
	if (own->follows)
		return __builtin_ctzll(own->follows);
	if (builder->schedule->lanes >= FIRST_LANES &&
	    builder->nodes[builder->lanes[shared].last_node].blocker ==
		    own->blocker)
		return shared;
	return builder->schedule->lanes++;
}

static void place_nodes(struct builder *builder)
{
	const struct kfdrt_dag *dag = builder->dag;

	for (size_t i = 0; i < dag->node_count; i++) {
		const uint32_t *edges = &dag->edges[dag->nodes[i].first_edge];
		struct placement *place = &builder->nodes[i];
		uint32_t lane;

		builder->schedule->has_events |= is_event(&dag->nodes[i]);
		place->blocker = find_blocker(builder, i);
		lane = place->lane = choose_lane(builder, i);
		place->blocker->shared_lane = lane;
		builder->lanes[lane].last_node = i;
		for (size_t e = 0; e < dag->nodes[i].edge_count; e++)
			builder->nodes[edges[e]].awaited |=
				builder->nodes[edges[e]].lane != lane;
	}
}

static int add_segment(struct builder *builder, uint32_t lane,
		       const struct kfdrt_lane_segment *awaited, bool open)
{
	struct kfdrt_lane_segment *segment = kfdrt_cmdbuf_alloc(
		&builder->schedule->cmdbuf, sizeof(*segment));

	if (!segment)
		return -ENOMEM;
	*segment = (struct kfdrt_lane_segment){
		.awaited = awaited,
		.number = ++builder->schedule->segment_count,
		.lane = lane
	};
	*builder->end = builder->lanes[lane].last = segment;
	builder->end = &segment->next;
	builder->lanes[lane].open = open;
	return 0;
}

static int add_wait(struct builder *builder, uint32_t lane,
		    const struct kfdrt_lane_segment *awaited)
{
	struct lane *source;

	if (!awaited || awaited->lane == lane)
		return 0;
	source = &builder->lanes[awaited->lane];
	if (source->waiter == lane && source->awaited >= awaited->number)
		return 0;
	source->waiter = lane;
	source->awaited = awaited->number;
	return add_segment(builder, lane, awaited, false);
}

static int add_commands(struct builder *builder, uint32_t lane,
			const struct kfdrt_commands *from)
{
	struct kfdrt_commands *list;

	if (!builder->lanes[lane].open &&
	    add_segment(builder, lane, NULL, true))
		return -ENOMEM;
	list = &builder->lanes[lane].last->commands;
	list->gpus |= from->gpus;
	list->any_flags |= from->any_flags;
	for (const struct kfdrt_command *c = from->first; c; c = c->next) {
		struct kfdrt_command *copy = kfdrt_cmdbuf_alloc(
			&builder->schedule->cmdbuf, sizeof(*c));

		if (!copy)
			return -ENOMEM;
		*copy = *c;
		if (c->kind == KFDRT_ENGINE_SDMA &&
		    c->body_count > CALLER_MAX_DWORDS)
			copy->flags |= COMMAND_DEFERRED;
		if (c->group_size)
			list->group = NULL;
		kfdrt_commands_add(list, copy);
	}
	return 0;
}

static int add_event(struct builder *builder, uint32_t lane,
		     const struct kfdrt_cmdbuf *node)
{
	if (add_segment(builder, lane, NULL, false))
		return -ENOMEM;
	builder->lanes[lane].last->event_node = node;
	return 0;
}

static int add_node(struct builder *builder, size_t index)
{
	const struct kfdrt_dag_node *node = &builder->dag->nodes[index];
	const uint32_t *edges = &builder->dag->edges[node->first_edge];
	struct placement *place = &builder->nodes[index];
	/* The first segment marks where the replay starts. */
	int error = node->edge_count ? 0
				     : add_wait(builder, place->lane,
						builder->schedule->segments);

	for (size_t e = 0; e < node->edge_count && !error; e++)
		error = add_wait(builder, place->lane,
				 builder->nodes[edges[e]].segment);
	if (!error && is_event(node))
		error = add_event(builder, place->lane, node->cmdbuf);
	if (!error && first_of(node))
		error = add_commands(builder, place->lane,
				     &node->cmdbuf->commands);
	place->segment = builder->lanes[place->lane].last;
	builder->lanes[place->lane].open &= !place->awaited;
	return error;
}

static bool can_join(const struct kfdrt_command *command,
		     const struct kfdrt_device *device)
{
	return command && command->kind == KFDRT_ENGINE_SHADER &&
	       command->group_size == 1 && command->device == device &&
	       !(command->flags & (COMMAND_GATE | COMMAND_COOPERATIVE));
}

/* Make @command stand for the run of dispatches that it starts. */
static int join_run(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_commands *list,
		    struct kfdrt_command *command)
{
	if (!can_join(command, command->device))
		return 0;
	while (command->body_count + 1 < MAX_RUN_PACKETS &&
	       can_join(command->next, command->device)) {
		const struct kfdrt_command *next = command->next;

		if (kfdrt_command_join(cmdbuf, command, next,
				       !kfdrt_option(OPTION_SYSTEM_FENCES)))
			return -ENOMEM;
		command->label.what = "graph";
		command->label.why = "its dispatches follow one another";
		command->flags |= COMMAND_LONG;
		command->label.bytes += next->label.bytes;
		command->label.entries += next->label.entries;
		command->next = next->next;
		list->count--;
	}
	if (!command->next)
		list->last = command;
	return 0;
}

static int build(struct builder *builder, bool lanes)
{
	struct kfdrt_schedule *schedule = builder->schedule;
	int error = 0;

	if (lanes)
		place_nodes(builder);
	/* A schedule that starts with a mark is never submitted directly. */
	if (schedule->lanes > 1 || schedule->has_events)
		error = add_segment(builder, 0, NULL, false);
	for (size_t i = 0; i < builder->dag->node_count && !error; i++)
		error = add_node(builder, i);
	for (uint32_t lane = 1; lane < schedule->lanes && !error; lane++)
		error = add_wait(builder, 0, builder->lanes[lane].last);

	for (struct kfdrt_lane_segment *s = schedule->segments; s;
	     s = s->next) {
		for (struct kfdrt_command *c = s->commands.first; c && !error;
		     c = c->next)
			error = join_run(&schedule->cmdbuf, &s->commands, c);
		s->end = builder->lanes[s->lane].ticks +=
			max_u64(s->commands.count, 1);
	}
	return error;
}

/* Take references to the nodes' buffers, and become their user, so that
 * revoking one of them makes the schedule stale. */
static int take_members(struct kfdrt_schedule *schedule,
			const struct kfdrt_dag *dag)
{
	struct kfdrt_user *user = &schedule->cmdbuf.user;
	int error = kfdrt_user_reserve(user, dag->node_count);

	for (size_t i = 0; i < dag->node_count && !error; i++) {
		struct kfdrt_cmdbuf *member = dag->nodes[i].cmdbuf;

		if (!member)
			continue;
		member->references++;
		schedule->members[schedule->member_count++] = member;
		error = kfdrt_use_open(user, &member->user.resource);
		if (!error && member->user.stale)
			error = kfdrt_fail_stale();
	}
	kfdrt_uses_close(user, 0);
	return error;
}

static void destroy(struct kfdrt_schedule *schedule)
{
	kfdrt_resource_detach(&schedule->cmdbuf.user.resource);
	kfdrt_cmdbuf_finish(&schedule->cmdbuf);
	for (size_t i = 0; i < schedule->member_count; i++)
		kfdrt_cmdbuf_put(schedule->members[i]);
	free(schedule);
}

int kfdrt_schedule_create(const struct kfdrt_dag *dag,
			  struct kfdrt_device *device,
			  struct kfdrt_schedule **schedule)
{
	struct kfdrt_schedule *made = calloc(
		1, sizeof(*made) +
			   dag->node_count * sizeof(struct kfdrt_cmdbuf *));
	struct builder builder = {
		.dag = dag,
		.schedule = made,
		.lanes = calloc(dag->node_count + 1, sizeof(*builder.lanes)),
		.nodes = calloc(dag->node_count + 1, sizeof(*builder.nodes)),
	};
	int error = made && builder.lanes && builder.nodes
			    ? 0
			    : kfdrt_fail_memory();

	if (!error) {
		kfdrt_cmdbuf_init(&made->cmdbuf, device, NULL, NULL);
		builder.end = &made->segments;
		error = take_members(made, dag);
		if (!error)
			error = build(&builder, needs_lanes(dag));
		if (error)
			destroy(made);
	} else {
		free(made);
	}
	free(builder.lanes);
	free(builder.nodes);
	*schedule = error ? NULL : made;
	return error;
}

/* Destroy a retired schedule if its replays are done. Otherwise put it at the
 * end of the retired list, and return false. */
static bool try_destroy(struct kfdrt_schedule *schedule)
{
	/* At the last close every stream has gone, and with it its uses. */
	if (kfdrt_resource_is_idle(&schedule->cmdbuf.user.resource)) {
		destroy(schedule);
		return true;
	}
	kfdrt_lock(&retired.lock, LOCK_OBJECTS);
	if (!retired.count++)
		STAILQ_INIT(&retired.list);
	STAILQ_INSERT_TAIL(&retired.list, schedule, retired);
	kfdrt_unlock(&retired.lock);
	return false;
}

void kfdrt_schedule_retire(struct kfdrt_schedule *schedule)
{
	if (!schedule)
		return;
	kfdrt_schedules_sweep(false);
	try_destroy(schedule);
}

void kfdrt_schedules_sweep(bool all)
{
	for (size_t left = retired.count; left; left--) {
		kfdrt_lock(&retired.lock, LOCK_OBJECTS);
		struct kfdrt_schedule *oldest = STAILQ_FIRST(&retired.list);

		if (oldest) {
			STAILQ_REMOVE_HEAD(&retired.list, retired);
			retired.count--;
		}
		kfdrt_unlock(&retired.lock);
		if (!oldest || (!try_destroy(oldest) && !all))
			return;
	}
}
