#include "queues/scratch.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/options.h"
#include "queues/aql.h"
#include "queues/pool.h"

#define WAVE_LANES 64
#define MIN_LANE_BYTES 64
/* Sizes double up to this, so that a queue seldom has to drain for more. From
 * here on they are multiples of a quarter of it, so that little is wasted. */
#define DOUBLING_LANE_BYTES 1024
/* A queue may take this much, however little of the device's memory is free. */
#define ASSURED_BYTES GIB
/* How long to wait for a barrier. An idle queue runs one in much less. */
#define BARRIER_NS (200 * MICROSECOND)
#define MAX_GROUP_WAVES 16
#define TMPRING_MAX_WAVES 4095
#define TMPRING_WAVE_KIB_SHIFT 12

/* Words 1 and 3 of the buffer descriptor: swizzled, 4-byte elements for 64
 * lanes, the lane's id added, format 32-bit unsigned, components xyzw. */
#define DESCRIPTOR_SWIZZLE 0x80000000
#define DESCRIPTOR_FORMAT 0x00ea4fac

/* The hardware shares an XCC's waves evenly among its shader engines. */
static uint32_t waves_per_xcc(const struct kfdrt_gpu *gpu, uint64_t most)
{
	uint64_t engines = max_u64(gpu->shader_engines / gpu->xccs, 1);
	uint64_t units = divide_up(gpu->compute_units / gpu->xccs, engines);
	uint64_t waves = min_u64(units * gpu->scratch_waves_per_unit,
				 TMPRING_MAX_WAVES / engines);

	waves = min_u64(waves, most / gpu->xccs / engines);
	return max_u64(waves, MAX_GROUP_WAVES) * engines;
}

/*
 * Return: how many waves of one XCC get scratch. That is all that can run,
 * unless they would take more than the option scratch_bytes or a quarter of the
 * free memory. A cooperative queue always gets all, since its grid needs them
 * at once.
 */
static uint32_t choose_waves(const struct kfdrt_queue *queue,
			     uint64_t wave_bytes)
{
	const struct kfdrt_gpu *gpu = queue->hw.gpu;
	uint32_t slots = waves_per_xcc(gpu, UINT64_MAX);
	uint64_t budget = min_u64(kfdrt_option(OPTION_SCRATCH_BYTES),
				  (uint64_t)UINT32_MAX * gpu->xccs);
	uint64_t available = 0;

	if (queue->hw.queue_class->cooperative)
		return slots;
	if (wave_bytes * slots * gpu->xccs > ASSURED_BYTES)
		kfdrt_gpu_available(gpu, &available);
	budget = min_u64(budget, max_u64(available / 4, ASSURED_BYTES));
	return waves_per_xcc(gpu, budget / wave_bytes);
}

int kfdrt_scratch_grow(struct kfdrt_queue *queue, uint32_t lane_bytes)
{
	struct kfdrt_aql_page *page = queue->page->address;
	struct amd_queue *descriptor = &page->descriptor;
	struct kfdrt_gpu *gpu = queue->hw.gpu;
	struct kfdrt_buffer *old = queue->scratch;
	uint64_t wave_bytes, xcc_bytes, base;
	uint32_t size = MIN_LANE_BYTES;
	struct kfdrt_buffer *scratch;
	uint32_t waves;
	int error;

	while (size < lane_bytes)
		size += size < DOUBLING_LANE_BYTES ? size
						   : DOUBLING_LANE_BYTES / 4;
	size = min_u64(size, KFDRT_SCRATCH_MAX_LANE_BYTES);
	wave_bytes = (uint64_t)size * WAVE_LANES;
	waves = choose_waves(queue, wave_bytes);
	xcc_bytes = wave_bytes * waves;
	if (xcc_bytes > UINT32_MAX)
		return kfdrt_fail(
			-ENOMEM,
			"%u bytes for every work-item of a cooperative grid are more than an XCC can address",
			size);
	error = kfdrt_buffer_create(gpu, xcc_bytes * gpu->xccs, BUFFER_DEVICE,
				    "scratch", &scratch);
	if (error)
		return error;

	base = (uintptr_t)scratch->address;
	descriptor->tmpring_size = waves | wave_bytes / KIB
						   << TMPRING_WAVE_KIB_SHIFT;
	descriptor->scratch_descriptor[0] = (uint32_t)base;
	descriptor->scratch_descriptor[1] = base >> 32 | DESCRIPTOR_SWIZZLE;
	descriptor->scratch_descriptor[2] = xcc_bytes;
	descriptor->scratch_descriptor[3] = DESCRIPTOR_FORMAT;
	descriptor->scratch_base = base;
	descriptor->scratch_xcc_bytes = xcc_bytes;
	descriptor->scratch_lane_bytes = size;
	queue->scratch = scratch;

	/* Until a reload works, no packet that needs scratch may be written. */
	error = kfdrt_hwqueue_reload(&queue->hw);
	queue->scratch_lane_bytes = error ? 0 : size;
	kfdrt_buffer_destroy(old);
	return error;
}

/* A queue whose last tick is open would look busy for ever. */
static bool is_idle(struct kfdrt_queue *queue)
{
	uint64_t end =
		kfdrt_aql_close_tick(queue) ? kfdrt_now() + BARRIER_NS : 0;

	while (!kfdrt_point_reached(queue->last))
		if (kfdrt_now() >= end)
			return false;
	return true;
}

/* Move one idle queue's scratch to *@taken. The descriptor still names it, but
 * firmware reads that only for a packet which needs scratch, and the queue gets
 * none of those before it has grown again. */
static void take_idle(void *taken, struct kfdrt_queue *queue)
{
	struct kfdrt_buffer **scratch = taken;

	if (*scratch || queue->claimant || !queue->scratch_lane_bytes ||
	    queue->pool->exclusive || !is_idle(queue))
		return;
	*scratch = queue->scratch;
	queue->scratch = NULL;
	queue->scratch_lane_bytes = 0;
}

bool kfdrt_scratch_trim(void)
{
	for (bool any = false;; any = true) {
		struct kfdrt_buffer *scratch = NULL;

		kfdrt_each_queue(take_idle, &scratch);
		if (!scratch)
			return any;
		kfdrt_buffer_destroy(scratch);
	}
}
