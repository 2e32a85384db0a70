/* SVM ranges and their mappings, for the ioctl that sets their attributes. */
#ifndef KFDSIM_KERNEL_SVM_RANGE_H
#define KFDSIM_KERNEL_SVM_RANGE_H

#include "kernel/process.h"

struct svm_range {
	struct span span;
	/* Locations are gpu_ids, or 0 for system memory. */
	uint32_t preferred;
	uint32_t prefetch;
	uint32_t actual;
	uint32_t flags;
	uint32_t granularity;
	bool was_mapped; /* KFD's mapped_to_gpu. */
	/* Sets of GPUs. */
	uint64_t access;
	uint64_t in_place;
	uint64_t mapped;
};

static inline uint64_t svm_range_size(const struct svm_range *range)
{
	return range->span.end - range->span.start;
}

/** Return: the attributes that an address has before any are set. */
struct svm_range svm_range_default(void);

/** Make ranges cover [@start, @end), with none across either end. */
int svm_ranges_cover(uint64_t start, uint64_t end);

/** Map it on the GPUs that its attributes ask for. */
int svm_range_map(struct svm_range *range);

/** Move it to @location, which unmaps it. Return: whether it moved. */
bool svm_range_migrate(struct svm_range *range, uint32_t location);

#endif
