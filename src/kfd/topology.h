/*
 * KFD's topology, as pure functions of the text of its sysfs files. Keys that
 * are unknown are skipped, and keys that are missing read as 0.
 * Layout: kfd_topology.c in Linux.
 */
#ifndef KFDRT_KFD_TOPOLOGY_H
#define KFDRT_KFD_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KFD_CAPABILITY_ASIC_REVISION(capability) ((capability) >> 22 & 0xf)
#define KFD_CAPABILITY_SRAMECC (1u << 26)
#define KFD_CAPABILITY_SVM (1u << 27)

#define KFD_HEAP_PUBLIC 1 /* the CPU can address all of it */
#define KFD_HEAP_PRIVATE 2

#define KFD_LINK_XGMI 11
#define KFD_LINK_NO_ATOMICS 0xc

struct kfdrt_bank {
	uint64_t size_in_bytes;
	uint32_t heap_type, width, mem_clk_max;
};

struct kfdrt_cache {
	uint32_t level;
	uint32_t size; /* KiB */
};

struct kfdrt_io_link {
	uint32_t type, node_to, weight, min_bandwidth, max_bandwidth, flags;
	uint32_t recommended_sdma_engine_id_mask;
};

/* A node of the topology. It is a CPU if it has no SIMDs, and otherwise a GPU
 * or one partition of a GPU. */
struct kfdrt_node {
	/* From the file "properties", under its names. */
	uint64_t hive_id, unique_id;
	uint32_t cpu_cores_count, simd_count;
	uint32_t mem_banks_count, caches_count, io_links_count, p2p_links_count;
	uint32_t max_waves_per_simd, lds_size_in_kb;
	uint32_t array_count, simd_arrays_per_engine, simd_per_cu;
	uint32_t max_slots_scratch_cu, gfx_target_version;
	uint32_t vendor_id, device_id, location_id, domain, drm_render_minor;
	uint32_t num_sdma_engines, num_sdma_xgmi_engines;
	uint32_t num_sdma_queues_per_engine, num_cp_queues, num_gws;
	uint32_t cwsr_size, ctl_stack_size; /* since Linux 6.12 */
	uint32_t max_engine_clk_fcompute, fw_version, sdma_fw_version;
	uint32_t capability, num_xcc;

	/* Filled in by the readers of sysfs.h. */
	uint32_t number, gpu_id;
	int32_t numa_node; /* or -1 */
	struct kfdrt_bank memory;
	struct kfdrt_io_link host_link;
};

/* These parse one sysfs file each, whose text need not end in NUL. They return
 * -EINVAL if a known key has a bad value. */
int kfdrt_parse_node(const char *text, size_t length, struct kfdrt_node *node);
int kfdrt_parse_link(const char *text, size_t length,
		     struct kfdrt_io_link *link);
int kfdrt_parse_bank(const char *text, size_t length, struct kfdrt_bank *bank);
int kfdrt_parse_cache(const char *text, size_t length,
		      struct kfdrt_cache *cache);

/* Parse a file that holds one number. */
int kfdrt_parse_number(const char *text, size_t length, uint32_t *value);

/* The SDMA engine that KFD recommends for @link, as a mask, or 0. */
uint32_t kfdrt_link_dedicated_engine(const struct kfdrt_io_link *link);

/* Write the architecture's name, such as "gfx942". */
void kfdrt_node_arch(const struct kfdrt_node *node, char text[16]);

/* The product's name, or a general one for a PCI id that is not known. */
const char *kfdrt_node_name(const struct kfdrt_node *node);

/* Return: -ENOTSUP, with a cause that names the node, unless @node is a
 * plausible gfx942. */
int kfdrt_node_check(const struct kfdrt_node *node);

/* The rest are for nodes that passed that check. */

uint32_t kfdrt_node_shader_engines(const struct kfdrt_node *node);

/* These two need kfdrt_read_node_details(). @integrated says whether the GPU is
 * an APU. */
bool kfdrt_node_large_bar(const struct kfdrt_node *node, bool integrated);
bool kfdrt_node_host_atomics(const struct kfdrt_node *node, bool integrated);

/* Whether two nodes are partitions of one GPU, or in one xGMI hive. */
bool kfdrt_nodes_same_gpu(const struct kfdrt_node *a,
			  const struct kfdrt_node *b);
bool kfdrt_nodes_same_hive(const struct kfdrt_node *a,
			   const struct kfdrt_node *b);

/* The sizes in the context-save area of one AQL queue. */
struct kfdrt_save_sizes {
	uint32_t control_stack, context, debug; /* of one XCC */
	uint64_t total;
};

struct kfdrt_save_sizes kfdrt_node_save_sizes(const struct kfdrt_node *node);

#endif
