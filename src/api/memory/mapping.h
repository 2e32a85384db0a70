/*
 * A backing at reserved addresses. It is an allocation whose buffer object is
 * KFD's import of the backing, so KFD maps it on peers, flushes TLBs and brings
 * it back after an eviction. KFD can only map all of a buffer, for writing. The
 * rest is done through the render node, which serves the backing's own GPU.
 */
#ifndef KFDRT_API_MEMORY_MAPPING_H
#define KFDRT_API_MEMORY_MAPPING_H

#include "api/memory/backing.h"

struct kfdrt_mapping {
	struct kfdrt_allocation *allocation;
	struct kfdrt_store *store;
	uint64_t offset;
	/* What the user has allowed: bit i is GPU i. */
	uint64_t readers, writers;
	enum kfdrt_access host;
	/* What the render node has been told to allow. */
	enum kfdrt_access by_gem;
};

/* It guards all reservations, backings and mappings. */
void kfdrt_virtual_lock(void);
void kfdrt_virtual_unlock(void);

/* Map it on a GPU that has no access, for a copy. This takes the lock. */
int kfdrt_mapping_reach(struct kfdrt_mapping *mapping, struct kfdrt_gpu *gpu);

/* Hold the lock for the rest. */

int kfdrt_mapping_create(struct kfdrt_store *store, uint64_t address,
			 uint64_t size, uint64_t offset);

/* -EINVAL unless a mapping holds @address. */
int kfdrt_mapping_find(uint64_t address, struct kfdrt_mapping **mapping);

enum kfdrt_access kfdrt_mapping_access(const struct kfdrt_mapping *mapping,
				       int location);

/* Whether the change takes a mapping away, if only for a moment. No work may
 * touch it during such a change. */
bool kfdrt_mapping_change_unmaps(const struct kfdrt_mapping *mapping,
				 int location, enum kfdrt_access access);
int kfdrt_mapping_set_access(struct kfdrt_mapping *mapping, int location,
			     enum kfdrt_access access);

/* Take all access away. No work may touch it. */
int kfdrt_mapping_withdraw(struct kfdrt_mapping *mapping);

/* Free one that has been withdrawn. Its allocation is the caller's to release.
 */
void kfdrt_mapping_free(struct kfdrt_mapping *mapping);

#endif
