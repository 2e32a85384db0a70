/* What the hardware tells the outside: interrupts, faults, errors and traces.
 */
#include "hw.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

/*
 * The list of reports can overflow, as the interrupt ring does. Its last slot
 * is kept for a report that stops a queue or GPU.
 */
#define MAX_REPORTS 4096
#define LATE_FAULT_NS (5 * MILLISECOND)

struct report {
	enum {
		INTERRUPT,
		TRAP_INTERRUPT,
		VM_FAULT,
		QUEUE_ERROR,
		RESET
	} kind;
	void *owner;
	uint32_t id;
	unsigned detail;
	struct gpu_vm_fault fault;
	bool late;
};

static struct report reports[MAX_REPORTS];
static unsigned report_count;

static void post(const struct gpu *gpu, struct report report)
{
	if (report_count + (report.kind <= TRAP_INTERRUPT) >= MAX_REPORTS)
		return;
	report.owner = gpu->config.owner;
	reports[report_count++] = report;
}

void hw_interrupt(struct gpu_queue *queue, uint32_t event_id, unsigned id_bits)
{
	if (hw_injected(queue->gpu, GPU_INJECT_LOST_INTERRUPT))
		return;
	hw_count(queue->gpu, GPU_COUNT_INTERRUPTS, 1);
	post(queue->gpu, (struct report){ .kind = INTERRUPT,
					  .id = event_id,
					  .detail = id_bits });
}

/*
 * A page fault raises two interrupts, which race. On a hostile GPU, the trap
 * handler's arrives before the VM fault's.
 */
void hw_trap_interrupt(struct gpu_queue *queue, uint32_t data)
{
	struct report report = { .kind = TRAP_INTERRUPT, .id = data };
	struct report *last = report_count ? &reports[report_count - 1] : NULL;

	hw_count(queue->gpu, GPU_COUNT_INTERRUPTS, 1);
	if (hw.options.hostile && last && last->kind == VM_FAULT &&
	    report_count + 1 < MAX_REPORTS) {
		struct report fault = *last;

		report_count--;
		post(queue->gpu, report);
		fault.late = true;
		reports[report_count++] = fault;
	} else {
		post(queue->gpu, report);
	}
}

void hw_vm_fault(struct gpu_queue *queue, uint64_t address,
		 enum gpu_access access, bool present)
{
	struct gpu_vm_fault fault = { address, access, present, queue->client };

	if (queue->gpu->halted)
		return;
	queue->gpu->halted = true;
	hw_count(queue->gpu, GPU_COUNT_VM_FAULTS, 1);
	post(queue->gpu, (struct report){ .kind = VM_FAULT, .fault = fault });
}

void hw_reset(struct gpu *gpu)
{
	gpu->halted = true;
	post(gpu, (struct report){ .kind = RESET });
}

static const char *type_name(const struct gpu_queue *queue)
{
	return queue->config.type == GPU_QUEUE_AQL ? "AQL" : "SDMA";
}

void hw_explain(const struct gpu_queue *queue, const char *reason)
{
	fprintf(stderr,
		"kfdsim: GPU %u, %s queue %u, read pointer %" PRIu64 ": %s\n",
		queue->gpu->config.index, type_name(queue), queue->config.id,
		queue->read, reason);
}

void hw_raise(struct gpu_queue *queue, enum gpu_error error)
{
	queue->failed = true;
	post(queue->gpu, (struct report){ .kind = QUEUE_ERROR,
					  .id = queue->config.id,
					  .detail = error });
}

/* The AQL processor tells the host of a packet's error before it tells KFD. */
static bool is_rejection(const struct gpu_queue *queue, enum gpu_error error)
{
	return queue->config.type == GPU_QUEUE_AQL &&
	       error >= GPU_ERROR_DISPATCH_DIMENSIONS && !queue->rejection;
}

_Noreturn void hw_fail(struct gpu_queue *queue, enum gpu_error error,
		       const char *format, ...)
{
	char reason[400];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	hw_explain(queue, reason);

	hw_count(queue->gpu, GPU_COUNT_QUEUE_ERRORS, 1);
	if (is_rejection(queue, error))
		queue->rejection = error;
	else
		hw_raise(queue, error);
	hw_abort();
}

static void call_hook(const struct report *report)
{
	const struct gpu_hooks *hooks = &hw.options.hooks;

	if (report->late)
		nanosleep(&(struct timespec){ .tv_nsec = LATE_FAULT_NS }, NULL);
	switch (report->kind) {
	case INTERRUPT:
		hooks->interrupt(report->owner, report->id, report->detail);
		break;
	case TRAP_INTERRUPT:
		hooks->trap_interrupt(report->owner, report->id);
		break;
	case VM_FAULT:
		hooks->vm_fault(report->owner, &report->fault);
		break;
	case QUEUE_ERROR:
		hooks->queue_error(report->owner, report->id, report->detail);
		break;
	case RESET:
		hooks->reset(report->owner);
		break;
	}
}

/*
 * Only the GPU thread posts reports, so the list cannot change while a hook
 * runs without the lock.
 */
void hw_deliver(void)
{
	if (!report_count)
		return;
	hw_unlock();
	for (unsigned i = 0; i < report_count; i++)
		call_hook(&reports[i]);
	hw_lock();
	report_count = 0;
}

void hw_forget_reports(void)
{
	report_count = 0;
}

void hw_trace(const struct gpu_queue *queue, const char *name,
	      const uint32_t *words, unsigned count)
{
	FILE *trace = hw.options.trace;

	if (!trace)
		return;
	flockfile(trace);
	fprintf(trace,
		"gpu %u queue %u %s %" PRIu64 " %s:", queue->gpu->config.index,
		queue->config.id, type_name(queue), queue->read, name);
	for (unsigned i = 0; i < count; i++)
		fprintf(trace, " %08x", words[i]);
	fputc('\n', trace);
	fflush(trace);
	funlockfile(trace);
}
