/*
 * A graph: command buffers, and which must run after which. A node depends only
 * on earlier ones, so their order is one in which they can run. Nodes' buffers
 * never change and are shared by reference; an update puts another in its
 * place.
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

	/* A prepared batch that stages runs after its last replay, wherever
	 * that was. One replay at a time has the turn, from reading @last_turn
	 * until it has set it. */
	bool takes_turns;
	_Atomic bool turn_taken;
	struct kfdrt_point last_turn;
};

int kfdrt_graph_new(struct kfdrt_device *device, struct kfdrt_graph **graph);

/* Add a node, which takes over a reference to @cmdbuf unless this fails. That
 * may be NULL, and so may @node. */
int kfdrt_graph_append(struct kfdrt_graph *graph, struct kfdrt_cmdbuf *cmdbuf,
		       const size_t *dependencies, size_t count, size_t *node);

/* Likewise put @cmdbuf in the place of a node's. */
int kfdrt_graph_replace(struct kfdrt_graph *graph, size_t node,
			struct kfdrt_cmdbuf *cmdbuf);

/* Take a reference to a node's buffer, which is NULL if the node is empty. */
int kfdrt_graph_share(struct kfdrt_graph *graph, size_t node,
		      struct kfdrt_cmdbuf **cmdbuf);

/* Add the nodes of @child after *@node, if that is one, and set *@node to one
 * that follows them all. */
int kfdrt_graph_embed(struct kfdrt_graph *graph, struct kfdrt_graph *child,
		      size_t *node);

/* Make the schedule if need be. With a @user, open its use of the schedule,
 * which then stays. -ESTALE: a node uses memory that has been released. */
int kfdrt_graph_schedule(struct kfdrt_graph *graph, struct kfdrt_user *user,
			 const struct kfdrt_schedule **schedule);

#endif
