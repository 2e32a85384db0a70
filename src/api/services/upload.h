/* Writing device memory at once, behind no stream's work. */
#ifndef KFDRT_API_SERVICES_UPLOAD_H
#define KFDRT_API_SERVICES_UPLOAD_H

#include "api/device/device.h"
#include "base/options.h"

static inline bool kfdrt_cpu_may_write(const struct kfdrt_device *device)
{
	return device->gpu->large_bar && !kfdrt_option(OPTION_NO_CPU_ACCESS);
}

/* Copy to memory from kfdrt_alloc_code(), which has one more byte to spare. */
int kfdrt_upload(struct kfdrt_device *device, void *dst, const void *src,
		 size_t size);

#endif
