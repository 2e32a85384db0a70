/* The files that a run writes at its end. */
#include "bench/bench.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool can_write_file(const char *path)
{
	char *copy = cli_need(strdup(path));
	struct stat status;
	int error = 0;

	if (!stat(path, &status))
		error = S_ISDIR(status.st_mode) ? EISDIR
			: access(path, W_OK)	? errno
						: 0;
	else if (errno != ENOENT || !path[0] || access(dirname(copy), W_OK))
		error = errno;
	free(copy);
	if (error)
		cli_fail("%s: %s", path, strerror(error));
	return !error;
}

bool write_file(const char *path, void (*write)(const void *context, FILE *out),
		const void *context)
{
	FILE *out = fopen(path, "we");
	bool written = false;

	if (out) {
		write(context, out);
		written = !ferror(out);
		written &= !fclose(out);
	}
	if (!written)
		cli_fail("%s: %s", path, strerror(errno));
	return written;
}
