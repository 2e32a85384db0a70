/* What the tests of HIP's graphs share. */
#ifndef KFDRT_TESTS_HIP_GRAPHS_SUITE_H
#define KFDRT_TESTS_HIP_GRAPHS_SUITE_H

#include "hip/support.h"

#define SIZE 4096
#define RELAXED hipStreamCaptureModeRelaxed

hipGraph_t new_graph(void);
hipGraph_t end_capture(void);
hipGraphExec_t instantiate(hipGraph_t graph);

/* Instantiate @graph and destroy it. */
hipGraphExec_t consume(hipGraph_t graph);

/* Launch on the test's stream and wait. The second consumes @graph. */
void run(hipGraphExec_t exec);
void run_once(hipGraph_t graph);

/* A fill of one word, and a node for it that follows *@after, if not NULL. */
hipMemsetParams word(void *dst, unsigned int value);
hipGraphNode_t add_word(hipGraph_t graph, const hipGraphNode_t *after,
			void *dst, unsigned int value);

/* Zeroed pinned memory. */
unsigned int *words(size_t count);

void add_graph_shapes_tests(Suite *suite);
void add_graph_capture_tests(Suite *suite);
void add_graph_launches_tests(Suite *suite);
void add_graph_memory_tests(Suite *suite);

#endif
