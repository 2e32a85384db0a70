/* Writing a graph in Graphviz's dot language. */
#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"
#include "hip/dag/dag.h"
#include "hip/memory/pointer.h"

#include <stdio.h>
#include <string.h>

static const struct {
	char name[16];
	unsigned int flag; /* that asks for its parameters */
} types[hipGraphNodeTypeCount] = {
	[hipGraphNodeTypeKernel] = { "KERNEL",
				     hipGraphDebugDotFlagsKernelNodeParams },
	[hipGraphNodeTypeMemcpy] = { "MEMCPY",
				     hipGraphDebugDotFlagsMemcpyNodeParams },
	[hipGraphNodeTypeMemset] = { "MEMSET",
				     hipGraphDebugDotFlagsMemsetNodeParams },
	[hipGraphNodeTypeHost] = { "HOST",
				   hipGraphDebugDotFlagsHostNodeParams },
	[hipGraphNodeTypeGraph] = { "GRAPH", 0 },
	[hipGraphNodeTypeEmpty] = { "EMPTY", 0 },
	[hipGraphNodeTypeWaitEvent] = { "EVENT_WAIT",
					hipGraphDebugDotFlagsEventNodeParams },
	[hipGraphNodeTypeEventRecord] = { "EVENT_RECORD",
					  hipGraphDebugDotFlagsEventNodeParams },
	[hipGraphNodeTypeMemAlloc] = { "MEM_ALLOC", 0 },
	[hipGraphNodeTypeMemFree] = { "MEM_FREE", 0 },
	[hipGraphNodeTypeBatchMemOp] = { "BATCH_MEM_OP", 0 },
};

/* This id is unique among handles of all kinds. */
static size_t id_of(const void *handle)
{
	return (uintptr_t)handle >> HIP_HANDLE_INDEX_BITS;
}

/* Tools that read HIP's files look for names of this form. */
static void write_id(FILE *file, const struct hip_node *node)
{
	fprintf(file, "\"graph_%zu_node_%zu\"", id_of(node->graph->handle),
		id_of(node->handle));
}

/* A code object can put any bytes in a name, and they have to stay text. */
static void write_name(FILE *file, const char *name)
{
	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		if (*c < ' ' || *c > '~' || strchr("\"\\&", *c))
			fprintf(file, "\\\\x%02x", *c);
		else
			fputc(*c, file);
	}
}

static int end_of(hipArray_t array, const void *pointer)
{
	struct kfdrt_pointer_info info;

	if (array)
		return 'A';
	hip_pointer_describe(pointer, &info);
	return info.kind == KFDRT_MEMORY_DEVICE ? 'D' : 'H';
}

static void write_copy(FILE *file, const struct hip_action *action,
		       bool details)
{
	const hipMemcpy3DParms *copy = &action->copy;
	hipMemcpy3DParms plain = hip_action_plain_copy(action);

	if (hip_action_is_batch(action)) {
		fprintf(file, "\\n%s of %zu",
			action->work->kind == KFDRT_WORK_PREFETCH  ? "prefetch"
			: action->work->kind == KFDRT_WORK_DISCARD ? "discard"
								   : "batch",
			action->work->copies.count);
		return;
	}
	fprintf(file, "\\n%cto%c, %zu x %zu x %zu bytes",
		end_of(copy->srcArray, plain.srcPtr.ptr),
		end_of(copy->dstArray, plain.dstPtr.ptr), plain.extent.width,
		plain.extent.height, plain.extent.depth);
	if (details)
		fprintf(file, "\\nfrom %p, pitch %zu\\nto %p, pitch %zu",
			plain.srcPtr.ptr, plain.srcPtr.pitch, plain.dstPtr.ptr,
			plain.dstPtr.pitch);
}

static void write_kernel(FILE *file, const struct hip_node *node,
			 unsigned int flags)
{
	const hipKernelNodeParams *params = &node->action->kernel.params;

	fputs("\\n", file);
	write_name(file, node->action->kernel.name);
	if (flags & hipGraphDebugDotFlagsKernelNodeParams)
		fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %u>>>",
			params->gridDim.x, params->gridDim.y, params->gridDim.z,
			params->blockDim.x, params->blockDim.y,
			params->blockDim.z, params->sharedMemBytes);
	if (flags & hipGraphDebugDotFlagsKernelNodeAttributes)
		fprintf(file, "\\ncooperative %d, priority %d",
			node->action->kernel.cooperative,
			node->attributes.priority);
	if (flags & hipGraphDebugDotFlagsHandles)
		fprintf(file, "\\nfunction %p", params->func);
}

static void write_node(FILE *file, const struct hip_node *node,
		       unsigned int flags)
{
	const struct hip_action *action = node->action;
	hipGraphNodeType type = action->type;
	bool details = flags & types[type].flag;

	write_id(file, node);
	fprintf(file, "[label=\"%s", types[type].name);
	if (type == hipGraphNodeTypeKernel)
		write_kernel(file, node, flags);
	else if (type == hipGraphNodeTypeMemcpy)
		write_copy(file, action, details);
	else if (type == hipGraphNodeTypeMemset && details)
		fprintf(file,
			"\\n%#x to %zu x %zu elements of %u bytes\\nat %p, pitch %zu",
			action->fill.value, action->fill.width,
			action->fill.height, action->fill.elementSize,
			action->fill.dst, action->fill.pitch);
	else if (type == hipGraphNodeTypeHost && details)
		fprintf(file, "\\nfunction %#zx, data %p",
			(size_t)(uintptr_t)action->host.fn,
			action->host.userData);
	else if (details)
		fprintf(file, "\\nevent %p", (void *)action->event);
	else if (type == hipGraphNodeTypeMemAlloc)
		fprintf(file, "\\n%zu bytes at %p", action->alloc.bytesize,
			action->alloc.dptr);
	else if (type == hipGraphNodeTypeMemFree)
		fprintf(file, "\\n%p", action->alloc.dptr);
	else if (node->child)
		fprintf(file, "\\ngraph_%zu", id_of(node->child->handle));
	if (flags & hipGraphDebugDotFlagsHandles)
		fprintf(file, "\\nnode %p", (void *)node->handle);
	fputs("\"];\n", file);
}

static void write_graph(FILE *file, const struct hip_graph *graph,
			unsigned int flags)
{
	fprintf(file, "subgraph cluster_%zu {\nlabel=\"graph_%zu\";\n",
		id_of(graph->handle), id_of(graph->handle));
	hip_for_each_node(node, graph) {
		write_node(file, node, flags);
		for (size_t i = 0; i < node->after.count; i++) {
			write_id(file, node);
			fputs(" -> ", file);
			write_id(file, node->after.at[i]);
			fputs(";\n", file);
		}
	}
	fputs("}\n", file);
	hip_for_each_node(node, graph)
		if (node->child)
			write_graph(file, node->child, flags);
}

hipError_t hipGraphDebugDotPrint(hipGraph_t handle, const char *path,
				 unsigned int flags)
{
	struct hip_graph *graph;
	hipError_t error =
		path ? hip_graph_find(handle, &graph) : hip_fail_null(path);

	if (error)
		return error;

	int state = hip_cancel_disable();
	FILE *file = fopen(path, "we");
	bool failed = !file;

	if (file) {
		fputs("digraph dot {\nnode [shape=box];\n", file);
		write_graph(file, graph,
			    flags & hipGraphDebugDotFlagsVerbose ? ~0U : flags);
		fputs("}\n", file);
		failed = ferror(file);
		failed |= fclose(file) != 0;
	}
	if (failed)
		error = hip_fail(hipErrorOperatingSystem, "cannot write %s: %m",
				 path);
	hip_cancel_restore(state);
	return error;
}
