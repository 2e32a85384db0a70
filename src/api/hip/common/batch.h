/* What the batch calls share, whether they copy or prefetch. */
#ifndef KFDRT_HIP_BATCH_H
#define KFDRT_HIP_BATCH_H

#include <kfdrt/hip.h>

/*
 * Get the thread's buffer for a batch in its native form. It is valid until
 * hip_entries_release().
 */
hipError_t hip_entries(size_t count, size_t entry_size, void **entries);

/* The thread keeps the buffer for its next batch, unless it is large. */
void hip_entries_release(void);

/* Check @starts, the index of the first of @count entries in each run. */
hipError_t hip_check_runs(const size_t *starts, size_t runs, size_t count);

/* One past the last entry of run number @run. */
static inline size_t hip_run_end(const size_t *starts, size_t runs,
				 size_t count, size_t run)
{
	return run + 1 < runs ? starts[run + 1] : count;
}

#endif
