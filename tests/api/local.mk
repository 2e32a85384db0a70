# These suites use only the public header. They link the library
# statically, so that its calls of the allocator can be counted and failed.
if HAVE_GPU_CC
api_test_cppflags = $(suite_cppflags) -I$(srcdir)/src/api
api_test_ldflags = $(suite_ldflags) -static \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
	-Wl,--wrap=aligned_alloc,--wrap=strndup,--wrap=free,--wrap=pthread_create
api_test_libs = tests/api/librig.la src/libkfdrt.la $(suite_libs)

check_DATA += tests/api/kernels.hsaco
CLEANFILES += tests/api/kernels.hsaco
tests/api/kernels.hsaco: tests/api/trap_kinds.h

check_LTLIBRARIES += tests/api/librig.la
tests_api_librig_la_SOURCES = \
	tests/api/background.c tests/api/background.h \
	tests/api/heap.c tests/api/heap.h \
	tests/api/rig.c tests/api/rig.h \
	tests/api/work.c tests/api/work.h
tests_api_librig_la_CPPFLAGS = $(api_test_cppflags)

check_PROGRAMS += tests/api/suite
TESTS += tests/api/suite
tests_api_suite_SOURCES = \
	tests/api/advice.c \
	tests/api/backlog.c \
	tests/api/batches.c \
	tests/api/block_refusals.c \
	tests/api/block_scene.c tests/api/block_scene.h \
	tests/api/blocks.c \
	tests/api/boxes.c \
	tests/api/capture.c \
	tests/api/closing.c \
	tests/api/default_stream.c \
	tests/api/diagnostics.c \
	tests/api/failures.c \
	tests/api/footprint.c \
	tests/api/graph_changes.c \
	tests/api/graph_costs.c \
	tests/api/graph_refusals.c \
	tests/api/graphs.c \
	tests/api/host_copies.c \
	tests/api/late_errors.c \
	tests/api/latency.c \
	tests/api/launches.c \
	tests/api/locks.c \
	tests/api/order.c \
	tests/api/peers.c \
	tests/api/prefetches.c \
	tests/api/prepared.c \
	tests/api/refusals.c \
	tests/api/releases.c \
	tests/api/runs.c \
	tests/api/resident.c \
	tests/api/seams.c \
	tests/api/shortcuts.c \
	tests/api/sources.c \
	tests/api/spinners.c \
	tests/api/starvation.c \
	tests/api/suite.c tests/api/suites.h \
	tests/api/tags.c \
	tests/api/threads.c \
	tests/api/traps.c tests/api/trap_kinds.h \
	tests/api/unwritable.c \
	tests/api/variables.c
tests_api_suite_CPPFLAGS = $(api_test_cppflags)
tests_api_suite_LDFLAGS = $(api_test_ldflags)
tests_api_suite_LDADD = $(api_test_libs)
TESTS += tests/api/no-avx2.sh

check_PROGRAMS += tests/api/model
TESTS += tests/api/model
tests_api_model_SOURCES = tests/api/model.c tests/api/model.h \
	tests/api/model_actions.c tests/api/model_graphs.c \
	tests/api/model_memory.c tests/api/model_races.c \
	tests/api/model_steps.c tests/api/model_streams.c
tests_api_model_CPPFLAGS = $(api_test_cppflags)
tests_api_model_LDFLAGS = $(api_test_ldflags)
tests_api_model_LDADD = $(api_test_libs)

check_PROGRAMS += tests/api/sweep
TESTS += tests/api/sweep
tests_api_sweep_SOURCES = tests/api/sweep.c
tests_api_sweep_CPPFLAGS = $(api_test_cppflags)
tests_api_sweep_LDFLAGS = $(api_test_ldflags)
tests_api_sweep_LDADD = $(api_test_libs)

# `all` runs a make of its own, so nothing else may be built beside it.
check-full: all
	$(MAKE) tests/api/suite tests/api/kernels.hsaco
	TEST_FULL=1 tests/api/suite

check-seeds: all
	$(MAKE) tests/api/model tests/api/kernels.hsaco
	$(srcdir)/tests/api/hostile-seeds 1 $(or $(SEEDS),10000)
endif
.PHONY: check-full check-seeds
TESTS += tests/api/examples.sh
EXTRA_DIST += tests/api/examples.sh tests/api/kernels.c \
	tests/api/hostile-seeds tests/api/no-avx2.sh
