# Sources and tests for streams.
src_api_libapi_la_SOURCES += src/api/stream/reuse.c src/api/stream/reuse.h
include_HEADERS += src/api/kfdrt_streams.h
src_queues_libqueues_la_SOURCES += src/queues/class.c
src_api_libapi_la_SOURCES += src/api/stream/event.h
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/common/log.c \
	src/api/hip/common/names.c \
	src/api/hip/device/choose.c \
	src/api/hip/device/context.c \
	src/api/hip/device/link.c \
	src/api/hip/stream/attributes.c \
	src/api/hip/stream/config.c \
	src/api/hip/stream/event.h

check_PROGRAMS += tests/hip/contexts
TESTS += tests/hip/contexts
tests_hip_contexts_SOURCES = tests/hip/contexts.c tests/hip/support.c
tests_hip_contexts_CPPFLAGS = $(hip_suite_cppflags)
tests_hip_contexts_LDADD = $(tests_hip_abi_LDADD)
tests_hip_contexts_LDFLAGS = $(suite_ldflags)

if HAVE_GPU_CC
check_PROGRAMS += tests/queues/classes
TESTS += tests/queues/classes
tests_queues_classes_CPPFLAGS = $(api_test_cppflags)
tests_queues_classes_LDFLAGS = $(suite_ldflags) -static
tests_queues_classes_LDADD = $(api_test_libs)
endif
