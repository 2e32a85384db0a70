/* The registers and doorbells. A register is plain memory unless mmio.c names
 * it. */
#ifndef KFDRT_VM_MMIO_H
#define KFDRT_VM_MMIO_H

#include "package.h"

#define MMIO_REGISTER_BAR_SIZE (16 * MIB)

uint32_t mmio_read(struct package *package, uint32_t number);
void mmio_write(struct package *package, uint32_t number, uint32_t value);

/** @doorbell counts dwords from the start of the BAR. */
void mmio_doorbell(struct package *package, uint32_t doorbell, uint64_t value);

#endif
