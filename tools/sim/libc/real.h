/* Standing in for libc's functions, and reaching the ones behind. */
#ifndef KFDSIM_LIBC_REAL_H
#define KFDSIM_LIBC_REAL_H

#include "unsanitized.h"

#include <dlfcn.h>
#include <errno.h>

/*
 * Export the static @function as @name. An alias, so that libc's own
 * declaration, with its fortified and 64-bit variants, is never in the way.
 */
#define INTERPOSE(name, function)                                    \
	extern __typeof__(function) interposed_##name __asm__(#name) \
		__attribute__((alias(#function), visibility("default")))

/* The next definition of @name, which is looked up on first use. */
#define REAL(name)                                                        \
	({                                                                \
		static void *cache;                                       \
		void *next = __atomic_load_n(&cache, __ATOMIC_RELAXED);   \
		if (!next) {                                              \
			next = dlsym(RTLD_NEXT, #name);                   \
			__atomic_store_n(&cache, next, __ATOMIC_RELAXED); \
		}                                                         \
		(__typeof__(name) *)next;                                 \
	})

/** Turn a result or -errno into libc's form. */
static inline long libc_result(long result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

#endif
