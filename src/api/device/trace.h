/*
 * The timeline that the option "trace" asks for, in the JSON form of the Trace
 * Event Format, which Perfetto opens. The file is whole after every flush.
 */
#ifndef KFDRT_API_DEVICE_TRACE_H
#define KFDRT_API_DEVICE_TRACE_H

#include "api/kfdrt.h"

#include <stdbool.h>

extern bool kfdrt_trace_is_open;

static inline bool kfdrt_tracing(void)
{
	return kfdrt_trace_is_open;
}

/* Call these at the first open and at the last close. */
int kfdrt_trace_open(void);
void kfdrt_trace_close(void);

/* These two are thread-safe. The first failure to write is deferred to the
 * user's next wait. */
void kfdrt_trace_step(uint32_t stream, const struct kfdrt_step *step);
void kfdrt_trace_flush(void);

#endif
