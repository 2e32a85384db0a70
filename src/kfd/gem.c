#include "kfd/gem.h"

#include "base/lock.h"
#include "kfd/ioctl.h"

#include <amdgpu_drm.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#define CLOSE_TRIES 3

/* This is held over the ioctls that open and close handles, or a close could
 * destroy a handle that an open has just returned. */
static pthread_mutex_t lock KFDRT_PER_PROCESS;
static void *handles KFDRT_PER_PROCESS;

static int compare(const void *left, const void *right)
{
	const struct kfdrt_gem *a = left, *b = right;

	if (a->gpu != b->gpu)
		return a->gpu->index - b->gpu->index;
	return (a->handle > b->handle) - (a->handle < b->handle);
}

static int ask(const struct kfdrt_gem *gem, unsigned long request, void *args)
{
	int error = kfdrt_ioctl_on(gem->gpu->render_fd, request, args);

	return error ? kfdrt_ioctl_fail(error, request, "on GPU %d",
					gem->gpu->index)
		     : 0;
}

/* It is tried again after an error, since giving up would leak the memory. */
static void close_handle(const struct kfdrt_gem *gem)
{
	struct drm_gem_close args = { .handle = gem->handle };

	for (int i = 0; i < CLOSE_TRIES; i++)
		if (!kfdrt_ioctl_on(gem->gpu->render_fd, DRM_IOCTL_GEM_CLOSE,
				    &args))
			return;
}

int kfdrt_gem_open(struct kfdrt_gpu *gpu, int fd, struct kfdrt_gem **gem)
{
	struct kfdrt_gem *made = calloc(1, sizeof(*made)), **node;
	struct drm_prime_handle args = { .fd = fd };
	int error;

	if (!made)
		return kfdrt_fail_memory();
	made->gpu = gpu;
	kfdrt_lock(&lock, LOCK_BOS);
	error = ask(made, DRM_IOCTL_PRIME_FD_TO_HANDLE, &args);
	made->handle = args.handle;
	node = error ? NULL : tsearch(made, &handles, compare);
	if (node) {
		*gem = *node;
		(*gem)->opens++;
	} else if (!error) {
		close_handle(made);
		error = kfdrt_fail_memory();
	}
	if (!node || *node != made)
		free(made);
	kfdrt_unlock(&lock);
	return error;
}

void kfdrt_gem_close(struct kfdrt_gem *gem)
{
	if (!gem)
		return;
	kfdrt_lock(&lock, LOCK_BOS);
	if (!--gem->opens) {
		tdelete(gem, &handles, compare);
		close_handle(gem);
		free(gem);
	}
	kfdrt_unlock(&lock);
}

int kfdrt_gem_export(const struct kfdrt_gem *gem, int *fd)
{
	struct drm_prime_handle args = { .handle = gem->handle,
					 .flags = DRM_CLOEXEC | DRM_RDWR };
	int error = ask(gem, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args);

	*fd = error ? -1 : args.fd;
	return error;
}

int kfdrt_gem_offset(const struct kfdrt_gem *gem, uint64_t *offset)
{
	union drm_amdgpu_gem_mmap args = { .in.handle = gem->handle };
	int error = ask(gem, DRM_IOCTL_AMDGPU_GEM_MMAP, &args);

	*offset = args.out.addr_ptr;
	return error;
}

int kfdrt_gem_map(const struct kfdrt_gem *gem, uint64_t address, uint64_t size,
		  uint64_t offset, bool writable)
{
	struct drm_amdgpu_gem_va args = {
		.handle = gem->handle,
		.operation = AMDGPU_VA_OP_MAP,
		.flags = AMDGPU_VM_PAGE_READABLE |
			 (writable ? AMDGPU_VM_PAGE_WRITEABLE : 0),
		.va_address = address,
		.offset_in_bo = offset,
		.map_size = size,
	};

	return ask(gem, DRM_IOCTL_AMDGPU_GEM_VA, &args);
}

int kfdrt_gem_unmap(const struct kfdrt_gem *gem, uint64_t address,
		    uint64_t size)
{
	struct drm_amdgpu_gem_va args = { .handle = gem->handle,
					  .operation = AMDGPU_VA_OP_UNMAP,
					  .va_address = address,
					  .map_size = size };

	return ask(gem, DRM_IOCTL_AMDGPU_GEM_VA, &args);
}

void kfdrt_close_fd(int fd)
{
	KFDRT_NO_CANCEL;

	if (fd >= 0)
		close(fd);
}
