#include "base/lock.h"

#include "base/futex.h"

void kfdrt_inline_lock_sleep(struct kfdrt_inline_lock *lock)
{
	while (atomic_exchange(&lock->word, 2))
		kfdrt_futex_wait(&lock->word, 2, UINT64_MAX);
}

void kfdrt_inline_lock_wake(struct kfdrt_inline_lock *lock)
{
	kfdrt_futex_wake(&lock->word, 1);
}

/* The rest is the check of the lock order. */
#ifdef KFDRT_DEBUG

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_HELD 64

static _Thread_local struct hold {
	const void *lock;
	enum kfdrt_lock_rank rank;
	bool shared;
} held[MAX_HELD];
static _Thread_local int count;

__attribute__((format(printf, 1, 2))) static _Noreturn void
violation(const char *format, ...)
{
	KFDRT_NO_CANCEL;
	va_list arguments;

	fputs("kfdrt: this thread ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputs("; see enum kfdrt_lock_rank in src/base/lock.h\n", stderr);
	abort();
}

static struct hold *find(const void *lock)
{
	for (int i = 0; i < count; i++)
		if (held[i].lock == lock)
			return &held[i];
	return NULL;
}

static void take(const void *lock, enum kfdrt_lock_rank rank, bool shared)
{
	const struct hold *earlier = find(lock);
	bool nested = shared && earlier && earlier->shared;

	for (int i = 0; !nested && i < count; i++)
		if (held[i].rank >= rank)
			violation(
				"takes a lock of rank %d while it holds one of rank %d",
				rank, held[i].rank);
	if (count == MAX_HELD)
		violation("holds more than %d locks", MAX_HELD);
	held[count++] = (struct hold){ lock, rank, shared };
}

void kfdrt_lock_taken(const void *lock, enum kfdrt_lock_rank rank)
{
	take(lock, rank, false);
}

void kfdrt_lock_shared(const void *lock, enum kfdrt_lock_rank rank)
{
	take(lock, rank, true);
}

void kfdrt_lock_dropped(const void *lock)
{
	struct hold *hold = find(lock);

	if (!hold)
		violation("drops a lock that it does not hold");
	*hold = held[--count];
}

void kfdrt_assert_unlocked(void)
{
	for (int i = 0; i < count; i++)
		if (held[i].rank != LOCK_OPEN)
			violation("may block while it holds a lock of rank %d",
				  held[i].rank);
}

void kfdrt_locks_forget(void)
{
	count = 0;
}

#endif
