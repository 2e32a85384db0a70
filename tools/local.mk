tools_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/tools -I$(srcdir)/src/api

noinst_LTLIBRARIES += tools/common/libcommon.la
tools_common_libcommon_la_SOURCES = \
	tools/common/cli.c tools/common/cli.h \
	tools/common/json.c tools/common/json.h \
	tools/common/table.c tools/common/table.h \
	tools/common/text.c tools/common/text.h
tools_common_libcommon_la_CPPFLAGS = $(tools_cppflags)

# Linked with -static, which to libtool means this package's libraries only:
# the command in the build tree is then the program itself, not a shell script.
bin_PROGRAMS += kfdrt
kfdrt_SOURCES = tools/main.c tools/commands.h tools/cmd_sim.c \
	$(sim_launcher_sources)
kfdrt_CPPFLAGS = $(tools_cppflags) $(sim_launcher_cppflags)
kfdrt_LDFLAGS = -static
kfdrt_LDADD = tools/common/libcommon.la
