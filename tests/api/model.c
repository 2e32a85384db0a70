#include "api/model.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define THREADS 2
#define STEPS 48

static const char *const forced[] = { "auto", "shader", "sdma" };

/* So small that modest copies are cut, spread, staged in waves and pinned. */
static const char tiny_profile[] = "kfdrt-profile 1\n"
				   "sdma_to_device_min_bytes = 2K\n"
				   "sdma_to_host_min_bytes = 4K\n"
				   "sdma_peer_min_bytes = 1K\n"
				   "sdma_box_min_bytes = 2K\n"
				   "sdma_direction_engines = 2\n"
				   "sdma_share_bytes = 4K\n"
				   "cpu_max_bytes = 1K\n"
				   "caller_max_bytes = 4K\n"
				   "pin_min_bytes = 12K\n"
				   "stage_bytes = 4K\n"
				   "device_table_bytes = 64\n";

static const char *const options[][2] = {
	{ "aql_queues", "2" },
	{ "safe", "on" },
	{ "signal_span", "5" },
	{ "aql_queues", "1" },
	{ "sdma_queues", "1" },
	{ "wait", "sleep" },
	{ "pending_cap", "1M" },
	{ "host_waits", "on" },
	{ "guard", "on" },
	{ "resident_idle_us", "0" },
	{ "resident_max_bytes", "24K" },
};

static struct buffer new_buffer(struct program *program, enum kind kind,
				int device)
{
	kfdrt_device *owner = program->devices[device % program->device_count];
	uint64_t seed = harness_random(&program->seed);
	struct buffer buffer = {
		.kind = kind,
		.owner = owner,
		.shadow = rig_alloc(PAGEABLE, MODEL_BYTES, seed),
	};

	model_allocate(program, &buffer, seed);
	return buffer;
}

static void set_up(struct program *program, kfdrt_stream *default_stream)
{
	static const enum kind constants[] = { DEVICE, PINNED, PAGEABLE };
	static const uint32_t flags[] = { 0, 0, KFDRT_STREAM_AGENT_FENCES,
					  KFDRT_STREAM_TIMESTAMPS,
					  KFDRT_STREAM_RESIDENT };

	for (int i = 0; i < MODEL_BUFFERS; i++)
		program->buffers[i] = new_buffer(
			program, i < KIND_COUNT ? rig_usable(i) : DEVICE, i);
	for (size_t i = 0; i < COUNT(constants); i++)
		program->constants[i] = new_buffer(program, constants[i], 0);
	for (int i = 0; i < MODEL_PLAIN_STREAMS; i++) {
		kfdrt_device *device = pick_device(program);

		OK(kfdrt_stream_create(device,
				       flags[pick(program, COUNT(flags))],
				       &program->streams[i]));
	}
	program->streams[MODEL_DEFAULT] = default_stream;
	program->streams[MODEL_ORDERED] = rig_stream(
		KFDRT_STREAM_ORDERED | flags[pick(program, COUNT(flags))]);
	OK(kfdrt_event_create(pick(program, 2) ? KFDRT_EVENT_TIMED : 0,
			      &program->event));
	program->stream = program->streams[0];
	program->slots = (uint64_t *)rig_alloc(
		PINNED, MODEL_SLOTS * sizeof(uint64_t), 0);
	program->baton = rig_word();
}

static void *run_program(void *argument)
{
	struct program *program = argument;

	for (int i = 0; i < STEPS; i++)
		model_step(program);
	rig_sync(program->stream);
	for (int i = 0; i < MODEL_BUFFERS; i++)
		SAME(program->buffers[i].memory, program->buffers[i].shadow,
		     MODEL_BYTES);
	return NULL;
}

/* Return: how many GPUs are open. */
static int open_with_profile(bool tiny, kfdrt_device **devices)
{
	char path[] = "/tmp/kfdrt-test-XXXXXX";
	int fd = mkstemp(path), count;
	FILE *file;

	ck_assert_int_ge(fd, 0);
	file = fdopen(fd, "w");
	ck_assert_ptr_nonnull(file);
	fputs(tiny ? tiny_profile : "kfdrt-profile 1", file);
	fclose(file);
	OK(kfdrt_set_option("profile", path));
	rig_open();
	OK(kfdrt_device_count(&count));
	count = count < MODEL_GPUS ? count : MODEL_GPUS;
	if (!rig_has_links())
		count = 1;
	for (int i = 0; i < count; i++)
		OK(kfdrt_open(i, &devices[i]));
	unlink(path);
	return count;
}

/* TEST_SEED picks one program; the index is the seed otherwise. */
START_TEST(random_programs_match_memcpy)
{
	struct program programs[THREADS] = { { .seed = _i } };
	kfdrt_device *devices[MODEL_GPUS];
	struct kfdrt_counters counts;
	pthread_t threads[THREADS];
	kfdrt_stream *default_stream;
	int count;

	OK(kfdrt_set_option("engine", forced[_i % COUNT(forced)]));
	for (size_t i = 0; i < COUNT(options); i++)
		if (!pick(&programs[0], 8))
			OK(kfdrt_set_option(options[i][0], options[i][1]));
	count = open_with_profile(pick(&programs[0], 3), devices);
	default_stream = rig_stream(KFDRT_STREAM_DEFAULT);

	for (int i = 0; i < THREADS; i++) {
		programs[i] = (struct program){ (uint64_t)_i * THREADS + i,
						devices, count, .batons = 0 };
		set_up(&programs[i], default_stream);
	}
	rig_count();
	for (int i = 0; i < THREADS; i++)
		OK(pthread_create(&threads[i], NULL, run_program,
				  &programs[i]));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	counts = rig_count();
	ck_assert_uint_gt(_i % COUNT(forced) == 2 ? counts.sdma_packets
						  : counts.dispatches,
			  STEPS / 4);
	if (_i % COUNT(forced) == 1)
		ck_assert_uint_eq(counts.sdma_packets, 0);
	for (int i = 0; i < count; i++)
		kfdrt_close(devices[i]);
	rig_close();
}

static Suite *make_suite(void)
{
	const char *seed = getenv("TEST_SEED");
	int first = seed ? (int)strtol(seed, NULL, 10) : 0;
	Suite *suite = suite_create("model");
	TCase *tests = tcase_create("programs");

	tcase_add_loop_test(tests, random_programs_match_memcpy, first,
			    first + (seed ? 1 : 9));
	suite_add_tcase(suite, tests);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 4",
		"--board mi300a --gpus 4 --hostile 1",
		"--board mi300a --gpus 2 --xnack --hostile 2",
		"--board mi300a-tpx --gpus 3 --hostile 3",
		"--board mi300a-cpx --gpus 24 --xnack",
		"--board mi300x --gpus 8 --hostile 4",
		"--board mi300x --gpus 2 --xnack --hostile 5",
		"--board mi300x-cpx --gpus 64 --hostile 6",
		"--board mi300x-vf --hostile 7",
		"--board mi300x-smallbar --gpus 2 --hostile 8",
		"--board mi300x --hostile 9 --inject no-atomics",
		"--board mi300x --gpus 2 --hostile 10 --inject kfd-version:minor=14",
		"--board mi300a --gpus 2 --hostile 11 --inject no-svm",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
