lib_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src $(DRM_CFLAGS) $(ELF_CFLAGS)
lib_cflags = $(AM_CFLAGS) -fvisibility=hidden

include_HEADERS = src/api/kfdrt.h

noinst_LTLIBRARIES += src/base/libbase.la
src_base_libbase_la_SOURCES = \
	src/base/barrier.h \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/log.c src/base/log.h \
	src/base/options.c src/base/options.h \
	src/base/size.h \
	src/base/util.h
src_base_libbase_la_CPPFLAGS = $(lib_cppflags)
src_base_libbase_la_CFLAGS = $(lib_cflags)

noinst_LTLIBRARIES += src/queues/libqueues.la
src_queues_libqueues_la_SOURCES = \
	src/queues/aql.c src/queues/aql.h \
	src/queues/aql_layout.h \
	src/queues/pool.c src/queues/pool.h \
	src/queues/queue.c src/queues/queue.h \
	src/queues/scratch.c src/queues/scratch.h \
	src/queues/signal.c src/queues/signal.h \
	src/queues/timeline.c src/queues/timeline.h
src_queues_libqueues_la_CPPFLAGS = $(lib_cppflags)
src_queues_libqueues_la_CFLAGS = $(lib_cflags)

noinst_LTLIBRARIES += src/sdma/libsdma.la
src_sdma_libsdma_la_SOURCES = \
	src/sdma/engines.c src/sdma/engines.h \
	src/sdma/packets.h \
	src/sdma/ring.c src/sdma/ring.h \
	src/sdma/split.c src/sdma/split.h
src_sdma_libsdma_la_CPPFLAGS = $(lib_cppflags)
src_sdma_libsdma_la_CFLAGS = $(lib_cflags)

noinst_LTLIBRARIES += src/api/libapi.la
src_api_libapi_la_SOURCES = \
	src/api/builtin_code.c \
	src/api/debug/dump.c src/api/debug/dump.h \
	src/api/debug/trace.c src/api/debug/trace.h \
	src/api/launch.c \
	src/api/library.c \
	src/api/module.c src/api/module.h \
	src/api/plan/batch.c \
	src/api/plan/box.c src/api/plan/box.h \
	src/api/plan/chain.c src/api/plan/chain.h \
	src/api/plan/copy.c \
	src/api/plan/emit.h \
	src/api/plan/emit_cpu.c \
	src/api/plan/emit_gpu.c \
	src/api/plan/emit_lazy.c \
	src/api/plan/emit_staged.c \
	src/api/plan/fill.c \
	src/api/plan/move.h \
	src/api/plan/pins.c src/api/plan/pins.h \
	src/api/plan/plain.c src/api/plan/plain.h \
	src/api/plan/prepared.c src/api/plan/prepared.h \
	src/api/plan/profile.c src/api/plan/profile.h \
	src/api/plan/profile_text.c \
	src/api/plan/replay.c \
	src/api/plan/request.h \
	src/api/plan/resolve.c src/api/plan/resolve.h \
	src/api/plan/route.c src/api/plan/route.h \
	src/api/plan/sdma_writer.c src/api/plan/sdma_writer.h \
	src/api/plan/single.c \
	src/api/plan/snapshot.c src/api/plan/snapshot.h \
	src/api/plan/survey.c \
	src/api/plan/warm.c \
	src/api/runtime.c src/api/runtime.h \
	src/api/stream/arena.c src/api/stream/arena.h \
	src/api/stream/backlog.c src/api/stream/backlog.h \
	src/api/stream/call.c src/api/stream/call.h \
	src/api/stream/command.h \
	src/api/stream/dispatch.c src/api/stream/dispatch.h \
	src/api/stream/event.c \
	src/api/stream/failure.c src/api/stream/failure.h \
	src/api/stream/follow.c src/api/stream/follow.h \
	src/api/stream/own_packets.c \
	src/api/stream/publish.c src/api/stream/publish.h \
	src/api/stream/stamp.c src/api/stream/stamp.h \
	src/api/stream/store.c src/api/stream/store.h \
	src/api/stream/stream.c src/api/stream/stream.h \
	src/api/stream/task.c src/api/stream/task.h \
	src/api/stream/times.c src/api/stream/times.h \
	src/api/stream/users.c \
	src/api/stream/value.c \
	src/api/stream/wait.c src/api/stream/wait.h
src_api_libapi_la_CPPFLAGS = $(lib_cppflags)
src_api_libapi_la_CFLAGS = $(lib_cflags)

lib_parts = \
	src/api/libapi.la \
	src/api/memory/libmemory.la \
	src/kernels/libkernels.la \
	src/sdma/libsdma.la \
	src/queues/libqueues.la \
	src/kfd/libkfd.la \
	src/base/libbase.la

# KFD's state for a process outlives a dlclose(), so the library has to as well.
lib_LTLIBRARIES += src/libkfdrt.la
src_libkfdrt_la_SOURCES =
src_libkfdrt_la_LIBADD = $(lib_parts)
src_libkfdrt_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libkfdrt.map
EXTRA_src_libkfdrt_la_DEPENDENCIES = src/libkfdrt.map
EXTRA_DIST += src/libkfdrt.map
