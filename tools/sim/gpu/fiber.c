/*
 * Steps that can wait in the middle. In a virtual machine the guest's kernel
 * answers a retry fault much later, and meanwhile only the queue that met it
 * may stall. So each step runs on a stack of its own, which the queue keeps if
 * it must wait.
 */
#include "hw.h"

#include <stdlib.h>
#include <ucontext.h>

#define STACK_SIZE (512u << 10)

struct fiber {
	ucontext_t context;
	struct gpu_queue *queue;
	hw_step_function *step;
	enum hw_progress progress;
	char stack[STACK_SIZE];
};

static ucontext_t scheduler;
static struct fiber *current, *spare;

static void run_steps(void)
{
	struct fiber *fiber = current;

	for (;;) {
		fiber->progress = fiber->step(fiber->queue);
		swapcontext(&fiber->context, &scheduler);
	}
}

static void prepare(struct fiber *fiber)
{
	getcontext(&fiber->context);
	fiber->context.uc_stack =
		(stack_t){ .ss_sp = fiber->stack, .ss_size = STACK_SIZE };
	fiber->context.uc_link = NULL;
	makecontext(&fiber->context, run_steps, 0);
}

static struct fiber *take_fiber(struct gpu_queue *queue)
{
	struct fiber **owner = queue->parked ? &queue->parked : &spare;
	struct fiber *fiber = *owner;

	*owner = NULL;
	if (!fiber && (fiber = malloc(sizeof(*fiber))))
		prepare(fiber);
	return fiber;
}

enum hw_progress hw_step_in_fiber(struct gpu_queue *queue,
				  hw_step_function *step)
{
	current = take_fiber(queue);
	if (!current)
		return HW_STALLED;
	current->queue = queue;
	current->step = step;
	swapcontext(&scheduler, &current->context);
	if (queue->parked)
		return HW_STALLED;
	free(spare);
	spare = current;
	return current->progress;
}

void hw_park(struct gpu_queue *queue)
{
	struct landing *landing = hw_swap_landing(NULL);

	queue->parked = current;
	queue->has_work = true;
	hw.running = NULL;
	swapcontext(&current->context, &scheduler);
	hw.running = queue;
	hw_swap_landing(landing);
}
