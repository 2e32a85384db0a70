/*
 * SDMA copies that a kernel starts itself, without help from the host.
 *
 * The host creates a queue with kfdrt_sdma_queue_create(), and passes its ring
 * to a kernel on the same GPU. The kernel calls kfdrt_sdma_copy(),
 * kfdrt_sdma_wait() and kfdrt_sdma_wait_all(), which are at the end of this
 * file. Include it in device code, which may be HIP C++, or C that clang
 * compiles for amdgcn. It needs no device library.
 *
 * <kfdrt.h> defines the general terms. A wave is a group of 64 work-items that
 * execute together, and a lane is one of them. The ring is the circular buffer
 * that holds the queue's packets. The copies that the lanes of one wave start
 * together on one queue form a submission. A ticket is the number of a
 * submission, by which a kernel waits for it.
 *
 * Any lanes of any waves may call these functions at the same time; the waves
 * take turns at the ring. The ring belongs to the host's queue, and tickets
 * need no release.
 */
#ifndef KFDRT_SDMA_H
#define KFDRT_SDMA_H

#include <stdint.h>

/* One copy has at most this many bytes. */
#define KFDRT_SDMA_MAX_BYTES ((uint64_t)1 << 30)

/* kfdrt_sdma_copy() returns this for a larger copy. It equals -E2BIG. */
#define KFDRT_SDMA_TOO_BIG (-7)

/*
 * A queue holds at most this many unfinished submissions. A wave that brings
 * another waits until one has finished.
 */
#define KFDRT_SDMA_DEPTH 1024

/*
 * The ring has this many bytes, which is enough for KFDRT_SDMA_DEPTH
 * submissions of 64 copies each and for the padding at its end.
 */
#define KFDRT_SDMA_RING_SIZE ((uint64_t)2 << 20)

/*
 * This is a queue as kernels see it, in uncached device memory. Only this
 * header and the library may access its fields. Compiled kernels depend on
 * their offsets, so those never change. The reserved fields keep words that
 * different parties write in separate cache lines.
 */
struct kfdrt_sdma_ring {
	/* This points to the KFDRT_SDMA_RING_SIZE bytes of the ring. */
	uint32_t *words;
	/*
	 * A wave stores the new @tail at both of these addresses, which tells
	 * the engine of the new packets.
	 */
	uint64_t *write_pointer, *doorbell;
	/* This is padding. */
	uint64_t reserved0[13];
	/*
	 * @started counts the submissions that have been given a turn, and
	 * @reserved1 is padding.
	 */
	uint64_t started, reserved1[15];
	/* This counts the submissions whose packets are in the ring. */
	uint64_t published;
	/* This counts all bytes ever written to the ring, and does not wrap. */
	uint64_t tail;
	/* This is padding. */
	uint64_t reserved2[14];
	/* This counts the finished submissions. The engine increments it. */
	uint64_t finished;
};

/*
 * This is the first word of a packet that copies a range. Its layout is
 * SDMA_PKT_COPY_LINEAR in Linux's vega10_sdma_pkt_open.h.
 */
#define KFDRT_SDMA_COPY_HEADER 0x00000001
/* That packet has this many bytes. */
#define KFDRT_SDMA_COPY_BYTES 28
/*
 * This is the first word of a packet that adds to a 64-bit counter. Its layout
 * is SDMA_PKT_ATOMIC in the same file.
 */
#define KFDRT_SDMA_ADD_HEADER 0x5e00000a
/* That packet has this many bytes. */
#define KFDRT_SDMA_ADD_BYTES 32

/*
 * This macro declares a device function. It is undefined when the compiler
 * targets only the host, which then sees none of the functions below.
 */
#if defined(__HIP__)
#define KFDRT_SDMA_FUNCTION \
	static inline __attribute__((device, always_inline, convergent))
#elif defined(__AMDGCN__)
#define KFDRT_SDMA_FUNCTION \
	static inline __attribute__((always_inline, convergent))
#endif

#ifdef KFDRT_SDMA_FUNCTION

/* ---- Internal helpers, which kernels must not call ---- */

/* These load and store at system scope, and so bypass the caches. */
#define KFDRT_SDMA_LOAD(from) __atomic_load_n(from, __ATOMIC_RELAXED)
#define KFDRT_SDMA_STORE(to, value) \
	__atomic_store_n(to, value, __ATOMIC_RELAXED)

/*
 * Wait until the wave's loads and stores have completed. For uncached memory
 * this orders them as a fence would, but does not write back the whole L2
 * cache.
 */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_drain(void)
{
	__asm__ volatile("s_waitcnt vmcnt(0) lgkmcnt(0)" ::: "memory");
}

/* Return the @value that lane number @lane of this wave holds. */
KFDRT_SDMA_FUNCTION uint64_t kfdrt_sdma_from_lane(uint64_t value, int lane)
{
	uint32_t low = __builtin_amdgcn_readlane((uint32_t)value, lane);
	uint32_t high =
		__builtin_amdgcn_readlane((uint32_t)(value >> 32), lane);

	return (uint64_t)high << 32 | low;
}

/* Store @value as two words at @out, and return the address after them. */
KFDRT_SDMA_FUNCTION uint32_t *kfdrt_sdma_put(uint32_t *out, uint64_t value)
{
	KFDRT_SDMA_STORE(&out[0], (uint32_t)value);
	KFDRT_SDMA_STORE(&out[1], (uint32_t)(value >> 32));
	return out + 2;
}

/*
 * Wait until the ring has room for submission number @turn, and all earlier
 * submissions are in it.
 */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_await_turn(struct kfdrt_sdma_ring *ring,
					       uint64_t turn)
{
	uint64_t ahead;

	while (turn - KFDRT_SDMA_LOAD(&ring->finished) >= KFDRT_SDMA_DEPTH)
		__builtin_amdgcn_s_sleep(32);
	/*
	 * A wave whose turn is far off polls less often, so that it does not
	 * delay the store that it is waiting for.
	 */
	while ((ahead = turn - KFDRT_SDMA_LOAD(&ring->published))) {
		if (ahead > 2)
			__builtin_amdgcn_s_sleep(32);
		__builtin_amdgcn_s_sleep(1);
	}
	kfdrt_sdma_drain();
}

/*
 * Hand the packets up to @tail to the engine, and pass the turn on. Each store
 * has to complete before the next, because the engine may poll the write
 * pointer, and the next wave's doorbell write must not overtake this one.
 */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_publish(struct kfdrt_sdma_ring *ring,
					    uint64_t turn, uint64_t tail)
{
	uint64_t *write_pointer = ring->write_pointer;
	uint64_t *doorbell = ring->doorbell;

	KFDRT_SDMA_STORE(&ring->tail, tail);
	kfdrt_sdma_drain();
	KFDRT_SDMA_STORE(write_pointer, tail);
	kfdrt_sdma_drain();
	KFDRT_SDMA_STORE(doorbell, tail);
	kfdrt_sdma_drain();
	KFDRT_SDMA_STORE(&ring->published, turn + 1);
}

/*
 * Write a copy packet for each active lane, and then a packet that counts the
 * submission as finished. @lanes is the mask of the active lanes. Return the
 * submission's ticket.
 */
KFDRT_SDMA_FUNCTION int64_t kfdrt_sdma_submit(struct kfdrt_sdma_ring *ring,
					      uint64_t lanes, uint64_t dst,
					      uint64_t src, uint32_t size)
{
	uint32_t count = __builtin_popcountll(lanes);
	uint32_t rank = __builtin_amdgcn_mbcnt_hi(
		(uint32_t)(lanes >> 32),
		__builtin_amdgcn_mbcnt_lo((uint32_t)lanes, 0));
	uint64_t bytes = count * KFDRT_SDMA_COPY_BYTES + KFDRT_SDMA_ADD_BYTES;
	uint64_t turn = 0, tail, at;
	uint32_t *words = ring->words, *out;

	if (!rank)
		turn = __atomic_fetch_add(&ring->started, 1, __ATOMIC_RELAXED);
	turn = kfdrt_sdma_from_lane(turn, __builtin_ctzll(lanes));
	kfdrt_sdma_await_turn(ring, turn);

	tail = KFDRT_SDMA_LOAD(&ring->tail);
	at = tail % KFDRT_SDMA_RING_SIZE;
	/*
	 * As in ROCr, a submission never crosses the ring's end. The rest of
	 * the ring is filled with zeros, which are NOP packets.
	 */
	if (at + bytes > KFDRT_SDMA_RING_SIZE) {
		for (uint64_t i = at / 4 + rank; i < KFDRT_SDMA_RING_SIZE / 4;
		     i += count)
			KFDRT_SDMA_STORE(&words[i], 0);
		tail += KFDRT_SDMA_RING_SIZE - at;
		at = 0;
	}
	out = words + (at + rank * KFDRT_SDMA_COPY_BYTES) / 4;
	KFDRT_SDMA_STORE(out, KFDRT_SDMA_COPY_HEADER);
	out = kfdrt_sdma_put(out + 1, size - 1);
	out = kfdrt_sdma_put(kfdrt_sdma_put(out, src), dst);
	if (rank == count - 1) {
		KFDRT_SDMA_STORE(out, KFDRT_SDMA_ADD_HEADER);
		out = kfdrt_sdma_put(out + 1, (uint64_t)&ring->finished);
		out = kfdrt_sdma_put(kfdrt_sdma_put(out, 1), 0);
		KFDRT_SDMA_STORE(out, 0);
	}
	/*
	 * The barriers keep the compiler from publishing the submission before
	 * all lanes have written their packets.
	 */
	__builtin_amdgcn_wave_barrier();
	if (!rank)
		kfdrt_sdma_publish(ring, turn, tail + bytes);
	__builtin_amdgcn_wave_barrier();
	return (int64_t)turn + 1;
}

/* ---- Functions for kernels ---- */

/**
 * Start a copy of @size bytes from @src to @dst on the queue @ring. The ranges
 * may have any alignment, but must not overlap, and this kernel must be able to
 * access both without a page fault. The copy sees every write that the calling
 * lane can see.
 *
 * The call waits for its turn and for room in the ring, but not for the copy.
 * Copies run in any order. Until a kernel has waited for this one, both ranges
 * must stay valid, nothing may write the source, and nothing may access the
 * destination. The addresses are not checked: a bad one is a memory fault of
 * the GPU, which the host's wait reports as -EFAULT.
 *
 * Return: a ticket for kfdrt_sdma_wait(), which is 0 if @size is 0, or:
 *   KFDRT_SDMA_TOO_BIG  @size is more than KFDRT_SDMA_MAX_BYTES. The calling
 *                       lane has started no copy.
 */
KFDRT_SDMA_FUNCTION int64_t kfdrt_sdma_copy(struct kfdrt_sdma_ring *ring,
					    void *dst, const void *src,
					    uint64_t size)
{
	int64_t ticket = size > KFDRT_SDMA_MAX_BYTES ? KFDRT_SDMA_TOO_BIG : 0;
	uint64_t left = __builtin_amdgcn_ballot_w64(size && !ticket);

	/*
	 * The source may still be in the L2 cache, which the engine does not
	 * read, so write the cache back.
	 */
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
	/* Lanes may name different queues, so each round serves one queue. */
	while (left) {
		uint64_t first = kfdrt_sdma_from_lane((uint64_t)ring,
						      __builtin_ctzll(left));
		int mine = size && !ticket && (uint64_t)ring == first;
		uint64_t lanes = __builtin_amdgcn_ballot_w64(mine);

		if (mine)
			ticket = kfdrt_sdma_submit(ring, lanes, (uint64_t)dst,
						   (uint64_t)src,
						   (uint32_t)size);
		left &= ~lanes;
	}
	return ticket;
}

/**
 * Wait, without a timeout, for the copies of @ticket and of all lower tickets
 * on the queue @ring. The calling lane then sees the bytes that they wrote. Any
 * lane of this or a later kernel may wait for a ticket, any number of times.
 * The ticket must come from the same queue, or the wait may never end.
 *
 * Return: 0, or:
 *   KFDRT_SDMA_TOO_BIG  @ticket is that error, so there was no copy to wait
 *                       for.
 */
KFDRT_SDMA_FUNCTION int kfdrt_sdma_wait(struct kfdrt_sdma_ring *ring,
					int64_t ticket)
{
	while ((int64_t)KFDRT_SDMA_LOAD(&ring->finished) < ticket)
		__builtin_amdgcn_s_sleep(2);
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
	return ticket < 0 ? (int)ticket : 0;
}

/**
 * Wait as kfdrt_sdma_wait() does for every copy that any wave has started on
 * the queue @ring so far. The call cannot fail.
 */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_wait_all(struct kfdrt_sdma_ring *ring)
{
	kfdrt_sdma_wait(ring, (int64_t)KFDRT_SDMA_LOAD(&ring->started));
}

#endif /* KFDRT_SDMA_FUNCTION */

#endif
