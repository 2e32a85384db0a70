kfd_test_cppflags = $(suite_cppflags) -I$(srcdir)/src
kfd_test_libs = src/kfd/libkfd.la src/base/libbase.la $(suite_libs)

check_LTLIBRARIES += tests/kfd/libmachine.la
tests_kfd_libmachine_la_SOURCES = tests/kfd/machine.c tests/kfd/machine.h
tests_kfd_libmachine_la_CPPFLAGS = $(kfd_test_cppflags)

check_PROGRAMS += tests/kfd/abi tests/kfd/topology tests/kfd/layer
TESTS += tests/kfd/abi tests/kfd/topology tests/kfd/layer

# Without Debian's package of the Linux 6.12 headers, this suite is skipped.
linux_uapi = $(lastword $(wildcard \
	/usr/src/linux-headers-6.12*-common/include/uapi))
tests_kfd_abi_SOURCES = tests/kfd/abi.c
tests_kfd_abi_CPPFLAGS = $(kfd_test_cppflags) $(if $(linux_uapi),\
	-DHAVE_LINUX_HEADERS -idirafter $(linux_uapi) -idirafter $(linux_uapi)/..)
tests_kfd_abi_LDFLAGS = $(suite_ldflags)
tests_kfd_abi_LDADD = $(suite_libs)

EXTRA_DIST += tests/kfd/mi300a.properties
tests_kfd_topology_SOURCES = tests/kfd/topology.c \
	tests/kfd/fuzz_topology.c tests/kfd/fuzz_topology.h
tests_kfd_topology_CPPFLAGS = $(kfd_test_cppflags)
tests_kfd_topology_LDFLAGS = $(suite_ldflags)
tests_kfd_topology_LDADD = $(kfd_test_libs)

tests_kfd_layer_SOURCES = tests/kfd/layer.c tests/kfd/suites.h \
	tests/kfd/log.c tests/kfd/queues.c tests/kfd/startup.c
tests_kfd_layer_CPPFLAGS = $(kfd_test_cppflags)
tests_kfd_layer_LDFLAGS = $(suite_ldflags)
tests_kfd_layer_LDADD = tests/kfd/libmachine.la $(kfd_test_libs)

# The check of the lock order is compiled in, so that every build tests it.
check_PROGRAMS += tests/kfd/locks
TESTS += tests/kfd/locks
tests_kfd_locks_SOURCES = tests/kfd/locks.c src/base/error.c src/base/fork.c \
	src/base/lock.c
tests_kfd_locks_CPPFLAGS = $(kfd_test_cppflags) -DKFDRT_DEBUG
tests_kfd_locks_LDFLAGS = $(suite_ldflags)
tests_kfd_locks_LDADD = $(suite_libs)

# Needs clang's sanitizer runtimes (Debian: libclang-rt-19-dev).
CLEANFILES += tests/kfd/fuzz_topology
tests/kfd/fuzz_topology: tests/kfd/fuzz_topology.c src/kfd/topology.c \
		src/kfd/visible.c src/base/error.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(GPU_CC) -g -O1 \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(kfd_test_cppflags) $^ -o $@

.PHONY: fuzz-topology
fuzz-topology: tests/kfd/fuzz_topology tests/kfd/mi300a.properties
	corpus=$$(mktemp -d) && cp $(word 2,$^) "$$corpus" && \
	$< -max_total_time=$(or $(FUZZ_SECONDS),60) -timeout=5 "$$corpus"; \
	status=$$?; rm -rf "$$corpus"; exit $$status
