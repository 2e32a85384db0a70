#include "api/services/heap.h"

#include "api/memory/allocation.h"
#include "api/services/upload.h"

#include <search.h>
#include <stdlib.h>

/* The layout that __ockl_dm_init_v1 gives to hidden_heap_v1. */
#define RECORDS_BYTES (128 * KIB)
#define FIRST_SLABS_OFFSET 108544
#define SLAB_BYTES (2 * MIB)

struct first_slabs {
	uint64_t next, end, start;
};

struct kfdrt_kernel_heap {
	struct kfdrt_object object;
	void *records;
	struct kfdrt_bo *first_slabs; /* or NULL */
	pthread_mutex_t lock;
	void *blocks; /* a tree of the blocks that it has grown by */
};

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct kfdrt_buffer *)left)->address;
	uintptr_t b = (uintptr_t)((const struct kfdrt_buffer *)right)->address;

	return (a > b) - (a < b);
}

static void destroy_block(void *block)
{
	kfdrt_bo_destroy(block);
}

/* The allocator finds a block's slab by rounding its address down. */
static int create_block(struct kfdrt_gpu *gpu, uint64_t size,
			struct kfdrt_bo **block)
{
	return kfdrt_bo_create(gpu, size, size % SLAB_BYTES ? 0 : SLAB_BYTES,
			       BUFFER_DEVICE | BO_INTERNAL, "kernels' heap",
			       block);
}

/* Free the heap. Its records are an allocation, which the last close frees with
 * all the others. */
static void release(struct kfdrt_object *object)
{
	struct kfdrt_kernel_heap *heap = (struct kfdrt_kernel_heap *)object;

	tdestroy(heap->blocks, destroy_block);
	kfdrt_bo_destroy(heap->first_slabs);
	free(heap);
}

static int write_records(struct kfdrt_device *device,
			 const struct kfdrt_kernel_heap *heap)
{
	char *records = calloc(1, RECORDS_BYTES);
	int error;

	if (!records)
		return kfdrt_fail_memory();
	if (heap->first_slabs) {
		const struct kfdrt_buffer *buffer = &heap->first_slabs->buffer;
		uint64_t start = (uintptr_t)buffer->address;
		struct first_slabs slabs = { start, start + buffer->size,
					     start };

		memcpy(records + FIRST_SLABS_OFFSET, &slabs, sizeof(slabs));
	}
	error = kfdrt_upload(device, heap->records, records, RECORDS_BYTES);
	free(records);
	return error;
}

static int create(struct kfdrt_device *device)
{
	uint64_t bytes = align_up(kfdrt_option(OPTION_HEAP_BYTES), SLAB_BYTES);
	struct kfdrt_kernel_heap *heap = calloc(1, sizeof(*heap)), *none = NULL;
	int error = heap ? 0 : kfdrt_fail_memory();

	if (error)
		return error;
	if (bytes)
		error = create_block(device->gpu, bytes, &heap->first_slabs);
	if (!error)
		error = kfdrt_alloc_code(device->gpu, RECORDS_BYTES + 1, 0,
					 &heap->records);
	if (!error)
		error = write_records(device, heap);
	/* If two threads get here together, the first one's heap is kept. */
	if (!error &&
	    atomic_compare_exchange_strong(&device->heap, &none, heap)) {
		kfdrt_object_add(&heap->object, release);
		return 0;
	}
	if (heap->records)
		kfdrt_allocation_release(kfdrt_allocation_of(
			kfdrt_region_find((uintptr_t)heap->records)));
	release(&heap->object);
	return error;
}

int kfdrt_kernel_heap_get(struct kfdrt_device *device, uint64_t *address)
{
	int error = likely(device->heap) ? 0 : create(device);

	if (!error)
		*address = (uintptr_t)device->heap->records;
	return error;
}

uint64_t kfdrt_kernel_heap_grow(struct kfdrt_device *device, uint64_t size)
{
	struct kfdrt_kernel_heap *heap = device->heap;
	struct kfdrt_bo *block;
	uint64_t address;

	if (!heap || create_block(device->gpu, size, &block))
		return 0;
	address = (uintptr_t)block->buffer.address;
	kfdrt_lock(&heap->lock, LOCK_HOSTCALL);
	if (!tsearch(block, &heap->blocks, compare))
		address = 0;
	kfdrt_unlock(&heap->lock);
	if (!address)
		kfdrt_bo_destroy(block);
	return address;
}

bool kfdrt_kernel_heap_shrink(struct kfdrt_device *device, uint64_t address)
{
	struct kfdrt_buffer key = { .address = (void *)address };
	struct kfdrt_kernel_heap *heap = device->heap;
	struct kfdrt_bo **found, *block;

	if (!heap)
		return false;
	kfdrt_lock(&heap->lock, LOCK_HOSTCALL);
	found = tfind(&key, &heap->blocks, compare);
	block = found ? *found : NULL;
	tdelete(&key, &heap->blocks, compare);
	kfdrt_unlock(&heap->lock);
	kfdrt_bo_destroy(block);
	return found;
}

int kfdrt_kernel_heap_reset(kfdrt_device *device)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_kernel_heap *heap = error ? NULL : device->heap;
	void *blocks;

	if (!heap)
		return error;
	error = write_records(device, heap);
	if (error)
		return error;
	kfdrt_lock(&heap->lock, LOCK_HOSTCALL);
	blocks = heap->blocks;
	heap->blocks = NULL;
	kfdrt_unlock(&heap->lock);
	tdestroy(blocks, destroy_block);
	return 0;
}
