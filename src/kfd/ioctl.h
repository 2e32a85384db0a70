/* Every ioctl goes through here, to be retried, counted and logged.
 * Thread-safe. */
#ifndef KFDRT_KFD_IOCTL_H
#define KFDRT_KFD_IOCTL_H

#include "kfd/abi.h"
#include "kfd/cause.h"

/* Open /dev/kfd, if it is not open yet, and refuse a KFD that is too old. The
 * descriptor lasts as long as the process, as KFD's own state does. */
int kfdrt_kfd_connect(void);

/* These two are valid once kfdrt_kfd_connect() has succeeded. */
int kfdrt_kfd_fd(void);
struct kfd_version kfdrt_kfd_version(void);

/*
 * Make an ioctl on @fd, or on /dev/kfd. EINTR and EAGAIN are retried for about
 * a second.
 *
 * Return: 0 or the kernel's -errno. No cause is set.
 */
int kfdrt_ioctl_on(int fd, unsigned long request, void *args);
int kfdrt_ioctl(unsigned long request, void *args);

/* Make an ioctl that frees something. It is retried after any error, since
 * giving up would leak. */
int kfdrt_ioctl_release(unsigned long request, void *args);

/*
 * Set the cause "ioctl REQUEST WHAT failed: ERRNO", where @format gives WHAT.
 *
 * Return: @error, or another errno if the public API gives @error a meaning of
 * its own.
 */
int kfdrt_ioctl_cause(int error, unsigned long request, const char *format, ...)
	__attribute__((cold, format(printf, 3, 4)));

/* Tell the compiler and the analyzer that a failure is never 0. */
static inline int kfdrt_nonzero(int error)
{
	if (error >= 0)
		__builtin_unreachable();
	return error;
}

#define kfdrt_ioctl_fail(...) kfdrt_nonzero(kfdrt_ioctl_cause(__VA_ARGS__))

#endif
