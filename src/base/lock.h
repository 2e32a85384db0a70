/*
 * Locks, and the one order in which they are taken.
 *
 * A thread may take a lock only if it ranks after every lock that the thread
 * holds. docs/architecture.md says what each one guards. A build that is
 * configured with --enable-debug checks the order, and aborts on a violation.
 *
 * A lock that is all zeros is ready for use, and needs no destruction.
 */
#ifndef KFDRT_BASE_LOCK_H
#define KFDRT_BASE_LOCK_H

#include "base/util.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum kfdrt_lock_rank {
	LOCK_OPEN,
	LOCK_POOL_GROWTH,
	LOCK_CAPTURE,
	LOCK_GRAPH,
	LOCK_MEMORY_POOLS,
	LOCK_MEMORY_POOL,
	LOCK_PREFETCH_LOG,
	LOCK_HOSTCALL,
	LOCK_IPC,
	LOCK_VIRTUAL,
	LOCK_PAGEABLE_WRITES,
	LOCK_USES,
	LOCK_STREAMS,
	LOCK_STREAM,
	LOCK_SCHEDULER,
	LOCK_WORKERS,
	LOCK_EVENT,
	LOCK_OBJECTS,
	LOCK_QUEUE_POOL,
	LOCK_QUEUES,
	LOCK_QUEUE,
	LOCK_DEVICE,
	LOCK_TIMES,
	LOCK_TIMESTAMPS,
	LOCK_SIGNALS,
	LOCK_CHUNKS,
	LOCK_LAZY,
	LOCK_REMAPPING,
	LOCK_HWQUEUE,
	LOCK_GPUS,
	LOCK_SLABS,
	LOCK_PIECES,
	LOCK_ALLOCATIONS,
	LOCK_BO,
	LOCK_BOS,
	LOCK_HDP,
	LOCK_SPACE,
	LOCK_ACQUIRE,
	LOCK_FAULTS,
	LOCK_INVENTORY,
	LOCK_CONNECT,
	LOCK_TRACE,
	LOCK_OPTIONS,
};

#ifdef KFDRT_DEBUG
void kfdrt_lock_taken(const void *lock, enum kfdrt_lock_rank rank);
void kfdrt_lock_dropped(const void *lock);

/* As kfdrt_lock_taken(), for a share of a read-write lock. A thread that has a
 * share already may take another, whatever else it holds. */
void kfdrt_lock_shared(const void *lock, enum kfdrt_lock_rank rank);

/* In the child of a fork, the thread holds no lock. */
void kfdrt_locks_forget(void);

/* Call this before anything that may take any time: a wait for the GPU, a
 * user's function, or the recording of a call. Only LOCK_OPEN may be held. */
void kfdrt_assert_unlocked(void);
#else
#define kfdrt_lock_taken(lock, rank) ((void)(lock), (void)(rank))
#define kfdrt_lock_dropped(lock) ((void)(lock))
#define kfdrt_lock_shared(lock, rank) ((void)(lock), (void)(rank))
#define kfdrt_locks_forget() ((void)0)
#define kfdrt_assert_unlocked() ((void)0)
#endif

/*
 * The lock of a stream, a queue or a graph. Every call takes some of these, and
 * taking and dropping a pthread mutex is 57 instructions where this is 6. Other
 * locks are pthread's. Its word is 0 if it is free, 1 if it is held, and 2 if
 * threads may be sleeping on it too.
 */
struct kfdrt_inline_lock {
	_Atomic uint32_t word;
};

void kfdrt_inline_lock_sleep(struct kfdrt_inline_lock *lock);
void kfdrt_inline_lock_wake(struct kfdrt_inline_lock *lock);

static inline void kfdrt_inline_lock(struct kfdrt_inline_lock *lock)
{
	uint32_t vacant = 0;

	if (unlikely(!atomic_compare_exchange_strong(&lock->word, &vacant, 1)))
		kfdrt_inline_lock_sleep(lock);
}

static inline void kfdrt_inline_unlock(struct kfdrt_inline_lock *lock)
{
	if (unlikely(atomic_exchange(&lock->word, 0) != 1))
		kfdrt_inline_lock_wake(lock);
}

/* These take a pointer to either kind of lock. */
#define kfdrt_lock(lock, rank)                              \
	(kfdrt_lock_taken(lock, rank), (void)_Generic(lock, \
		 pthread_mutex_t *: pthread_mutex_lock,     \
		 default: kfdrt_inline_lock)(lock))
#define kfdrt_unlock(lock)                                \
	((void)_Generic(lock,                             \
		 pthread_mutex_t *: pthread_mutex_unlock, \
		 default: kfdrt_inline_unlock)(lock),     \
	 kfdrt_lock_dropped(lock))

static inline int kfdrt_cancel_disable(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return state;
}

static inline void kfdrt_cancel_restore(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/* Keep the thread from being cancelled until the end of the block. Every call
 * of a cancellation point needs this, or a lock or a reference would be lost.
 */
#define KFDRT_NO_CANCEL                                                  \
	const int cancel_state_                                          \
		__attribute__((cleanup(kfdrt_cancel_restore), unused)) = \
			kfdrt_cancel_disable()

#endif
