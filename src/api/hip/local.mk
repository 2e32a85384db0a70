# With this, <kfdrt/hip.h> is found in the tree as it is once installed.
hip_include = -I$(srcdir)/src/api/hip/include

pkginclude_HEADERS = \
	src/api/hip/include/kfdrt/hip.h \
	src/api/hip/include/kfdrt/hip_copy.h \
	src/api/hip/include/kfdrt/hip_errors.h \
	src/api/hip/include/kfdrt/hip_graph.h \
	src/api/hip/include/kfdrt/hip_kernel.h \
	src/api/hip/include/kfdrt/hip_language.h \
	src/api/hip/include/kfdrt/hip_per_thread.h \
	src/api/hip/include/kfdrt/hip_pool.h \
	src/api/hip/include/kfdrt/hip_properties.h \
	src/api/hip/include/kfdrt/hip_stream.h \
	src/api/hip/include/kfdrt/hip_types.h \
	src/api/hip/include/kfdrt/hip_virtual.h

# These stand in for ROCm's headers, so they are not on the default search path.
hipincludedir = $(pkgincludedir)/hip
hipinclude_HEADERS = \
	src/api/hip/include/kfdrt/hip/hip_ext.h \
	src/api/hip/include/kfdrt/hip/hip_runtime.h \
	src/api/hip/include/kfdrt/hip/hip_runtime_api.h

pkgconfig_DATA += src/api/hip/kfdrt-hip.pc

pkglib_LTLIBRARIES += src/api/hip/libamdhip64.la
src_api_hip_libamdhip64_la_SOURCES = \
	src/api/hip/abi.c \
	src/api/hip/common/batch.c \
	src/api/hip/common/batch.h \
	src/api/hip/common/error.c \
	src/api/hip/common/error.h \
	src/api/hip/common/handle.c \
	src/api/hip/common/handle.h \
	src/api/hip/common/log.c \
	src/api/hip/common/names.c \
	src/api/hip/common/thread.c \
	src/api/hip/common/thread.h \
	src/api/hip/copy/batch.c \
	src/api/hip/copy/batch3d.c \
	src/api/hip/copy/box.c \
	src/api/hip/copy/box.h \
	src/api/hip/copy/copy.c \
	src/api/hip/copy/copy.h \
	src/api/hip/copy/copy3d.c \
	src/api/hip/copy/driver.c \
	src/api/hip/copy/fill.c \
	src/api/hip/copy/owners.c \
	src/api/hip/copy/owners.h \
	src/api/hip/copy/transfer.c \
	src/api/hip/copy/transfer.h \
	src/api/hip/dag/action.c \
	src/api/hip/dag/action.h \
	src/api/hip/dag/dag.c \
	src/api/hip/dag/dag.h \
	src/api/hip/dag/list.c \
	src/api/hip/dag/list.h \
	src/api/hip/dag/memory.c \
	src/api/hip/dag/memory.h \
	src/api/hip/dag/memory_block.h \
	src/api/hip/dag/memory_launch.c \
	src/api/hip/dag/user_object.c \
	src/api/hip/dag/user_object.h \
	src/api/hip/device/choose.c \
	src/api/hip/device/context.c \
	src/api/hip/device/device.c \
	src/api/hip/device/device.h \
	src/api/hip/device/link.c \
	src/api/hip/device/properties.c \
	src/api/hip/graph/capture.c \
	src/api/hip/graph/copy_nodes.c \
	src/api/hip/graph/dot.c \
	src/api/hip/graph/exec.c \
	src/api/hip/graph/exec.h \
	src/api/hip/graph/exec_build.c \
	src/api/hip/graph/exec_launch.c \
	src/api/hip/graph/graph.c \
	src/api/hip/graph/kernel_nodes.c \
	src/api/hip/graph/memory_usage.c \
	src/api/hip/graph/nodes.c \
	src/api/hip/graph/place.c \
	src/api/hip/graph/place.h \
	src/api/hip/graph/update.c \
	src/api/hip/graph/update.h \
	src/api/hip/loader/hiprtc.c \
	src/api/hip/loader/lookup.c \
	src/api/hip/loader/self.h \
	src/api/hip/loader/unsupported.c \
	src/api/hip/loader/unsupported.def \
	src/api/hip/memory/advice.c \
	src/api/hip/memory/alloc.c \
	src/api/hip/memory/alloc.h \
	src/api/hip/memory/array.c \
	src/api/hip/memory/array.h \
	src/api/hip/memory/async.c \
	src/api/hip/memory/async.h \
	src/api/hip/memory/ipc.c \
	src/api/hip/memory/pointer.c \
	src/api/hip/memory/pointer.h \
	src/api/hip/memory/pool.c \
	src/api/hip/memory/pool.h \
	src/api/hip/memory/pool_sharing.c \
	src/api/hip/memory/prefetch.c \
	src/api/hip/memory/tag.h \
	src/api/hip/memory/value.c \
	src/api/hip/memory/virtual.c \
	src/api/hip/module/attribute.c \
	src/api/hip/module/attribute.h \
	src/api/hip/module/configure.c \
	src/api/hip/module/function.c \
	src/api/hip/module/function.h \
	src/api/hip/module/half.c \
	src/api/hip/module/hooks.h \
	src/api/hip/module/launch.c \
	src/api/hip/module/launch.h \
	src/api/hip/module/launch_ext.c \
	src/api/hip/module/launch_multi.c \
	src/api/hip/module/library.c \
	src/api/hip/module/limit.c \
	src/api/hip/module/managed.c \
	src/api/hip/module/managed.h \
	src/api/hip/module/module.c \
	src/api/hip/module/module.h \
	src/api/hip/module/occupancy.c \
	src/api/hip/module/registry.c \
	src/api/hip/module/registry.h \
	src/api/hip/module/symbol.c \
	src/api/hip/per_thread.c \
	src/api/hip/reset.c \
	src/api/hip/stream/attributes.c \
	src/api/hip/stream/callback.c \
	src/api/hip/stream/capture.c \
	src/api/hip/stream/capture.h \
	src/api/hip/stream/capture_rules.c \
	src/api/hip/stream/config.c \
	src/api/hip/stream/event.c \
	src/api/hip/stream/event.h \
	src/api/hip/stream/record.c \
	src/api/hip/stream/record.h \
	src/api/hip/stream/session.h \
	src/api/hip/stream/stream.c \
	src/api/hip/stream/stream.h
# Of libkfdrt, the public header is all that this library can see.
src_api_hip_libamdhip64_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src/api \
	$(hip_include)
src_api_hip_libamdhip64_la_CFLAGS = $(lib_cflags) -fno-plt \
	-fno-semantic-interposition
src_api_hip_libamdhip64_la_LIBADD = src/libkfdrt.la
# nodelete: a thread that ends after dlclose() still runs our destructor.
src_api_hip_libamdhip64_la_LDFLAGS = -shared -no-undefined -version-info 7 \
	-Wl,--version-script=$(srcdir)/src/api/hip/libamdhip64.map \
	-Wl,-Bsymbolic-functions -Wl,-z,nodelete -Wl,-rpath='$$ORIGIN/..'
EXTRA_src_api_hip_libamdhip64_la_DEPENDENCIES = src/api/hip/libamdhip64.map
EXTRA_DIST += src/api/hip/libamdhip64.map

# libtool links it again at installation, against the installed libkfdrt. The
# variable keeps Automake from taking this for a replacement of its rule.
install_private_libraries = install-pkglibLTLIBRARIES
$(install_private_libraries): install-libLTLIBRARIES

# libtool cannot give one library two major versions, so ROCm 6's is made by
# hand. In the build tree, links beside it make its folder like the installed one.
hip_folder = src/api/hip/lib
hip6_sources = src/api/hip/rocm6/behaviour.c src/api/hip/rocm6/stubs.s
hipexecdir = $(pkglibdir)
hipexec_SCRIPTS = $(hip_folder)/libamdhip64.so.6
EXTRA_DIST += $(hip6_sources)
CLEANFILES += $(hip_folder)/*

$(hip_folder)/libamdhip64.so.6: $(hip6_sources) src/api/hip/libamdhip64.la
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	ln -sf ../.libs/libamdhip64.so ../.libs/libamdhip64.so.7 $(@D) && \
	sed -n '/kfdrt/!s/^\t\(\w*\);/stub \1/p' \
		$(srcdir)/src/api/hip/libamdhip64.map >$(@D)/names.s && \
	$(CC) $(src_api_hip_libamdhip64_la_CPPFLAGS) $(CPPFLAGS) $(lib_cflags) \
		$(CFLAGS) $(LDFLAGS) -fPIC -shared -I$(@D) \
		$(filter %.c %.s,$^) $(@D)/libamdhip64.so.7 -o $@ \
		-Wl,--version-script=$(srcdir)/src/api/hip/libamdhip64.map \
		-Wl,--undefined-version -Wl,-soname,$(@F) -Wl,-z,nodelete \
		-Wl,-rpath,'$$ORIGIN' -ldl
