/*
 * A printf reaches the host in pieces of up to 7 words, each in a hostcall of
 * its own. This joins them. One thread at a time may use a set of messages.
 */
#ifndef KFDRT_API_SERVICES_MESSAGES_H
#define KFDRT_API_SERVICES_MESSAGES_H

#include <stddef.h>
#include <stdint.h>

#define KFDRT_SLOT_WORDS 8

/* All zeros is an empty set. */
struct kfdrt_messages {
	struct kfdrt_message *list;
	size_t count, capacity;
	size_t first_free; /* an index plus one, or 0 */
	size_t bytes; /* that the unfinished ones hold */
};

/* Take one work-item's piece, and print the message if that ends it. Return:
 * the answer, which is the next piece's descriptor or else printf's result. */
uint64_t kfdrt_messages_add(struct kfdrt_messages *messages,
			    const uint64_t slot[KFDRT_SLOT_WORDS]);

void kfdrt_messages_free(struct kfdrt_messages *messages);

#endif
