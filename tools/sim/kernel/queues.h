/* User-mode queues. */
#ifndef KFDSIM_KERNEL_QUEUES_H
#define KFDSIM_KERNEL_QUEUES_H

#include "kernel/process.h"

int ioctl_create_queue(void *data);
int ioctl_destroy_queue(void *data);
int ioctl_update_queue(void *data);
int ioctl_set_cu_mask(void *data);
int ioctl_alloc_queue_gws(void *data);

/** Whether a live queue has its context-save area in the range, as SVM. */
bool queues_use_svm(uint64_t start, uint64_t end);

/** The hardware's hooks, which take the lock themselves. */
void queues_on_error(void *owner, uint32_t id, enum gpu_error error);
void queues_on_trap(void *owner, uint32_t data);

#endif
