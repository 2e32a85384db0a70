#include "kfd/space.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define HUGETLB_2M (MAP_HUGETLB | 21 << MAP_HUGE_SHIFT)

#define QUARANTINE_RANGES 32
#define QUARANTINE_BYTES (256 * GIB)

static KFDRT_PER_PROCESS pthread_mutex_t lock;

static KFDRT_PER_PROCESS struct {
	void *tree;
	struct kfdrt_space *released[QUARANTINE_RANGES];
	size_t oldest, count;
	uint64_t bytes;
} state;

int kfdrt_space_compare(const void *left, const void *right)
{
	const struct kfdrt_space *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void forget(struct kfdrt_space *space)
{
	/* Remove it before the munmap(), after which another thread may get the
	 * same addresses. */
	kfdrt_lock(&lock, LOCK_SPACE);
	tdelete(space, &state.tree, kfdrt_space_compare);
	kfdrt_unlock(&lock);
	munmap((void *)space->start, space->end - space->start);
	free(space);
}

static struct kfdrt_space *take_oldest_locked(void)
{
	struct kfdrt_space *space = state.released[state.oldest];

	state.oldest = (state.oldest + 1) % QUARANTINE_RANGES;
	state.count--;
	state.bytes -= space->end - space->start;
	return space;
}

/* Unmap the oldest released ranges until at most @ranges of @bytes in all are
 * left, and return with the lock held. */
static void lock_and_trim(size_t ranges, uint64_t bytes)
{
	kfdrt_lock(&lock, LOCK_SPACE);
	while (state.count > ranges || state.bytes > bytes) {
		struct kfdrt_space *space = take_oldest_locked();

		kfdrt_unlock(&lock);
		forget(space);
		kfdrt_lock(&lock, LOCK_SPACE);
	}
}

void kfdrt_space_flush(void)
{
	lock_and_trim(0, 0);
	kfdrt_unlock(&lock);
}

/* Return: the address, or 0 with errno set. */
static uint64_t map_aligned(uint64_t size, uint64_t alignment, uint32_t flags)
{
	bool hugetlb = flags & SPACE_HUGETLB;
	uint64_t slack = hugetlb ? 0 : alignment - KFDRT_PAGE;
	void *mapping =
		mmap(NULL, size + slack, PROT_NONE,
		     ANONYMOUS | (hugetlb ? HUGETLB_2M : MAP_NORESERVE), -1, 0);
	uint64_t start, head;

	if (mapping == MAP_FAILED)
		return 0;
	start = align_up((uintptr_t)mapping, alignment);
	head = start - (uintptr_t)mapping;
	if (head)
		munmap(mapping, head);
	if (slack > head)
		munmap((void *)(start + size), slack - head);
	return start;
}

/* Take over addresses that have just been mapped. */
static int adopt(uint64_t start, uint64_t size, const char *purpose,
		 struct kfdrt_space **space)
{
	struct kfdrt_space *made = malloc(sizeof(*made));
	void *node = NULL;

	if (made) {
		*made = (struct kfdrt_space){ start, start + size, purpose };
		kfdrt_lock(&lock, LOCK_SPACE);
		node = tsearch(made, &state.tree, kfdrt_space_compare);
		kfdrt_unlock(&lock);
	}
	if (!node) {
		free(made);
		munmap((void *)start, size);
		return kfdrt_fail_memory();
	}
	*space = made;
	return 0;
}

int kfdrt_space_reserve(uint64_t size, uint64_t alignment, uint32_t flags,
			const char *purpose, struct kfdrt_space **space)
{
	uint64_t start;

	/* GPU page tables use large entries only where addresses allow. */
	alignment = max_u64(alignment,
			    size >= KFD_HUGE_PAGE ? KFD_HUGE_PAGE : KFDRT_PAGE);
	size += flags & SPACE_GUARD ? KFDRT_PAGE : 0;
	start = map_aligned(size, alignment, flags);
	if (!start && !(flags & SPACE_HUGETLB)) {
		kfdrt_space_flush();
		start = map_aligned(size, alignment, flags);
	}
	if (!start)
		return kfdrt_fail(
			-ENOMEM,
			"cannot reserve %" PRIu64
			" bytes of addresses for %s: %s; see ulimit -v and vm.max_map_count",
			size, purpose, kfdrt_errno_text(-errno).text);
	return adopt(start, size, purpose, space);
}

int kfdrt_space_reserve_at(uint64_t hint, uint64_t size, uint64_t alignment,
			   const char *purpose, struct kfdrt_space **space)
{
	struct kfdrt_space other;
	void *mapping = MAP_FAILED;

	if (hint && !(hint % max_u64(alignment, KFDRT_PAGE)) &&
	    hint <= KFD_ADDRESS_LIMIT - size) {
		/* Programs ask again for the addresses that they have freed. */
		if (kfdrt_space_find(hint, hint + size, &other) &&
		    !other.purpose)
			kfdrt_space_flush();
		mapping = mmap((void *)hint, size, PROT_NONE,
			       ANONYMOUS | MAP_NORESERVE, -1, 0);
		if (mapping == (void *)hint)
			return adopt(hint, size, purpose, space);
	}
	if (mapping != MAP_FAILED)
		munmap(mapping, size);
	return kfdrt_space_reserve(size, alignment, 0, purpose, space);
}

bool kfdrt_space_clear(uint64_t start, uint64_t size)
{
	return mmap((void *)start, size, PROT_NONE,
		    ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void kfdrt_space_release(struct kfdrt_space *space)
{
	uint64_t size;

	if (!space)
		return;
	size = space->end - space->start;
	if (size > QUARANTINE_BYTES || !kfdrt_space_clear(space->start, size)) {
		forget(space);
		return;
	}
	lock_and_trim(QUARANTINE_RANGES - 1, QUARANTINE_BYTES - size);
	space->purpose = NULL;
	state.released[(state.oldest + state.count++) % QUARANTINE_RANGES] =
		space;
	state.bytes += size;
	kfdrt_unlock(&lock);
}

bool kfdrt_space_find(uint64_t start, uint64_t end, struct kfdrt_space *found)
{
	const struct kfdrt_space key = { .start = start, .end = end };

	kfdrt_lock(&lock, LOCK_SPACE);
	struct kfdrt_space **node =
		tfind(&key, &state.tree, kfdrt_space_compare);

	if (node)
		*found = **node;
	kfdrt_unlock(&lock);
	return node != NULL;
}
