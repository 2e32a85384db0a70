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

#include "base/barrier.h"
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

/*
 * Like kfdrt_lock_taken(), for a read-write lock that is taken in shared mode.
 * A thread that holds it so already may take it again, whatever else it holds.
 */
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
 * A lock for what every call touches: a stream, a queue, a graph, a pool or the
 * address map. All other locks are pthread mutexes.
 *
 * An atomic instruction takes as long as 50 others, so this is a biased lock.
 * Once one thread has taken it many times in a row, that thread enters and
 * leaves with plain stores to @inside. Any other thread takes @word, revokes
 * the bias, and waits for @inside to be false. The two sides exclude each other
 * as in Dekker's algorithm, and the revoker's membarrier() is the fence of
 * both. So taking or dropping this lock is not a full fence.
 */
struct kfdrt_inline_lock {
	const void *_Atomic biased_to; /* a thread, or NULL */
	_Atomic bool inside;
	/* The present holder took @word, and not the biased path. */
	bool by_word;
	uint16_t streak; /* how often in a row @last has taken @word */
	/* 0 if it is free, 1 if it is held, and 2 if threads may be sleeping on
	 * it too. It guards @streak and @last. */
	_Atomic uint32_t word;
	const void *last;
	/* The only thread that may write @inside. It may not have noticed a
	 * revocation yet, so only that thread can clear this field. */
	const void *_Atomic favourite;
};

/* Locks are not biased until this has been called, nor if Linux refuses. In a
 * process that has threads, the first call takes some milliseconds. */
void kfdrt_locks_allow_bias(void);

void kfdrt_inline_lock_word(struct kfdrt_inline_lock *lock);
void kfdrt_inline_unlock_word(struct kfdrt_inline_lock *lock);

static ALWAYS_INLINE bool kfdrt_is_biased_to(struct kfdrt_inline_lock *lock,
					     const void *thread)
{
	return likely(atomic_load_explicit(&lock->biased_to,
					   memory_order_acquire) == thread);
}

static ALWAYS_INLINE void kfdrt_inline_lock(struct kfdrt_inline_lock *lock)
{
	const void *self = kfdrt_this_thread();

	if (kfdrt_is_biased_to(lock, self)) {
#ifdef __SANITIZE_THREAD__
		/* It cannot see that a thread which has ended comes before the
		 * next with the same address. */
		(void)atomic_load(&lock->inside);
#endif
		atomic_store_explicit(&lock->inside, true,
				      memory_order_relaxed);
		atomic_signal_fence(memory_order_seq_cst);
		if (kfdrt_is_biased_to(lock, self))
			return;
	}
	kfdrt_inline_lock_word(lock);
}

static ALWAYS_INLINE void kfdrt_inline_unlock(struct kfdrt_inline_lock *lock)
{
	if (unlikely(lock->by_word))
		kfdrt_inline_unlock_word(lock);
	else
		atomic_store_explicit(&lock->inside, false,
				      memory_order_release);
}

/* The same lock and unlock as function calls, which take less code. */
void kfdrt_outline_lock(struct kfdrt_inline_lock *lock);
void kfdrt_outline_unlock(struct kfdrt_inline_lock *lock);

/* These inline the lock. They are for direct submission, where even the cost of
 * a function call matters. */
#define kfdrt_lock_hot(lock, rank) \
	(kfdrt_lock_taken(lock, rank), kfdrt_inline_lock(lock))
#define kfdrt_unlock_hot(lock) \
	(kfdrt_inline_unlock(lock), kfdrt_lock_dropped(lock))

/* These take a pointer to either kind of lock. */
#define kfdrt_lock(lock, rank)                              \
	(kfdrt_lock_taken(lock, rank), (void)_Generic(lock, \
		 pthread_mutex_t *: pthread_mutex_lock,     \
		 default: kfdrt_outline_lock)(lock))
#define kfdrt_unlock(lock)                                \
	((void)_Generic(lock,                             \
		 pthread_mutex_t *: pthread_mutex_unlock, \
		 default: kfdrt_outline_unlock)(lock),    \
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

/*
 * Keep the thread from being cancelled until the end of the block. Every call
 * of a cancellation point needs this, or a lock or a reference would be lost.
 */
#define KFDRT_NO_CANCEL                                                  \
	const int cancel_state_                                          \
		__attribute__((cleanup(kfdrt_cancel_restore), unused)) = \
			kfdrt_cancel_disable()

#endif
