/*
 * A mapping puts a backing at reserved addresses. It is an allocation whose
 * buffer object is KFD's import of the backing, so KFD maps it on peers,
 * flushes TLBs and restores it after an eviction.
 *
 * KFD can map only a whole buffer, and only writable. Partial and read-only
 * mappings go through the render node, which can do them only for the backing's
 * own GPU.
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

/* This lock guards all reservations, backings and mappings. */
void kfdrt_virtual_lock(void);
void kfdrt_virtual_unlock(void);

/* Map it on a GPU that the user has not given access, because a copy has to run
 * there. This takes the lock. */
int kfdrt_mapping_reach(struct kfdrt_mapping *mapping, struct kfdrt_gpu *gpu);

/* Hold the lock for the rest. */

int kfdrt_mapping_create(struct kfdrt_store *store, uint64_t address,
			 uint64_t size, uint64_t offset);

/* Find the mapping that holds @address. Return: -EINVAL if there is none. */
int kfdrt_mapping_find(uint64_t address, struct kfdrt_mapping **mapping);

enum kfdrt_access kfdrt_mapping_access(const struct kfdrt_mapping *mapping,
				       int location);

/* Whether this change of access removes page-table entries, even for a moment.
 * No work may touch the mapping during such a change. */
bool kfdrt_mapping_change_unmaps(const struct kfdrt_mapping *mapping,
				 int location, enum kfdrt_access access);
int kfdrt_mapping_set_access(struct kfdrt_mapping *mapping, int location,
			     enum kfdrt_access access);

/* Take all access away. No work may touch it. */
int kfdrt_mapping_withdraw(struct kfdrt_mapping *mapping);

/* Free a mapping that has been withdrawn. The caller releases its
 * allocation. */
void kfdrt_mapping_free(struct kfdrt_mapping *mapping);

#endif
