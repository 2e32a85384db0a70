/*
 * Shared virtual memory. A range's attributes, location and GPU mappings follow
 * KFD's rules, but its bytes stay in the program's own pages.
 */
#ifndef KFDSIM_KERNEL_SVM_H
#define KFDSIM_KERNEL_SVM_H

#include "kernel/process.h"

int ioctl_svm(void *data);

/** Ranges count against the limit on system memory only with XNACK off. */
int svm_switch_xnack(bool on);

bool svm_holds_save_area(const struct device *device, uint64_t start,
			 uint64_t end);

/** Call before the pages are unmapped. */
void svm_remove(uint64_t start, uint64_t end);

/*
 * Call the first two before the pages move. Call svm_restore() afterwards, but
 * only if the move needed an eviction.
 */
bool svm_needs_eviction(uint64_t start, uint64_t end);
void svm_invalidate(uint64_t start, uint64_t end);
void svm_restore(uint64_t start, uint64_t end);

/** The hardware's hook, which takes the lock itself. */
bool svm_on_miss(void *owner, uint64_t address, enum gpu_access access);

#endif
