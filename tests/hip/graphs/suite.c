#include "suite.h"

hipGraph_t new_graph(void)
{
	hipGraph_t graph;

	OK(hipGraphCreate(&graph, 0));
	return graph;
}

hipGraph_t end_capture(void)
{
	hipGraph_t graph;

	OK(hipStreamEndCapture(stream, &graph));
	return graph;
}

hipGraphExec_t instantiate(hipGraph_t graph)
{
	hipGraphExec_t exec;

	OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
	return exec;
}

hipGraphExec_t consume(hipGraph_t graph)
{
	hipGraphExec_t exec = instantiate(graph);

	OK(hipGraphDestroy(graph));
	return exec;
}

void run(hipGraphExec_t exec)
{
	OK(hipGraphLaunch(exec, stream));
	OK(hipStreamSynchronize(stream));
}

void run_once(hipGraph_t graph)
{
	hipGraphExec_t exec = consume(graph);

	run(exec);
	OK(hipGraphExecDestroy(exec));
}

hipMemsetParams word(void *dst, unsigned int value)
{
	return (hipMemsetParams){ dst, 4, 1, 0, value, 1 };
}

hipGraphNode_t add_word(hipGraph_t graph, const hipGraphNode_t *after,
			void *dst, unsigned int value)
{
	hipMemsetParams params = word(dst, value);
	hipGraphNode_t node;

	OK(hipGraphAddMemsetNode(&node, graph, after, after ? 1 : 0, &params));
	return node;
}

unsigned int *words(size_t count)
{
	return memset(buffer(PINNED, 4 * count, 0), 0, 4 * count);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("hip graphs");

	add_graph_shapes_tests(suite);
	add_graph_capture_tests(suite);
	add_graph_launches_tests(suite);
	add_graph_memory_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --xnack",
		"--board mi300x --gpus 2 --hostile 1",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
