lib_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src $(DRM_CFLAGS) $(ELF_CFLAGS)
lib_cflags = $(AM_CFLAGS) -fvisibility=hidden

include_HEADERS = src/api/kfdrt.h src/api/kfdrt_sdma.h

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

# Code that is off the path of every copy, launch and wait is compiled for size,
# unless CFLAGS asks for something other than -O2.
cold_code = $(addprefix src/, \
	kfd/%-gem.lo kfd/%-gpu.lo kfd/%-hwqueue.lo kfd/%-inventory.lo \
	kfd/%-sysfs.lo kfd/%-topology.lo kfd/%-visible.lo base/%-options.lo \
	api/ipc/% api/services/% api/%-virtual.lo api/memory/%-mapping.lo \
	api/device/%-profile_text.lo api/stream/%-dump.lo api/%-sdma_queue.lo \
	api/hip/%)
hot_code = $(addprefix src/api/hip/,copy/% %-launch.lo %-configure.lo \
	%-stream.lo %-event.lo %-async.lo)
$(filter-out $(hot_code),$(filter $(cold_code),$(src_base_libbase_la_OBJECTS) \
	$(src_kfd_libkfd_la_OBJECTS) $(src_api_libapi_la_OBJECTS) \
	$(src_api_hip_libamdhip64_la_OBJECTS))): CFLAGS = $(subst -O2,-Os,@CFLAGS@)
