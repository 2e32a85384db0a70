#include "packets.h"

#include <string.h>

#define KERNARG_SLOTS 4096u

/* The kernarg pointer is in s[0:1], and the workgroup's number in s2. */
/* clang-format off */
#define LOAD_ARGUMENTS 0xc00a0100, 0 /* s_load_dwordx4 s[4:7], s[0:1], 0 */
#define WAIT_SCALAR 0xbf8cc07f /* s_waitcnt lgkmcnt(0) */
#define WAIT_VECTOR 0xbf8c0f70 /* s_waitcnt vmcnt(0) */
#define CLEAR_V0 0x7e000280 /* v_mov_b32 v0, 0 */
#define SPIN \
	0xbf8e0001, /* s_sleep 1 */ \
	0xde518000, 0x01040000, /* global_load_dword v1, v0, s[4:5] sc0 sc1 */ \
	WAIT_VECTOR, \
	0x7d9a0206, /* v_cmp_ne_u32 vcc, s6, v1 */ \
	0xbf87fffa /* s_cbranch_vccnz to the s_sleep */

static const uint32_t programs[][20] = {
	[KERNEL_COPY] = {
		LOAD_ARGUMENTS,
		0xd1fd0000, 0x04010c02, /* v_lshl_add_u32 v0, s2, 6, v0 */
		0x24000084, /* v_lshlrev_b32 v0, 4, v0 */
		WAIT_SCALAR,
		0xdc5c8000, 0x02060000, /* global_load_dwordx4 v[2:5], v0, s[6:7] */
		WAIT_VECTOR,
		0xdc7c8000, 0x00040200, /* global_store_dwordx4 v0, v[2:5], s[4:5] */
		S_ENDPGM,
	},
	[KERNEL_STORE] = {
		LOAD_ARGUMENTS, CLEAR_V0, WAIT_SCALAR,
		0x7e020206, /* v_mov_b32 v1, s6 */
		0xde718000, 0x00040100, /* global_store_dword v0, v1, s[4:5] sc0 sc1 */
		S_ENDPGM,
	},
	[KERNEL_WAIT] = { LOAD_ARGUMENTS, CLEAR_V0, WAIT_SCALAR, SPIN, S_ENDPGM },
	[KERNEL_MEET] = {
		LOAD_ARGUMENTS, CLEAR_V0, V_MOV_V1(1),
		0xbefe0181, /* s_mov_b64 exec, 1 */
		WAIT_SCALAR,
		0xdf088000, 0x00040100, /* global_atomic_add v0, v1, s[4:5] sc1 */
		SPIN, S_ENDPGM,
	},
	[KERNEL_TRAP] = { 0xbf920002 /* s_trap 2 */, S_ENDPGM },
};
/* clang-format on */

struct kernel *load_kernel(enum kernel_kind kind, uint32_t memory_flags)
{
	struct kernel *kernel = rig_alloc(sizeof(*kernel), memory_flags);
	uint32_t *descriptor = kernel->descriptor;

	descriptor[2] = 16; /* Kernarg bytes. */
	descriptor[4] = offsetof(struct kernel, code);
	descriptor[11] = 1; /* Eight of the registers are VGPRs. */
	descriptor[12] = 1 << 6; /* 8 vector and 16 scalar registers. */
	descriptor[13] = 2 << 1 | 1 << 7; /* 2 user SGPRs, workgroup x. */
	descriptor[14] = 1 << 3; /* They are the kernarg pointer. */
	memcpy(kernel->code, programs[kind], sizeof(programs[kind]));
	return kernel;
}

uint64_t *kernargs(const void *first, uint64_t second)
{
	static uint64_t(*pool)[2];
	static unsigned used;

	if (!pool)
		pool = rig_alloc(KERNARG_SLOTS * sizeof(*pool), MEMORY_HOST);

	uint64_t *arguments = pool[used++ % KERNARG_SLOTS];

	arguments[0] = ADDRESS(first);
	arguments[1] = second;
	return arguments;
}

union packet dispatch(const struct kernel *kernel, unsigned flags,
		      unsigned groups, const uint64_t *arguments)
{
	return (union packet){
		.header = 2 | flags,
		.dimensions = 1,
		.group = { 64, 1, 1 },
		.grid = { 64 * groups, 1, 1 },
		.descriptor = ADDRESS(kernel),
		.kernargs = ADDRESS(arguments),
	};
}

union packet barrier(unsigned flags, const struct amd_signal *dependency)
{
	return (union packet){ .quads = { 3 | flags, ADDRESS(dependency) } };
}

union packet call_pm4(const uint32_t *words, unsigned count)
{
	uint32_t *buffer = rig_alloc(PAGE, MEMORY_HOST);

	memcpy(buffer, words, count * sizeof(*words));
	return (union packet){ .words = { 1 << 16 | BARRIER_BIT, 0xc0023f00,
					  SPLIT(buffer), count | 1 << 23,
					  10 } };
}

union packet invalidate_code(void)
{
	static const uint32_t all[7] = { 0xc0055800, 0x28840000, ~0u, 0xff };

	return call_pm4(all, 7);
}

struct queue aql_queue(void)
{
	return rig_queue(KFD_IOC_QUEUE_TYPE_COMPUTE_AQL, MEMORY_HOST);
}

void aql_ring(struct queue *queue)
{
	poke(&queue->pointers->write_id, queue->written);
	poke(queue->doorbell, queue->written - 1);
}

void aql_put(struct queue *queue, union packet packet)
{
	uint32_t *slot = queue->ring + queue->written % SLOTS * 16;

	if (queue->written - peek(&queue->pointers->read_id) == SLOTS) {
		aql_ring(queue);
		rig_await(&queue->pointers->read_id, queue->written);
	}
	memcpy(slot + 1, packet.words + 1, sizeof(packet) - 4);
	__atomic_store_n(slot, packet.words[0], __ATOMIC_RELEASE);
	queue->written++;
}

/* The upper part of a queue's pointer page is free for such things. */
static struct amd_signal *own_signal(const struct queue *queue)
{
	return (struct amd_signal *)((char *)queue->pointers + PAGE) - 1;
}

void aql_finish_with(struct queue *queue, unsigned flags)
{
	struct amd_signal *done = own_signal(queue);
	union packet packet = barrier(flags, NULL);

	poke(&done->value, 1);
	packet.completion = ADDRESS(done);
	aql_put(queue, packet);
	aql_ring(queue);
	rig_await(&done->value, 0);
}

void aql_finish(struct queue *queue)
{
	aql_finish_with(queue, IN_ORDER);
}

struct queue sdma_queue(void)
{
	return rig_queue(KFD_IOC_QUEUE_TYPE_SDMA, MEMORY_HOST);
}

void sdma_ring(struct queue *queue)
{
	poke(&queue->pointers->write_id, queue->written);
	poke(queue->doorbell, queue->written);
}

/* Packets run over the ring's end, as the kernel's own do. */
void sdma_put_words(struct queue *queue, const uint32_t *words, size_t count)
{
	if (queue->written + 4 * count - peek(&queue->pointers->read_id) >=
	    RING_BYTES) {
		sdma_ring(queue);
		rig_await(&queue->pointers->read_id, queue->written);
	}
	for (size_t i = 0; i < count; i++, queue->written += 4)
		queue->ring[queue->written % RING_BYTES / 4] = words[i];
}

void sdma_finish(struct queue *queue)
{
	int64_t *done = &own_signal(queue)->value;

	poke(done, 1);
	sdma_put(queue, SDMA_FENCE(done, 0));
	sdma_ring(queue);
	rig_await(done, 0);
}
