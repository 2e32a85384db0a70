#include "base/error.h"

#include "base/fork.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char cause[KFDRT_ERROR_MAX];

/* Whoever sets the flag writes the cause and then the error. Whoever takes the
 * error reads the cause and then clears the flag. */
KFDRT_PER_PROCESS atomic_int kfdrt_deferred_error;
static KFDRT_PER_PROCESS atomic_bool deferring;
static char deferred_cause[KFDRT_ERROR_MAX];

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

void kfdrt_defer_error(int error, const char *format, ...)
{
	int saved = errno;
	va_list arguments;

	if (!error || atomic_exchange(&deferring, true))
		return;
	va_start(arguments, format);
	vsnprintf(deferred_cause, sizeof(deferred_cause), format, arguments);
	va_end(arguments);
	kfdrt_deferred_error = error;
	errno = saved;
}

int kfdrt_claim_deferred_error(void)
{
	int error = atomic_exchange(&kfdrt_deferred_error, 0);

	if (error) {
		kfdrt_set_error("%s", deferred_cause);
		deferring = false;
	}
	return error;
}
