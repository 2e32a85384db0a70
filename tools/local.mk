tools_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/tools -I$(srcdir)/src \
	-I$(srcdir)/src/api $(hip_include)

noinst_LTLIBRARIES += tools/common/libcommon.la
tools_common_libcommon_la_SOURCES = \
	tools/common/child.c tools/common/child.h \
	tools/common/cli.c tools/common/cli.h \
	tools/common/json.c tools/common/json.h \
	tools/common/system.c tools/common/system.h \
	tools/common/table.c tools/common/table.h \
	tools/common/text.c tools/common/text.h
tools_common_libcommon_la_CPPFLAGS = $(tools_cppflags)

# zlib, for its CRC-32, comes with libelf.
noinst_LTLIBRARIES += tools/decode/libdecode.la
tools_decode_libdecode_la_SOURCES = \
	tools/decode/aql.c \
	tools/decode/dump.h \
	tools/decode/lookup.c \
	tools/decode/packet.c tools/decode/packet.h \
	tools/decode/parse.c \
	tools/decode/print.c \
	tools/decode/sdma.c \
	tools/decode/verdict.c tools/decode/verdict.h \
	tools/decode/write.c
tools_decode_libdecode_la_CPPFLAGS = $(tools_cppflags)
tools_decode_libdecode_la_LIBADD = -lz

# Linked with -static, which to libtool means this package's libraries only:
# the command in the build tree is then the program itself, not a shell script.
bin_PROGRAMS += kfdrt
kfdrt_SOURCES = $(sim_launcher_sources) \
	tools/cmd_info.c \
	tools/cmd_sim.c \
	tools/commands.h \
	tools/common/files.c tools/common/files.h \
	tools/common/locate.c tools/common/locate.h \
	tools/common/options.c tools/common/options.h \
	tools/decode/command.c \
	tools/doctor/code.c \
	tools/doctor/command.c \
	tools/doctor/doctor.h \
	tools/doctor/driver.c \
	tools/doctor/environment.c \
	tools/doctor/gpus.c \
	tools/doctor/health.c \
	tools/doctor/host.c \
	tools/doctor/libraries.c \
	tools/doctor/memory.c \
	tools/doctor/nodes.c \
	tools/doctor/program.c tools/doctor/program.h \
	tools/doctor/xnack.c \
	tools/health/assess.c \
	tools/health/health.c tools/health/health.h \
	tools/health/metrics.c \
	tools/health/pcie.c \
	tools/health/ras.c \
	tools/health/sensors.c \
	tools/health/topics.h \
	tools/health/xgmi.c \
	tools/main.c \
	tools/report/command.c \
	tools/report/topology.c tools/report/topology.h \
	tools/run/command.c \
	tools/selftest/climb.c tools/selftest/climb.h \
	tools/selftest/command.c \
	tools/selftest/data.c \
	tools/selftest/diagnose.c \
	tools/selftest/gate.c \
	tools/selftest/kernels.h \
	tools/selftest/ladder.c tools/selftest/ladder.h \
	tools/selftest/output.c tools/selftest/output.h \
	tools/selftest/probe.c tools/selftest/probe.h \
	tools/selftest/rungs.h \
	tools/selftest/rungs_access.c \
	tools/selftest/rungs_batch.c \
	tools/selftest/rungs_engines.c \
	tools/selftest/rungs_kv_swap.c \
	tools/selftest/rungs_memory.c \
	tools/selftest/rungs_order.c \
	tools/selftest/rungs_resident.c \
	tools/selftest/rungs_start.c
kfdrt_CPPFLAGS = $(tools_cppflags) $(sim_launcher_cppflags) \
	-DSELFTEST_HSACO='"tools/selftest/kernels.hsaco"'
kfdrt_LDFLAGS = -static
kfdrt_LDADD = tools/decode/libdecode.la tools/common/libcommon.la \
	src/libkfdrt.la -lm

# The dynamic loader opens this before any sanitizer's runtime could start.
hipexec_SCRIPTS += $(hip_folder)/libkfdrt-redirect.so
EXTRA_DIST += tools/run/redirect.c
$(hip_folder)/libkfdrt-redirect.so: tools/run/redirect.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) $(CPPFLAGS) \
		$(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all -fPIC \
		-shared $< -ldl -o $@

# The self-test's kernels are built and shipped as the library's shaders are.
# The assembler reads the code object, so the compiler's dependencies miss it.
EXTRA_DIST += tools/selftest/kernels.c
CLEANFILES += tools/selftest/kernels.hsaco
$(filter %-probe.$(OBJEXT),$(kfdrt_OBJECTS)): tools/selftest/kernels.hsaco

if HAVE_GPU_CC
tools/selftest/kernels.hsaco: tools/selftest/kernels.h
else
tools/selftest/kernels.hsaco: $(srcdir)/tools/selftest/prebuilt.hsaco
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
endif

dist-hook: dist-selftest-kernels
.PHONY: dist-selftest-kernels
dist-selftest-kernels: tools/selftest/kernels.hsaco
	cp tools/selftest/kernels.hsaco $(distdir)/tools/selftest/prebuilt.hsaco
