/* Sleeping on a word of memory. Neither call is a cancellation point. */
#ifndef KFDRT_BASE_FUTEX_H
#define KFDRT_BASE_FUTEX_H

#include "base/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Sleep for at most @ns, unless *@word has moved on from @value. */
static inline void kfdrt_futex_wait(_Atomic uint32_t *word, uint32_t value,
				    uint64_t ns)
{
	struct timespec length = { (time_t)(ns / SECOND), (long)(ns % SECOND) };

	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &length, NULL, 0);
}

static inline void kfdrt_futex_wake(_Atomic uint32_t *word, int threads)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

#endif
