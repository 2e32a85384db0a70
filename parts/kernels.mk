# Sources and tests for kernels.
src_kfd_libkfd_la_SOURCES += src/kfd/wakeup.c src/kfd/wakeup.h
src_kernels_libkernels_la_SOURCES += src/kernels/needs.c

src_api_libapi_la_SOURCES += \
	src/api/kfdrt_kernels.h \
	src/api/services/grid.c src/api/services/grid.h \
	src/api/services/heap.c src/api/services/heap.h \
	src/api/services/hostcall.c src/api/services/hostcall.h \
	src/api/services/messages.c src/api/services/messages.h \
	src/api/services/printf.c src/api/services/printf.h \
	src/api/services/upload.c src/api/services/upload.h

src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/module/attribute.c \
	src/api/hip/module/attribute.h \
	src/api/hip/module/configure.c \
	src/api/hip/module/function.c \
	src/api/hip/module/function.h \
	src/api/hip/module/half.c \
	src/api/hip/module/launch.h \
	src/api/hip/module/launch_ext.c \
	src/api/hip/module/launch_multi.c \
	src/api/hip/module/library.c \
	src/api/hip/module/limit.c \
	src/api/hip/module/occupancy.c
