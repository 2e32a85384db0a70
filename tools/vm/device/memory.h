/* The memory that a package reaches, by each kind of address but a process's.
 */
#ifndef KFDRT_VM_MEMORY_H
#define KFDRT_VM_MEMORY_H

#include "package.h"

/* Where VRAM appears in the kernel's own GPU addresses, those of VMID 0. */
#define FRAME_BUFFER_BASE (2048 * GIB)
/* In a hive, each package's VRAM begins this far above the one before. */
#define HIVE_SEGMENT DEVICE_MAX_VRAM

#define PTE_VALID (1ull << 0)
#define PTE_SYSTEM (1ull << 1)
#define PTE_ADDRESS 0x0000fffffffff000ull

/** Return: 0, or an errno. */
int memory_add_guest_ram(uint64_t address, uint64_t size, int file,
			 uint64_t offset);
void memory_remove_guest_ram(uint64_t address, uint64_t size);

/*
 * The next three return NULL unless all @size bytes are there and contiguous.
 * Any thread may call them.
 */

/** A bus address: the guest's RAM, any package's VRAM, or @package's doorbells.
 */
void *memory_on_bus(const struct package *package, uint64_t address,
		    uint64_t size);

/** A physical address, which is on the bus if @entry has PTE_SYSTEM. */
void *memory_physical(const struct package *package, uint64_t entry,
		      uint64_t address, uint64_t size);

/** An address of VMID 0: the frame buffer, or a page of the GART. */
void *memory_kernel(const struct package *package, uint64_t address,
		    uint64_t size);

/** Whether @host lies in the VRAM of @package. */
static inline bool memory_is_local(const struct package *package,
				   const void *host)
{
	return (uintptr_t)host - (uintptr_t)package->vram < package->vram_size;
}

/* These take addresses of VMID 0, and complain of those that lead nowhere. */
uint32_t memory_load32(struct package *package, uint64_t address);
uint64_t memory_load64(struct package *package, uint64_t address);
void memory_store32(struct package *package, uint64_t address, uint32_t value);
void memory_store64(struct package *package, uint64_t address, uint64_t value);
void memory_copy(struct package *package, uint64_t to, uint64_t from,
		 uint64_t size);
void memory_fill(struct package *package, uint64_t to, uint8_t value,
		 uint64_t size);

#endif
