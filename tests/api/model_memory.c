/* The model's steps that move, advise on and replace memory amid pending
 * work. */
#include "api/model.h"

#include <unistd.h>

#define MAX_RANGES 4

static int pick_location(struct program *program)
{
	return (int)pick(program, program->device_count + 1) - 1;
}

/* They follow one another, touching or not, so that some merge. */
static size_t pick_ranges(struct program *program, struct kfdrt_range *ranges)
{
	uint8_t *at = program->buffers[MANAGED].memory +
		      pick(program, MODEL_BYTES - 2 * MAX_RANGES * MODEL_CELL);
	size_t count = 1 + pick(program, MAX_RANGES);

	for (size_t i = 0; i < count; i++) {
		ranges[i] = (struct kfdrt_range){ at, pick_size(program),
						  pick_location(program), 0 };
		at += ranges[i].size;
		at += pick(program, 2) ? pick_size(program) : 0;
	}
	return count;
}

void model_prefetch(struct program *program)
{
	struct kfdrt_range ranges[MAX_RANGES];
	size_t count = pick_ranges(program, ranges);

	OK(kfdrt_prefetch_batch(program->stream, ranges, count, 0, NULL));
}

/* What is discarded is filled at once, and its neighbours must not notice. */
void model_discard(struct program *program)
{
	const struct buffer *managed = &program->buffers[MANAGED];
	struct kfdrt_range ranges[MAX_RANGES];
	size_t count = pick_ranges(program, ranges);

	OK(pick(program, 2)
		   ? kfdrt_discard_batch(program->stream, ranges, count, 0,
					 NULL)
		   : kfdrt_prefetch_batch(program->stream, ranges, count,
					  KFDRT_PREFETCH_DISCARD, NULL));
	for (size_t i = 0; i < count; i++) {
		uint8_t *start = ranges[i].pointer;

		OK(kfdrt_fill(program->stream, start, 7, 1, ranges[i].size, 0));
		memset(managed->shadow + (start - managed->memory), 7,
		       ranges[i].size);
	}
}

static bool reads_back(const struct kfdrt_range_info *info,
		       enum kfdrt_advice advice, int location)
{
	switch (advice) {
	case KFDRT_ADVISE_READ_MOSTLY:
	case KFDRT_ADVISE_NOT_READ_MOSTLY:
		return info->read_mostly ==
		       (advice == KFDRT_ADVISE_READ_MOSTLY);
	case KFDRT_ADVISE_PREFER:
		return info->preferred == location;
	case KFDRT_ADVISE_ACCESSED_BY:
	case KFDRT_ADVISE_NOT_ACCESSED_BY:
		return location == KFDRT_HOST ||
		       (info->accessed_by >> location & 1) ==
			       (advice == KFDRT_ADVISE_ACCESSED_BY);
	default:
		return info->coarse_grain ==
		       (advice == KFDRT_ADVISE_COARSE_GRAIN);
	}
}

void model_advise(struct program *program)
{
	enum kind kind = pick(program, 4) ? MANAGED : REGISTERED;
	enum kfdrt_advice advice = pick(program, KFDRT_ADVISE_FINE_GRAIN + 1);
	size_t whole =
		kind == MANAGED ? MODEL_BYTES : program->buffers[kind].seams[1];
	size_t size = 1 + pick(program, whole);
	uint8_t *start =
		program->buffers[kind].memory + pick(program, whole - size + 1);
	int location = pick_location(program);
	struct kfdrt_range_info info;

	OK(kfdrt_advise(start, size, advice, location));
	OK(kfdrt_range_info(start, size, &info, sizeof(info)));
	if (!reads_back(&info, advice, location))
		ck_abort_msg("advice %d for location %d does not read back",
			     advice, location);
}

static bool is_registered(const struct buffer *buffer)
{
	return buffer->kind == REGISTERED || buffer->kind == LAZY;
}

/* A lazy buffer has eager chunks too. Half of the seams are between pages. */
static void register_in_chunks(struct program *program, struct buffer *buffer)
{
	const size_t stride = MODEL_BYTES / MODEL_CHUNKS;
	size_t *seams = buffer->seams;

	for (int i = 1; i < MODEL_CHUNKS; i++) {
		seams[i] = i * stride + pick(program, stride - 4 * KIB);
		if (pick(program, 2))
			seams[i] -= (uintptr_t)(buffer->memory + seams[i]) %
				    (4 * KIB);
	}
	seams[MODEL_CHUNKS] = MODEL_BYTES;
	for (int i = 0; i < MODEL_CHUNKS; i++) {
		const struct kfdrt_register_options lazy = {
			.flags = KFDRT_REGISTER_LAZY,
			.piece_bytes = 16 * KIB,
			.budget_bytes = 32 * KIB
		};
		bool eager = buffer->kind == REGISTERED || !pick(program, 4);

		OK(kfdrt_register(buffer->memory + seams[i],
				  seams[i + 1] - seams[i], eager ? NULL : &lazy,
				  sizeof(lazy)));
	}
}

void model_allocate(struct program *program, struct buffer *buffer,
		    uint64_t seed)
{
	buffer->memory = rig_alloc_on(
		buffer->owner, is_registered(buffer) ? PAGEABLE : buffer->kind,
		MODEL_BYTES, seed);
	if (is_registered(buffer))
		register_in_chunks(program, buffer);
}

/* Either call has to wait for the work that still uses the buffer. */
static void release(const struct buffer *buffer)
{
	if (!is_registered(buffer)) {
		OK(kfdrt_free(buffer->memory));
		return;
	}
	for (int i = 0; i < MODEL_CHUNKS; i++) {
		uint8_t *chunk = buffer->memory + buffer->seams[i];

		OK(kfdrt_unregister(chunk));
		memset(chunk, 0xdd, buffer->seams[i + 1] - buffer->seams[i]);
	}
}

/* From here on the bytes are known by their dma-buf alone, on any GPU. */
static void pass_on(struct program *program, struct buffer *buffer)
{
	void *imported;
	int fd;

	buffer->owner = pick_device(program);
	OK(kfdrt_export(buffer->memory, &fd));
	OK(kfdrt_import(buffer->owner, fd, &imported, NULL));
	close(fd);
	release(buffer);
	buffer->memory = imported;
}

static void replace_memory(struct program *program, struct buffer *buffer,
			   bool special)
{
	void **memory = (void **)&buffer->memory;

	if (buffer->kind == DEVICE)
		OK(kfdrt_alloc_device(buffer->owner, MODEL_BYTES,
				      special ? KFDRT_ALLOC_SHAREABLE : 0,
				      memory));
	else if (special && buffer->kind == PINNED)
		OK(kfdrt_alloc_host(buffer->owner, MODEL_BYTES,
				    KFDRT_ALLOC_HUGE, memory));
	else
		model_allocate(program, buffer, 0);
}

/* Move a buffer's bytes to new memory, and give up the old at once. */
void model_renew(struct program *program)
{
	size_t index = pick(program, MODEL_BUFFERS);
	struct buffer *buffer = &program->buffers[index], old = *buffer;
	bool special = pick(program, 2);

	if (buffer->kind == PAGEABLE)
		return;
	replace_memory(program, buffer, special);
	OK(kfdrt_copy(program->stream, buffer->memory, old.memory, MODEL_BYTES,
		      0));
	release(&old);
	if (special && buffer->kind == DEVICE)
		pass_on(program, buffer);
	if (buffer->prepared)
		FAILS(kfdrt_replay(buffer->prepared_on, buffer->prepared),
		      -ESTALE);
	buffer->prepared = NULL;
	model_mend_graph(program, buffer);
}
