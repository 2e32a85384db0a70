TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = \
	export KFDRT_COMMAND='$(abs_builddir)/kfdrt' \
		TOP_BUILDDIR='$(abs_builddir)' TOP_SRCDIR='$(abs_srcdir)';

# The wrappers that libtool would write run a shell first, and the shell would
# run under the simulator too.
suite_ldflags = -no-install
suite_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/tests $(CHECK_CFLAGS) \
	-DTOP_BUILDDIR='"$(abs_builddir)"' -DTOP_SRCDIR='"$(abs_srcdir)"'
suite_libs = tests/libharness.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/libharness.la
tests_libharness_la_SOURCES = tests/harness/harness.c tests/harness/harness.h
tests_libharness_la_CPPFLAGS = $(suite_cppflags)

include tests/sim/kernel/local.mk
include tests/sim/gpu/local.mk
include tests/sim/isa/local.mk
include tests/kfd/local.mk
include tests/kernels/local.mk
include tests/sdma/local.mk
include tests/memory/local.mk
include tests/plan/local.mk
include tests/api/local.mk
include tests/queues/local.mk
include tests/hip/local.mk
include tests/loader/local.mk
include tests/pools/local.mk
include tests/virtual/local.mk
include tests/tools/local.mk
include tests/peers/local.mk
include tests/triton/local.mk
include tests/vm/local.mk
include tests/bench/local.mk
include tests/install/local.mk
