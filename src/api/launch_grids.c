/* Launching on several GPUs at once. */
#include "api/launch.h"
#include "api/stream/stream.h"
#include "kfd/events.h"

/* Record a part and discard it, so that any error shows before another part
 * waits for it on a GPU. *@items gets its number of work-items. */
static int try_part(const struct kfdrt_grid *part, uint64_t *gpus,
		    uint64_t *items)
{
	struct kfdrt_launch_call call = { part->kernel, &part->launch, NULL };
	struct kfdrt_device *device = kfdrt_stream_device(part->stream);
	struct kfdrt_cmdbuf *cmdbuf = NULL;
	size_t node;
	int error;

	if (!device)
		return kfdrt_check_handle(part->stream, "stream");
	if (*gpus & bit_u64(device->gpu->index))
		return kfdrt_fail(-EINVAL, "two of the grids are for GPU %d",
				  device->gpu->index);
	if (kfdrt_capture_last_node(part->stream, &node) != -ENOENT)
		return kfdrt_fail(
			-ENOTSUP,
			"a launch on several GPUs cannot be captured");
	*gpus |= bit_u64(device->gpu->index);
	if (kfdrt_faulted_gpus() & *gpus) {
		const struct kfdrt_fault *fault = kfdrt_gpu_fault(
			__builtin_ctzll(kfdrt_faulted_gpus() & *gpus));

		return kfdrt_fail(fault->error, "%s", fault->cause);
	}
	error = kfdrt_record_node(device, 0, kfdrt_record_grid, &call, &cmdbuf);
	if (!error) {
		const uint32_t *grid =
			cmdbuf->commands.first->packet.dispatch.grid;

		*items = (uint64_t)grid[0] * grid[1] * grid[2];
	}
	kfdrt_cmdbuf_put(cmdbuf);
	if (!error && part->launch.flags & KFDRT_LAUNCH_COOPERATIVE)
		error = kfdrt_pool_ensure(&device->pools.cooperative);
	return error;
}

int kfdrt_launch_grids(const struct kfdrt_grid *parts, size_t count)
{
	KFDRT_KEEP_OPEN;
	KFDRT_NO_CANCEL;
	struct kfdrt_grids grids = { .count = count };
	uint64_t items[KFDRT_MAX_DEVICES] = { 0 }, gpus = 0;
	uint32_t cooperative;
	int error = 0;

	if (!parts || !count || count > KFDRT_MAX_DEVICES)
		return kfdrt_fail(-EINVAL, "a launch takes 1 to %d grids",
				  KFDRT_MAX_DEVICES);
	cooperative = parts->launch.flags & KFDRT_LAUNCH_COOPERATIVE;
	for (size_t i = 0; i < count; i++) {
		if ((parts[i].launch.flags & KFDRT_LAUNCH_COOPERATIVE) !=
		    cooperative)
			return kfdrt_fail(
				-EINVAL,
				"only some of the grids are cooperative");
		error = try_part(&parts[i], &gpus, &items[i]);
		if (error)
			return error;
		grids.all_items += items[i];
	}
	if (cooperative)
		error = kfdrt_grids_take_counter(gpus, &grids.counter);
	for (; grids.index < count && !error; grids.index++) {
		const struct kfdrt_grid *part = &parts[grids.index];
		struct kfdrt_launch_call call = { part->kernel, &part->launch,
						  &grids };

		error = kfdrt_submit(part->stream, kfdrt_record_grid, &call);
		grids.items_before += items[grids.index];
	}
	return error;
}
