#include "api/services/messages.h"

#include "api/services/printf.h"

#include <stdlib.h>

/* A piece's first word, its descriptor. */
#define PIECE_BEGINS 1
#define PIECE_ENDS 2
#define PIECE_WORDS(descriptor) ((descriptor) >> 5 & 7)
#define PIECE_ID_SHIFT 8

/* No message has this id, so the rest of one that was dropped is ignored. */
#define DROPPED (UINT64_MAX << PIECE_ID_SHIFT)
#define FAILED UINT64_MAX

/* Enough for a long line from every work-item that a GPU holds at once. */
#define MAX_BYTES GIB
#define FIRST_WORDS 16

/* A message's first word. */
#define TO_STDOUT 0
#define TO_STDERR 1

struct kfdrt_message {
	uint64_t *words; /* NULL while it is free */
	uint32_t count, capacity;
	size_t next_free;
};

static bool enlarge(struct kfdrt_messages *messages,
		    struct kfdrt_message *message)
{
	size_t more = max_u64(message->capacity, FIRST_WORDS);
	size_t bytes = messages->bytes + more * sizeof(uint64_t);
	void *words = bytes > MAX_BYTES ? NULL
					: reallocarray(message->words,
						       message->capacity + more,
						       sizeof(uint64_t));

	if (!words)
		return false;
	message->words = words;
	message->capacity += more;
	messages->bytes = bytes;
	return true;
}

static void discard(struct kfdrt_messages *messages,
		    struct kfdrt_message *message)
{
	messages->bytes -= message->capacity * sizeof(uint64_t);
	free(message->words);
	*message = (struct kfdrt_message){ .next_free = messages->first_free };
	messages->first_free = message - messages->list + 1;
}

static struct kfdrt_message *begin(struct kfdrt_messages *messages)
{
	struct kfdrt_message *message;

	if (messages->first_free) {
		message = &messages->list[messages->first_free - 1];
		messages->first_free = message->next_free;
		return message;
	}
	if (messages->count == messages->capacity) {
		size_t capacity = 2 * messages->capacity + 64;

		message = reallocarray(messages->list, capacity,
				       sizeof(*message));
		if (!message)
			return NULL;
		messages->list = message;
		messages->capacity = capacity;
	}
	message = &messages->list[messages->count++];
	*message = (struct kfdrt_message){ 0 };
	return message;
}

static uint64_t print(const struct kfdrt_message *message)
{
	if (!message->count || message->words[0] > TO_STDERR)
		return FAILED;
	return kfdrt_printf(message->words[0] == TO_STDOUT ? stdout : stderr,
			    NULL, (const char *)&message->words[1],
			    (message->count - 1) * sizeof(uint64_t));
}

static uint64_t drop(uint64_t descriptor, const char *cause)
{
	if ((descriptor & DROPPED) != DROPPED)
		kfdrt_defer_error(-EPROTO, "a kernel's printf was dropped: %s",
				  cause);
	return descriptor & PIECE_ENDS ? FAILED : DROPPED;
}

uint64_t kfdrt_messages_add(struct kfdrt_messages *messages,
			    const uint64_t slot[KFDRT_SLOT_WORDS])
{
	uint64_t descriptor = slot[0], id = descriptor >> PIECE_ID_SHIFT;
	uint32_t words = PIECE_WORDS(descriptor);
	struct kfdrt_message *message;
	uint64_t answer;

	if (descriptor & PIECE_BEGINS)
		message = begin(messages);
	else if (id < messages->count && messages->list[id].words)
		message = &messages->list[id];
	else
		return drop(descriptor, "it continues no message");

	if (message && message->count + words >= message->capacity &&
	    !enlarge(messages, message)) {
		discard(messages, message);
		message = NULL;
	}
	if (!message)
		return drop(descriptor, "the host has no room for it");

	memcpy(message->words + message->count, &slot[1],
	       words * sizeof(uint64_t));
	message->count += words;
	if (!(descriptor & PIECE_ENDS))
		return (uint64_t)(message - messages->list) << PIECE_ID_SHIFT;
	answer = print(message);
	discard(messages, message);
	return answer;
}

void kfdrt_messages_free(struct kfdrt_messages *messages)
{
	for (size_t i = 0; i < messages->count; i++)
		free(messages->list[i].words);
	free(messages->list);
}
