/*
 * Files and processes that cannot outlive the launcher, however it ends. On a
 * failure these say why and exit with EXIT_MACHINE.
 */
#ifndef KFDRT_VM_HOST_H
#define KFDRT_VM_HOST_H

#include <stddef.h>
#include <sys/types.h>

/* Pass on the result of a system call, unless it is negative. */
int host_need(int result, const char *what);

/* A new string. */
char *host_format(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

void host_write(int fd, const void *bytes, size_t size, const char *what);

/* A file in memory that holds @bytes. Children inherit it. */
int host_memory_file(const void *bytes, size_t size);

/* For mkstemp() or mkdtemp(). Delete what they make as soon as it is open. */
char *host_temporary_pattern(void);

/* The name by which a child opens a file that it has inherited. */
char *host_path(int fd);

/*
 * fork(). The child has a session of its own, out of the terminal's reach, and
 * no input. It gets @death_signal when the launcher ends.
 */
pid_t host_fork(int death_signal);

#endif
