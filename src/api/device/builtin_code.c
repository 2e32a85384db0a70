/* Putting the built-in shaders and the trap handler on a device. */
#include "api/device/device.h"
#include "base/options.h"
#include "kfd/trap.h"
#include "queues/aql.h"

static int load(struct kfdrt_device *device)
{
	static const uint32_t invalidate[PM4_INVALIDATE_DWORDS] =
		PM4_INVALIDATE;
	size_t image_size = align_up(kfdrt_blit_image_size(), 256);
	size_t size = image_size + sizeof(invalidate);
	/* Instruction fetches over PCIe would add to every cold dispatch. */
	bool on_device =
		!kfdrt_option(OPTION_HOST_KERNARGS) && device->gpu->large_bar;
	uint32_t descriptors[KFDRT_BLIT_KERNELS];
	struct kfdrt_buffer *code;
	char *image;
	int error = kfdrt_buffer_create(device->gpu, size + 1,
					BUFFER_EXECUTABLE |
						(on_device ? BUFFER_DEVICE : 0),
					"built-in shaders", &code);

	if (error)
		return error;
	image = code->address;
	kfdrt_blit_write_image(image, descriptors);
	memcpy(image + image_size, invalidate, sizeof(invalidate));
	if (on_device)
		kfdrt_gpu_flush_writes(device->gpu, image + size);

	for (int i = 0; i < KFDRT_BLIT_KERNELS; i++)
		device->blits[i] = (uintptr_t)image + descriptors[i];
	device->invalidate = (uintptr_t)image + image_size;
	device->code_version++;
	device->code = code;
	return 0;
}

int kfdrt_device_load_code(struct kfdrt_device *device)
{
	kfdrt_lock(&device->lock, LOCK_DEVICE);
	int error = device->code ? 0 : load(device);

	kfdrt_unlock(&device->lock);
	return error;
}

void kfdrt_device_unload_code(struct kfdrt_device *device)
{
	if (device->handles_traps)
		kfdrt_trap_handler_clear(device->gpu);
	kfdrt_buffer_destroy(device->code);
}

/* Threads that race here set the same address, so no lock is needed. */
int kfdrt_device_need_trap_handler(struct kfdrt_device *device)
{
	int error = kfdrt_device_need_code(device);

	if (error || device->handles_traps ||
	    kfdrt_option(OPTION_NO_TRAP_HANDLER))
		return error;

	const struct kfdrt_buffer *code = device->code;

	error = kfdrt_trap_handler_set(device->gpu,
				       (uintptr_t)code->address +
					       kfdrt_blit_trap_handler());
	if (!error)
		device->handles_traps = true;
	return error;
}
