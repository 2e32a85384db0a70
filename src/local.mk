lib_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src $(DRM_CFLAGS) $(ELF_CFLAGS)
lib_cflags = $(AM_CFLAGS) -fvisibility=hidden

include_HEADERS = src/api/kfdrt.h

lib_parts = \
	src/api/libapi.la \
	src/kernels/libkernels.la \
	src/sdma/libsdma.la \
	src/queues/libqueues.la \
	src/kfd/libkfd.la \
	src/base/libbase.la

# KFD's state for a process outlives a dlclose(), so the library has to as well.
lib_LTLIBRARIES += src/libkfdrt.la
src_libkfdrt_la_SOURCES =
src_libkfdrt_la_LIBADD = $(lib_parts)
src_libkfdrt_la_LDFLAGS = -version-info 1:0:1 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libkfdrt.map
EXTRA_src_libkfdrt_la_DEPENDENCIES = src/libkfdrt.map
EXTRA_DIST += src/libkfdrt.map
