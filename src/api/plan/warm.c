/* Doing ahead of time what a stream's first batches would have to. */
#include "api/plan/move.h"
#include "api/stream/dispatch.h"
#include "kernels/table.h"
#include "sdma/engines.h"
#include "sdma/packets.h"

/* Room for the kernargs and commands of some thousands of calls. */
#define SPARE_BYTES MIB

static int warm_queues(struct kfdrt_call *call)
{
	struct kfdrt_timeline *timeline = &call->stream->timeline;
	struct kfdrt_sdma_choice choice;

	/* The planner does without SDMA queues that KFD refuses. */
	kfdrt_sdma_choose(call->device->gpu, NULL, true, &choice);
	for (unsigned int i = 0; i < min_u64(choice.suited, choice.count); i++)
		kfdrt_pool_warm(
			kfdrt_call_pool(call, call->device, choice.engines[i]),
			timeline);
	return kfdrt_pool_warm(
		kfdrt_call_pool(call, call->device, KFDRT_AQL_ENGINE),
		timeline);
}

static int warm_memory(struct kfdrt_call *call, size_t entries)
{
	struct kfdrt_store *store = call->store;
	struct kfdrt_gpu *gpu = call->device->gpu;
	/* Enough for a batch while the one before it runs. */
	size_t tables = 2 * kfdrt_table_bytes(entries) + SPARE_BYTES;
	size_t packets = 2 * entries * SDMA_COPY_DWORDS * sizeof(uint32_t);
	struct kfdrt_arena *device;
	int error = kfdrt_store_cover_slot(store, kfdrt_slot_count());

	if (!error)
		error = kfdrt_arena_warm(&store->plain,
					 entries * sizeof(struct kfdrt_move) +
						 packets + SPARE_BYTES,
					 packets + SPARE_BYTES);
	if (!error)
		error = kfdrt_arena_warm(&store->host, tables, tables);
	if (error || !kfdrt_call_wants_device(call, call->device,
					      kfdrt_table_bytes(entries)))
		return error;
	kfdrt_gpu_cpu_writable(gpu);
	device = kfdrt_store_device_arena(store, gpu);
	return device ? kfdrt_arena_warm(device, tables, 0) : -ENOMEM;
}

int kfdrt_stream_warm(kfdrt_stream *stream, size_t entries)
{
	struct kfdrt_call call;
	int error;

	if (entries > KFDRT_MAX_ENTRIES)
		return kfdrt_fail(-E2BIG,
				  "%zu entries are past the limit of %zu",
				  entries, KFDRT_MAX_ENTRIES);
	error = kfdrt_call_begin(&call, stream, 0);
	if (error)
		return error;
	error = kfdrt_device_need_code(call.device);
	if (!error)
		error = kfdrt_timeline_reserve(&stream->timeline,
					       call.device->gpu, 1);
	if (!error)
		error = warm_queues(&call);
	if (!error)
		error = warm_memory(&call, entries);
	call.rewind = call.store->plain.cursor;
	return kfdrt_call_finish(&call, error);
}
