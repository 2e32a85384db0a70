/*
 * An allocation or a registration. It consists of a region (its entry in the
 * address map), the memory that backs it, and the addresses that are reserved
 * for it. Thread-safe.
 *
 * It is created, backed with memory, entered in the map, shown, hidden and
 * destroyed, in that order. Lookups find it only while it is shown. A
 * registration is entered before it is backed, so that no other can claim its
 * bytes.
 */
#ifndef KFDRT_API_MEMORY_ALLOCATION_H
#define KFDRT_API_MEMORY_ALLOCATION_H

#include "api/memory/pieces.h"
#include "api/memory/region.h"
#include "api/memory/slab.h"

/* Which process has an allocation, and its id there. */
struct kfdrt_origin {
	uint64_t process, id;
};

struct kfdrt_allocation {
	struct kfdrt_region region;
	uint64_t id;
	uint64_t tag;
	uint32_t flags; /* as the caller gave them */
	int device; /* the GPU that it was made on, or KFDRT_NOWHERE */
	bool code; /* It belongs to a module. */
	bool entered;
	uint64_t charged; /* bytes counted against the option memory_limit */
	/* Its block belongs to a pool, and is not freed with it. */
	bool borrowed;
	/* Bit i is set if GPU i may read it but not write it. */
	_Atomic uint64_t read_only;

	/* Whichever of these it has are released with it. */
	struct kfdrt_block block;
	struct kfdrt_space *pages; /* anonymous memory */
	struct kfdrt_pin pin;
	struct kfdrt_lazy *lazy;
	struct kfdrt_advice_map *advice;

	/* Memory that a pool has lent goes back to it when it is released. */
	void (*give_back)(struct kfdrt_allocation *allocation);
	struct kfdrt_extent *extent;

	struct kfdrt_mapping *mapping; /* if it is REGION_VIRTUAL */

	/*
	 * The allocations' lock guards these. @key is the secret that an IPC
	 * handle must hold, and is 0 until a handle is made. Memory from
	 * another process has an @origin, and @reopens counts its opens after
	 * the first.
	 */
	uint64_t key;
	struct kfdrt_origin origin;
	size_t reopens;

	LIST_ENTRY(kfdrt_allocation) link;
};

static inline struct kfdrt_allocation *
kfdrt_allocation_of(const struct kfdrt_region *region)
{
	return (struct kfdrt_allocation *)region;
}

int kfdrt_allocation_new(enum kfdrt_memory_kind kind, uint32_t flags,
			 struct kfdrt_allocation **allocation);

/*
 * Count @bytes against the option memory_limit, in place of the *@account bytes
 * that were counted before, and update *@account. Destroying an allocation
 * gives its bytes back.
 */
int kfdrt_charge(uint64_t *account, uint64_t bytes);
uint64_t kfdrt_charged_bytes(void);

/* Enter the allocation in the address map, still hidden. Return: -EEXIST if
 * another allocation has a part of the range. */
int kfdrt_allocation_enter(struct kfdrt_allocation *allocation, uint64_t start,
			   uint64_t size);

/* Let lookups find the allocation, which is mapped on the GPUs in @mapped. Hold
 * the GPUs' lock shared from choosing @mapped until this returns. */
void kfdrt_allocation_show(struct kfdrt_allocation *allocation,
			   uint64_t mapped);

/*
 * Hide the allocation that holds @address, so that no new work can name it, and
 * make the graphs that use it stale. @accept runs under the lock, and returns
 * non-zero to refuse the allocation. It must refuse NULL, which it gets if
 * there is none.
 *
 * After a success, call kfdrt_allocation_restore() or
 * kfdrt_allocation_release().
 */
int kfdrt_allocation_hide(
	uint64_t address,
	int (*accept)(const struct kfdrt_allocation *allocation,
		      uint64_t address),
	struct kfdrt_allocation **hidden);
void kfdrt_allocation_restore(struct kfdrt_allocation *allocation);
void kfdrt_allocation_release(struct kfdrt_allocation *allocation);

/* Show an allocation that a pool is reusing, with a new id and no tag. */
void kfdrt_allocation_renew(struct kfdrt_allocation *allocation);

/*
 * Allocate device memory for a pool to hand out in parts. It starts at
 * *@address, and is not entered in the map. @flags are those of
 * kfdrt_alloc_device().
 */
int kfdrt_alloc_backing(struct kfdrt_gpu *gpu, uint64_t size, uint32_t flags,
			struct kfdrt_allocation **backing, uint64_t *address);

/* Make an allocation of a part of such a @backing. It is mapped on @gpus
 * besides the usual GPUs, and its release calls @give_back. */
int kfdrt_alloc_part(const struct kfdrt_allocation *backing, uint64_t address,
		     uint64_t size, uint64_t gpus, struct kfdrt_extent *extent,
		     void (*give_back)(struct kfdrt_allocation *allocation),
		     struct kfdrt_allocation **part);

/* Translate KFDRT_ALLOC_UNCACHED and KFDRT_ALLOC_COHERENT to a buffer object's
 * flags. */
static inline uint32_t kfdrt_cache_flags(uint32_t flags)
{
	return (flags & KFDRT_ALLOC_UNCACHED ? BUFFER_UNCACHED : 0) |
	       (flags & KFDRT_ALLOC_COHERENT ? BO_COHERENT : 0);
}

/* Allocate a page of pinned memory that is a buffer object of its own, so that
 * it can be exported. */
int kfdrt_alloc_page(struct kfdrt_gpu *gpu, void **pointer);

/* Make @size bytes from @offset of a dma-buf an allocation of device or pinned
 * memory. With a @size of 0 it takes them all. */
int kfdrt_alloc_import(struct kfdrt_gpu *gpu, enum kfdrt_memory_kind kind,
		       int fd, uint64_t offset, uint64_t size, void **pointer);

/* Let kfdrt_allocation_reopen() find the import at @pointer. If host memory is
 * short, it will not. */
void kfdrt_allocation_set_origin(void *pointer, struct kfdrt_origin origin);

/* Count one more open of the import from @origin. Return: its start, or
 * NULL. */
void *kfdrt_allocation_reopen(struct kfdrt_origin origin);

/* Free an allocation at any stage of its life. No work may be able to touch
 * it. */
void kfdrt_allocation_destroy(struct kfdrt_allocation *allocation);

/* The "allocations' lock". While it is held no allocation is hidden, so those
 * that are found stay valid. Do nothing slow under it. */
void kfdrt_allocations_lock(void);
void kfdrt_allocations_unlock(void);

/* Visit the entered allocations until @visit fails. Hold the allocations' lock,
 * or the GPUs' lock exclusively. */
int kfdrt_each_allocation(int (*visit)(struct kfdrt_allocation *allocation,
				       void *context),
			  void *context);

/* What is remembered of an allocation after it is destroyed. */
struct kfdrt_freed {
	uint64_t start, end;
	uint64_t time_ns;
	uint8_t kind;
};

/* Find the most recently freed allocation that overlaps [start, end), or NULL.
 * Hold the allocations' lock. */
const struct kfdrt_freed *kfdrt_find_freed(uint64_t start, uint64_t end);

/* Name a kind of memory, such as "device" or "pinned". */
const char *kfdrt_kind_name(enum kfdrt_memory_kind kind);

#endif
