#include "machine/shared.h"

#include "machine/machine.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* This is above the descriptors that shell scripts choose for themselves. */
#define FIRST_HIGH_FD 48

/* Sparse, and larger than the counters of any number of processes. */
#define SHARED_SIZE (1024 * GIB)

int shared_create(void)
{
	int low = memfd_create("kfdsim-machine", 0);
	int fd = low < 0 ? -1 : fcntl(low, F_DUPFD, FIRST_HIGH_FD);
	struct stat status;
	char name[64];

	if (low >= 0)
		close(low);
	if (fd < 0)
		return -1;
	if (ftruncate(fd, SHARED_SIZE) || fstat(fd, &status)) {
		close(fd);
		return -1;
	}
	snprintf(name, sizeof(name), "%d %d %ju", getpid(), fd,
		 (uintmax_t)status.st_ino);
	setenv(ENV_SHARED, name, 1);
	return fd;
}

static bool is_file(int fd, uintmax_t inode)
{
	struct stat status;

	return !fstat(fd, &status) && status.st_ino == inode &&
	       status.st_size == SHARED_SIZE;
}

int shared_open(void)
{
	char *name = getenv(ENV_SHARED);
	char path[64];

	if (!name)
		return -1;

	long launcher = strtol(name, &name, 10);
	int fd = (int)strtol(name, &name, 10);
	uintmax_t inode = strtoumax(name, NULL, 10);

	if (is_file(fd, inode))
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);

	/* A process in between has closed it, as Python's subprocess does. */
	snprintf(path, sizeof(path), "/proc/%ld/fd/%d", launcher, fd);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0 || is_file(fd, inode))
		return fd;
	close(fd);
	return -1;
}

static int set_lock(int fd, unsigned resource, short type)
{
	struct flock lock = { .l_type = type, .l_start = resource, .l_len = 1 };

	return fd < 0 ? 0 : fcntl(fd, F_SETLK, &lock);
}

bool shared_claim(int fd, unsigned resource)
{
	return !set_lock(fd, resource, F_WRLCK);
}

void shared_release(int fd, unsigned resource)
{
	set_lock(fd, resource, F_UNLCK);
}
