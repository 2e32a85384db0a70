/*
 * One emulated MI300. The thread that serves QEMU owns all of it but what is
 * marked otherwise; the GPU model's thread only walks page tables and posts
 * interrupts.
 */
#ifndef KFDRT_VM_PACKAGE_H
#define KFDRT_VM_PACKAGE_H

#include "device.h"
#include "registers.h"

#include <pthread.h>
#include <stdatomic.h>

#define PCI_CONFIG_BYTES 4096u
/* This is all that PCIE_INDEX2 can reach. Only the pages in use cost memory. */
#define REGISTER_SPACE (4 * GIB)
#define DOORBELL_BAR_SIZE (8 * MIB)
#define MAX_RINGS 128u
#define RETRY_CAM_ENTRIES 256u
/* This includes the CUs that are fused off. */
#define CUS_PER_SHADER_ENGINE 10u
#define SDMA_ENGINES_PER_XCC 2u
#define SDMA_ENGINES_PER_DIE 4u

/* A place in a ring or an indirect buffer, in dwords that never wrap. */
struct cursor {
	uint64_t base, mask;
	uint64_t at, end;
};

/* A ring of the kernel's own: a KIQ, a compute ring, a HIQ or an SDMA ring. */
struct ring {
	struct package *package; /* NULL for a free slot. */
	/* Return: the packet's length in dwords, or 0 if it has to wait. */
	uint32_t (*run_packet)(struct ring *ring);
	bool sdma;
	unsigned unit; /* Its XCC, or its SDMA engine. */
	uint32_t doorbell;
	uint32_t id; /* What its interrupts carry. */
	uint64_t read_report;
	struct cursor packets, indirect;
	uint64_t due; /* When a delayed job starts, by gpu_clock(). */
	uint16_t vmids; /* What a HIQ may give to processes. */
};

struct interrupt_handler {
	/* It guards this struct and the IH_RB registers. */
	pthread_mutex_t lock;
	int msi; /* An eventfd, or -1. */
	/* Retry faults that the driver has yet to answer; 0 for a free entry.
	 */
	uint64_t retry_cam[RETRY_CAM_ENTRIES];
};

struct package {
	const struct device_options *options;
	struct package *siblings; /* All packages of the machine. */
	unsigned index;
	int socket;
	uint8_t config[PCI_CONFIG_BYTES];
	_Atomic uint64_t vram_bar; /* Where the guest has put BAR 0. */
	_Atomic uint64_t doorbell_bar; /* Where the guest has put BAR 2. */
	/* Addresses that stand for that BAR in the model's page tables. */
	uint8_t *doorbells;
	int vram_file;
	uint8_t *vram;
	uint64_t vram_size;
	_Atomic uint32_t *registers;
	struct ring rings[MAX_RINGS];
	struct interrupt_handler ih;
	struct process *processes;
	struct user_queue *queues;
	atomic_bool complained;
};

static inline unsigned board_package_xccs(const struct board *board)
{
	return board->xccs * board->partitions;
}

static inline uint64_t join(uint32_t low, uint32_t high)
{
	return low | (uint64_t)high << 32;
}

/* A pair of registers, low half first. */
static inline uint64_t register_pair(const struct package *package,
				     uint32_t number)
{
	return join(package->registers[number], package->registers[number + 1]);
}

/** The XCCs of a partition, in the mode that the driver has last set. */
static inline unsigned package_partition_xccs(const struct package *package)
{
	unsigned xccs = XCCS_IN_PARTITION(package->registers[CP_HYP_XCP_CTL]);
	unsigned all = board_package_xccs(package->options->board);

	return xccs && xccs < all ? xccs : all;
}

/** Give @package its memory. Return: false, with errno set, on a failure. */
bool package_create(struct package *package,
		    const struct device_options *options,
		    struct package *siblings, unsigned index);

/** The size of BAR 0, through which the CPU reaches VRAM; 0 on an APU. */
uint64_t package_bar_size(const struct package *package);

/** Say what the guest did that is not emulated. The run then fails. */
void package_complain(struct package *package, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/** Write a line of the trace, if one was asked for. */
void package_trace(const struct package *package, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
