/* The two processes of a virtual machine: the emulated device, and QEMU. */
#ifndef KFDRT_VM_VM_H
#define KFDRT_VM_VM_H

#include "vm/cache.h"

#include <sys/types.h>

struct vm_process {
	pid_t pid; /* 0 once it has ended. */
	bool killed; /* The launcher has killed it. */
	int status; /* As from waitpid(). */
};

struct vm {
	struct vm_process device, qemu;
	int channel; /* To the guest's agent. */
	int console;
	int packages[DEVICE_MAX_PACKAGES]; /* The files of the device's sockets.
					    */
};

/* @vm must be zeroed. */
void vm_start(struct vm *vm, const struct vm_options *options,
	      const struct parts *parts);

/* Call on SIGCHLD. If the device has ended, QEMU and its channel end too. */
void vm_take_exit(struct vm *vm);

/* End both. Return: false, having said so, if either had failed. */
bool vm_stop(struct vm *vm, const struct vm_options *options);

#endif
