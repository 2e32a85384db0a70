/* Linux: drm_ioctl.c, amdgpu_kms.c. */
#include "kernel/drm.h"

#include "kernel/gem.h"
#include "kernel/user.h"
#include "machine/faults.h"

#include <libdrm/amdgpu_drm.h>
#include <string.h>

#define DRM_MINOR_LINUX_6_12 61
#define DRM_MINOR_LINUX_7_2 64
#define REGISTER_GB_ADDR_CONFIG 0x263e

static const unsigned requests[CALL_COUNT] = {
	[CALL_DRM_VERSION] = DRM_IOCTL_VERSION,
	[CALL_DRM_GET_CAP] = DRM_IOCTL_GET_CAP,
	[CALL_DRM_GEM_CLOSE] = DRM_IOCTL_GEM_CLOSE,
	[CALL_DRM_PRIME_FD_TO_HANDLE] = DRM_IOCTL_PRIME_FD_TO_HANDLE,
	[CALL_DRM_PRIME_HANDLE_TO_FD] = DRM_IOCTL_PRIME_HANDLE_TO_FD,
	[CALL_AMDGPU_GEM_CREATE] = DRM_IOCTL_AMDGPU_GEM_CREATE,
	[CALL_AMDGPU_GEM_MMAP] = DRM_IOCTL_AMDGPU_GEM_MMAP,
	[CALL_AMDGPU_GEM_VA] = DRM_IOCTL_AMDGPU_GEM_VA,
	[CALL_AMDGPU_INFO] = DRM_IOCTL_AMDGPU_INFO,
};

unsigned drm_call(unsigned request)
{
	for (unsigned call = CALL_KFD_END; call < CALL_COUNT; call++)
		if (_IOC_TYPE(request) == DRM_IOCTL_BASE &&
		    _IOC_NR(request) == _IOC_NR(requests[call]))
			return call;
	return CALL_UNKNOWN;
}

unsigned drm_request(unsigned call)
{
	return requests[call];
}

static int copy_field(char *to, __kernel_size_t *room, const char *text)
{
	size_t size = to ? min_u64(*room, strlen(text)) : 0;

	*room = strlen(text);
	return user_write((uint64_t)to, text, size);
}

static int get_version(struct drm_version *version)
{
	version->version_major = 3;
	version->version_minor = kfd_at_least(KFD_MINOR_LINUX_7_2)
					 ? DRM_MINOR_LINUX_7_2
					 : DRM_MINOR_LINUX_6_12;
	version->version_patchlevel = 0;
	if (copy_field(version->name, &version->name_len, "amdgpu") ||
	    copy_field(version->date, &version->date_len, "0") ||
	    copy_field(version->desc, &version->desc_len, "AMD GPU"))
		return refuse(EFAULT, "a string cannot be written");
	return 0;
}

static int get_capability(struct drm_get_cap *args)
{
	if (args->capability != DRM_CAP_PRIME)
		return refuse(EOPNOTSUPP, "only DRM_CAP_PRIME is simulated");
	args->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
	return 0;
}

static int reply(const struct drm_amdgpu_info *info, const void *answer,
		 size_t size)
{
	if (user_write(info->return_pointer, answer,
		       min_u64(size, info->return_size)))
		return refuse(EFAULT, "the answer cannot be written");
	return 0;
}

static int describe_device(const struct drm_amdgpu_info *info, int gpu)
{
	const struct board *board = machine.gpu[gpu].board;
	struct drm_amdgpu_info_device device = {
		.device_id = board->device_id,
		.chip_rev = 1,
		.external_rev = board->gfx_version == 90402 ? 0x47 : 0x3d,
		.family = AMDGPU_FAMILY_AI,
		.num_shader_engines = SHADER_ENGINES_PER_XCC,
		.num_shader_arrays_per_engine = 1,
		.gpu_counter_freq = GPU_CLOCK_HZ / 1000,
		.max_engine_clock = board->engine_mhz * UINT64_C(1000),
		.max_memory_clock = board->memory_mhz * UINT64_C(1000),
		.cu_active_number =
			board->cus_per_xcc * board->xccs * board->partitions,
		.num_hw_gfx_contexts = 8,
		.ids_flags = board->apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
		.virtual_address_offset = GPU_VA_START,
		.virtual_address_max = GPU_VA_END,
		.virtual_address_alignment = PAGE,
		.pte_fragment_size = 2 * MIB,
		.gart_page_size = PAGE,
		.vram_type = AMDGPU_VRAM_TYPE_HBM,
		.vram_bit_width = 8192,
		.wave_front_size = 64,
		.num_cu_per_sh = 10,
		.high_va_offset = -GPU_VA_END,
		.high_va_max = -(4 * MIB + 64 * KIB),
	};

	return reply(info, &device, sizeof(device));
}

static struct drm_amdgpu_heap_info heap(uint64_t size, uint64_t used)
{
	return (struct drm_amdgpu_heap_info){ size, size, used, size / 4 * 3 };
}

static int describe_memory(const struct drm_amdgpu_info *info, int gpu)
{
	uint64_t vram = machine_gpu_memory(gpu);
	uint64_t used = stats_get(STAT_LIVE_VRAM_BYTES, gpu);
	uint64_t visible = machine.board->small_bar ? 256 * MIB : vram;
	uint64_t gtt = machine_ttm_limit();
	struct drm_amdgpu_info_vram_gtt sizes = { vram, visible, gtt };
	struct drm_amdgpu_memory_info heaps = {
		heap(vram, used),
		heap(visible, min_u64(used, visible)),
		heap(gtt, stats_get(STAT_LIVE_GTT_BYTES, gpu)),
	};

	if (info->query == AMDGPU_INFO_VRAM_USAGE)
		return reply(info, &used, sizeof(used));
	if (info->query == AMDGPU_INFO_VRAM_GTT)
		return reply(info, &sizes, sizeof(sizes));
	return reply(info, &heaps, sizeof(heaps));
}

static int describe_firmware(const struct drm_amdgpu_info *info, int gpu)
{
	struct drm_amdgpu_info_firmware firmware = { 0 };

	if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_MEC)
		firmware.ver = machine.gpu[gpu].board->firmware;
	else if (info->query_fw.fw_type == AMDGPU_INFO_FW_SDMA)
		firmware.ver = machine.gpu[gpu].board->sdma_firmware;
	else
		return refuse(EINVAL,
			      "only MEC and SDMA firmware is simulated");
	return reply(info, &firmware, sizeof(firmware));
}

static int get_info(const struct drm_amdgpu_info *info, int gpu)
{
	if (!info->return_size || !info->return_pointer)
		return refuse(EINVAL, "no room for the answer");
	switch (info->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
		return reply(info, &(uint32_t){ 1 }, sizeof(uint32_t));
	case AMDGPU_INFO_TIMESTAMP:
		return reply(info, &(uint64_t){ gpu_clock() },
			     sizeof(uint64_t));
	case AMDGPU_INFO_DEV_INFO:
		return describe_device(info, gpu);
	case AMDGPU_INFO_FW_VERSION:
		return describe_firmware(info, gpu);
	case AMDGPU_INFO_VRAM_USAGE:
	case AMDGPU_INFO_VRAM_GTT:
	case AMDGPU_INFO_MEMORY:
		return describe_memory(info, gpu);
	case AMDGPU_INFO_READ_MMR_REG:
		if (info->read_mmr_reg.count != 1 ||
		    info->read_mmr_reg.dword_offset != REGISTER_GB_ADDR_CONFIG)
			return refuse(EFAULT,
				      "only GB_ADDR_CONFIG is simulated");
		return reply(info, &(uint32_t){ GB_ADDR_CONFIG },
			     sizeof(uint32_t));
	default:
		return refuse(EINVAL, "query %#x is not simulated",
			      info->query);
	}
}

int drm_ioctl(const struct handle *file, unsigned call, void *data)
{
	switch (call) {
	case CALL_DRM_VERSION:
		return get_version(data);
	case CALL_DRM_GET_CAP:
		return get_capability(data);
	case CALL_DRM_GEM_CLOSE:
		return gem_close(file, data);
	case CALL_DRM_PRIME_FD_TO_HANDLE:
		return gem_import(file, data);
	case CALL_DRM_PRIME_HANDLE_TO_FD:
		return gem_export(file, data);
	case CALL_AMDGPU_GEM_CREATE:
		return gem_create(file, data);
	case CALL_AMDGPU_GEM_VA:
		return gem_change_mapping(file, data);
	case CALL_AMDGPU_GEM_MMAP:
		return gem_mmap_offset(file, data);
	default:
		return get_info(data, (int)file->gpu);
	}
}
