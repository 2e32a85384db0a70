/* The measurements of `kfdrt bench --host-cost`. Each needs a trial to
 * itself. */
#ifndef KFDRT_TOOLS_BENCH_PROBES_H
#define KFDRT_TOOLS_BENCH_PROBES_H

#include "bench/measurement.h"
#include "bench/runtime.h"

/* The calls or entries that a figure is about. */
struct load {
	/* probe_calls() times this function, which makes a call for each entry.
	 * If it is NULL, copies are timed. */
	void (*each)(void *stream, const struct work *work);
	size_t entries; /* of a batch or a graph */
	size_t bytes; /* of an entry */
	size_t allocations;
	bool scattered; /* over the allocations, instead of in turn */
	/* Sources are in pinned memory unless one of these is set. Destinations
	 * are always in device memory. */
	bool pageable, on_device;
};

struct probe {
	const struct settings *settings;
	const char *library; /* a libamdhip64, or NULL for kfdrt's own API */
	const char *engine; /* that kfdrt is forced to */
	struct load load;
};

/* These return the calling thread's CPU nanoseconds for one call, or for one
 * entry of a batch. */
struct reading probe_calls(const struct probe *probe);
struct reading probe_copy_2d(const struct probe *probe);
struct reading probe_pool(const struct probe *probe);
struct reading probe_batch(const struct probe *probe);
struct reading probe_replay(const struct probe *probe);
struct reading probe_hip_graph(const struct probe *probe);
struct reading probe_kernel_launch(const struct probe *probe);
struct reading probe_graph(const struct probe *probe);

/* This returns the same for a replay that is followed by a wait each time. */
struct reading probe_lone_replay(const struct probe *probe);

/* Return: the cost of a copy while another thread copies too, divided by its
 * cost alone. */
double probe_two_threads(const struct probe *probe);

/* These return the CPU time, the new threads and the bytes of code that it
 * takes to load the library and finish one copy. */
double probe_start_ns(const struct probe *probe);
double probe_start_threads(const struct probe *probe);
double probe_start_bytes(const struct probe *probe);

/* Elapsed nanoseconds to register 1 TiB lazily. */
double probe_lazy_registration(const struct probe *probe);

/* These return the percentage of a CPU that the process uses while it is idle,
 * and while it waits for a kernel. */
double probe_idle(const struct probe *probe);
double probe_waiting(const struct probe *probe);

#endif
