/* Gathering SDMA packets into commands, shared out over engines. */
#ifndef KFDRT_API_PLAN_SDMA_WRITER_H
#define KFDRT_API_PLAN_SDMA_WRITER_H

#include "api/plan/move.h"
#include "sdma/engines.h"
#include "sdma/split.h"

struct kfdrt_sdma_writer {
	struct kfdrt_sdma_sink sink;
	uint32_t *next, *end; /* room in the open command */
	struct kfdrt_label label; /* of the open command */
	uint64_t left; /* of the current engine's share, in bytes */
	uint64_t share;

	struct kfdrt_call *call;
	struct kfdrt_device *device;
	struct kfdrt_command *command;
	size_t expected_dwords;
	unsigned int engine_at, engine_count;
	uint8_t engines[KFDRT_SDMA_ENGINES];
};

/*
 * Find engines, and their queues, for @entries entries of @bytes in all that go
 * by @route. Nothing has been added to the call if this fails.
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
 * stays in registers. The writer is out of date until the pen is put down.
 */
struct kfdrt_sdma_pen {
	uint32_t *next, *end;
	uint64_t left;
};

static inline struct kfdrt_sdma_pen
kfdrt_sdma_take_pen(const struct kfdrt_sdma_writer *writer)
{
	return (struct kfdrt_sdma_pen){ writer->next, writer->end,
					writer->left };
}

static inline void kfdrt_sdma_put_pen(struct kfdrt_sdma_writer *writer,
				      struct kfdrt_sdma_pen pen)
{
	uint32_t packets = (pen.next - writer->next) / SDMA_COPY_DWORDS;

	writer->label.bytes += writer->left - pen.left;
	writer->label.entries += packets;
	writer->label.packets += packets;
	writer->next = pen.next;
	writer->left = pen.left;
}

static ALWAYS_INLINE int kfdrt_sdma_write_copy(struct kfdrt_sdma_writer *writer,
					       struct kfdrt_sdma_pen *pen,
					       uint64_t dst, uint64_t src,
					       uint64_t size)
{
	int error;

	if (likely(size <= pen->left && size <= SDMA_CAUTIOUS_COPY &&
		   (uintptr_t)pen->next + SDMA_COPY_DWORDS * sizeof(uint32_t) <=
			   (uintptr_t)pen->end)) {
		pen->next = sdma_encode_linear(pen->next, SDMA_COPY, dst, src,
					       size);
		pen->left -= size;
		return 0;
	}
	kfdrt_sdma_put_pen(writer, *pen);
	error = kfdrt_sdma_add_split(writer, SDMA_COPY, dst, src, size);
	*pen = kfdrt_sdma_take_pen(writer);
	return error;
}

int kfdrt_sdma_add_move(struct kfdrt_sdma_writer *writer,
			const struct kfdrt_move *move);

/* Close the open command. */
void kfdrt_sdma_end(struct kfdrt_sdma_writer *writer);

#endif
