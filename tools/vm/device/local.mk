noinst_LTLIBRARIES += tools/vm/device/libdevice.la
tools_vm_device_libdevice_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tools/sim
tools_vm_device_libdevice_la_LIBADD = tools/sim/gpu/libgpu.la \
	tools/sim/isa/libisa.la
tools_vm_device_libdevice_la_SOURCES = \
	tools/sim/machine/board.c \
	tools/vm/device/context.h \
	tools/vm/device/device.c \
	tools/vm/device/device.h \
	tools/vm/device/discovery.c \
	tools/vm/device/engines.h \
	tools/vm/device/faults.c \
	tools/vm/device/faults.h \
	tools/vm/device/interrupts.c \
	tools/vm/device/interrupts.h \
	tools/vm/device/memory.c \
	tools/vm/device/memory.h \
	tools/vm/device/mmio.c \
	tools/vm/device/mmio.h \
	tools/vm/device/package.c \
	tools/vm/device/package.h \
	tools/vm/device/packets.h \
	tools/vm/device/page_walk.c \
	tools/vm/device/page_walk.h \
	tools/vm/device/pci.c \
	tools/vm/device/pci.h \
	tools/vm/device/pm4.c \
	tools/vm/device/process.c \
	tools/vm/device/process.h \
	tools/vm/device/registers.h \
	tools/vm/device/reset.c \
	tools/vm/device/reset.h \
	tools/vm/device/ring.c \
	tools/vm/device/ring.h \
	tools/vm/device/run_list.c \
	tools/vm/device/run_list.h \
	tools/vm/device/sdma.c \
	tools/vm/device/user_queue.c \
	tools/vm/device/user_queue.h \
	tools/vm/device/vbios.c \
	tools/vm/device/vbios.h \
	tools/vm/device/vfio_user.c \
	tools/vm/device/vfio_user.h
