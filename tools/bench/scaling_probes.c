/* The measurements of `kfdrt bench --scaling`. Each is a trial's whole job. */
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
	struct crowd *crowd;
	const struct scaling_figure *figure;
};

static double time_calls(const struct timing *timing, int calls)
{
	uint64_t start = cpu_thread_ns();

	for (int i = 0; i < calls; i++)
		timing->figure->call(timing->crowd);
	return (double)(cpu_thread_ns() - start);
}

static double run_round(void *context)
{
	const struct timing *timing = context;
	const struct crowd *crowd = timing->crowd;
	double spent = time_calls(timing, ROUND_CALLS);

	crowd->runtime->wait(timing->figure->pending == PENDING_VISITED
				     ? NULL
				     : crowd->stream);
	return spent;
}

/* A second call would find nothing new pending, so this round has only one. */
static double run_visit(void *context)
{
	const struct timing *timing = context;
	struct crowd *crowd = timing->crowd;
	double spent;

	if (timing->figure->pending == PENDING_AWAITED)
		crowd_release(crowd);
	spent = time_calls(timing, 1);
	crowd_release(crowd);
	crowd->runtime->wait_all();
	crowd_stall(crowd);
	return spent;
}

double scaling_call_cost(struct crowd *crowd, const struct scaling_case *what)
{
	double (*round)(void *) = must_visit(what) ? run_visit : run_round;
	double seconds = what->settings->quick ? QUICK_SECONDS : SECONDS;
	struct timing timing = { crowd, what->figure };
	double end;

	crowd_populate(crowd, what->population);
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
double scaling_member_cost(struct crowd *crowd, const struct scaling_case *what)
{
	double before;

	crowd->count = (crowd->count + 1) / 2;
	crowd_populate(crowd, what->population);
	before = what->figure->read();
	crowd_populate(crowd, what->population);
	return growth(what, before) / (double)crowd->count;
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
static double run_burst(struct crowd *crowd, const struct scaling_case *what,
			double before)
{
	char *pageable = pageable_alloc(crowd->count * CROWD_COPY_BYTES);
	size_t interval = crowd->count / SUBMISSION_SAMPLES + 1;
	double peak = 0;
	int error;

	crowd_stall(crowd);
	for (size_t i = 0; i < crowd->count; i++) {
		char *own = pageable + i * CROWD_COPY_BYTES;
		void *stream = crowd->members[i];

		native_check(kfdrt_host_function(stream, do_nothing, NULL));
		crowd->runtime->copy(stream, own, crowd->device,
				     CROWD_COPY_BYTES);
		crowd->runtime->copy(stream, crowd->device, own,
				     CROWD_COPY_BYTES);
		if ((crowd->count - 1 - i) % interval == 0)
			peak = fmax(peak, growth(what, before));
	}
	crowd_release(crowd);
	do {
		error = kfdrt_device_wait(native_device(), SAMPLE_NS);
		peak = fmax(peak, growth(what, before));
	} while (error == -ETIMEDOUT);
	native_check(error);
	return peak;
}

double scaling_burst_peak(struct crowd *crowd, const struct scaling_case *what)
{
	crowd_populate(crowd, what->population);
	return run_burst(crowd, what, what->figure->read());
}

double scaling_burst_left(struct crowd *crowd, const struct scaling_case *what)
{
	double before, end;

	crowd_populate(crowd, what->population);
	before = what->figure->read();
	run_burst(crowd, what, before);
	end = clock_seconds() + IDLE_SECONDS;
	while (growth(what, before) > 0 && clock_seconds() < end)
		usleep(IDLE_SAMPLE_MICROSECONDS);
	return growth(what, before);
}
