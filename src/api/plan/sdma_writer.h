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

/* What kfdrt_sdma_choose() puts first for the host, or -1 if only it can tell.
 */
static inline int kfdrt_sdma_usual_engine(const struct kfdrt_gpu *gpu,
					  bool to_device)
{
	if (gpu->sdma_host_engines < 2 || kfdrt_option(OPTION_SDMA_EXCLUDE) ||
	    kfdrt_option(OPTION_ONE_ENGINE))
		return -1;
	return to_device;
}

/*
 * Add what a writer would make of one copy that is not between peers, if that
 * is one packet on a queue that exists. Return: false, with nothing added, if
 * not.
 */
static inline bool kfdrt_sdma_add_single(struct kfdrt_call *call,
					 enum kfdrt_link link, uint64_t dst,
					 uint64_t src,
					 const struct kfdrt_label *label)
{
	struct kfdrt_device *device = call->device;
	int engine =
		kfdrt_sdma_usual_engine(device->gpu, link == LINK_TO_DEVICE);
	struct kfdrt_command *command;
	uint32_t *packet;

	if (unlikely(engine < 0 || label->bytes > SDMA_CAUTIOUS_COPY ||
		     label->bytes / 2 >= device->profile.sdma_share_bytes ||
		     !kfdrt_call_pool(call, device, engine)->count))
		return false;
	packet = kfdrt_call_alloc(call, SDMA_COPY_DWORDS * sizeof(*packet));
	command = packet ? kfdrt_call_add(call, COMMAND_SDMA, device, *label)
			 : NULL;
	if (unlikely(!command))
		return false;
	sdma_encode_linear(packet, SDMA_COPY, dst, src, label->bytes);
	command->engine = (int8_t)engine;
	command->body = packet;
	command->body_count = SDMA_COPY_DWORDS;
	return true;
}

#endif
