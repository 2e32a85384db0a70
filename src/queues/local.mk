noinst_LTLIBRARIES += src/queues/libqueues.la
src_queues_libqueues_la_SOURCES = \
	src/queues/aql.c src/queues/aql.h \
	src/queues/aql_layout.h \
	src/queues/class.c \
	src/queues/pool.c src/queues/pool.h \
	src/queues/queue.c src/queues/queue.h \
	src/queues/scratch.c src/queues/scratch.h \
	src/queues/signal.c src/queues/signal.h \
	src/queues/timeline.c src/queues/timeline.h
src_queues_libqueues_la_CPPFLAGS = $(lib_cppflags)
src_queues_libqueues_la_CFLAGS = $(lib_cflags)
