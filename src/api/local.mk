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
