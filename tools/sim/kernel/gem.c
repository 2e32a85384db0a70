/* Linux: amdgpu_gem.c, drm_prime.c. */
#include "kernel/gem.h"

#include "kernel/dmabuf.h"
#include "kernel/drm.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define VA_NO_ALLOC (1 << 9)
#define VA_FLAGS                                                \
	(AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE |     \
	 AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE | \
	 AMDGPU_VM_MTYPE_MASK | VA_NO_ALLOC)

/* It is mapped like an allocation, but KFD has no handle for it. */
struct gem_mapping {
	struct allocation allocation;
	struct gem_mapping *next;
};

struct gem_handle {
	uint32_t number;
	uint64_t inode; /* This identifies the open file that has the handle. */
	struct buffer *buffer;
	struct gem_mapping *mappings;
	struct gem_handle *next; /* The next handle of the same buffer. */
};

static struct gem_handle *handle_of(const struct handle *file,
				    const struct buffer *buffer)
{
	struct gem_handle *handle = buffer->gem_handles;

	while (handle && handle->inode != file->inode)
		handle = handle->next;
	return handle;
}

bool gem_is_open(const struct handle *file, const struct buffer *buffer)
{
	return handle_of(file, buffer);
}

static struct gem_handle *find(const struct handle *file, uint32_t number)
{
	struct gem_handle *handle = ids_get(&process->gem_handles, number);

	return handle && handle->inode == file->inode ? handle : NULL;
}

/* The handle takes over the caller's reference, even on failure. */
static int add(const struct handle *file, struct buffer *buffer,
	       uint32_t *number)
{
	struct gem_handle *handle = malloc(sizeof(*handle));
	int id = handle ? ids_add(&process->gem_handles, handle, INT32_MAX)
			: -ENOMEM;

	if (id < 0) {
		free(handle);
		buffer_put(buffer);
		return id;
	}
	*handle = (struct gem_handle){ id, file->inode, buffer, NULL,
				       buffer->gem_handles };
	buffer->gem_handles = handle;
	*number = id;
	return 0;
}

/* KFD's limits do not count such a buffer. */
int gem_create(const struct handle *file, union drm_amdgpu_gem_create *args)
{
	uint64_t size = align_up(args->in.bo_size, PAGE);
	struct buffer *buffer;
	int error;

	if (args->in.domains != AMDGPU_GEM_DOMAIN_GTT)
		return refuse(EINVAL, "only buffers in GTT are simulated");
	if (!size || size >= machine_ttm_limit())
		return refuse(ENOMEM, "the size is 0, or more than GTT holds");
	error = buffer_create(file->gpu, size, 0, &buffer);
	if (error)
		return error;
	memset(args, 0, sizeof(*args));
	return add(file, buffer, &args->out.handle);
}

/* Importing a buffer again gives the same handle, with no second reference. */
int gem_import(const struct handle *file, struct drm_prime_handle *args)
{
	const struct gem_handle *handle;
	struct buffer *buffer;
	int error = dmabuf_get(args->fd, &buffer);

	if (error)
		return error;
	handle = handle_of(file, buffer);
	/*
	 * If KFD has acquired the file's VM, Linux attaches the buffer at once.
	 */
	if (!handle && file->value)
		error = dmabuf_check_importer(buffer, file->gpu);
	if (!handle && !error)
		return add(file, buffer, &args->handle);
	if (handle)
		args->handle = handle->number;
	buffer_put(buffer);
	return error;
}

int gem_export(const struct handle *file, struct drm_prime_handle *args)
{
	const struct gem_handle *handle = find(file, args->handle);
	int fd;

	if (args->flags & ~(DRM_CLOEXEC | DRM_RDWR))
		return refuse(EINVAL, "flags %#x are unknown", args->flags);
	if (!handle)
		return refuse(ENOENT, "no GEM handle %u", args->handle);
	fd = dmabuf_open(handle->buffer, args->flags);
	if (fd < 0)
		return fd;
	args->fd = fd;
	return 0;
}

int gem_mmap_offset(const struct handle *file, union drm_amdgpu_gem_mmap *args)
{
	const struct gem_handle *handle = find(file, args->in.handle);

	if (!handle)
		return refuse(ENOENT, "no GEM handle %u", args->in.handle);
	args->out.addr_ptr = handle->buffer->offsets.start;
	return 0;
}

/* No GPU uses a VM that KFD has not acquired, so its page tables are not kept.
 */
static int map(const struct handle *file, struct gem_handle *handle,
	       const struct drm_amdgpu_gem_va *args)
{
	struct device *device = &process->devices[file->gpu];
	uint64_t size = buffer_size(handle->buffer);
	struct gem_mapping *mapping;
	int error = 0;

	if ((args->va_address | args->offset_in_bo | args->map_size) % PAGE ||
	    !args->map_size || args->map_size > size ||
	    args->offset_in_bo > size - args->map_size)
		return refuse(EINVAL, "a mapping is whole pages of its buffer");
	mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return -ENOMEM;
	mapping->allocation = (struct allocation){
		.device = device,
		.address = args->va_address,
		.size = args->map_size,
		.offset = args->offset_in_bo,
		.buffer = handle->buffer,
		/*
		 * Such a mapping has no page-table entries that a GPU could
		 * use.
		 */
		.pages_lost = !(args->flags & AMDGPU_VM_PAGE_READABLE) ||
			      args->flags & AMDGPU_VM_DELAY_UPDATE,
	};
	if (args->flags & AMDGPU_VM_PAGE_WRITEABLE)
		mapping->allocation.flags |= ABI_ALLOC_WRITABLE;
	if (args->flags & AMDGPU_VM_PAGE_EXECUTABLE)
		mapping->allocation.flags |= ABI_ALLOC_EXECUTABLE;
	if (device->gpu && file->inode == device->render_inode)
		error = allocation_map(&mapping->allocation, device);
	if (error) {
		free(mapping);
		return error;
	}
	mapping->next = handle->mappings;
	handle->mappings = mapping;
	return 0;
}

static int unmap(struct gem_mapping **link)
{
	struct gem_mapping *mapping = *link;
	int error = mapping->allocation.mapped
			    ? allocation_unmap(&mapping->allocation,
					       mapping->allocation.device)
			    : 0;

	if (!error) {
		*link = mapping->next;
		free(mapping);
	}
	return error;
}

int gem_change_mapping(const struct handle *file,
		       const struct drm_amdgpu_gem_va *args)
{
	struct gem_handle *handle = find(file, args->handle);
	struct gem_mapping **link;

	if (args->va_address < GPU_VA_START || args->va_address >= GPU_VA_END)
		return refuse(EINVAL, "address %#llx is reserved",
			      args->va_address);
	if (args->flags & ~VA_FLAGS)
		return refuse(EINVAL, "flags %#x are unknown or not simulated",
			      args->flags);
	if (args->operation != AMDGPU_VA_OP_MAP &&
	    args->operation != AMDGPU_VA_OP_UNMAP)
		return refuse(EINVAL, "only MAP and UNMAP are simulated");
	if (!handle)
		return refuse(ENOENT, "no GEM handle %u", args->handle);
	if (args->operation == AMDGPU_VA_OP_MAP)
		return map(file, handle, args);
	/* The size is ignored, because a mapping is always removed whole. */
	for (link = &handle->mappings; *link; link = &(*link)->next)
		if ((*link)->allocation.address ==
		    (args->va_address & ~(PAGE - 1)))
			return unmap(link);
	return refuse(ENOENT, "no mapping of the buffer starts at %#llx",
		      args->va_address);
}

int gem_close(const struct handle *file, const struct drm_gem_close *args)
{
	struct gem_handle *handle = find(file, args->handle), **link;
	int error = 0;

	if (!handle)
		return refuse(EINVAL, "no GEM handle %u", args->handle);
	while (handle->mappings && !error)
		error = unmap(&handle->mappings);
	if (error)
		return error;
	for (link = &handle->buffer->gem_handles; *link != handle;)
		link = &(*link)->next;
	*link = handle->next;
	ids_remove(&process->gem_handles, args->handle);
	buffer_put(handle->buffer);
	free(handle);
	return 0;
}
