/* The one way into the kernel: retries, counting and logging. Thread-safe. */
#ifndef KFDRT_KFD_IOCTL_H
#define KFDRT_KFD_IOCTL_H

#include "kfd/abi.h"
#include "kfd/cause.h"

/* Open /dev/kfd, if it is not open yet, and refuse a KFD that is too old. The
 * descriptor lasts as long as the process, as KFD's own state does. */
int kfdrt_kfd_connect(void);

/* These hold once connected. */
int kfdrt_kfd_fd(void);
struct kfd_version kfdrt_kfd_version(void);

/* Return: 0 or the kernel's -errno. No cause is set. EINTR and EAGAIN are
 * retried, for about a second. */
int kfdrt_ioctl_on(int fd, unsigned long request, void *args);
int kfdrt_ioctl(unsigned long request, void *args);

/* For a request that gives something back. It is retried after any error, since
 * giving up would leak. */
int kfdrt_ioctl_release(unsigned long request, void *args);

/*
 * Set the cause "REQUEST of WHAT failed: ERRNO", where @format says what.
 *
 * Return: @error, or a stand-in if the public API gives it another meaning.
 */
int kfdrt_ioctl_cause(int error, unsigned long request, const char *format, ...)
	__attribute__((cold, format(printf, 3, 4)));

static inline int kfdrt_nonzero(int error)
{
	if (error >= 0)
		__builtin_unreachable();
	return error;
}

#define kfdrt_ioctl_fail(...) kfdrt_nonzero(kfdrt_ioctl_cause(__VA_ARGS__))

#endif
