/*
 * A workaround for a bug in Linux. With XNACK off, when managed pages move or
 * are dropped, KFD marks their range, stops the queues, and maps the range
 * again a moment later. Setting attributes on a part of the range in between
 * splits it and loses the mark, and GPUs then go on using the freed pages.
 */
#ifndef KFDRT_API_REMAPPING_H
#define KFDRT_API_REMAPPING_H

#include "api/memory/region.h"

/* The addresses whose SVM ranges a change may split. All zeros means none. */
struct kfdrt_split {
	uint64_t start, end;
	/* With XNACK on, this says to call kfdrt_svm_pause() instead. */
	bool pause;
};

/* Widen @split if setting attributes from @start to @end can split @region. */
void kfdrt_split_add(struct kfdrt_split *split,
		     const struct kfdrt_region *region, uint64_t start,
		     uint64_t end);

/*
 * Begin a change of managed memory, once no range in @split is marked. That
 * waits for a queue to run, but for no stream's work. On success a lock is held
 * until kfdrt_remapping_end(), which names the pages that may have moved.
 */
int kfdrt_remapping_begin(struct kfdrt_split split);
void kfdrt_remapping_end(uint64_t start, uint64_t end);

#endif
