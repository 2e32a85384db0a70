/* The crossovers that the planner goes by. docs/tuning.md has the file format.
 */
#ifndef KFDRT_API_DEVICE_PROFILE_H
#define KFDRT_API_DEVICE_PROFILE_H

#include "kfd/gpu.h"

#include <stddef.h>

#define PROFILE_NEVER UINT64_MAX
#define PROFILE_MAX_FILE 65536

/* What a copy crosses. The first four are 2 * dst + src, 1 being device memory.
 */
enum kfdrt_link {
	LINK_HOST,
	LINK_TO_HOST,
	LINK_TO_DEVICE,
	LINK_LOCAL,
	LINK_PEER,
	LINK_COUNT,
};

static inline enum kfdrt_link kfdrt_link_between(bool to_device,
						 bool from_device)
{
	return 2 * to_device + from_device;
}

struct kfdrt_profile {
	/* The mean size of a batch's entries from which SDMA takes them. */
	uint64_t sdma_min_bytes[LINK_COUNT];
	uint64_t sdma_box_min_bytes;
	uint64_t sdma_engines; /* the most that one batch spreads over */
	/* The same for one direction between host and device. */
	uint64_t sdma_direction_engines;
	uint64_t sdma_share_bytes; /* the least that is worth another engine */
	uint64_t cpu_max_bytes; /* an idle stream's batch that the CPU does */
	uint64_t
		caller_max_bytes; /* host copying that the caller does itself */
	uint64_t cpu_threads; /* the most that share one copy */
	uint64_t
		pin_min_bytes; /* a pageable entry that is pinned, not staged */
	uint64_t stage_bytes; /* each half of the staging buffer */
	uint64_t device_table_bytes; /* a table that goes to device memory */
};

const struct kfdrt_profile *kfdrt_profile_builtin(bool integrated);

/* Change what @text sets, for the GPU called @gpu. A failure changes nothing.
 */
int kfdrt_profile_parse(const char *text, size_t size, const char *gpu,
			struct kfdrt_profile *profile);

/* Return: the length that the text needs, as snprintf() does. */
size_t kfdrt_profile_format(const struct kfdrt_profile *profile,
			    const char *gpu, char *text, size_t size);

/* The built-in profile, with the file that the option "profile" names on top.
 */
int kfdrt_profile_load(const struct kfdrt_gpu *gpu,
		       struct kfdrt_profile *profile);

#endif
