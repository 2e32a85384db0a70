#include "kernel/mmio.h"

#include "kernel/entry.h"
#include "kernel/store.h"
#include "libc/real.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_TRAPS (4 * MAX_GPUS)

/*
 * The signal handler reads these without the lock. A free one has a @start of
 * 0.
 */
static struct trap {
	_Atomic uint64_t start;
	uint64_t size;
	const struct buffer *page;
} traps[MAX_TRAPS];

static _Atomic unsigned stores_under_way;

int mmio_doorbell_page(struct device *device, struct buffer **page)
{
	int error = 0;

	if (machine.stats && !device->doorbell_owners) {
		device->doorbell_owners = calloc(DOORBELLS, sizeof(void *));
		if (!device->doorbell_owners)
			return -ENOMEM;
	}
	if (!device->doorbell_page)
		error = buffer_create(device->index, ABI_DOORBELL_SLICE,
				      ABI_ALLOC_DOORBELL,
				      &device->doorbell_page);
	*page = device->doorbell_page;
	return error;
}

int mmio_flush_page(struct device *device, struct buffer **page)
{
	if (machine.board->virtual_function)
		return refuse(ENOMEM, "a virtual function has no MMIO page");
	if (!device->gpu)
		return refuse(ENODEV, "the GPU needs ACQUIRE_VM first");
	if (!device->mmio_page) {
		int error = buffer_create(device->index, PAGE, ABI_ALLOC_MMIO,
					  &device->mmio_page);

		if (error)
			return error;
		if (!machine.stats)
			gpu_hdp_poll(device->gpu,
				     (uint32_t *)device->mmio_page->bytes);
	}
	*page = device->mmio_page;
	return 0;
}

int mmio_trap(const struct span *span, const struct buffer *page)
{
	for (struct trap *trap = traps; trap < traps + MAX_TRAPS; trap++) {
		if (trap->start)
			continue;
		trap->size = span->end - span->start;
		trap->page = page;
		trap->start = span->start;
		return 0;
	}
	return -ENOMEM;
}

void mmio_untrap(const struct span *span)
{
	for (struct trap *trap = traps; trap < traps + MAX_TRAPS; trap++)
		if (trap->start >= span->start && trap->start < span->end)
			trap->start = 0;
}

void mmio_connect(struct device *device, unsigned doorbell,
		  struct gpu_queue *queue)
{
	if (!device->doorbell_owners)
		return;
	device->doorbell_owners[doorbell] = queue;
	while (!queue && stores_under_way)
		sched_yield();
}

void mmio_forget(void)
{
	mmio_untrap(&(struct span){ 1, UINT64_MAX });
	stores_under_way = 0;
}

static void say(const char *message)
{
	if (write(STDERR_FILENO, message, strlen(message)) < 0)
		return;
}

UNSANITIZED static void ring(const struct device *device, uint64_t offset,
			     const struct store *store)
{
	struct gpu_queue *queue;

	if (store->size != sizeof(uint64_t) || offset % sizeof(uint64_t)) {
		say("kfdsim: a doorbell takes one aligned 64-bit store\n");
		return;
	}
	stores_under_way++;
	queue = device->doorbell_owners[offset / sizeof(uint64_t)];
	if (queue)
		gpu_queue_ring(queue, store->value);
	else if (machine.explain)
		say("kfdsim: a store to a doorbell that no queue has\n");
	stores_under_way--;
}

UNSANITIZED bool kernel_handle_store(const siginfo_t *info, void *context)
{
	uint64_t address = (uint64_t)info->si_addr;
	const struct trap *trap = traps;
	const struct device *device;
	struct store store;

	if (!machine.stats || info->si_code != SEGV_ACCERR)
		return false;
	while (!trap->start || address - trap->start >= trap->size)
		if (++trap == traps + MAX_TRAPS)
			return false;
	if (!store_skip(context, &store)) {
		say("kfdsim: --stats cannot decode this store to a device\n");
		return false;
	}
	device = &process->devices[trap->page->gpu];
	if (trap->page->flags & ABI_ALLOC_DOORBELL)
		ring(device, address - trap->start, &store);
	else if (address == trap->start + KFD_MMIO_REMAP_HDP_MEM_FLUSH_CNTL)
		gpu_hdp_flush(device->gpu);
	return true;
}
