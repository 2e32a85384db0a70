/*
 * Expanding a block copy that no dispatch can do. Its numbers may be known only
 * when its stream reaches it. So a worker then turns it into moves, a wave of
 * them at a time, and encodes those as it would a batch.
 */
#include "api/copy/blocks.h"
#include "api/copy/encode.h"
#include "kernels/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

#define WAVE_MOVES 4096

struct wave {
	struct kfdrt_cmdbuf cmdbuf;
	struct kfdrt_moves moves;
	struct kfdrt_executor *executor;
	const struct kfdrt_command *command; /* the command that is being run */
};

int kfdrt_fail_block_number(enum kfdrt_side side, size_t place, uint64_t number)
{
	return kfdrt_fail(-EINVAL,
			  "entry %zu of a block copy's %s list is %" PRIu64
			  "%s, which is past the end of its layers",
			  place, side == DST ? "destination" : "source",
			  min_u64(number, KFDRT_REPORT_MOST),
			  number >= KFDRT_REPORT_MOST ? " or more" : "");
}

static int record_command(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct wave *wave = arguments;
	struct kfdrt_command *copy = kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = *wave->command;
	kfdrt_commands_add(&cmdbuf->commands, copy);
	return 0;
}

static int run_host_work(void *argument)
{
	const struct wave *wave = argument;

	return wave->command->run(wave->command->body, wave->executor);
}

/* Run one of the wave's commands. Host work runs on this thread, since all
 * other workers may be waiting too. */
static int run_command(struct wave *wave)
{
	struct kfdrt_executor *executor = wave->executor;
	const struct kfdrt_command *command = wave->command;
	int error;

	if (command->flags & COMMAND_COMPOUND)
		return run_host_work(wave);
	if (command->kind == KFDRT_ENGINE_CPU)
		return executor->run(executor, command->label, run_host_work,
				     wave);
	error = executor->submit(executor, record_command, wave);
	return error ? error : executor->wait(executor, true);
}

/* Keep the wave's tables until the last close, since a GPU may go on reading
 * them. */
static void abandon_tables(struct kfdrt_cmdbuf *cmdbuf)
{
	struct kfdrt_chunk *chunk = NULL;

	for (struct kfdrt_arena *a = &cmdbuf->pinned; a; a = a->next)
		kfdrt_arena_reset(a, false, &chunk);
	for (; chunk; chunk = chunk->next)
		kfdrt_chunk_abandon(chunk);
}

/* Do the wave's moves, and leave it empty. */
static int run_wave(struct wave *wave, struct kfdrt_plan plan)
{
	int error;

	plan.cmdbuf = &wave->cmdbuf;
	error = kfdrt_encode_phase(&plan, wave->moves.first, false);
	kfdrt_cmdbuf_flush_writes(&wave->cmdbuf);
	for (wave->command = wave->cmdbuf.commands.first;
	     wave->command && !error; wave->command = wave->command->next)
		error = run_command(wave);
	if (wave->executor->unsettled)
		abandon_tables(&wave->cmdbuf);
	kfdrt_cmdbuf_restart(&wave->cmdbuf);
	wave->moves = (struct kfdrt_moves){ 0 };
	return error;
}

static int add_move(struct wave *wave, const struct kfdrt_move *model,
		    uint64_t dst, uint64_t src)
{
	struct kfdrt_blit_box box =
		kfdrt_box_linear(dst, src, model->box.width);

	return kfdrt_moves_add_part(&wave->cmdbuf, &wave->moves, model, box)
		       ? 0
		       : -ENOMEM;
}

static int run_layers(struct wave *wave, const struct kfdrt_block_copy *copy,
		      const char *dsts, const char *srcs)
{
	int error = 0;

	for (size_t i = 0; i < copy->layer_count && !error; i++) {
		const struct kfdrt_move *layer = &copy->layers[i];
		const struct kfdrt_blit_box *box = &layer->box;

		for (size_t at = 0; at < copy->count && !error; at++) {
			uint64_t to = kfdrt_block_number(dsts, at, copy->width);
			uint64_t from =
				kfdrt_block_number(srcs, at, copy->width);

			if (to >= copy->limits[DST] ||
			    from >= copy->limits[SRC])
				continue;
			error = add_move(wave, layer,
					 box->dst + to * box->dst_slice,
					 box->src + from * box->src_slice);
			if (!error && wave->moves.count == WAVE_MOVES)
				error = run_wave(wave, copy->plan);
		}
	}
	return error ? error : run_wave(wave, copy->plan);
}

static int check_list(const struct kfdrt_block_copy *copy, enum kfdrt_side side,
		      const char *list)
{
	for (size_t place = 0; place < copy->count; place++) {
		uint64_t number = kfdrt_block_number(list, place, copy->width);

		if (number >= copy->limits[side])
			return kfdrt_fail_block_number(side, place, number);
	}
	return 0;
}

int kfdrt_expand_blocks(const void *body, struct kfdrt_executor *executor)
{
	const struct kfdrt_block_copy *copy = body;
	size_t bytes = copy->count * copy->width;
	struct wave wave = { .executor = executor };
	char *lists = calloc(2, bytes);
	int error = lists ? 0 : kfdrt_fail_memory();

	kfdrt_cmdbuf_init(&wave.cmdbuf, kfdrt_devices[copy->plan.policy.gpu],
			  NULL, NULL);
	for (int side = DST; side <= SRC && !error; side++)
		error = add_move(&wave, &copy->lists[side],
				 (uintptr_t)lists + side * bytes,
				 copy->lists[side].box.src);
	if (!error)
		error = run_wave(&wave, copy->plan);
	if (!error)
		error = run_layers(&wave, copy, lists, lists + bytes);
	for (int side = DST; side <= SRC && !error; side++)
		error = check_list(copy, side, lists + side * bytes);
	kfdrt_cmdbuf_finish(&wave.cmdbuf);
	free(lists);
	return error;
}
