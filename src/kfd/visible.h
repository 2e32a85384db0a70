/*
 * The lists in the *_VISIBLE_DEVICES variables, as ROCr's amd_filter_device.cpp
 * and CLR's rocdevice.cpp read them. Pure functions.
 */
#ifndef KFDRT_KFD_VISIBLE_H
#define KFDRT_KFD_VISIBLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whose rules apply. A repeated GPU ends ROCr's list, while HIP skips it. HIP
 * is strict about spelling, and ROCr is not. */
enum kfdrt_list_rules {
	LIST_ROCR,
	LIST_HIP,
};

/*
 * Whether HIP obeys a variable whose value is @list, or NULL if it is unset. It
 * obeys an empty one, which hides every GPU, but not one that holds only a pair
 * of quotes.
 */
bool kfdrt_visible_hip_applies(const char *list);

/*
 * Choose among @count GPUs by a list of positions and "GPU-" UUIDs, which may
 * be cut short. The first bad item ends the list.
 *
 * Return: how many positions were stored in @chosen, at most @count.
 */
size_t kfdrt_visible_choose(const char *list, enum kfdrt_list_rules rules,
			    const uint64_t *unique_ids, size_t count,
			    size_t *chosen);

/* How many GPUs have to be known before @list can be applied. */
size_t kfdrt_visible_reach(const char *list);

#endif
