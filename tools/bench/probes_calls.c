/*
 * What a call costs its thread. A round is one call, then many more, then an
 * untimed wait. The thread's CPU clock is read round the first call, which
 * finds what the last round's wait has left of the caches, and round the rest.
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
#include <sys/param.h>
#include <sys/resource.h>

#define CALLS 256
#define ROUND_ENTRIES 4096
#define GRAPH_CALLS 16
/* Each of HIP 6's pairs waits for the GPU to reach the one before, so a long
 * round would take long and show nothing more. */
#define POOL_CALLS 8

#define PAIR_ROUNDS 100
#define MIN_ROUNDS 3
#define MAX_ROUNDS 1000
#define SECONDS 0.25
#define QUICK_SECONDS 0.02

/* Rings and buffers fault their pages in on their first lap. A caller is warm
 * once it has made this many entries without a page fault, or is out of time.
 */
#define QUIET_ENTRIES 1024
#define WARM_SECONDS 2.0

enum end {
	DST,
	SRC
};

struct caller {
	const struct runtime *runtime;
	void *stream;
	struct work work;
	void (*submit)(void *stream, const struct work *work);
	bool call_per_entry;
	size_t repeats; /* of submit in a round, after the first call */

	/* Of its last round: the first call's CPU time, and when the rest ran.
	 */
	double first_ns;
	uint64_t start_ns, end_ns;
};

static const struct runtime *open_runtime(const struct probe *probe)
{
	int device = (int)probe->settings->device;

	return probe->library ? runtime_open_hip(probe->library, device, -1)
			      : runtime_open_native(device, -1, probe->engine);
}

/* Half of the allocations are at each end. */
static void place_ends(const struct load *load, const struct runtime *runtime,
		       enum end end, void **ends, size_t count, size_t size)
{
	enum memory kind = end == DST || load->on_device ? MEMORY_DEVICE
			   : load->pageable		 ? MEMORY_PAGEABLE
							 : MEMORY_PINNED;
	size_t buffers = load->allocations ? load->allocations / 2 : 1;
	size_t each = howmany(count, buffers);
	char **memory = cli_need(calloc(buffers, sizeof(*memory)));
	uint32_t *order = shuffled(load->scattered ? count : each, end);

	for (size_t i = 0; i < buffers; i++)
		memory[i] = runtime->alloc(kind, MAX(each * size, 64 * KIB));
	for (size_t i = 0; i < count; i++)
		ends[i] = load->scattered ? memory[order[i] % buffers] +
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
	const struct load *load = &probe->load;
	struct caller caller = { .runtime = runtime,
				 .stream = runtime->new_stream(),
				 .work = work_alloc(count),
				 .submit = load->each ? load->each
						      : runtime->loop,
				 .call_per_entry = true,
				 .repeats = 1 };

	place_ends(load, runtime, DST, caller.work.dsts, count, size);
	place_ends(load, runtime, SRC, caller.work.srcs, count, size);
	for (size_t i = 0; i < count; i++)
		caller.work.sizes[i] = size;
	return caller;
}

/* From now on, one call of @submit does all of the caller's work. */
static void submit_whole(struct caller *caller,
			 void (*submit)(void *stream, const struct work *work),
			 size_t repeats)
{
	caller->submit = submit;
	caller->call_per_entry = false;
	caller->repeats = repeats;
}

/* Return: the CPU time of the calls after the first. */
static double run_round(struct caller *caller)
{
	struct work first = caller->work;
	uint64_t spent;

	if (caller->call_per_entry)
		first.count = 1;
	/* The wait has left the clock's own code cold too. */
	cpu_thread_ns();
	spent = cpu_thread_ns();
	caller->submit(caller->stream, &first);
	caller->first_ns = (double)(cpu_thread_ns() - spent);

	caller->start_ns = clock_ns();
	spent = cpu_thread_ns();
	for (size_t i = 0; i < caller->repeats; i++)
		caller->submit(caller->stream, &caller->work);
	spent = cpu_thread_ns() - spent;
	caller->end_ns = clock_ns();
	caller->runtime->wait(caller->stream);
	return (double)spent;
}

static long page_faults(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt;
}

static void warm(const struct probe *probe, struct caller *caller)
{
	double end =
		clock_seconds() + (probe->settings->quick ? 0 : WARM_SECONDS);
	size_t quiet = 0;

	do {
		long faults = page_faults();

		run_round(caller);
		quiet += (caller->repeats + 1) * caller->work.count;
		if (page_faults() != faults)
			quiet = 0;
	} while (quiet < QUIET_ENTRIES && clock_seconds() < end);
}

/* Return: the median cost of a call, divided by @parts. */
static struct reading median_cost(const struct probe *probe,
				  struct caller *caller, size_t parts)
{
	size_t calls = caller->repeats *
		       (caller->call_per_entry ? caller->work.count : 1);
	double rests[MAX_ROUNDS], firsts[MAX_ROUNDS], end, overhead;
	size_t count = 0;

	warm(probe, caller);
	cpu_pin(probe->settings->cpu);
	end = clock_seconds() +
	      (probe->settings->quick ? QUICK_SECONDS : SECONDS);
	while (count < MIN_ROUNDS ||
	       (count < MAX_ROUNDS && clock_seconds() < end)) {
		rests[count] = run_round(caller);
		firsts[count++] = caller->first_ns;
	}
	overhead = clock_overhead(cpu_thread_ns);
	return (struct reading){
		calls ? (summarize(rests, count).p50 - overhead) /
				(double)(calls * parts)
		      : NAN,
		(summarize(firsts, count).p50 - overhead) / (double)parts,
	};
}

struct reading probe_calls(const struct probe *probe)
{
	struct caller caller = new_caller(probe, open_runtime(probe), CALLS,
					  probe->load.bytes);

	return median_cost(probe, &caller, 1);
}

struct reading probe_copy_2d(const struct probe *probe)
{
	struct caller caller = new_caller(probe, open_runtime(probe), CALLS,
					  2 * probe->load.bytes);

	caller.submit = hip_copy_2d_each;
	return median_cost(probe, &caller, 1);
}

struct reading probe_pool(const struct probe *probe)
{
	struct caller caller = new_caller(probe, open_runtime(probe),
					  POOL_CALLS, probe->load.bytes);

	caller.submit = hip_alloc_and_free_each;
	return median_cost(probe, &caller, 1);
}

static struct caller new_batcher(const struct probe *probe,
				 const struct runtime *runtime)
{
	return new_caller(probe, runtime, probe->load.entries,
			  probe->load.bytes);
}

struct reading probe_batch(const struct probe *probe)
{
	const struct runtime *runtime = open_runtime(probe);
	size_t entries = probe->load.entries;
	struct caller caller;

	if (!runtime->batch)
		return reading_of(NAN);
	caller = new_batcher(probe, runtime);
	submit_whole(&caller, runtime->batch, howmany(ROUND_ENTRIES, entries));
	return median_cost(probe, &caller, entries);
}

static struct reading replay_cost(const struct probe *probe, size_t repeats)
{
	const struct runtime *runtime = open_runtime(probe);
	struct caller caller = new_batcher(probe, runtime);

	runtime->convert(&caller.work, true);
	submit_whole(&caller, runtime->replay, repeats);
	return median_cost(probe, &caller, 1);
}

/* A round is as long as that of the copies which it is compared with. */
struct reading probe_replay(const struct probe *probe)
{
	return replay_cost(probe, probe->settings->quick ? 8 : CALLS);
}

struct reading probe_lone_replay(const struct probe *probe)
{
	return reading_of(replay_cost(probe, 0).first);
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

struct reading probe_kernel_launch(const struct probe *probe)
{
	struct caller caller = new_launcher(probe, CALLS);

	return median_cost(probe, &caller, 1);
}

static void replay_graph(void *stream, const struct work *work)
{
	native_check(kfdrt_graph_replay(stream, work->converted));
}

struct reading probe_graph(const struct probe *probe)
{
	struct caller caller = new_launcher(probe, probe->load.entries);
	kfdrt_graph *graph;

	native_check(kfdrt_capture_begin(caller.stream));
	launch(caller.stream, &caller.work);
	native_check(kfdrt_capture_end(caller.stream, &graph));
	caller.work.converted = graph;
	submit_whole(&caller, replay_graph, GRAPH_CALLS);
	return median_cost(probe, &caller, 1);
}

struct reading probe_hip_graph(const struct probe *probe)
{
	struct caller caller = new_batcher(probe, open_runtime(probe));

	hip_capture_launches(caller.stream, &caller.work);
	submit_whole(&caller, hip_launch_graph, GRAPH_CALLS);
	return median_cost(probe, &caller, 1);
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
	uint64_t start = MAX(own->start_ns, other->start_ns);
	uint64_t end = MIN(own->end_ns, other->end_ns);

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
			new_caller(probe, runtime, CALLS, probe->load.bytes);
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
