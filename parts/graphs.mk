# Sources and tests for graphs.
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/dag/action.c \
	src/api/hip/dag/action.h \
	src/api/hip/dag/dag.c \
	src/api/hip/dag/dag.h \
	src/api/hip/dag/list.c \
	src/api/hip/dag/list.h \
	src/api/hip/dag/memory.c \
	src/api/hip/dag/memory.h \
	src/api/hip/dag/user_object.c \
	src/api/hip/dag/user_object.h \
	src/api/hip/graph/capture.c \
	src/api/hip/graph/copy_nodes.c \
	src/api/hip/graph/dot.c \
	src/api/hip/graph/exec.c \
	src/api/hip/graph/exec.h \
	src/api/hip/graph/graph.c \
	src/api/hip/graph/kernel_nodes.c \
	src/api/hip/graph/nodes.c \
	src/api/hip/graph/place.c \
	src/api/hip/graph/place.h \
	src/api/hip/graph/update.c \
	src/api/hip/graph/update.h \
	src/api/hip/stream/record.c \
	src/api/hip/stream/record.h

check_PROGRAMS += tests/hip/graph
TESTS += tests/hip/graph
tests_hip_graph_SOURCES = tests/hip/graph.c tests/hip/support.c
tests_hip_graph_CPPFLAGS = $(tests_hip_abi_CPPFLAGS)
tests_hip_graph_LDADD = $(tests_hip_abi_LDADD)
tests_hip_graph_LDFLAGS = $(suite_ldflags)
