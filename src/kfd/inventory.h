/*
 * Which GPUs this process may use, and under which index. Nodes are read only
 * as far as a question needs, and an index never changes once given.
 * Thread-safe.
 */
#ifndef KFDRT_KFD_INVENTORY_H
#define KFDRT_KFD_INVENTORY_H

#include "kfd/drm.h"

#define KFD_MAX_GPUS 64

/* Count the usable GPUs. If there are none, this fails and the cause says
 * why. */
int kfdrt_inventory_count(int *count);

/* The node of GPU @index, with its details. It lasts as long as the process. */
int kfdrt_inventory_node(int index, const struct kfdrt_node **node);

/* The facts that kfdrt_device_info() needs and an open does not. */
struct kfdrt_description {
	struct kfdrt_drm_facts drm;
	uint32_t l2_bytes;
};

/* Get those facts. Call kfdrt_inventory_node() for GPU @index first. */
int kfdrt_inventory_describe(int index, struct kfdrt_description *description);

/* Return: a mask in which bit i is set if @node can reach GPU i's memory. */
uint64_t kfdrt_inventory_peers(const struct kfdrt_node *node);

/* Find any node, visible or not, by the id that an event gives. */
bool kfdrt_inventory_find(uint32_t gpu_id, struct kfdrt_node *node);

struct kfdrt_svm_gpu {
	uint32_t gpu_id, render_minor;
	int open_error; /* from opening its render node, or 0 */
};

/* All GPUs with SVM that KFD gives the process, visible or not. */
int kfdrt_inventory_svm_gpus(const struct kfdrt_svm_gpu **gpus, size_t *count);

/* The link from @node to @peer; all zeros if there is none. */
struct kfdrt_io_link kfdrt_inventory_link(const struct kfdrt_node *node,
					  const struct kfdrt_node *peer);

/* The SDMA engines that KFD has dedicated to one or another of @node's
 * links. */
uint32_t kfdrt_inventory_dedicated_engines(const struct kfdrt_node *node);

#endif
