# Sources and tests for virtual.
src_kfd_libkfd_la_SOURCES += src/kfd/gem.c src/kfd/gem.h
src_api_libapi_la_SOURCES += \
	src/api/ipc/channel.c src/api/ipc/channel.h \
	src/api/ipc/event.c \
	src/api/ipc/memory.c \
	src/api/kfdrt_virtual.h \
	src/api/memory/backing.c src/api/memory/backing.h \
	src/api/memory/mapping.c src/api/memory/mapping.h \
	src/api/virtual.c
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/memory/ipc.c \
	src/api/hip/memory/virtual.c
tools_sim_libkfdsim_la_SOURCES += tools/sim/kernel/gem.c tools/sim/kernel/gem.h

noinst_PROGRAMS += examples/halo_ipc
examples_halo_ipc_CPPFLAGS = -I$(srcdir)/src/api -D_GNU_SOURCE
examples_halo_ipc_LDADD = src/libkfdrt.la
examples_halo_ipc_LDFLAGS = -no-install -pthread

if HAVE_GPU_CC
check_PROGRAMS += tests/virtual/suite
TESTS += tests/virtual/suite
tests_virtual_suite_SOURCES = \
	tests/virtual/ipc.c \
	tests/virtual/mappings.c \
	tests/virtual/suite.c tests/virtual/suites.h
tests_virtual_suite_CPPFLAGS = $(api_test_cppflags)
tests_virtual_suite_LDFLAGS = $(api_test_ldflags)
tests_virtual_suite_LDADD = $(api_test_libs)
endif

check_PROGRAMS += tests/virtual/hip
TESTS += tests/virtual/hip
tests_virtual_hip_SOURCES = tests/virtual/hip.c tests/hip/support.c
tests_virtual_hip_CPPFLAGS = $(tests_hip_abi_CPPFLAGS)
tests_virtual_hip_LDADD = $(tests_hip_abi_LDADD)
tests_virtual_hip_LDFLAGS = $(suite_ldflags)
