/* The log of ioctls and packets that the option "log" turns on. */
#ifndef KFDRT_BASE_LOG_H
#define KFDRT_BASE_LOG_H

#include "base/options.h"
#include "base/util.h"

static inline bool kfdrt_logging(void)
{
	return unlikely(kfdrt_option(OPTION_LOG));
}

/* Check that the log can move to @path, and let its next failure be reported.
 * @label is how the user spelled the option. */
int kfdrt_log_prepare(const char *label, const char *path);

/* Append a line, with the time and thread. Call it only if kfdrt_logging(). The
 * first failure goes to kfdrt_defer_error(). */
void kfdrt_log(const char *format, ...)
	__attribute__((cold, format(printf, 1, 2)));

/* Append a line that holds @label and @count dwords in hex. */
void kfdrt_log_dwords(const char *label, const uint32_t *dwords, size_t count)
	__attribute__((cold));

#endif
