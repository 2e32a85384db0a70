/* Error messages. A function that fails returns a negative errno and sets the
 * "cause": the thread's message that kfdrt_last_error() returns. */
#ifndef KFDRT_BASE_ERROR_H
#define KFDRT_BASE_ERROR_H

#include <errno.h>
#include <stdatomic.h>

#define KFDRT_ERROR_MAX 768

/* Replace the cause. The arguments may refer to the old one. */
void kfdrt_set_error(const char *format, ...)
	__attribute__((cold, format(printf, 1, 2)));

const char *kfdrt_error_text(void);

/* Set the cause, and evaluate to @error, a negative errno. */
#define kfdrt_fail(error, ...) (kfdrt_set_error(__VA_ARGS__), (error))

#define kfdrt_fail_memory() kfdrt_fail(-ENOMEM, "out of host memory")

/*
 * Defer @error, a negative errno, and its cause: the user's next wait will
 * return it. It is dropped if an earlier one has not been taken yet. This takes
 * no lock, and leaves the thread's cause alone.
 */
void kfdrt_defer_error(int error, const char *format, ...)
	__attribute__((cold, format(printf, 2, 3)));

extern __attribute__((visibility("hidden"))) atomic_int kfdrt_deferred_error;
int kfdrt_claim_deferred_error(void) __attribute__((cold));

/* Return: the deferred error with its cause set, or 0 if there is none. Only
 * one caller gets each error. */
static inline int kfdrt_take_deferred_error(void)
{
	if (!atomic_load_explicit(&kfdrt_deferred_error, memory_order_relaxed))
		return 0;
	return kfdrt_claim_deferred_error();
}

#endif
