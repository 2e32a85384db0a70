/*
 * Ordinary HIP programs, and what each makes the simulated hardware do. The
 * same binary runs on AMD's HIP and on kfdrt; compare-costs reads its output.
 *
 * Usage: costs ROUNDS "COUNTER..." [PROGRAM]...
 * After a warm-up, each round prints a line "PROGRAM COUNTER VALUE" for each
 * counter. A round ends with the program's own wait, and its result is checked.
 */
#include <dlfcn.h>
#include <kfdrt/hip.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) require((call) == hipSuccess, #call, __LINE__)

constexpr size_t KiB = 1024, MiB = 1024 * KiB, largest = 64 * MiB;
constexpr int warm_ups = 2, max_counters = 32;
/* The lengths of the programs. */
constexpr int kernels = 100, steps = 10;
/* A kernel adds 1 to this many words at the start of a buffer. */
constexpr unsigned blocks = 4, threads = 64, touched = blocks * threads;
/*
 * It lasts 500 us of a clock of 100 MHz. The GPU thus stays behind the host, so
 * no runtime finds that a dependency is already met, or ends a wait in its
 * first spin. That is the dearest case for both, and the one least swayed by
 * timing.
 */
constexpr uint64_t kernel_ticks = 50000;

static hipStream_t stream, other;
static hipEvent_t plain_events[2], timed_events[2];
static hipGraphExec_t graph;
static unsigned *device, *device2, *peer, *pinned, *pageable;

static void require(bool holds, const char *what, int line)
{
	if (holds)
		return;
	fprintf(stderr, "costs: line %d: failed: %s\n", line, what);
	/* A runtime's exit handlers may wait for the work that just failed. */
	_exit(1);
}

__global__ void add_one(unsigned *data, unsigned count)
{
	unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
	uint64_t start = __builtin_amdgcn_s_memrealtime();

	if (i < count)
		data[i]++;
	while (__builtin_amdgcn_s_memrealtime() - start < kernel_ticks)
		__builtin_amdgcn_s_sleep(8);
}

static void launch(hipStream_t on, unsigned *data = device)
{
	add_one<<<blocks, threads, 0, on>>>(data, touched);
}

static void copy(void *to, const void *from, size_t size)
{
	OK(hipMemcpyAsync(to, from, size, hipMemcpyDefault, stream));
}

/* Each program returns how often it has added 1. */

static unsigned chain(size_t)
{
	for (int i = 0; i < kernels; i++)
		launch(stream);
	OK(hipStreamSynchronize(stream));
	return kernels;
}

static unsigned replay(size_t)
{
	OK(hipGraphLaunch(graph, stream));
	OK(hipStreamSynchronize(stream));
	return kernels;
}

static unsigned ping(size_t)
{
	for (int i = 0; i < steps; i++) {
		launch(stream);
		OK(hipStreamSynchronize(stream));
	}
	return steps;
}

static unsigned mixed(size_t size)
{
	for (int i = 0; i < steps; i++) {
		copy(device2, pinned, size);
		launch(stream, device2);
		copy(device, device2, size);
		launch(stream);
		copy(pinned, device, size);
	}
	OK(hipStreamSynchronize(stream));
	return 2 * steps;
}

static unsigned take_turns(const hipEvent_t *events)
{
	for (int i = 0; i < steps; i++) {
		launch(stream);
		OK(hipEventRecord(events[0], stream));
		OK(hipStreamWaitEvent(other, events[0], 0));
		launch(other);
		OK(hipEventRecord(events[1], other));
		OK(hipStreamWaitEvent(stream, events[1], 0));
	}
	OK(hipStreamSynchronize(stream));
	return 2 * steps;
}

static unsigned join(size_t)
{
	return take_turns(plain_events);
}

static unsigned join_timed(size_t)
{
	return take_turns(timed_events);
}

static unsigned from_heap(size_t size)
{
	OK(hipMemcpy(device, pageable, size, hipMemcpyHostToDevice));
	launch(nullptr);
	OK(hipMemcpy(pageable, device, size, hipMemcpyDeviceToHost));
	return 1;
}

static unsigned via_peer(size_t size)
{
	for (int i = 0; i < steps; i++) {
		launch(stream);
		OK(hipMemcpyPeerAsync(peer, 1, device, 0, size, stream));
		OK(hipMemcpyPeerAsync(device, 0, peer, 1, size, stream));
	}
	OK(hipStreamSynchronize(stream));
	return steps;
}

static const struct program {
	const char *name;
	unsigned (*run)(size_t size);
	size_t size;
	unsigned **data; /* Where its input and its result are. */
	bool spins = false; /* That lasts, so such programs come last. */
} programs[] = {
	{ "chain", chain, 4 * KiB, &device },
	{ "graph", replay, 4 * KiB, &device },
	{ "ping", ping, 4 * KiB, &device },
	{ "mixed-4K", mixed, 4 * KiB, &pinned },
	{ "mixed-4M", mixed, 4 * MiB, &pinned },
	{ "events", join, 4 * KiB, &device },
	{ "timed-events", join_timed, 4 * KiB, &device },
	{ "pageable-4K", from_heap, 4 * KiB, &pageable },
	{ "pageable-4M", from_heap, 4 * MiB, &pageable },
	{ "pageable-64M", from_heap, largest, &pageable },
	{ "peer-4K", via_peer, 4 * KiB, &device },
	{ "peer-4M", via_peer, 4 * MiB, &device },
	{ "chain-spin", chain, 4 * KiB, &device, true },
	{ "ping-spin", ping, 4 * KiB, &device, true },
	{ "peer-4K-spin", via_peer, 4 * KiB, &device, true },
};

static void start(void)
{
	hipGraph_t captured;

	OK(hipSetDevice(1));
	OK(hipMalloc(&peer, largest));
	OK(hipDeviceEnablePeerAccess(0, 0));
	OK(hipSetDevice(0));
	OK(hipDeviceEnablePeerAccess(1, 0));
	OK(hipMalloc(&device, largest));
	OK(hipMalloc(&device2, largest));
	OK(hipHostMalloc(&pinned, largest));
	pageable = static_cast<unsigned *>(malloc(largest));
	REQUIRE(pageable);
	OK(hipStreamCreate(&stream));
	OK(hipStreamCreate(&other));
	for (int i = 0; i < 2; i++) {
		OK(hipEventCreateWithFlags(&plain_events[i],
					   hipEventDisableTiming));
		OK(hipEventCreate(&timed_events[i]));
	}
	OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
	for (int i = 0; i < kernels; i++)
		launch(stream);
	OK(hipStreamEndCapture(stream, &captured));
	OK(hipGraphInstantiate(&graph, captured, nullptr, nullptr, 0));
	OK(hipGraphDestroy(captured));
}

static const char *counters[max_counters];
static int counter_count;

struct reading {
	uint64_t values[max_counters];
};

static reading read_counters()
{
	auto stat = reinterpret_cast<int (*)(const char *, int, uint64_t *)>(
		dlsym(RTLD_DEFAULT, "kfdsim_stat"));
	reading now = {};

	REQUIRE(stat);
	for (int i = 0; i < counter_count; i++)
		REQUIRE(stat(counters[i], -1, &now.values[i]) == 0);
	return now;
}

/*
 * A wait may return before its interrupt is raised, or before a packet that
 * only served to wake it has run. Those belong to the round too.
 */
static reading read_settled_counters()
{
	reading earlier, now = read_counters();

	do {
		earlier = now;
		usleep(10 * 1000);
		now = read_counters();
	} while (memcmp(&earlier, &now, sizeof(now)) != 0);
	return now;
}

static void measure(const program &program, int rounds)
{
	size_t words = program.size / sizeof(unsigned);
	reading before, after;
	unsigned *data = *program.data, added = 0;
	unsigned *host = data == device ? pinned : data;

	if (program.spins)
		OK(hipSetDeviceFlags(hipDeviceScheduleSpin));
	for (size_t i = 0; i < words; i++)
		host[i] = static_cast<unsigned>(i);
	if (host != data)
		OK(hipMemcpy(data, host, program.size, hipMemcpyHostToDevice));
	for (int round = 0; round < warm_ups; round++)
		added += program.run(program.size);
	after = read_settled_counters();
	for (int round = 0; round < rounds; round++) {
		before = after;
		added += program.run(program.size);
		after = read_settled_counters();
		for (int i = 0; i < counter_count; i++)
			printf("%s %s %llu\n", program.name, counters[i],
			       static_cast<unsigned long long>(
				       after.values[i] - before.values[i]));
	}
	OK(hipGetLastError());
	if (host != data)
		OK(hipMemcpy(host, data, program.size, hipMemcpyDeviceToHost));
	for (size_t i = 0; i < words; i++)
		REQUIRE(host[i] == i + (i < touched ? added : 0));
}

static const program &find(const char *name)
{
	for (const program &program : programs)
		if (!strcmp(program.name, name))
			return program;
	fprintf(stderr, "costs: there is no program %s\n", name);
	_exit(2);
}

int main(int argc, char **argv)
{
	int rounds = argc < 3 ? 0 : atoi(argv[1]);

	if (rounds < 1) {
		fputs("usage: costs ROUNDS \"COUNTER...\" [PROGRAM]...\n",
		      stderr);
		return 2;
	}
	for (char *name = strtok(argv[2], " \t\n"); name;
	     name = strtok(nullptr, " \t\n")) {
		REQUIRE(counter_count < max_counters);
		counters[counter_count++] = name;
	}
	start();
	for (int i = 3; i < argc; i++)
		measure(find(argv[i]), rounds);
	if (argc == 3)
		for (const program &program : programs)
			measure(program, rounds);
	return 0;
}
