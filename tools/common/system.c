#include "common/system.h"

#include "common/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MAX_TRIES 1000

int system_ioctl(int fd, unsigned long request, void *argument)
{
	for (int tries = 1; ioctl(fd, request, argument) < 0; tries++)
		if ((errno != EINTR && errno != EAGAIN) || tries == MAX_TRIES)
			return -errno;
	return 0;
}

static int read_all(int fd, size_t limit, char **bytes, size_t *size)
{
	size_t capacity = 0;
	ssize_t got;

	do {
		if (*size == capacity) {
			capacity = capacity ? 2 * capacity : 4096;
			capacity = capacity > limit ? limit + 1 : capacity;
			*bytes = cli_need(realloc(*bytes, capacity + 1));
		}
		got = TEMP_FAILURE_RETRY(
			read(fd, *bytes + *size, capacity - *size));
		if (got < 0)
			return -errno;
		*size += got;
		if (*size > limit)
			return -EFBIG;
	} while (got);
	(*bytes)[*size] = '\0';
	return 0;
}

int system_read_file(const char *path, size_t limit, char **bytes, size_t *size)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC)
				   : dup(STDIN_FILENO);
	int error;

	*bytes = NULL;
	*size = 0;
	if (fd < 0)
		return -errno;
	error = read_all(fd, limit, bytes, size);
	close(fd);
	if (error) {
		free(*bytes);
		*bytes = NULL;
	}
	return error;
}

const char *system_temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && folder[0] ? folder : "/tmp";
}
