#include "kernel/dmabuf.h"

#include "kernel/user.h"
#include "kernel/views.h"
#include "machine/faults.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODE_MARK S_ISVTX
#define MODE_GPU 0x3f
#define SEALS (F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL)

static const struct {
	mode_t mode;
	uint32_t flag;
} mode_flags[] = {
	{ 0x40, ABI_ALLOC_VRAM },
	{ 0x80, ABI_ALLOC_UNCACHED },
	{ 0x100, ABI_ALLOC_EXT_COHERENT },
};

static mode_t mode_of(const struct buffer *buffer)
{
	mode_t mode = MODE_MARK | buffer->gpu;

	for (size_t i = 0; i < COUNT_OF(mode_flags); i++)
		if (buffer->flags & mode_flags[i].flag)
			mode |= mode_flags[i].mode;
	return mode;
}

/* The mode has no room for WRITABLE, so another process assumes it. */
static uint32_t flags_of(mode_t mode)
{
	uint32_t flags = ABI_ALLOC_WRITABLE;

	for (size_t i = 0; i < COUNT_OF(mode_flags); i++)
		if (mode & mode_flags[i].mode)
			flags |= mode_flags[i].flag;
	return flags & ABI_ALLOC_VRAM ? flags : flags | ABI_ALLOC_GTT;
}

static int examine(int fd, struct stat *status)
{
	if (fstat(fd, status))
		return -EBADF;
	if (!S_ISREG(status->st_mode) || status->st_nlink ||
	    !(status->st_mode & MODE_MARK) || fcntl(fd, F_GET_SEALS) != SEALS ||
	    (status->st_mode & MODE_GPU) >= machine.gpus)
		return -EINVAL;
	return 0;
}

bool dmabuf_is(int fd)
{
	struct stat status;

	return !examine(fd, &status);
}

int dmabuf_get(int fd, struct buffer **result)
{
	struct buffer *buffer;
	struct stat status;
	int error = examine(fd, &status);

	if (error)
		return refuse(-error, "descriptor %d is no amdgpu dma-buf", fd);
	SPANS_EACH(buffer, &process->buffers, 0, UINT64_MAX) {
		if (buffer->dmabuf_inode == status.st_ino) {
			*result = buffer_get(buffer);
			return 0;
		}
	}
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return -ENOMEM;
	error = buffer_adopt(status.st_mode & MODE_GPU, status.st_size,
			     flags_of(status.st_mode), fd, result);
	if (error)
		close(fd);
	else
		(*result)->dmabuf_inode = status.st_ino;
	return error;
}

/* Copy a buffer to the file @to, skipping pages that were never touched. */
static bool copy_content(const struct buffer *buffer, int to)
{
	const off_t base = (off_t)buffer->file_offset;
	const off_t end = base + (off_t)buffer_size(buffer);
	off_t at = base;

	while ((at = lseek(buffer->fd, at, SEEK_DATA)) >= 0 && at < end) {
		off_t hole =
			(off_t)min_u64(lseek(buffer->fd, at, SEEK_HOLE), end);
		ssize_t done = pwrite(to, buffer->bytes + (at - base),
				      hole - at, at - base);

		if (done <= 0)
			return false;
		at += done;
	}
	return true;
}

static void suspend_gpus(bool suspend)
{
	struct device *device;

	EACH_DEVICE(device, process->acquired)
		(suspend ? gpu_suspend : gpu_resume)(device->gpu);
}

/*
 * Move a buffer from the arena to a file of its own, and point all its mappings
 * there.
 */
static int move_to_own_file(struct buffer *buffer)
{
	int fd = memfd_create("kfdsim-dmabuf", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct stat status;
	bool moved;

	if (fd < 0)
		return -errno;
	suspend_gpus(true);
	views_begin_move(buffer);
	moved = !ftruncate(fd, (off_t)buffer_size(buffer)) &&
		!fcntl(fd, F_ADD_SEALS, SEALS) &&
		!fchmod(fd, mode_of(buffer)) && !fstat(fd, &status) &&
		copy_content(buffer, fd) &&
		mmap(buffer->bytes, buffer_size(buffer), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED;

	struct buffer old = *buffer;

	if (moved) {
		buffer->fd = fd;
		buffer->file_offset = 0;
		buffer->dmabuf_inode = status.st_ino;
	}
	views_end_move(buffer);
	suspend_gpus(false);
	if (!moved) {
		close(fd);
		return -ENOMEM;
	}
	buffer_discard(&old);
	return 0;
}

int dmabuf_open(struct buffer *buffer, uint32_t flags)
{
	int fd = buffer->dmabuf_inode ? 0 : move_to_own_file(buffer);

	if (fd < 0)
		return fd;
	fd = fcntl(buffer->fd, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD,
		   0);
	return fd < 0 ? -errno : fd;
}

void dmabuf_number(struct allocation *allocation)
{
	struct ids *handles = &allocation->device->client_handles;
	struct buffer *buffer = allocation->buffer;

	if (!buffer || buffer->gpu != allocation->device->index ||
	    !(buffer->flags & (ABI_ALLOC_VRAM | ABI_ALLOC_GTT)))
		return;
	if (!handles->lowest_free)
		handles->lowest_free = 1;
	if (!buffer->client_handle) {
		int id = ids_add(handles, buffer, INT32_MAX);

		buffer->client_handle = id < 0 ? 0 : id;
	}
	allocation->client_handle = buffer->client_handle;
}

void dmabuf_forget(const struct allocation *allocation)
{
	struct ids *handles = &allocation->device->client_handles;
	struct buffer *holder = ids_get(handles, allocation->client_handle);

	if (holder) {
		holder->client_handle = 0;
		ids_remove(handles, allocation->client_handle);
	}
	buffer_put(allocation->exported);
}

/* Linux: kfd_mem_export_dmabuf(). */
int ioctl_export_dmabuf(void *data)
{
	struct abi_export_dmabuf *args = data;
	struct allocation *allocation = allocation_find(args->handle);
	struct buffer *buffer;
	int fd;

	if (!allocation)
		return refuse(EINVAL, "no handle %#" PRIx64, args->handle);
	buffer = allocation->buffer;
	if (!buffer || !(buffer->flags & (ABI_ALLOC_VRAM | ABI_ALLOC_GTT)))
		return refuse(EPERM, "only VRAM and GTT can be exported");
	if (!allocation->exported) {
		buffer = ids_get(&allocation->device->client_handles,
				 allocation->client_handle);
		if (!buffer)
			return refuse(
				ENOENT,
				"another free has deleted its GEM handle");
		allocation->exported = buffer_get(buffer);
	}
	fd = dmabuf_open(allocation->exported, args->flags);
	if (fd < 0)
		return fd;
	args->dmabuf_fd = fd;
	return 0;
}

/* Linux 7.2 also logs a warning: amdgpu_dma_buf_map(). */
int dmabuf_check_importer(const struct buffer *buffer, unsigned gpu)
{
	if (kfd_at_least(KFD_MINOR_LINUX_7_2) && buffer_is_vram(buffer) &&
	    machine_same_hive(buffer->gpu, gpu) &&
	    machine_package(buffer->gpu) != machine_package(gpu))
		return refuse(EINVAL,
			      "within a hive, only its owner imports VRAM");
	return 0;
}

int ioctl_import_dmabuf(void *data)
{
	struct kfd_ioctl_import_dmabuf_args *args = data;
	struct allocation shape = {
		.address = args->va_addr,
		.flags = ABI_ALLOC_WRITABLE | ABI_ALLOC_EXECUTABLE,
	};
	int error = device_bound(args->gpu_id, ENODEV, &shape.device);
	uint64_t handle;

	if (!error)
		error = dmabuf_get((int)args->dmabuf_fd, &shape.buffer);
	if (error)
		return error;
	shape.size = buffer_size(shape.buffer);
	error = dmabuf_check_importer(shape.buffer, shape.device->index);
	if (!error)
		error = allocation_add(&shape, &handle);
	if (error) {
		buffer_put(shape.buffer);
		return error;
	}
	allocation_find(handle)->exported = buffer_get(shape.buffer);
	args->handle = handle;
	return 0;
}

/* Linux: amdgpu_amdkfd_get_dmabuf_info(). */
static int give_metadata(struct kfd_ioctl_get_dmabuf_info_args *args)
{
	static const char metadata[256];
	uint32_t room = args->metadata_size;

	args->metadata_size = faults.dmabuf_metadata ? sizeof(metadata) : 0;
	if (room < args->metadata_size)
		return refuse(EINVAL, "there is no room for the metadata");
	if (!args->metadata_ptr || !args->metadata_size)
		return 0;
	return user_write(args->metadata_ptr, metadata, args->metadata_size);
}

int ioctl_get_dmabuf_info(void *data)
{
	struct kfd_ioctl_get_dmabuf_info_args *args = data;
	struct buffer *buffer;
	int error = dmabuf_get((int)args->dmabuf_fd, &buffer);

	if (error)
		return error;
	args->size = buffer_size(buffer);
	/*
	 * Linux adds the flag PUBLIC once the CPU has touched the buffer. The
	 * simulator cannot see that, so it never does.
	 */
	args->flags = buffer_is_vram(buffer) ? ABI_ALLOC_VRAM : ABI_ALLOC_GTT;

	/* GTT belongs to no partition, and then KFD names its first GPU. */
	if ((buffer->flags & ABI_ALLOC_VRAM) || !process->visible)
		args->gpu_id = machine_gpu_id(buffer->gpu);
	else
		args->gpu_id =
			machine_gpu_id(__builtin_ctzll(process->visible));
	buffer_put(buffer);
	return give_metadata(args);
}
