check_PROGRAMS += tests/pools/hip
TESTS += tests/pools/hip
tests_pools_hip_SOURCES = tests/pools/hip.c tests/hip/support.c
tests_pools_hip_CPPFLAGS = $(hip_suite_cppflags)
tests_pools_hip_LDADD = src/api/hip/libamdhip64.la src/libkfdrt.la $(suite_libs)
tests_pools_hip_LDFLAGS = $(suite_ldflags)

if HAVE_GPU_CC
check_PROGRAMS += tests/pools/native
TESTS += tests/pools/native
tests_pools_native_SOURCES = tests/pools/native.c
tests_pools_native_CPPFLAGS = $(api_test_cppflags)
tests_pools_native_LDFLAGS = $(api_test_ldflags)
tests_pools_native_LDADD = $(api_test_libs)
endif
