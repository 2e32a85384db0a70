/* The links between topology nodes, which are the CPUs and then the GPUs. */
#ifndef KFDSIM_FS_LINKS_H
#define KFDSIM_FS_LINKS_H

#include <stdbool.h>
#include <stdint.h>

enum link_list {
	LINKS_DIRECT, /* io_links */
	LINKS_INDIRECT, /* p2p_links */
};

struct link {
	unsigned to;
	unsigned type;
	unsigned weight;
	unsigned min_bandwidth;
	unsigned max_bandwidth;
	uint32_t sdma_engines;
	uint32_t flags;
};

unsigned links_count(unsigned from, enum link_list list);

/** Return: false if the node has no such link. */
bool links_get(unsigned from, enum link_list list, unsigned index,
	       struct link *link);

#endif
