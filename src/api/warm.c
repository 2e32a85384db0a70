/* Doing ahead of time what a stream's first batches would have to. */
#include "api/cmdbuf/dispatch.h"
#include "api/work.h"
#include "kernels/table.h"
#include "sdma/engines.h"
#include "sdma/packets.h"

/* Room for the kernargs and commands of some thousands of calls. */
#define SPARE_BYTES MIB
#define SPARE_USES 64

static int warm_queues(struct kfdrt_cmdbuf *cmdbuf)
{
	struct kfdrt_timeline *timeline = cmdbuf->user.timeline;
	struct kfdrt_sdma_choice choice;

	/* The planner does without SDMA queues that KFD refuses. */
	kfdrt_sdma_choose(cmdbuf->target.device->gpu, NULL, true, &choice);
	for (unsigned int i = 0; i < min_u64(choice.suited, choice.count); i++)
		kfdrt_pool_warm(kfdrt_target_pool(&cmdbuf->target,
						  cmdbuf->target.device,
						  choice.engines[i]),
				timeline);
	return kfdrt_pool_warm(kfdrt_target_pool(&cmdbuf->target,
						 cmdbuf->target.device,
						 KFDRT_AQL_ENGINE),
			       timeline);
}

static int warm_memory(struct kfdrt_cmdbuf *cmdbuf, size_t entries)
{
	struct kfdrt_gpu *gpu = cmdbuf->target.device->gpu;
	/* Enough for a batch while the one before it runs. */
	size_t tables = 2 * kfdrt_table_bytes(entries) + SPARE_BYTES;
	size_t packets = 2 * entries * SDMA_COPY_DWORDS * sizeof(uint32_t);
	struct kfdrt_arena *device;
	int error = kfdrt_user_reserve(&cmdbuf->user,
				       kfdrt_region_count() + SPARE_USES);

	if (!error)
		error = kfdrt_arena_warm(&cmdbuf->heap,
					 entries * sizeof(struct kfdrt_move) +
						 packets + SPARE_BYTES,
					 packets + SPARE_BYTES);
	if (!error)
		error = kfdrt_arena_warm(&cmdbuf->pinned, tables, tables);
	if (error || !kfdrt_wants_device(cmdbuf->target.stream_flags,
					 cmdbuf->target.device, 0))
		return error;
	device = kfdrt_cmdbuf_device_arena(cmdbuf, gpu);
	if (!device)
		return -ENOMEM;
	return kfdrt_arena_warm(device, tables,
				gpu->large_bar ? SPARE_BYTES : 0);
}

static int warm(struct kfdrt_cmdbuf *cmdbuf, void *entries)
{
	int error;

	if (kfdrt_cmdbuf_is_graph(cmdbuf))
		return kfdrt_fail(-EBUSY, "the stream is capturing");
	error = kfdrt_device_need_code(cmdbuf->target.device);
	if (!error)
		error = warm_queues(cmdbuf);
	return error ? error : warm_memory(cmdbuf, *(const size_t *)entries);
}

int kfdrt_stream_warm(kfdrt_stream *stream, size_t entries)
{
	KFDRT_NO_CANCEL;

	if (entries > KFDRT_MAX_ENTRIES)
		return kfdrt_fail(-E2BIG,
				  "%zu entries are past the limit of %zu",
				  entries, KFDRT_MAX_ENTRIES);
	return kfdrt_submit(stream, warm, &entries);
}
