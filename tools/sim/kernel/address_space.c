#include "kernel/address_space.h"

#include "kernel/dmabuf.h"
#include "kernel/svm.h"
#include "kernel/user.h"
#include "kernel/userptr.h"
#include "kernel/views.h"
#include "libc/real.h"

#include <sys/mman.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum effect {
	PAGES_MOVE,
	PAGES_VANISH,
	/*
	 * They were unmapped unseen, as by free(), and the range is in use
	 * again.
	 */
	PAGES_VANISHED,
};

struct change {
	uint64_t start;
	uint64_t end;
	enum effect effect;
	bool evicted;
};

/* Describe a change. A range that Linux will refuse becomes an empty one. */
static struct change describe(const void *address, size_t size,
			      enum effect effect)
{
	uint64_t start = (uint64_t)address;

	if (start % PAGE || start >= USER_ADDRESS_END ||
	    size > USER_ADDRESS_END - start)
		start = size = 0;
	return (struct change){ start, start + align_up(size, PAGE),
				.effect = effect };
}

static void begin(struct change *change)
{
	uint64_t start = change->start, end = change->end;

	if (start == end)
		return;
	change->evicted =
		userptr_meets(start, end) || (change->effect == PAGES_MOVE &&
					      svm_needs_eviction(start, end));
	if (change->evicted) {
		process_evict();
		userptr_invalidate(start, end, change->effect == PAGES_MOVE);
	}
	if (change->effect == PAGES_MOVE) {
		svm_invalidate(start, end);
	} else {
		svm_remove(start, end);
		views_remove(start, end);
	}
}

static void finish(const struct change *change)
{
	int error = errno;

	if (change->evicted) {
		userptr_restore(change->effect == PAGES_VANISHED);
		if (change->effect == PAGES_MOVE)
			svm_restore(change->start, change->end);
		process_restore();
	}
	errno = error;
}

void address_space_invalidate_all(void)
{
	struct change change = describe(NULL, USER_ADDRESS_END, PAGES_MOVE);

	begin(&change);
	finish(&change);
}

/* Linux has just handed out this range, so whatever is recorded there is old.
 */
static void forget_old(void *address, size_t size)
{
	struct change change = describe(address, size, PAGES_VANISHED);

	if (address == MAP_FAILED)
		return;
	begin(&change);
	finish(&change);
}

static void *map_plain(const struct mmap_request *request)
{
	return REAL(mmap)(request->address, request->size, request->protection,
			  request->flags, request->fd, (off_t)request->offset);
}

static void *map_locked(const struct mmap_request *request,
			const struct handle *file, bool is_view)
{
	bool replaces = request->flags & MAP_FIXED;
	struct change change = describe(
		request->address, replaces ? request->size : 0, PAGES_VANISH);
	struct view view;
	void *mapped;

	if (is_view && libc_result(view_prepare(request, file, &view)))
		return MAP_FAILED;
	begin(&change);
	mapped = is_view ? view_map(request, &view) : map_plain(request);
	finish(&change);
	if (!replaces && mapped != MAP_FAILED)
		svm_remove((uint64_t)mapped,
			   (uint64_t)mapped + align_up(request->size, PAGE));
	return mapped;
}

void *kernel_mmap(const struct mmap_request *request, const struct handle *file)
{
	bool is_view = file || (!(request->flags & MAP_ANONYMOUS) &&
				dmabuf_is(request->fd));
	void *mapped = MAP_FAILED;

	/*
	 * MAP_POPULATE can take long, so map without the lock and hold up no
	 * ioctl.
	 */
	if (!is_view && !(request->flags & MAP_FIXED)) {
		mapped = map_plain(request);
		kernel_lock();
		forget_old(mapped, request->size);
		kernel_unlock();
		return mapped;
	}
	kernel_lock();
	current = (struct call_context){ "mmap", NO_GPU };
	if (!libc_result(process_start()))
		mapped = map_locked(request, file, is_view);
	kernel_unlock();
	return mapped;
}

int kernel_munmap(void *address, size_t size)
{
	struct change change = describe(address, size, PAGES_VANISH);
	int result;

	kernel_lock();
	begin(&change);
	result = REAL(munmap)(address, size);
	finish(&change);
	kernel_unlock();
	return result;
}

int kernel_mprotect(void *address, size_t size, int protection)
{
	struct change change = describe(address, size, PAGES_MOVE);
	int result;

	kernel_lock();
	begin(&change);
	views_detach(change.start, change.end);
	result = REAL(mprotect)(address, size, protection);
	if (!result)
		views_protect(change.start, change.end, protection);
	finish(&change);
	kernel_unlock();
	return result;
}

static bool drops_pages(int advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE ||
	       advice == MADV_REMOVE || advice == MADV_PAGEOUT;
}

int kernel_madvise(void *address, size_t size, int advice)
{
	struct change change = describe(address, size, PAGES_MOVE);
	bool inheritance = advice == MADV_DONTFORK || advice == MADV_DOFORK;
	int result;

	/* A simulated machine has more memory than its host, so pages stay
	 * untouched, and Linux answers as it did before 6.1. */
	if (advice == MADV_COLLAPSE)
		return libc_result(-EINVAL);
	if (!inheritance && !drops_pages(advice))
		return REAL(madvise)(address, size, advice);
	kernel_lock();
	current = (struct call_context){ "madvise", NO_GPU };
	if (inheritance) {
		views_set_inheritance(change.start, change.end,
				      advice == MADV_DONTFORK);
		result = REAL(madvise)(address, size, advice);
	} else if (spans_first(&process->views, change.start, change.end)) {
		result = libc_result(
			refuse(EINVAL, "a device's pages cannot be dropped"));
	} else {
		begin(&change);
		result = REAL(madvise)(address, size, advice);
		finish(&change);
	}
	kernel_unlock();
	return result;
}

/*
 * Only the result of mremap() shows which pages have gone: the tail, all or
 * none.
 */
static void *remap(void *address, size_t size, size_t new_size, int flags,
		   void *new_address)
{
	struct change change = describe(address, size, PAGES_MOVE);
	uint64_t kept = change.start;
	void *moved;

	if (spans_first(&process->views, change.start, change.end)) {
		libc_result(refuse(EFAULT, "a device's mapping cannot change"));
		return MAP_FAILED;
	}
	begin(&change);
	moved = REAL(mremap)(address, size, new_size, flags, new_address);
	if (moved == address)
		kept += align_up(new_size, PAGE);
	if (moved != MAP_FAILED && kept < change.end)
		svm_remove(kept, change.end);
	finish(&change);
	if (moved != address)
		forget_old(moved, new_size);
	return moved;
}

void *kernel_mremap(void *address, size_t size, size_t new_size, int flags,
		    void *new_address)
{
	void *moved;

	kernel_lock();
	current = (struct call_context){ "mremap", NO_GPU };
	moved = remap(address, size, new_size, flags, new_address);
	kernel_unlock();
	return moved;
}
