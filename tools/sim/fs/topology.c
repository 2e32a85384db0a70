/*
 * KFD's topology in sysfs. Linux: kfd_topology.c. Under --topology a file shows
 * what was captured, and is made up as for a built-in board only if nothing
 * was.
 */
#include "fs/links.h"
#include "fs/tree.h"
#include "machine/capture.h"
#include "machine/faults.h"
#include "machine/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_DATA 0x9
#define CACHE_INSTRUCTIONS 0xa

struct property {
	const char *name;
	uint64_t value;
};

#define PRINT_PROPERTIES(text, ...)                              \
	do {                                                     \
		const struct property items[] = { __VA_ARGS__ }; \
		print_properties(text, items, COUNT_OF(items));  \
	} while (0)

static void print_properties(struct text *text, const struct property *list,
			     size_t count)
{
	for (size_t i = 0; i < count; i++)
		text_print(text, "%s %" PRIu64 "\n", list[i].name,
			   list[i].value);
}

#define SHOW_CAPTURED(text, ...)                                              \
	({                                                                    \
		struct captured file;                                         \
		bool found =                                                  \
			machine.captured && capture_read(&file, __VA_ARGS__); \
		if (found)                                                    \
			text_print(text, "%s", file.text);                    \
		found;                                                        \
	})

/* Return: the captured node's count @key, or @fallback if it is made up. */
static unsigned captured_count(unsigned node, const char *key,
			       unsigned fallback)
{
	struct captured file;

	if (!machine.captured || !capture_read(&file, "%u/properties", node))
		return fallback;
	return capture_get(&file, key, 0, UINT32_MAX);
}

static void set_property(struct text *text, const char *key, unsigned value)
{
	const struct text old = *text;
	const char *at = capture_value(old.bytes, key);

	if (at) {
		text->length = at - old.bytes;
		text_print(text, "%u%s", value, strchr(at, '\n'));
	} else if (value) {
		text_print(text, "%s %u\n", key, value);
	}
}

static bool is_gpu(unsigned node)
{
	return node >= machine.cpus;
}

/* A CPU node gets the first GPU's, of which it shows nothing. */
static const struct machine_gpu *gpu_of(unsigned node)
{
	return &machine.gpu[is_gpu(node) ? node - machine.cpus : 0];
}

static bool is_readable(unsigned node)
{
	return !is_gpu(node) ||
	       !(faults.denied_by_cgroup & GPU_BIT(node - machine.cpus));
}

static bool has_node(const unsigned *numbers)
{
	return numbers[0] < machine.cpus + machine.gpus;
}

struct cache {
	unsigned level, kib, line, type;
};

/*
 * Linux: kfd_fill_cache_non_crat_info(). It lists each CU's vector L1, the
 * instruction and then the scalar L1 of each pair of CUs, one L2 and one L3.
 * Return: how many caches the node has. @cache is set if @index is below that.
 */
static unsigned find_cache(unsigned node, unsigned index, struct cache *cache)
{
	const struct board *board = gpu_of(node)->board;
	bool gfx942 = board->gfx_version == 90402;
	/* A shader engine with an odd number of CUs has half a pair. */
	unsigned pairs = board->xccs * align_up((board->cus_per_xcc + 1) / 2,
						SHADER_ENGINES_PER_XCC);
	const struct {
		unsigned count;
		struct cache cache;
	} kinds[] = {
		{ board->xccs * board->cus_per_xcc,
		  { 1, gfx942 ? 32 : 16, 128, CACHE_DATA } },
		{ pairs, { 1, gfx942 ? 64 : 32, 64, CACHE_INSTRUCTIONS } },
		{ pairs, { 1, 16, 64, CACHE_DATA } },
		{ 1, { 2, board->l2_kib, 128, CACHE_DATA } },
		{ gfx942,
		  { 3, L3_KIB / board->memory_partitions, 64, CACHE_DATA } },
	};
	unsigned total = 0;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (index >= total)
			*cache = kinds[i].cache;
		total += kinds[i].count;
	}
	return is_gpu(node) ? total : 0;
}

static unsigned cache_count(unsigned node)
{
	return captured_count(node, "caches_count",
			      find_cache(node, 0, &(struct cache){ 0 }));
}

static const char *list_name(enum link_list list)
{
	return list == LINKS_DIRECT ? "io_links" : "p2p_links";
}

static bool has_captured_links(unsigned node, enum link_list list)
{
	return machine.captured &&
	       capture_exists("%u/%s/0", node, list_name(list));
}

/* Links that the node counts, but that were not captured, are all made up. */
static unsigned link_count(unsigned node, enum link_list list)
{
	unsigned made_up = links_count(node, list);
	unsigned count = captured_count(
		node,
		list == LINKS_DIRECT ? "io_links_count" : "p2p_links_count",
		made_up);

	return !count || has_captured_links(node, list) ? count : made_up;
}

static bool has_bank(const unsigned *numbers)
{
	return has_node(numbers) &&
	       numbers[1] < captured_count(numbers[0], "mem_banks_count", 1);
}

static bool has_cache(const unsigned *numbers)
{
	return has_node(numbers) && numbers[1] < cache_count(numbers[0]);
}

static bool has_io_link(const unsigned *numbers)
{
	return has_node(numbers) &&
	       numbers[1] < link_count(numbers[0], LINKS_DIRECT);
}

static bool has_p2p_link(const unsigned *numbers)
{
	return has_node(numbers) &&
	       numbers[1] < link_count(numbers[0], LINKS_INDIRECT);
}

static bool show_gpu_id(struct text *text, const unsigned *numbers)
{
	unsigned node = numbers[0];

	text_print(text, "%u\n",
		   is_gpu(node) ? machine_gpu_id(node - machine.cpus) : 0);
	return is_readable(node);
}

static bool show_name(struct text *text, const unsigned *numbers)
{
	if (!SHOW_CAPTURED(text, "%u/name", numbers[0]))
		text_print(text, "%s\n",
			   is_gpu(numbers[0]) ? "ip discovery" : "");
	return is_readable(numbers[0]);
}

static uint32_t first_simd(unsigned node)
{
	return 0x80001000 + (node - machine.cpus) * 40;
}

static uint64_t hive_id(unsigned node)
{
	return is_gpu(node) || machine.board->apu ? gpu_of(node)->hive_id : 0;
}

/* Linux 6.12 gives the package's. In 7.2 a partition has its first XCC's. */
static uint64_t unique_id(const struct machine_gpu *gpu)
{
	uint64_t id = UINT64_C(0x51d0c0de00000001) + gpu->package;

	if (faults.partition_ids && gpu->board->partitions > 1)
		id += (gpu->partition + 1) << 16;
	return id;
}

/* A CPU node has these too, as zeros. */
static void print_gpu_shape(struct text *text, unsigned node)
{
	const struct machine_gpu *gpu = gpu_of(node);
	const struct board *board = gpu->board;
	bool gfx942 = board->gfx_version == 90402;
	unsigned arrays = gfx942 ? SHADER_ENGINES_PER_XCC : 8;
	struct save_area area = board_save_area(board);
	uint64_t on = is_gpu(node);

	PRINT_PROPERTIES(
		text, { "simd_id_base", on * first_simd(node) },
		{ "max_waves_per_simd", on * 8 }, { "lds_size_in_kb", on * 64 },
		{ "gds_size_in_kb", 0 }, { "num_gws", on * 64 },
		{ "wave_front_size", on * 64 },
		{ "array_count", on * arrays * board->xccs },
		{ "simd_arrays_per_engine", on },
		{ "cu_per_simd_array", on * (gfx942 ? 10 : 14) },
		{ "simd_per_cu", on * 4 }, { "max_slots_scratch_cu", on * 32 },
		{ "gfx_target_version", on * board->gfx_version },
		{ "vendor_id", on * 0x1002 },
		{ "device_id", on * board->device_id },
		{ "location_id", on * (gpu->pci_location | gpu->partition) },
		{ "domain", on * gpu->pci_domain },
		{ "drm_render_minor", on * gpu->render_minor },
		{ "hive_id", hive_id(node) },
		{ "num_sdma_engines", on * HOST_SDMA_ENGINES },
		{ "num_sdma_xgmi_engines", on * board->xgmi_engines },
		{ "num_sdma_queues_per_engine", on * QUEUES_PER_SDMA_ENGINE },
		{ "num_cp_queues", on * 24 });
	if (kfd_at_least(KFD_MINOR_LINUX_6_12))
		PRINT_PROPERTIES(text, { "cwsr_size", on * area.size },
				 { "ctl_stack_size", on * area.control_stack });
}

static bool show_node(struct text *text, const unsigned *numbers)
{
	const struct board *board = gpu_of(numbers[0])->board;
	const uint64_t cores = board->apu ? 48 : 96;
	unsigned node = numbers[0];
	bool gpu = is_gpu(node);

	if (SHOW_CAPTURED(text, "%u/properties", node)) {
		set_property(text, "io_links_count",
			     link_count(node, LINKS_DIRECT));
		set_property(text, "p2p_links_count",
			     link_count(node, LINKS_INDIRECT));
		set_property(text, "drm_render_minor",
			     gpu ? gpu_of(node)->render_minor : 0);
		return is_readable(node);
	}
	PRINT_PROPERTIES(
		text, { "cpu_cores_count", gpu ? 0 : cores },
		{ "simd_count",
		  gpu ? 4 * board->cus_per_xcc * board->xccs : 0 },
		{ "mem_banks_count", 1 }, { "caches_count", cache_count(node) },
		{ "io_links_count", links_count(node, LINKS_DIRECT) },
		{ "p2p_links_count", links_count(node, LINKS_INDIRECT) },
		{ "cpu_core_id_base", gpu ? 0 : node * align_up(cores, 64) });
	print_gpu_shape(text, node);
	if (gpu)
		PRINT_PROPERTIES(
			text, { "max_engine_clk_fcompute", board->engine_mhz },
			{ "local_mem_size", 0 },
			{ "fw_version", board->firmware },
			{ "capability",
			  board->capability &
				  ~(faults.no_svm ? CAPABILITY_SVM : 0) },
			{ "debug_prop", 1511 },
			{ "sdma_fw_version", board->sdma_firmware },
			{ "unique_id", unique_id(gpu_of(node)) },
			{ "num_xcc", board->xccs });
	PRINT_PROPERTIES(text, { "max_engine_clk_ccompute", 3700 });
	return is_readable(node);
}

static bool show_bank(struct text *text, const unsigned *numbers)
{
	unsigned heap = machine.board->small_bar ? HEAP_PRIVATE : HEAP_PUBLIC;
	bool gpu = is_gpu(numbers[0]);

	if (SHOW_CAPTURED(text, "%u/mem_banks/%u/properties", numbers[0],
			  numbers[1]))
		return is_readable(numbers[0]);
	PRINT_PROPERTIES(
		text, { "heap_type", gpu ? heap : HEAP_SYSTEM },
		{ "size_in_bytes",
		  gpu ? machine_gpu_memory(numbers[0] - machine.cpus)
		      : machine_system_memory() / machine.cpus },
		{ "flags", 0 }, { "width", gpu ? 8192 : 64 },
		{ "mem_clk_max",
		  gpu ? gpu_of(numbers[0])->board->memory_mhz : 4800 });
	return is_readable(numbers[0]);
}

static bool show_cache(struct text *text, const unsigned *numbers)
{
	unsigned node = numbers[0], count = cache_count(node);
	struct cache cache;
	unsigned own = find_cache(node, 0, &cache);

	if (SHOW_CAPTURED(text, "%u/caches/%u/properties", node, numbers[1]))
		return is_readable(node);
	/*
	 * The L2 and L3 stay last, however many caches a captured node counts.
	 * If the last was captured, only L1s are missing, as in a report.
	 */
	if (numbers[1] + own >= count)
		find_cache(node, numbers[1] + own - count, &cache);
	if (cache.level > 1 && machine.captured &&
	    capture_exists("%u/caches/%u", node, count - 1))
		find_cache(node, 0, &cache);
	PRINT_PROPERTIES(text, { "processor_id_low", first_simd(numbers[0]) },
			 { "level", cache.level }, { "size", cache.kib },
			 { "cache_line_size", cache.line },
			 { "cache_lines_per_tag", 0 }, { "association", 0 },
			 { "latency", 0 }, { "type", cache.type });
	text_print(text, "sibling_map 1,0,0,0,0,0,0,0\n");
	return is_readable(numbers[0]);
}

static bool show_link(struct text *text, const unsigned *numbers,
		      enum link_list list)
{
	unsigned from = numbers[0];
	struct link link = { 0 };

	if (has_captured_links(from, list))
		return SHOW_CAPTURED(text, "%u/%s/%u/properties", from,
				     list_name(list), numbers[1]) &&
		       is_readable(from);
	links_get(from, list, numbers[1], &link);
	PRINT_PROPERTIES(text, { "type", link.type }, { "version_major", 0 },
			 { "version_minor", 0 }, { "node_from", from },
			 { "node_to", link.to }, { "weight", link.weight },
			 { "min_latency", 0 }, { "max_latency", 0 },
			 { "min_bandwidth", link.min_bandwidth },
			 { "max_bandwidth", link.max_bandwidth },
			 { "recommended_transfer_size", 0 });
	if (kfd_at_least(KFD_MINOR_LINUX_6_12))
		PRINT_PROPERTIES(text, { "recommended_sdma_engine_id_mask",
					 link.sdma_engines });
	PRINT_PROPERTIES(text, { "flags", link.flags });
	return is_readable(from);
}

static bool show_io_link(struct text *text, const unsigned *numbers)
{
	return show_link(text, numbers, LINKS_DIRECT);
}

static bool show_p2p_link(struct text *text, const unsigned *numbers)
{
	return show_link(text, numbers, LINKS_INDIRECT);
}

static bool show_generation(struct text *text, const unsigned *numbers)
{
	(void)numbers;
	if (!SHOW_CAPTURED(text, "../generation_id"))
		text_print(text, "1\n");
	return true;
}

static bool show_system(struct text *text, const unsigned *numbers)
{
	(void)numbers;
	if (!SHOW_CAPTURED(text, "../system_properties"))
		PRINT_PROPERTIES(text, { "platform_oem", 0 },
				 { "platform_id", 0 }, { "platform_rev", 0 });
	return true;
}

#define KFD "/sys/devices/virtual/kfd/kfd"
#define NODE KFD "/topology/nodes/#"

const struct entry topology_entries[] = {
	SHOWN(NODE "/gpu_id", has_node, show_gpu_id),
	SHOWN(NODE "/properties", has_node, show_node),
	SHOWN(NODE "/name", has_node, show_name),
	SHOWN(NODE "/mem_banks/#/properties", has_bank, show_bank),
	SHOWN(NODE "/io_links/#/properties", has_io_link, show_io_link),
	SHOWN(NODE "/p2p_links/#/properties", has_p2p_link, show_p2p_link),
	SHOWN(NODE "/caches/#/properties", has_cache, show_cache),
	FOLDER(NODE, has_node),
	FOLDER(NODE "/mem_banks", has_node),
	FOLDER(NODE "/mem_banks/#", has_bank),
	FOLDER(NODE "/io_links", has_node),
	FOLDER(NODE "/io_links/#", has_io_link),
	FOLDER(NODE "/p2p_links", has_node),
	FOLDER(NODE "/p2p_links/#", has_p2p_link),
	FOLDER(NODE "/caches", has_node),
	FOLDER(NODE "/caches/#", has_cache),
	FOLDER(KFD "/topology/nodes", NULL),
	FOLDER(KFD "/topology", NULL),
	FOLDER(KFD, NULL),
	FOLDER("/sys/devices/virtual/kfd", NULL),
	FOLDER("/sys/class/kfd", NULL),
	{ "/sys/class/kfd/kfd", ENTRY_LINK, .constant = KFD },
	SHOWN(KFD "/topology/generation_id", NULL, show_generation),
	SHOWN(KFD "/topology/system_properties", NULL, show_system),
	{ 0 },
};
