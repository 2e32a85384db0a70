pkginclude_HEADERS = \
	src/api/hip/hip.h \
	src/api/hip/hip_errors.h \
	src/api/hip/hip_language.h \
	src/api/hip/hip_per_thread.h \
	src/api/hip/hip_properties.h \
	src/api/hip/hip_types.h

pkgconfig_DATA += src/api/hip/kfdrt-hip.pc

pkglib_LTLIBRARIES += src/api/hip/libamdhip64.la
src_api_hip_libamdhip64_la_SOURCES = \
	src/api/hip/abi.c \
	src/api/hip/advice.c \
	src/api/hip/alloc.c \
	src/api/hip/array.c \
	src/api/hip/array.h \
	src/api/hip/batch.c \
	src/api/hip/batch3d.c \
	src/api/hip/box.c \
	src/api/hip/box.h \
	src/api/hip/callback.c \
	src/api/hip/capture.c \
	src/api/hip/capture.h \
	src/api/hip/copy.c \
	src/api/hip/copy.h \
	src/api/hip/copy3d.c \
	src/api/hip/decompress.c \
	src/api/hip/device.c \
	src/api/hip/device.h \
	src/api/hip/error.c \
	src/api/hip/error.h \
	src/api/hip/event.c \
	src/api/hip/fatbin.c \
	src/api/hip/fatbin.h \
	src/api/hip/fill.c \
	src/api/hip/handle.c \
	src/api/hip/handle.h \
	src/api/hip/hooks.h \
	src/api/hip/launch.c \
	src/api/hip/ledger.c \
	src/api/hip/managed.c \
	src/api/hip/managed.h \
	src/api/hip/memory.h \
	src/api/hip/module.c \
	src/api/hip/module.h \
	src/api/hip/order.c \
	src/api/hip/pageable.c \
	src/api/hip/pageable.h \
	src/api/hip/per_thread.c \
	src/api/hip/pointer.c \
	src/api/hip/prefetch.c \
	src/api/hip/properties.c \
	src/api/hip/registry.c \
	src/api/hip/registry.h \
	src/api/hip/reset.c \
	src/api/hip/stream.c \
	src/api/hip/stream.h \
	src/api/hip/symbol.c \
	src/api/hip/thread.c \
	src/api/hip/thread.h \
	src/api/hip/unsupported.c \
	src/api/hip/value.c
# Of libkfdrt, the public header is all that this library can see.
src_api_hip_libamdhip64_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src/api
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
