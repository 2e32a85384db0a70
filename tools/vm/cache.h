/* The programs and the kernel that a machine is made of. */
#ifndef KFDRT_VM_CACHE_H
#define KFDRT_VM_CACHE_H

#include "vm/options.h"

/* All are paths. */
struct parts {
	const char *qemu;
	const char *busybox;
	const char *dsdt;
	const char *kernel;
	const char
		*modules; /* A folder; they load in the order of their names. */
};

/*
 * Run prepare.sh, which fetches what is missing. Return: false if it has
 * failed, and said why.
 */
bool cache_prepare(const struct vm_options *options, struct parts *parts);

#endif
