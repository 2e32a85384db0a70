/* Building and editing graphs node by node. */
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

#define NODES 40

static struct model {
	hipGraphNode_t node;
	uint64_t before; /* bit i: it follows node i */
	unsigned int *cells;
	bool missed;
} models[NODES];

static uint64_t ancestors(int index)
{
	uint64_t found = models[index].before;

	for (int i = index; i--;)
		if (found >> i & 1)
			found |= models[i].before;
	return found;
}

static void check_ancestors(void *context)
{
	struct model *model = context;
	uint64_t wanted = ancestors(model - models);

	for (int i = 0; i < NODES; i++)
		if (wanted >> i & 1 && models[i].cells && !model->cells[i])
			model->missed = true;
	model->cells[model - models] = 1;
}

/* Each kind but the last two sets the node's cell. */
static void add_random_node(hipGraph_t graph, int i, unsigned int *cells,
			    hipEvent_t event, uint64_t *seed)
{
	hipHostNodeParams host = { check_ancestors, &models[i] };
	hipGraphNode_t *node = &models[i].node;
	hipGraph_t child;

	models[i] = (struct model){ .cells = cells };
	switch (harness_random(seed) % 7) {
	case 0:
		*node = add_word(graph, NULL, &cells[i], 1);
		break;
	case 1:
		OK(hipGraphAddMemcpyNode1D(node, graph, NULL, 0, &cells[i],
					   &cells[NODES], 4, hipMemcpyDefault));
		break;
	case 2:
		child = new_graph();
		add_word(child, NULL, &cells[i], 1);
		add_word(child, NULL, &cells[NODES + 1 + i], 1);
		OK(hipGraphAddChildGraphNode(node, graph, NULL, 0, child));
		OK(hipGraphDestroy(child));
		break;
	case 3:
	case 4:
		OK(hipGraphAddHostNode(node, graph, NULL, 0, &host));
		break;
	case 5:
		models[i].cells = NULL;
		OK(hipGraphAddEmptyNode(node, graph, NULL, 0));
		break;
	default:
		models[i].cells = NULL;
		OK(event ? hipGraphAddEventRecordNode(node, graph, NULL, 0,
						      event)
			 : hipGraphAddEmptyNode(node, graph, NULL, 0));
	}
}

START_TEST(nodes_run_after_their_ancestors_whatever_the_edits)
{
	unsigned int *cells = words(2 * NODES + 1);
	hipGraph_t graph = new_graph(), clone;
	uint64_t seed = _i + 1;
	size_t edges = 0, count;
	hipGraphNode_t copy;
	hipEvent_t event;

	OK(hipEventCreate(&event));
	cells[NODES] = 1;
	/* The last node is made first, so that edges point at older ones. */
	for (int i = NODES; i--;)
		add_random_node(graph, i, cells, _i % 2 ? event : NULL, &seed);
	for (int edit = 0; edit < 3 * NODES; edit++) {
		int to = 1 + harness_random(&seed) % (NODES - 1);
		int from = harness_random(&seed) % to;

		OK((models[to].before >> from & 1 ? hipGraphRemoveDependencies
						  : hipGraphAddDependencies)(
			graph, &models[from].node, &models[to].node, 1));
		models[to].before ^= (uint64_t)1 << from;
	}
	for (int i = 0; i < NODES; i++) {
		if (harness_random(&seed) % 8 >= (unsigned int)_i)
			continue;
		OK(hipGraphDestroyNode(models[i].node));
		models[i] = (struct model){ 0 };
		for (int later = i; later < NODES; later++)
			models[later].before &= ~((uint64_t)1 << i);
	}

	OK(hipGraphClone(&clone, graph));
	for (int i = 0; i < NODES; i++) {
		if (!models[i].node)
			continue;
		OK(hipGraphNodeFindInClone(&copy, models[i].node, clone));
		OK(hipGraphNodeGetDependencies(copy, NULL, &count));
		ck_assert_uint_eq(count,
				  __builtin_popcountll(models[i].before));
		edges += count;
	}
	OK(hipGraphGetEdges(clone, NULL, NULL, &count));
	ck_assert_uint_eq(count, edges);
	OK(hipGraphDestroy(graph));
	run_once(clone);
	for (int i = 0; i < NODES; i++) {
		ck_assert(!models[i].missed);
		ck_assert_uint_eq(cells[i], !!models[i].cells);
	}
	OK(hipEventDestroy(event));
}
END_TEST

START_TEST(a_refused_edit_changes_nothing)
{
	hipGraph_t graph = new_graph(), other = new_graph();
	unsigned int *cell = words(1);
	hipGraphNode_t a = add_word(graph, NULL, cell, 1),
		       b = add_word(graph, &a, cell, 2);
	hipGraphNode_t c = add_word(graph, &b, cell, 3), added;
	hipGraphNode_t foreign = add_word(other, NULL, cell, 4);
	hipGraphExec_t exec;
	char log[64];
	size_t count;

	INVALID(hipGraphAddEmptyNode(&added, graph, (hipGraphNode_t[]){ a, a },
				     2));
	INVALID(hipGraphAddEmptyNode(&added, graph,
				     (hipGraphNode_t[]){ a, foreign }, 2));
	INVALID(hipGraphAddDependencies(graph, (hipGraphNode_t[]){ a, a },
					(hipGraphNode_t[]){ c, b }, 2));
	INVALID(hipGraphRemoveDependencies(graph, (hipGraphNode_t[]){ a, a },
					   (hipGraphNode_t[]){ b, c }, 2));
	OK(hipGraphGetNodes(graph, NULL, &count));
	ck_assert_uint_eq(count, 3);
	OK(hipGraphGetEdges(graph, NULL, NULL, &count));
	ck_assert_uint_eq(count, 2);

	OK(hipGraphAddDependencies(graph, &c, &a, 1));
	INVALID(hipGraphInstantiate(&exec, graph, NULL, log, sizeof(log)));
	ck_assert_ptr_nonnull(strstr(log, "cycle"));
	OK(hipGraphRemoveDependencies(graph, &c, &a, 1));
	run_once(graph);
	ck_assert_uint_eq(*cell, 3);
	INVALID(hipGraphDestroyNode(a));
	OK(hipGraphDestroy(other));
}
END_TEST

START_TEST(a_copy_node_is_checked_as_a_3d_copy_is)
{
	char *dst = buffer(DEVICE, SIZE, 0), *src = buffer(PINNED, SIZE, 1);
	const hipMemcpy3DParms good = {
		.srcPtr = { src, 64, 64, 8 },
		.dstPtr = { dst, 64, 64, 8 },
		.extent = { 64, 8, 8 },
		.kind = hipMemcpyHostToDevice,
	};
	hipMemcpy3DParms bad[] = { good, good, good, good, good }, got;
	hipGraph_t graph = new_graph();
	hipGraphNode_t node;

	bad[0].extent.depth++;
	bad[1].dstPtr.pitch--;
	bad[2].srcPos.x++;
	bad[3].kind = 77;
	bad[4].srcPtr.ptr = NULL;
	for (size_t i = 0; i < COUNT(bad); i++) {
		hipError_t error = hipMemcpy3D(&bad[i]);

		ck_assert_int_ne(error, hipSuccess);
		EXPECT(hipGraphAddMemcpyNode(&node, graph, NULL, 0, &bad[i]),
		       error);
	}
	OK(hipGraphAddMemcpyNode(&node, graph, NULL, 0, &good));
	OK(hipGraphMemcpyNodeGetParams(node, &got));
	ck_assert_uint_eq(got.extent.depth, 8);
	ck_assert(holds(dst, SIZE, 0));
	run_once(graph);
	ck_assert(holds(dst, SIZE, 1));
}
END_TEST

START_TEST(children_nest_to_a_limit)
{
	hipGraph_t top = new_graph(), empty = new_graph(), inner = top;
	unsigned int *cell = words(1);
	hipGraphNode_t node;

	for (int depth = 0; depth < 1024; depth++) {
		OK(hipGraphAddChildGraphNode(&node, inner, NULL, 0, empty));
		OK(hipGraphChildGraphNodeGetGraph(node, &inner));
	}
	INVALID(hipGraphAddChildGraphNode(&node, inner, NULL, 0, empty));
	INVALID(hipGraphDestroy(inner));
	add_word(inner, NULL, cell, 7);
	run_once(top);
	ck_assert_uint_eq(*cell, 7);
	OK(hipGraphDestroy(empty));
}
END_TEST

START_TEST(dot_shows_every_node_and_edge)
{
	char path[] = "/tmp/kfdrt-dot-XXXXXX", text[4096] = "";
	hipGraph_t graph = new_graph();
	hipGraphNode_t fill = add_word(graph, NULL, words(1), 0xabc), copy;
	int fd = mkstemp(path);

	OK(hipGraphAddMemcpyNode1D(&copy, graph, &fill, 1, buffer(DEVICE, 8, 0),
				   words(2), 8, hipMemcpyDefault));
	OK(hipGraphDebugDotPrint(graph, path, hipGraphDebugDotFlagsVerbose));
	ck_assert_int_gt(read(fd, text, sizeof(text) - 1), 0);
	close(fd);
	unlink(path);
	ck_assert_ptr_nonnull(strstr(text, "\" -> \"graph_"));
	ck_assert_ptr_nonnull(strstr(text, "MEMSET\\n0xabc"));
	ck_assert_ptr_nonnull(strstr(text, "MEMCPY\\nHtoD, 8 x 1 x 1 bytes"));
	EXPECT(hipGraphDebugDotPrint(graph, "/dev/full", 0),
	       hipErrorOperatingSystem);
	OK(hipGraphDestroy(graph));
}
END_TEST

void add_graph_shapes_tests(Suite *suite)
{
	TCase *group = add_group(suite, "shapes");

	tcase_add_loop_test(group,
			    nodes_run_after_their_ancestors_whatever_the_edits,
			    0, 6);
	tcase_add_test(group, a_refused_edit_changes_nothing);
	tcase_add_test(group, a_copy_node_is_checked_as_a_3d_copy_is);
	tcase_add_test(group, children_nest_to_a_limit);
	tcase_add_test(group, dot_shows_every_node_and_edge);
}
