/* Gathering SDMA packets into commands, shared out over engines. */
#ifndef KFDRT_API_COPY_SDMA_WRITER_H
#define KFDRT_API_COPY_SDMA_WRITER_H

#include "api/copy/move.h"
#include "sdma/engines.h"
#include "sdma/split.h"

struct kfdrt_sdma_writer {
	struct kfdrt_sdma_sink sink;
	uint32_t *next, *end; /* room in the open command */
	struct kfdrt_label label; /* of the open command */
	uint64_t left; /* bytes left of the current engine's share */
	uint64_t share;

	struct kfdrt_cmdbuf *cmdbuf;
	struct kfdrt_device *device;
	struct kfdrt_command *command;
	size_t expected_dwords;
	unsigned int engine_at, engine_count;
	uint8_t engines[KFDRT_SDMA_ENGINES];
};

/* How many engines it pays to spread @bytes over. */
static inline uint64_t kfdrt_sdma_spread(const struct kfdrt_profile *profile,
					 uint64_t bytes)
{
	if (likely(bytes / 2 < profile->sdma_share_bytes))
		return 1;
	return min_u64(bytes / profile->sdma_share_bytes,
		       profile->sdma_engines);
}

/*
 * Find engines, and their queues, for @entries entries of @bytes in all that go
 * by @route. Nothing has been recorded if this fails.
 */
int kfdrt_sdma_begin(struct kfdrt_sdma_writer *writer,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_route *route, uint64_t bytes,
		     size_t entries);

/* @header is SDMA_COPY or SDMA_COPY_SWAP. */
int kfdrt_sdma_add_split(struct kfdrt_sdma_writer *writer, uint32_t header,
			 uint64_t dst, uint64_t src, uint64_t size);

/*
 * The part of a writer that a loop over copies changes. As a local variable it
 * stays in registers. The writer is out of date until kfdrt_sdma_put_cursor().
 */
struct kfdrt_sdma_cursor {
	uint32_t *next;
	intptr_t last; /* the last place at which a copy packet fits */
	uint64_t left;
};

static inline struct kfdrt_sdma_cursor
kfdrt_sdma_take_cursor(const struct kfdrt_sdma_writer *writer)
{
	return (struct kfdrt_sdma_cursor){ writer->next,
					   (intptr_t)writer->end -
						   (intptr_t)(SDMA_COPY_DWORDS *
							      sizeof(uint32_t)),
					   writer->left };
}

static inline void kfdrt_sdma_put_cursor(struct kfdrt_sdma_writer *writer,
					 struct kfdrt_sdma_cursor cursor)
{
	uint32_t packets = (cursor.next - writer->next) / SDMA_COPY_DWORDS;

	writer->label.bytes += writer->left - cursor.left;
	writer->label.entries += packets;
	writer->label.packets += packets;
	writer->next = cursor.next;
	writer->left = cursor.left;
}

static ALWAYS_INLINE int kfdrt_sdma_write_copy(struct kfdrt_sdma_writer *writer,
					       struct kfdrt_sdma_cursor *cursor,
					       uint64_t dst, uint64_t src,
					       uint64_t size)
{
	int error;

	if (likely(size <= cursor->left) &&
	    likely((intptr_t)cursor->next <= cursor->last) &&
	    likely(size <= SDMA_CAUTIOUS_COPY)) {
		cursor->next = sdma_encode_linear(cursor->next, SDMA_COPY, dst,
						  src, size);
		cursor->left -= size;
		return 0;
	}
	kfdrt_sdma_put_cursor(writer, *cursor);
	error = kfdrt_sdma_add_split(writer, SDMA_COPY, dst, src, size);
	*cursor = kfdrt_sdma_take_cursor(writer);
	return error;
}

int kfdrt_sdma_add_move(struct kfdrt_sdma_writer *writer,
			const struct kfdrt_move *move);

/* Close the open command. */
void kfdrt_sdma_end(struct kfdrt_sdma_writer *writer);

#endif
