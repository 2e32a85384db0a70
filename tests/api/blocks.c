/* Block copies: layers, and two lists of block numbers. */
#include "api/background.h"
#include "api/block_scene.h"
#include "api/suites.h"
#include "api/work.h"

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
