/* Faults of the hardware that a user has asked for. */
#include "hw.h"

#include <errno.h>

#define MAX_INJECTIONS 32
#define DEFAULT_EVICTION_MS 50
/* This lies below the lowest address that KFD maps, so it always faults. */
#define INJECTED_FAULT_ADDRESS 0x1000

static struct gpu_injection armed[MAX_INJECTIONS];

int gpu_inject(const struct gpu_injection *injection)
{
	int error = 0;

	hw_lock();
	if (hw.injections < MAX_INJECTIONS)
		armed[hw.injections++] = *injection;
	else
		error = -ENOSPC;
	hw_unlock();
	return error;
}

static bool matches(const struct gpu_injection *injection,
		    const struct gpu *gpu, enum gpu_injection_kind kind)
{
	return injection->kind == kind &&
	       (injection->gpu < 0 ||
		(unsigned)injection->gpu == gpu->config.index);
}

/* Count an occasion against every match, and disarm those that it fires. */
static bool fire(const struct gpu *gpu, enum gpu_injection_kind kind,
		 struct gpu_injection *fired)
{
	bool any = false;

	for (unsigned i = hw.injections; i--;) {
		if (!matches(&armed[i], gpu, kind) || armed[i].nth-- > 1)
			continue;
		*fired = armed[i];
		armed[i] = armed[--hw.injections];
		any = true;
	}
	return any;
}

bool hw_injected(const struct gpu *gpu, enum gpu_injection_kind kind)
{
	struct gpu_injection fired;

	return fire(gpu, kind, &fired);
}

bool hw_engine_dead(const struct gpu_queue *queue)
{
	bool compute = queue->config.type == GPU_QUEUE_AQL;
	enum gpu_injection_kind kind =
		compute ? GPU_INJECT_DEAD_COMPUTE : GPU_INJECT_DEAD_ENGINE;

	for (unsigned i = 0; i < hw.injections; i++)
		if (matches(&armed[i], queue->gpu, kind) &&
		    (compute || armed[i].engine < 0 ||
		     (unsigned)armed[i].engine == queue->config.engine))
			return true;
	return false;
}

void hw_inject_at_packet(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	struct gpu_injection eviction;

	if (!hw.injections)
		return;
	if (fire(gpu, GPU_INJECT_EVICTION, &eviction)) {
		unsigned pause = eviction.milliseconds ? eviction.milliseconds
						       : DEFAULT_EVICTION_MS;

		gpu->evicted_until = hw_nanoseconds() + pause * MILLISECOND;
	} else if (hw_injected(gpu, GPU_INJECT_VM_FAULT)) {
		hw_vm_fault(queue, INJECTED_FAULT_ADDRESS, GPU_READ, false);
	} else if (hw_injected(gpu, GPU_INJECT_RESET)) {
		hw_reset(gpu);
	} else {
		return;
	}
	hw_abort();
}
