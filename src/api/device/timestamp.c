#include "api/device/timestamp.h"

#include "base/clock.h"
#include "base/fork.h"

#include <stdlib.h>

/* How long a pairing of the GPU's clock with the host's is used. Crystals
 * differ by some 50 ppm, which is 5 us in this time. */
#define CLOCK_PAIR_LIFE (100 * MILLISECOND)
#define CLOCK_SAMPLES 3

static struct {
	pthread_mutex_t lock;
	struct kfdrt_timestamps spare; /* the oldest first */
	struct kfdrt_timestamp *made;
} pool KFDRT_PER_PROCESS;

void kfdrt_timestamps_push(struct kfdrt_timestamps *list,
			   struct kfdrt_timestamp *timestamp)
{
	timestamp->next = NULL;
	*(list->first ? &list->last->next : &list->first) = timestamp;
	list->last = timestamp;
	list->count++;
}

struct kfdrt_timestamp *kfdrt_timestamps_pop(struct kfdrt_timestamps *list)
{
	struct kfdrt_timestamp *timestamp = list->first;

	if (timestamp) {
		list->first = timestamp->next;
		list->count--;
	}
	return timestamp;
}

static int make(struct kfdrt_gpu *gpu, struct kfdrt_timestamp **made)
{
	struct kfdrt_timestamp *timestamp = malloc(sizeof(*timestamp));
	int error = timestamp ? kfdrt_signal_take(gpu, 1, &timestamp->signal)
			      : kfdrt_fail_memory();

	if (error) {
		free(timestamp);
		return error;
	}
	timestamp->next_made = pool.made;
	*made = pool.made = timestamp;
	return 0;
}

int kfdrt_timestamp_take(struct kfdrt_device *device,
			 struct kfdrt_timestamp **taken)
{
	int error = 0;

	kfdrt_lock(&pool.lock, LOCK_TIMESTAMPS);
	struct kfdrt_timestamp *timestamp = kfdrt_timestamps_pop(&pool.spare);

	if (!timestamp || !kfdrt_point_reached(timestamp->written)) {
		/* Move one that is still pending to the back, so that it does
		 * not block the rest. */
		if (timestamp)
			kfdrt_timestamps_push(&pool.spare, timestamp);
		error = make(device->gpu, &timestamp);
	}
	kfdrt_unlock(&pool.lock);
	if (error)
		return error;
	kfdrt_signal_reset(timestamp->signal, 1);
	timestamp->device = device;
	timestamp->written.timeline = NULL;
	timestamp->step.end_ns = 0;
	*taken = timestamp;
	return 0;
}

void kfdrt_timestamp_give(struct kfdrt_timestamp *timestamp)
{
	if (!timestamp)
		return;
	kfdrt_lock(&pool.lock, LOCK_TIMESTAMPS);
	kfdrt_timestamps_push(&pool.spare, timestamp);
	kfdrt_unlock(&pool.lock);
}

/* Only the fields of the engine that ran the command are set. */
uint64_t kfdrt_timestamp_end(const struct kfdrt_timestamp *timestamp)
{
	return timestamp->signal->amd.end_ticks |
	       timestamp->signal->sdma_end_ticks;
}

int64_t kfdrt_ticks_to_ns(const struct kfdrt_device *device, int64_t ticks)
{
	int64_t hz = (int64_t)device->gpu->timestamp_hz;

	return ticks / hz * (int64_t)SECOND + ticks % hz * (int64_t)SECOND / hz;
}

/* The quickest of a few readings brackets the GPU's clock best. */
static int pair_clocks(struct kfdrt_device *device)
{
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < CLOCK_SAMPLES; i++) {
		uint64_t before = kfdrt_now(), ticks;
		int error = kfdrt_gpu_read_clock(device->gpu, &ticks);
		uint64_t width = kfdrt_now() - before;

		if (error)
			return error;
		if (width < narrowest) {
			narrowest = width;
			device->clock.ticks = ticks;
			device->clock.ns = before + width / 2;
		}
	}
	return 0;
}

int kfdrt_timestamp_read(struct kfdrt_timestamp *timestamp)
{
	struct kfdrt_device *device = timestamp->device;
	struct kfdrt_step *step = &timestamp->step;
	uint64_t start = timestamp->signal->amd.start_ticks |
			 timestamp->signal->sdma_start_ticks;
	uint64_t end = kfdrt_timestamp_end(timestamp);
	int error = 0;

	if (step->end_ns)
		return 0;
	if (!end)
		return kfdrt_fail(-ENOTSUP, "the GPU wrote no timestamp");
	kfdrt_lock(&device->lock, LOCK_DEVICE);
	if (kfdrt_now() - device->clock.ns > CLOCK_PAIR_LIFE)
		error = pair_clocks(device);
	if (!error) {
		step->end_ns =
			device->clock.ns +
			kfdrt_ticks_to_ns(device,
					  (int64_t)(end - device->clock.ticks));
		step->start_ns =
			step->end_ns -
			kfdrt_ticks_to_ns(device, (int64_t)(end - start));
	}
	kfdrt_unlock(&device->lock);
	return error;
}

void kfdrt_timestamps_close(void)
{
	while (pool.made) {
		struct kfdrt_timestamp *timestamp = pool.made;

		pool.made = timestamp->next_made;
		free(timestamp);
	}
	pool.spare = (struct kfdrt_timestamps){ 0 };
}
