/*
 * A graph: command buffers, and which must run after which. A node depends only
 * on earlier nodes, so they can always run in the order of their numbers. A
 * node's buffer never changes and is shared by reference. An update replaces it
 * with another.
 */
#ifndef KFDRT_API_CMDBUF_GRAPH_H
#define KFDRT_API_CMDBUF_GRAPH_H

#include "api/cmdbuf/schedule.h"

struct kfdrt_graph {
	struct kfdrt_object object;
	struct kfdrt_device *device;
	struct kfdrt_inline_lock lock;
	struct kfdrt_dag dag;
	size_t node_capacity, edge_capacity;
	struct kfdrt_schedule *schedule; /* NULL after a change */

	/*
	 * A prepared batch that uses staging @takes_turns: each replay waits
	 * for the one before, on whichever stream that ran. A replay holds
	 * @turn_taken from reading @last_turn until it has set it.
	 */
	bool takes_turns;
	_Atomic bool turn_taken;
	struct kfdrt_point last_turn;
};

int kfdrt_graph_new(struct kfdrt_device *device, struct kfdrt_graph **graph);

/* Add a node. On success it takes over a reference to @cmdbuf, which is NULL
 * for an empty node. @node may be NULL. */
int kfdrt_graph_append(struct kfdrt_graph *graph, struct kfdrt_cmdbuf *cmdbuf,
		       const size_t *dependencies, size_t count, size_t *node);

/* Replace a node's buffer with @cmdbuf, and take over the reference in the same
 * way. */
int kfdrt_graph_replace(struct kfdrt_graph *graph, size_t node,
			struct kfdrt_cmdbuf *cmdbuf);

/* Take a reference to a node's buffer, which is NULL if the node is empty. */
int kfdrt_graph_share(struct kfdrt_graph *graph, size_t node,
		      struct kfdrt_cmdbuf **cmdbuf);

/* Add the nodes of @child after *@node, unless that is KFDRT_NO_NODE. Then set
 * *@node to a node that follows them all. */
int kfdrt_graph_embed(struct kfdrt_graph *graph, struct kfdrt_graph *child,
		      size_t *node);

/*
 * Get the graph's schedule, and build it if need be. With a @user, open its use
 * of the schedule, which keeps that alive.
 *
 * Return: -ESTALE if a node uses memory that has been released.
 */
int kfdrt_graph_schedule(struct kfdrt_graph *graph, struct kfdrt_user *user,
			 const struct kfdrt_schedule **schedule);

#endif
