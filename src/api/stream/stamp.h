/* GPU timestamps: signals that take them, and their time on the host's clock.
 */
#ifndef KFDRT_API_STREAM_STAMP_H
#define KFDRT_API_STREAM_STAMP_H

#include "api/runtime.h"

struct kfdrt_stamp {
	struct kfdrt_signal *signal;
	struct kfdrt_device *device;
	struct kfdrt_point written; /* the GPU is done with it by then */
	struct kfdrt_stamp *next;
};

/* Thread-safe. A stamp may be given back before it is written. */
int kfdrt_stamp_take(struct kfdrt_device *device, struct kfdrt_stamp **taken);
void kfdrt_stamp_give(struct kfdrt_stamp *stamp);

/* When its command started and ended, on the GPU's clock; 0 if it never ran. */
uint64_t kfdrt_stamp_start(const struct kfdrt_stamp *stamp);
uint64_t kfdrt_stamp_end(const struct kfdrt_stamp *stamp);

/* A length of time, and a moment on CLOCK_MONOTONIC. */
int64_t kfdrt_ticks_to_ns(const struct kfdrt_device *device, int64_t ticks);
int kfdrt_ticks_to_time(struct kfdrt_device *device, uint64_t ticks,
			uint64_t *time_ns);

void kfdrt_stamps_close(void);
void kfdrt_stamps_after_fork(void);

#endif
