/* Decoding the CPU instruction that faulted. Specific to the host's CPU. */
#ifndef KFDSIM_KERNEL_STORE_H
#define KFDSIM_KERNEL_STORE_H

#include <stdbool.h>
#include <stdint.h>

struct store {
	uint64_t value;
	unsigned size;
};

/**
 * If the instruction at a signal's @context stores 4 or 8 bytes, describe it
 * and step over it. Unlike single-stepping this never unprotects the page, so
 * no other thread's store is missed.
 */
bool store_skip(void *context, struct store *store);

#endif
