# Sources and tests for streams.
src_api_libapi_la_SOURCES += src/api/stream/reuse.c src/api/stream/reuse.h
