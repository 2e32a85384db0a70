/* open(), fopen() and read(). */
#include "fs/vfs.h"
#include "libc/real.h"
#include "machine/faults.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int open_at(int folder_fd, const char *path, int flags, mode_t mode)
{
	struct node node;
	int found = vfs_lookup(folder_fd, path, !(flags & O_NOFOLLOW), &node);

	if (found == VFS_REAL)
		return REAL(openat)(folder_fd, path, flags, mode);
	return libc_result(found ? found : vfs_open(&node, flags));
}

static mode_t mode_argument(int flags, va_list arguments)
{
	bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;

	return creates ? va_arg(arguments, mode_t) : 0;
}

static int sim_openat(int folder_fd, const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_at(folder_fd, path, flags, mode);
}
INTERPOSE(openat, sim_openat);
INTERPOSE(openat64, sim_openat);
INTERPOSE(__openat_2, sim_openat);
INTERPOSE(__openat64_2, sim_openat);

static int sim_open(const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode;

	va_start(arguments, flags);
	mode = mode_argument(flags, arguments);
	va_end(arguments);
	return open_at(AT_FDCWD, path, flags, mode);
}
INTERPOSE(open, sim_open);
INTERPOSE(open64, sim_open);
INTERPOSE(__open_2, sim_open);
INTERPOSE(__open64_2, sim_open);

static bool is_unreadable(int fd)
{
	struct handle handle;

	return faults_refuse_reads() && handle_from_fd(fd, &handle) &&
	       handle.kind == HANDLE_UNREADABLE;
}

static ssize_t refuse_read(void *cookie, char *buffer, size_t size)
{
	(void)cookie;
	(void)buffer;
	(void)size;
	return libc_result(-EPERM);
}

static FILE *sim_fopen(const char *path, const char *mode)
{
	struct node node;
	int found = vfs_lookup(AT_FDCWD, path, true, &node);

	if (found == VFS_REAL)
		return REAL(fopen)(path, mode);

	int flags = (strpbrk(mode, "wa+") ? O_RDWR : O_RDONLY) |
		    (strchr(mode, 'e') ? O_CLOEXEC : 0);
	int fd = libc_result(found ? found : vfs_open(&node, flags));
	FILE *file;

	if (fd < 0)
		return NULL;

	/*
	 * stdio's reads cannot be interposed, so return a stream whose reads
	 * fail.
	 */
	if (is_unreadable(fd)) {
		close(fd);
		return fopencookie(
			NULL, mode,
			(cookie_io_functions_t){ .read = refuse_read });
	}
	file = fdopen(fd, mode);
	if (!file)
		close(fd);
	return file;
}
INTERPOSE(fopen, sim_fopen);
INTERPOSE(fopen64, sim_fopen);

static ssize_t sim_read(int fd, void *buffer, size_t size)
{
	return is_unreadable(fd) ? libc_result(-EPERM)
				 : REAL(read)(fd, buffer, size);
}
INTERPOSE(read, sim_read);

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t room);

static ssize_t sim_read_chk(int fd, void *buffer, size_t size, size_t room)
{
	return is_unreadable(fd) ? libc_result(-EPERM)
				 : REAL(__read_chk)(fd, buffer, size, room);
}
INTERPOSE(__read_chk, sim_read_chk);

static ssize_t sim_pread(int fd, void *buffer, size_t size, off_t offset)
{
	return is_unreadable(fd) ? libc_result(-EPERM)
				 : REAL(pread)(fd, buffer, size, offset);
}
INTERPOSE(pread, sim_pread);
INTERPOSE(pread64, sim_pread);
