/*
 * Why an AQL queue has halted. Firmware that rejects a packet, or wants scratch
 * for it, says so in the queue's queue_inactive_signal and waits. Once that is
 * cleared it raises an exception, as a trap handler does for a wave, and KFD
 * sets the exception's bit in a word of ours.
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
	const char
		*cause; /* static text, or NULL if the queue has not halted */
	uint64_t inactive; /* what firmware wrote to queue_inactive_signal */
	uint64_t bits; /* of KFD's exceptions */
};

/* Look, and change nothing. It takes no lock. */
struct kfdrt_halt kfdrt_queue_error_read(const struct kfdrt_queue_error *error);

/* Likewise, and let a rejected packet's exception follow. One caller at once.
 */
struct kfdrt_halt kfdrt_queue_error_answer(struct kfdrt_queue_error *error);

/* Whether a wave had a page fault, whose address only the memory event has. */
bool kfdrt_halt_is_page_fault(struct kfdrt_halt halt);

#endif
