#include "base/lock.h"

#include "base/futex.h"

#include <linux/membarrier.h>

/* A revocation costs some microseconds, which this many biased acquisitions
 * save. */
#define STREAK_FOR_BIAS 1024
#define REVOKER_NAP (20 * MICROSECOND)

/* Whether membarrier() is registered. The child of a fork inherits that too. */
static _Atomic bool may_bias;

static bool membarrier(int command)
{
	return !syscall(SYS_membarrier, command, 0, 0);
}

void kfdrt_locks_allow_bias(void)
{
	if (!may_bias)
		may_bias =
			membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

/* Take the bias from its thread. After the membarrier, either we see that
 * thread inside the lock, or it sees that it has lost the bias. */
static __attribute__((cold)) void revoke_bias(struct kfdrt_inline_lock *lock)
{
	lock->biased_to = NULL;
	/* A seccomp filter may have been installed since the registration. Then
	 * sleep instead, for longer than any store stays unseen. */
	if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
		may_bias = false;
		kfdrt_nap(20 * MILLISECOND);
	}
	while (lock->inside)
		kfdrt_nap(REVOKER_NAP);
}

__attribute__((noinline)) void
kfdrt_inline_lock_word(struct kfdrt_inline_lock *lock)
{
	const void *self = kfdrt_this_thread();
	uint32_t vacant = 0;

	/* This thread's bias has been revoked, perhaps just as it was
	 * entering. */
	if (unlikely(lock->favourite == self)) {
		lock->inside = false;
		lock->favourite = NULL;
	}
	if (unlikely(!atomic_compare_exchange_strong(&lock->word, &vacant, 1)))
		while (atomic_exchange(&lock->word, 2))
			kfdrt_futex_wait(&lock->word, 2, UINT64_MAX);
	if (unlikely(lock->biased_to))
		revoke_bias(lock);
	lock->by_word = true;
	lock->streak = lock->last == self ? lock->streak + 1 : 1;
	lock->last = self;
	if (unlikely(lock->streak >= STREAK_FOR_BIAS) && may_bias &&
	    !lock->favourite)
		lock->biased_to = lock->favourite = self;
}

__attribute__((noinline)) void
kfdrt_inline_unlock_word(struct kfdrt_inline_lock *lock)
{
	lock->by_word = false;
	if (unlikely(atomic_exchange(&lock->word, 0) != 1))
		kfdrt_futex_wake(&lock->word, 1);
}

void kfdrt_outline_lock(struct kfdrt_inline_lock *lock)
{
	kfdrt_inline_lock(lock);
}

void kfdrt_outline_unlock(struct kfdrt_inline_lock *lock)
{
	kfdrt_inline_unlock(lock);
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
