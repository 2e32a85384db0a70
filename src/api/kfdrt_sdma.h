/*
 * SDMA copies that a kernel starts itself, on a queue from
 * kfdrt_sdma_queue_create(). Include this in device code: C that clang compiles
 * for amdgcn, or HIP C++. It needs no device library.
 *
 * Any lanes of any waves may call these functions at once. The lanes of a wave
 * that call together share one submission, and waves take turns at the ring.
 */
#ifndef KFDRT_SDMA_H
#define KFDRT_SDMA_H

#include <stdint.h>

/* The largest copy. */
#define KFDRT_SDMA_MAX_BYTES ((uint64_t)1 << 30)

/* What a larger one gives in place of a ticket. It equals -E2BIG. */
#define KFDRT_SDMA_TOO_BIG (-7)

/* The submissions that may be unfinished. A wave that has one more waits. */
#define KFDRT_SDMA_DEPTH 1024

/* It holds that many submissions of 64 copies, and the padding at its end. */
#define KFDRT_SDMA_RING_SIZE ((uint64_t)2 << 20)

/*
 * A queue as kernels see it, in uncached device memory. Its fields are for this
 * header and the library. Compiled kernels depend on them, so they never move.
 */
struct kfdrt_sdma_ring {
	uint32_t *words;
	uint64_t *write_pointer, *doorbell;
	uint64_t reserved0[13];
	/* These count submissions: those that have taken their place in line,
	 * those that are in the ring, and those that the engine has finished.
	 */
	uint64_t started, reserved1[15];
	uint64_t published;
	uint64_t tail; /* Bytes written, which never wrap. */
	uint64_t reserved2[14];
	uint64_t finished;
};

/* Layouts: SDMA_PKT_COPY_LINEAR and SDMA_PKT_ATOMIC in Linux's
 * vega10_sdma_pkt_open.h. A dword of 0 is a NOP. */
#define KFDRT_SDMA_COPY_HEADER 0x00000001
#define KFDRT_SDMA_COPY_BYTES 28
#define KFDRT_SDMA_ADD_HEADER 0x5e00000a
#define KFDRT_SDMA_ADD_BYTES 32

#if defined(__HIP__)
#define KFDRT_SDMA_FUNCTION \
	static inline __attribute__((device, always_inline, convergent))
#elif defined(__AMDGCN__)
#define KFDRT_SDMA_FUNCTION \
	static inline __attribute__((always_inline, convergent))
#endif

#ifdef KFDRT_SDMA_FUNCTION

/* ---- The parts of the three functions at the end ---- */

/* These are at system scope, so they go past the caches. */
#define KFDRT_SDMA_LOAD(from) __atomic_load_n(from, __ATOMIC_RELAXED)
#define KFDRT_SDMA_STORE(to, value) \
	__atomic_store_n(to, value, __ATOMIC_RELAXED)

/* Wait until the wave's loads and stores are done. For uncached memory that
 * orders them as a fence would, without a write-back of the whole L2. */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_drain(void)
{
	__asm__ volatile("s_waitcnt vmcnt(0) lgkmcnt(0)" ::: "memory");
}

KFDRT_SDMA_FUNCTION uint64_t kfdrt_sdma_from_lane(uint64_t value, int lane)
{
	uint32_t low = __builtin_amdgcn_readlane((uint32_t)value, lane);
	uint32_t high =
		__builtin_amdgcn_readlane((uint32_t)(value >> 32), lane);

	return (uint64_t)high << 32 | low;
}

KFDRT_SDMA_FUNCTION uint32_t *kfdrt_sdma_put(uint32_t *out, uint64_t value)
{
	KFDRT_SDMA_STORE(&out[0], (uint32_t)value);
	KFDRT_SDMA_STORE(&out[1], (uint32_t)(value >> 32));
	return out + 2;
}

/* Wait for the earlier submissions to be in the ring, and for room in it. */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_await_turn(struct kfdrt_sdma_ring *ring,
					       uint64_t turn)
{
	uint64_t ahead;

	while (turn - KFDRT_SDMA_LOAD(&ring->finished) >= KFDRT_SDMA_DEPTH)
		__builtin_amdgcn_s_sleep(32);
	/* Waves far back in the line look seldom, to leave the word free. */
	while ((ahead = turn - KFDRT_SDMA_LOAD(&ring->published))) {
		if (ahead > 2)
			__builtin_amdgcn_s_sleep(32);
		__builtin_amdgcn_s_sleep(1);
	}
	kfdrt_sdma_drain();
}

/* Each store has to land before the next: the engine may poll the write
 * pointer, and the next wave's doorbell must not overtake this one. */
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

/* Write a copy for each of @lanes, which are the active ones, and then a packet
 * that counts the submission as finished. Return: its ticket. */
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
	/* As ROCr does, keep a submission from crossing the ring's end. */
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
	/* The barriers keep the compiler from letting lanes run ahead. */
	__builtin_amdgcn_wave_barrier();
	if (!rank)
		kfdrt_sdma_publish(ring, turn, tail + bytes);
	__builtin_amdgcn_wave_barrier();
	return (int64_t)turn + 1;
}

/* ---- What kernels call ---- */

/**
 * Start a copy of @size bytes, at any alignment, between two ranges that do not
 * overlap and that this kernel could touch without a page fault. The engine
 * sees all that the calling lane could see. Copies run in any order, so leave
 * both ranges alone until the copy has been waited for.
 *
 * Return: a ticket for kfdrt_sdma_wait(), or KFDRT_SDMA_TOO_BIG with nothing
 * started. A bad address is a fault of the GPU, which the host's wait reports.
 */
KFDRT_SDMA_FUNCTION int64_t kfdrt_sdma_copy(struct kfdrt_sdma_ring *ring,
					    void *dst, const void *src,
					    uint64_t size)
{
	int64_t ticket = size > KFDRT_SDMA_MAX_BYTES ? KFDRT_SDMA_TOO_BIG : 0;
	uint64_t left = __builtin_amdgcn_ballot_w64(size && !ticket);

	/* The engine does not look in the L2, where the source may still be. */
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
	/* Lanes may name different queues. Each round serves one queue. */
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
 * Wait for the copy that gave @ticket, and for all with lower tickets on that
 * queue. The calling lane then sees their bytes. Any lane of this or a later
 * kernel may wait for a ticket.
 *
 * Return: 0, or @ticket if that is an error.
 */
KFDRT_SDMA_FUNCTION int kfdrt_sdma_wait(struct kfdrt_sdma_ring *ring,
					int64_t ticket)
{
	while ((int64_t)KFDRT_SDMA_LOAD(&ring->finished) < ticket)
		__builtin_amdgcn_s_sleep(2);
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
	return ticket < 0 ? (int)ticket : 0;
}

/** Wait likewise for every copy that has been started on the queue so far. */
KFDRT_SDMA_FUNCTION void kfdrt_sdma_wait_all(struct kfdrt_sdma_ring *ring)
{
	kfdrt_sdma_wait(ring, (int64_t)KFDRT_SDMA_LOAD(&ring->started));
}

#endif /* KFDRT_SDMA_FUNCTION */

#endif
