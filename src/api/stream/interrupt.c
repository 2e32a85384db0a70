#include "api/stream/interrupt.h"

#include "kfd/cause.h"
#include "queues/aql.h"
#include "sdma/engines.h"
#include "sdma/ring.h"

static bool is_announced(const struct kfdrt_stream *stream, uint64_t tick)
{
	return stream->announced[0] == tick || stream->announced[1] == tick;
}

/* Return: false if the ring is full. */
static bool write_interrupt(struct kfdrt_queue *queue, struct kfdrt_mark after)
{
	const struct kfdrt_sdma_submission trap = { .waits[1] = after,
						    .interrupt = true };

	if (kfdrt_queue_is_aql(queue) ? !kfdrt_aql_has_room(queue, 1)
				      : !kfdrt_sdma_push(queue, &trap))
		return false;
	if (kfdrt_queue_is_aql(queue))
		kfdrt_aql_push_interrupt(queue);
	kfdrt_queue_ring(queue);
	return true;
}

/* Add an interrupt right behind @point. That works only if it is the last work
 * of the stream's last queue. */
static bool request_behind(struct kfdrt_stream *stream,
			   struct kfdrt_point point)
{
	struct kfdrt_queue *queue = stream->previous_queue;
	bool written;

	if (!queue)
		return false;
	kfdrt_lock(&queue->lock, LOCK_QUEUE);
	written = queue->last.timeline == point.timeline &&
		  queue->last.tick == point.tick &&
		  write_interrupt(queue, (struct kfdrt_mark){ 0 });
	kfdrt_unlock(&queue->lock);
	return written;
}

/* Have an idle queue of @pool poll for @point, if the pool can spare one. The
 * point may depend on a copy that has yet to be made, so another queue has to
 * exist already, as for a gate. */
static bool request_on(struct kfdrt_pool *pool, struct kfdrt_point point)
{
	struct kfdrt_queue *queue;
	bool grow, written;
	uint32_t count;

	do {
		count = pool->count;
		queue = kfdrt_pool_borrow(pool, NULL, TENANCY_GATE, &grow);
	} while (!queue && grow && !kfdrt_pool_grow(pool, count));
	if (!queue)
		return false;
	written = kfdrt_point_reached(queue->last) &&
		  write_interrupt(queue, kfdrt_timeline_mark(point.timeline,
							     point.tick));
	if (written) {
		queue->last = queue->blocking = queue->waiting = point;
		queue->last_what = "a wake-up call";
	}
	kfdrt_unlock(&queue->lock);
	return written;
}

/* Later work is in the way, so an SDMA queue raises the interrupt. The engines
 * that suit copies least are tried first. */
static bool request_aside(struct kfdrt_device *device, struct kfdrt_point point)
{
	struct kfdrt_sdma_choice choice;
	struct kfdrt_saved_cause saved;
	bool written = false;

	if (kfdrt_option(OPTION_HOST_WAITS))
		return false;
	kfdrt_save_cause(&saved);
	kfdrt_sdma_choose(device->gpu, NULL, true, &choice);
	while (choice.count && !written)
		written = request_on(
			kfdrt_pool_of(&device->pools,
				      choice.engines[--choice.count]),
			point);
	kfdrt_restore_cause(&saved, 0);
	return written;
}

bool kfdrt_interrupt_request(struct kfdrt_point point)
{
	struct kfdrt_stream *stream = kfdrt_stream_of(point.timeline);
	bool comes;

	if (!kfdrt_stream_uses_interrupts(stream))
		return false;
	if (is_announced(stream, point.tick) || stream->published < point.tick)
		return is_announced(stream, point.tick);
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	comes = is_announced(stream, point.tick) ||
		request_behind(stream, point);
	if (!comes) {
		kfdrt_unlock(&stream->lock);
		comes = kfdrt_point_reached(point) ||
			request_aside(stream->device, point);
		kfdrt_lock(&stream->lock, LOCK_STREAM);
	}
	if (comes && !is_announced(stream, point.tick))
		kfdrt_interrupt_announce(stream, point.tick);
	kfdrt_unlock(&stream->lock);
	return comes;
}
