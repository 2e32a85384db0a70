/*
 * The address map. A region is one range of memory that the library knows.
 * Lookups take no lock. A region's struct is reused but never freed, so a stale
 * pointer to one is safe to read.
 */
#ifndef KFDRT_API_MEMORY_REGION_H
#define KFDRT_API_MEMORY_REGION_H

#include "api/kfdrt.h"
#include "api/memory/uses.h"
#include "base/util.h"
#include "kfd/gpu.h"

#include <stdatomic.h>

#define REGION_CPU 0x01 /* The CPU can dereference it. */
#define REGION_READ_ONLY 0x02 /* The GPU may only read it. */
#define REGION_LAZY 0x04 /* It is registered lazily; see lazy.h. */
/* Page faults map it, and SDMA cannot take those. */
#define REGION_FAULTS 0x08
/* It is device memory that the CPU copies at full speed. */
#define REGION_UNIFIED 0x10
/* It is from kfdrt_map(), so an operand may continue into the next mapping. */
#define REGION_VIRTUAL 0x20
/* It is such a mapping, and nobody has access to it yet. */
#define REGION_NO_ACCESS 0x40

/* The fields are atomic since a stale region may be read as it is reused. */
struct kfdrt_region {
	struct kfdrt_resource resource;
	_Atomic uint64_t start, end;
	/* Bit i is set if GPU i can touch it. This is 0 for a lazy region. */
	_Atomic uint64_t mapped;
	_Atomic uint8_t kind; /* enum kfdrt_memory_kind */
	_Atomic uint8_t traits;
	_Atomic int8_t owner; /* the GPU of device memory, else KFDRT_HOST */

	/*
	 * The low 48 bits hold the size, or 0 while the region is hidden. The
	 * bits above count the changes, so that a lookup can tell when the
	 * struct was reused. The whole word is the region's "version".
	 */
	_Atomic uint64_t visible;
};

#define REGION_SIZE_MASK (((uint64_t)1 << 48) - 1)

/*
 * The map is a radix tree over the address. A cell holds nothing, or the only
 * region that overlaps it, or, with MAP_NODE added, an array of finer cells. So
 * a lookup ends at the first level where one region has a cell to itself.
 * Arrays are not freed until the last close.
 */
typedef _Atomic uintptr_t kfdrt_map_cell;

#define MAP_NODE 1
#define MAP_ADDRESS_BITS 47
#define MAP_ROOT_SHIFT 33 /* 8 GiB */
#define MAP_HUGE_SHIFT 21
#define MAP_PAGE_SHIFT 12
#define MAP_FINE_BITS 4 /* of each level below a page, down to bytes */
#define MAP_ROOT_CELLS (1 << (MAP_ADDRESS_BITS - MAP_ROOT_SHIFT))

extern __attribute__((
	visibility("hidden"))) kfdrt_map_cell kfdrt_map_root[MAP_ROOT_CELLS];

static inline kfdrt_map_cell *kfdrt_map_cell_in(uintptr_t node,
						uint64_t address,
						unsigned int shift,
						unsigned int bits)
{
	return (kfdrt_map_cell *)(node - MAP_NODE) +
	       (address >> shift & ((1 << bits) - 1));
}

static inline uintptr_t kfdrt_map_step(uintptr_t node, uint64_t address,
				       unsigned int shift, unsigned int bits)
{
	return atomic_load_explicit(
		kfdrt_map_cell_in(node, address, shift, bits),
		memory_order_acquire);
}

/* The content of the cell for the 2 MiB that hold @address. */
static ALWAYS_INLINE uintptr_t kfdrt_map_huge(uint64_t address)
{
	uintptr_t cell =
		atomic_load_explicit(&kfdrt_map_root[address >> MAP_ROOT_SHIFT &
						     (MAP_ROOT_CELLS - 1)],
				     memory_order_acquire);

	if (likely(cell & MAP_NODE))
		cell = kfdrt_map_step(cell, address, MAP_HUGE_SHIFT,
				      MAP_ROOT_SHIFT - MAP_HUGE_SHIFT);
	return cell;
}

/* Start loading the cell that a lookup of @address is most likely to wait
 * for. */
static ALWAYS_INLINE void kfdrt_map_prefetch(uint64_t address)
{
	uintptr_t cell = kfdrt_map_huge(address);

	if (cell & MAP_NODE)
		__builtin_prefetch(
			kfdrt_map_cell_in(cell, address, MAP_PAGE_SHIFT,
					  MAP_HUGE_SHIFT - MAP_PAGE_SHIFT));
}

/* If @region, which may be stale, is in the map and holds @address, return its
 * version, which changes when it leaves. Otherwise return 0. */
static inline uint64_t kfdrt_region_version(const struct kfdrt_region *region,
					    uint64_t address)
{
	uint64_t visible = region->visible;

	return address - region->start < (visible & REGION_SIZE_MASK) &&
			       visible == region->visible
		       ? visible
		       : 0;
}

/* The only region that can hold @address, or NULL. This does not read the
 * region, so the caller has to check it. */
static ALWAYS_INLINE const struct kfdrt_region *
kfdrt_region_candidate(uint64_t address)
{
	uintptr_t cell = kfdrt_map_huge(address);

	if (cell & MAP_NODE) {
		unsigned int shift = MAP_PAGE_SHIFT;

		cell = kfdrt_map_step(cell, address, shift,
				      MAP_HUGE_SHIFT - MAP_PAGE_SHIFT);
		while (unlikely(cell & MAP_NODE) && shift) {
			shift -= MAP_FINE_BITS;
			cell = kfdrt_map_step(cell, address, shift,
					      MAP_FINE_BITS);
		}
	}
	return (const struct kfdrt_region *)cell;
}

/* The region that holds @address, or NULL. This is on every entry's path. */
static ALWAYS_INLINE const struct kfdrt_region *
kfdrt_region_find(uint64_t address)
{
	const struct kfdrt_region *region = kfdrt_region_candidate(address);

	return likely(region && kfdrt_region_version(region, address)) ? region
								       : NULL;
}

/*
 * Find the region that holds @address, or NULL, and open @user's use of it (see
 * uses.h), so that it cannot be released.
 *
 * Return: -ERESTART if it has just been hidden, and the recording must start
 * over.
 */
int kfdrt_region_use(struct kfdrt_user *user, uint64_t address,
		     const struct kfdrt_region **region);

/* Check that kfdrt_region_map() can map @region on @gpu. */
int kfdrt_region_check_reach(const struct kfdrt_region *region,
			     const struct kfdrt_gpu *gpu);

/* For a REGION_VIRTUAL region, return -EINVAL if kfdrt_set_access() lets @gpu
 * only read it. */
int kfdrt_region_check_write(const struct kfdrt_region *region,
			     const struct kfdrt_gpu *gpu);

/* Map a region on one more GPU, for a peer copy. */
int kfdrt_region_map(const struct kfdrt_region *region, struct kfdrt_gpu *gpu);

/*
 * Check that a range which starts in no region is the process's own memory,
 * rather than unmapped, freed, or running into device memory. -EINVAL if not.
 */
int kfdrt_pageable_check(uint64_t address, uint64_t size);

/* Whether any region has some of these bytes, even a hidden one. A registration
 * claims its bytes before it maps them, and until it has unmapped them. */
bool kfdrt_range_is_claimed(uint64_t start, uint64_t end);

/* Describe an address for a fault report, as in "4 bytes past a 64-byte device
 * buffer at 0x...". */
void kfdrt_describe_address(uint64_t address, char *text, size_t size);

/* Visit the regions and the library's own buffers, for a dump. */
void kfdrt_each_range(void (*visit)(void *context, uint64_t start,
				    uint64_t size, int gpu, const char *kind),
		      void *context);

/* How many regions there are. */
size_t kfdrt_region_count(void);

/* Allocate executable device memory for a module. It is a region of its own,
 * which kfdrt_free() refuses. */
int kfdrt_alloc_code(struct kfdrt_gpu *gpu, size_t size, size_t alignment,
		     void **pointer);

/* Map all host memory on a GPU that is being opened. If this fails, the next
 * open calls it again. */
int kfdrt_memory_attach(struct kfdrt_gpu *gpu);

/* Release all memory. Free the streams first. */
void kfdrt_memory_close(void);

#endif
