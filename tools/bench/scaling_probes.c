/* The measurements of `kfdrt bench --scaling`. Each needs a trial to itself. */
#include "bench/cpu.h"
#include "bench/scaling.h"
#include "common/child.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define ROUND_CALLS 64
#define SECONDS 0.1
#define QUICK_SECONDS 0.005

#define SAMPLE_NS 1000000
/* While a burst is submitted, its amount is read this many times. */
#define SUBMISSION_SAMPLES 16
#define IDLE_SECONDS 3.0
#define IDLE_SAMPLE_MICROSECONDS 50000

struct timing {
	struct population *population;
	const struct scaling_figure *figure;
};

static double time_calls(const struct timing *timing, int calls)
{
	uint64_t start = cpu_thread_ns();

	for (int i = 0; i < calls; i++)
		timing->figure->call(timing->population);
	return (double)(cpu_thread_ns() - start);
}

static double run_round(void *context)
{
	const struct timing *timing = context;
	const struct population *population = timing->population;
	double spent = time_calls(timing, ROUND_CALLS);

	population->runtime->wait(timing->figure->pending == PENDING_VISITED
					  ? NULL
					  : population->stream);
	return spent;
}

/* A second call would find nothing new pending, so this round has only one. */
static double run_visit(void *context)
{
	const struct timing *timing = context;
	struct population *population = timing->population;
	double spent;

	if (timing->figure->pending == PENDING_AWAITED)
		population_release(population);
	spent = time_calls(timing, 1);
	population_release(population);
	population->runtime->wait_all();
	population_stall(population);
	return spent;
}

double scaling_call_cost(struct population *population,
			 const struct scaling_case *what)
{
	double (*round)(void *) = must_visit(what) ? run_visit : run_round;
	double seconds = what->settings->quick ? QUICK_SECONDS : SECONDS;
	struct timing timing = { population, what->figure };
	double end;

	population_fill(population, what->kind);
	end = clock_seconds() + seconds;
	do
		round(&timing);
	while (clock_seconds() < end);
	cpu_pin(what->settings->cpu);
	return cpu_median_round(round, &timing, seconds) /
	       (must_visit(what) ? 1 : ROUND_CALLS);
}

static double growth(const struct scaling_case *what, double before)
{
	return fdim(what->figure->read(), before);
}

/*
 * Only the second half of the population counts. The first also pays for what
 * the process needs once, such as the shared queues with their save areas.
 */
double scaling_member_cost(struct population *population,
			   const struct scaling_case *what)
{
	double before;

	population->count = (population->count + 1) / 2;
	population_fill(population, what->kind);
	before = what->figure->read();
	population_fill(population, what->kind);
	return growth(what, before) / (double)population->count;
}

static void do_nothing(void *context)
{
	(void)context;
}

/*
 * Every stream gets a host function and a pageable copy each way. They are all
 * queued behind a stall, so that they become ready at the same moment.
 * Return: the largest growth that was seen.
 */
static double run_burst(struct population *population,
			const struct scaling_case *what, double before)
{
	char *pageable =
		pageable_alloc(population->count * POPULATION_COPY_BYTES);
	size_t interval = population->count / SUBMISSION_SAMPLES + 1;
	double peak = 0;
	int error;

	population_stall(population);
	for (size_t i = 0; i < population->count; i++) {
		char *own = pageable + i * POPULATION_COPY_BYTES;
		void *stream = population->members[i];

		native_check(kfdrt_host_function(stream, do_nothing, NULL));
		population->runtime->copy(stream, own, population->device,
					  POPULATION_COPY_BYTES);
		population->runtime->copy(stream, population->device, own,
					  POPULATION_COPY_BYTES);
		if ((population->count - 1 - i) % interval == 0)
			peak = fmax(peak, growth(what, before));
	}
	population_release(population);
	do {
		error = kfdrt_device_wait(native_device(), SAMPLE_NS);
		peak = fmax(peak, growth(what, before));
	} while (error == -ETIMEDOUT);
	native_check(error);
	return peak;
}

double scaling_burst_peak(struct population *population,
			  const struct scaling_case *what)
{
	population_fill(population, what->kind);
	return run_burst(population, what, what->figure->read());
}

double scaling_burst_left(struct population *population,
			  const struct scaling_case *what)
{
	double before, end;

	population_fill(population, what->kind);
	before = what->figure->read();
	run_burst(population, what, before);
	end = clock_seconds() + IDLE_SECONDS;
	while (growth(what, before) > 0 && clock_seconds() < end)
		usleep(IDLE_SAMPLE_MICROSECONDS);
	return growth(what, before);
}
