# Sources and tests for virtual.
src_kfd_libkfd_la_SOURCES += src/kfd/gem.c src/kfd/gem.h
src_api_libapi_la_SOURCES += \
	src/api/ipc/channel.c src/api/ipc/channel.h \
	src/api/ipc/event.c \
	src/api/ipc/memory.c \
	src/api/kfdrt_virtual.h \
	src/api/memory/backing.c src/api/memory/backing.h \
	src/api/memory/mapping.c src/api/memory/mapping.h \
	src/api/virtual.c
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/memory/ipc.c \
	src/api/hip/memory/virtual.c
tools_sim_libkfdsim_la_SOURCES += tools/sim/kernel/gem.c tools/sim/kernel/gem.h
