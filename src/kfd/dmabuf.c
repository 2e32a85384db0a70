#include "kfd/dmabuf.h"

#include "base/util.h"
#include "kfd/cause.h"
#include "kfd/gem.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <sys/mman.h>

#define MIXED_UP "allocate it again, and see docs/kernel-notes.md on exports"

int kfdrt_dmabuf_examine(struct kfdrt_gpu *gpu, int fd,
			 struct kfdrt_dmabuf *dmabuf)
{
	/* We do not use the metadata, but KFD fails unless there is room for
	 * it. */
	char metadata[KFD_DMABUF_MAX_METADATA] = "";
	struct kfd_dmabuf_info info = { .metadata_ptr = (uintptr_t)metadata,
					.metadata_size = sizeof(metadata),
					.dmabuf_fd = fd };
	int error;

	if (fd < 0)
		return kfdrt_fail(-EINVAL, "%d is not a descriptor", fd);
	error = kfdrt_ioctl(KFD_GET_DMABUF_INFO, &info);
	if (error) {
		error = kfdrt_ioctl_fail(error, KFD_GET_DMABUF_INFO,
					 "of descriptor %d", fd);
		if (error != -EBADF && error != -EINVAL)
			return error;
		return kfdrt_advise_fail(
			-EINVAL,
			"it has to be the dma-buf of an AMD GPU's buffer");
	}
	/* KFD calls all of an APU's memory GTT. */
	*dmabuf = (struct kfdrt_dmabuf){ fd, align_up(info.size, KFDRT_PAGE),
					 gpu->gpu_id,
					 !(info.flags & KFD_MEMORY_VRAM) &&
						 !gpu->integrated };
	/* Linux 7.2 lets only its owner import VRAM within a hive. The other
	 * GPUs then map it as a peer's. */
	if (info.flags & KFD_MEMORY_VRAM &&
	    kfdrt_gpu_acquire_in_hive(gpu, info.gpu_id))
		dmabuf->gpu_id = info.gpu_id;
	return 0;
}

int kfdrt_dmabuf_map(int fd, uint64_t address, uint64_t size, uint64_t offset,
		     bool writable)
{
	if (mmap((void *)address, size, PROT_READ | (writable ? PROT_WRITE : 0),
		 MAP_SHARED | MAP_FIXED, fd, (off_t)offset) == MAP_FAILED)
		return kfdrt_fail(-ENOMEM,
				  "mmap of %" PRIu64
				  " bytes of a dma-buf failed: %s",
				  size, kfdrt_errno_text(-errno).text);
	madvise((void *)address, size, MADV_DONTFORK);
	return 0;
}

int kfdrt_bo_import(struct kfdrt_gpu *gpu, const struct kfdrt_dmabuf *dmabuf,
		    uint64_t address, uint32_t flags, struct kfdrt_bo **object)
{
	const char *purpose = address ? "virtual memory" : "imported memory";
	struct kfd_import args = { .gpu_id = dmabuf->gpu_id,
				   .dmabuf_fd = dmabuf->fd };
	struct kfdrt_space *space = NULL;
	struct kfdrt_bo *made;
	int error = address ? 0
			    : kfdrt_space_reserve(dmabuf->size, 0, 0, purpose,
						  &space);

	if (error)
		return error;
	made = kfdrt_bo_begin(gpu, space, address, dmabuf->size, flags,
			      purpose);
	if (!made)
		return kfdrt_fail_memory();

	args.va_addr = (uintptr_t)made->buffer.address;
	error = kfdrt_ioctl(KFD_IMPORT_DMABUF, &args);
	if (error)
		error = kfdrt_ioctl_fail(error, KFD_IMPORT_DMABUF,
					 "of %" PRIu64 " bytes on GPU %d",
					 dmabuf->size, gpu->index);
	else
		made->handle = args.handle;
	if (!error && !(flags & (BUFFER_DEVICE | BO_UNMAPPED)))
		error = kfdrt_dmabuf_map(dmabuf->fd, args.va_addr, dmabuf->size,
					 0, true);
	return kfdrt_bo_finish(made, error, object);
}

/* Check that the dma-buf @fd is the buffer with the mmap offset @expected. */
static int check_export(struct kfdrt_bo *object, int fd, uint64_t expected)
{
	struct kfdrt_gem *gem;
	uint64_t offset;
	int error = kfdrt_gem_open(object->gpu, fd, &gem);

	if (error)
		return error;
	error = kfdrt_gem_offset(gem, &offset);
	kfdrt_gem_close(gem);
	if (!error && offset != expected)
		error = kfdrt_fail(
			-ENOTSUP,
			"Linux exported another buffer in place of the one at %p; " MIXED_UP,
			object->buffer.address);
	if (!error)
		object->unchecked_offset = 0;
	return error;
}

int kfdrt_bo_export(struct kfdrt_bo *object, int *fd)
{
	uint64_t expected = object->unchecked_offset;
	int error = kfdrt_bo_export_unchecked(object, fd);

	if (error) {
		error = kfdrt_ioctl_fail(
			error, KFD_EXPORT_DMABUF, "of %zu bytes at %p",
			object->buffer.size, object->buffer.address);
		return error == -ENOENT ? kfdrt_advise_fail(-ENOTSUP, MIXED_UP)
					: error;
	}
	if (expected && (error = check_export(object, *fd, expected))) {
		kfdrt_close_fd(*fd);
		*fd = -1;
	}
	return error;
}
