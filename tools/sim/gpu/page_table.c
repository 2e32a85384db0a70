/*
 * Page tables, as a balanced tree of ranges behind a small TLB, so that a
 * mapping costs the same whatever its size.
 */
#include "page_table.h"

#include "../isa/isa.h"
#include "cache.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_SIZE (2u << 20)
/* A hook that keeps saying yes and maps nothing must not hang the GPU. */
#define MAX_RETRIES 64

static uint64_t end_of(const struct gpu_range *range)
{
	return range->address + range->size;
}

/* Ranges that overlap are equal, so a search finds any that is in the way. */
static int compare(const void *left, const void *right)
{
	const struct gpu_range *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address >= a->size ? -1 : 0;
	return a->address - b->address >= b->size;
}

static struct gpu_range *search(struct gpu *gpu, uint64_t address,
				uint64_t size)
{
	struct gpu_range key = { .address = address, .size = size };
	struct gpu_range **node = tfind(&key, &gpu->pages.tree, compare);

	return node ? *node : NULL;
}

static int insert(struct gpu *gpu, const struct gpu_range *range)
{
	struct gpu_range *copy = malloc(sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = *range;
	if (tsearch(copy, &gpu->pages.tree, compare))
		return 0;
	free(copy);
	return -ENOMEM;
}

static void drop_front(struct gpu_range *range, uint64_t address)
{
	range->host = hw_host_in(range, address);
	range->size = hw_bytes_left(range, address);
	range->address = address;
}

/*
 * Take [start, end) out of @range. If that splits it and memory is short, the
 * upper part is lost.
 */
static void cut(struct gpu *gpu, struct gpu_range *range, uint64_t start,
		uint64_t end)
{
	struct gpu_range tail = *range;

	if (range->address < start) {
		range->size = start - range->address;
		if (end_of(&tail) > end) {
			drop_front(&tail, end);
			insert(gpu, &tail);
		}
	} else if (end_of(range) > end) {
		drop_front(range, end);
	} else {
		tdelete(range, &gpu->pages.tree, compare);
		free(range);
	}
}

static void unmap(struct gpu *gpu, uint64_t address, uint64_t size)
{
	struct gpu_range *range = size ? search(gpu, address, size) : NULL;

	if (!range)
		return;
	/*
	 * Empty the caches too, as the heavyweight TLB flush after an unmap
	 * does.
	 */
	cache_flush(gpu);
	memset(&gpu->pages.tlb, 0, sizeof(gpu->pages.tlb));
	do {
		if (gpu->code && range->access & GPU_EXECUTE)
			isa_code_invalidate(gpu->code);
		cut(gpu, range, address, address + size);
	} while ((range = search(gpu, address, size)));
}

int gpu_map(struct gpu *gpu, const struct gpu_range *range)
{
	hw_lock();
	unmap(gpu, range->address, range->size);

	int error = range->size ? insert(gpu, range) : 0;

	hw_unlock();
	return error;
}

void gpu_unmap(struct gpu *gpu, uint64_t address, uint64_t size)
{
	hw_lock();
	unmap(gpu, address, size);
	hw_unlock();
}

static bool holds(const struct gpu_range *range, uint64_t address)
{
	return range && address - range->address < range->size;
}

const struct gpu_range *hw_find(struct gpu *gpu, uint64_t address)
{
	struct hw_tlb *tlb = &gpu->pages.tlb;
	size_t block = address / BLOCK_SIZE % ARRAY_COUNT(tlb->by_block);
	size_t page = address / GPU_PAGE_SIZE % ARRAY_COUNT(tlb->by_page);

	if (holds(tlb->by_block[block], address))
		return tlb->by_block[block];
	if (!holds(tlb->by_page[page], address))
		tlb->by_block[block] = tlb->by_page[page] =
			search(gpu, address, 1);
	return tlb->by_page[page];
}

static bool retry(struct gpu_queue *queue, uint64_t address,
		  enum gpu_access access)
{
	struct gpu *gpu = queue->gpu;

	if (!gpu->xnack)
		return false;
	hw_count(gpu, GPU_COUNT_RETRY_FAULTS, 1);
	hw_unlock();

	bool mapped = hw.options.hooks.miss(gpu->config.owner, address, access);

	hw_lock();
	return mapped;
}

static const struct gpu_range *walk(struct gpu_queue *queue, uint64_t address,
				    enum gpu_access access)
{
	struct gpu_vm_fault fault = { address, access, false, queue->client };
	struct gpu *gpu = queue->gpu;
	const struct gpu_range *cached = hw_find(gpu, address);
	struct gpu_range range;
	enum gpu_walk result;

	if (cached && cached->access & access)
		return cached;
	while ((result = hw.options.hooks.walk(gpu->config.owner, &fault,
					       &range)) == GPU_WALK_RETRY) {
		hw_count(gpu, GPU_COUNT_RETRY_FAULTS, 1);
		hw_park(queue);
	}
	if (result == GPU_WALK_MAPPED) {
		unmap(gpu, range.address, range.size);
		if (!insert(gpu, &range))
			return hw_find(gpu, address);
	}
	hw_vm_fault(queue, address, access, fault.present);
	return NULL;
}

const struct gpu_range *hw_translate(struct gpu_queue *queue, uint64_t address,
				     enum gpu_access access)
{
	if (hw.options.hooks.walk)
		return walk(queue, address, access);
	for (unsigned tries = 0; !queue->destroyed; tries++) {
		const struct gpu_range *range = hw_find(queue->gpu, address);
		bool present = range;

		if (present && range->access & access)
			return range;
		if (tries < MAX_RETRIES && retry(queue, address, access))
			continue;
		if (!queue->destroyed)
			hw_vm_fault(queue, address, access, present);
		break;
	}
	return NULL;
}

struct reverse_search {
	uintptr_t host;
	uint64_t address;
};

static void match_host(const void *node, VISIT order, void *argument)
{
	const struct gpu_range *range = *(struct gpu_range *const *)node;
	struct reverse_search *wanted = argument;
	uint64_t offset = wanted->host - (uintptr_t)range->host;

	if ((order == postorder || order == leaf) && offset < range->size)
		wanted->address = range->address + offset;
}

uint64_t hw_address_of(const struct gpu *gpu, const void *host)
{
	struct reverse_search wanted = { (uintptr_t)host, (uintptr_t)host };

	twalk_r(gpu->pages.tree, match_host, &wanted);
	return wanted.address;
}

void *hw_span(struct gpu_queue *queue, uint64_t address, uint64_t *size,
	      enum gpu_access access)
{
	const struct gpu_range *range = hw_translate(queue, address, access);

	if (!range)
		hw_abort();
	*size = hw_min(*size, hw_bytes_left(range, address));
	return hw_host_in(range, address);
}

void *hw_host(struct gpu_queue *queue, uint64_t address, enum gpu_access access)
{
	uint64_t size = 1;

	return hw_span(queue, address, &size, access);
}

uint32_t hw_load32(struct gpu_queue *queue, uint64_t address)
{
	uint32_t *host = hw_host(queue, address, GPU_READ);
	uint32_t value = __atomic_load_n(host, __ATOMIC_ACQUIRE);

	hw_note_acquire(address);
	return value;
}

uint64_t hw_load64(struct gpu_queue *queue, uint64_t address)
{
	uint64_t *host = hw_host(queue, address, GPU_READ);
	uint64_t value = __atomic_load_n(host, __ATOMIC_ACQUIRE);

	hw_note_acquire(address);
	return value;
}

void hw_store32(struct gpu_queue *queue, uint64_t address, uint32_t value)
{
	uint32_t *host = hw_host(queue, address, GPU_WRITE);

	hw_note_release(address);
	__atomic_store_n(host, value, __ATOMIC_RELEASE);
}

void hw_store64(struct gpu_queue *queue, uint64_t address, uint64_t value)
{
	uint64_t *host = hw_host(queue, address, GPU_WRITE);

	hw_note_release(address);
	__atomic_store_n(host, value, __ATOMIC_RELEASE);
}

void hw_add64(struct gpu_queue *queue, uint64_t address, uint64_t addend)
{
	uint64_t *host = hw_host(queue, address, GPU_WRITE);

	hw_note_release(address);
	__atomic_fetch_add(host, addend, __ATOMIC_ACQ_REL);
}
