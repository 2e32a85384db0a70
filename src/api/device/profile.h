/* A tuning profile: the sizes at which the planner changes from one way of
 * copying to another. docs/tuning.md has the file format. */
#ifndef KFDRT_API_DEVICE_PROFILE_H
#define KFDRT_API_DEVICE_PROFILE_H

#include "kfd/gpu.h"

#include <stddef.h>

#define PROFILE_NEVER UINT64_MAX
#define PROFILE_MAX_FILE 65536

/* Which kinds of memory a copy connects. The first four are numbered 2 * dst +
 * src, where device memory is 1 and host memory 0. */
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
	/* The most engines that one batch spreads over. */
	uint64_t sdma_engines;
	/* The same limit for one direction between host and device. */
	uint64_t sdma_direction_engines;
	/* The fewest bytes that are worth another engine. */
	uint64_t sdma_share_bytes;
	/* The largest batch that the CPU copies for an idle stream. */
	uint64_t cpu_max_bytes;
	/* The most that the calling thread copies by itself. */
	uint64_t caller_max_bytes;
	uint64_t cpu_threads; /* The most threads that share one copy. */
	/* From this size on, a pageable entry is pinned and not staged. */
	uint64_t pin_min_bytes;
	uint64_t stage_bytes; /* The size of each half of the staging buffer. */
	/* From this size on, a table goes to device memory. */
	uint64_t device_table_bytes;
};

const struct kfdrt_profile *kfdrt_profile_builtin(bool integrated);

/* Apply the settings in @text to @profile, for the GPU whose name is @gpu. A
 * failure changes nothing. */
int kfdrt_profile_parse(const char *text, size_t size, const char *gpu,
			struct kfdrt_profile *profile);

/* Return: the length that the text needs, as snprintf() does. */
size_t kfdrt_profile_format(const struct kfdrt_profile *profile,
			    const char *gpu, char *text, size_t size);

/* Start from the built-in profile, and apply the file that the option "profile"
 * names. */
int kfdrt_profile_load(const struct kfdrt_gpu *gpu,
		       struct kfdrt_profile *profile);

#endif
