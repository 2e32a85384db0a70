/* Loading code objects and launching their kernels. */
#include "api/suites.h"
#include "api/work.h"

static kfdrt_kernel *find(const char *name)
{
	kfdrt_kernel *kernel;

	OK(kfdrt_module_kernel(rig_module(gpu), name, &kernel));
	return kernel;
}

START_TEST(a_kernel_has_its_lds)
{
	uint32_t *words = (uint32_t *)rig_alloc(REGISTERED, KIB, 1);
	uint32_t *before = (uint32_t *)rig_read(words, KIB);

	rig_launch(stream, "reverse", 1, 256, (void *[]){ &words });
	rig_sync(stream);
	for (int i = 0; i < 256; i++)
		ck_assert_uint_eq(words[i], before[255 - i]);
}

START_TEST(hidden_arguments_are_filled_beside_packed_ones)
{
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 24, 1);
	struct kfdrt_launch launch = { { 5, 3, 2 },
				       { 8, 4, 2 },
				       .packed = &out,
				       .packed_size = sizeof(out) };

	OK(kfdrt_launch(stream, find("shape"), &launch));
	rig_sync(stream);
	SAME(out, ((uint32_t[]){ 5, 3, 2, 8, 4, 2 }), 24);
}

START_TEST(scratch_grows_to_each_kernel)
{
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 2 * KIB, 1),
		 *second = out + 256;
	uint32_t *flag = rig_stall(stream);
	uint32_t few = 20, many = 300;

	rig_launch(stream, "small_stack", 4, 64, (void *[]){ &out, &few });
	rig_launch(stream, "large_stack", 4, 64, (void *[]){ &second, &many });
	rig_release(flag);
	rig_sync(stream);
	for (uint32_t i = 0; i < 256; i++) {
		ck_assert_uint_eq(out[i], i % 64 * 190);
		ck_assert_uint_eq(second[i], i % 64 * 44850);
	}
}

#define HUGE_STACK_BYTES (8 * KIB)
#define SCRATCH_WAVES_PER_UNIT 32
#define GIB (1024 * MIB)

static uint64_t available(void)
{
	size_t bytes, total;

	OK(kfdrt_device_memory(gpu, &bytes, &total));
	return bytes;
}

static void run_with_a_huge_stack(void)
{
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 256, 1), count = 20;

	rig_launch(stream, "huge_stack", 1, 64, (void *[]){ &out, &count });
	rig_sync(stream);
	ck_assert_uint_eq(out[63], 63 * 190);
}

/* Return: what kfdrt_trim() frees after that kernel. */
static uint64_t huge_scratch_bytes(void)
{
	uint64_t before;

	run_with_a_huge_stack();
	before = harness_stat("live_vram_bytes", 0);
	kfdrt_trim();
	return before - harness_stat("live_vram_bytes", 0);
}

/* Each launch follows a trim, and so has to get its scratch anew. */
START_TEST(scratch_serves_every_wave_slot_unless_it_is_limited)
{
	uint64_t all_slots = HUGE_STACK_BYTES * 64 * SCRATCH_WAVES_PER_UNIT *
			     gpu_info.compute_units;
	uint64_t bytes;
	void *most;

	if (available() < 6 * all_slots)
		harness_skip("the GPU has too little memory");
	bytes = huge_scratch_bytes();
	ck_assert_uint_ge(bytes, all_slots);
	ck_assert_uint_le(bytes, all_slots + all_slots / 8);

	OK(kfdrt_set_option("scratch_bytes", "512M"));
	ck_assert_uint_le(huge_scratch_bytes(), 516 * MIB);

	OK(kfdrt_set_option("scratch_bytes", "32G"));
	OK(kfdrt_alloc_device(gpu, available() - 2 * all_slots, 0, &most));
	bytes = huge_scratch_bytes();
	ck_assert_uint_ge(bytes, all_slots / 3);
	ck_assert(bytes <= GIB + 4 * MIB || bytes <= all_slots / 2 + 4 * MIB);
}

/* Nothing waits for the stream, so its run stays open. */
START_TEST(a_trim_takes_back_the_scratch_of_an_open_run)
{
	uint32_t *word = rig_word();
	uint64_t before;

	run_with_a_huge_stack();
	for (int i = 0; i < 3; i++)
		rig_add(stream, word, 1, 1);
	rig_await(word, 3);
	before = harness_stat("live_vram_bytes", 0);
	while (harness_stat("live_vram_bytes", 0) + 64 * MIB > before)
		kfdrt_trim();
	rig_add(stream, word, 1, 1);
	rig_sync(stream);
	ck_assert_uint_eq(rig_peek(word), 4);
}

START_TEST(an_allocation_takes_back_the_scratch_of_an_idle_queue)
{
	uint32_t *flag;
	uint64_t size;
	void *all;

	run_with_a_huge_stack();
	size = available() + 64 * MIB;
	flag = rig_stall(stream);
	FAILS(kfdrt_alloc_device(gpu, size, 0, &all), -ENOMEM);
	rig_release(flag);
	rig_sync(stream);
	FAILS(kfdrt_set_option("nothing", "1"), -ENOENT);
	OK(kfdrt_alloc_device(gpu, size, 0, &all));
	CAUSE_HAS("nothing");
	OK(kfdrt_free(all));
	run_with_a_huge_stack();
}

/* Every stream is busy when the next one launches. */
START_TEST(queues_come_with_the_first_streams_and_not_with_launches)
{
	uint32_t flags = _i ? KFDRT_STREAM_HIGH_PRIORITY : 0;
	kfdrt_stream *streams[4] = { _i ? rig_stream(flags) : stream };
	uint32_t *stalls[COUNT(streams)];

	for (size_t i = 1; i < COUNT(streams); i++) {
		rig_count();
		streams[i] = rig_stream(flags);
		ck_assert_uint_eq(rig_count().queues, 1);
	}
	for (int i = 0; i < 256; i++)
		rig_stream(flags);
	ck_assert_uint_eq(rig_count().ioctls, 0);
	rig_module(gpu);
	rig_count();
	for (size_t i = 0; i < COUNT(streams); i++)
		stalls[i] = rig_stall(streams[i]);
	ck_assert_uint_eq(rig_count().queues, 0);
	for (size_t i = 0; i < COUNT(streams); i++) {
		rig_release(stalls[i]);
		rig_sync(streams[i]);
	}
}

START_TEST(lazy_and_finished_streams_are_owed_no_queue)
{
	rig_count();
	for (int i = 0; i < 8; i++)
		rig_stream(KFDRT_STREAM_LAZY);
	ck_assert_uint_eq(rig_count().ioctls, 0);
	for (int i = 0; i < 8; i++)
		kfdrt_stream_destroy(rig_stream(i % 2 * KFDRT_STREAM_DEFAULT));
	ck_assert_uint_eq(rig_count().queues, 1);
}

START_TEST(a_graph_gets_the_queues_of_its_branches_ahead_of_its_launch)
{
	kfdrt_graph *graph = graph_new();
	uint32_t *flag = rig_word();

	for (int i = 0; i < 3; i++)
		OK(kfdrt_graph_add(graph, work_stall(BY_KERNEL, flag), NULL, 0,
				   NULL, NULL));
	rig_count();
	OK(kfdrt_graph_instantiate(graph));
	ck_assert_uint_eq(rig_count().queues, 2);
	OK(kfdrt_graph_replay(stream, graph));
	ck_assert_uint_eq(rig_count().queues, 0);
	rig_release(flag);
	rig_sync(stream);
}

START_TEST(each_load_has_fresh_code_and_variables)
{
	struct kfdrt_launch launch = { .groups = { 1 }, .group_size = { 1 } };
	size_t size, variable_size;
	void *code = rig_code(&size), *variable;

	OK(kfdrt_set_option("safe", _i ? "on" : "off"));
	for (int round = 0; round < 3; round++) {
		kfdrt_module *module;
		kfdrt_kernel *kernel;

		OK(kfdrt_module_load(gpu, code, size, &module));
		OK(kfdrt_module_kernel(module, "count", &kernel));
		OK(kfdrt_module_variable(module, "counter", &variable,
					 &variable_size));
		ck_assert_uint_eq(variable_size, 4);
		OK(kfdrt_launch(stream, kernel, &launch));
		rig_sync(stream);
		SAME(variable, &(uint32_t){ 42 }, 4);
		OK(kfdrt_launch(stream, kernel, &launch));
		kfdrt_module_unload(module);
		OK(kfdrt_stream_wait(stream, 0));
	}
}

START_TEST(bad_launches_are_refused)
{
	void *pointer = NULL;
	const struct kfdrt_launch good = {
		{ 1 }, { 256 }, .arguments = (void *[]){ &pointer }
	};
	struct kfdrt_launch bad[6] = { good, good, good, good, good, good };
	struct kfdrt_kernel_info info;
	kfdrt_module *module;
	kfdrt_kernel *kernel;

	bad[0].groups[0] = 0;
	bad[1].group_size[1] = 5;
	bad[2].lds_bytes = 64 * KIB;
	bad[3].flags = 0x80000000;
	bad[4].arguments = NULL;
	bad[5].groups[0] = UINT32_MAX;
	/* With a small BAR, loading the module takes a dispatch. */
	rig_module(gpu);
	rig_count();
	for (size_t i = 0; i < COUNT(bad); i++)
		FAILS(kfdrt_launch(stream, find("reverse"), &bad[i]),
		      i == 5 ? -E2BIG : -EINVAL);
	FAILS(kfdrt_module_load(gpu, "not a code object", 17, &module),
	      -ENOEXEC);
	FAILS(kfdrt_module_kernel(rig_module(gpu), "absent", &kernel), -ENOENT);
	CAUSE_HAS("absent");
	OK(kfdrt_kernel_info(find("reverse"), &info, sizeof(info)));
	ck_assert_uint_eq(info.lds_bytes, KIB);
	ck_assert_uint_eq(info.arguments, 1);
	ck_assert_uint_eq(rig_count().dispatches, 0);
}

void add_kernel_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "launches");

	tcase_add_test(tests, a_kernel_has_its_lds);
	tcase_add_test(tests, hidden_arguments_are_filled_beside_packed_ones);
	tcase_add_test(tests, scratch_grows_to_each_kernel);
	if (harness_simulated()) {
		tcase_add_test(
			tests,
			scratch_serves_every_wave_slot_unless_it_is_limited);
		tcase_add_test(
			tests,
			an_allocation_takes_back_the_scratch_of_an_idle_queue);
		tcase_add_test(tests,
			       a_trim_takes_back_the_scratch_of_an_open_run);
	}
	tcase_add_loop_test(
		tests, queues_come_with_the_first_streams_and_not_with_launches,
		0, 2);
	tcase_add_test(tests, lazy_and_finished_streams_are_owed_no_queue);
	tcase_add_test(
		tests,
		a_graph_gets_the_queues_of_its_branches_ahead_of_its_launch);
	tcase_add_loop_test(tests, each_load_has_fresh_code_and_variables, 0,
			    2);
	tcase_add_test(tests, bad_launches_are_refused);
}
