/*
 * A workaround for a bug in Linux. A fragment is a run of contiguous pages that
 * the TLB may cache as one entry. When KFD splits a range inside a fragment, it
 * leaves the fragment in the page table. If one side then moves, GPUs can still
 * reach its old pages through the other side's entries.
 */
#ifndef KFDRT_API_MEMORY_FRAGMENTS_H
#define KFDRT_API_MEMORY_FRAGMENTS_H

#include "kfd/svm.h"

/*
 * Have KFD map afresh the managed pages on each side of the page-aligned range
 * from @start to @end, as far as the next multiple of 2 MiB. If there are any,
 * @request, which the caller is about to set on the range, gains attributes
 * that do the same for the range. It may be NULL.
 */
int kfdrt_fragments_cut(uint64_t start, uint64_t end,
			struct kfdrt_svm_request *request);

#endif
