noinst_LTLIBRARIES += src/kfd/libkfd.la
src_kfd_libkfd_la_SOURCES = \
	src/kfd/abi.h \
	src/kfd/arch.h \
	src/kfd/bo.c src/kfd/bo.h \
	src/kfd/buffer.h \
	src/kfd/cause.h \
	src/kfd/dmabuf.c src/kfd/dmabuf.h \
	src/kfd/drm.c src/kfd/drm.h \
	src/kfd/events.c src/kfd/events.h \
	src/kfd/gem.c src/kfd/gem.h \
	src/kfd/gpu.c src/kfd/gpu.h \
	src/kfd/hdp.c \
	src/kfd/hwqueue.c src/kfd/hwqueue.h \
	src/kfd/inventory.c src/kfd/inventory.h \
	src/kfd/ioctl.c src/kfd/ioctl.h \
	src/kfd/numa.c src/kfd/numa.h \
	src/kfd/pages.c src/kfd/pages.h \
	src/kfd/queue_error.c src/kfd/queue_error.h \
	src/kfd/space.c src/kfd/space.h \
	src/kfd/svm.c src/kfd/svm.h \
	src/kfd/sysfs.c src/kfd/sysfs.h \
	src/kfd/topology.c src/kfd/topology.h \
	src/kfd/trap.c src/kfd/trap.h \
	src/kfd/visible.c src/kfd/visible.h \
	src/kfd/wakeup.c src/kfd/wakeup.h \
	src/kfd/xnack.c src/kfd/xnack.h
src_kfd_libkfd_la_CPPFLAGS = $(lib_cppflags)
src_kfd_libkfd_la_CFLAGS = $(lib_cflags)
src_kfd_libkfd_la_LIBADD = $(DRM_LIBS)
