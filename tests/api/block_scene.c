#include "api/block_scene.h"

#include <inttypes.h>
#include <stdio.h>

void store_list(const struct scene *scene, int end)
{
	size_t width = scene->blocks.number_size, count = scene->blocks.count;
	uint8_t *packed = rig_alloc(PAGEABLE, count * width, 0);
	kfdrt_stream *aside = rig_stream(0);

	for (size_t i = 0; i < count; i++)
		memcpy(packed + i * width, &scene->numbers[end][i], width);
	OK(kfdrt_copy(aside, scene->lists[end], packed, count * width, 0));
	rig_sync(aside);
	kfdrt_stream_destroy(aside);
}

void set_number(struct scene *scene, int end, size_t place, uint64_t number)
{
	scene->numbers[end][place] = number;
	store_list(scene, end);
}

void set_scene(struct scene *scene, struct form form)
{
	size_t limits[2] = { form.count + 2, form.count + 5 };
	size_t width = form.width ? form.width : 4;
	size_t strides[2], pitches[2];

	*scene = (struct scene){ .blocks = { .layers = scene->layers,
					     .layer_count = form.layers,
					     .block_size = form.size,
					     .dst_blocks = limits[0],
					     .src_blocks = limits[1],
					     .count = form.count,
					     .number_size = width } };
	for (int end = 0; end < 2; end++) {
		uint32_t *order = rig_shuffle(limits[end], form.seed + end);

		strides[end] = form.size + form.gaps[end];
		pitches[end] =
			limits[end] * strides[end] + MARGIN + form.shifts[end];
		scene->bytes[end] = form.layers * pitches[end] + MARGIN;
		scene->memory[end] = rig_alloc(rig_usable(form.kinds[end]),
					       scene->bytes[end], end + 1);
		scene->model[end] =
			rig_alloc(PAGEABLE, scene->bytes[end], end + 1);
		scene->lists[end] = rig_alloc(rig_usable(form.list_kinds[end]),
					      form.count * width, 0);
		scene->numbers[end] = (uint64_t *)rig_alloc(
			PAGEABLE, form.count * sizeof(uint64_t), 0);
		for (size_t i = 0; i < form.count; i++)
			scene->numbers[end][i] = order[i];
		store_list(scene, end);
	}
	scene->blocks.dst_numbers = scene->lists[0];
	scene->blocks.src_numbers = scene->lists[1];
	for (size_t i = 0; i < form.layers; i++)
		scene->layers[i] = (struct kfdrt_layer){
			scene->memory[0] + i * pitches[0] + MARGIN +
				form.shifts[0],
			scene->memory[1] + i * pitches[1] + MARGIN +
				form.shifts[1],
			form.gaps[0] ? strides[0] : 0, strides[1]
		};
}

void set_small_scene(struct scene *scene, enum kind dst, enum kind lists)
{
	set_scene(scene, (struct form){ 3, 20, 200, .kinds = { dst, DEVICE },
					.list_kinds = { lists, lists } });
}

void copy_model(const struct scene *scene)
{
	const struct kfdrt_blocks *blocks = &scene->blocks;

	for (size_t i = 0; i < blocks->layer_count * blocks->count; i++) {
		const struct kfdrt_layer *layer =
			&scene->layers[i / blocks->count];
		uint64_t to = scene->numbers[0][i % blocks->count];
		uint64_t from = scene->numbers[1][i % blocks->count];
		size_t stride = layer->dst_stride ? layer->dst_stride
						  : blocks->block_size;
		size_t dst = (uint8_t *)layer->dst - scene->memory[0];
		size_t src = (const uint8_t *)layer->src - scene->memory[1];

		if (to < blocks->dst_blocks && from < blocks->src_blocks)
			memcpy(scene->model[0] + dst + to * stride,
			       scene->model[1] + src + from * layer->src_stride,
			       blocks->block_size);
	}
}

void check_scene(const struct scene *scene)
{
	SAME(scene->memory[0], scene->model[0], scene->bytes[0]);
	SAME(scene->memory[1], scene->model[1], scene->bytes[1]);
}

void run_scene(const struct scene *scene, uint32_t flags)
{
	size_t bad = 0;

	OK(kfdrt_copy_blocks(stream, &scene->blocks, flags, &bad));
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
	rig_sync(stream);
	copy_model(scene);
	check_scene(scene);
}

void check_cause(int end, size_t place, uint64_t number)
{
	char words[100];

	snprintf(words, sizeof(words),
		 "entry %zu of a block copy's %s list is %" PRIu64, place,
		 end ? "source" : "destination", number);
	CAUSE_HAS(words);
}

enum kind destination_for(int number)
{
	return number % 2 ? LAZY : DEVICE;
}
