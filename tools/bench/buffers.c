#include "bench/buffers.h"

#include "bench/statistics.h"
#include "bench/trial.h"

#include <string.h>
#include <sys/param.h>

#define BOUNCE_BYTES (4 * MIB)

struct buffers buffers_create(const struct runtime *runtime, void *stream,
			      const struct layout *layout,
			      enum direction direction)
{
	struct buffers buffers = {
		.runtime = runtime,
		.layout = layout,
		.stream = stream,
		.kinds = direction_memory[direction],
		.bounce = runtime->alloc(MEMORY_PINNED, BOUNCE_BYTES),
	};

	for (int i = 0; i < 2; i++) {
		size_t size = layout->buffer_bytes[i];

		buffers.real[i] = runtime->alloc(buffers.kinds[i], size);
		buffers.model[i] = pageable_alloc(size + sizeof(uint64_t));
	}
	return buffers;
}

struct work buffers_work(const struct buffers *buffers)
{
	const struct layout *layout = buffers->layout;
	struct work work = work_alloc(layout->count);

	if (layout->boxes)
		work.boxes = pageable_alloc(work.count * sizeof(*work.boxes));
	for (size_t i = 0; i < work.count; i++) {
		const struct piece *piece = &layout->pieces[i];
		struct place dst = piece->dst, src = piece->src;

		work.dsts[i] = buffers->real[dst.buffer] + dst.offset;
		work.srcs[i] = buffers->real[src.buffer] + src.offset;
		work.sizes[i] = piece->width;
		if (work.boxes)
			work.boxes[i] = (struct kfdrt_box){
				.dst = work.dsts[i],
				.src = work.srcs[i],
				.width = piece->width,
				.height = piece->height,
				.depth = piece->depth,
				.dst_row_pitch = dst.row_pitch,
				.dst_slice_pitch = dst.slice_pitch,
				.src_row_pitch = src.row_pitch,
				.src_slice_pitch = src.slice_pitch,
			};
	}
	return work;
}

static bool is_device(enum memory kind)
{
	return kind == MEMORY_DEVICE || kind == MEMORY_PEER;
}

static size_t part_at(const struct buffers *buffers, int which, size_t at)
{
	return MIN(buffers->layout->buffer_bytes[which] - at, BOUNCE_BYTES);
}

static void transfer(const struct buffers *buffers, void *dst, const void *src,
		     size_t size)
{
	buffers->runtime->copy(buffers->stream, dst, src, size);
	buffers->runtime->wait(buffers->stream);
}

static void load_one(const struct buffers *buffers, int which)
{
	size_t size = buffers->layout->buffer_bytes[which];
	char *real = buffers->real[which], *model = buffers->model[which];
	uint64_t seed = which;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = random_next(&seed);

		memcpy(model + at, &word, sizeof(word));
	}
	if (!is_device(buffers->kinds[which])) {
		memcpy(real, model, size);
		return;
	}
	for (size_t at = 0; at < size; at += BOUNCE_BYTES) {
		size_t part = part_at(buffers, which, at);

		memcpy(buffers->bounce, model + at, part);
		transfer(buffers, real + at, buffers->bounce, part);
	}
}

void buffers_load(const struct buffers *buffers)
{
	load_one(buffers, BUFFER_TO);
	load_one(buffers, BUFFER_FROM);
}

static void verify_part(const struct buffers *buffers, int which, size_t at)
{
	const char *found = buffers->real[which] + at;
	const char *wanted = buffers->model[which] + at;
	size_t part = part_at(buffers, which, at), i = 0;

	if (is_device(buffers->kinds[which])) {
		transfer(buffers, buffers->bounce, found, part);
		found = buffers->bounce;
	}
	if (!memcmp(found, wanted, part))
		return;
	while (found[i] == wanted[i])
		i++;
	trial_fail("byte %zu of the %s buffer is 0x%02x, not 0x%02x", at + i,
		   which == BUFFER_TO ? "destination" : "source",
		   (unsigned char)found[i], (unsigned char)wanted[i]);
}

void buffers_verify(const struct buffers *buffers)
{
	layout_apply(buffers->layout, buffers->model);
	for (int which = 0; which < 2; which++)
		for (size_t at = 0; at < buffers->layout->buffer_bytes[which];
		     at += BOUNCE_BYTES)
			verify_part(buffers, which, at);
}
