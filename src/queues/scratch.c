#include "queues/scratch.h"

#include "base/error.h"
#include "base/options.h"

#define WAVE_LANES 64
#define MIN_LANE_BYTES 64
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

/* Past this, fewer waves run at once. A cooperative grid cannot do with fewer.
 */
static uint64_t budget(const struct kfdrt_queue *queue)
{
	if (queue->hw.queue_class->cooperative)
		return UINT64_MAX;
	return min_u64(kfdrt_option(OPTION_SCRATCH_BYTES),
		       (uint64_t)UINT32_MAX * queue->hw.gpu->xccs);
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
		size *= 2;
	size = min_u64(size, KFDRT_SCRATCH_MAX_LANE_BYTES);
	wave_bytes = (uint64_t)size * WAVE_LANES;
	waves = waves_per_xcc(gpu, budget(queue) / wave_bytes);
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
