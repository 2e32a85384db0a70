/* Writing what kernels print. All that comes from a kernel is untrusted. */
#ifndef KFDRT_API_SERVICES_PRINTF_H
#define KFDRT_API_SERVICES_PRINTF_H

#include "api/cmdbuf/cmdbuf.h"
#include "kernels/code_object.h"

#include <stdio.h>

/*
 * Print the @size bytes of a message: a format, unless @format gives that, and
 * then its arguments. A number takes 8 bytes, and a string is padded to them.
 * As in ROCm, the output ends where the arguments do, and %n only skips one.
 *
 * Return: the characters written, or -1.
 */
int kfdrt_printf(FILE *file, const char *format, const char *message,
		 size_t size);

static inline void kfdrt_printf_flush(void)
{
	fflush(stdout);
	fflush(stderr);
}

/* Give a kernel that was built with -mprintf-kind=buffered its buffer. */
int kfdrt_printf_reserve(struct kfdrt_cmdbuf *cmdbuf, uint64_t *address);

/* After that kernel, add the step that prints the buffer and empties it. */
int kfdrt_printf_record(struct kfdrt_cmdbuf *cmdbuf,
			const struct kfdrt_co *object, uint64_t buffer);

#endif
