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

static inline int kfdrt_sdma_add_copy(struct kfdrt_sdma_writer *writer,
				      uint64_t dst, uint64_t src, uint64_t size)
{
	if (unlikely(size > writer->left || size > SDMA_CAUTIOUS_COPY ||
		     writer->end - writer->next < SDMA_COPY_DWORDS))
		return kfdrt_sdma_add_split(writer, SDMA_COPY, dst, src, size);
	writer->next =
		sdma_encode_linear(writer->next, SDMA_COPY, dst, src, size);
	writer->left -= size;
	writer->label.bytes += size;
	writer->label.entries++;
	writer->label.packets++;
	return 0;
}

int kfdrt_sdma_add_move(struct kfdrt_sdma_writer *writer,
			const struct kfdrt_move *move);

/* Close the open command. */
void kfdrt_sdma_end(struct kfdrt_sdma_writer *writer);

#endif
