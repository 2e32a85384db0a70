/* The measurements of `kfdrt bench --host-cost`. Each is a trial's whole job.
 */
#ifndef KFDRT_TOOLS_BENCH_PROBES_H
#define KFDRT_TOOLS_BENCH_PROBES_H

#include "bench/bench.h"

struct probe {
	const struct settings *settings;
	const char *library; /* a libamdhip64, or NULL for kfdrt's own API */
	const char *engine; /* that kfdrt is forced to */
	size_t entries, allocations;
	bool scattered; /* over the allocations, instead of in turn */
};

/* CPU nanoseconds of the calling thread: for a call, an entry and a call. */
double probe_copy(const struct probe *probe);
double probe_batch(const struct probe *probe);
double probe_replay(const struct probe *probe);

/* Likewise for a launch, and for a replay of a graph of launches. */
double probe_kernel_launch(const struct probe *probe);
double probe_graph(const struct probe *probe);

/* Likewise for a replay that follows a wait, with cold caches and threads
 * asleep. */
double probe_lone_replay(const struct probe *probe);

/* The cost of a copy beside another thread's, over its cost alone. */
double probe_two_threads(const struct probe *probe);

/* From loading the library to its first finished copy. */
double probe_start_ns(const struct probe *probe);
double probe_start_threads(const struct probe *probe);
double probe_start_bytes(const struct probe *probe);

/* Elapsed nanoseconds to register 1 TiB lazily. */
double probe_lazy_registration(const struct probe *probe);

/* The percentage of a CPU that the process takes. */
double probe_idle(const struct probe *probe);
double probe_waiting(const struct probe *probe);

#endif
