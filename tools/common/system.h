/* What the commands ask of the kernel without the library's help. */
#ifndef KFDRT_TOOLS_SYSTEM_H
#define KFDRT_TOOLS_SYSTEM_H

#include <stddef.h>

/* ioctl(), repeated while it is interrupted. Return: 0 or -errno. */
int system_ioctl(int fd, unsigned long request, void *argument);

/*
 * Read all of @path, or standard input if it is "-", into memory that the
 * caller frees. A NUL follows it. -EFBIG: it holds more than @limit bytes.
 */
int system_read_file(const char *path, size_t limit, char **bytes,
		     size_t *size);

/* $TMPDIR, or else /tmp. */
const char *system_temporary_folder(void);

#endif
