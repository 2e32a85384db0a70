#include "api/copy/sdma_writer.h"

#include "sdma/ring.h"

/* Smaller entries stay whole, even if that makes the shares uneven. */
#define SHARED_ENTRY_MIN_BYTES MIB

void kfdrt_sdma_end(struct kfdrt_sdma_writer *writer)
{
	struct kfdrt_command *command = writer->command;

	if (!command)
		return;
	command->body_count = writer->next - (uint32_t *)command->body;
	command->label = writer->label;
	kfdrt_arena_shrink(&writer->cmdbuf->heap, writer->next, writer->end);
	writer->label.bytes = writer->label.entries = writer->label.packets = 0;
	writer->command = NULL;
	writer->next = writer->end = NULL;
}

static int open_command(struct kfdrt_sdma_writer *writer)
{
	size_t dwords = min_u64(writer->expected_dwords, KFDRT_SDMA_MAX_DWORDS);
	struct kfdrt_command *command =
		kfdrt_cmdbuf_add(writer->cmdbuf, KFDRT_ENGINE_SDMA,
				 writer->device, writer->label, 0);

	if (!command || !(command->body = kfdrt_cmdbuf_alloc(
				  writer->cmdbuf, dwords * sizeof(uint32_t))))
		return -ENOMEM;
	command->engine = (int8_t)writer->engines[writer->engine_at];
	writer->command = command;
	writer->next = command->body;
	writer->end = writer->next + dwords;
	return 0;
}

static void next_engine_if_due(struct kfdrt_sdma_writer *writer)
{
	if (writer->left)
		return;
	kfdrt_sdma_end(writer);
	writer->engine_at++;
	writer->left = writer->engine_at + 1 < writer->engine_count
			       ? writer->share
			       : UINT64_MAX;
}

static int put(struct kfdrt_sdma_sink *sink, const uint32_t *packet,
	       size_t dwords, uint64_t bytes)
{
	struct kfdrt_sdma_writer *writer = (struct kfdrt_sdma_writer *)sink;

	next_engine_if_due(writer);
	if ((size_t)(writer->end - writer->next) < dwords) {
		/*
		 * The command is full. If one was open, splitting has made more
		 * packets than expected, perhaps far more, so the next gets
		 * much more room.
		 */
		if (writer->command)
			writer->expected_dwords =
				min_u64(16 * writer->expected_dwords,
					KFDRT_SDMA_MAX_DWORDS);
		kfdrt_sdma_end(writer);
		if (open_command(writer))
			return -ENOMEM;
	}
	/* No packet is empty, so a command is open by now. */
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker) */
	memcpy(writer->next, packet, dwords * sizeof(*packet));
	writer->next += dwords;
	writer->left -= min_u64(writer->left, bytes);
	writer->label.bytes += bytes;
	writer->label.packets++;
	return 0;
}

int kfdrt_sdma_add_split(struct kfdrt_sdma_writer *writer, uint32_t header,
			 uint64_t dst, uint64_t src, uint64_t size)
{
	int error = 0;

	for (uint64_t at = 0, part; at < size && !error; at += part) {
		next_engine_if_due(writer);
		part = size - at;
		if (part > writer->left && part >= SHARED_ENTRY_MIN_BYTES)
			part = min_u64(part,
				       align_up(writer->left, KFDRT_PAGE));
		error = kfdrt_sdma_split_linear(&writer->sink, header, dst + at,
						src + at, part);
		writer->label.entries++;
	}
	return error;
}

int kfdrt_sdma_add_move(struct kfdrt_sdma_writer *writer,
			const struct kfdrt_move *move)
{
	const struct kfdrt_blit_box *box = &move->box;
	int error;

	if (move->flags & KFDRT_COPY_SWAP)
		return kfdrt_sdma_add_split(writer, SDMA_COPY_SWAP, box->dst,
					    box->src, box->width);
	if (kfdrt_box_is_linear(box)) {
		struct kfdrt_sdma_cursor cursor =
			kfdrt_sdma_take_cursor(writer);

		error = kfdrt_sdma_write_copy(writer, &cursor, box->dst,
					      box->src, box->width);
		kfdrt_sdma_put_cursor(writer, cursor);
		return error;
	}
	error = kfdrt_sdma_split_box(&writer->sink, box);
	writer->label.entries++;
	return error;
}

/*
 * Take the first @wanted engines that have a queue or get one. After a refusal,
 * only a forced copy that has found nothing asks KFD again.
 */
static int take_engines(struct kfdrt_sdma_writer *writer,
			const struct kfdrt_sdma_choice *choice, uint64_t wanted,
			bool insist)
{
	bool asked = false;
	int error = -ENOSPC;

	for (unsigned int i = 0;
	     i < choice->count && writer->engine_count < wanted; i++) {
		struct kfdrt_pool *pool =
			kfdrt_target_pool(&writer->cmdbuf->target,
					  writer->device, choice->engines[i]);

		if (i >= choice->suited && writer->engine_count)
			break;
		if (!pool->count && !insist && kfdrt_pool_is_refused(pool))
			continue;
		asked = true;
		error = kfdrt_pool_ensure(pool);
		if (!error)
			writer->engines[writer->engine_count++] =
				choice->engines[i];
	}
	if (writer->engine_count)
		return 0;
	return asked ? error
		     : kfdrt_fail(-ENOSPC,
				  "GPU %d has no SDMA engine that may be used",
				  writer->device->gpu->index);
}

int kfdrt_sdma_begin(struct kfdrt_sdma_writer *writer,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_route *route, uint64_t bytes,
		     size_t entries)
{
	struct kfdrt_device *device = kfdrt_devices[route->gpu];
	const struct kfdrt_profile *profile = plan->policy.profile;
	uint64_t wanted = kfdrt_sdma_spread(profile, bytes);
	struct kfdrt_sdma_choice choice;
	int error = 0;

	writer->sink =
		(struct kfdrt_sdma_sink){ put, plan->policy.linear_sdma };
	writer->next = writer->end = NULL;
	writer->label =
		(struct kfdrt_label){ .what = plan->what, .why = route->why };
	writer->cmdbuf = plan->cmdbuf;
	writer->device = device;
	writer->command = NULL;
	writer->expected_dwords =
		(entries + 1) * (plan->policy.pitched ? SDMA_WINDOW_DWORDS
						      : SDMA_COPY_DWORDS) +
		SDMA_WINDOW_DWORDS;
	writer->engine_at = writer->engine_count = 0;

	if (route->link == LINK_TO_DEVICE || route->link == LINK_TO_HOST)
		wanted = min_u64(wanted, profile->sdma_direction_engines);
	if (unlikely(plan->sdma_engine >= 0)) {
		choice = (struct kfdrt_sdma_choice){ { plan->sdma_engine },
						     1,
						     1 };
		error = kfdrt_sdma_check_engine(device->gpu, plan->sdma_engine);
	} else {
		kfdrt_sdma_choose(device->gpu,
				  route->link == LINK_PEER
					  ? kfdrt_devices[route->peer]->gpu
					  : NULL,
				  route->link == LINK_TO_DEVICE, &choice);
	}
	if (!error && take_engines(writer, &choice, wanted, false))
		error = take_engines(writer, &choice, wanted, route->forced);
	if (error)
		return error;
	writer->left = UINT64_MAX;
	if (writer->engine_count > 1)
		writer->left = writer->share =
			divide_up(bytes, writer->engine_count);
	return 0;
}
