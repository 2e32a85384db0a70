hip_suite_cppflags = $(suite_cppflags) -I$(srcdir)/src -I$(srcdir)/src/api \
	$(hip_include)

check_PROGRAMS += tests/hip/abi
TESTS += tests/hip/abi

tests_hip_abi_SOURCES = \
	tests/hip/advice.c \
	tests/hip/batch.c \
	tests/hip/batch3d.c \
	tests/hip/capture.c \
	tests/hip/copy.c \
	tests/hip/copy_order.c \
	tests/hip/device.c \
	tests/hip/faults.c \
	tests/hip/fill.c \
	tests/hip/imports.c \
	tests/hip/kernel.c \
	tests/hip/main.c \
	tests/hip/memory.c \
	tests/hip/prefetch.c \
	tests/hip/ranges.c \
	tests/hip/stream.c \
	tests/hip/support.c tests/hip/support.h
tests_hip_abi_CPPFLAGS = $(hip_suite_cppflags)
tests_hip_abi_LDADD = src/api/hip/libamdhip64.la src/libkfdrt.la $(suite_libs)
tests_hip_abi_LDFLAGS = $(suite_ldflags)

check_PROGRAMS += tests/hip/graph
TESTS += tests/hip/graph
tests_hip_graph_SOURCES = \
	tests/hip/graphs/capture.c \
	tests/hip/graphs/launches.c \
	tests/hip/graphs/memory.c \
	tests/hip/graphs/shapes.c \
	tests/hip/graphs/suite.c tests/hip/graphs/suite.h \
	tests/hip/support.c
tests_hip_graph_CPPFLAGS = $(tests_hip_abi_CPPFLAGS)
tests_hip_graph_LDADD = $(tests_hip_abi_LDADD)
tests_hip_graph_LDFLAGS = $(suite_ldflags)

check_PROGRAMS += tests/hip/contexts
TESTS += tests/hip/contexts
tests_hip_contexts_SOURCES = tests/hip/contexts.c tests/hip/support.c
tests_hip_contexts_CPPFLAGS = $(hip_suite_cppflags)
tests_hip_contexts_LDADD = $(tests_hip_abi_LDADD)
tests_hip_contexts_LDFLAGS = $(suite_ldflags)

if HAVE_GPU_CC
check_PROGRAMS += tests/hip/heap
TESTS += tests/hip/heap
tests_hip_heap_SOURCES = tests/hip/heap.c tests/api/heap.c
tests_hip_heap_CPPFLAGS = $(hip_suite_cppflags)
tests_hip_heap_LDADD = $(src_api_hip_libamdhip64_la_OBJECTS) src/libkfdrt.la \
	$(suite_libs)
tests_hip_heap_LDFLAGS = $(api_test_ldflags)
EXTRA_tests_hip_heap_DEPENDENCIES = src/api/hip/libamdhip64.la
endif

# One HIP source gives three programs and two images for hipModuleLoad(). The
# programs name libamdhip64 alone, which has to find libkfdrt by itself.
hip_source = $(srcdir)/tests/hip/program.hip
hip_compile = $(MKDIR_P) tests/hip && $(GPU_CC) $(HIP_FLAGS) -O2 -fPIC \
	-fno-exceptions $(WARN_CFLAGS) -Wno-missing-prototypes \
	$(hip_include) $(hip_source) -o $@
hip_link = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $@.o \
	-Lsrc/api/hip/.libs -Wl,-rpath,$(abs_builddir)/src/api/hip/.libs \
	-lamdhip64
hip_programs = tests/hip/plain tests/hip/per-thread tests/hip/compressed
hip_objects = $(hip_programs:=.o)
hip_images = tests/hip/program.bundle tests/hip/program.hsaco

$(hip_objects) $(hip_images): $(hip_source) $(pkginclude_HEADERS)
tests/hip/plain.o:
	$(AM_V_GEN)$(hip_compile) -c
tests/hip/per-thread.o:
	$(AM_V_GEN)$(hip_compile) -c -fgpu-default-stream=per-thread
tests/hip/compressed.o:
	$(AM_V_GEN)$(hip_compile) -c --offload-compress
tests/hip/program.bundle:
	$(AM_V_GEN)$(hip_compile) --cuda-device-only
tests/hip/program.hsaco:
	$(AM_V_GEN)$(hip_compile) --cuda-device-only --no-gpu-bundle-output
$(hip_programs): %: %.o src/api/hip/libamdhip64.la
	$(AM_V_GEN)$(hip_link)

if HAVE_HIP_CC
tests_hip_abi_CPPFLAGS += -DHAVE_HIP_CC
check_DATA += tests/hip/plain tests/hip/per-thread $(hip_images)
endif
if HAVE_HIP_COMPRESSION
tests_hip_abi_CPPFLAGS += -DHAVE_HIP_COMPRESSION
check_DATA += tests/hip/compressed
endif

EXTRA_DIST += tests/hip/program.hip
CLEANFILES += $(hip_programs) $(hip_objects) $(hip_images)
