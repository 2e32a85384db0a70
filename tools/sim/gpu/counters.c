/* The names of the counters. */
#include "hw.h"

#include <assert.h>

#define XCC(n) [GPU_COUNT_XCC_WORKGROUPS + (n)] = "xcc" #n "_workgroups"
#define ENGINE(n) [GPU_COUNT_ENGINE_COPIES + (n)] = "sdma" #n "_copies"

static const char *const names[] = {
	[GPU_COUNT_DOORBELLS] = "doorbells",
	[GPU_COUNT_DISPATCHES] = "dispatches",
	[GPU_COUNT_SDMA_COPIES] = "sdma_copies",
	[GPU_COUNT_INSTRUCTIONS] = "instructions",
	[GPU_COUNT_WORKGROUPS] = "workgroups",
	[GPU_COUNT_AQL_PACKETS] = "aql_packets",
	[GPU_COUNT_BARRIERS] = "barriers",
	[GPU_COUNT_BARRIER_VALUES] = "barrier_values",
	[GPU_COUNT_PM4_BUFFERS] = "pm4_buffers",
	[GPU_COUNT_SCRATCH_REQUESTS] = "scratch_requests",
	[GPU_COUNT_SDMA_PACKETS] = "sdma_packets",
	[GPU_COUNT_SDMA_BYTES] = "sdma_bytes",
	[GPU_COUNT_SDMA_LINEAR] = "sdma_linear_copies",
	[GPU_COUNT_SDMA_BROADCASTS] = "sdma_broadcasts",
	[GPU_COUNT_SDMA_SWAPS] = "sdma_swaps",
	[GPU_COUNT_SDMA_SUB_WINDOWS] = "sdma_sub_windows",
	[GPU_COUNT_SDMA_FILLS] = "sdma_fills",
	[GPU_COUNT_SDMA_FENCES] = "sdma_fences",
	[GPU_COUNT_SDMA_POLLS] = "sdma_polls",
	[GPU_COUNT_SDMA_ATOMICS] = "sdma_atomics",
	[GPU_COUNT_SDMA_TRAPS] = "sdma_traps",
	[GPU_COUNT_SDMA_TIMESTAMPS] = "sdma_timestamps",
	[GPU_COUNT_HDP_FLUSHES] = "hdp_flushes",
	[GPU_COUNT_INTERRUPTS] = "interrupts",
	[GPU_COUNT_RETRY_FAULTS] = "retry_faults",
	[GPU_COUNT_VM_FAULTS] = "vm_faults",
	[GPU_COUNT_QUEUE_ERRORS] = "queue_errors",
	[GPU_COUNT_AGENT_ACQUIRES] = "agent_acquires",
	[GPU_COUNT_SYSTEM_ACQUIRES] = "system_acquires",
	[GPU_COUNT_AGENT_RELEASES] = "agent_releases",
	[GPU_COUNT_SYSTEM_RELEASES] = "system_releases",
	[GPU_COUNT_L2_INVALIDATES] = "l2_invalidates",
	[GPU_COUNT_L2_WRITE_BACKS] = "l2_write_backs",
	[GPU_COUNT_COMPLETION_SIGNALS] = "completion_signals",
	[GPU_COUNT_PCIE_KERNARG_BYTES] = "pcie_kernarg_bytes",
	[GPU_COUNT_PCIE_SIGNAL_BYTES] = "pcie_signal_bytes",
	[GPU_COUNT_PCIE_READ_BYTES] = "pcie_read_bytes",
	[GPU_COUNT_PCIE_WRITTEN_BYTES] = "pcie_written_bytes",
	XCC(0),
	XCC(1),
	XCC(2),
	XCC(3),
	XCC(4),
	XCC(5),
	XCC(6),
	XCC(7),
	ENGINE(0),
	ENGINE(1),
	ENGINE(2),
	ENGINE(3),
	ENGINE(4),
	ENGINE(5),
	ENGINE(6),
	ENGINE(7),
	ENGINE(8),
	ENGINE(9),
	ENGINE(10),
	ENGINE(11),
	ENGINE(12),
	ENGINE(13),
	ENGINE(14),
	ENGINE(15),
};
static_assert(ARRAY_COUNT(names) == GPU_COUNTERS, "a name for each counter");

const char *gpu_counter_name(enum gpu_counter counter)
{
	return names[counter];
}

uint64_t gpu_counter(const struct gpu *gpu, enum gpu_counter counter)
{
	return atomic_load(&gpu->counters[counter]);
}
