/*
 * Sharing pools between processes. Each allocation travels by itself, as an IPC
 * handle, so a pool's descriptor only says which GPUs have access.
 */
#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/memory/alloc.h"
#include "hip/memory/pool.h"

#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAGIC "kfdrt pool 1"

static_assert(sizeof(hipMemPoolPtrExportData) ==
		      sizeof(struct kfdrt_ipc_handle),
	      "one holds the other");

/* What the descriptor holds. GPUs go by KFD's ids, which are never 0, as each
 * process may number them in its own way. */
struct description {
	char magic[16];
	uint32_t owner;
	struct {
		uint32_t gpu, flags;
	} access[KFDRT_MAX_DEVICES];
};

static hipError_t describe(const struct hip_pool *pool,
			   struct description *description)
{
	*description = (struct description){ .magic = MAGIC };
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		struct kfdrt_device_info info;

		if (!pool->access[i])
			continue;

		hipError_t error = hip_device_describe(i, &info);

		if (error)
			return error;
		description->access[i].gpu = info.gpu_id;
		description->access[i].flags = pool->access[i];
	}
	description->owner = description->access[pool->device->index].gpu;
	return hipSuccess;
}

static hipError_t write_description(const struct description *description,
				    int *result)
{
	int cancel_state = hip_cancel_disable();
	int fd = memfd_create("kfdrt pool", MFD_CLOEXEC);
	hipError_t error = hipSuccess;

	if (fd >= 0 && pwrite(fd, description, sizeof(*description), 0) ==
			       sizeof(*description))
		*result = fd;
	else
		error = hip_fail(hipErrorOutOfMemory,
				 "cannot make a descriptor for the pool: %m");
	if (error && fd >= 0)
		close(fd);
	hip_cancel_restore(cancel_state);
	return error;
}

hipError_t hipMemPoolExportToShareableHandle(void *shared, hipMemPool_t handle,
					     hipMemAllocationHandleType type,
					     unsigned int flags)
{
	struct description description;
	struct hip_pool *pool;
	hipError_t error;

	if (!shared || flags)
		return hip_invalid(
			"the place for the descriptor is null, or flags are not 0");
	error = hip_pool_find(handle, &pool);
	if (!error && (type != hipMemHandleTypePosixFileDescriptor ||
		       !(pool->handle_types & type)))
		error = hip_invalid(
			"a pool is exported only with hipMemHandleTypePosixFileDescriptor, and has to be created with that");
	if (!error)
		error = describe(pool, &description);
	return error ? error : write_description(&description, shared);
}

/* The index of the visible GPU that has this id, or -1. */
static int index_of(uint32_t gpu)
{
	struct kfdrt_device_info info;
	int count = 0;

	if (gpu)
		(void)kfdrt_device_count(&count);
	for (int i = 0; i < count; i++)
		if (!kfdrt_device_info(i, &info, sizeof(info)) &&
		    info.gpu_id == gpu)
			return i;
	return -1;
}

static hipError_t create_described(const struct description *description,
				   hipMemPool_t *handle)
{
	int owner = index_of(description->owner);
	hipMemPoolProps properties = {
		.allocType = hipMemAllocationTypePinned,
		.location = { hipMemLocationTypeDevice,
			      owner < 0 ? hip_thread.device : owner },
	};
	hipError_t error = hipMemPoolCreate(handle, &properties);

	for (int i = 0; i < KFDRT_MAX_DEVICES && !error; i++) {
		hipMemAccessDesc access = {
			{ hipMemLocationTypeDevice,
			  index_of(description->access[i].gpu) },
			description->access[i].flags
		};

		if (access.location.id >= 0 &&
		    (error = hipMemPoolSetAccess(*handle, &access, 1)))
			(void)hipMemPoolDestroy(*handle);
	}
	return error;
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *handle,
					       void *shared,
					       hipMemAllocationHandleType type,
					       unsigned int flags)
{
	struct description description;
	int fd = (int)(intptr_t)shared;

	if (!handle || !shared || flags ||
	    type != hipMemHandleTypePosixFileDescriptor)
		return hip_invalid(
			"a pool is imported from a descriptor, with no flags");
	if (pread(fd, &description, sizeof(description), 0) !=
		    sizeof(description) ||
	    memcmp(description.magic, MAGIC, sizeof(MAGIC)) != 0)
		return hip_invalid(
			"descriptor %d is not that of a pool which kfdrt has exported",
			fd);
	return create_described(&description, handle);
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *data, void *pointer)
{
	if (!data || !pointer)
		return hip_invalid("data or pointer is null");
	return hip_result(
		kfdrt_ipc_export(pointer, (struct kfdrt_ipc_handle *)data));
}

/*
 * Map the memory on each peer that has access. Opening it for the peer does so,
 * and the mapping outlasts the free that balances the open.
 */
static int open_for_peers(const struct hip_pool *pool,
			  const struct kfdrt_ipc_handle *shared)
{
	int result = 0;

	for (int i = 0; i < KFDRT_MAX_DEVICES && !result; i++) {
		void *again;

		if (!pool->access[i] || i == pool->device->index)
			continue;
		result = kfdrt_ipc_open(hip_device_if_open(i)->native, shared,
					KFDRT_IPC_OWN, &again);
		if (!result)
			result = kfdrt_free(again);
	}
	return result;
}

hipError_t hipMemPoolImportPointer(void **pointer, hipMemPool_t handle,
				   hipMemPoolPtrExportData *data)
{
	const struct kfdrt_ipc_handle *shared = (void *)data;
	struct hip_pool *pool;
	void *memory;
	hipError_t error = pointer && data
				   ? hip_pool_find(handle, &pool)
				   : hip_invalid("pointer or data is null");

	if (error)
		return error;
	if (kfdrt_ipc_open(pool->device->native, shared, KFDRT_IPC_OWN,
			   &memory))
		return hip_fail_as(hipErrorInvalidValue);
	error = hip_result(open_for_peers(pool, shared));
	if (!error)
		error = hip_tag_import(memory);
	if (error)
		kfdrt_free(memory);
	else
		*pointer = memory;
	return error;
}
