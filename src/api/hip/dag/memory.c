#include "hip/dag/memory.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct block {
	kfdrt_backing backing;
	size_t size;
	kfdrt_event *last_use;
	bool used; /* by a launch */
	/* The allocation that is live in it, and one that has no node to free
	 * it and so will need it to itself. With neither, it is idle. */
	struct hip_graph_memory *holder, *heir;
	/* The launch that last freed it, and the chain of that node. */
	uint64_t launch;
	size_t chain;
	LIST_HEAD(, hip_graph_memory) mappings, unnamed;
	LIST_ENTRY(block) among_all, among_idle;
};

struct hip_graph_memory {
	char *start;
	size_t size;
	int device;
	uint64_t access; /* by device */
	size_t nodes; /* that name it */
	bool claimed;
	uint64_t launch; /* the last that has allocated it, or tried to */
	struct block *block; /* that it is mapped to, or NULL */
	LIST_ENTRY(hip_graph_memory) link;
};

/* It guards all of this file, and is held while a launch is queued. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree; /* of allocations, by address */
static _Atomic bool in_use;
static uint64_t launches;
static struct pool {
	LIST_HEAD(, block) all, idle;
	uint64_t live_bytes;
	uint64_t bytes[hipGraphMemAttrReservedMemHigh + 1];
} pools[KFDRT_MAX_DEVICES];

/* Unmapping waits, and a wait can be cancelled. */
static int enter(void)
{
	int state = hip_cancel_disable();

	pthread_mutex_lock(&lock);
	return state;
}

static hipError_t leave(int state, hipError_t error)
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

static bool is_live(const struct hip_graph_memory *memory)
{
	return memory->block && memory->block->holder == memory;
}

static void raise_to(uint64_t *high, uint64_t bytes)
{
	if (*high < bytes)
		*high = bytes;
}

static void set_users(struct pool *pool, struct block *block,
		      struct hip_graph_memory *holder,
		      struct hip_graph_memory *heir)
{
	if (!block->holder && !block->heir)
		LIST_REMOVE(block, among_idle);
	if (!holder && !heir)
		LIST_INSERT_HEAD(&pool->idle, block, among_idle);
	pool->live_bytes +=
		(holder ? block->size : 0) - (block->holder ? block->size : 0);
	block->holder = holder;
	block->heir = heir;
}

static void give_up_inheritance(struct hip_graph_memory *memory)
{
	struct block *block = memory->block;

	if (block && block->heir == memory)
		set_users(&pools[memory->device], block, block->holder, NULL);
}

/*
 * Call this when an allocation may have lost its last use. Unmapping would wait
 * for the GPU, so one that is mapped is kept for a later node or a trim.
 */
static void collect(struct hip_graph_memory *memory)
{
	if (memory->nodes || is_live(memory))
		return;
	if (memory->block) {
		give_up_inheritance(memory);
		LIST_REMOVE(memory, link);
		LIST_INSERT_HEAD(&memory->block->unnamed, memory, link);
		return;
	}
	tdelete(memory, &tree, compare);
	kfdrt_unreserve(memory->start, memory->size);
	free(memory);
}

static void end_life(struct hip_graph_memory *memory)
{
	set_users(&pools[memory->device], memory->block, NULL,
		  memory->block->heir);
	collect(memory);
}

static hipError_t unmap(struct hip_graph_memory *memory)
{
	hipError_t error = hip_result(kfdrt_unmap(memory->start, memory->size));

	if (error)
		return error;
	give_up_inheritance(memory);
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
	return !block->holder && (!step || block->launch != launches ||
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

/* Take over an allocation that no node names, with its mapping. */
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
	/* So that the GPU can map a large block with large pages. */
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

	int state = enter();

	in_use = true;
	*memory = revive(&wanted);
	if (!*memory)
		error = reserve(&wanted, memory);
	if (!error) {
		(*memory)->nodes = 1;
		*pointer = (*memory)->start;
	}
	return leave(state, error);
}

hipError_t hip_graph_memory_claim(void *pointer,
				  struct hip_graph_memory **claimed)
{
	int state = enter();
	struct hip_graph_memory *memory = find(pointer);

	if (!memory || memory->start != pointer ||
	    (!memory->nodes && !is_live(memory)))
		return leave(state,
			     hip_invalid("no node of a graph allocates %p",
					 pointer));
	if (memory->claimed)
		return leave(state,
			     hip_invalid("another node frees %p", pointer));
	memory->claimed = true;
	memory->nodes++;
	give_up_inheritance(memory);
	*claimed = memory;
	return leave(state, hipSuccess);
}

void hip_graph_memory_put(struct hip_graph_memory *memory, bool claimed)
{
	if (!memory)
		return;

	int state = enter();

	memory->claimed &= !claimed;
	memory->nodes--;
	collect(memory);
	(void)leave(state, hipSuccess);
}

hipError_t hip_graph_memory_touch(const void *pointer)
{
	if (!in_use)
		return hipSuccess;

	int state = enter();
	struct hip_graph_memory *memory = find(pointer);

	return leave(state,
		     memory && !memory->block ? map(memory, NULL) : hipSuccess);
}

static hipError_t check_steps(const struct hip_memory_steps *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		struct hip_graph_memory *memory = steps->at[i].memory;

		if (steps->at[i].frees) {
			if (!is_live(memory) && memory->launch != launches)
				return hip_invalid(
					"the graph frees %p, which is not allocated",
					(void *)memory->start);
		} else if (memory->launch == launches) {
			return hip_fail(hipErrorNotSupported,
					"two child graphs allocate %p",
					(void *)memory->start);
		} else if (is_live(memory) && !steps->auto_free) {
			return hip_invalid(
				"%p has not been freed since the graph's last launch",
				(void *)memory->start);
		} else {
			memory->launch = launches;
		}
	}
	return hipSuccess;
}

static hipError_t allocate(const struct hip_memory_step *step,
			   kfdrt_stream *stream)
{
	struct hip_graph_memory *memory = step->memory;
	struct pool *pool = &pools[memory->device];
	hipError_t error = hipSuccess;

	if (!is_live(memory) &&
	    !(memory->block && is_vacant(memory->block, step)))
		error = map(memory, step);
	if (error)
		return error;

	struct block *block = memory->block;

	set_users(pool, block, memory, block->heir);
	if (!block->used)
		pool->bytes[hipGraphMemAttrUsedMemCurrent] += block->size;
	block->used = true;
	raise_to(&pool->bytes[hipGraphMemAttrUsedMemHigh], pool->live_bytes);
	return hip_result(kfdrt_stream_wait_event(stream, block->last_use));
}

static void take_free(const struct hip_memory_step *step)
{
	step->memory->block->launch = launches;
	step->memory->block->chain = step->chain;
	end_life(step->memory);
}

hipError_t hip_graph_memory_launch(const struct hip_memory_steps *steps,
				   kfdrt_stream *stream,
				   hipError_t (*launch)(void *context,
							kfdrt_stream *stream),
				   void *context)
{
	const struct hip_memory_step *end = steps->at + steps->count, *step;
	int state = enter();

	launches++;

	hipError_t error = check_steps(steps);

	if (error)
		return leave(state, error);
	/* Another graph's allocation stays live until the launch has worked. */
	for (step = steps->at; step < end && !error; step++) {
		if (!step->frees)
			error = allocate(step, stream);
		else if (step->memory->launch == launches &&
			 is_live(step->memory))
			take_free(step);
	}
	if (!error)
		error = launch(context, stream);
	for (step = steps->at; step < end; step++) {
		struct hip_graph_memory *memory = step->memory;

		/* A launch that fails may still have queued a part. */
		if (memory->block &&
		    (!error || memory->block->holder == memory ||
		     memory->block->launch == launches))
			kfdrt_event_record(memory->block->last_use, stream);
		if (is_live(memory) && (error ? !step->frees : step->frees))
			end_life(memory);
	}
	return leave(state, error);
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

	int state = enter();
	struct hip_graph_memory *memory = find(pointer);
	bool found = memory;

	if (found && (memory->start != pointer || !is_live(memory)))
		*error = hip_invalid("%p is no live allocation of a graph",
				     pointer);
	else if (found && stream)
		*error = hip_result(
			kfdrt_event_record(memory->block->last_use, stream));
	if (found && !*error)
		end_life(memory);
	(void)leave(state, hipSuccess);
	return found;
}

static hipError_t trim(struct pool *pool, bool live_too)
{
	int state = enter();
	hipError_t error = hipSuccess;
	struct block *next;

	for (struct block *block = LIST_FIRST(&pool->all); block && !error;
	     block = next) {
		next = LIST_NEXT(block, among_all);
		if (block->holder && live_too)
			end_life(block->holder);
		if (!block->holder)
			error = remove_block(pool, block);
	}
	return leave(state, error);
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

hipError_t hipDeviceGraphMemTrim(int index)
{
	hipError_t error = hip_device_check(index);

	return error ? error : trim(&pools[index], false);
}

static hipError_t check_attribute(int index, hipGraphMemAttributeType attribute,
				  const void *value)
{
	hipError_t error = hip_device_check(index);

	if (error)
		return error;
	if ((unsigned int)attribute > hipGraphMemAttrReservedMemHigh)
		return hip_invalid("%d is no attribute of graph memory",
				   attribute);
	return value ? hipSuccess : hip_fail_null(value);
}

hipError_t hipDeviceGetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value)
{
	hipError_t error = check_attribute(index, attribute, value);

	if (error)
		return error;

	int state = enter();

	*(uint64_t *)value = pools[index].bytes[attribute];
	return leave(state, hipSuccess);
}

hipError_t hipDeviceSetGraphMemAttribute(int index,
					 hipGraphMemAttributeType attribute,
					 void *value)
{
	hipError_t error = check_attribute(index, attribute, value);

	if (error)
		return error;
	if ((attribute != hipGraphMemAttrUsedMemHigh &&
	     attribute != hipGraphMemAttrReservedMemHigh) ||
	    *(const uint64_t *)value)
		return hip_invalid(
			"only a high mark can be set, and only to 0");

	int state = enter();

	pools[index].bytes[attribute] = 0;
	return leave(state, hipSuccess);
}
