/* Encoding AQL packets, and writing them to a ring. */
#ifndef KFDRT_QUEUES_AQL_H
#define KFDRT_QUEUES_AQL_H

#include "base/log.h"
#include "queues/queue.h"

/* Every packet of ours has the barrier bit: a queue runs in order. */
static inline uint16_t kfdrt_aql_header(enum aql_type type,
					enum aql_scope acquire,
					enum aql_scope release)
{
	return type | AQL_BARRIER_BIT | acquire << AQL_ACQUIRE_SHIFT |
	       release << AQL_RELEASE_SHIFT;
}

static inline union aql_packet
kfdrt_aql_barrier(enum aql_scope scope, const struct kfdrt_signal *completion)
{
	return (union aql_packet){
		.barrier.header =
			kfdrt_aql_header(AQL_BARRIER_AND, scope, scope),
		.barrier.completion = (uintptr_t)completion,
	};
}

/* Stall the queue until a signal has counted down to @mark. */
static inline union aql_packet kfdrt_aql_wait(struct kfdrt_mark mark)
{
	return (union aql_packet){ .barrier_value = {
					   .header = kfdrt_aql_header(
						   AQL_VENDOR, AQL_SCOPE_NONE,
						   AQL_SCOPE_NONE),
					   .format = AQL_FORMAT_BARRIER_VALUE,
					   .signal = (uintptr_t)mark.signal,
					   .value = mark.value + 1,
					   .mask = INT64_MAX,
					   .condition = AQL_CONDITION_LESS,
				   } };
}

/* PM4 ACQUIRE_MEM of all addresses: drop the instruction and scalar caches, and
 * write back and drop L2. It has to lie in executable memory. */
#define PM4_INVALIDATE_DWORDS 7
#define PM4_INVALIDATE { 0xc0055800, 0x28840000, 0xffffffff, 0xff, 0, 0, 0 }

#define PM4_INDIRECT_BUFFER 0xc0023f00
#define PM4_BUFFER_VALID 0x800000

static inline union aql_packet kfdrt_aql_call_pm4(uint64_t address,
						  uint32_t dwords)
{
	return (union aql_packet){ .pm4_call = {
					   .header = kfdrt_aql_header(
						   AQL_VENDOR, AQL_SCOPE_NONE,
						   AQL_SCOPE_NONE),
					   .format = AQL_FORMAT_PM4,
					   .jump = { PM4_INDIRECT_BUFFER,
						     (uint32_t)address,
						     (uint32_t)(address >> 32),
						     dwords |
							     PM4_BUFFER_VALID },
					   .dwords_left = 10,
				   } };
}

/* Name a packet, such as "dispatch" or "barrier", from its first dword. */
const char *kfdrt_aql_name(uint32_t header);

void kfdrt_aql_log(const struct kfdrt_queue *queue,
		   const union aql_packet *packet);

/* Whether the ring can take @packets more. One slot always stays free. */
static inline bool kfdrt_aql_has_room(struct kfdrt_queue *queue, size_t packets)
{
	return kfdrt_queue_has_room(queue, packets * sizeof(union aql_packet));
}

/* The slot at the tail, for which the caller has found room. */
static inline union aql_packet *kfdrt_aql_slot(const struct kfdrt_queue *queue)
{
	return kfdrt_queue_at(queue, queue->tail);
}

/* Make @slot valid by writing its first dword, after its body. The GPU learns
 * of it at kfdrt_queue_ring(). */
static ALWAYS_INLINE void kfdrt_aql_seal(struct kfdrt_queue *queue,
					 union aql_packet *slot, uint32_t first)
{
	__atomic_store_n(slot->dwords, first, __ATOMIC_RELEASE);
	if (kfdrt_logging())
		kfdrt_aql_log(queue, slot);
	queue->tail += sizeof(*slot);
	kfdrt_prefetch_for_write(slot + 8);
}

static inline void kfdrt_aql_put_body(union aql_packet *slot,
				      const union aql_packet *packet)
{
	memcpy(slot->dwords + 1, packet->dwords + 1,
	       sizeof(*packet) - sizeof(uint32_t));
}

static inline void kfdrt_aql_push(struct kfdrt_queue *queue,
				  const union aql_packet *packet)
{
	union aql_packet *slot = kfdrt_aql_slot(queue);

	kfdrt_aql_put_body(slot, packet);
	kfdrt_aql_seal(queue, slot, packet->dwords[0]);
}

/* Write @count packets at the tail, for which the caller has found room. */
void kfdrt_aql_push_all(struct kfdrt_queue *queue,
			const union aql_packet *packets, size_t count);

#define AQL_NARROWING (AQL_SCOPE_SYSTEM - AQL_SCOPE_AGENT)

/* Narrow the release in a packet's first dword from system to agent scope. */
static inline uint32_t kfdrt_aql_narrow_release(uint32_t first)
{
	return first - (AQL_NARROWING << AQL_RELEASE_SHIFT);
}

/*
 * Narrow the acquire in the same way, unless the GPU has only one XCC. There,
 * only system scope drops L2's copies of host and peer memory, which the CPU
 * may rewrite between any two launches.
 */
static inline uint32_t kfdrt_aql_narrow_acquire(uint32_t first,
						const struct kfdrt_gpu *gpu)
{
	return gpu->xccs > 1 ? first - (AQL_NARROWING << AQL_ACQUIRE_SHIFT)
			     : first;
}

/*
 * Seal a command's last packet. It completes the queue's last tick by
 * decrementing @done; if @done is NULL, the tick stays open (see
 * api/stream/run.h).
 *
 * If @agent_scope is enough for the packet, it keeps a system-scope acquire
 * only as the tick's first packet, and a system-scope release only as its last.
 */
static ALWAYS_INLINE void kfdrt_aql_finish(struct kfdrt_queue *queue,
					   union aql_packet *slot,
					   uint32_t first, bool agent_scope,
					   const struct kfdrt_signal *done)
{
	if (agent_scope && queue->open)
		first = kfdrt_aql_narrow_acquire(first, queue->hw.gpu);
	queue->open = !done;
	queue->unreleased = agent_scope && !done;
	if (queue->unreleased)
		first = kfdrt_aql_narrow_release(first);
	slot->dispatch.completion = (uintptr_t)done;
	kfdrt_aql_seal(queue, slot, first);
}

/* A barrier that makes the writes of the open tick, if any, visible to all. */
static inline union aql_packet
kfdrt_aql_release(const struct kfdrt_queue *queue)
{
	return (union aql_packet){
		.barrier.header = kfdrt_aql_header(
			AQL_BARRIER_AND, AQL_SCOPE_NONE,
			queue->unreleased ? AQL_SCOPE_SYSTEM : AQL_SCOPE_NONE)
	};
}

/*
 * If the locked queue's last tick is open, complete it with that barrier and
 * ring the doorbell. This is the only place where a barrier is added just to
 * close a tick. It does nothing on an SDMA queue.
 *
 * Return: whether the tick was open.
 */
bool kfdrt_aql_close_tick(struct kfdrt_queue *queue);

/* Add a barrier that raises an interrupt once all earlier packets are done. */
void kfdrt_aql_push_interrupt(struct kfdrt_queue *queue);

/* Fill a new queue's ring and descriptor, before KFD sees them. */
void kfdrt_aql_prepare(struct kfdrt_queue *queue);

#endif
