/*
 * Reading KFD's topology from sysfs, and opening device files. Nothing here
 * keeps state or uses a GPU, so it works even when KFD cannot be started.
 * Failures set a cause.
 */
#ifndef KFDRT_KFD_SYSFS_H
#define KFDRT_KFD_SYSFS_H

#include "kfd/topology.h"

#include <sys/types.h>

#define KFD_DEVICE_PATH "/dev/kfd"
#define KFD_RENDER_PATH "/dev/dri/renderD%u"
#define KFD_NODES_PATH "/sys/devices/virtual/kfd/kfd/topology/nodes"

/* Read a small file and end it with NUL. Return: its length, or -errno. This
 * alone sets no cause. */
ssize_t kfdrt_read_text(const char *path, char *text, size_t size);

/*
 * Read the properties of node @number. Nodes count from 0 without gaps.
 * -ENOENT: there are no more. -EPERM: the device cgroup denies this one.
 */
int kfdrt_read_node(uint32_t number, struct kfdrt_node *node);

/* Read the id by which ioctls name a node. It is 0 for a CPU. */
int kfdrt_read_gpu_id(uint32_t number, uint32_t *gpu_id);

/* Add a GPU's id, memory, link to the host and NUMA node. */
int kfdrt_read_node_details(struct kfdrt_node *node);

/* The sum of the node's L2 caches, as ROCr gives it; 0 if KFD lists none. */
int kfdrt_read_l2_bytes(const struct kfdrt_node *node, uint32_t *bytes);

/* Read link @index, which is below io_links_count + p2p_links_count. */
int kfdrt_read_link(const struct kfdrt_node *node, uint32_t index,
		    struct kfdrt_io_link *link);

/* Open for reading and writing. The cause names the file, the errno, the group
 * that owns the file, and what to do. */
int kfdrt_open_device_file(const char *path, int *fd);
int kfdrt_open_render_node(const struct kfdrt_node *node, int *fd);

struct kfdrt_errno_text {
	char text[80];
};

/* Describe a negative errno, as in "Permission denied (EACCES)". */
struct kfdrt_errno_text kfdrt_errno_text(int error);

#endif
