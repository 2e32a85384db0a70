/* Sizes as people write them, in options, profiles and on the command line. */
#ifndef KFDRT_BASE_SIZE_H
#define KFDRT_BASE_SIZE_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Parse "4096", "0x1000", "4K" or "4 KiB". Return: false if @text is anything
 * else, or overflows. */
static inline bool kfdrt_parse_size(const char *text, uint64_t *value)
{
	static const char units[] = "kmgt";
	const char *unit;
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (errno)
		return false;
	end += strspn(end, " \t");
	if (!*end || !strcasecmp(end, "b"))
		return true;
	unit = strchr(units, tolower((unsigned char)*end));
	if (!unit || (end[1] && strcasecmp(end + 1, "ib") != 0))
		return false;
	return !__builtin_mul_overflow(
		*value, (uint64_t)1 << 10 * (unit - units + 1), value);
}

#endif
