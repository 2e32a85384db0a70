/* Device memory that processes share. */
#include "api/device/device.h"
#include "api/ipc/channel.h"
#include "kfd/gem.h"

/* It keeps two threads from importing one allocation twice. */
static pthread_mutex_t lock KFDRT_PER_PROCESS;

int kfdrt_ipc_export(const void *pointer, struct kfdrt_ipc_handle *handle)
{
	KFDRT_KEEP_OPEN;

	return kfdrt_channel_offer(pointer, KFDRT_MEMORY_DEVICE, handle);
}

static int import(struct kfdrt_gpu *gpu, const struct kfdrt_grant *grant,
		  void **start)
{
	int error = 0;

	kfdrt_lock(&lock, LOCK_IPC);
	*start = kfdrt_allocation_reopen(grant->origin);
	if (!*start &&
	    !(error = kfdrt_alloc_import(gpu, KFDRT_MEMORY_DEVICE, grant->fd,
					 grant->offset, grant->size, start)))
		kfdrt_allocation_set_origin(*start, grant->origin);
	kfdrt_unlock(&lock);
	return error;
}

int kfdrt_ipc_open(kfdrt_device *device, const struct kfdrt_ipc_handle *handle,
		   uint32_t flags, void **pointer)
{
	KFDRT_KEEP_OPEN;
	const struct kfdrt_region *region;
	struct kfdrt_grant grant;
	void *start;
	int error = pointer ? kfdrt_check_handle(device, "device")
			    : kfdrt_fail_null("pointer");

	if (!error)
		error = kfdrt_check_flags(flags, KFDRT_IPC_OWN);
	if (!error)
		error = kfdrt_channel_ask(handle, KFDRT_MEMORY_DEVICE,
					  flags & KFDRT_IPC_OWN, &grant);
	if (error)
		return error;
	error = import(device->gpu, &grant, &start);
	kfdrt_close_fd(grant.fd);
	if (error)
		return error;
	/* An earlier open may have been for another GPU. */
	region = kfdrt_region_find((uintptr_t)start);
	error = region ? kfdrt_region_map(region, device->gpu) : 0;
	if (error)
		kfdrt_free(start);
	else
		*pointer = (char *)start + grant.inside;
	return error;
}
