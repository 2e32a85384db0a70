/* The resident kernel: what it takes, its order with other work, and its
 * life. */
#include "api/suites.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST (8 * KIB) /* the default of resident_max_bytes */
#define SIZE (4 * MOST)
#define RING 32
/* Longer than any test, so that only a wait for the kernel's end would hang. */
#define FOR_GOOD "4000000000"

static kfdrt_stream *resident;
static uint8_t *device, *pinned;

/* On MI300A the CPU would take an idle stream's small copies. */
static void copy(kfdrt_stream *on, void *dst, const void *src, size_t size)
{
	OK(kfdrt_copy(on, dst, src, size, KFDRT_COPY_SHADER));
}

static void ping(kfdrt_stream *on)
{
	copy(on, device + SIZE - 16, pinned + SIZE - 16, 16);
	rig_sync(on);
}

/* Both buffers hold the bytes of seed 1, and the kernel has been launched. */
static void start(const char *idle_us, uint32_t flags)
{
	OK(kfdrt_set_option("resident_idle_us", idle_us));
	resident =
		rig_stream(KFDRT_STREAM_RESIDENT | KFDRT_STREAM_SPIN | flags);
	device = rig_alloc(DEVICE, SIZE, 1);
	pinned = rig_alloc(PINNED, SIZE, 1);
	ping(resident);
	rig_count();
}

#define NO_PACKETS()                                        \
	do {                                                \
		struct kfdrt_counters counts = rig_count(); \
                                                            \
		ck_assert_uint_eq(counts.doorbells, 0);     \
		ck_assert_uint_eq(counts.dispatches, 0);    \
		ck_assert_uint_eq(counts.cpu_copies, 0);    \
	} while (0)

/* Queue one request of any kind within @memory, and do it to @model. */
static void request_at_random(kfdrt_stream *on, uint8_t *memory, uint8_t *model,
			      uint64_t *seed)
{
	uint64_t value = harness_random(seed), sum = 0;
	size_t size = 1 + harness_random(seed) % (MOST >> value % 12);
	size_t half = harness_random(seed) % 2 * 2 * MOST;
	size_t at = half + harness_random(seed) % MOST;
	size_t from = 2 * MOST - half + harness_random(seed) % MOST;
	size_t width = 1 << harness_random(seed) % 4;
	uint64_t kind = harness_random(seed) % 6;

	if (kind < 3) {
		copy(on, memory + at, memory + from, size);
		memcpy(model + at, model + from, size);
		return;
	}
	if (kind == 3) {
		size += -size % width;
		OK(kfdrt_fill(on, memory + at, value, width, size, 0));
	} else {
		size = width = 4 << width / 4 % 2;
		at -= at % width;
		if (kind == 4 && memory == device) {
			OK(kfdrt_stream_add_value(on, memory + at, width,
						  value));
			memcpy(&sum, model + at, width);
		} else {
			OK(kfdrt_stream_write_value(on, memory + at, width,
						    value));
		}
	}
	for (size_t i = 0; i < size; i++)
		model[at + i] = (value + sum) >> i % width * 8;
}

START_TEST(requests_need_no_packet_or_doorbell)
{
	uint8_t *model = rig_alloc(PAGEABLE, SIZE, 1);
	uint64_t seed = _i;

	start(FOR_GOOD, _i / 2 ? KFDRT_STREAM_ORDERED : 0);
	for (int i = 0; i < 20; i++) {
		for (int k = 0; k < RING - 1; k++)
			request_at_random(resident, _i % 2 ? pinned : device,
					  model, &seed);
		rig_sync(resident);
	}
	NO_PACKETS();
	SAME(_i % 2 ? pinned : device, model, SIZE);
}

START_TEST(it_sees_the_cpus_writes_and_the_cpu_sees_its)
{
	uint8_t *host = rig_alloc(_i ? REGISTERED : PINNED, 2 * MOST, 2);

	start(FOR_GOOD, 0);
	for (int i = 0; i < 8; i++) {
		harness_fill(host, MOST, i);
		copy(resident, device, host, MOST);
		copy(resident, host + MOST, device, MOST);
		rig_sync(resident);
		ck_assert(!memcmp(host + MOST, host, MOST));
	}
	NO_PACKETS();
}

/* No AQL packet runs here, whose acquire would drop the kernel's stale
 * lines. */
START_TEST(it_sees_what_sdma_has_written)
{
	start(FOR_GOOD, 0);
	for (int i = 0; i < 4; i++) {
		harness_fill(pinned, KIB, i);
		OK(kfdrt_copy(resident, device, pinned, KIB, KFDRT_COPY_SDMA));
		rig_sync(resident);
		copy(resident, pinned + KIB, device, KIB);
		rig_sync(resident);
		ck_assert(!memcmp(pinned + KIB, pinned, KIB));
	}
	ck_assert_uint_eq(rig_count().dispatches, 0);
}

START_TEST(what_it_would_be_slower_at_goes_as_packets)
{
	struct kfdrt_box rows = {
		.dst_row_pitch = 64, .width = 16, .height = 2, .depth = 1
	};
	uint32_t *flag;

	start(FOR_GOOD, 0);
	copy(resident, device, pinned, MOST + 1);
	rig_sync(resident);
	rows.dst = device;
	OK(kfdrt_fill_box(resident, &rows, 0, 1, 0));
	rig_sync(resident);
	ck_assert_uint_eq(rig_count().dispatches, 2);

	flag = rig_stall(resident);
	copy(resident, device, pinned, MOST);
	ck_assert_uint_eq(rig_count().dispatches, 2);
	PENDING(resident);
	rig_release(flag);
	rig_sync(resident);

	OK(kfdrt_set_option("resident_max_bytes", "32K"));
	harness_fill(pinned, SIZE, 2);
	rig_count();
	copy(resident, device, pinned, SIZE);
	rig_sync(resident);
	NO_PACKETS();
	HOLDS(device, 2, SIZE);
}

/* A program that polls for its own flag never shows the library an idle
 * stream. */
START_TEST(it_takes_over_again_with_no_wait)
{
	uint32_t *word = rig_word(), round = 0;

	start(FOR_GOOD, 0);
	rig_add(resident, device, 1, 1);
	do {
		rig_count();
		copy(resident, pinned, device, 16);
		OK(kfdrt_stream_write_value(resident, word, 4, ++round));
		rig_await(word, round);
		usleep(1000);
	} while (rig_count().doorbells);
	SAME(pinned, device, 16);
}

START_TEST(the_switch_and_safe_mode_turn_it_off)
{
	OK(kfdrt_set_option(_i ? "safe" : "no_resident", "on"));
	start(FOR_GOOD, 0);
	ping(resident);
	ck_assert_uint_eq(rig_count().dispatches, 1);
	/* The stream was made without a queue for the kernel. */
	OK(kfdrt_set_option(_i ? "safe" : "no_resident", "off"));
	ping(resident);
	ck_assert_uint_eq(rig_count().dispatches, 1);
}

static void count_step(void *count, const struct kfdrt_step *step)
{
	*(int *)count += step->end_ns != 0;
}

START_TEST(timed_steps_and_graphs_go_as_packets)
{
	kfdrt_graph *graph;
	int steps = 0;

	start(FOR_GOOD, KFDRT_STREAM_TIMESTAMPS);
	OK(kfdrt_stream_read_times(resident, count_step, &steps));
	ck_assert_int_eq(steps, 1);

	start(FOR_GOOD, 0);
	OK(kfdrt_capture_begin(resident));
	OK(kfdrt_fill(resident, device, 0, 1, 16, 0));
	copy(resident, device, pinned, 16);
	OK(kfdrt_capture_end(resident, &graph));
	OK(kfdrt_graph_replay(resident, graph));
	rig_sync(resident);
	ck_assert_uint_eq(rig_count().dispatches, 2);
	HOLDS(device, 1, SIZE);
}

static void increment(void *bytes)
{
	for (size_t i = 0; i < KIB; i++)
		((uint8_t *)bytes)[i]++;
}

/* Each round adds 1 to every byte, on another engine or stream than the
 * last. */
START_TEST(it_keeps_its_place_among_other_work)
{
	uint8_t *model = rig_alloc(PAGEABLE, KIB, 1);
	kfdrt_event *event;

	start(_i ? "0" : FOR_GOOD, _i % 2 * KFDRT_STREAM_AGENT_FENCES);
	OK(kfdrt_event_create(0, &event));
	for (int round = 0; round < 40; round++) {
		kfdrt_stream *next = round % 2 ? stream : resident;

		copy(resident, device + KIB, device, KIB);
		copy(resident, pinned, device + KIB, KIB);
		OK(kfdrt_event_record(event, resident));
		OK(kfdrt_stream_wait_event(next, event));
		if (round % 5 == 0) {
			OK(kfdrt_host_function(next, increment, pinned));
			copy(next, device, pinned, KIB);
		} else if (round % 5 < 3) {
			OK(kfdrt_copy(next, device, pinned, KIB,
				      KFDRT_COPY_SDMA));
			rig_add(next, device, KIB, 1);
		} else {
			rig_add(next, device + KIB, KIB, 1);
			copy(next, device, device + KIB, KIB);
		}
		increment(model);
		OK(kfdrt_stream_wait_stream(resident, next));
		if (round % 3)
			rig_sync(resident);
	}
	rig_sync(resident);
	SAME(device, model, KIB);
}

START_TEST(it_leaves_when_idle_and_returns)
{
	start("100", 0);
	for (int returns = 0; returns < 3;) {
		usleep(2000);
		ping(resident);

		struct kfdrt_counters counts = rig_count();

		ck_assert_uint_le(counts.dispatches, 1);
		ck_assert_uint_eq(counts.doorbells, counts.dispatches);
		returns += (int)counts.dispatches;
	}
}

struct racer {
	pthread_t thread;
	uint64_t seed;
	uint8_t *memory, *model;
};

/* Some bursts are longer than the ring. */
static void *race(void *argument)
{
	struct racer *racer = argument;
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_RESIDENT);

	for (int i = 0; i < 100; i++) {
		uint64_t luck = harness_random(&racer->seed);

		for (uint64_t left = i % 20 ? 1 + luck % 3 : 2 * RING; left;
		     left--)
			request_at_random(own, racer->memory, racer->model,
					  &racer->seed);
		rig_sync(own);
		usleep(luck % 100);
	}
	return NULL;
}

START_TEST(no_request_is_lost_as_it_leaves)
{
	static const char *const idle_us[] = { "0", "20", "200" };
	struct racer racers[3];

	OK(kfdrt_set_option("signal_span", "50"));
	start(idle_us[_i], 0);
	for (size_t i = 0; i < COUNT(racers); i++)
		racers[i] = (struct racer){
			.seed = _i * COUNT(racers) + i,
			.memory = rig_alloc(i ? DEVICE : PINNED, SIZE, i),
			.model = rig_alloc(PAGEABLE, SIZE, i),
		};
	for (size_t i = 0; i < COUNT(racers); i++)
		OK(pthread_create(&racers[i].thread, NULL, race, &racers[i]));
	for (size_t i = 0; i < COUNT(racers); i++) {
		pthread_join(racers[i].thread, NULL);
		SAME(racers[i].memory, racers[i].model, SIZE);
	}
}

START_TEST(it_holds_up_no_stream_free_wait_or_close)
{
	kfdrt_stream *second;
	uint32_t *flag;
	void *memory;

	OK(kfdrt_set_option("aql_queues", "1"));
	start(FOR_GOOD, _i ? KFDRT_STREAM_EXCLUSIVE : 0);
	rig_add(stream, device, 1, 0);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));

	/* Nor does a stalled stream that shares it hold up the others. */
	second = rig_stream(KFDRT_STREAM_RESIDENT);
	flag = rig_stall(second);
	copy(second, device, pinned, 16);
	ping(resident);
	rig_release(flag);

	OK(kfdrt_alloc_device(gpu, 4 * MIB, 0, &memory));
	OK(kfdrt_fill(resident, memory, 0, 1, MOST, 0));
	OK(kfdrt_free(memory));
	copy(resident, pinned, device, 16);
	kfdrt_stream_destroy(resident);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	kfdrt_trim();
	rig_reopen();
	start(FOR_GOOD, 0);
}

/* Check expects this exit. No close has stopped the kernel. */
START_TEST(it_holds_up_no_exit)
{
	start(FOR_GOOD, 0);
	exit(EXIT_SUCCESS);
}

START_TEST(many_streams_share_one_kernel)
{
	start(FOR_GOOD, 0);
	for (int i = 0; i < 256; i++)
		ping(rig_stream(KFDRT_STREAM_RESIDENT | KFDRT_STREAM_SPIN));
	NO_PACKETS();
}

/* KFD preempts all of a process's queues to create one, and when it loses pages
 * that are registered. */
START_TEST(it_survives_preemption)
{
	uint8_t *model = rig_alloc(PAGEABLE, SIZE, 1);
	uint8_t *registered = rig_alloc(REGISTERED, 16 * KIB, 2);
	uint8_t *page = registered + -(uintptr_t)registered % (4 * KIB);
	uint64_t seed = _i;

	start(_i ? "1000" : FOR_GOOD, 0);
	for (int round = 0; round < 3; round++) {
		kfdrt_stream *other = rig_stream(KFDRT_STREAM_EXCLUSIVE);

		if (harness_simulated())
			harness_inject("eviction:ms=5");
		rig_add(other, pinned, 1, 0);
		for (int i = 0; i < RING / 2; i++) {
			request_at_random(resident, device, model, &seed);
			if (i == RING / 4)
				OK(madvise(page, 4 * KIB, MADV_DONTNEED));
		}
		rig_sync(resident);
		rig_sync(other);
		kfdrt_stream_destroy(other);
	}
	SAME(device, model, SIZE);
}

/* Return: the error that a request and its wait come to. */
static int ping_until_failure(void)
{
	int error;

	do {
		error = kfdrt_fill(resident, device, 0, 1, 16, 0);
		error = error ? error : kfdrt_stream_wait(resident, 0);
		usleep(1000);
	} while (!error || error == -ETIMEDOUT);
	return error;
}

START_TEST(another_streams_fault_fails_its_requests)
{
	start(FOR_GOOD, 0);
	harness_inject(_i ? "reset" : "vm-fault");
	copy(stream, pinned, device, 16);
	FAILS(ping_until_failure(), _i ? -EIO : -EFAULT);
	CAUSE_HAS(_i ? "reset" : "fault");
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), _i ? -EIO : -EFAULT);
	OK(kfdrt_free(device));
}

START_TEST(its_own_fault_is_reported)
{
	void *gone = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	start(FOR_GOOD, 0);
	OK(kfdrt_register(gone, SIZE, NULL, 0));
	OK(mprotect(gone, SIZE, PROT_NONE));
	rig_count();
	copy(resident, device, gone, 16);
	NO_PACKETS();
	FAILS(kfdrt_stream_wait(resident, KFDRT_FOREVER), -EFAULT);
	CAUSE_HAS("VM fault");
}

START_TEST(a_kernel_that_never_runs_is_named)
{
	resident = rig_stream(KFDRT_STREAM_RESIDENT);
	harness_inject("dead-compute");
	OK(kfdrt_stream_write_value(resident, rig_word(), 4, 1));
	FAILS(kfdrt_stream_wait(resident, 20 * MILLISECOND), -ETIMEDOUT);
	CAUSE_HAS("resident kernel");
}

START_TEST(a_refused_queue_refuses_the_stream)
{
	harness_inject("refuse-queues:type=aql");
	REFUSED(kfdrt_stream_create(gpu, KFDRT_STREAM_RESIDENT, &resident));
	CAUSE_HAS("queue");
	harness_inject("clear");
	start(FOR_GOOD, 0);
	ping(resident);
	NO_PACKETS();
}

void add_resident_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "resident");

	tcase_add_loop_test(tests, requests_need_no_packet_or_doorbell, 0, 3);
	tcase_add_loop_test(tests, it_sees_the_cpus_writes_and_the_cpu_sees_its,
			    0, 2);
	tcase_add_test(tests, it_sees_what_sdma_has_written);
	tcase_add_test(tests, what_it_would_be_slower_at_goes_as_packets);
	tcase_add_test(tests, it_takes_over_again_with_no_wait);
	tcase_add_loop_test(tests, the_switch_and_safe_mode_turn_it_off, 0, 2);
	tcase_add_test(tests, timed_steps_and_graphs_go_as_packets);
	tcase_add_loop_test(tests, it_keeps_its_place_among_other_work, 0, 3);
	tcase_add_test(tests, it_leaves_when_idle_and_returns);
	tcase_add_loop_test(tests, no_request_is_lost_as_it_leaves, 0, 3);
	tcase_add_loop_test(tests, it_holds_up_no_stream_free_wait_or_close, 0,
			    2);
	tcase_add_exit_test(tests, it_holds_up_no_exit, EXIT_SUCCESS);
	tcase_add_test(tests, many_streams_share_one_kernel);
	tcase_add_loop_test(tests, it_survives_preemption, 0, 2);
	if (!harness_simulated())
		return;
	tcase_add_loop_test(tests, another_streams_fault_fails_its_requests, 0,
			    2);
	tcase_add_test(tests, its_own_fault_is_reported);
	tcase_add_test(tests, a_kernel_that_never_runs_is_named);
	tcase_add_test(tests, a_refused_queue_refuses_the_stream);
}
