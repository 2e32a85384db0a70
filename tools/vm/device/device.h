/*
 * The emulated MI300, as the launcher sees it. Each package is one PCI
 * function, which QEMU reaches through a vfio-user socket of its own.
 */
#ifndef KFDRT_VM_DEVICE_H
#define KFDRT_VM_DEVICE_H

#include "machine/board.h"

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_MIN_VRAM GIB
#define DEVICE_MAX_VRAM (512 * GIB)
#define DEVICE_MAX_PACKAGES 8

/* The IP discovery table begins this far below the end of its memory. */
#define DEVICE_DISCOVERY_SIZE (64u << 10)

struct device_options {
	const struct board *board;
	unsigned packages;
	uint64_t vram_size; /* Of each package; 0 for the board's own. */
	bool hive; /* The packages are joined by xGMI. */
	bool hostile;
	uint64_t seed;
	bool trace; /* Log each packet and interrupt on stderr. */
	/* The kernel's SDMA rings start each job this much later. */
	unsigned sdma_delay_ms;
};

/** Return: why such a machine cannot be emulated, or NULL if it can. */
const char *device_refusal(const struct device_options *options);

/**
 * Build the IP discovery table of each package in @table, which must be zeroed.
 * An APU has no VRAM to hold it, so the launcher puts it in the guest's memory.
 */
void device_discovery(const struct device_options *options,
		      uint8_t table[DEVICE_DISCOVERY_SIZE]);

/**
 * Accept one client on each of the listening sockets, one for each package,
 * and serve them until one hangs up. Call it once, in a process of its own.
 * The device reports on stderr.
 *
 * Return: an exit status, which is not 0 if the guest asked for something that
 * is not emulated.
 */
int device_serve(const struct device_options *options, const int *listeners);

#endif
