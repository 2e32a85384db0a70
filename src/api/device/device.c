#include "api/device/device.h"

#include "base/fork.h"

struct kfdrt_device *_Atomic kfdrt_devices[KFDRT_MAX_DEVICES] KFDRT_PER_PROCESS;
struct kfdrt_host_counts kfdrt_host_counts KFDRT_PER_PROCESS;

int kfdrt_device_index(const kfdrt_device *device)
{
	int error = kfdrt_check_handle(device, "device");

	return error ? error : device->gpu->index;
}

int kfdrt_device_profile(kfdrt_device *device, char *text, size_t size)
{
	int error = kfdrt_check_handle(device, "device");

	if (error)
		return error;
	if (!text)
		return kfdrt_fail_null("text");
	if (kfdrt_profile_format(&device->profile, device->gpu->name, text,
				 size) >= size)
		return kfdrt_fail(-ERANGE, "the profile does not fit %zu bytes",
				  size);
	return 0;
}
