#include "machine/calls.h"

#include <strings.h>

static const char *const names[CALL_COUNT] = {
	"unknown",
	[0x01] = "get_version",
	"create_queue",
	"destroy_queue",
	"set_memory_policy",
	"get_clock_counters",
	"get_process_apertures",
	"update_queue",
	[0x08] = "create_event",
	"destroy_event",
	"set_event",
	"reset_event",
	"wait_events",
	"dbg_register",
	"dbg_unregister",
	"dbg_address_watch",
	[0x10] = "dbg_wave_control",
	"set_scratch_backing_va",
	"get_tile_config",
	"set_trap_handler",
	"get_process_apertures_new",
	"acquire_vm",
	"alloc_memory_of_gpu",
	"free_memory_of_gpu",
	[0x18] = "map_memory_to_gpu",
	"unmap_memory_from_gpu",
	"set_cu_mask",
	"get_queue_wave_state",
	"get_dmabuf_info",
	"import_dmabuf",
	"alloc_queue_gws",
	"smi_events",
	[0x20] = "svm",
	"set_xnack_mode",
	"criu_op",
	"available_memory",
	"export_dmabuf",
	"runtime_enable",
	"dbg_trap",
	"create_process",
	[0x28] = "profiler",
	[CALL_DRM_VERSION] = "drm_version",
	[CALL_DRM_GET_CAP] = "drm_get_cap",
	[CALL_DRM_GEM_CLOSE] = "drm_gem_close",
	[CALL_DRM_PRIME_FD_TO_HANDLE] = "drm_prime_fd_to_handle",
	[CALL_DRM_PRIME_HANDLE_TO_FD] = "drm_prime_handle_to_fd",
	[CALL_AMDGPU_GEM_CREATE] = "amdgpu_gem_create",
	[CALL_AMDGPU_GEM_MMAP] = "amdgpu_gem_mmap",
	[CALL_AMDGPU_GEM_VA] = "amdgpu_gem_va",
	[CALL_AMDGPU_INFO] = "amdgpu_info",
};

const char *call_name(unsigned call)
{
	return names[call];
}

int call_find(const char *name)
{
	for (int call = 0; call < CALL_COUNT; call++)
		if (!strcasecmp(names[call], name))
			return call;
	return -1;
}
