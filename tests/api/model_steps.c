/* The model's choice of a step, and the steps that make one kind of call. */
#include "api/model.h"

static void submit(struct program *program, const struct action *action)
{
	OK(work_submit(
		program->stream,
		action_work(action, kfdrt_stream_device(program->stream))));
	action_apply(action);
}

/* A slot's target has to be mapped on whichever GPU runs the entry. */
static void make_indirect(struct program *program, struct kfdrt_copy *copy,
			  const struct entry *entry)
{
	enum kind dst = entry->dst.buffer->kind, src = entry->src.buffer->kind;
	uint64_t *slot = &program->slots[program->slots_used];

	if (program->slots_used == MODEL_SLOTS || dst == LAZY || src == LAZY)
		return;
	if (dst == PINNED || dst == REGISTERED) {
		OK(kfdrt_stream_write_value(program->stream, slot, 8,
					    (uintptr_t)copy->dst));
		copy->dst = slot;
		copy->flags |= KFDRT_COPY_INDIRECT_DST;
	} else if (src == PINNED) {
		OK(kfdrt_stream_write_value(program->stream, slot, 8,
					    (uintptr_t)copy->src));
		copy->src = slot;
		copy->flags |= KFDRT_COPY_INDIRECT_SRC;
	}
	program->slots_used++;
}

static void copy_batch(struct program *program)
{
	size_t count = pick(program, MODEL_ENTRIES);
	struct kfdrt_copy copies[MODEL_ENTRIES];
	struct action action;

	count = 1 + count / (1 + pick(program, 6));
	pick_batch(program, KFDRT_WORK_COPIES, count, ALLOW_LAZY | ALLOW_SWAP,
		   &action);
	memcpy(copies, action_work(&action, NULL)->copies.list,
	       count * sizeof(*copies));
	for (size_t i = 0; i < count; i++)
		if (!copies[i].flags && !pick(program, 4))
			make_indirect(program, &copies[i], &action.entries[i]);
	OK(kfdrt_copy_batch(program->stream, copies, count, action.flags,
			    NULL));
	action_apply(&action);
}

/* A copy may take a shortcut behind another on the same engine. */
static void copy_one_by_one(struct program *program)
{
	uint32_t engine = pick_engine(program);

	for (uint64_t left = 1 + pick(program, MODEL_ENTRIES); left; left--) {
		const struct kfdrt_copy *copy;
		struct action action;

		pick_batch(program, KFDRT_WORK_COPIES, 1, ALLOW_LAZY, &action);
		copy = action_work(&action, NULL)->copies.list;
		OK(kfdrt_copy(program->stream, copy->dst, copy->src, copy->size,
			      copy->flags | engine));
		action_apply(&action);
		program->taken = (struct cells){ 0 };
	}
}

static void copy_boxes(struct program *program)
{
	struct action action;

	pick_batch(program, KFDRT_WORK_BOXES, 1 + pick(program, MODEL_ENTRIES),
		   ALLOW_LAZY, &action);
	submit(program, &action);
}

/* Most batches live until the close. */
static void replay(struct program *program)
{
	kfdrt_device *device = kfdrt_stream_device(program->stream);
	bool boxed = pick(program, 2);
	const struct kfdrt_work *work;
	struct action action;
	kfdrt_batch *batch;

	pick_batch(program, boxed ? KFDRT_WORK_BOXES : KFDRT_WORK_COPIES, 4,
		   ALLOW_SWAP, &action);
	work = action_work(&action, device);
	OK(boxed ? kfdrt_prepare_boxes(device, work->boxes.list, action.count,
				       action.flags, NULL, &batch)
		 : kfdrt_prepare_copies(device, work->copies.list, action.count,
					action.flags, NULL, &batch));
	for (uint64_t times = 1 + pick(program, 2); times; times--) {
		OK(kfdrt_replay(program->stream, batch));
		action_apply(&action);
	}
	if (!pick(program, 4) && !program->spinning) {
		kfdrt_batch_destroy(batch);
		return;
	}
	for (int i = 0; i < MODEL_BUFFERS; i++) {
		if (!action.cells.of[i])
			continue;
		program->buffers[i].prepared = batch;
		program->buffers[i].prepared_on = program->stream;
	}
}

static void fill(struct program *program)
{
	const struct kfdrt_box *box;
	struct action action;

	pick_fill(program, &action);
	box = action_work(&action, NULL)->fill.box;
	OK(kfdrt_fill(program->stream, box->dst, action.pattern,
		      action.pattern_size, box->width, action.flags));
	action_apply(&action);
}

static void compute(struct program *program)
{
	struct action action;

	pick_compute(program, kfdrt_stream_device(program->stream), &action);
	submit(program, &action);
}

static void hold(struct program *program)
{
	OK(kfdrt_stream_hold(program->stream));
}

static void trim(struct program *program)
{
	(void)program;
	kfdrt_trim();
}

static void (*const steps[])(struct program *) = {
	/* These may wait on the host, for a spinning kernel too. */
	model_renew,
	model_race,
	model_spin,
	/* These do not. */
	copy_batch,
	copy_batch,
	copy_batch,
	copy_batch,
	copy_one_by_one,
	copy_boxes,
	copy_boxes,
	replay,
	fill,
	compute,
	compute,
	hold,
	trim,
	model_change_stream,
	model_change_stream,
	model_change_stream,
	model_change_stream,
	model_crowd,
	model_reside,
	model_new_graph,
	model_replay_graph,
	model_prefetch,
	model_discard,
	model_advise,
};

#define WAITING_STEPS 3

void model_step(struct program *program)
{
	size_t first = program->spinning ? WAITING_STEPS : 0;

	program->taken = (struct cells){ 0 };
	steps[first + pick(program, COUNT(steps) - first)](program);
}
