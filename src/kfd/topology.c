#include "kfd/topology.h"

#include "base/error.h"
#include "base/util.h"
#include "kfd/arch.h"

#include <stdio.h>

#define MAX_PARTITION_XCCS 4

struct key {
	char name[32];
	uint16_t offset, size;
};

#define KEY(type, field)                        \
	{ #field, offsetof(struct type, field), \
	  sizeof((struct type){ 0 }.field) }
#define NODE_KEY(field) KEY(kfdrt_node, field)

static const struct key node_keys[] = {
	NODE_KEY(hive_id),
	NODE_KEY(unique_id),
	NODE_KEY(cpu_cores_count),
	NODE_KEY(simd_count),
	NODE_KEY(mem_banks_count),
	NODE_KEY(caches_count),
	NODE_KEY(io_links_count),
	NODE_KEY(p2p_links_count),
	NODE_KEY(max_waves_per_simd),
	NODE_KEY(lds_size_in_kb),
	NODE_KEY(array_count),
	NODE_KEY(simd_arrays_per_engine),
	NODE_KEY(simd_per_cu),
	NODE_KEY(max_slots_scratch_cu),
	NODE_KEY(gfx_target_version),
	NODE_KEY(vendor_id),
	NODE_KEY(device_id),
	NODE_KEY(location_id),
	NODE_KEY(domain),
	NODE_KEY(drm_render_minor),
	NODE_KEY(num_sdma_engines),
	NODE_KEY(num_sdma_xgmi_engines),
	NODE_KEY(num_sdma_queues_per_engine),
	NODE_KEY(num_cp_queues),
	NODE_KEY(cwsr_size),
	NODE_KEY(ctl_stack_size),
	NODE_KEY(max_engine_clk_fcompute),
	NODE_KEY(fw_version),
	NODE_KEY(sdma_fw_version),
	NODE_KEY(capability),
	NODE_KEY(num_xcc),
	NODE_KEY(num_gws),
};

static const struct key link_keys[] = {
	KEY(kfdrt_io_link, type),
	KEY(kfdrt_io_link, node_to),
	KEY(kfdrt_io_link, weight),
	KEY(kfdrt_io_link, min_bandwidth),
	KEY(kfdrt_io_link, max_bandwidth),
	KEY(kfdrt_io_link, flags),
	KEY(kfdrt_io_link, recommended_sdma_engine_id_mask),
};

static const struct key bank_keys[] = {
	KEY(kfdrt_bank, size_in_bytes),
	KEY(kfdrt_bank, heap_type),
	KEY(kfdrt_bank, width),
	KEY(kfdrt_bank, mem_clk_max),
};

static const struct key cache_keys[] = {
	KEY(kfdrt_cache, level),
	KEY(kfdrt_cache, size),
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Store the decimal number in [at, end) in a field of 4 or 8 bytes. */
static bool parse_value(const char *at, const char *end, void *field,
			size_t size)
{
	uint64_t value = 0;

	while (at < end && is_blank(*at))
		at++;
	while (at < end && is_blank(end[-1]))
		end--;
	if (at == end)
		return false;
	for (; at < end; at++)
		if (*at < '0' || *at > '9' ||
		    __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *at - '0', &value))
			return false;
	if (size == sizeof(uint64_t))
		*(uint64_t *)field = value;
	else if (value <= UINT32_MAX)
		*(uint32_t *)field = (uint32_t)value;
	else
		return false;
	return true;
}

static int parse_line(const char *line, const char *end, const struct key *keys,
		      size_t count, char *object)
{
	size_t length = 0;

	while (line + length < end && !is_blank(line[length]))
		length++;
	if (!length || length >= sizeof(keys->name) || !line[length - 1])
		return 0;
	for (const struct key *key = keys; key < keys + count; key++) {
		if (key->name[length] || memcmp(key->name, line, length) != 0)
			continue;
		if (parse_value(line + length, end, object + key->offset,
				key->size))
			return 0;
		return kfdrt_fail(-EINVAL, "%s is not a number of %d bits",
				  key->name, 8 * key->size);
	}
	return 0;
}

static int parse(const char *text, size_t length, const struct key *keys,
		 size_t count, void *object)
{
	for (size_t at = 0; at < length;) {
		const char *end = memchr(text + at, '\n', length - at);
		int error;

		if (!end)
			end = text + length;
		error = parse_line(text + at, end, keys, count, object);
		if (error)
			return error;
		at = end - text + 1;
	}
	return 0;
}

int kfdrt_parse_node(const char *text, size_t length, struct kfdrt_node *node)
{
	*node = (struct kfdrt_node){ .numa_node = -1 };
	return parse(text, length, node_keys, ARRAY_SIZE(node_keys), node);
}

int kfdrt_parse_link(const char *text, size_t length,
		     struct kfdrt_io_link *link)
{
	*link = (struct kfdrt_io_link){ 0 };
	return parse(text, length, link_keys, ARRAY_SIZE(link_keys), link);
}

int kfdrt_parse_bank(const char *text, size_t length, struct kfdrt_bank *bank)
{
	*bank = (struct kfdrt_bank){ 0 };
	return parse(text, length, bank_keys, ARRAY_SIZE(bank_keys), bank);
}

int kfdrt_parse_cache(const char *text, size_t length,
		      struct kfdrt_cache *cache)
{
	*cache = (struct kfdrt_cache){ 0 };
	return parse(text, length, cache_keys, ARRAY_SIZE(cache_keys), cache);
}

int kfdrt_parse_number(const char *text, size_t length, uint32_t *value)
{
	if (!parse_value(text, text + length, value, sizeof(*value)))
		return kfdrt_fail(-EINVAL, "it is not a number of 32 bits");
	return 0;
}

/* Where KFD has no recommendation it lists every engine that could serve. */
uint32_t kfdrt_link_dedicated_engine(const struct kfdrt_io_link *link)
{
	uint32_t mask = link->recommended_sdma_engine_id_mask;

	return mask & (mask - 1) ? 0 : mask;
}

void kfdrt_node_arch(const struct kfdrt_node *node, char text[16])
{
	uint32_t version = node->gfx_target_version;

	snprintf(text, 16, "gfx%u%x%x", version / 10000, version / 100 % 100,
		 version % 100);
}

/* Where libdrm's amdgpu.ids has a name, this is the same one. */
const char *kfdrt_node_name(const struct kfdrt_node *node)
{
	switch (node->device_id) {
	case 0x74a0:
		return "AMD Instinct MI300A";
	case 0x74a1:
		return "AMD Instinct MI300X";
	case 0x74a2:
	case 0x74b6:
		return "AMD Instinct MI308X";
	case 0x74a5:
		return "AMD Instinct MI325X";
	case 0x74a8:
		return "AMD Instinct MI308X HF";
	case 0x74a9:
	case 0x74bd:
		return "AMD Instinct MI300X HF";
	case 0x74b4:
		return "AMD Instinct MI300A VF";
	case 0x74b5:
		return "AMD Instinct MI300X VF";
	case 0x74b9:
		return "AMD Instinct MI325X VF";
	default:
		return "AMD GPU";
	}
}

int kfdrt_node_check(const struct kfdrt_node *node)
{
	/* These limits admit any gfx942, and keep the sizes that follow from
	 * them within 32 bits. */
	const struct {
		const char *name;
		uint32_t value, min, max;
	} limits[] = {
		{ "num_xcc", node->num_xcc, 1, 16 },
		{ "simd_per_cu", node->simd_per_cu, 1, 8 },
		{ "simd_count", node->simd_count,
		  node->simd_per_cu * node->num_xcc,
		  node->simd_per_cu * node->num_xcc * 128 },
		{ "max_waves_per_simd", node->max_waves_per_simd, 1, 64 },
		{ "lds_size_in_kb", node->lds_size_in_kb, 1, 1024 },
		{ "array_count", node->array_count, 0, 1024 },
		{ "num_sdma_engines", node->num_sdma_engines, 0, 16 },
		{ "num_sdma_xgmi_engines", node->num_sdma_xgmi_engines, 0, 16 },
		{ "cwsr_size", node->cwsr_size,
		  node->cwsr_size ? KFDRT_PAGE : 0, 240 * MIB },
	};
	char arch[16];

	if (!kfdrt_arch_of(node->gfx_target_version)) {
		kfdrt_node_arch(node, arch);
		return kfdrt_fail(
			-ENOTSUP,
			"node %u is a %s (PCI id %04x:%04x), and kfdrt drives only gfx942",
			node->number, arch, node->vendor_id, node->device_id);
	}
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (limits[i].value < limits[i].min ||
		    limits[i].value > limits[i].max)
			return kfdrt_fail(
				-ENOTSUP,
				"node %u has %s %u, where a gfx942 has %u to %u",
				node->number, limits[i].name, limits[i].value,
				limits[i].min, limits[i].max);
	return 0;
}

uint32_t kfdrt_node_shader_engines(const struct kfdrt_node *node)
{
	uint32_t engines =
		node->array_count / max_u64(node->simd_arrays_per_engine, 1);

	/* Some drivers give the count of one XCC rather than of all. */
	return engines > 4 || node->num_xcc == 1
		       ? max_u64(engines, node->num_xcc)
		       : max_u64(engines, 1) * node->num_xcc;
}

bool kfdrt_node_large_bar(const struct kfdrt_node *node, bool integrated)
{
	return integrated || node->memory.heap_type == KFD_HEAP_PUBLIC;
}

bool kfdrt_node_host_atomics(const struct kfdrt_node *node, bool integrated)
{
	return integrated || (node->host_link.type &&
			      !(node->host_link.flags & KFD_LINK_NO_ATOMICS));
}

bool kfdrt_nodes_same_gpu(const struct kfdrt_node *a,
			  const struct kfdrt_node *b)
{
	/*
	 * A partition's number takes the place of the PCI function. unique_id
	 * is no guide: Linux 6.12 gives partitions the same one, and 7.2 does
	 * not.
	 */
	uint32_t function = a->num_xcc <= MAX_PARTITION_XCCS ? 7 : 0;

	return a->domain == b->domain &&
	       (a->location_id | function) == (b->location_id | function);
}

bool kfdrt_nodes_same_hive(const struct kfdrt_node *a,
			   const struct kfdrt_node *b)
{
	return a->hive_id && a->hive_id == b->hive_id;
}

/* Sizes: kfd_queue_ctx_save_restore_size() in Linux's kfd_queue.c. Kernels that
 * check them also publish the first two, and those are preferred. */
struct kfdrt_save_sizes kfdrt_node_save_sizes(const struct kfdrt_node *node)
{
	const uint32_t registers =
		kfdrt_arch_of(node->gfx_target_version)->saved_register_bytes;
	const uint32_t header = 48;
	uint32_t units = node->simd_count / node->simd_per_cu / node->num_xcc;
	uint32_t engines = kfdrt_node_shader_engines(node) / node->num_xcc;
	uint32_t waves = min_u64(40 * units, 512 * engines);
	struct kfdrt_save_sizes sizes = {
		.control_stack = align_up(header + 8 * waves, KFDRT_PAGE),
		.debug = align_up(32 * waves, 64),
	};

	sizes.context =
		sizes.control_stack +
		align_up(units * (registers + node->lds_size_in_kb * KIB),
			 KFDRT_PAGE);
	if (node->cwsr_size && node->ctl_stack_size) {
		sizes.context = node->cwsr_size;
		sizes.control_stack = node->ctl_stack_size;
	}
	sizes.total = align_up(((uint64_t)sizes.context + sizes.debug) *
				       node->num_xcc,
			       KFDRT_PAGE);
	return sizes;
}
