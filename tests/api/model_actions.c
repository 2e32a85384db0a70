/* The model's random calls, as work for the library and as changes to
 * shadows. */
#include "api/model.h"

#define COMPUTED_BYTES 500

static bool take(struct program *program, struct place place, bool lazy_too)
{
	uint16_t *taken = &program->taken.of[place.buffer - program->buffers];
	uint16_t cell = 1 << place.at / MODEL_CELL;

	if (*taken & cell || (!lazy_too && place.buffer->kind == LAZY))
		return false;
	*taken |= cell;
	return true;
}

/* Move from the start of a cell to where @span bytes fit, often over a seam. */
static struct place shift(struct program *program, struct place place,
			  size_t span)
{
	size_t room = MODEL_CELL - span, offset = pick(program, room + 1);

	for (int i = 1; i < MODEL_CHUNKS; i++) {
		size_t seam = place.buffer->seams[i] - place.at;
		size_t before = pick(program, span + 1);

		if (seam < MODEL_CELL && seam - before <= room)
			offset = seam - before;
	}
	place.at += pick(program, 3) ? offset : offset / 64 * 64;
	return place;
}

struct place pick_place(struct program *program, size_t span, bool lazy_too)
{
	struct place place;

	do {
		place.buffer = &program->buffers[pick(program, MODEL_BUFFERS)];
		place.at = pick(program, MODEL_CELLS) * MODEL_CELL;
	} while (!take(program, place, lazy_too));
	return shift(program, place, span);
}

/* A mistake in the order shows only if work overlaps, which chance alone would
 * seldom bring about. */
static bool follows_last_write(struct program *program, size_t span,
			       bool lazy_too)
{
	return program->written.buffer && pick(program, 2) &&
	       program->written.at % MODEL_CELL + span <= MODEL_CELL &&
	       take(program, program->written, lazy_too);
}

static struct place pick_source(struct program *program, size_t span,
				bool lazy_too, uint32_t *flags)
{
	struct place place;

	if (follows_last_write(program, span, lazy_too))
		return program->written;
	if (pick(program, 5))
		return pick_place(program, span, lazy_too);
	/* A prepared batch takes no lazy memory, and has no call to read in. */
	*flags |= lazy_too && pick(program, 2) ? KFDRT_COPY_READ_IN_CALL
					       : KFDRT_COPY_READ_ANY_TIME;
	place.buffer =
		&program->constants[pick(program, COUNT(program->constants))];
	place.at = pick(program, MODEL_CELLS) * MODEL_CELL;
	return shift(program, place, span);
}

uint32_t pick_engine(struct program *program)
{
	static const uint32_t flags[] = {
		0, 0, 0, KFDRT_COPY_SHADER, KFDRT_COPY_SDMA, KFDRT_COPY_CPU
	};

	return flags[pick(program, COUNT(flags))];
}

static struct kfdrt_box one_row(size_t size)
{
	return (struct kfdrt_box){ .width = size, .height = 1, .depth = 1 };
}

static struct entry random_copy(struct program *program, unsigned int allowed)
{
	size_t size = pick_size(program);
	struct entry entry = { .box = one_row(size) };

	entry.src = pick_source(program, size, allowed & ALLOW_LAZY,
				&entry.box.flags);
	entry.dst = pick_place(program, size, allowed & ALLOW_LAZY);
	if (allowed & ALLOW_SWAP && !entry.box.flags && !pick(program, 5))
		entry.box.flags = KFDRT_COPY_SWAP;
	return entry;
}

static struct entry random_box(struct program *program, unsigned int allowed)
{
	size_t gaps = pick(program, 4) ? 24 : 1,
	       unit = pick(program, 2) ? 1 : 4;
	struct entry entry = { .box.width = 1 + pick(program, 100) };
	struct kfdrt_box *box = &entry.box;

	box->height = 1 + pick(program, 12);
	box->depth = 1 + pick(program, 8);
	box->dst_row_pitch =
		(box->width + pick(program, gaps) + unit - 1) / unit * unit;
	box->src_row_pitch =
		(box->width + pick(program, gaps) + unit - 1) / unit * unit;
	box->dst_slice_pitch =
		box->dst_row_pitch * box->height + pick(program, gaps) * unit;
	box->src_slice_pitch =
		box->src_row_pitch * box->height + pick(program, gaps) * unit;
	entry.src = pick_source(program, box->src_slice_pitch * box->depth,
				allowed & ALLOW_LAZY, &box->flags);
	entry.dst = pick_place(program, box->dst_slice_pitch * box->depth,
			       allowed & ALLOW_LAZY);
	return entry;
}

static void begin(struct program *program, enum kfdrt_work_kind kind,
		  size_t count, struct action *action)
{
	*action = (struct action){ .kind = kind,
				   .count = count,
				   .cells = program->taken };
}

static void end(struct program *program, struct action *action)
{
	for (int i = 0; i < MODEL_BUFFERS; i++)
		action->cells.of[i] ^= program->taken.of[i];
	program->written = action->entries[action->count - 1].dst;
}

void pick_batch(struct program *program, enum kfdrt_work_kind kind,
		size_t count, unsigned int allowed, struct action *action)
{
	begin(program, kind, count, action);
	action->flags = pick_engine(program);
	for (size_t i = 0; i < count; i++)
		action->entries[i] = kind == KFDRT_WORK_BOXES
					     ? random_box(program, allowed)
					     : random_copy(program, allowed);
	end(program, action);
}

void pick_fill(struct program *program, struct action *action)
{
	size_t width = (size_t)1 << pick(program, 4);
	size_t size = (pick_size(program) + width - 1) / width * width;

	begin(program, KFDRT_WORK_FILL, 1, action);
	action->flags = pick_engine(program);
	action->pattern = harness_random(&program->seed);
	action->pattern_size = width;
	action->entries[0].box = one_row(size);
	action->entries[0].dst = pick_place(program, size, true);
	end(program, action);
}

void pick_compute(struct program *program, kfdrt_device *device,
		  struct action *action)
{
	struct place place;

	begin(program, KFDRT_WORK_KERNEL, 1, action);
	do {
		program->taken = action->cells;
		place = follows_last_write(program, COMPUTED_BYTES, true)
				? program->written
				: pick_place(program, COMPUTED_BYTES, true);
	} while (place.buffer->kind == DEVICE && place.buffer->owner != device);
	if (place.buffer->kind >= PAGEABLE ||
	    (place.buffer->kind != DEVICE && !pick(program, 3)))
		action->kind = KFDRT_WORK_HOST_FUNCTION;
	action->entries[0].dst = place;
	end(program, action);
}

/* It takes six cells at most. */
void pick_action(struct program *program, kfdrt_device *device,
		 struct action *action)
{
	uint64_t choice = pick(program, 6);

	if (choice < 3)
		pick_batch(
			program, choice ? KFDRT_WORK_COPIES : KFDRT_WORK_BOXES,
			1 + pick(program, 3), ALLOW_LAZY | ALLOW_SWAP, action);
	else if (choice == 3)
		pick_fill(program, action);
	else
		pick_compute(program, device, action);
}

static void compute_on_host(void *bytes)
{
	mix_on_host(bytes, COMPUTED_BYTES, 1);
}

static uint8_t *address(struct place place)
{
	return place.buffer ? place.buffer->memory + place.at : NULL;
}

static uint8_t *shadow(struct place place)
{
	return place.buffer->shadow + place.at;
}

struct kfdrt_work *action_work(const struct action *action,
			       kfdrt_device *device)
{
	static _Thread_local struct kfdrt_copy copies[MODEL_ENTRIES];
	static _Thread_local struct kfdrt_box boxes[MODEL_ENTRIES];
	struct place first = action->entries[0].dst;
	struct kfdrt_work *work = work_empty();

	if (action->kind == KFDRT_WORK_HOST_FUNCTION)
		return work_host(compute_on_host, address(first));
	if (action->kind == KFDRT_WORK_KERNEL)
		return work_mix(first.buffer->kind == DEVICE
					? first.buffer->owner
					: device,
				address(first), COMPUTED_BYTES, 1);
	for (size_t i = 0; i < action->count; i++) {
		boxes[i] = action->entries[i].box;
		boxes[i].dst = address(action->entries[i].dst);
		boxes[i].src = address(action->entries[i].src);
		copies[i] = (struct kfdrt_copy){ boxes[i].dst, boxes[i].src,
						 boxes[i].width, boxes[i].flags,
						 0 };
	}
	work->kind = action->kind;
	work->flags = action->flags;
	work->device = device;
	if (action->kind == KFDRT_WORK_COPIES) {
		work->copies.list = copies;
		work->copies.count = action->count;
	} else if (action->kind == KFDRT_WORK_BOXES) {
		work->boxes.list = boxes;
		work->boxes.count = action->count;
	} else {
		work->fill.box = boxes;
		work->fill.pattern = action->pattern;
		work->fill.pattern_size = action->pattern_size;
	}
	return work;
}

static void apply_copy(const struct entry *entry)
{
	struct kfdrt_box box = entry->box;
	uint8_t held[MODEL_CELL];

	box.dst = shadow(entry->dst);
	box.src = shadow(entry->src);
	if (box.flags & KFDRT_COPY_SWAP)
		memcpy(held, box.dst, box.width);
	rig_copy_box(&box);
	if (box.flags & KFDRT_COPY_SWAP)
		memcpy(shadow(entry->src), held, box.width);
}

void action_apply(const struct action *action)
{
	for (size_t i = 0; i < action->count; i++) {
		const struct entry *entry = &action->entries[i];
		uint8_t *dst = shadow(entry->dst);

		if (entry->src.buffer)
			apply_copy(entry);
		else if (action->kind != KFDRT_WORK_FILL)
			compute_on_host(dst);
		else
			for (size_t at = 0; at < entry->box.width; at++)
				dst[at] = action->pattern >>
					  8 * (at % action->pattern_size);
	}
}
