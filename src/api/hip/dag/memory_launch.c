/* Carrying out a graph's allocations and frees when it is launched. */
#include "hip/common/error.h"
#include "hip/dag/memory_block.h"

static hipError_t check_steps(const struct hip_memory_steps *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		struct hip_graph_memory *memory = steps->at[i].memory;

		if (steps->at[i].frees) {
			if (!hip_graph_memory_is_live(memory) &&
			    memory->launch != hip_graph_launches)
				return hip_invalid(
					"the graph frees %p, which is not allocated",
					(void *)memory->start);
		} else if (memory->launch == hip_graph_launches) {
			return hip_fail(hipErrorNotSupported,
					"two child graphs allocate %p",
					(void *)memory->start);
		} else if (hip_graph_memory_is_live(memory) &&
			   !steps->auto_free) {
			return hip_invalid(
				"%p has not been freed since the graph's last launch",
				(void *)memory->start);
		} else {
			memory->launch = hip_graph_launches;
		}
	}
	return hipSuccess;
}

static void take_free(const struct hip_memory_step *step)
{
	step->memory->block->launch = hip_graph_launches;
	step->memory->block->chain = step->chain;
	hip_graph_memory_end_life(step->memory);
}

hipError_t hip_graph_memory_launch(const struct hip_memory_steps *steps,
				   kfdrt_stream *stream,
				   hipError_t (*launch)(void *context,
							kfdrt_stream *stream),
				   void *context)
{
	const struct hip_memory_step *end = steps->at + steps->count, *step;
	int state = hip_graph_memory_lock();

	hip_graph_launches++;

	hipError_t error = check_steps(steps);

	if (error)
		return hip_graph_memory_unlock(state, error);
	/* Another graph's allocation stays live until the launch has worked. */
	for (step = steps->at; step < end && !error; step++) {
		if (!step->frees)
			error = hip_graph_memory_begin_life(step, stream);
		else if (step->memory->launch == hip_graph_launches &&
			 hip_graph_memory_is_live(step->memory))
			take_free(step);
	}
	if (!error)
		error = launch(context, stream);
	for (step = steps->at; step < end; step++) {
		struct hip_graph_memory *memory = step->memory;

		/* A launch that fails may still have queued a part. */
		if (memory->block &&
		    (!error || memory->block->holder == memory ||
		     memory->block->launch == hip_graph_launches))
			kfdrt_event_record(memory->block->last_use, stream);
		if (hip_graph_memory_is_live(memory) &&
		    (error ? !step->frees : step->frees))
			hip_graph_memory_end_life(memory);
	}
	return hip_graph_memory_unlock(state, error);
}
