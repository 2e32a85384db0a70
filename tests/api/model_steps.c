#include "api/model.h"

#define MAX_ENTRIES 12

/* A cell that nothing else in the batch touches. */
struct cell {
	const struct buffer *buffer;
	size_t at;
};

static struct cell take_cell(struct program *program, bool lazy_too)
{
	for (;;) {
		size_t buffer = pick(program, MODEL_BUFFERS),
		       cell = pick(program, MODEL_CELLS);

		if (program->taken[buffer] >> cell & 1 ||
		    (!lazy_too && program->buffers[buffer].kind == LAZY))
			continue;
		program->taken[buffer] |= 1 << cell;
		return (struct cell){ &program->buffers[buffer],
				      cell * MODEL_CELL };
	}
}

static struct cell take_source(struct program *program, bool lazy_too,
			       uint32_t *flags)
{
	if (pick(program, 5))
		return take_cell(program, lazy_too);
	/* A prepared batch, which takes no lazy memory, has no call to read in.
	 */
	*flags |= lazy_too && pick(program, 2) ? KFDRT_COPY_READ_IN_CALL
					       : KFDRT_COPY_READ_ANY_TIME;
	return (struct cell){
		&program->constants[pick(program, COUNT(program->constants))],
		pick(program, MODEL_CELLS) * MODEL_CELL
	};
}

static void shift(struct program *program, struct cell *cell, size_t span)
{
	size_t offset = pick(program, MODEL_CELL - span + 1);

	cell->at += pick(program, 3) ? offset : offset / 64 * 64;
}

static uint32_t pick_engine(struct program *program)
{
	static const uint32_t flags[] = {
		0, 0, 0, KFDRT_COPY_SHADER, KFDRT_COPY_SDMA, KFDRT_COPY_CPU
	};

	return flags[pick(program, COUNT(flags))];
}

/* A slot's target has to be mapped on whichever GPU runs the entry. */
static void make_indirect(struct program *program, struct kfdrt_copy *copy,
			  struct cell dst, struct cell src)
{
	uint64_t *slot = &program->slots[program->slots_used];

	if (program->slots_used == MODEL_SLOTS || dst.buffer->kind == LAZY ||
	    src.buffer->kind == LAZY)
		return;
	if (dst.buffer->kind == PINNED || dst.buffer->kind == REGISTERED) {
		OK(kfdrt_stream_write_value(program->stream, slot, 8,
					    (uintptr_t)copy->dst));
		copy->dst = slot;
		copy->flags |= KFDRT_COPY_INDIRECT_DST;
	} else if (src.buffer->kind == PINNED) {
		OK(kfdrt_stream_write_value(program->stream, slot, 8,
					    (uintptr_t)copy->src));
		copy->src = slot;
		copy->flags |= KFDRT_COPY_INDIRECT_SRC;
	}
	program->slots_used++;
}

static struct kfdrt_copy random_copy(struct program *program, bool lazy_too,
				     bool plain)
{
	struct kfdrt_copy copy = { .size = pick_size(program) };
	struct cell dst = take_cell(program, lazy_too);
	struct cell src = take_source(program, lazy_too, &copy.flags);
	uint8_t held[MODEL_CELL];

	shift(program, &dst, copy.size);
	shift(program, &src, copy.size);
	copy.dst = dst.buffer->memory + dst.at;
	copy.src = src.buffer->memory + src.at;
	memcpy(held, dst.buffer->shadow + dst.at, copy.size);
	memcpy(dst.buffer->shadow + dst.at, src.buffer->shadow + src.at,
	       copy.size);
	if (!plain && !copy.flags && !pick(program, 5)) {
		copy.flags = KFDRT_COPY_SWAP;
		memcpy(src.buffer->shadow + src.at, held, copy.size);
	} else if (!plain && !copy.flags && !pick(program, 4)) {
		make_indirect(program, &copy, dst, src);
	}
	return copy;
}

static struct kfdrt_box random_box(struct program *program, bool lazy_too)
{
	struct kfdrt_box box = { .width = 1 + pick(program, 100),
				 .height = 1 + pick(program, 12),
				 .depth = 1 + pick(program, 8) };
	size_t gaps = pick(program, 4) ? 24 : 1,
	       unit = pick(program, 2) ? 1 : 4;
	struct cell dst = take_cell(program, lazy_too);
	struct cell src = take_source(program, lazy_too, &box.flags);

	box.dst_row_pitch =
		(box.width + pick(program, gaps) + unit - 1) / unit * unit;
	box.src_row_pitch =
		(box.width + pick(program, gaps) + unit - 1) / unit * unit;
	box.dst_slice_pitch =
		box.dst_row_pitch * box.height + pick(program, gaps) * unit;
	box.src_slice_pitch =
		box.src_row_pitch * box.height + pick(program, gaps) * unit;
	shift(program, &dst, box.dst_slice_pitch * box.depth);
	shift(program, &src, box.src_slice_pitch * box.depth);
	box.dst = dst.buffer->shadow + dst.at;
	box.src = src.buffer->shadow + src.at;
	rig_copy_box(&box);
	box.dst = dst.buffer->memory + dst.at;
	box.src = src.buffer->memory + src.at;
	return box;
}

static void copy_batch(struct program *program)
{
	struct kfdrt_copy copies[MAX_ENTRIES];
	size_t count = 1 + pick(program, MAX_ENTRIES) / (1 + pick(program, 6));

	for (size_t i = 0; i < count; i++)
		copies[i] = random_copy(program, true, false);
	OK(kfdrt_copy_batch(program->stream, copies, count,
			    pick_engine(program), NULL));
}

/* A copy may take a shortcut behind another on the same engine. */
static void copy_one_by_one(struct program *program)
{
	uint32_t engine = pick_engine(program);

	for (uint64_t left = 1 + pick(program, MAX_ENTRIES); left; left--) {
		struct kfdrt_copy copy = random_copy(program, true, true);

		OK(kfdrt_copy(program->stream, copy.dst, copy.src, copy.size,
			      copy.flags | engine));
		memset(program->taken, 0, sizeof(program->taken));
	}
}

static void copy_boxes(struct program *program)
{
	struct kfdrt_box boxes[MAX_ENTRIES];
	size_t count = 1 + pick(program, MAX_ENTRIES);

	for (size_t i = 0; i < count; i++)
		boxes[i] = random_box(program, true);
	OK(kfdrt_copy_boxes(program->stream, boxes, count, pick_engine(program),
			    NULL));
}

/* Without swaps, a second replay changes nothing. Batches live until the close.
 */
static void replay(struct program *program)
{
	kfdrt_device *device = kfdrt_stream_device(program->stream);
	struct kfdrt_copy copies[4];
	struct kfdrt_box boxes[4];
	bool boxed = pick(program, 2);
	kfdrt_batch *batch;

	for (size_t i = 0; i < COUNT(copies); i++) {
		if (boxed)
			boxes[i] = random_box(program, false);
		else
			copies[i] = random_copy(program, false, true);
	}
	OK(boxed ? kfdrt_prepare_boxes(device, boxes, COUNT(boxes),
				       pick_engine(program), NULL, &batch)
		 : kfdrt_prepare_copies(device, copies, COUNT(copies),
					pick_engine(program), NULL, &batch));
	for (uint64_t times = 1 + pick(program, 2); times; times--)
		OK(kfdrt_replay(program->stream, batch));
	if (!pick(program, 4)) {
		kfdrt_batch_destroy(batch);
		return;
	}
	for (int i = 0; i < MODEL_BUFFERS; i++) {
		if (!program->taken[i])
			continue;
		program->buffers[i].prepared = batch;
		program->buffers[i].prepared_on = program->stream;
	}
}

static void fill(struct program *program)
{
	struct cell cell = take_cell(program, true);
	size_t width = (size_t)1 << pick(program, 4);
	size_t size = pick_size(program) / width * width;
	uint64_t pattern = harness_random(&program->seed);

	shift(program, &cell, size);
	OK(kfdrt_fill(program->stream, cell.buffer->memory + cell.at, pattern,
		      width, size, pick_engine(program)));
	for (size_t i = 0; i < size; i++)
		cell.buffer->shadow[cell.at + i] = pattern >> 8 * (i % width);
}

static void increment(void *bytes)
{
	for (size_t i = 0; i < 500; i++)
		((uint8_t *)bytes)[i]++;
}

static void compute(struct program *program)
{
	struct cell cell = take_cell(program, true);
	const struct buffer *buffer = cell.buffer;

	shift(program, &cell, 500);
	if (buffer->kind == DEVICE &&
	    buffer->owner != kfdrt_stream_device(program->stream))
		return;
	if (buffer->kind >= PAGEABLE ||
	    (buffer->kind != DEVICE && !pick(program, 3)))
		OK(kfdrt_host_function(program->stream, increment,
				       buffer->memory + cell.at));
	else
		rig_add(program->stream, buffer->memory + cell.at, 500, 1);
	increment(buffer->shadow + cell.at);
}

static void change_stream(struct program *program)
{
	kfdrt_stream *from = program->stream;
	kfdrt_stream *to = program->streams[pick(program, MODEL_STREAMS)];

	switch (to == from ? 0 : pick(program, 4)) {
	case 0:
		OK(kfdrt_event_record(program->event, from));
		OK(kfdrt_stream_wait_event(to, program->event));
		break;
	case 1:
		OK(kfdrt_stream_wait_stream(to, from));
		break;
	case 2:
		/* The wait comes first, which a naive queue would deadlock on.
		 */
		program->batons++;
		OK(kfdrt_stream_wait_value(to, program->baton, 4,
					   KFDRT_WAIT_AT_LEAST, program->batons,
					   UINT64_MAX));
		OK(kfdrt_stream_write_value(from, program->baton, 4,
					    program->batons));
		OK(kfdrt_stream_ring(from));
		break;
	default:
		rig_sync(from);
	}
	program->stream = to;
}

static void hold(struct program *program)
{
	OK(kfdrt_stream_hold(program->stream));
}

void model_step(struct program *program)
{
	static void (*const steps[])(struct program *) = {
		copy_batch,	copy_batch,	 copy_batch,
		copy_batch,	copy_one_by_one, copy_boxes,
		copy_boxes,	replay,		 fill,
		compute,	compute,	 hold,
		change_stream,	change_stream,	 change_stream,
		model_prefetch, model_discard,	 model_advise,
		model_renew,
	};

	memset(program->taken, 0, sizeof(program->taken));
	steps[pick(program, COUNT(steps))](program);
}
