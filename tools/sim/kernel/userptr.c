/* Linux: init_user_pages() and update_invalid_user_pages(). */
#include "kernel/userptr.h"

#include "kernel/user.h"

static struct span pages_of(const struct allocation *allocation)
{
	uint64_t start = allocation->user_address & ~(PAGE - 1);

	return (struct span){ start, start + allocation->size };
}

/* Linux: hmm_vma_walk_test() and hmm_vma_fault(). */
static int write_error(const struct span *pages)
{
	return user_is_accessible(pages->start, pages->end, false) ? EPERM
								   : EFAULT;
}

int userptr_take_pages(const struct allocation *allocation)
{
	struct span pages = pages_of(allocation);
	int error;

	if (!allocation->user_address)
		return refuse(EINVAL, "mmap_offset must hold the CPU address");
	error = limits_charge(0, allocation->size, ABI_ALLOC_USERPTR);
	if (error)
		return error;
	if (!user_is_mapped(pages.start, pages.end))
		error = refuse(EFAULT, "the range at %#" PRIx64 " has a hole",
			       pages.start);
	else if (spans_first(&process->views, pages.start, pages.end))
		error = refuse(EFAULT,
			       "the range at %#" PRIx64 " maps a device",
			       pages.start);
	else if (!user_is_accessible(pages.start, pages.end, true))
		error = refuse(write_error(&pages),
			       "the range at %#" PRIx64 " is not all writable, "
			       "and userptr pages are always faulted for write",
			       pages.start);
	if (error)
		limits_refund(0, allocation->size, ABI_ALLOC_USERPTR);
	return error;
}

void userptr_watch(struct allocation *allocation)
{
	int gpu = (int)allocation->device->index;
	uint64_t live, peak = stats_get(STAT_PEAK_USERPTR_BYTES, NO_GPU);

	allocation->next_userptr = process->userptrs;
	process->userptrs = allocation;
	stats_add(STAT_LIVE_USERPTR_BYTES, gpu, (int64_t)allocation->size);
	live = stats_get(STAT_LIVE_USERPTR_BYTES, NO_GPU);
	stats_set(STAT_PEAK_USERPTR_BYTES, NO_GPU, max_u64(live, peak));
}

void userptr_unwatch(struct allocation *allocation)
{
	struct allocation **link = &process->userptrs;

	while (*link != allocation)
		link = &(*link)->next_userptr;
	*link = allocation->next_userptr;
	stats_add(STAT_LIVE_USERPTR_BYTES, (int)allocation->device->index,
		  -(int64_t)allocation->size);
}

static bool meets(const struct allocation *allocation, uint64_t start,
		  uint64_t end)
{
	struct span pages = pages_of(allocation);

	return pages.start < end && start < pages.end;
}

#define EACH_USERPTR(each)                                         \
	for (struct allocation * (each) = process->userptrs; each; \
	     (each) = (each)->next_userptr)

bool userptr_meets(uint64_t start, uint64_t end)
{
	EACH_USERPTR(each)
		if (meets(each, start, end))
			return true;
	return false;
}

void userptr_invalidate(uint64_t start, uint64_t end, bool retry_lost)
{
	EACH_USERPTR(each) {
		if (!meets(each, start, end) ||
		    (each->pages_lost && !retry_lost))
			continue;
		each->invalidating = true;
		allocation_withdraw(each);
	}
}

void userptr_restore(bool lost)
{
	EACH_USERPTR(each) {
		struct span pages = pages_of(each);

		if (!each->invalidating)
			continue;
		each->invalidating = false;
		each->pages_lost =
			lost ||
			spans_first(&process->views, pages.start, pages.end) ||
			!user_is_accessible(pages.start, pages.end, true);
		allocation_enter(each);
	}
}
