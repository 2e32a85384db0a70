/* The measurements of `kfdrt bench --host-cost`. Each is a trial's whole job.
 */
#ifndef KFDRT_TOOLS_BENCH_PROBES_H
#define KFDRT_TOOLS_BENCH_PROBES_H

#include "bench/measurement.h"
#include "bench/runtime.h"

/* The calls or entries that a figure is about. */
struct load {
	/* For probe_calls(): it makes a call for each entry. NULL copies. */
	void (*each)(void *stream, const struct work *work);
	size_t entries; /* of a batch or a graph */
	size_t bytes; /* of an entry */
	size_t allocations;
	bool scattered; /* over the allocations, instead of in turn */
	/* Sources are pinned, or one of these. Destinations are on the device.
	 */
	bool pageable, on_device;
};

struct probe {
	const struct settings *settings;
	const char *library; /* a libamdhip64, or NULL for kfdrt's own API */
	const char *engine; /* that kfdrt is forced to */
	struct load load;
};

/* CPU nanoseconds of the calling thread: for a call, or for an entry of a
 * batch. */
struct reading probe_calls(const struct probe *probe);
struct reading probe_copy_2d(const struct probe *probe);
struct reading probe_pool(const struct probe *probe);
struct reading probe_batch(const struct probe *probe);
struct reading probe_replay(const struct probe *probe);
struct reading probe_hip_graph(const struct probe *probe);

/* Likewise for a native launch, and for a replay of a graph of launches. */
struct reading probe_kernel_launch(const struct probe *probe);
struct reading probe_graph(const struct probe *probe);

/* Likewise for a replay that follows a wait for nothing but the last one. */
struct reading probe_lone_replay(const struct probe *probe);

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
