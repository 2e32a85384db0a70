# Where `kfdrt sim` looks for the library once both are installed.
sim_launcher_sources =
sim_launcher_cppflags = -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'

EXTRA_DIST += tools/sim/kernel/.clang-format

pkglib_LTLIBRARIES += tools/sim/libkfdsim.la
tools_sim_libkfdsim_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tools/sim \
	-I$(srcdir)/tools/sim/include $(DRM_CFLAGS)
tools_sim_libkfdsim_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
tools_sim_libkfdsim_la_LDFLAGS = -module -shared -avoid-version
tools_sim_libkfdsim_la_LIBADD = tools/sim/gpu/libgpu.la tools/sim/isa/libisa.la
tools_sim_libkfdsim_la_SOURCES = \
	tools/sim/exit_status.h \
	tools/sim/fs/devices.c \
	tools/sim/fs/handle.c \
	tools/sim/fs/handle.h \
	tools/sim/fs/health.c \
	tools/sim/fs/links.c \
	tools/sim/fs/links.h \
	tools/sim/fs/pci.c \
	tools/sim/fs/pci.h \
	tools/sim/fs/topology.c \
	tools/sim/fs/tree.h \
	tools/sim/fs/vfs.c \
	tools/sim/fs/vfs.h \
	tools/sim/include/drm/drm.h \
	tools/sim/kernel/abi.h \
	tools/sim/kernel/address_space.c \
	tools/sim/kernel/address_space.h \
	tools/sim/kernel/buffer.c \
	tools/sim/kernel/buffer.h \
	tools/sim/kernel/control.c \
	tools/sim/kernel/dmabuf.c \
	tools/sim/kernel/dmabuf.h \
	tools/sim/kernel/drm.c \
	tools/sim/kernel/drm.h \
	tools/sim/kernel/entry.h \
	tools/sim/kernel/events.c \
	tools/sim/kernel/events.h \
	tools/sim/kernel/gem.c \
	tools/sim/kernel/gem.h \
	tools/sim/kernel/ids.c \
	tools/sim/kernel/ids.h \
	tools/sim/kernel/ioctl.c \
	tools/sim/kernel/memory.c \
	tools/sim/kernel/memory.h \
	tools/sim/kernel/mmio.c \
	tools/sim/kernel/mmio.h \
	tools/sim/kernel/process.c \
	tools/sim/kernel/process.h \
	tools/sim/kernel/queues.c \
	tools/sim/kernel/queues.h \
	tools/sim/kernel/setup.c \
	tools/sim/kernel/setup.h \
	tools/sim/kernel/spans.c \
	tools/sim/kernel/spans.h \
	tools/sim/kernel/store.c \
	tools/sim/kernel/store.h \
	tools/sim/kernel/svm.c \
	tools/sim/kernel/svm.h \
	tools/sim/kernel/svm_range.c \
	tools/sim/kernel/svm_range.h \
	tools/sim/kernel/trace.c \
	tools/sim/kernel/trace.h \
	tools/sim/kernel/user.c \
	tools/sim/kernel/user.h \
	tools/sim/kernel/userptr.c \
	tools/sim/kernel/userptr.h \
	tools/sim/kernel/views.c \
	tools/sim/kernel/views.h \
	tools/sim/kfdsim.h \
	tools/sim/launch.c \
	tools/sim/libc/devices.c \
	tools/sim/libc/files.c \
	tools/sim/libc/folders.c \
	tools/sim/libc/real.h \
	tools/sim/libc/signals.c \
	tools/sim/libc/signals.h \
	tools/sim/libc/status.c \
	tools/sim/machine/board.c \
	tools/sim/machine/board.h \
	tools/sim/machine/calls.c \
	tools/sim/machine/calls.h \
	tools/sim/machine/capture.c \
	tools/sim/machine/capture.h \
	tools/sim/machine/faults.c \
	tools/sim/machine/faults.h \
	tools/sim/machine/machine.c \
	tools/sim/machine/machine.h \
	tools/sim/machine/replay.c \
	tools/sim/machine/replay.h \
	tools/sim/machine/shared.c \
	tools/sim/machine/shared.h \
	tools/sim/machine/stats.c \
	tools/sim/machine/stats.h \
	tools/sim/unsanitized.h
