/* Writing device memory synchronously, without waiting for any user's
 * stream. */
#ifndef KFDRT_API_SERVICES_UPLOAD_H
#define KFDRT_API_SERVICES_UPLOAD_H

#include "api/device/device.h"
#include "base/options.h"

static inline bool kfdrt_cpu_may_write(const struct kfdrt_device *device)
{
	return device->gpu->large_bar && !kfdrt_option(OPTION_NO_CPU_ACCESS);
}

/* Copy @size bytes to @dst. The byte after them may be overwritten, so allocate
 * one more. */
int kfdrt_upload(struct kfdrt_device *device, void *dst, const void *src,
		 size_t size);

#endif
