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

# Only the code on the path of a copy, launch or wait is compiled for speed. The
# rest is compiled for size, unless CFLAGS asks for something other than -O2.
hot_in = $(foreach name,$(2),src/$(1)%-$(name).lo)
hot_code = src/api/copy/% src/api/hip/copy/% src/sdma/% \
	$(call hot_in,api/,copy launch mempool_alloc mempool_free) \
	$(call hot_in,api/cmdbuf/,arena cmdbuf dispatch) \
	$(call hot_in,api/hip/,async configure event stream) \
	$(call hot_in,api/memory/,allocation extents radix uses) \
	$(call hot_in,api/stream/,backlog call direct packets publish resident \
		run submit unrecorded) \
	$(call hot_in,base/,lock) \
	$(call hot_in,kernels/,blocks builtin kernargs table) \
	$(call hot_in,queues/,aql queue timeline)
# These run once for many MiB, between system calls.
cold_copies = $(call hot_in,api/copy/,encode_lazy encode_pinned expand)
lib_objects = $(foreach part,$(lib_parts) src/api/hip/libamdhip64.la, \
	$($(subst /,_,$(part:.la=_la_OBJECTS))))
$(filter-out $(hot_code),$(lib_objects)) \
$(filter $(cold_copies),$(lib_objects)): CFLAGS = $(subst -O2,-Os,@CFLAGS@)

# These build small structs field by field. A vector load of such fields stalls
# until they, and all earlier stores, have reached the cache.
scalar_code = $(call hot_in,api/,box configure copy launch unrecorded)
$(filter $(scalar_code),$(lib_objects)): CFLAGS += -fno-tree-slp-vectorize
