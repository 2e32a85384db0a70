/* Counting and describing GPUs. */
#include "api/device/handle.h"
#include "base/options.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/xnack.h"

static_assert(KFD_MAX_GPUS == KFDRT_MAX_DEVICES, "masks have a bit a GPU");

int kfdrt_device_count(int *count)
{
	int error = kfdrt_options_load();

	if (!count)
		return kfdrt_fail(-EINVAL, "the place for the count is NULL");
	*count = 0;
	return error ? error : kfdrt_inventory_count(count);
}

static uint32_t device_flags(const struct kfdrt_node *node, bool integrated,
			     bool xnack)
{
	uint32_t flags = integrated ? KFDRT_DEVICE_INTEGRATED : 0;

	if (kfdrt_node_large_bar(node, integrated))
		flags |= KFDRT_DEVICE_LARGE_BAR;
	if (kfdrt_node_host_atomics(node, integrated))
		flags |= KFDRT_DEVICE_HOST_ATOMICS;
	if (node->capability & KFD_CAPABILITY_SVM)
		flags |= KFDRT_DEVICE_MANAGED;
	if (xnack)
		flags |= KFDRT_DEVICE_XNACK;
	if (node->capability & KFD_CAPABILITY_SRAMECC)
		flags |= KFDRT_DEVICE_SRAMECC;
	if (node->num_gws)
		flags |= KFDRT_DEVICE_COOPERATIVE;
	return flags;
}

static struct kfdrt_device_info describe(const struct kfdrt_node *node)
{
	return (struct kfdrt_device_info){
		.memory_bytes = node->memory.size_in_bytes,
		.unique_id = node->unique_id,
		.peers = kfdrt_inventory_peers(node),
		.kfd_major = kfdrt_kfd_version().major_version,
		.kfd_minor = kfdrt_kfd_version().minor_version,
		.node = node->number,
		.gpu_id = node->gpu_id,
		.render_minor = node->drm_render_minor,
		.numa_node = node->numa_node,
		.pci_domain = node->domain,
		.pci_bus = node->location_id >> 8 & 0xff,
		.pci_device = node->location_id >> 3 & 0x1f,
		.pci_function = node->location_id & 0x7,
		.pci_device_id = node->device_id,
		.xccs = node->num_xcc,
		.compute_units = node->simd_count / node->simd_per_cu,
		.waves_per_unit = node->max_waves_per_simd * node->simd_per_cu,
		.lds_bytes = node->lds_size_in_kb * KIB,
		.clock_mhz = node->max_engine_clk_fcompute,
		.memory_clock_mhz = node->memory.mem_clk_max,
		.memory_bus_bits = node->memory.width,
		.sdma_host_engines = node->num_sdma_engines,
		.sdma_peer_engines = node->num_sdma_xgmi_engines,
		.firmware = node->fw_version,
		.sdma_firmware = node->sdma_fw_version,
		.asic_revision = KFD_CAPABILITY_ASIC_REVISION(node->capability),
	};
}

int kfdrt_device_info(int index, struct kfdrt_device_info *info,
		      size_t info_size)
{
	const struct kfdrt_node *node;
	struct kfdrt_device_info ours;
	struct kfdrt_description facts;
	bool xnack;
	int error = kfdrt_options_load();

	if (!info || !info_size)
		return kfdrt_fail(-EINVAL, "info is NULL, or info_size is 0");
	if (!error)
		error = kfdrt_inventory_node(index, &node);
	if (!error)
		error = kfdrt_inventory_describe(index, &facts);
	if (!error)
		error = kfdrt_xnack_predict(&xnack);
	if (error)
		return error;

	ours = describe(node);
	memcpy(ours.name, facts.drm.name, sizeof(ours.name));
	kfdrt_node_arch(node, ours.arch);
	ours.timestamp_hz = facts.drm.timestamp_hz;
	ours.l2_bytes = facts.l2_bytes;
	ours.flags = device_flags(node, facts.drm.integrated, xnack);
	kfdrt_copy_out(info, info_size, &ours, sizeof(ours));
	return 0;
}

int kfdrt_link_info(int index, int peer, struct kfdrt_link_info *info,
		    size_t info_size)
{
	const struct kfdrt_node *from, *to;
	struct kfdrt_io_link link;
	int error = kfdrt_options_load();

	if (!info || !info_size)
		return kfdrt_fail(-EINVAL, "info is NULL, or info_size is 0");
	if (!error)
		error = kfdrt_inventory_node(index, &from);
	if (!error)
		error = kfdrt_inventory_node(peer, &to);
	if (error)
		return error;
	link = kfdrt_inventory_link(from, to);
	if (!link.type)
		return kfdrt_fail(-ENOENT, "GPU %d has no link to GPU %d",
				  index, peer);

	struct kfdrt_link_info ours = { .weight = link.weight };

	if (link.type == KFD_LINK_XGMI)
		ours.flags |= KFDRT_LINK_XGMI;
	if ((link.flags & KFD_LINK_NO_ATOMICS) != KFD_LINK_NO_ATOMICS)
		ours.flags |= KFDRT_LINK_ATOMICS;
	kfdrt_copy_out(info, info_size, &ours, sizeof(ours));
	return 0;
}
