/*
 * The batch calls. Sources lie in the first half of a mirror and destinations
 * in the second, with gaps between them that must stay as they are.
 */
#include "selftest/rungs.h"

#include "common/text.h"
#include "selftest/kernels.h"

#include <errno.h>
#include <string.h>

#define ENTRIES 64
#define SLOT (2 * KIB)
#define HALF (ENTRIES * SLOT)

static void draw_copies(struct probe *probe, const struct mirror *mirror,
			struct kfdrt_copy copies[ENTRIES])
{
	for (size_t i = 0; i < ENTRIES; i++) {
		size_t size = 1 + probe_random(probe, SLOT >> i % 10);

		copies[i] = (struct kfdrt_copy){
			.dst = mirror->memory + HALF + i * SLOT +
			       probe_random(probe, SLOT - size + 1),
			.src = mirror->memory +
			       probe_random(probe, HALF - size),
			.size = size,
		};
	}
}

static uint8_t *in_model(const struct mirror *mirror, const void *pointer)
{
	return mirror->model + ((const uint8_t *)pointer - mirror->memory);
}

static void model_copies(struct mirror *mirror,
			 const struct kfdrt_copy copies[ENTRIES])
{
	for (size_t i = 0; i < ENTRIES; i++)
		memcpy(in_model(mirror, copies[i].dst),
		       in_model(mirror, copies[i].src), copies[i].size);
}

void rung_batch(struct probe *probe)
{
	static const uint32_t engines[] = { ON_SHADER, ON_SDMA, 0 };
	struct kfdrt_copy copies[ENTRIES];
	struct mirror mirror;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	for (size_t i = 0; i < COUNT_OF(engines); i++) {
		if (engines[i] == ON_SDMA && probe->sdma != ON_SDMA)
			continue;
		probe_step(probe, "running %d copies on %s", ENTRIES,
			   engine_name(engines[i]));
		draw_copies(probe, &mirror, copies);
		TRY(probe, kfdrt_copy_batch(probe->stream, copies, ENTRIES,
					    engines[i], NULL));
		model_copies(&mirror, copies);
		mirror_check(probe, &mirror);
	}
}

/* Pitches are multiples of 4, as SDMA needs; elements go from 1 to 16 bytes. */
static struct kfdrt_box draw_box(struct probe *probe, uint8_t *dst,
				 const uint8_t *src, size_t element)
{
	struct kfdrt_box box = {
		.dst = dst + element * probe_random(probe, 8),
		.src = src + element * probe_random(probe, 8),
		.width = element * (1 + 2 * probe_random(probe, 4)),
		.height = 2 + probe_random(probe, 8),
		.depth = 1 + probe_random(probe, 5),
		.dst_row_pitch = 128 + 16 * probe_random(probe, 4),
		.src_row_pitch = 128 + 16 * probe_random(probe, 4),
	};

	box.dst_slice_pitch = box.dst_row_pitch * (box.height + 1);
	box.src_slice_pitch = box.src_row_pitch * (box.height + 2);
	return box;
}

static void require_engine(struct probe *probe,
			   const struct kfdrt_counters *before)
{
	uint32_t engine = probe->trial->rung->variant;
	struct kfdrt_counters used;

	probe_wait(probe);
	used = probe_counters(probe, before);
	if (!probe_falls_back(probe) &&
	    !(engine == ON_SDMA ? used.sdma_packets : used.dispatches))
		probe_fail(probe, FAILED_ENGINE, "the batch did not run on %s",
			   engine_name(engine));
}

void rung_boxes(struct probe *probe)
{
	const size_t room = 12 * KIB;
	uint32_t engine = probe->trial->rung->variant;
	struct kfdrt_counters before;
	struct kfdrt_box boxes[10];
	struct mirror mirror;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	for (size_t i = 0; i < COUNT_OF(boxes); i++) {
		boxes[i] =
			draw_box(probe, mirror.memory + HALF + i * room,
				 mirror.memory + i * room, (size_t)1 << i % 5);
		mirror_box(&mirror, &boxes[i]);
	}
	probe_step(probe, "copying %zu boxes on %s", COUNT_OF(boxes),
		   engine_name(engine));
	before = probe_counters(probe, NULL);
	TRY(probe, kfdrt_copy_boxes(probe->stream, boxes, COUNT_OF(boxes),
				    engine, NULL));
	require_engine(probe, &before);
	mirror_check(probe, &mirror);
}

void rung_swap(struct probe *probe)
{
	uint32_t engine = probe->trial->rung->variant;
	size_t unit = engine == ON_SDMA ? 64 : 1;
	struct kfdrt_copy swaps[ENTRIES];
	struct kfdrt_counters before;
	struct mirror mirror;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	for (size_t i = 0; i < ENTRIES; i++) {
		size_t a = i * SLOT + unit * probe_random(probe, 8);
		size_t b = HALF + i * SLOT + unit * probe_random(probe, 8);
		size_t size = unit * (1 + probe_random(probe, KIB / unit));
		uint8_t held[KIB];

		swaps[i] = (struct kfdrt_copy){ mirror.memory + a,
						mirror.memory + b, size,
						KFDRT_COPY_SWAP, 0 };
		memcpy(held, mirror.model + a, size);
		memcpy(mirror.model + a, mirror.model + b, size);
		memcpy(mirror.model + b, held, size);
	}
	probe_step(probe, "exchanging %d ranges on %s", ENTRIES,
		   engine_name(engine));
	before = probe_counters(probe, NULL);
	TRY(probe,
	    kfdrt_copy_batch(probe->stream, swaps, ENTRIES, engine, NULL));
	require_engine(probe, &before);
	mirror_check(probe, &mirror);
}

/* The addresses reach their slots by a copy that is still pending. */
void rung_indirect(struct probe *probe)
{
	const size_t bytes = 2 * ENTRIES * sizeof(void *);
	struct kfdrt_copy copies[ENTRIES];
	const void **addresses;
	struct mirror mirror;
	void **slots;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	addresses = (const void **)probe_pinned(probe, bytes, 0);
	slots = (void **)probe_device(probe, bytes, 0);
	draw_copies(probe, &mirror, copies);
	model_copies(&mirror, copies);
	for (size_t i = 0; i < ENTRIES; i++) {
		addresses[2 * i] = copies[i].dst;
		addresses[2 * i + 1] = copies[i].src;
		copies[i].dst = &slots[2 * i];
		copies[i].src = &slots[2 * i + 1];
		copies[i].flags =
			KFDRT_COPY_INDIRECT_SRC | KFDRT_COPY_INDIRECT_DST;
	}
	probe_step(probe, "running %d indirect copies", ENTRIES);
	TRY(probe,
	    kfdrt_copy(probe->stream, slots, addresses, bytes, ON_SHADER));
	TRY(probe, kfdrt_copy_batch(probe->stream, copies, ENTRIES, 0, NULL));
	mirror_check(probe, &mirror);
}

/*
 * A pending kernel writes the source's numbers. One of them is just past the
 * end, so its block has to stay as it is, and the wait has to say so.
 */
void rung_blocks(struct probe *probe)
{
	const size_t count = (size_t)ROTATE_WORDS, size = 37, stride = 61;
	const size_t bytes = count * sizeof(uint32_t);
	uint64_t timeout_ns = (uint64_t)(probe->trial->settings->timeout * 1e9);
	struct kfdrt_layer layers[2];
	uint32_t *order, *numbers;
	struct mirror mirror;
	int error;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	order = (uint32_t *)probe_pinned(probe, bytes, 0);
	numbers = (uint32_t *)probe_device(probe, bytes, 0);
	for (size_t i = 0; i < count; i++)
		order[i] = i * 389 % count;
	for (size_t layer = 0; layer < COUNT_OF(layers); layer++) {
		size_t at = layer * HALF / COUNT_OF(layers);

		layers[layer] =
			(struct kfdrt_layer){ mirror.memory + HALF + at,
					      mirror.memory + at, stride, 0 };
		for (size_t i = 0; i < count; i++) {
			size_t from = order[(i + KERNEL_LANES) % count] + 1;

			if (from < count)
				memcpy(mirror.model + HALF + at +
					       order[i] * stride,
				       mirror.model + at + from * size, size);
		}
	}

	struct kfdrt_blocks blocks = { .layers = layers,
				       .layer_count = COUNT_OF(layers),
				       .block_size = size,
				       .dst_blocks = count,
				       .src_blocks = count,
				       .dst_numbers = order,
				       .src_numbers = numbers,
				       .count = count,
				       .number_size = sizeof(uint32_t) };

	probe_step(probe, "copying %zu blocks of each layer", count);
	probe_launch(probe, "rotate", ROTATE_GROUPS, numbers, order);
	TRY(probe, kfdrt_copy_blocks(probe->stream, &blocks, 0, NULL));
	error = kfdrt_stream_wait(probe->stream, timeout_ns);
	if (error != -EINVAL) {
		probe_enter(probe, "kfdrt_stream_wait");
		probe_leave(probe, error, false);
		probe_fail(probe, FAILED_RESULT,
			   "the wait did not report the bad number");
	}
	mirror_check(probe, &mirror);
}

void rung_prepared(struct probe *probe)
{
	struct kfdrt_copy copies[ENTRIES];
	struct mirror mirror;
	kfdrt_batch *batch;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * HALF, probe->sdma);
	draw_copies(probe, &mirror, copies);
	probe_step(probe, "preparing a batch");
	TRY(probe, kfdrt_prepare_copies(probe->device, copies, ENTRIES,
					ON_SHADER, NULL, &batch));
	for (int round = 1; round <= 3; round++) {
		probe_step(probe, "replaying it, time %d", round);
		TRY(probe, kfdrt_replay(probe->stream, batch));
		model_copies(&mirror, copies);
		mirror_check(probe, &mirror);
		mirror = mirror_load(probe, mirror.memory, mirror.size,
				     probe->sdma);
	}
	kfdrt_batch_destroy(batch);
}

static void prefetch_to(struct probe *probe, uint8_t *memory, int location)
{
	struct kfdrt_range ranges[ENTRIES / 4];
	const size_t size = HALF / COUNT_OF(ranges);

	for (size_t i = 0; i < COUNT_OF(ranges); i++)
		ranges[i] = (struct kfdrt_range){ memory + i * size, size,
						  location, 0 };
	probe_step(probe, "prefetching to the %s",
		   location == KFDRT_HOST ? "host" : "GPU");
	TRY(probe, kfdrt_prefetch_batch(probe->stream, ranges, COUNT_OF(ranges),
					0, NULL));
}

void rung_prefetch(struct probe *probe)
{
	struct mirror mirror;
	void *memory;

	probe_open(probe, 0);
	TRY_IF_SUPPORTED(probe,
			 kfdrt_alloc_managed(probe->device, HALF, 0, &memory));
	mirror = mirror_load(probe, memory, HALF, ON_SHADER);
	prefetch_to(probe, memory, probe->trial->gpu);
	mirror_rotate(probe, &mirror, HALF / 2, 0);
	mirror_check(probe, &mirror);
	prefetch_to(probe, memory, KFDRT_HOST);
	probe_wait(probe);
	probe_compare(probe, memory, mirror.model, HALF);
}
