/* Packets and tiny kernels for the rig's queues. */
#ifndef KFDRT_TESTS_SIM_GPU_PACKETS_H
#define KFDRT_TESTS_SIM_GPU_PACKETS_H

#include "rig.h"

#define BARRIER_BIT 0x100u
#define ACQUIRE(scope) ((scope) << 9)
#define RELEASE(scope) ((scope) << 11)
#define FENCES(scope) (ACQUIRE(scope) | RELEASE(scope))
#define IN_ORDER (BARRIER_BIT | FENCES(SYSTEM))

enum scope {
	NONE,
	AGENT,
	SYSTEM
};

union packet {
	uint32_t words[16];
	uint64_t quads[8];
	struct {
		uint16_t header, dimensions, group[3], reserved;
		uint32_t grid[3], private_bytes, lds_bytes;
		uint64_t descriptor, kernargs, unused, completion;
	};
};

/* Each takes two 64-bit arguments. */
enum kernel_kind {
	KERNEL_COPY, /* (to, from): COPY_GROUP_BYTES for each workgroup. */
	KERNEL_STORE, /* (to, value): 32 bits, at system scope. */
	KERNEL_WAIT, /* (at, value): spin until the 32 bits equal it. */
	KERNEL_MEET, /* (at, count): add 1, then spin as KERNEL_WAIT does. */
	KERNEL_TRAP, /* s_trap 2 */
};

#define COPY_GROUP_BYTES 1024u
/* Dwords that tests patch. */
#define COPY_LOAD_WORD 6
#define COPY_WAITCNT_WORD 8
#define COPY_END_WORD 11
#define STORE_MOVE_WORD 4
#define NON_TEMPORAL (1u << 17)
#define BUFFER_WBL2_SYSTEM 0xe0a0c000u, 0
#define S_ENDPGM 0xbf810000u
#define S_NOP 0xbf800000u
#define V_MOV_V1(small) (0x7e020280u + (small))

struct kernel {
	uint32_t descriptor[64];
	uint32_t code[64];
};

struct kernel *load_kernel(enum kernel_kind kind, uint32_t memory_flags);

/** Fresh kernargs; they are reused only after thousands of calls. */
uint64_t *kernargs(const void *first, uint64_t second);

/* @flags are a header's bits, without its type. */
union packet dispatch(const struct kernel *kernel, unsigned flags,
		      unsigned groups, const uint64_t *arguments);
union packet barrier(unsigned flags, const struct amd_signal *dependency);
union packet call_pm4(const uint32_t *words, unsigned count);
union packet invalidate_code(void);

struct queue aql_queue(void);

/** Write a packet, header last, once there is room. */
void aql_put(struct queue *queue, union packet packet);
void aql_ring(struct queue *queue);

/** Put a barrier with @flags, ring, and wait for it. */
void aql_finish_with(struct queue *queue, unsigned flags);
void aql_finish(struct queue *queue);

struct queue sdma_queue(void);
void sdma_put_words(struct queue *queue, const uint32_t *words, size_t count);
void sdma_ring(struct queue *queue);

/** Put a fence, ring, and wait for it. */
void sdma_finish(struct queue *queue);

#define sdma_put(queue, ...)                                     \
	sdma_put_words(queue, (const uint32_t[]){ __VA_ARGS__ }, \
		       sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4)

#define SDMA_COPY(to, from, size) 0x1, (size) - 1, 0, SPLIT(from), SPLIT(to)
#define SDMA_FILL(to, word, size) 0x8000000b, SPLIT(to), word, (size) - 4
#define SDMA_FENCE(at, value) 0x5, SPLIT(at), value
#define SDMA_TRAP(event) 0x6, event
#define SDMA_POLL(function, at, value, mask) \
	0x80000008 | (function) << 28, SPLIT(at), value, mask, 0x0fff0004
#define SDMA_DECREMENT(at) 0x5e00000a, SPLIT(at), ~0u, ~0u, 0, 0, 0
#define SDMA_HDP_FLUSH 0x8, 0, 0x80000000, 0, 0, 0
#define POLL_EQUAL 3u

#endif
