/*
 * The machine that `kfdrt sim` was asked for. The launcher passes it to every
 * process in the environment.
 */
#ifndef KFDSIM_MACHINE_MACHINE_H
#define KFDSIM_MACHINE_MACHINE_H

#include "machine/board.h"

#include <stdio.h>

#define ENV_BOARD "KFDSIM_BOARD"
#define ENV_GPUS "KFDSIM_GPUS"
#define ENV_TOPOLOGY "KFDSIM_TOPOLOGY" /* A capture's nodes folder. */
#define ENV_XNACK "KFDSIM_XNACK"
#define ENV_HOSTILE "KFDSIM_HOSTILE"
#define ENV_INJECT "KFDSIM_INJECT" /* Faults, with a space after each. */
#define ENV_STATS "KFDSIM_STATS"
#define ENV_EXPLAIN "KFDSIM_EXPLAIN"
#define ENV_TRACE "KFDSIM_TRACE"
#define ENV_SHARED "KFDSIM_SHARED"

#define EXIT_USAGE 2

#define FIRST_GPU_ID 20011
#define FIRST_RENDER_MINOR 128
#define MAX_RENDER_MINOR 1023
#define MAX_CACHES 1024 /* Of one node. */
#define HOST_MEMORY (2048 * GIB) /* Beside discrete GPUs. */

/* Values in the topology's files. Linux: kfd_sysfs.h and kfd_crat.h. */
#define CAPABILITY_SVM (1u << 27)
#define HEAP_SYSTEM 0
#define HEAP_PUBLIC 1
#define HEAP_PRIVATE 2
#define LINK_NO_ATOMICS 0xc

/* A KFD node with SIMDs: a whole package, or one of its partitions. */
struct machine_gpu {
	const struct board *board;
	uint32_t id;
	unsigned package;
	unsigned partition;
	unsigned cpu_node;
	unsigned render_minor;
	uint32_t pci_domain;
	uint32_t pci_location; /* The package's bus, device and function. */
	uint64_t hive_id; /* 0 if it has no xGMI peers. */
	uint64_t memory; /* 0 for a share of TTM's limit, as on an APU. */
};

struct machine {
	/* This gives what all GPUs share. Each GPU's own board gives its shape.
	 */
	const struct board *board;
	struct machine_gpu gpu[MAX_GPUS];
	unsigned gpus;
	unsigned packages;
	unsigned cpus; /* CPU nodes, which the topology lists first. */
	uint64_t system_memory;
	uint64_t ttm_limit;
	bool captured; /* It comes from --topology. */
	bool xnack;
	bool hostile;
	bool stats;
	bool explain;
	uint64_t seed;
	FILE *trace;
};

/* Constant once machine_load() has returned. */
extern struct machine machine;

/** Read the environment, the first time only. Exits if it is wrong. */
void machine_load(void);

/** Set the board and the GPUs. Return: false, with the reason on stderr. */
bool machine_choose(const char *board, const char *gpus);

/** Parse a whole string as a decimal or 0x number. */
bool parse_number(const char *text, uint64_t *value);

unsigned machine_package(unsigned gpu);
bool machine_same_hive(unsigned gpu, unsigned peer);
uint32_t machine_gpu_id(unsigned gpu);
unsigned machine_render_minor(unsigned gpu);

/* These return a GPU's index, or -1. */
int machine_gpu_by_id(uint32_t gpu_id);
int machine_gpu_by_render_minor(unsigned minor);

/* Sizes in bytes, as injected faults leave them. */
uint64_t machine_system_memory(void);
uint64_t machine_ttm_limit(void);
uint64_t machine_gpu_memory(unsigned gpu);

#endif
