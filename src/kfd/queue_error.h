/*
 * Finding out why an AQL queue has halted.
 *
 * When firmware rejects a packet, or needs scratch for it, it writes a code to
 * the queue's queue_inactive_signal and waits. Once the signal is cleared,
 * firmware raises an exception, as the trap handler does for a wave. KFD then
 * sets that exception's bit in a word that we gave it.
 */
#ifndef KFDRT_KFD_QUEUE_ERROR_H
#define KFDRT_KFD_QUEUE_ERROR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct kfdrt_queue_error {
	_Atomic uint64_t bits; /* KFD writes these */
	int64_t *signal; /* the value of queue_inactive_signal */
	_Atomic uint64_t answered; /* what that held when it was cleared */
	int gpu;
	uint32_t queue_id;
	LIST_ENTRY(kfdrt_queue_error) link;
};

struct kfdrt_halt {
	/* Static text, or NULL if the queue has not halted. */
	const char *cause;
	uint64_t inactive; /* what firmware wrote to queue_inactive_signal */
	uint64_t bits; /* of KFD's exceptions */
};

/* Read the queue's state. This changes nothing, and takes no lock. */
struct kfdrt_halt kfdrt_queue_error_read(const struct kfdrt_queue_error *error);

/* Read the state, and clear the signal of a rejected packet so that its
 * exception follows. Callers serialise this. */
struct kfdrt_halt kfdrt_queue_error_answer(struct kfdrt_queue_error *error);

/* Whether a wave had a page fault, whose address only the memory event has. */
bool kfdrt_halt_is_page_fault(struct kfdrt_halt halt);

#endif
