/* The cause of this thread's last failure, for kfdrt_last_error(). */
#ifndef KFDRT_BASE_ERROR_H
#define KFDRT_BASE_ERROR_H

#include <errno.h>

#define KFDRT_ERROR_MAX 768

/* Replace the cause. The arguments may refer to the old one. */
void kfdrt_set_error(const char *format, ...)
	__attribute__((cold, format(printf, 1, 2)));

const char *kfdrt_error_text(void);

/* Set the cause, and yield @error, a negative errno. */
#define kfdrt_fail(error, ...) (kfdrt_set_error(__VA_ARGS__), (error))

#define kfdrt_fail_memory() kfdrt_fail(-ENOMEM, "out of host memory")

#endif
