/* The machine as QEMU's command line, and the kernel's. */
#ifndef KFDRT_VM_QEMU_H
#define KFDRT_VM_QEMU_H

#include "vm/cache.h"

/* The descriptors that QEMU inherits. */
struct qemu_files {
	int initramfs;
	int channel;
	int console;
	const int *packages; /* The file of each one's socket. */
};

/* Become QEMU. */
_Noreturn void qemu_exec(const struct vm_options *options,
			 const struct parts *parts,
			 const struct qemu_files *files);

#endif
