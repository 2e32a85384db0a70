#include "api/stream/stamp.h"

#include "base/clock.h"

#include <stdlib.h>

/* Crystals differ by some 50 ppm, which is 5 us in this time. */
#define CLOCK_PAIR_LIFE (100 * MILLISECOND)
#define CLOCK_SAMPLES 3

/* Stamps that have been given back, the oldest first. */
static struct spares {
	pthread_mutex_t lock;
	struct kfdrt_stamp *first, *last;
} spares = { .lock = PTHREAD_MUTEX_INITIALIZER };

static struct kfdrt_stamp *take_spare(void)
{
	pthread_mutex_lock(&spares.lock);
	struct kfdrt_stamp *stamp = spares.first;

	if (stamp)
		spares.first = stamp->next;
	pthread_mutex_unlock(&spares.lock);
	if (!stamp || kfdrt_point_reached(stamp->written))
		return stamp;
	/* To the back, so that a stalled one does not block the rest. */
	kfdrt_stamp_give(stamp);
	return NULL;
}

int kfdrt_stamp_take(struct kfdrt_device *device, struct kfdrt_stamp **taken)
{
	struct kfdrt_stamp *stamp = take_spare();

	if (stamp) {
		kfdrt_signal_reset(stamp->signal, 1);
	} else {
		stamp = malloc(sizeof(*stamp));
		if (!stamp)
			return kfdrt_fail_memory();
		int error = kfdrt_signal_take(device->gpu, 1, &stamp->signal);

		if (error) {
			free(stamp);
			return error;
		}
	}
	stamp->device = device;
	stamp->written.timeline = NULL;
	*taken = stamp;
	return 0;
}

void kfdrt_stamp_give(struct kfdrt_stamp *stamp)
{
	if (!stamp)
		return;
	stamp->next = NULL;
	pthread_mutex_lock(&spares.lock);
	*(spares.first ? &spares.last->next : &spares.first) = stamp;
	spares.last = stamp;
	pthread_mutex_unlock(&spares.lock);
}

/* Only the fields of the engine that ran the command are set. */
uint64_t kfdrt_stamp_start(const struct kfdrt_stamp *stamp)
{
	return stamp->signal->amd.start_ticks | stamp->signal->sdma_start_ticks;
}

uint64_t kfdrt_stamp_end(const struct kfdrt_stamp *stamp)
{
	return stamp->signal->amd.end_ticks | stamp->signal->sdma_end_ticks;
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

int kfdrt_ticks_to_time(struct kfdrt_device *device, uint64_t ticks,
			uint64_t *time_ns)
{
	int error = 0;

	pthread_mutex_lock(&device->lock);
	if (kfdrt_now() - device->clock.ns > CLOCK_PAIR_LIFE)
		error = pair_clocks(device);
	if (!error)
		*time_ns =
			device->clock.ns +
			kfdrt_ticks_to_ns(
				device, (int64_t)(ticks - device->clock.ticks));
	pthread_mutex_unlock(&device->lock);
	return error;
}

void kfdrt_stamps_close(void)
{
	while (spares.first) {
		struct kfdrt_stamp *stamp = spares.first;

		spares.first = stamp->next;
		kfdrt_signal_give(stamp->signal);
		free(stamp);
	}
}

void kfdrt_stamps_after_fork(void)
{
	spares = (struct spares){ .lock = PTHREAD_MUTEX_INITIALIZER };
}
