/*
 * An allocation or registration: a region, which is where GPUs map it, with the
 * memory that backs it and the addresses that are reserved for it. Its life is:
 *
 *   new -> backed -> entered -> shown -> hidden -> destroyed
 *
 * A registration is entered before it is backed, to claim its bytes. Lookups
 * find only an allocation that is shown. Thread-safe.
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
	uint32_t flags; /* the caller's */
	int device; /* that it was allocated on, or KFDRT_NOWHERE */
	bool code; /* it belongs to a module */
	bool entered;
	uint64_t charged; /* against the option memory_limit */
	bool borrowed; /* its block is a pool's, and stays */
	_Atomic uint64_t read_only; /* bit i: GPU i maps it, but cannot write */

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

	/* These are under the lock. A handle of it has to hold the key, which
	 * is 0 until one is made. An allocation of another process has an
	 * origin. */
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

/* Count @bytes against the option memory_limit, in place of the *@account that
 * was counted before. An allocation's account ends when it is destroyed. */
int kfdrt_charge(uint64_t *account, uint64_t bytes);
uint64_t kfdrt_charged_bytes(void);

/* Claim a range of the address map. -EEXIST: another allocation has part of it.
 */
int kfdrt_allocation_enter(struct kfdrt_allocation *allocation, uint64_t start,
			   uint64_t size);

/* Hold a share of the GPUs' lock from choosing @mapped until this returns. */
void kfdrt_allocation_show(struct kfdrt_allocation *allocation,
			   uint64_t mapped);

/*
 * Hide the allocation that holds @address, so that no new work can name it, and
 * make the graphs that use it stale. @accept, under the lock, may refuse the
 * allocation, and refuses its absence. Follow this with one of the next two.
 */
int kfdrt_allocation_hide(
	uint64_t address,
	int (*accept)(const struct kfdrt_allocation *allocation,
		      uint64_t address),
	struct kfdrt_allocation **hidden);
void kfdrt_allocation_restore(struct kfdrt_allocation *allocation);
void kfdrt_allocation_release(struct kfdrt_allocation *allocation);

/* Show again, with a new id and no tag, one that a pool has got back. */
void kfdrt_allocation_renew(struct kfdrt_allocation *allocation);

/* Device memory that is backed but not entered, for a pool to lend in parts. It
 * starts at *@address. @flags are those of kfdrt_alloc_device(). */
int kfdrt_alloc_backing(struct kfdrt_gpu *gpu, uint64_t size, uint32_t flags,
			struct kfdrt_allocation **backing, uint64_t *address);

/* Enter and show a part of that, which @gpus can touch besides the usual ones.
 */
int kfdrt_alloc_part(const struct kfdrt_allocation *backing, uint64_t address,
		     uint64_t size, uint64_t gpus, struct kfdrt_extent *extent,
		     void (*give_back)(struct kfdrt_allocation *allocation),
		     struct kfdrt_allocation **part);

/* The flags of a buffer object, for KFDRT_ALLOC_UNCACHED and _COHERENT. */
static inline uint32_t kfdrt_cache_flags(uint32_t flags)
{
	return (flags & KFDRT_ALLOC_UNCACHED ? BUFFER_UNCACHED : 0) |
	       (flags & KFDRT_ALLOC_COHERENT ? BO_COHERENT : 0);
}

/* A page of pinned memory that is a buffer object of its own. */
int kfdrt_alloc_page(struct kfdrt_gpu *gpu, void **pointer);

/* Make @size bytes from @offset of a dma-buf an allocation of device or pinned
 * memory. With a @size of 0 it takes them all. */
int kfdrt_alloc_import(struct kfdrt_gpu *gpu, enum kfdrt_memory_kind kind,
		       int fd, uint64_t offset, uint64_t size, void **pointer);

/* Let the next function find the import at @pointer, if memory allows. */
void kfdrt_allocation_set_origin(void *pointer, struct kfdrt_origin origin);

/* Count one more open of the import from @origin. Return: its start, or NULL.
 */
void *kfdrt_allocation_reopen(struct kfdrt_origin origin);

/* For an allocation at any step that no work can touch. */
void kfdrt_allocation_destroy(struct kfdrt_allocation *allocation);

/* While this is held no allocation is hidden, so those that are found stay
 * whole. Nothing slow is done under it. */
void kfdrt_allocations_lock(void);
void kfdrt_allocations_unlock(void);

/* Visit the entered allocations until one fails. Hold that lock, or the GPUs'
 * lock alone. */
int kfdrt_each_allocation(int (*visit)(struct kfdrt_allocation *allocation,
				       void *context),
			  void *context);

/* What is remembered of an allocation after it is destroyed. */
struct kfdrt_freed {
	uint64_t start, end;
	uint64_t time_ns;
	uint8_t kind;
};

/* The latest of the recently freed that meets [start, end). Hold the lock. */
const struct kfdrt_freed *kfdrt_find_freed(uint64_t start, uint64_t end);

/* "device", "pinned", and so on. */
const char *kfdrt_kind_name(enum kfdrt_memory_kind kind);

#endif
