/* Importing and exporting allocations as dma-bufs. */
#include "api/memory/alloc.h"
#include "kfd/dmabuf.h"

static int back_import(struct kfdrt_alloc_request *request)
{
	struct kfdrt_allocation *allocation = request->allocation;
	bool device = allocation->region.kind == KFDRT_MEMORY_DEVICE;
	struct kfdrt_dmabuf dmabuf;
	int error = kfdrt_dmabuf_examine(request->gpu, request->fd, &dmabuf);

	if (error)
		return error;
	if (request->offset >= dmabuf.size ||
	    request->size > dmabuf.size - request->offset)
		return kfdrt_fail(-EINVAL,
				  "the range is not within the dma-buf");
	kfdrt_bos_start_sharing();
	error = kfdrt_bo_import(request->gpu, &dmabuf, 0,
				device ? BUFFER_DEVICE : BUFFER_EVERY_GPU,
				&allocation->block.object);
	if (error)
		return error;
	/* Deny CPU access. Another GPU may own the memory, and we cannot flush
	 * that GPU's HDP. */
	if (device)
		allocation->region.traits = 0;
	request->address =
		kfdrt_block_address(&allocation->block) + request->offset;
	if (!request->size)
		request->size = dmabuf.size;
	return 0;
}

int kfdrt_alloc_import(struct kfdrt_gpu *gpu, enum kfdrt_memory_kind kind,
		       int fd, uint64_t offset, uint64_t size, void **pointer)
{
	struct kfdrt_alloc_request request = { .gpu = gpu,
					       .size = size,
					       .flags = KFDRT_POINTER_IMPORTED,
					       .fd = fd,
					       .offset = offset };

	return kfdrt_alloc_run(&request, kind, back_import, pointer);
}

int kfdrt_import(kfdrt_device *device, int fd, void **pointer, size_t *size)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_pointer_info info = { 0 };
	/* The size is not known yet. */
	struct kfdrt_alloc_request request = { .size = 1 };
	int error = kfdrt_alloc_check(&request, device, 0, pointer);

	if (!error)
		error = kfdrt_alloc_import(request.gpu, KFDRT_MEMORY_DEVICE, fd,
					   0, 0, pointer);
	if (!error)
		kfdrt_pointer_info(*pointer, &info, sizeof(info));
	if (size)
		*size = info.size;
	return error;
}

int kfdrt_export(void *pointer, int *fd)
{
	KFDRT_KEEP_OPEN;
	const struct kfdrt_region *region =
		kfdrt_region_find((uintptr_t)pointer);

	if (!fd)
		return kfdrt_fail(-EINVAL,
				  "the place for the descriptor is NULL");
	*fd = -1;
	if (!region || region->start != (uintptr_t)pointer ||
	    region->kind != KFDRT_MEMORY_DEVICE ||
	    !(kfdrt_allocation_of(region)->flags & KFDRT_ALLOC_SHAREABLE))
		return kfdrt_fail(
			-EINVAL,
			"%p is not the start of device memory allocated with KFDRT_ALLOC_SHAREABLE",
			pointer);
	kfdrt_bos_start_sharing();
	return kfdrt_bo_export(kfdrt_allocation_of(region)->block.object, fd);
}
