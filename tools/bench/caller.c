#include "bench/caller.h"

#include "bench/cpu.h"
#include "bench/statistics.h"
#include "common/child.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

/* Rings and buffers fault their pages in on their first lap. A caller is warm
 * once it has made this many entries without a page fault, or is out of
 * time. */
#define QUIET_ENTRIES 1024
#define WARM_SECONDS 2.0

enum end {
	DST,
	SRC
};

const struct runtime *probe_runtime(const struct probe *probe)
{
	return runtime_open(probe->library, (int)probe->settings->device, -1,
			    probe->engine);
}

/* Fill @ends with the entries' shuffled addresses at one end. Each end gets
 * half of the load's allocations. */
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

struct caller caller_create(const struct probe *probe,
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

double caller_run_round(struct caller *caller)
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

void caller_warm(const struct probe *probe, struct caller *caller)
{
	double end =
		clock_seconds() + (probe->settings->quick ? 0 : WARM_SECONDS);
	size_t quiet = 0;

	do {
		long faults = page_faults();

		caller_run_round(caller);
		quiet += (caller->repeats + 1) * caller->work.count;
		if (page_faults() != faults)
			quiet = 0;
	} while (quiet < QUIET_ENTRIES && clock_seconds() < end);
}
