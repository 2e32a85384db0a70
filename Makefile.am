ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE
AM_CFLAGS = -std=c11 -pthread $(WARN_CFLAGS)

# Compile each file once, as position-independent code. libkfdrt.a is made of
# the same objects as the shared library.
AM_LIBTOOLFLAGS = --tag=disable-static
src_libkfdrt_la_LIBTOOLFLAGS =

# Each folder's local.mk adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
check_DATA =
BUILT_SOURCES =
CLEANFILES =
MAINTAINERCLEANFILES =
TESTS = tests/includes.sh
EXTRA_DIST = LICENSE README.md quickstart .clang-format .clang-tidy \
	shaders/.clang-format tests/lint tests/includes tests/includes.sh

# Libraries that must not be on the default search path: the HIP ABI and the
# simulator.
pkglib_LTLIBRARIES =

pkgconfig_DATA = kfdrt.pc

include src/local.mk
include src/base/local.mk
include src/kfd/local.mk
include src/queues/local.mk
include src/sdma/local.mk
include src/kernels/local.mk
include src/api/local.mk
include src/api/hip/local.mk
include shaders/local.mk
include tools/local.mk
include tools/bench/local.mk
include tools/explain/local.mk
include tools/sim/local.mk
include tools/sim/gpu/local.mk
include tools/sim/isa/local.mk
include tools/vm/device/local.mk
include tools/vm/local.mk
include examples/local.mk
include docs/local.mk
include cmake/local.mk
include packaging/local.mk
include tests/local.mk

# These hold the folders of the installation, so they are made again when
# configure has run with another prefix.
$(lib_LTLIBRARIES) $(pkglib_LTLIBRARIES) $(kfdrt_OBJECTS): config.status

# Benchmarks and other programs that neither `all` nor `check` builds.
.PHONY: extra-programs
extra-programs: $(EXTRA_PROGRAMS)

# They must build from the tarball too.
installcheck-local: extra-programs

# Programs find the libraries by pkg-config. libtool's own descriptions of them
# would only make later links depend on more.
install-exec-hook:
	rm -f "$(DESTDIR)$(libdir)/libkfdrt.la" \
		$(foreach la,$(notdir $(pkglib_LTLIBRARIES)),"$(DESTDIR)$(pkglibdir)/$(la)")

# Without those descriptions, libtool cannot uninstall the libraries.
uninstall-local: uninstall-manual
	rm -f "$(DESTDIR)$(libdir)"/libkfdrt.so* "$(DESTDIR)$(libdir)/libkfdrt.a" \
		$(foreach la,$(notdir $(pkglib_LTLIBRARIES)),"$(DESTDIR)$(pkglibdir)"/$(la:.la=.so)*)
