/* The boards that can be simulated. A "GPU" is a KFD node: one partition. */
#ifndef KFDSIM_MACHINE_BOARD_H
#define KFDSIM_MACHINE_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define PAGE UINT64_C(4096)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A set of GPUs is a 64-bit mask. */
#define MAX_GPUS 64
#define GPU_BIT(index) (UINT64_C(1) << (index))

#define HOST_SDMA_ENGINES 2
#define QUEUES_PER_SDMA_ENGINE 8
#define SHADER_ENGINES_PER_XCC 4
#define L3_KIB 262144 /* Of a gfx942 package. */

struct board {
	const char *name;
	const char *summary;
	const char *partition_mode;
	uint32_t gfx_version;
	uint32_t device_id;
	uint32_t capability;
	uint32_t firmware;
	uint32_t sdma_firmware;
	unsigned max_packages;
	unsigned partitions; /* Of each package; the rest is of each GPU. */
	unsigned xccs;
	unsigned cus_per_xcc;
	unsigned xgmi_engines;
	unsigned memory_partitions; /* Of each package: the 4 of NPS4. */
	unsigned engine_mhz;
	unsigned memory_mhz;
	unsigned l2_kib; /* As KFD lists it, in any partition mode. */
	uint64_t package_memory;
	/* An APU's GPU may take this much of it: a share of TTM's limit. */
	uint64_t package_pool;
	/* What a captured machine demands for context saves; otherwise 0. */
	uint32_t cwsr_size;
	uint32_t ctl_stack_size;
	bool apu;
	bool small_bar;
	bool virtual_function;
};

/* What KFD demands of a compute queue's context-save area, for each XCC. */
struct save_area {
	uint32_t control_stack;
	uint32_t size;
	uint32_t debug;
};

/* Ends with an entry that has no name. The first is the default. */
extern const struct board boards[];

const struct board *board_find(const char *name);
struct save_area board_save_area(const struct board *board);

/** Return: the VRAM of a partition; 0 on an APU, where TTM's limit decides. */
uint64_t board_partition_memory(const struct board *board, unsigned partition);

static inline uint64_t align_up(uint64_t value, uint64_t power_of_two)
{
	return (value + power_of_two - 1) & ~(power_of_two - 1);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
