noinst_LTLIBRARIES += src/api/libapi.la
src_api_libapi_la_SOURCES = \
	src/api/blocks.c \
	src/api/cmdbuf/arena.c src/api/cmdbuf/arena.h \
	src/api/cmdbuf/cmdbuf.c src/api/cmdbuf/cmdbuf.h \
	src/api/cmdbuf/command.h \
	src/api/cmdbuf/dispatch.c src/api/cmdbuf/dispatch.h \
	src/api/cmdbuf/graph.c src/api/cmdbuf/graph.h \
	src/api/cmdbuf/schedule.c src/api/cmdbuf/schedule.h \
	src/api/copy.c \
	src/api/copy/batch.c \
	src/api/copy/blocks.h \
	src/api/copy/box.c src/api/copy/box.h \
	src/api/copy/chain.c src/api/copy/chain.h \
	src/api/copy/encode.h \
	src/api/copy/encode_cpu.c \
	src/api/copy/encode_gpu.c \
	src/api/copy/encode_lazy.c \
	src/api/copy/encode_pinned.c \
	src/api/copy/encode_staged.c \
	src/api/copy/expand.c \
	src/api/copy/fill.c \
	src/api/copy/linear.c src/api/copy/linear.h \
	src/api/copy/move.h \
	src/api/copy/operand.c src/api/copy/operand.h \
	src/api/copy/pageable_ranges.c src/api/copy/pageable_ranges.h \
	src/api/copy/request.h \
	src/api/copy/resolve.c src/api/copy/resolve.h \
	src/api/copy/route.h \
	src/api/copy/sdma_writer.c src/api/copy/sdma_writer.h \
	src/api/copy/snapshot.c src/api/copy/snapshot.h \
	src/api/copy/validate.c \
	src/api/copy/validate_vector.c src/api/copy/validate_vector.h \
	src/api/copy/writes.c src/api/copy/writes.h \
	src/api/device/builtin_code.c \
	src/api/device/describe.c \
	src/api/device/device.c src/api/device/device.h \
	src/api/device/handle.c src/api/device/handle.h \
	src/api/device/profile.c src/api/device/profile.h \
	src/api/device/profile_text.c \
	src/api/device/timestamp.c src/api/device/timestamp.h \
	src/api/device/trace.c src/api/device/trace.h \
	src/api/device/workers.c src/api/device/workers.h \
	src/api/graph.c \
	src/api/host_function.c \
	src/api/ipc/channel.c src/api/ipc/channel.h \
	src/api/ipc/event.c \
	src/api/ipc/memory.c \
	src/api/launch.c src/api/launch.h \
	src/api/launch_grids.c \
	src/api/library.c \
	src/api/memory/advice.c src/api/memory/advice.h \
	src/api/memory/alloc.c src/api/memory/alloc.h \
	src/api/memory/alloc_host.c \
	src/api/memory/allocation.c src/api/memory/allocation.h \
	src/api/memory/backing.c src/api/memory/backing.h \
	src/api/memory/chunks.c src/api/memory/chunks.h \
	src/api/memory/extents.c src/api/memory/extents.h \
	src/api/memory/fragments.c src/api/memory/fragments.h \
	src/api/memory/lazy.c src/api/memory/lazy.h \
	src/api/memory/managed.c src/api/memory/managed.h \
	src/api/memory/mapping.c src/api/memory/mapping.h \
	src/api/memory/peers.c src/api/memory/peers.h \
	src/api/memory/pieces.c src/api/memory/pieces.h \
	src/api/memory/query.c src/api/memory/query.h \
	src/api/memory/radix.c src/api/memory/radix.h \
	src/api/memory/region.h \
	src/api/memory/register.c \
	src/api/memory/sharing.c \
	src/api/memory/slab.c src/api/memory/slab.h \
	src/api/memory/uses.c src/api/memory/uses.h \
	src/api/mempool.c src/api/mempool.h \
	src/api/mempool_alloc.c \
	src/api/mempool_free.c \
	src/api/module.c src/api/module.h \
	src/api/occupancy.c \
	src/api/raw_packets.c \
	src/api/plan.c \
	src/api/prefetch.c \
	src/api/prefetch_log.c src/api/prefetch_log.h \
	src/api/prepared.c \
	src/api/release.c src/api/release.h \
	src/api/remapping.c src/api/remapping.h \
	src/api/runtime.c \
	src/api/sdma_queue.c \
	src/api/services/grid.c src/api/services/grid.h \
	src/api/services/heap.c src/api/services/heap.h \
	src/api/services/hostcall.c src/api/services/hostcall.h \
	src/api/services/messages.c src/api/services/messages.h \
	src/api/services/printf.c src/api/services/printf.h \
	src/api/services/upload.c src/api/services/upload.h \
	src/api/stream/backlog.c src/api/stream/backlog.h \
	src/api/stream/call.c src/api/stream/call.h \
	src/api/stream/capture.c src/api/stream/capture.h \
	src/api/stream/create.c \
	src/api/stream/direct.c src/api/stream/direct.h \
	src/api/stream/unrecorded.c \
	src/api/stream/dump.c \
	src/api/stream/event.c src/api/stream/event.h \
	src/api/stream/executor.c src/api/stream/executor.h \
	src/api/stream/failure.c \
	src/api/stream/interrupt.c src/api/stream/interrupt.h \
	src/api/stream/late_errors.c \
	src/api/stream/order.c \
	src/api/stream/packets.c src/api/stream/packets.h \
	src/api/stream/private.h \
	src/api/stream/publish.c src/api/stream/publish.h \
	src/api/stream/replay.c \
	src/api/stream/resident.c src/api/stream/resident.h \
	src/api/stream/reports.h \
	src/api/stream/reuse.c src/api/stream/reuse.h \
	src/api/stream/round_trip.c \
	src/api/stream/run.c src/api/stream/run.h \
	src/api/stream/scheduler.c src/api/stream/scheduler.h \
	src/api/stream/stream.c src/api/stream/stream.h \
	src/api/stream/submit.c \
	src/api/stream/synchronize.c \
	src/api/stream/times.c \
	src/api/stream/wait.c src/api/stream/wait.h \
	src/api/value.c \
	src/api/virtual.c \
	src/api/warm.c \
	src/api/work.h
src_api_libapi_la_CPPFLAGS = $(lib_cppflags)
src_api_libapi_la_CFLAGS = $(lib_cflags)
