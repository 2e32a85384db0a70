/* The measurements of what one call, or one entry of a batch, costs its
 * thread. */
#include "bench/caller.h"
#include "bench/cpu.h"
#include "bench/statistics.h"
#include "common/child.h"

#include <math.h>
#include <sys/param.h>

#define ROUND_ENTRIES 4096
#define GRAPH_CALLS 16
/* Each of HIP 6's pairs waits for the GPU to reach the one before, so a long
 * round would take long and show nothing more. */
#define POOL_CALLS 8

#define MIN_ROUNDS 3
#define MAX_ROUNDS 1000
#define SECONDS 0.25
#define QUICK_SECONDS 0.02

/* From now on, one call of @submit does all of the caller's work. */
static void submit_whole(struct caller *caller,
			 void (*submit)(void *stream, const struct work *work),
			 size_t repeats)
{
	caller->submit = submit;
	caller->call_per_entry = false;
	caller->repeats = repeats;
}

/* Return: the median cost of a call, divided by @parts. */
static struct reading median_cost(const struct probe *probe,
				  struct caller *caller, size_t parts)
{
	size_t calls = caller->repeats *
		       (caller->call_per_entry ? caller->work.count : 1);
	double rests[MAX_ROUNDS], firsts[MAX_ROUNDS], end, overhead;
	size_t count = 0;

	caller_warm(probe, caller);
	cpu_pin(probe->settings->cpu);
	end = clock_seconds() +
	      (probe->settings->quick ? QUICK_SECONDS : SECONDS);
	while (count < MIN_ROUNDS ||
	       (count < MAX_ROUNDS && clock_seconds() < end)) {
		rests[count] = caller_run_round(caller);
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
	struct caller caller = caller_create(probe, probe_runtime(probe),
					     ROUND_CALLS, probe->load.bytes);

	return median_cost(probe, &caller, 1);
}

struct reading probe_copy_2d(const struct probe *probe)
{
	struct caller caller =
		caller_create(probe, probe_runtime(probe), ROUND_CALLS,
			      2 * probe->load.bytes);

	caller.submit = hip_copy_2d_each;
	return median_cost(probe, &caller, 1);
}

struct reading probe_pool(const struct probe *probe)
{
	struct caller caller = caller_create(probe, probe_runtime(probe),
					     POOL_CALLS, probe->load.bytes);

	caller.submit = hip_alloc_and_free_each;
	return median_cost(probe, &caller, 1);
}

static struct caller new_batcher(const struct probe *probe,
				 const struct runtime *runtime)
{
	return caller_create(probe, runtime, probe->load.entries,
			     probe->load.bytes);
}

struct reading probe_batch(const struct probe *probe)
{
	const struct runtime *runtime = probe_runtime(probe);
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
	const struct runtime *runtime = probe_runtime(probe);
	struct caller caller = new_batcher(probe, runtime);

	runtime->convert(&caller.work, true);
	submit_whole(&caller, runtime->replay, repeats);
	return median_cost(probe, &caller, 1);
}

/* A round has as many calls as a round of the single copies that its target
 * refers to. */
struct reading probe_replay(const struct probe *probe)
{
	return replay_cost(probe, probe->settings->quick ? 8 : ROUND_CALLS);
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
	struct caller caller = caller_create(probe, probe_runtime(probe), count,
					     sizeof(uint32_t));

	for (size_t i = 0; i < count; i++)
		*(uint32_t *)caller.work.srcs[i] = 1;
	caller.submit = launch;
	return caller;
}

struct reading probe_kernel_launch(const struct probe *probe)
{
	struct caller caller = new_launcher(probe, ROUND_CALLS);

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
	struct caller caller = new_batcher(probe, probe_runtime(probe));

	hip_capture_launches(caller.stream, &caller.work);
	submit_whole(&caller, hip_launch_graph, GRAPH_CALLS);
	return median_cost(probe, &caller, 1);
}
