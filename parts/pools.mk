# Sources and tests for pools.
src_api_libapi_la_SOURCES += \
	src/api/kfdrt_pool.h \
	src/api/memory/extents.c \
	src/api/memory/extents.h \
	src/api/mempool.c \
	src/api/mempool.h \
	src/api/prefetch_log.c \
	src/api/prefetch_log.h
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/memory/async.c \
	src/api/hip/memory/async.h \
	src/api/hip/memory/pool.c \
	src/api/hip/memory/pool.h

if HAVE_GPU_CC
check_PROGRAMS += tests/pools/native
TESTS += tests/pools/native
tests_pools_native_SOURCES = tests/pools/native.c
tests_pools_native_CPPFLAGS = $(api_test_cppflags)
tests_pools_native_LDFLAGS = $(api_test_ldflags)
tests_pools_native_LDADD = $(api_test_libs)
endif
