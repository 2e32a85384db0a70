/* The measurement of how much two threads that copy slow each other down. */
#include "bench/caller.h"
#include "bench/cpu.h"
#include "bench/statistics.h"
#include "bench/trial.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#define PAIR_ROUNDS 100

/* Two callers, which take turns at running alone and then run together. */
struct pair {
	struct caller callers[2];
	int cpus[2];
	pthread_barrier_t turn;
	_Atomic size_t arrivals;
	size_t rounds;
	double alone[2][PAIR_ROUNDS], together[2][PAIR_ROUNDS];
};

/* Spin until both threads have arrived. A barrier will not do, because waking
 * from one takes longer than a round lasts. */
static void meet(struct pair *pair, size_t round)
{
	pair->arrivals++;
	while (pair->arrivals < 2 * (round + 1))
		continue;
}

/* Whether the other caller's round overlapped over half of this one's. */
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
				pair->alone[self][round] =
					caller_run_round(caller);
			pthread_barrier_wait(&pair->turn);
		}
		meet(pair, round);
		pair->together[self][round] = caller_run_round(caller);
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
	const struct runtime *runtime = probe_runtime(probe);
	static struct pair pair;
	pthread_t second;
	int error;

	pair.cpus[0] = settings->cpu;
	pair.cpus[1] = cpu_next(settings->cpu, settings->machine.gpu.numa_node);
	if (pair.cpus[0] == pair.cpus[1])
		return NAN;
	pair.rounds = settings->quick ? 5 : PAIR_ROUNDS;
	for (int i = 0; i < 2; i++) {
		pair.callers[i] = caller_create(probe, runtime, ROUND_CALLS,
						probe->load.bytes);
		caller_warm(probe, &pair.callers[i]);
	}
	pthread_barrier_init(&pair.turn, NULL, 2);
	error = pthread_create(&second, NULL, be_second, &pair);
	if (error)
		trial_fail("cannot start a thread: %s", strerror(error));
	take_part(&pair, 0);
	pthread_join(second, NULL);

	double first = slowdown(&pair, 0), other = slowdown(&pair, 1);

	/* Give the worse of the two, or NaN if either has no result. */
	return first > other || isnan(first) ? first : other;
}
