#include "bench/cpu.h"

#include "bench/statistics.h"
#include "bench/threads.h"
#include "bench/trial.h"
#include "common/child.h"
#include "common/text.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MIN_ROUNDS 3
#define MAX_ROUNDS 1000

/* How Linux numbers the CPU-time clock of one of the caller's threads. */
#define THREAD_CLOCK(tid) ((clockid_t)(~(unsigned int)(tid) << 3 | 6))

bool cpu_is_allowed(int cpu)
{
	cpu_set_t allowed;

	return !sched_getaffinity(0, sizeof(allowed), &allowed) &&
	       cpu < CPU_SETSIZE && CPU_ISSET(cpu, &allowed);
}

static bool is_on_node(int cpu, int node)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/node%d",
		 cpu, node);
	return !access(path, F_OK);
}

int cpu_next(int after, int node)
{
	int elsewhere = -1;

	for (int i = 1; i <= CPU_SETSIZE; i++) {
		int cpu = (after + i) % CPU_SETSIZE;

		if (!cpu_is_allowed(cpu))
			continue;
		if (node < 0 || is_on_node(cpu, node))
			return cpu;
		if (elsewhere < 0)
			elsewhere = cpu;
	}
	return elsewhere < 0 ? 0 : elsewhere;
}

void cpu_pin(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		trial_fail("cannot run on CPU %d: %s", cpu, strerror(errno));
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint64_t cpu_thread_ns(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double clock_overhead(uint64_t (*clock)(void))
{
	double gaps[101];

	for (size_t i = 0; i < COUNT_OF(gaps); i++) {
		uint64_t start = clock();

		gaps[i] = (double)(clock() - start);
	}
	return summarize(gaps, COUNT_OF(gaps)).p50;
}

double cpu_median_round(double (*round)(void *context), void *context,
			double seconds)
{
	double rounds[MAX_ROUNDS], end = clock_seconds() + seconds;
	size_t count = 0;

	while (count < MIN_ROUNDS ||
	       (count < MAX_ROUNDS && clock_seconds() < end))
		rounds[count++] = round(context);
	return summarize(rounds, count).p50 - clock_overhead(cpu_thread_ns);
}

uint64_t cpu_process_ns(void)
{
	pid_t threads[MAX_THREADS];
	int count = list_threads(threads);
	uint64_t total = 0;

	if (count < 0)
		trial_fail("cannot list the threads in /proc: %s",
			   strerror(errno));
	for (int i = 0; i < count; i++)
		total += read_clock(THREAD_CLOCK(threads[i]));
	return total;
}
