/* Injected faults: their spelling, and the state of those on the kernel side.
 */
#ifndef KFDSIM_MACHINE_FAULTS_H
#define KFDSIM_MACHINE_FAULTS_H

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

/* What is read without the kernel's lock, on the way to a file. */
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

static inline bool kfd_at_least(unsigned minor)
{
	return faults.kfd_major > 1 || faults.kfd_minor >= minor;
}

#endif
