/* The lists in ROCR_VISIBLE_DEVICES and HIP_VISIBLE_DEVICES. Pure functions. */
#ifndef KFDRT_KFD_VISIBLE_H
#define KFDRT_KFD_VISIBLE_H

#include <stddef.h>
#include <stdint.h>

/* How the two differ: a repeat ends ROCr's list, and HIP passes over it. */
enum kfdrt_list_rules {
	LIST_ROCR,
	LIST_HIP,
};

/*
 * Choose among @count GPUs by a list of positions and "GPU-" UUIDs, which may
 * be cut short while they stay unique. The first bad item ends the list.
 *
 * Return: how many positions were stored in @chosen, at most @count.
 */
size_t kfdrt_visible_choose(const char *list, enum kfdrt_list_rules rules,
			    const uint64_t *unique_ids, size_t count,
			    size_t *chosen);

/* How many GPUs have to be known before @list can be applied. */
size_t kfdrt_visible_reach(const char *list);

#endif
