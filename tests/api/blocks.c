/* Block copies: layers, and two lists of block numbers. */
#include "api/background.h"
#include "api/suites.h"
#include "api/work.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#define MAX_LAYERS 6
#define MARGIN 64 /* bytes round each layer, which must not change */

struct form {
	size_t layers, count, size;
	size_t width; /* of a number: 4 if 0 */
	size_t gaps[2], shifts[2]; /* after each block; before each layer */
	enum kind kinds[2], list_kinds[2]; /* the destination's first */
	uint64_t seed;
};

/* A block copy with its memory. Each end has all layers in one buffer. */
struct scene {
	struct kfdrt_blocks blocks;
	struct kfdrt_layer layers[MAX_LAYERS];
	uint8_t *memory[2], *model[2], *lists[2];
	uint64_t *numbers[2];
	size_t bytes[2];
};

static void store_list(const struct scene *scene, int end)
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

static void set_number(struct scene *scene, int end, size_t place,
		       uint64_t number)
{
	scene->numbers[end][place] = number;
	store_list(scene, end);
}

static void set_scene(struct scene *scene, struct form form)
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

/* Three layers of 20 blocks of 200 bytes, from device memory. */
static void set_small_scene(struct scene *scene, enum kind dst, enum kind lists)
{
	set_scene(scene, (struct form){ 3, 20, 200, .kinds = { dst, DEVICE },
					.list_kinds = { lists, lists } });
}

/* Do by memcpy() what the copy should, which leaves out bad numbers. */
static void copy_model(const struct scene *scene)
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

static void check_scene(const struct scene *scene)
{
	SAME(scene->memory[0], scene->model[0], scene->bytes[0]);
	SAME(scene->memory[1], scene->model[1], scene->bytes[1]);
}

static void run_scene(const struct scene *scene, uint32_t flags)
{
	size_t bad = 0;

	OK(kfdrt_copy_blocks(stream, &scene->blocks, flags, &bad));
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
	rig_sync(stream);
	copy_model(scene);
	check_scene(scene);
}

static size_t pick(uint64_t *seed, size_t below)
{
	return harness_random(seed) % below;
}

/* Sizes lie round the shader's unit, its step, and their multiples. */
START_TEST(any_shape_equals_memcpy)
{
	static const size_t sizes[] = { 2, 15, 17, 64, 256, 1000, 4096, 12288 };
	static const enum kind lists[] = { DEVICE, PAGEABLE };
	uint64_t seed = _i;

	for (int round = 0; round < 8; round++) {
		struct form form = { .seed = seed, .size = sizes[round] };
		bool ragged = pick(&seed, 3);
		struct scene scene;

		form.size += ragged ? pick(&seed, 3) - 1 : 0;
		form.layers = 1 + pick(&seed, MAX_LAYERS);
		form.count = 1 + pick(&seed, 3 + 12 * KIB / (form.size + 24));
		form.width = 4 << pick(&seed, 2);
		for (int end = 0; end < 2; end++) {
			form.gaps[end] = pick(&seed, 20) * (ragged ? 1 : 16);
			form.shifts[end] = ragged ? pick(&seed, 16) : 0;
			form.list_kinds[end] = lists[pick(&seed, 2)];
		}
		set_scene(&scene, form);
		run_scene(&scene, 0);
	}
}

START_TEST(any_memory_serves)
{
	struct form form = { 3, 9, 5001, 8, { 3, 0 }, { 1, 6 }, .seed = _i };
	struct scene scene;

	form.kinds[0] = _i % KIND_COUNT;
	form.kinds[1] = _i / KIND_COUNT;
	for (int lists = 0; lists < 2; lists++) {
		form.list_kinds[lists] = DEVICE;
		form.list_kinds[!lists] = PAGEABLE;
		set_scene(&scene, form);
		run_scene(&scene, 0);
	}
}

START_TEST(a_forced_engine_takes_it)
{
	struct scene scene;

	set_small_scene(&scene, PINNED, DEVICE);
	OK(kfdrt_set_option("engine", "sdma"));
	rig_count();
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	rig_sync(stream);

	struct kfdrt_counters counts = rig_count();

	ck_assert_uint_eq(counts.dispatches, 0);
	ck_assert_uint_gt(counts.sdma_packets, 20);
	copy_model(&scene);
	check_scene(&scene);
}

START_TEST(more_blocks_than_one_wave_are_expanded)
{
	struct scene scene;

	set_scene(&scene,
		  (struct form){ 3, 3000, 8, .kinds = { LAZY, DEVICE } });
	run_scene(&scene, 0);
}

/* Each expansion occupies a worker, and must not wait for another. */
START_TEST(many_streams_expand_at_once)
{
	static struct scene scenes[12];
	kfdrt_stream *streams[COUNT(scenes)];
	uint32_t *flag;

	for (size_t i = 0; i < COUNT(scenes); i++)
		set_small_scene(&scenes[i], LAZY, DEVICE);
	flag = rig_stall_by(stream, BY_HOST);
	for (size_t i = 0; i < COUNT(scenes); i++) {
		streams[i] = rig_stream(0);
		OK(kfdrt_stream_wait_stream(streams[i], stream));
		OK(kfdrt_copy_blocks(streams[i], &scenes[i].blocks, 0, NULL));
	}
	rig_release(flag);
	for (size_t i = 0; i < COUNT(scenes); i++) {
		rig_sync(streams[i]);
		copy_model(&scenes[i]);
		check_scene(&scenes[i]);
	}
}

/* The test's number chooses between a dispatch and an expansion. */
static enum kind destination_for(int number)
{
	return number % 2 ? LAZY : DEVICE;
}

START_TEST(a_list_is_read_after_the_kernel_that_writes_it)
{
	enum kind kind = _i / 2;
	bool on_device = kind == DEVICE || rig_usable(kind) == MANAGED;
	struct scene scene;
	uint32_t *flag;

	set_small_scene(&scene, destination_for(_i), kind);
	/* Only the kernel makes this number good, by way of its low byte. */
	set_number(&scene, 1, 0, 107);
	flag = rig_stall(stream);
	rig_add(stream, scene.lists[1], 1, 256 - 100);
	OK(kfdrt_copy_blocks(stream, &scene.blocks,
			     on_device ? 0 : KFDRT_COPY_LISTS_IN_ORDER, NULL));
	rig_release(flag);
	rig_sync(stream);
	scene.numbers[1][0] = 7;
	copy_model(&scene);
	check_scene(&scene);
}

START_TEST(a_list_out_of_reach_is_read_in_order_too)
{
	struct scene scene;
	uint32_t *flag, *word = rig_word();

	set_small_scene(&scene, DEVICE, _i ? LAZY : PAGEABLE);
	set_number(&scene, 1, 0, 107);
	*word = scene.numbers[1][0] = 7;
	flag = rig_stall(stream);
	OK(kfdrt_copy(stream, scene.lists[1], word, sizeof(*word), 0));
	OK(kfdrt_copy_blocks(stream, &scene.blocks, KFDRT_COPY_LISTS_IN_ORDER,
			     NULL));
	rig_release(flag);
	rig_sync(stream);
	copy_model(&scene);
	check_scene(&scene);
}

START_TEST(host_lists_and_layers_may_be_reused_on_return)
{
	static const enum kind kinds[] = { PAGEABLE, PINNED, REGISTERED, LAZY };
	struct scene scene;
	uint32_t *flag;

	set_small_scene(&scene, destination_for(_i), kinds[_i / 2]);
	copy_model(&scene);
	flag = rig_stall(stream);
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	for (int end = 0; end < 2; end++)
		memset(scene.lists[end], 0, scene.blocks.count * 4);
	memset(scene.layers, 0, sizeof(scene.layers));
	memset(&scene.blocks, 0, sizeof(scene.blocks));
	rig_release(flag);
	rig_sync(stream);
	check_scene(&scene);
}

static void check_cause(int end, size_t place, uint64_t number)
{
	char words[100];

	snprintf(words, sizeof(words),
		 "entry %zu of a block copy's %s list is %" PRIu64, place,
		 end ? "source" : "destination", number);
	CAUSE_HAS(words);
}

START_TEST(a_bad_host_number_refuses_the_call)
{
	struct form form = { 2,
			     23,
			     64,
			     4 << _i / 2,
			     .kinds = { destination_for(_i), DEVICE },
			     .list_kinds = { PINNED, PAGEABLE } };
	struct scene scene;

	set_scene(&scene, form);
	for (size_t i = 0; i < 2 * form.count; i++) {
		int end = i % 2;
		uint64_t limit =
			end ? scene.blocks.src_blocks : scene.blocks.dst_blocks;
		uint64_t numbers[] = { limit, UINT32_MAX,
				       1ull << (form.width == 8 ? 32 : 31) };
		uint64_t good = scene.numbers[end][i / 2];
		size_t bad;

		set_number(&scene, end, i / 2, numbers[i % 3]);
		FAILS(kfdrt_copy_blocks(stream, &scene.blocks, 0, &bad),
		      -EINVAL);
		check_cause(end, i / 2, numbers[i % 3]);
		ck_assert_uint_eq(bad, i / 2);
		set_number(&scene, end, i / 2, good);
	}
	rig_sync(stream);
	check_scene(&scene);
	run_scene(&scene, 0);
}

/* These are written past the cache, and with a small BAR they are uploaded. */
START_TEST(long_host_lists_are_checked_and_copied_whole)
{
	struct form form = { 2, 9001, 16, 4 << _i,
			     .list_kinds = { PAGEABLE, PINNED } };
	struct scene scene;
	size_t bad;

	set_scene(&scene, form);
	run_scene(&scene, 0);
	set_number(&scene, 1, 8000, scene.blocks.src_blocks);
	FAILS(kfdrt_copy_blocks(stream, &scene.blocks, 0, &bad), -EINVAL);
	ck_assert_uint_eq(bad, 8000);
}

static int copy_scene(void *scene)
{
	return kfdrt_copy_blocks(stream, &((struct scene *)scene)->blocks, 0,
				 NULL);
}

/* The list's first number is bad when the call first reads it, and then good.
 */
START_TEST(a_list_that_changes_in_the_call_is_used_as_it_was_checked)
{
	struct form form = { 1, 4096, 16, 4 << _i,
			     .list_kinds = { PAGEABLE, PAGEABLE } };
	struct background call;
	struct scene scene;
	uint32_t *first;

	set_scene(&scene, form);
	first = tripwire_set(scene.lists[1], form.count * form.width);
	scene.blocks.src_numbers = first;
	OK(mprotect(first, sizeof(*first), PROT_READ | PROT_WRITE));
	*first = UINT32_MAX;
	background_start(&call, copy_scene, &scene);
	tripwire_await();
	*first = (uint32_t)scene.numbers[1][0];
	tripwire_release();
	OK(background_finish(&call));
	rig_sync(stream);
	copy_model(&scene);
	check_scene(&scene);
}

START_TEST(a_bad_device_number_is_left_out_and_reported_once)
{
	static const size_t sizes[] = { 3, 100, 9000 };
	struct form form = { 3, 7, sizes[_i / 4], 4 << _i / 2 % 2,
			     .kinds = { destination_for(_i), DEVICE } };
	struct scene scene;

	for (size_t place = 0; place < form.count; place += 2) {
		int end = place / 2 % 2;
		uint64_t number = place < 4
					  ? form.count + (end ? 5 : 2)
					  : 1ull << (form.width == 8 ? 32 : 31);

		set_scene(&scene, form);
		set_number(&scene, end, place, number);
		OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
		FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EINVAL);
		check_cause(end, place, number);
		rig_sync(stream);
		copy_model(&scene);
		check_scene(&scene);
	}
}

START_TEST(a_list_of_nothing_but_bad_numbers_touches_nothing)
{
	struct scene scene;

	set_scene(&scene, (struct form){ 2, 300, 48, 8, .seed = 1 });
	OK(kfdrt_fill(stream, scene.lists[0], 0xff, 1, 300 * sizeof(uint64_t),
		      0));
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EINVAL);
	CAUSE_HAS("or more");
	check_scene(&scene);
}

START_TEST(the_report_goes_to_the_waits_that_cover_its_stream)
{
	kfdrt_stream *failing = rig_stream(KFDRT_STREAM_ORDERED);
	kfdrt_stream *first = rig_stream(KFDRT_STREAM_DEFAULT);
	struct scene scene;
	kfdrt_event *event;

	set_small_scene(&scene, DEVICE, DEVICE);
	set_number(&scene, 0, 3, 1000);
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_copy_blocks(failing, &scene.blocks, 0, NULL));
	OK(kfdrt_event_record(event, failing));
	OK(kfdrt_stream_wait_stream(stream, failing));
	rig_sync(stream);
	/* New streams neither inherit the error nor wipe it out. */
	kfdrt_stream_destroy(failing);
	for (int i = 0; i < 4; i++)
		rig_sync(rig_stream(0));
	kfdrt_trim();
	FAILS(_i == 0	? kfdrt_event_wait(event, KFDRT_FOREVER)
	      : _i == 1 ? kfdrt_device_wait(gpu, KFDRT_FOREVER)
			: kfdrt_stream_wait(first, KFDRT_FOREVER),
	      -EINVAL);
	check_cause(0, 3, 1000);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
}

START_TEST(an_unread_report_ends_with_the_last_close)
{
	struct scene scene;

	set_small_scene(&scene, DEVICE, DEVICE);
	set_number(&scene, 0, 3, 1000);
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	OK(kfdrt_free(scene.lists[0]));
	rig_reopen();
	set_small_scene(&scene, DEVICE, DEVICE);
	run_scene(&scene, 0);
}

#define REFUSES(change, error, words)                                      \
	do {                                                               \
		struct kfdrt_layer layer[] = { scene.layers[0],            \
					       scene.layers[1] };          \
		struct kfdrt_blocks blocks = scene.blocks;                 \
		size_t bad = 0;                                            \
                                                                           \
		blocks.layers = layer;                                     \
		blocks.layer_count = COUNT(layer);                         \
		change;                                                    \
		FAILS(kfdrt_copy_blocks(stream, &blocks, 0, &bad), error); \
		CAUSE_HAS(words);                                          \
		FAILS(bad == KFDRT_NO_ENTRY, true);                        \
	} while (0)

START_TEST(bad_arguments_copy_nothing)
{
	uint8_t *freed = rig_alloc(DEVICE, 4 * MIB, 0);
	struct scene scene;

	set_small_scene(&scene, DEVICE, _i ? DEVICE : PINNED);
	OK(kfdrt_free(freed));
	FAILS(kfdrt_copy_blocks(stream, NULL, 0, NULL), -EINVAL);
	FAILS(kfdrt_copy_blocks(NULL, &scene.blocks, 0, NULL), -EINVAL);
	FAILS(kfdrt_copy_blocks(stream, &scene.blocks, KFDRT_COPY_SWAP, NULL),
	      -EINVAL);
	REFUSES(blocks.reserved = 1, -EINVAL, "reserved");
	REFUSES(blocks.number_size = 0, -EINVAL, "4 or 8 bytes");
	REFUSES(blocks.number_size = 2, -EINVAL, "4 or 8 bytes");
	REFUSES(blocks.src_numbers = scene.lists[1] + 2, -EINVAL, "aligned");
	REFUSES(blocks.src_numbers = NULL, -EINVAL, "NULL");
	REFUSES(blocks.src_numbers = freed, -EINVAL, "a list of block numbers");
	REFUSES(blocks.count++, -EINVAL, "past the end");
	REFUSES(blocks.count = KFDRT_MAX_ENTRIES + 1, -E2BIG, "at most");
	REFUSES(blocks.layer_count = SIZE_MAX, -E2BIG, "at most");
	REFUSES(blocks.block_size = SIZE_MAX / 2, -E2BIG, "2^60");
	REFUSES(blocks.layers = NULL, -EINVAL, "layers");
	REFUSES(blocks.dst_blocks = 0, -EINVAL, "layer 0");
	REFUSES(blocks.dst_blocks = SIZE_MAX, -EINVAL, "layer 0");
	REFUSES(blocks.src_blocks *= 3, -EINVAL, "layer 1: source");
	REFUSES(layer[1].dst = NULL, -EINVAL, "layer 1: destination");
	REFUSES(layer[1].src = freed, -EINVAL, "layer 1: source");
	REFUSES(layer[1].dst_stride = 199, -EINVAL, "overlap");
	REFUSES(layer[1].src_stride = SIZE_MAX, -EINVAL, "2^60");
	rig_sync(stream);
	check_scene(&scene);
}

/* The second layer shares the first one's allocation, and is checked no less.
 */
START_TEST(a_later_layer_may_reach_the_last_byte_and_no_further)
{
	const size_t size = 4 * KIB, half = size / 2;
	uint8_t *dst = rig_alloc(DEVICE, size, 1);
	uint8_t *src = rig_alloc(DEVICE, size, 2);
	uint32_t numbers[] = { 0, 1 };
	struct kfdrt_layer last = { dst + half, src + half, 0, 0 };
	struct kfdrt_layer layers[] = { { dst, src, 0, 0 }, last };
	struct kfdrt_layer bad[] = {
		{ dst + half + 1, src + half, 0, 0 },
		{ dst + half, src + half + 1, 0, 0 },
		{ dst + half, src + half, half / 2 + 1, 0 },
		{ dst + half, src + half, 0, half / 2 + 1 },
	};
	struct kfdrt_blocks blocks = { layers,	2,	 half / 2, 2, 2,
				       numbers, numbers, 2,	   4, 0 };

	layers[1] = bad[_i];
	FAILS(kfdrt_copy_blocks(stream, &blocks, 0, NULL), -EINVAL);
	CAUSE_HAS(_i % 2 ? "layer 1: source" : "layer 1: destination");
	layers[1] = last;
	OK(kfdrt_copy_blocks(stream, &blocks, 0, NULL));
	rig_sync(stream);
	SAME(dst, rig_alloc(PAGEABLE, size, 2), size);
}

START_TEST(an_empty_copy_does_nothing)
{
	struct kfdrt_blocks blocks = { .layer_count = _i != 0,
				       .count = _i != 1,
				       .block_size = _i != 2,
				       .number_size = 4 };

	rig_count();
	OK(kfdrt_copy_blocks(stream, &blocks, 0, NULL));
	ck_assert_uint_eq(rig_count().doorbells, 0);
}

/* Neither checking the numbers nor reporting on them adds a step. */
START_TEST(it_is_one_dispatch)
{
	static const enum kind kinds[] = { DEVICE, PINNED, REGISTERED };
	enum kind lists = _i % 2 ? DEVICE : PAGEABLE;
	struct kfdrt_counters counts;
	struct scene scene;

	set_scene(&scene, (struct form){ MAX_LAYERS, 100, 64,
					 .kinds = { kinds[_i / 2], DEVICE },
					 .list_kinds = { lists, lists } });
	run_scene(&scene, 0);
	rig_count();
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	counts = rig_count();
	ck_assert_uint_eq(counts.dispatches, 1);
	ck_assert_uint_eq(counts.doorbells, 1);
	ck_assert_uint_eq(counts.ioctls + counts.gpu_waits + counts.threads, 0);
	rig_sync(stream);
	counts = rig_count();
	ck_assert_uint_eq(counts.dispatches + counts.sdma_packets, 0);
	ck_assert_uint_eq(counts.cpu_copies, 0);
}

/* A call that visited 2^32 pairs of a layer and a block would never return. */
START_TEST(the_host_never_works_through_the_product)
{
	const size_t many = 65536;
	struct kfdrt_layer *layers = (struct kfdrt_layer *)rig_alloc(
		PAGEABLE, many * sizeof(*layers), 0);
	uint32_t *numbers = rig_shuffle(many, 1);
	uint8_t *dst = rig_alloc(destination_for(_i), many, 1);
	uint8_t *src = rig_alloc(DEVICE, many, 2);
	struct kfdrt_blocks blocks = { .layers = layers,
				       .layer_count = many,
				       .block_size = 1,
				       .dst_blocks = many,
				       .src_blocks = many,
				       .dst_numbers = numbers,
				       .src_numbers = numbers,
				       .count = many,
				       .number_size = sizeof(*numbers) };
	kfdrt_graph *graph = graph_new();

	for (size_t i = 0; i < many; i++)
		layers[i] = (struct kfdrt_layer){ .dst = dst, .src = src };
	graph_append(graph, &(struct kfdrt_work){ KFDRT_WORK_BLOCKS,
						  .blocks = &blocks });
	ck_assert_uint_eq(graph_size(graph), 1);
}

START_TEST(a_graph_keeps_host_lists_and_rereads_device_lists)
{
	struct scene scene;
	kfdrt_graph *graph;

	set_scene(&scene,
		  (struct form){ 3, 20, 200,
				 .kinds = { destination_for(_i), DEVICE },
				 .list_kinds = { PINNED, DEVICE } });
	if (_i / 2) {
		graph = graph_of(&(struct kfdrt_work){
			KFDRT_WORK_BLOCKS, .blocks = &scene.blocks });
	} else {
		OK(kfdrt_capture_begin(stream));
		OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
		graph = graph_captured(stream);
	}
	OK(kfdrt_free(scene.lists[0]));
	check_scene(&scene);
	for (uint64_t number = 0; number < 2; number++) {
		set_number(&scene, 1, 5, number);
		graph_run(graph);
		copy_model(&scene);
		check_scene(&scene);
	}
	set_number(&scene, 1, 5, 25);
	OK(kfdrt_graph_replay(stream, graph));
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EINVAL);
	check_cause(1, 5, 25);
	rig_sync(stream);
	OK(kfdrt_free(scene.lists[1]));
	FAILS(kfdrt_graph_replay(stream, graph), -ESTALE);
}

START_TEST(a_release_waits_for_the_layers_and_lists)
{
	struct background release;
	struct scene scene;
	uint32_t *flag;

	set_small_scene(&scene, destination_for(_i), DEVICE);
	copy_model(&scene);
	flag = rig_stall_by(stream, BY_HOST);
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	background_start(&release, release_memory,
			 _i / 2 < 2 ? scene.lists[_i / 2]
				    : scene.memory[_i / 2 - 2]);
	ck_assert(background_blocks(&release));
	rig_release(flag);
	OK(background_finish(&release));
	rig_sync(stream);
	/* In that one case the destination has been freed. */
	if (_i != 4)
		SAME(scene.memory[0], scene.model[0], scene.bytes[0]);
}

/* The second registration is hidden by the time that the blocks are cut. */
START_TEST(a_layer_may_cross_a_seam_while_it_is_unregistered)
{
	const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY
	};
	const struct kfdrt_register_options eager = { 0 };
	const size_t seam = 5001;
	struct background release;
	struct scene scene;
	uint32_t *flag;

	set_small_scene(&scene, PAGEABLE, DEVICE);
	OK(kfdrt_register(scene.memory[0], seam, &lazy, sizeof(lazy)));
	OK(kfdrt_register(scene.memory[0] + seam, scene.bytes[0] - seam,
			  _i ? &lazy : &eager, sizeof(lazy)));
	flag = rig_stall_by(stream, BY_HOST);
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	background_start(&release, release_memory, scene.memory[0] + seam);
	ck_assert(background_blocks(&release));
	rig_release(flag);
	OK(background_finish(&release));
	rig_sync(stream);
	copy_model(&scene);
	check_scene(&scene);
}

/* Device memory in mappings of two pages each, which follow one another. */
static uint8_t *map_pieces(size_t size)
{
	const size_t piece = 8 * KIB;
	void *memory;

	size = (size + piece - 1) / piece * piece;
	OK(kfdrt_reserve(size, 0, NULL, &memory));
	for (size_t at = 0; at < size; at += piece) {
		kfdrt_backing backing;

		OK(kfdrt_backing_create(gpu, piece, 0, 0, &backing));
		OK(kfdrt_map((uint8_t *)memory + at, piece, backing, 0));
		OK(kfdrt_backing_release(backing));
	}
	OK(kfdrt_set_access(memory, size, 0, KFDRT_ACCESS_READ_WRITE));
	return memory;
}

START_TEST(layers_and_lists_may_cross_mappings)
{
	struct scene scene;
	uint8_t *mapped;

	set_small_scene(&scene, DEVICE, DEVICE);
	mapped = map_pieces(scene.bytes[0]);
	OK(kfdrt_copy(stream, mapped, scene.memory[0], scene.bytes[0], 0));
	for (size_t i = 0; i < scene.blocks.layer_count; i++)
		scene.layers[i].dst = mapped + ((uint8_t *)scene.layers[i].dst -
						scene.memory[0]);
	scene.memory[0] = mapped;
	scene.lists[1] = map_pieces(16 * KIB) + 8 * KIB - 40;
	scene.blocks.src_numbers = scene.lists[1];
	store_list(&scene, 1);
	run_scene(&scene, 0);
	OK(kfdrt_set_access(mapped + 8 * KIB, 8 * KIB, 0, KFDRT_ACCESS_READ));
	FAILS(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL), -EINVAL);
	CAUSE_HAS("layer 1");
}

START_TEST(each_gpu_copies_its_own_layers)
{
	kfdrt_device *peer = rig_peer();
	struct scene scene;
	uint8_t *far;

	rig_need_links();
	set_small_scene(&scene, PINNED, _i ? DEVICE : PAGEABLE);
	copy_model(&scene);
	far = rig_alloc_on(peer, DEVICE, scene.bytes[1], 2);
	scene.layers[1].src =
		far + ((const uint8_t *)scene.layers[1].src - scene.memory[1]);
	rig_count();
	OK(kfdrt_copy_blocks(stream, &scene.blocks, 0, NULL));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().dispatches, peer == gpu ? 1 : 2);
	check_scene(&scene);
}

void add_block_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "blocks");

	tcase_add_loop_test(tests, any_shape_equals_memcpy, 0, 8);
	tcase_add_loop_test(tests, any_memory_serves, 0,
			    KIND_COUNT * KIND_COUNT);
	tcase_add_test(tests, a_forced_engine_takes_it);
	tcase_add_test(tests, more_blocks_than_one_wave_are_expanded);
	tcase_add_test(tests, many_streams_expand_at_once);
	tcase_add_loop_test(tests,
			    a_list_is_read_after_the_kernel_that_writes_it, 0,
			    2 * PAGEABLE);
	tcase_add_loop_test(tests, a_list_out_of_reach_is_read_in_order_too, 0,
			    2);
	tcase_add_loop_test(
		tests, host_lists_and_layers_may_be_reused_on_return, 0, 8);
	tcase_add_loop_test(tests, a_bad_host_number_refuses_the_call, 0, 4);
	tcase_add_loop_test(tests,
			    a_bad_device_number_is_left_out_and_reported_once,
			    0, 12);
	tcase_add_test(tests,
		       a_list_of_nothing_but_bad_numbers_touches_nothing);
	tcase_add_loop_test(tests,
			    the_report_goes_to_the_waits_that_cover_its_stream,
			    0, 3);
	tcase_add_loop_test(tests, long_host_lists_are_checked_and_copied_whole,
			    0, 2);
	tcase_add_loop_test(
		tests,
		a_list_that_changes_in_the_call_is_used_as_it_was_checked, 0,
		2);
	tcase_add_test(tests, an_unread_report_ends_with_the_last_close);
	tcase_add_loop_test(tests, bad_arguments_copy_nothing, 0, 2);
	tcase_add_loop_test(
		tests, a_later_layer_may_reach_the_last_byte_and_no_further, 0,
		4);
	tcase_add_loop_test(tests, an_empty_copy_does_nothing, 0, 3);
	tcase_add_loop_test(tests, it_is_one_dispatch, 0, 6);
	tcase_add_loop_test(tests, the_host_never_works_through_the_product, 0,
			    2);
	tcase_add_loop_test(
		tests, a_graph_keeps_host_lists_and_rereads_device_lists, 0, 4);
	tcase_add_loop_test(tests, a_release_waits_for_the_layers_and_lists, 0,
			    8);
	tcase_add_loop_test(
		tests, a_layer_may_cross_a_seam_while_it_is_unregistered, 0, 2);
	tcase_add_test(tests, layers_and_lists_may_cross_mappings);
	tcase_add_loop_test(tests, each_gpu_copies_its_own_layers, 0, 2);
}
