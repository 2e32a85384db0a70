/*
 * A reader of MessagePack, the format of a code object's metadata. It neither
 * allocates nor recurses. Once a read fails, all later ones fail too.
 */
#ifndef KFDRT_KERNELS_MSGPACK_H
#define KFDRT_KERNELS_MSGPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct kfdrt_msgpack {
	const uint8_t *at, *end;
	bool failed;
};

/* Part of the input, with no terminator. */
struct kfdrt_msgpack_text {
	const char *bytes;
	size_t size;
};

/* Each reads one item and, if that is of another type, fails and returns 0. */
uint32_t kfdrt_msgpack_map(struct kfdrt_msgpack *reader);
uint32_t kfdrt_msgpack_array(struct kfdrt_msgpack *reader);
uint32_t kfdrt_msgpack_u32(struct kfdrt_msgpack *reader); /* or a boolean */
struct kfdrt_msgpack_text kfdrt_msgpack_string(struct kfdrt_msgpack *reader);

/** Pass over one item with all that it holds. */
void kfdrt_msgpack_skip(struct kfdrt_msgpack *reader);

static inline bool kfdrt_msgpack_is(struct kfdrt_msgpack_text text,
				    const char *word)
{
	return text.size == strlen(word) &&
	       !memcmp(text.bytes, word, text.size);
}

#endif
