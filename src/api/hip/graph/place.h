/*
 * Each kind of node has three calls with the same parameters: one adds a node,
 * one changes it, and one changes its copy in an executable graph. They differ
 * only in the place where the work goes.
 */
#ifndef KFDRT_HIP_PLACE_H
#define KFDRT_HIP_PLACE_H

#include "hip/stream/record.h"

struct hip_place {
	enum {
		HIP_PLACE_NEW,
		HIP_PLACE_NODE,
		HIP_PLACE_EXEC
	} kind;
	hipGraphNode_t node;
	hipGraphExec_t exec;
	hipGraphNode_t *added;
	hipGraph_t graph;
	const hipGraphNode_t *dependencies;
	size_t count;
};

#define HIP_NEW_NODE(node, graph, dependencies, count)                \
	(&(struct hip_place){ HIP_PLACE_NEW, NULL, NULL, node, graph, \
			      dependencies, count })
#define HIP_NODE(handle) \
	(&(struct hip_place){ HIP_PLACE_NODE, .node = (handle) })
#define HIP_EXEC_NODE(in, handle) \
	(&(struct hip_place){ HIP_PLACE_EXEC, .node = (handle), .exec = (in) })

/*
 * The context in which a hip_describer turns a node's parameters into an
 * action.
 */
struct hip_description {
	struct hip_action *action; /* to be filled in */
	hipStream_t handle; /* a stand-in, of the current device */
	struct hip_stream *stream; /* behind that */
	const struct hip_node *node; /* that is being changed, or NULL */
	bool instantiated; /* that node is an executable graph's */
};

/* Check @params, which is not NULL, and fill in the action. */
typedef hipError_t hip_describer(const struct hip_description *to,
				 const void *params);

hipError_t hip_place(const struct hip_place *place, hipGraphNodeType type,
		     hip_describer *describe, const void *params);

/* Likewise for a child graph, which is cloned. */
hipError_t hip_place_child(const struct hip_place *place, hipGraph_t handle);

/* Find the action of a node of @type, for a call that has the output @params.
 */
hipError_t hip_node_action(hipGraphNode_t handle, hipGraphNodeType type,
			   const void *params,
			   const struct hip_action **action);

#endif
