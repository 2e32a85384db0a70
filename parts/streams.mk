# Sources and tests for streams.
src_api_libapi_la_SOURCES += src/api/stream/reuse.c src/api/stream/reuse.h
include_HEADERS += src/api/kfdrt_streams.h
src_queues_libqueues_la_SOURCES += src/queues/class.c
src_api_libapi_la_SOURCES += src/api/stream/event.h
