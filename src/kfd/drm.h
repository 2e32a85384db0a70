/* What is asked of a GPU's render node rather than of KFD. */
#ifndef KFDRT_KFD_DRM_H
#define KFDRT_KFD_DRM_H

#include "kfd/topology.h"

struct kfdrt_drm_facts {
	bool integrated;
	uint64_t timestamp_hz;
	char name[64];
};

/* Get the facts with one ioctl on the render node @fd. The name comes from the
 * library's own table. */
int kfdrt_drm_query(int fd, const struct kfdrt_node *node,
		    struct kfdrt_drm_facts *facts);

/* Get the facts from libdrm_amdgpu, which knows the product's name but is
 * slower. */
int kfdrt_drm_describe(const struct kfdrt_node *node,
		       struct kfdrt_drm_facts *facts);

/* Make ACQUIRE_VM on @fd wait until the kernel has cleared the file's new page
 * tables, which Linux 7.2 fails to do. See docs/kernel-notes.md. A sandbox or
 * an emulator may refuse the calls; that is only logged, as every ioctl is. */
void kfdrt_drm_fence_page_tables(int fd);

#endif
