kfdrt_SOURCES += tools/cmd_vm.c

# `kfdrt vm` runs this program, which keeps the GPU model out of the command.
privateexec_PROGRAMS += tools/vm/kfdrt-vm
tools_vm_kfdrt_vm_SOURCES = \
	tools/vm/cache.c tools/vm/cache.h \
	tools/vm/channel.c tools/vm/channel.h \
	tools/vm/console.c tools/vm/console.h \
	tools/vm/embedded.c tools/vm/embedded.h \
	tools/vm/firmware.c tools/vm/firmware.h \
	tools/vm/guest/agent.c tools/vm/guest/agent.h \
	tools/vm/guest/command.c tools/vm/guest/command.h \
	tools/vm/host.c tools/vm/host.h \
	tools/vm/initramfs.c tools/vm/initramfs.h \
	tools/vm/layout.h \
	tools/vm/main.c \
	tools/vm/options.c tools/vm/options.h \
	tools/vm/qemu.c tools/vm/qemu.h \
	tools/vm/run.c tools/vm/run.h \
	tools/vm/vm.c tools/vm/vm.h
tools_vm_kfdrt_vm_CPPFLAGS = $(tools_cppflags) -I$(srcdir)/tools/sim \
	-DVM_SOURCE_FOLDER='"$(srcdir)/tools/vm"'
tools_vm_kfdrt_vm_LDADD = tools/vm/device/libdevice.la \
	tools/common/libcommon.la

# The assembler reads these, so the compiler's dependencies miss them.
vm_embedded = tools/vm/prepare.sh tools/vm/guest/init.sh tools/vm/mi300a.asl
EXTRA_DIST += $(vm_embedded)
$(filter %-embedded.$(OBJEXT),$(tools_vm_kfdrt_vm_OBJECTS)): $(vm_embedded)

# `kfdrt vm --help`, and so the manual, needs it.
EXTRA_kfdrt_DEPENDENCIES = tools/vm/kfdrt-vm$(EXEEXT)

TESTS += tests/tools/vm.sh
EXTRA_DIST += tests/tools/vm.sh tests/tools/vm_prelude.sh tests/vm/launcher.sh
