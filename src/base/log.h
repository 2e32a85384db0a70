/* The log of ioctls and packets that the option "log" turns on. */
#ifndef KFDRT_BASE_LOG_H
#define KFDRT_BASE_LOG_H

#include "base/options.h"
#include "base/util.h"

static inline bool kfdrt_logging(void)
{
	return unlikely(kfdrt_option(OPTION_LOG));
}

/* Append a line, with the time and thread. Call it only if kfdrt_logging(). */
void kfdrt_log(const char *format, ...)
	__attribute__((cold, format(printf, 1, 2)));

/* Likewise, followed by @count dwords in hex. */
void kfdrt_log_dwords(const char *label, const uint32_t *dwords, size_t count)
	__attribute__((cold));

#endif
