/*
 * A region with what stands behind it, and the steps of its life:
 *
 *   new -> backed -> entered -> shown -> hidden -> destroyed
 *
 * A registration is entered before it is backed, to claim its bytes. Lookups
 * find only a record that is shown. Thread-safe.
 */
#ifndef KFDRT_API_MEMORY_RECORD_H
#define KFDRT_API_MEMORY_RECORD_H

#include "api/memory/pieces.h"
#include "api/memory/region.h"
#include "kfd/bo.h"

struct kfdrt_record {
	struct kfdrt_region region;
	uint64_t id;
	uint32_t flags; /* the caller's */
	int device; /* that it was allocated on, or KFDRT_NOWHERE */
	bool code; /* it belongs to a module */
	bool entered;
	uint64_t charged; /* against the option memory_limit */

	/* Whichever of these it has are released with it. */
	struct kfdrt_bo *object; /* its own, or else its slab's */
	struct kfdrt_slab *slab;
	uint32_t block; /* in the slab */
	struct kfdrt_space *pages; /* anonymous memory */
	struct kfdrt_hold hold;
	struct kfdrt_lazy *lazy;
	struct kfdrt_notes *notes;

	LIST_ENTRY(kfdrt_record) link;
};

static inline struct kfdrt_record *
kfdrt_record_of(const struct kfdrt_region *region)
{
	return (struct kfdrt_record *)region;
}

int kfdrt_record_new(enum kfdrt_memory_kind kind, uint32_t flags,
		     struct kfdrt_record **record);

/* Count @bytes against the option memory_limit, until it is destroyed. */
int kfdrt_record_charge(struct kfdrt_record *record, uint64_t bytes);
uint64_t kfdrt_charged_bytes(void);

/* Claim a range of the address map. -EEXIST: another record has part of it. */
int kfdrt_record_enter(struct kfdrt_record *record, uint64_t start,
		       uint64_t size);

/* Hold a share of the GPUs' lock from choosing @mapped until this returns. */
void kfdrt_record_show(struct kfdrt_record *record, uint64_t mapped);

/*
 * Hide the record that starts at @address, wait for the work that can touch it,
 * and destroy it. @accept, under the lock, may refuse the record or its
 * absence.
 */
int kfdrt_record_retire(uint64_t address,
			int (*accept)(const struct kfdrt_record *record,
				      uint64_t address));

/* For a record at any step that no work can touch. */
void kfdrt_record_destroy(struct kfdrt_record *record);

/* While this is held no record is hidden, so those that are found stay whole.
 * Nothing slow is done under it. */
void kfdrt_records_lock(void);
void kfdrt_records_unlock(void);

/* Visit the entered records until one fails. Hold that lock, or the GPUs' lock
 * alone. */
int kfdrt_each_record(int (*visit)(struct kfdrt_record *record, void *context),
		      void *context);

/* What is remembered of a record after it is destroyed. */
struct kfdrt_freed {
	uint64_t start, end;
	uint64_t time_ns;
	uint8_t kind;
};

/* The latest of the recently freed that meets [start, end). Hold the lock. */
const struct kfdrt_freed *kfdrt_find_freed(uint64_t start, uint64_t end);

void kfdrt_records_close(void);
void kfdrt_records_after_fork(void);

/* "device", "pinned", and so on. */
const char *kfdrt_kind_name(enum kfdrt_memory_kind kind);

#endif
