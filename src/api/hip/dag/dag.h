/*
 * A graph as HIP shows it: nodes that can be added, joined and removed in any
 * order. As in HIP, one thread at a time may change a graph.
 */
#ifndef KFDRT_HIP_DAG_H
#define KFDRT_HIP_DAG_H

#include "hip/dag/action.h"
#include "hip/dag/list.h"
#include "hip/dag/user_object.h"

/* Graphs are walked by recursion, so their nesting has a bound. */
#define HIP_MAX_NESTING 1024

/*
 * The attributes that were set on a kernel node. Only the cooperative one has
 * an effect.
 */
struct hip_kernel_attributes {
	hipAccessPolicyWindow window;
	int cooperative, priority;
};

struct hip_node {
	hipGraphNode_t handle; /* NULL in an executable graph */
	struct hip_graph *graph;
	size_t slot;
	struct hip_action *action;
	struct hip_graph *child; /* which it owns */
	struct hip_list before, after; /* of nodes */
	bool disabled;
	uint64_t stamp; /* for finding it twice in a list */
	/*
	 * The id of the capture that added the node, which must join it to its
	 * first stream before it ends.
	 */
	unsigned long long capture;
	struct hip_kernel_attributes attributes;
	struct hip_arguments *lent; /* to the program, which may change them */
};

struct hip_graph {
	hipGraph_t handle; /* NULL in an executable graph */
	hipGraphExec_t exec; /* the last made of it, if it has memory nodes */
	struct hip_device *device;
	struct hip_node *parent;
	unsigned int depth;
	/* Oldest first. Handles grow, so both kinds are in ascending order. */
	struct hip_node_slot {
		struct hip_node *node; /* NULL once it is destroyed */
		uintptr_t handle, original;
	} *slots;
	size_t slot_count, capacity, node_count;
	uint64_t stamp;
	struct hip_holdings holdings;
};

#define hip_for_each_node(each, graph)                                         \
	for (size_t slot_ = 0; slot_ < (graph)->slot_count; slot_++)           \
		for (struct hip_node *each = (graph)->slots[slot_].node; each; \
		     each = NULL)

/* These fail with hipErrorInvalidValue. */
hipError_t hip_graph_find(hipGraph_t handle, struct hip_graph **graph);
hipError_t hip_node_find(hipGraphNode_t handle, struct hip_node **node);

/* Likewise for a node that must be of @type, or must be in @graph. */
hipError_t hip_node_find_typed(hipGraphNode_t handle, hipGraphNodeType type,
			       struct hip_node **node);
hipError_t hip_node_find_in(const struct hip_graph *graph,
			    hipGraphNode_t handle, struct hip_node **node);

/* These return NULL, and record no error, if it has been destroyed. */
struct hip_graph *hip_graph_if_live(hipGraph_t handle);
struct hip_node *hip_node_if_live(hipGraphNode_t handle);

hipError_t hip_graph_create(struct hip_device *device,
			    struct hip_graph **graph);

/*
 * Clone @graph for use at nesting level @depth. The clone and its nodes get
 * handles only if @handles is set.
 */
hipError_t hip_graph_clone(const struct hip_graph *graph, unsigned int depth,
			   bool handles, struct hip_graph **clone);

/* It may run users' destructors, so hold no lock. NULL is ignored. */
void hip_graph_destroy(struct hip_graph *graph);

/* Return: the node of @clone that is a copy of @original, or NULL. */
struct hip_node *hip_graph_copy_of(const struct hip_graph *clone,
				   const struct hip_node *original);

/* Whether a node of the graph itself allocates or frees memory. */
bool hip_graph_has_memory(const struct hip_graph *graph);

/*
 * List the nodes in an order in which they can run, breadth first as HIP does.
 * The caller frees *@sorted. It fails if there is a cycle.
 */
hipError_t hip_graph_sort(const struct hip_graph *graph,
			  struct hip_node ***sorted);

/*
 * Add a node after @count others. It takes a reference to @action, and on
 * success it owns @child, which may be NULL.
 */
hipError_t hip_node_add(struct hip_graph *graph, struct hip_action *action,
			struct hip_graph *child,
			const hipGraphNode_t *dependencies, size_t count,
			struct hip_node **node);
void hip_node_set_action(struct hip_node *node, struct hip_action *action);
void hip_node_destroy(struct hip_node *node);

bool hip_edge_exists(const struct hip_node *from, const struct hip_node *to);
hipError_t hip_edge_add(struct hip_node *from, struct hip_node *to);
void hip_edge_remove(struct hip_node *from, struct hip_node *to);

#endif
