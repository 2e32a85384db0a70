#include "api/remapping.h"

#include "api/stream/stream.h"
#include "base/fork.h"
#include "kfd/events.h"

#include <sys/queue.h>

struct waiter {
	LIST_ENTRY(waiter) link;
	struct kfdrt_split split;
	bool marked; /* Its ranges may be. */
};

static KFDRT_PER_PROCESS struct {
	pthread_mutex_t lock;
	LIST_HEAD(, waiter) waiters;
} state;

void kfdrt_split_add(struct kfdrt_split *split,
		     const struct kfdrt_region *region, uint64_t start,
		     uint64_t end)
{
	bool managed = region && region->kind == KFDRT_MEMORY_MANAGED;

	if (managed && align_down(start, KFDRT_PAGE) <= region->start &&
	    align_up(end, KFDRT_PAGE) >= region->end)
		return;
	/* Faults make ranges of pageable memory too, of unknown bounds. */
	if (kfdrt_kfd_xnack() && (managed || !region))
		split->pause = true;
	if (kfdrt_kfd_xnack() || !managed)
		return;
	split->start = split->end ? min_u64(split->start, region->start)
				  : region->start;
	split->end = max_u64(split->end, region->end);
}

/* KFD stops a process's queues on all GPUs, so any one will do. */
static int await_queues(void)
{
	for_each_gpu(index, kfdrt_open_gpus() & ~kfdrt_faulted_gpus()) {
		struct kfdrt_device *device = kfdrt_devices[index];

		if (device)
			return kfdrt_round_trip(device);
	}
	return 0;
}

int kfdrt_remapping_begin(struct kfdrt_split split)
{
	struct waiter self = { .split = split, .marked = split.end };
	int error = 0;

	kfdrt_lock(&state.lock, LOCK_REMAPPING);
	LIST_INSERT_HEAD(&state.waiters, &self, link);
	while (self.marked && !error) {
		self.marked = false;
		kfdrt_unlock(&state.lock);
		error = await_queues();
		kfdrt_lock(&state.lock, LOCK_REMAPPING);
	}
	LIST_REMOVE(&self, link);
	if (error)
		kfdrt_unlock(&state.lock);
	return error;
}

void kfdrt_remapping_end(uint64_t start, uint64_t end)
{
	struct waiter *waiter;

	LIST_FOREACH(waiter, &state.waiters, link)
		if (start < waiter->split.end && end > waiter->split.start)
			waiter->marked = true;
	kfdrt_unlock(&state.lock);
}
