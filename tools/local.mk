# Linked with -static, which to libtool means this package's libraries only:
# the command in the build tree is then the program itself, not a shell script.
bin_PROGRAMS += kfdrt
kfdrt_SOURCES = tools/main.c tools/commands.h tools/cmd_sim.c \
	$(sim_launcher_sources)
kfdrt_CPPFLAGS = $(AM_CPPFLAGS) $(sim_launcher_cppflags)
kfdrt_LDFLAGS = -static
