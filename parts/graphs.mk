# Sources and tests for graphs.
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/graph/capture.c \
	src/api/hip/graph/unsupported.c \
	src/api/hip/stream/record.c \
	src/api/hip/stream/record.h
