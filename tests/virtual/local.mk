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
