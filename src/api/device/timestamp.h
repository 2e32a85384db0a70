/* Timestamps for steps and events. The GPU writes its clock to a signal, and
 * the host converts that to its own clock. Thread-safe. */
#ifndef KFDRT_API_DEVICE_TIMESTAMP_H
#define KFDRT_API_DEVICE_TIMESTAMP_H

#include "api/device/device.h"

struct kfdrt_timestamp {
	struct kfdrt_signal *signal;
	struct kfdrt_device *device;
	/* Once this is reached, the GPU has written the signal. */
	struct kfdrt_point written;
	struct kfdrt_step step;
	struct kfdrt_timestamp *next; /* for its owner's list */
	struct kfdrt_timestamp *next_made;
};

struct kfdrt_timestamps {
	struct kfdrt_timestamp *first, *last;
	size_t count;
};

void kfdrt_timestamps_push(struct kfdrt_timestamps *list,
			   struct kfdrt_timestamp *timestamp);

/* Return: NULL if the list is empty. */
struct kfdrt_timestamp *kfdrt_timestamps_pop(struct kfdrt_timestamps *list);

int kfdrt_timestamp_take(struct kfdrt_device *device,
			 struct kfdrt_timestamp **taken);

/* Give a timestamp back, even if the GPU has yet to write it. NULL is
 * ignored. */
void kfdrt_timestamp_give(struct kfdrt_timestamp *timestamp);

/* When its command ended, on the GPU's clock; 0 if it never ran on a GPU. */
uint64_t kfdrt_timestamp_end(const struct kfdrt_timestamp *timestamp);

/* Put the times that the GPU has written into @timestamp->step. */
int kfdrt_timestamp_read(struct kfdrt_timestamp *timestamp);

int64_t kfdrt_ticks_to_ns(const struct kfdrt_device *device, int64_t ticks);

/* At the last close, free every timestamp, including those that are in use. */
void kfdrt_timestamps_close(void);

#endif
