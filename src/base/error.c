#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char cause[KFDRT_ERROR_MAX];

void kfdrt_set_error(const char *format, ...)
{
	char text[KFDRT_ERROR_MAX];
	int saved = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	memcpy(cause, text, strlen(text) + 1);
	errno = saved;
}

const char *kfdrt_error_text(void)
{
	return cause;
}
