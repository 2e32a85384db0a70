check_PROGRAMS += tests/sim/kernel/test_kernel
TESTS += tests/sim/kernel/test_kernel tests/sim/kernel/launcher.sh
TESTS += tests/sim/kernel/topology.sh
EXTRA_DIST += tests/sim/kernel/launcher.sh tests/sim/kernel/topology.sh
tests_sim_kernel_test_kernel_SOURCES = \
	tests/sim/kernel/boards.c \
	tests/sim/kernel/dmabuf.c \
	tests/sim/kernel/doorbells.c \
	tests/sim/kernel/events.c \
	tests/sim/kernel/main.c \
	tests/sim/kernel/memory.c \
	tests/sim/kernel/queues.c \
	tests/sim/kernel/raw.c \
	tests/sim/kernel/raw.h \
	tests/sim/kernel/render.c \
	tests/sim/kernel/setup.c \
	tests/sim/kernel/svm.c
tests_sim_kernel_test_kernel_CPPFLAGS = $(suite_cppflags) \
	-I$(srcdir)/tools/sim -I$(srcdir)/tools/sim/include $(DRM_CFLAGS)
tests_sim_kernel_test_kernel_LDFLAGS = $(suite_ldflags)
tests_sim_kernel_test_kernel_LDADD = $(suite_libs) $(DRM_LIBS) -ldrm
