/* Parses injected faults, and holds the state of those in the kernel. */
#ifndef KFDSIM_MACHINE_FAULTS_H
#define KFDSIM_MACHINE_FAULTS_H

#include "machine/board.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define MAX_FAULT_TEXT 256

/* The version of KFD in Linux 6.12, and the first with each feature. */
#define KFD_MINOR_DEFAULT 17
#define KFD_MINOR_EVENT_AGE 14
#define KFD_MINOR_LINUX_6_12 17
#define KFD_MINOR_METADATA_RING 22
#define KFD_MINOR_LINUX_7_2 23

/* What sysfs says of a package's health. A value of 0 means the normal one. */
enum condition {
	CORRECTABLE_ERRORS,
	UNCORRECTABLE_ERRORS,
	DEFERRED_ERRORS,
	RESERVED_PAGES,
	PENDING_PAGES,
	UNRESERVABLE_PAGES,
	JUNCTION_HEAT,
	MEMORY_HEAT,
	LINK_WIDTH,
	LINK_GENERATION,
	LINK_REPLAYS,
	SLOT_WIDTH,
	SLOT_GENERATION,
	XGMI_WIDTH,
	XGMI_SPEED,
	CONDITIONS
};

/* These are atomic because file operations read them without a lock. */
struct faults {
	_Atomic int kfd_errno;
	_Atomic int render_errno;
	_Atomic uint64_t denied_render_nodes;
	_Atomic uint64_t denied_by_cgroup;
	_Atomic unsigned kfd_major;
	_Atomic unsigned kfd_minor;
	_Atomic uint64_t system_memory;
	_Atomic uint64_t ttm_limit;
	_Atomic uint64_t gpu_memory;
	_Atomic uint64_t busy_memory;
	_Atomic uint64_t busy_gpus;
	/* These three are indexed by package, and so are their masks. */
	_Atomic unsigned conditions[MAX_GPUS][CONDITIONS];
	_Atomic uint64_t lost_xgmi_links[MAX_GPUS];
	_Atomic uint64_t resetting;
	_Atomic bool no_atomics;
	_Atomic bool no_svm;
	_Atomic bool partition_ids;
	_Atomic bool unaligned_doorbells;
	_Atomic bool dmabuf_metadata;
	_Atomic bool invalidate; /* Asked for, and not yet done. */
};

extern struct faults faults;

void faults_list(FILE *out);

/** Return: 0, or -errno with the reason on stderr. */
int faults_arm(const char *text);

/** Count a call. Return: the -errno that it must fail with, or 0. */
int faults_ioctl_error(unsigned call);

/** Whether @gpu refuses a queue when the process has so many there already. */
bool faults_refuse_queue(unsigned gpu, bool sdma, unsigned aql_queues,
			 unsigned sdma_queues);

/** Return: the xGMI hops between two GPUs of a hive; 0 within a package. */
unsigned faults_xgmi_hops(unsigned gpu, unsigned peer);

/* Whether reading some sysfs file may give EPERM. */
static inline bool faults_refuse_reads(void)
{
	return faults.denied_by_cgroup || faults.resetting;
}

static inline bool kfd_at_least(unsigned minor)
{
	return faults.kfd_major > 1 || faults.kfd_minor >= minor;
}

#endif
