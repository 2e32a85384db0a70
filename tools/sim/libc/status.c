/* stat(), access(), readlink() and realpath(), in all their spellings. */
#include "fs/vfs.h"
#include "libc/real.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Make the status of a simulated file's descriptor that of the file. */
static void disguise(struct stat *status)
{
	struct handle handle;
	struct node node;

	if (handle_from_status(status, &handle) && vfs_node_of(&handle, &node))
		vfs_stat(&node, status);
}

static int sim_fstat(int fd, struct stat *status)
{
	if (REAL(fstat)(fd, status))
		return -1;
	disguise(status);
	return 0;
}
INTERPOSE(fstat, sim_fstat);
INTERPOSE(fstat64, sim_fstat);

static int sim_fstatat(int folder_fd, const char *path, struct stat *status,
		       int flags)
{
	struct node node;
	int found = vfs_lookup(folder_fd, path, !(flags & AT_SYMLINK_NOFOLLOW),
			       &node);

	if (found != VFS_REAL) {
		if (!found)
			vfs_stat(&node, status);
		return libc_result(found);
	}
	if (REAL(fstatat)(folder_fd, path, status, flags))
		return -1;
	disguise(status);
	return 0;
}
INTERPOSE(fstatat, sim_fstatat);
INTERPOSE(fstatat64, sim_fstatat);

static int sim_stat(const char *path, struct stat *status)
{
	return sim_fstatat(AT_FDCWD, path, status, 0);
}
INTERPOSE(stat, sim_stat);
INTERPOSE(stat64, sim_stat);

static int sim_lstat(const char *path, struct stat *status)
{
	return sim_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
INTERPOSE(lstat, sim_lstat);
INTERPOSE(lstat64, sim_lstat);

/* Programs built against glibc before 2.33 call these four. */
static int sim_xstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return sim_stat(path, status);
}
INTERPOSE(__xstat, sim_xstat);
INTERPOSE(__xstat64, sim_xstat);

static int sim_lxstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return sim_lstat(path, status);
}
INTERPOSE(__lxstat, sim_lxstat);
INTERPOSE(__lxstat64, sim_lxstat);

static int sim_fxstat(int version, int fd, struct stat *status)
{
	(void)version;
	return sim_fstat(fd, status);
}
INTERPOSE(__fxstat, sim_fxstat);
INTERPOSE(__fxstat64, sim_fxstat);

static int sim_fxstatat(int version, int folder_fd, const char *path,
			struct stat *status, int flags)
{
	(void)version;
	return sim_fstatat(folder_fd, path, status, flags);
}
INTERPOSE(__fxstatat, sim_fxstatat);
INTERPOSE(__fxstatat64, sim_fxstatat);

static int sim_statx(int folder_fd, const char *path, int flags, unsigned mask,
		     struct statx *extended)
{
	struct stat status;
	struct node node;
	int found = vfs_lookup(folder_fd, path, !(flags & AT_SYMLINK_NOFOLLOW),
			       &node);

	if (found == VFS_REAL)
		return REAL(statx)(folder_fd, path, flags, mask, extended);
	if (found)
		return libc_result(found);
	vfs_stat(&node, &status);
	*extended = (struct statx){
		.stx_mask = STATX_BASIC_STATS,
		.stx_blksize = status.st_blksize,
		.stx_nlink = status.st_nlink,
		.stx_gid = status.st_gid,
		.stx_mode = status.st_mode,
		.stx_ino = status.st_ino,
		.stx_size = status.st_size,
		.stx_rdev_major = major(status.st_rdev),
		.stx_rdev_minor = minor(status.st_rdev),
	};
	return 0;
}
INTERPOSE(statx, sim_statx);

static int sim_faccessat(int folder_fd, const char *path, int mode, int flags)
{
	struct node node;
	int found = vfs_lookup(folder_fd, path, !(flags & AT_SYMLINK_NOFOLLOW),
			       &node);

	if (found != VFS_REAL)
		return libc_result(found ? found : vfs_access(&node, mode));
	if (folder_fd == AT_FDCWD && !flags)
		return REAL(access)(path, mode);
	return REAL(faccessat)(folder_fd, path, mode, flags);
}
INTERPOSE(faccessat, sim_faccessat);

static int sim_access(const char *path, int mode)
{
	return sim_faccessat(AT_FDCWD, path, mode, 0);
}
INTERPOSE(access, sim_access);

static int sim_eaccess(const char *path, int mode)
{
	return sim_faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}
INTERPOSE(eaccess, sim_eaccess);
INTERPOSE(euidaccess, sim_eaccess);

static ssize_t sim_readlinkat(int folder_fd, const char *path, char *buffer,
			      size_t size)
{
	struct text target;
	struct node node;
	int found = vfs_lookup(folder_fd, path, false, &node);

	if (found == VFS_REAL)
		return REAL(readlinkat)(folder_fd, path, buffer, size);
	if (found || node.entry->type != ENTRY_LINK)
		return libc_result(found ? found : -EINVAL);
	vfs_show(&node, &target);
	if (size > target.length)
		size = target.length;
	memcpy(buffer, target.bytes, size);
	return (ssize_t)size;
}
INTERPOSE(readlinkat, sim_readlinkat);

static ssize_t sim_readlink(const char *path, char *buffer, size_t size)
{
	return sim_readlinkat(AT_FDCWD, path, buffer, size);
}
INTERPOSE(readlink, sim_readlink);

static ssize_t sim_readlink_chk(const char *path, char *buffer, size_t size,
				size_t room)
{
	if (size > room)
		abort();
	return sim_readlink(path, buffer, size);
}
INTERPOSE(__readlink_chk, sim_readlink_chk);

static char *sim_realpath(const char *path, char *resolved)
{
	char own[VFS_PATH_MAX];
	struct node node;
	int found = vfs_lookup(AT_FDCWD, path, true, &node);

	if (found == VFS_REAL)
		return REAL(realpath)(path, resolved);
	if (libc_result(found))
		return NULL;
	vfs_path(&node, resolved ? resolved : own);
	return resolved ? resolved : strdup(own);
}
INTERPOSE(realpath, sim_realpath);

static char *sim_realpath_chk(const char *path, char *resolved, size_t room)
{
	if (room < PATH_MAX)
		abort();
	return sim_realpath(path, resolved);
}
INTERPOSE(__realpath_chk, sim_realpath_chk);
