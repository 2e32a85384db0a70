noinst_LTLIBRARIES += tools/sim/gpu/libgpu.la
tools_sim_gpu_libgpu_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
tools_sim_gpu_libgpu_la_SOURCES = \
	tools/sim/gpu/amd_queue.c \
	tools/sim/gpu/amd_queue.h \
	tools/sim/gpu/aql.c \
	tools/sim/gpu/aql_packet.h \
	tools/sim/gpu/cache.c \
	tools/sim/gpu/cache.h \
	tools/sim/gpu/counters.c \
	tools/sim/gpu/dispatch.c \
	tools/sim/gpu/dispatch.h \
	tools/sim/gpu/doorbell.c \
	tools/sim/gpu/doorbell.h \
	tools/sim/gpu/fiber.c \
	tools/sim/gpu/gpu.c \
	tools/sim/gpu/gpu.h \
	tools/sim/gpu/guard.c \
	tools/sim/gpu/hdp.c \
	tools/sim/gpu/hdp.h \
	tools/sim/gpu/hw.h \
	tools/sim/gpu/inject.c \
	tools/sim/gpu/lines.c \
	tools/sim/gpu/lines.h \
	tools/sim/gpu/page_table.c \
	tools/sim/gpu/page_table.h \
	tools/sim/gpu/pcie.h \
	tools/sim/gpu/pm4.c \
	tools/sim/gpu/pm4.h \
	tools/sim/gpu/queue.c \
	tools/sim/gpu/report.c \
	tools/sim/gpu/scheduler.c \
	tools/sim/gpu/sdma.c \
	tools/sim/gpu/sdma_transfer.c \
	tools/sim/gpu/sdma_transfer.h \
	tools/sim/gpu/shader_memory.c \
	tools/sim/gpu/shader_memory.h
