#include "kfd/drm.h"

#include "base/lock.h"
#include "base/util.h"
#include "kfd/arch.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef AMDGPU_IDS_PATH
#define AMDGPU_IDS_PATH "/usr/share/libdrm/amdgpu.ids"
#endif

/* Older kernels wait for the clear by themselves, and some of them acquire only
 * a VM in which nothing was ever mapped. */
#define KFD_MINOR_FENCE_PAGE_TABLES 17

/* Any address will do but the lowest, which the kernel reserves. */
#define FENCE_ADDRESS (2 * MIB)

static void fill(struct kfdrt_drm_facts *facts, const struct kfdrt_node *node,
		 const struct drm_amdgpu_info_device *info, const char *name)
{
	const struct kfdrt_arch *arch = kfdrt_arch_of(node->gfx_target_version);
	uint64_t khz = info->gpu_counter_freq;

	facts->integrated = info->ids_flags & AMDGPU_IDS_FLAGS_FUSION;
	facts->timestamp_hz = 1000 * (khz ? khz : arch->counter_khz);
	snprintf(facts->name, sizeof(facts->name), "%s", name);
}

int kfdrt_drm_query(int fd, const struct kfdrt_node *node,
		    struct kfdrt_drm_facts *facts)
{
	struct drm_amdgpu_info_device info = { 0 };
	struct drm_amdgpu_info args = {
		.return_pointer = (uintptr_t)&info,
		.return_size = sizeof(info),
		.query = AMDGPU_INFO_DEV_INFO,
	};
	int error = kfdrt_ioctl_on(fd, DRM_IOCTL_AMDGPU_INFO, &args);

	if (error)
		return kfdrt_ioctl_fail(error, DRM_IOCTL_AMDGPU_INFO,
					"on node %u (renderD%u)", node->number,
					node->drm_render_minor);
	fill(facts, node, &info, kfdrt_node_name(node));
	return 0;
}

static bool ask_libdrm(int fd, const struct kfdrt_node *node,
		       struct kfdrt_drm_facts *facts)
{
	struct drm_amdgpu_info_device info = { 0 };
	amdgpu_device_handle device;
	uint32_t major, minor;
	const char *name;
	bool answered;

	/* Without its table of names libdrm complains on stderr. */
	if (access(AMDGPU_IDS_PATH, R_OK) ||
	    amdgpu_device_initialize(fd, &major, &minor, &device))
		return false;
	answered = !amdgpu_query_info(device, AMDGPU_INFO_DEV_INFO,
				      sizeof(info), &info);
	/* For an id that its table lacks it gives NULL or a Radeon's name. */
	name = amdgpu_get_marketing_name(device);
	if (!name || !strstr(name, "Instinct"))
		name = kfdrt_node_name(node);
	fill(facts, node, &info, name);
	amdgpu_device_deinitialize(device);
	return answered;
}

int kfdrt_drm_describe(const struct kfdrt_node *node,
		       struct kfdrt_drm_facts *facts)
{
	KFDRT_NO_CANCEL;
	/* libdrm lends the first descriptor that it sees to everyone else in
	 * the process, so it never gets the one whose VM KFD has acquired. */
	int fd;
	int error = kfdrt_open_render_node(node, &fd);

	if (error)
		return error;
	if (!ask_libdrm(fd, node, facts))
		error = kfdrt_drm_query(fd, node, facts);
	close(fd);
	return error;
}

/*
 * Closing a mapped buffer queues an unmapping behind the clear, and leaves its
 * fence on the buffer. An always-valid buffer shares its fences with the root
 * page directory, and this one is of a kind that ACQUIRE_VM waits for.
 */
void kfdrt_drm_fence_page_tables(int fd)
{
	union drm_amdgpu_gem_create
		create = { .in = {
				   .bo_size = KFDRT_PAGE,
				   .domains = AMDGPU_GEM_DOMAIN_GTT,
				   .domain_flags =
					   AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
			   } };
	struct drm_amdgpu_gem_va map = {
		.operation = AMDGPU_VA_OP_MAP,
		.flags = AMDGPU_VM_PAGE_READABLE,
		.va_address = FENCE_ADDRESS,
		.map_size = KFDRT_PAGE,
	};

	if (kfdrt_kfd_version().minor_version < KFD_MINOR_FENCE_PAGE_TABLES ||
	    kfdrt_ioctl_on(fd, DRM_IOCTL_AMDGPU_GEM_CREATE, &create))
		return;
	map.handle = create.out.handle;
	kfdrt_ioctl_on(fd, DRM_IOCTL_AMDGPU_GEM_VA, &map);
	/* If this fails, the buffer costs one page at an address that nothing
	 * uses. */
	kfdrt_ioctl_on(fd, DRM_IOCTL_GEM_CLOSE,
		       &(struct drm_gem_close){ .handle = map.handle });
}
