/* Block copies with bad numbers or bad arguments. */
#include "api/background.h"
#include "api/block_scene.h"
#include "api/suites.h"

#include <sys/mman.h>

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

/* The list's first number is bad when the call first reads it, and then
 * good. */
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

/* The second layer shares the first one's allocation, and is checked no
 * less. */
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

void add_block_refusal_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "block_refusals");

	tcase_add_loop_test(tests, a_bad_host_number_refuses_the_call, 0, 4);
	tcase_add_loop_test(tests, long_host_lists_are_checked_and_copied_whole,
			    0, 2);
	tcase_add_loop_test(
		tests,
		a_list_that_changes_in_the_call_is_used_as_it_was_checked, 0,
		2);
	tcase_add_loop_test(tests,
			    a_bad_device_number_is_left_out_and_reported_once,
			    0, 12);
	tcase_add_test(tests,
		       a_list_of_nothing_but_bad_numbers_touches_nothing);
	tcase_add_loop_test(tests,
			    the_report_goes_to_the_waits_that_cover_its_stream,
			    0, 3);
	tcase_add_test(tests, an_unread_report_ends_with_the_last_close);
	tcase_add_loop_test(tests, bad_arguments_copy_nothing, 0, 2);
	tcase_add_loop_test(
		tests, a_later_layer_may_reach_the_last_byte_and_no_further, 0,
		4);
}
