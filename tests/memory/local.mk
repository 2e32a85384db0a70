memory_test_cppflags = $(suite_cppflags) -I$(srcdir)/src

check_PROGRAMS += tests/memory/suite
TESTS += tests/memory/suite
tests_memory_suite_SOURCES = \
	tests/memory/alloc.c \
	tests/memory/failures.c \
	tests/memory/faults.c \
	tests/memory/lazy.c \
	tests/memory/linux.c tests/memory/linux.h \
	tests/memory/managed.c \
	tests/memory/map.c \
	tests/memory/pageable.c \
	tests/memory/pinned.c \
	tests/memory/register.c \
	tests/memory/sharing.c \
	tests/memory/suite.c \
	tests/memory/suites.h
tests_memory_suite_CPPFLAGS = $(memory_test_cppflags)
# The archive has the internal symbols, and lets --wrap reach its calls.
tests_memory_suite_LDFLAGS = $(suite_ldflags) -static \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
	-Wl,--wrap=aligned_alloc,--wrap=tsearch,--wrap=mmap
tests_memory_suite_LDADD = tests/kfd/libmachine.la src/libkfdrt.la $(suite_libs)

EXTRA_DIST += tests/memory/store.c
if HAVE_GPU_CC
tests_memory_suite_CPPFLAGS += -DHAVE_GPU_CC
check_DATA += tests/memory/store.hsaco
CLEANFILES += tests/memory/store.hsaco
endif

EXTRA_PROGRAMS += tests/memory/bench
CLEANFILES += tests/memory/bench
tests_memory_bench_SOURCES = tests/memory/bench.c
tests_memory_bench_CPPFLAGS = $(memory_test_cppflags)
tests_memory_bench_LDFLAGS = $(suite_ldflags) -static
tests_memory_bench_LDADD = src/libkfdrt.la $(suite_libs)

.PHONY: bench-memory
bench-memory: tests/memory/bench kfdrt tools/sim/libkfdsim.la
	./kfdrt sim --board mi300x -- tests/memory/bench
