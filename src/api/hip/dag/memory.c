/* Giving the allocations of graphs addresses, and blocks of device memory. */
#include "hip/dag/memory.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/dag/memory_block.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* It guards all of this file, and is held while a launch is queued. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree; /* of allocations, by address */
static _Atomic bool in_use;
static struct pool {
	LIST_HEAD(, block) all, idle;
	uint64_t live_bytes;
	uint64_t bytes[hipGraphMemAttrReservedMemHigh + 1];
} pools[KFDRT_MAX_DEVICES];

uint64_t hip_graph_launches;

int hip_graph_memory_lock(void)
{
	int state = hip_cancel_disable();

	pthread_mutex_lock(&lock);
	return state;
}

hipError_t hip_graph_memory_unlock(int state, hipError_t error)
{
	pthread_mutex_unlock(&lock);
	hip_cancel_restore(state);
	return error;
}

static int compare(const void *left, const void *right)
{
	const struct hip_graph_memory *a = left, *b = right;
	uintptr_t first = (uintptr_t)a->start, second = (uintptr_t)b->start;

	return first < second ? -(second - first >= a->size)
			      : first - second >= b->size;
}

static struct hip_graph_memory *find(const void *pointer)
{
	struct hip_graph_memory key = { .start = (char *)pointer, .size = 1 };
	struct hip_graph_memory **found = tfind(&key, &tree, compare);

	return found ? *found : NULL;
}

static void raise_to(uint64_t *high, uint64_t bytes)
{
	if (*high < bytes)
		*high = bytes;
}

static void set_users(struct pool *pool, struct block *block,
		      struct hip_graph_memory *holder,
		      struct hip_graph_memory *reserved_for)
{
	if (!block->holder && !block->reserved_for)
		LIST_REMOVE(block, among_idle);
	if (!holder && !reserved_for)
		LIST_INSERT_HEAD(&pool->idle, block, among_idle);
	pool->live_bytes +=
		(holder ? block->size : 0) - (block->holder ? block->size : 0);
	block->holder = holder;
	block->reserved_for = reserved_for;
}

static void cancel_reservation(struct hip_graph_memory *memory)
{
	struct block *block = memory->block;

	if (block && block->reserved_for == memory)
		set_users(&pools[memory->device], block, block->holder, NULL);
}

/*
 * Call this when an allocation may have lost its last use. Unmapping would wait
 * for the GPU, so one that is mapped is kept for a later node or a trim.
 */
static void collect(struct hip_graph_memory *memory)
{
	if (memory->nodes || hip_graph_memory_is_live(memory))
		return;
	if (memory->block) {
		cancel_reservation(memory);
		LIST_REMOVE(memory, link);
		LIST_INSERT_HEAD(&memory->block->unnamed, memory, link);
		return;
	}
	tdelete(memory, &tree, compare);
	kfdrt_unreserve(memory->start, memory->size);
	free(memory);
}

void hip_graph_memory_end_life(struct hip_graph_memory *memory)
{
	set_users(&pools[memory->device], memory->block, NULL,
		  memory->block->reserved_for);
	collect(memory);
}

static hipError_t unmap(struct hip_graph_memory *memory)
{
	hipError_t error = hip_result(kfdrt_unmap(memory->start, memory->size));

	if (error)
		return error;
	cancel_reservation(memory);
	LIST_REMOVE(memory, link);
	memory->block = NULL;
	return hipSuccess;
}

/* Unmap the allocations of one of a block's lists. */
static hipError_t unmap_from(struct hip_graph_memory *memory)
{
	for (struct hip_graph_memory *next; memory; memory = next) {
		next = LIST_NEXT(memory, link);

		hipError_t error = unmap(memory);

		if (error)
			return error;
		collect(memory);
	}
	return hipSuccess;
}

static hipError_t remove_block(struct pool *pool, struct block *block)
{
	hipError_t error = unmap_from(LIST_FIRST(&block->unnamed));

	if (!error)
		error = unmap_from(LIST_FIRST(&block->mappings));
	if (error)
		return error;
	LIST_REMOVE(block, among_all);
	LIST_REMOVE(block, among_idle);
	pool->bytes[hipGraphMemAttrReservedMemCurrent] -= block->size;
	pool->bytes[hipGraphMemAttrUsedMemCurrent] -=
		block->used ? block->size : 0;
	kfdrt_backing_release(block->backing);
	kfdrt_event_destroy(block->last_use);
	free(block);
	return hipSuccess;
}

/* Give back the blocks that no node names. Return: whether there were any. */
static bool make_room(struct pool *pool)
{
	struct block *next;
	bool any = false;

	for (struct block *block = LIST_FIRST(&pool->idle); block;
	     block = next) {
		next = LIST_NEXT(block, among_idle);
		if (LIST_EMPTY(&block->mappings) && !remove_block(pool, block))
			any = true;
	}
	return any;
}

static hipError_t add_block(const struct hip_graph_memory *memory,
			    struct block **added)
{
	struct pool *pool = &pools[memory->device];
	struct block *block = calloc(1, sizeof(*block));

	if (!block)
		return hip_fail_memory();

	int result = kfdrt_event_create(0, &block->last_use);

	if (!result)
		do
			result = kfdrt_backing_create(
				hip_device_if_open(memory->device)->native,
				memory->size, 0, 0, &block->backing);
		while (result == -ENOMEM && make_room(pool));
	if (result) {
		kfdrt_event_destroy(block->last_use);
		free(block);
		return hip_result(result);
	}
	block->size = memory->size;
	LIST_INSERT_HEAD(&pool->all, block, among_all);
	LIST_INSERT_HEAD(&pool->idle, block, among_idle);
	pool->bytes[hipGraphMemAttrReservedMemCurrent] += block->size;
	raise_to(&pool->bytes[hipGraphMemAttrReservedMemHigh],
		 pool->bytes[hipGraphMemAttrReservedMemCurrent]);
	*added = block;
	return hipSuccess;
}

/* Whether @step, or with none a later launch, can allocate in @block. */
static bool is_vacant(const struct block *block,
		      const struct hip_memory_step *step)
{
	return !block->holder &&
	       (!step || block->launch != hip_graph_launches ||
		block->chain == step->chain);
}

static struct block *find_idle(int device, size_t size,
			       const struct hip_memory_step *step)
{
	struct block *block;

	LIST_FOREACH(block, &pools[device].idle, among_idle)
		if (block->size == size && is_vacant(block, step))
			break;
	return block;
}

/* Map @memory to a vacant block, in place of any that it has. */
static hipError_t map(struct hip_graph_memory *memory,
		      const struct hip_memory_step *step)
{
	struct block *block = find_idle(memory->device, memory->size, step);
	hipError_t error = block ? hipSuccess : add_block(memory, &block);

	if (!error && memory->block)
		error = unmap(memory);
	if (!error)
		error = hip_result(kfdrt_map(memory->start, memory->size,
					     block->backing, 0));
	if (error)
		return error;
	for (uint64_t left = memory->access; left && !error; left &= left - 1)
		error = hip_result(kfdrt_set_access(memory->start, memory->size,
						    __builtin_ctzll(left),
						    KFDRT_ACCESS_READ_WRITE));
	if (error) {
		kfdrt_unmap(memory->start, memory->size);
		return error;
	}
	memory->block = block;
	LIST_INSERT_HEAD(&block->mappings, memory, link);
	if (!memory->claimed)
		set_users(&pools[memory->device], block, NULL, memory);
	return hipSuccess;
}

/* Reuse an allocation that no node names any more, with its mapping. */
static struct hip_graph_memory *revive(const struct hip_graph_memory *wanted)
{
	struct block *block = find_idle(wanted->device, wanted->size, NULL);
	struct hip_graph_memory *memory =
		block ? LIST_FIRST(&block->unnamed) : NULL;

	if (!memory || memory->access != wanted->access)
		return NULL;
	LIST_REMOVE(memory, link);
	LIST_INSERT_HEAD(&block->mappings, memory, link);
	set_users(&pools[memory->device], block, NULL, memory);
	return memory;
}

static hipError_t reserve(const struct hip_graph_memory *wanted,
			  struct hip_graph_memory **reserved)
{
	/* This alignment lets the GPU map a large block with large pages. */
	const size_t large = (size_t)2 << 20;
	struct hip_graph_memory *memory = malloc(sizeof(*memory));
	void *start;

	if (!memory)
		return hip_fail_memory();

	hipError_t error = hip_result(kfdrt_reserve(
		wanted->size, wanted->size < large ? 0 : large, NULL, &start));

	if (!error) {
		*memory = *wanted;
		memory->start = start;
		if (tsearch(memory, &tree, compare)) {
			*reserved = memory;
			return hipSuccess;
		}
		kfdrt_unreserve(start, wanted->size);
		error = hip_fail_memory();
	}
	free(memory);
	return error;
}

hipError_t hip_graph_memory_create(int device, uint64_t peers, size_t size,
				   struct hip_graph_memory **memory,
				   void **pointer)
{
	struct hip_graph_memory wanted = {
		.size = (size + KFDRT_GRANULE - 1) & -(size_t)KFDRT_GRANULE,
		.device = device,
	};
	struct kfdrt_device_info info;
	struct hip_device *opened;
	hipError_t error = hip_device_describe(device, &info);

	if (error)
		return error;
	if (size > info.memory_bytes)
		return hip_fail(hipErrorOutOfMemory,
				"%zu bytes are more than device %d has", size,
				device);
	wanted.access = peers | (uint64_t)1 << device;
	for (uint64_t left = wanted.access; left && !error; left &= left - 1)
		error = hip_device_open(__builtin_ctzll(left), &opened);
	if (error)
		return error;

	int state = hip_graph_memory_lock();

	in_use = true;
	*memory = revive(&wanted);
	if (!*memory)
		error = reserve(&wanted, memory);
	if (!error) {
		(*memory)->nodes = 1;
		*pointer = (*memory)->start;
	}
	return hip_graph_memory_unlock(state, error);
}

hipError_t hip_graph_memory_claim(void *pointer,
				  struct hip_graph_memory **claimed)
{
	int state = hip_graph_memory_lock();
	struct hip_graph_memory *memory = find(pointer);

	if (!memory || memory->start != pointer ||
	    (!memory->nodes && !hip_graph_memory_is_live(memory)))
		return hip_graph_memory_unlock(
			state, hip_invalid("no node of a graph allocates %p",
					   pointer));
	if (memory->claimed)
		return hip_graph_memory_unlock(
			state, hip_invalid("another node frees %p", pointer));
	memory->claimed = true;
	memory->nodes++;
	cancel_reservation(memory);
	*claimed = memory;
	return hip_graph_memory_unlock(state, hipSuccess);
}

void hip_graph_memory_put(struct hip_graph_memory *memory, bool claimed)
{
	if (!memory)
		return;

	int state = hip_graph_memory_lock();

	memory->claimed &= !claimed;
	memory->nodes--;
	collect(memory);
	(void)hip_graph_memory_unlock(state, hipSuccess);
}

hipError_t hip_graph_memory_touch(const void *pointer)
{
	if (!in_use)
		return hipSuccess;

	int state = hip_graph_memory_lock();
	struct hip_graph_memory *memory = find(pointer);

	return hip_graph_memory_unlock(state, memory && !memory->block
						      ? map(memory, NULL)
						      : hipSuccess);
}

hipError_t hip_graph_memory_begin_life(const struct hip_memory_step *step,
				       kfdrt_stream *stream)
{
	struct hip_graph_memory *memory = step->memory;
	struct pool *pool = &pools[memory->device];
	hipError_t error = hipSuccess;

	if (!hip_graph_memory_is_live(memory) &&
	    !(memory->block && is_vacant(memory->block, step)))
		error = map(memory, step);
	if (error)
		return error;

	struct block *block = memory->block;

	set_users(pool, block, memory, block->reserved_for);
	if (!block->used)
		pool->bytes[hipGraphMemAttrUsedMemCurrent] += block->size;
	block->used = true;
	raise_to(&pool->bytes[hipGraphMemAttrUsedMemHigh], pool->live_bytes);
	return hip_result(kfdrt_stream_wait_event(stream, block->last_use));
}

bool hip_graph_memory_release(void *pointer, kfdrt_stream *stream,
			      hipError_t *error)
{
	struct kfdrt_pointer_info info;

	/* Other memory is turned away without the lock. */
	if (!in_use || kfdrt_pointer_info(pointer, &info, sizeof(info)) ||
	    !(info.flags & KFDRT_POINTER_VIRTUAL))
		return false;

	const struct hip_device *device = hip_device_if_open(info.device);

	*error = stream || !device ? hipSuccess
				   : hip_result(kfdrt_device_wait(
					     device->native, KFDRT_FOREVER));
	if (*error)
		return true;

	int state = hip_graph_memory_lock();
	struct hip_graph_memory *memory = find(pointer);
	bool found = memory;

	if (found &&
	    (memory->start != pointer || !hip_graph_memory_is_live(memory)))
		*error = hip_invalid("%p is no live allocation of a graph",
				     pointer);
	else if (found && stream)
		*error = hip_result(
			kfdrt_event_record(memory->block->last_use, stream));
	if (found && !*error)
		hip_graph_memory_end_life(memory);
	(void)hip_graph_memory_unlock(state, hipSuccess);
	return found;
}

static hipError_t trim(struct pool *pool, bool live_too)
{
	int state = hip_graph_memory_lock();
	hipError_t error = hipSuccess;
	struct block *next;

	for (struct block *block = LIST_FIRST(&pool->all); block && !error;
	     block = next) {
		next = LIST_NEXT(block, among_all);
		if (block->holder && live_too)
			hip_graph_memory_end_life(block->holder);
		if (!block->holder)
			error = remove_block(pool, block);
	}
	return hip_graph_memory_unlock(state, error);
}

hipError_t hip_graph_memory_reset(int device)
{
	return trim(&pools[device], true);
}

void hip_graph_memory_forget(void)
{
	pthread_mutex_init(&lock, NULL);
	if (!in_use)
		return;
	in_use = false;
	tree = NULL;
	memset(pools, 0, sizeof(pools));
}

hipError_t hip_graph_memory_trim(int device)
{
	return trim(&pools[device], false);
}

uint64_t hip_graph_memory_usage(int device, hipGraphMemAttributeType attribute)
{
	int state = hip_graph_memory_lock();
	uint64_t bytes = pools[device].bytes[attribute];

	(void)hip_graph_memory_unlock(state, hipSuccess);
	return bytes;
}

void hip_graph_memory_clear_peak(int device, hipGraphMemAttributeType attribute)
{
	int state = hip_graph_memory_lock();

	pools[device].bytes[attribute] = 0;
	(void)hip_graph_memory_unlock(state, hipSuccess);
}
