#include "api/copy/writes.h"

#include "base/fork.h"

static pthread_mutex_t lock KFDRT_PER_PROCESS;

/* A slot's range counts for as long as its resource is in use. */
static struct slot {
	struct kfdrt_resource resource;
	struct kfdrt_write range;
} slots[LISTED_WRITES] KFDRT_PER_PROCESS;

/* Writes that have no slot use this resource instead. */
static struct kfdrt_resource unlisted KFDRT_PER_PROCESS;

static bool is_pending(struct slot *slot)
{
	if (slot->range.end && kfdrt_resource_is_idle(&slot->resource))
		slot->range.end = 0;
	return slot->range.end;
}

int kfdrt_writes_add(struct kfdrt_cmdbuf *cmdbuf,
		     const struct kfdrt_move *moves, size_t count)
{
	struct slot *slot = slots, *end = slots + LISTED_WRITES;
	int error = 0;

	cmdbuf->commands.any_flags |= COMMAND_WRITES_PAGEABLE;
	if (cmdbuf->target.dry)
		return 0;
	kfdrt_lock(&lock, LOCK_PAGEABLE_WRITES);
	for (const struct kfdrt_move *m = moves; m < moves + count && !error;
	     m++) {
		bool swaps = m->flags & KFDRT_COPY_SWAP;

		if (m->regions[DST] && !swaps)
			continue;
		while (slot < end && is_pending(slot))
			slot++;
		/*
		 * A slot can hold only one plain linear write. A graph gets
		 * none, since it may run at any time and would keep the slot
		 * for good.
		 */
		if (slot == end || swaps || m->flags & COPY_INDIRECT ||
		    !kfdrt_box_is_linear(&m->box) ||
		    kfdrt_cmdbuf_is_graph(cmdbuf)) {
			error = kfdrt_use_open(&cmdbuf->user, &unlisted);
			break;
		}
		slot->range = (struct kfdrt_write){ m->box.dst,
						    m->box.dst + m->box.width };
		error = kfdrt_use_open(&cmdbuf->user, &slot++->resource);
	}
	kfdrt_unlock(&lock);
	return error;
}

void kfdrt_writes_read(struct kfdrt_writes *writes)
{
	writes->count = 0;
	writes->unlisted = false;
	if (kfdrt_resource_is_idle(&kfdrt_pageable_writes))
		return;
	kfdrt_lock(&lock, LOCK_PAGEABLE_WRITES);
	for (int i = 0; i < LISTED_WRITES; i++)
		if (is_pending(&slots[i]))
			writes->listed[writes->count++] = slots[i].range;
	kfdrt_unlock(&lock);
	writes->unlisted = !kfdrt_resource_is_idle(&unlisted);
}

enum kfdrt_written kfdrt_writes_meet(const struct kfdrt_writes *writes,
				     const struct kfdrt_move *move)
{
	uint64_t start = move->box.src;
	uint64_t end = start + kfdrt_box_span(&move->box,
					      kfdrt_box_side(&move->box, SRC));
	bool maybe = writes->unlisted;

	for (unsigned int i = 0; i < writes->count; i++) {
		const struct kfdrt_write *write = &writes->listed[i];

		if (write->start <= start && end <= write->end)
			return WRITTEN_WHOLLY;
		maybe |= write->start < end && start < write->end;
	}
	return maybe ? WRITTEN_MAYBE : WRITTEN_NOWHERE;
}
