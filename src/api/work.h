/*
 * The recorders of the calls that queue work. Each takes a struct kfdrt_work of
 * its kind, so that a call on a stream and a node of a graph are one thing.
 */
#ifndef KFDRT_API_WORK_H
#define KFDRT_API_WORK_H

#include "api/copy/request.h"
#include "api/stream/stream.h"

kfdrt_recorder kfdrt_record_launch, kfdrt_record_host_function,
	kfdrt_record_wait_value, kfdrt_record_write_value;

/* The two recorders below take this instead, and set @bad to the range or block
 * number at fault. */
struct kfdrt_ranges_call {
	const struct kfdrt_work *work;
	size_t bad;
};

kfdrt_recorder kfdrt_record_ranges, kfdrt_record_blocks;

#endif
