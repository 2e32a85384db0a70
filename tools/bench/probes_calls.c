/*
 * What a call costs its thread. A round is many calls between two readings of
 * the thread's CPU clock, with an untimed wait after it.
 */
#include "bench/cpu.h"
#include "bench/probes.h"
#include "bench/runtime.h"
#include "bench/statistics.h"
#include "bench/trial.h"
#include "common/child.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COPY_BYTES (4 * KIB)
#define COPY_CALLS 256
/* The size of an entry does not change its cost, only the simulator's. */
#define ENTRY_BYTES 16
#define ROUND_ENTRIES 4096
#define GRAPH_CALLS 16

#define PAIR_ROUNDS 100
/* Enough to go once round an SDMA ring, whose pages fault in on the first lap.
 */
#define WARM_ENTRIES 320000
#define WARM_SECONDS 2.0
#define SECONDS 0.5
#define QUICK_SECONDS 0.02

struct caller {
	const struct runtime *runtime;
	void *stream;
	struct work work;
	void (*submit)(void *stream, const struct work *work);
	size_t calls; /* of submit, in a round */
	uint64_t start_ns, end_ns; /* of its last round */
};

static const struct runtime *open_runtime(const struct probe *probe)
{
	int device = (int)probe->settings->device;

	return probe->library ? runtime_open_hip(probe->library, device, -1)
			      : runtime_open_native(device, -1, probe->engine);
}

/* From pinned to device memory, with half of the allocations at each end. */
static void place_ends(const struct probe *probe, const struct runtime *runtime,
		       enum memory kind, void **ends, size_t count, size_t size)
{
	size_t buffers = probe->allocations ? probe->allocations / 2 : 1;
	size_t each = (count + buffers - 1) / buffers;
	char **memory = cli_need(calloc(buffers, sizeof(*memory)));
	uint32_t *order = shuffled(probe->scattered ? count : each, kind);

	for (size_t i = 0; i < buffers; i++)
		memory[i] = runtime->alloc(
			kind, each * size < 64 * KIB ? 64 * KIB : each * size);
	for (size_t i = 0; i < count; i++)
		ends[i] = probe->scattered ? memory[order[i] % buffers] +
						     order[i] / buffers * size
					   : memory[i % buffers] +
						     order[i / buffers] * size;
	free(order);
	free(memory);
}

static struct caller new_caller(const struct probe *probe,
				const struct runtime *runtime, size_t count,
				size_t size)
{
	struct caller caller = { .runtime = runtime,
				 .stream = runtime->new_stream(),
				 .work = work_alloc(count),
				 .submit = runtime->loop,
				 .calls = 1 };

	place_ends(probe, runtime, MEMORY_DEVICE, caller.work.dsts, count,
		   size);
	place_ends(probe, runtime, MEMORY_PINNED, caller.work.srcs, count,
		   size);
	for (size_t i = 0; i < count; i++)
		caller.work.sizes[i] = size;
	return caller;
}

static double run_round(void *context)
{
	struct caller *caller = context;
	uint64_t spent;

	caller->start_ns = clock_ns();
	spent = cpu_thread_ns();
	for (size_t i = 0; i < caller->calls; i++)
		caller->submit(caller->stream, &caller->work);
	spent = cpu_thread_ns() - spent;
	caller->end_ns = clock_ns();
	caller->runtime->wait(caller->stream);
	return (double)spent;
}

static void warm(const struct probe *probe, struct caller *caller)
{
	double end =
		clock_seconds() + (probe->settings->quick ? 0 : WARM_SECONDS);
	size_t entries = 0;

	do {
		run_round(caller);
		entries += caller->calls * caller->work.count;
	} while (entries < WARM_ENTRIES && clock_seconds() < end);
}

/* Return: the cost of one submit in the median round. */
static double median_cost(const struct probe *probe, struct caller *caller)
{
	warm(probe, caller);
	cpu_pin(probe->settings->cpu);
	return cpu_median_round(run_round, caller,
				probe->settings->quick ? QUICK_SECONDS
						       : SECONDS) /
	       (double)caller->calls;
}

double probe_copy(const struct probe *probe)
{
	struct caller caller =
		new_caller(probe, open_runtime(probe), COPY_CALLS, COPY_BYTES);

	return median_cost(probe, &caller) / COPY_CALLS;
}

double probe_batch(const struct probe *probe)
{
	const struct runtime *runtime = open_runtime(probe);
	struct caller caller;

	if (!runtime->batch)
		return NAN;
	caller = new_caller(probe, runtime, probe->entries, ENTRY_BYTES);
	caller.submit = runtime->batch;
	caller.calls = (ROUND_ENTRIES + probe->entries - 1) / probe->entries;
	return median_cost(probe, &caller) / (double)probe->entries;
}

static double replay_cost(const struct probe *probe, size_t calls)
{
	const struct runtime *runtime = open_runtime(probe);
	struct caller caller =
		new_caller(probe, runtime, probe->entries, ENTRY_BYTES);

	runtime->convert(&caller.work, true);
	caller.submit = runtime->replay;
	caller.calls = calls;
	return median_cost(probe, &caller);
}

/* A round is as long as that of the copies which it is compared with. */
double probe_replay(const struct probe *probe)
{
	return replay_cost(probe, probe->settings->quick ? 8 : COPY_CALLS);
}

double probe_lone_replay(const struct probe *probe)
{
	return replay_cost(probe, 1);
}

/* Each source is a gate that is open already, so its kernel ends at once. */
static void launch(void *stream, const struct work *work)
{
	for (size_t i = 0; i < work->count; i++)
		native_hold(stream, work->srcs[i]);
}

static struct caller new_launcher(const struct probe *probe, size_t count)
{
	struct caller caller =
		new_caller(probe, open_runtime(probe), count, sizeof(uint32_t));

	for (size_t i = 0; i < count; i++)
		*(uint32_t *)caller.work.srcs[i] = 1;
	caller.submit = launch;
	return caller;
}

double probe_kernel_launch(const struct probe *probe)
{
	struct caller caller = new_launcher(probe, COPY_CALLS);

	return median_cost(probe, &caller) / COPY_CALLS;
}

static void replay_graph(void *stream, const struct work *work)
{
	native_check(kfdrt_graph_replay(stream, work->converted));
}

double probe_graph(const struct probe *probe)
{
	struct caller caller = new_launcher(probe, probe->entries);
	kfdrt_graph *graph;

	native_check(kfdrt_capture_begin(caller.stream));
	launch(caller.stream, &caller.work);
	native_check(kfdrt_capture_end(caller.stream, &graph));
	caller.work.converted = graph;
	caller.submit = replay_graph;
	caller.calls = GRAPH_CALLS;
	return median_cost(probe, &caller);
}

/* Two callers, which take turns at running alone and then run together. */
struct pair {
	struct caller callers[2];
	int cpus[2];
	pthread_barrier_t turn;
	_Atomic size_t arrivals;
	size_t rounds;
	double alone[2][PAIR_ROUNDS], together[2][PAIR_ROUNDS];
};

/* Rounds last microseconds, less than waking from a barrier takes. */
static void meet(struct pair *pair, size_t round)
{
	pair->arrivals++;
	while (pair->arrivals < 2 * (round + 1))
		continue;
}

static bool ran_together(const struct caller callers[2], int self)
{
	const struct caller *own = &callers[self], *other = &callers[!self];
	uint64_t start = own->start_ns > other->start_ns ? own->start_ns
							 : other->start_ns;
	uint64_t end =
		own->end_ns < other->end_ns ? own->end_ns : other->end_ns;

	return end > start && 2 * (end - start) > own->end_ns - own->start_ns;
}

static void take_part(struct pair *pair, int self)
{
	struct caller *caller = &pair->callers[self];

	cpu_pin(pair->cpus[self]);
	for (size_t round = 0; round < pair->rounds; round++) {
		for (int turn = 0; turn < 2; turn++) {
			if (turn == self)
				pair->alone[self][round] = run_round(caller);
			pthread_barrier_wait(&pair->turn);
		}
		meet(pair, round);
		pair->together[self][round] = run_round(caller);
		pthread_barrier_wait(&pair->turn);
		if (!ran_together(pair->callers, self))
			pair->together[self][round] = NAN;
		pthread_barrier_wait(&pair->turn);
	}
}

static void *be_second(void *pair)
{
	take_part(pair, 1);
	return NULL;
}

static double slowdown(const struct pair *pair, int self)
{
	return summarize(pair->together[self], pair->rounds).p50 /
	       summarize(pair->alone[self], pair->rounds).p50;
}

double probe_two_threads(const struct probe *probe)
{
	const struct settings *settings = probe->settings;
	const struct runtime *runtime = open_runtime(probe);
	static struct pair pair;
	pthread_t second;
	int error;

	pair.cpus[0] = settings->cpu;
	pair.cpus[1] = cpu_next(settings->cpu, settings->machine.gpu.numa_node);
	if (pair.cpus[0] == pair.cpus[1])
		return NAN;
	pair.rounds = settings->quick ? 5 : PAIR_ROUNDS;
	for (int i = 0; i < 2; i++) {
		pair.callers[i] =
			new_caller(probe, runtime, COPY_CALLS, COPY_BYTES);
		warm(probe, &pair.callers[i]);
	}
	pthread_barrier_init(&pair.turn, NULL, 2);
	error = pthread_create(&second, NULL, be_second, &pair);
	if (error)
		trial_fail("cannot start a thread: %s", strerror(error));
	take_part(&pair, 0);
	pthread_join(second, NULL);

	double first = slowdown(&pair, 0), other = slowdown(&pair, 1);

	return first > other || isnan(first) ? first : other;
}
