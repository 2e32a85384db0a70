#include "api/stream/resident.h"

#include "api/cmdbuf/dispatch.h"
#include "api/stream/packets.h"
#include "kernels/resident.h"

/* The ring lies in the spare part of its queue's page, and so lasts for as long
 * as a kernel can be polling it. */
struct page {
	struct kfdrt_aql_page aql;
	_Alignas(KFDRT_CACHE_LINE) struct kfdrt_resident_args args;
	_Alignas(KFDRT_CACHE_LINE) struct kfdrt_resident_ring ring;
};

static_assert(sizeof(struct page) <= KFDRT_PAGE, "KFD allows no more");

/* Launch the resident kernel. The previous one has started, so the ring is
 * almost empty and has room. */
static void launch(struct kfdrt_queue *queue, struct page *page,
		   const struct kfdrt_device *device)
{
	const struct kfdrt_frame frame = { 0 };
	struct kfdrt_command command = {
		.label.packets = 1,
		.packet.dispatch = {
			.group_size = { KFDRT_WAVE, 1, 1 },
			.grid = { KFDRT_WAVE, 1, 1 },
			.descriptor = device->blits[KFDRT_BLIT_RESIDENT],
			.kernargs = (uintptr_t)&page->args,
		},
	};

	command.packet.dwords[0] = kfdrt_blit_first_dword();
	page->args = (struct kfdrt_resident_args){
		.ring = (uintptr_t)&page->ring,
		.idle_ticks = kfdrt_option(OPTION_RESIDENT_IDLE_US) *
			      device->gpu->timestamp_hz / 1000000,
	};
	kfdrt_write_aql(queue, device, &command, &frame);
	kfdrt_queue_ring(queue);
}

bool kfdrt_resident_take(struct kfdrt_stream *stream)
{
	const struct kfdrt_command *command = stream->backlog->command;
	struct kfdrt_point after = { &stream->timeline, stream->group.after };
	struct kfdrt_point end = { &stream->timeline, stream->group.until };
	struct kfdrt_queue *queue = stream->pools->resident.queues[0];
	struct kfdrt_mark done = kfdrt_timeline_mark(end.timeline, end.tick);
	struct page *page = queue->page->address;
	bool fits;

	/* The kernel stores the signal's value, so no other command may run
	 * beside this one. It writes no timestamp. */
	if (command->next || stream->backlog->timestamp ||
	    !kfdrt_point_admits_resident(after))
		return false;
	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	fits = kfdrt_resident_has_room(&page->ring);
	if (likely(fits)) {
		if (kfdrt_resident_post(&page->ring, command->body,
					(uintptr_t)&done.signal->amd.value,
					(uint32_t)done.value))
			launch(queue, page, stream->device);
		atomic_store_explicit(&end.timeline->resident, end.tick,
				      memory_order_relaxed);
		queue->last = end;
		queue->last_what = "a request to the resident kernel";
	}
	kfdrt_unlock(&queue->lock);
	return fits;
}
