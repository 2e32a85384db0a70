/* Freeing and unregistering memory: hide it, wait for its last uses, let it
 * go. */
#include "api/release.h"

#include "api/memory/allocation.h"
#include "api/stream/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef int acceptor(const struct kfdrt_allocation *allocation,
		     uint64_t address);

static int release(const void *pointer, acceptor *accept)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_allocation *allocation;
	int error;

	if (!kfdrt_open_gpus())
		return accept(NULL, (uintptr_t)pointer);
	if (kfdrt_is_shut())
		return kfdrt_fail_shut();
	error = kfdrt_allocation_hide((uintptr_t)pointer, accept, &allocation);
	if (error)
		return error;
	/* No kernel can touch lazily registered memory. */
	error = kfdrt_wait_for_users(&allocation->region.resource,
				     !allocation->lazy);
	if (error)
		kfdrt_allocation_restore(allocation);
	else
		kfdrt_allocation_release(allocation);
	return error;
}

int kfdrt_accept_free(const struct kfdrt_allocation *allocation,
		      uint64_t address)
{
	const char *problem = NULL;

	if (!allocation)
		problem =
			"it was not allocated by this process, or is already freed";
	else if (allocation->region.kind == KFDRT_MEMORY_REGISTERED)
		problem = "it is registered memory; use kfdrt_unregister()";
	else if (allocation->code)
		problem = "it belongs to a module";
	else if (allocation->region.traits & REGION_VIRTUAL)
		problem = "it is a mapping; use kfdrt_unmap()";
	else if (allocation->reopens)
		problem =
			"it is shared memory that is open more than once; use kfdrt_free()";
	else if (allocation->region.start != address &&
		 !allocation->origin.process)
		problem = "it is inside an allocation, not at its start";
	if (!problem)
		return 0;
	return kfdrt_fail(-EINVAL, "cannot free %#" PRIx64 ": %s", address,
			  problem);
}

/* Return: 1 if the free has only undone one of several opens. */
static int accept_last_free(const struct kfdrt_allocation *allocation,
			    uint64_t address)
{
	if (!allocation || !allocation->reopens)
		return kfdrt_accept_free(allocation, address);
	kfdrt_allocation_of(&allocation->region)->reopens--;
	return 1;
}

int kfdrt_free(void *pointer)
{
	int result = pointer ? release(pointer, accept_last_free) : 0;

	return result < 0 ? result : 0;
}

static int accept_registration(const struct kfdrt_allocation *allocation,
			       uint64_t address)
{
	if (!allocation || allocation->region.kind != KFDRT_MEMORY_REGISTERED)
		return kfdrt_fail(-ENOENT, "%#" PRIx64 " is not registered",
				  address);
	if (allocation->region.start != address)
		return kfdrt_fail(
			-ENOENT,
			"%#" PRIx64
			" is inside the registration that starts at %#" PRIx64,
			address, allocation->region.start);
	return 0;
}

int kfdrt_unregister(void *pointer)
{
	return pointer ? release(pointer, accept_registration)
		       : kfdrt_fail(-EINVAL, "cannot unregister NULL");
}

static int accept_any(const struct kfdrt_allocation *allocation,
		      uint64_t address)
{
	return allocation && allocation->region.start == address ? 0 : -ENOENT;
}

void kfdrt_free_code(void *pointer)
{
	release(pointer, accept_any);
}

struct search {
	uint64_t tag, mask;
	uint64_t *starts;
	size_t count, capacity;
};

static bool matches(const struct search *search, uint64_t tag)
{
	return (tag & search->mask) == search->tag;
}

static int note_match(struct kfdrt_allocation *allocation, void *context)
{
	struct search *search = context;

	if (matches(search, allocation->tag) &&
	    search->count < search->capacity)
		search->starts[search->count++] = allocation->region.start;
	return 0;
}

int kfdrt_release_tagged(uint64_t tag, uint64_t mask)
{
	KFDRT_KEEP_OPEN;
	struct search search = { tag, mask, .capacity = kfdrt_region_count() };
	char cause[KFDRT_ERROR_MAX];
	int error = 0;

	if (!tag)
		return kfdrt_fail(-EINVAL,
				  "the tag is 0, as that of all other memory");
	if (!search.capacity)
		return 0;
	search.starts = malloc(search.capacity * sizeof(*search.starts));
	if (!search.starts)
		return kfdrt_fail_memory();
	kfdrt_allocations_lock();
	kfdrt_each_allocation(note_match, &search);
	kfdrt_allocations_unlock();
	for (size_t i = 0; i < search.count; i++) {
		void *start = (void *)search.starts[i];
		/* Another thread may have released it, and another taken its
		 * place. */
		int result =
			kfdrt_pointer_tag(start, &tag) || !matches(&search, tag)
				? 0
				: release(start, accept_any);

		if (result && result != -ENOENT && !error) {
			error = result;
			snprintf(cause, sizeof(cause), "%s",
				 kfdrt_error_text());
		}
	}
	free(search.starts);
	return error ? kfdrt_fail(error, "%s", cause) : 0;
}
