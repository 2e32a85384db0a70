#include "fs/handle.h"

#include "libc/real.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The size: tag 63:48, kind 47:40, GPU 39:32, value 31:0. */
#define TAG UINT64_C(0x4b46)

int handle_update(int fd, const struct handle *handle)
{
	uint64_t size = TAG << 48 | (uint64_t)handle->kind << 40 |
			(uint64_t)handle->gpu << 32 | handle->value;

	return ftruncate(fd, (off_t)size) ? -errno : 0;
}

int handle_create(const struct handle *handle, int flags)
{
	static const char *const names[] = {
		[HANDLE_KFD] = "kfdsim-kfd",
		[HANDLE_RENDER] = "kfdsim-render",
		[HANDLE_FOLDER] = "kfdsim-folder",
		[HANDLE_UNREADABLE] = "kfdsim-unreadable",
	};
	int fd = memfd_create(names[handle->kind],
			      flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	int error = fd < 0 ? -errno : handle_update(fd, handle);

	if (error && fd >= 0)
		close(fd);
	return error ? error : fd;
}

bool handle_from_status(const struct stat *status, struct handle *handle)
{
	uint64_t size = status->st_size;

	if (size >> 48 != TAG || status->st_nlink)
		return false;
	*handle = (struct handle){
		.kind = (uint8_t)(size >> 40),
		.gpu = (uint8_t)(size >> 32),
		.value = (uint32_t)size,
		.inode = status->st_ino,
	};
	return true;
}

bool handle_from_fd(int fd, struct handle *handle)
{
	struct stat status;

	return !REAL(fstat)(fd, &status) && handle_from_status(&status, handle);
}
