rig_cppflags = $(suite_cppflags) $(DRM_CFLAGS) -I$(srcdir)/tools/sim/include

check_LTLIBRARIES += tests/sim/gpu/librig.la
tests_sim_gpu_librig_la_SOURCES = tests/sim/gpu/rig.c tests/sim/gpu/rig.h \
	tests/sim/gpu/packets.c tests/sim/gpu/packets.h tests/sim/gpu/suites.h
tests_sim_gpu_librig_la_CPPFLAGS = $(rig_cppflags)

check_PROGRAMS += tests/sim/gpu/engines tests/sim/gpu/mistakes
TESTS += tests/sim/gpu/engines tests/sim/gpu/mistakes

tests_sim_gpu_engines_SOURCES = tests/sim/gpu/engines.c tests/sim/gpu/aql.c \
	tests/sim/gpu/costs.c tests/sim/gpu/sdma.c tests/sim/gpu/faults.c \
	tests/sim/gpu/doorbells.c tests/sim/gpu/traps.c
tests_sim_gpu_engines_CPPFLAGS = $(rig_cppflags)
tests_sim_gpu_engines_LDFLAGS = $(suite_ldflags)
tests_sim_gpu_engines_LDADD = tests/sim/gpu/librig.la $(suite_libs)

tests_sim_gpu_mistakes_SOURCES = tests/sim/gpu/mistakes.c \
	tests/sim/gpu/packet_mistakes.c tests/sim/gpu/ordering_mistakes.c
tests_sim_gpu_mistakes_CPPFLAGS = $(rig_cppflags)
tests_sim_gpu_mistakes_LDFLAGS = $(suite_ldflags)
tests_sim_gpu_mistakes_LDADD = tests/sim/gpu/librig.la $(suite_libs)
