/* What the batch calls share, whether they copy or prefetch. */
#include "hip/common/batch.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"

#include <stdlib.h>

#define MAX_KEPT_BYTES ((size_t)4 << 20)

hipError_t hip_entries(size_t count, size_t entry_size, void **entries)
{
	struct hip_workspace *workspace = hip_workspace();

	if (count > KFDRT_MAX_ENTRIES)
		return hip_invalid("%zu entries are past the limit of %zu",
				   count, KFDRT_MAX_ENTRIES);
	if (!workspace)
		return hip_fail_memory();

	if (workspace->entry_bytes < count * entry_size) {
		/*
		 * Leave slack, so that batches that grow slowly seldom
		 * allocate.
		 */
		size_t bytes = (count + count / 2) * entry_size;
		void *larger = malloc(bytes);

		if (!larger)
			return hip_fail_memory();
		free(workspace->entries);
		workspace->entries = larger;
		workspace->entry_bytes = bytes;
	}
	*entries = workspace->entries;
	return hipSuccess;
}

void hip_entries_release(void)
{
	struct hip_workspace *workspace = hip_thread.workspace;

	if (!workspace || workspace->entry_bytes <= MAX_KEPT_BYTES)
		return;
	free(workspace->entries);
	workspace->entries = NULL;
	workspace->entry_bytes = 0;
}

hipError_t hip_check_runs(const size_t *starts, size_t runs, size_t count)
{
	if (runs > count)
		return hip_invalid("%zu indices are more than the %zu entries",
				   runs, count);
	if (starts[0])
		return hip_invalid("the first index is %zu, not 0", starts[0]);
	for (size_t i = 1; i < runs; i++)
		if (starts[i] <= starts[i - 1] || starts[i] >= count)
			return hip_invalid(
				"index %zu is %zu; it must be above %zu and below %zu",
				i, starts[i], starts[i - 1], count);
	return hipSuccess;
}
