#include "hip/memory/pool.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/stream/capture.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>

static_assert(sizeof(hipMemPoolProps) == 88, "HIP's layout");
/* HIP's attributes are the native ones, counted from 1. */
static_assert(hipMemPoolAttrReleaseThreshold ==
			      KFDRT_MEMPOOL_RELEASE_THRESHOLD + 1 &&
		      hipMemPoolAttrUsedMemHigh == KFDRT_MEMPOOL_USED_PEAK + 1,
	      "the order");

static struct hip_table pools = HIP_TABLE("memory pool", 16);

/*
 * A device's default and current pools, kept separately for pinned and managed
 * memory. A handle that a destroy, a reset or a fork has made stale counts as
 * no pool.
 */
static struct choice {
	_Atomic(hipMemPool_t) by_default, chosen;
} choices[KFDRT_MAX_DEVICES][2];

static struct choice *choice_for(int device, hipMemAllocationType type)
{
	return &choices[device][type == hipMemAllocationTypeManaged];
}

hipError_t hip_pool_find(hipMemPool_t handle, struct hip_pool **pool)
{
	*pool = hip_handle_find(&pools, handle);
	return *pool ? hipSuccess
		     : hip_fail_handle(hipErrorInvalidValue, &pools, handle);
}

static hipError_t destroy(void *object)
{
	struct hip_pool *pool = object;

	kfdrt_mempool_destroy(pool->native);
	free(pool);
	return hipSuccess;
}

static hipError_t create(struct hip_device *device,
			 const hipMemPoolProps *properties,
			 hipMemPool_t *handle)
{
	struct hip_pool *pool = calloc(1, sizeof(*pool));
	hipError_t error;

	if (!pool)
		return hip_fail_memory();
	pool->device = device;
	pool->type = properties->allocType;
	pool->handle_types = properties->handleTypes;
	pool->access[device->index] = hipMemAccessFlagsProtReadWrite;
	error = hip_result(kfdrt_mempool_create(
		device->native, properties->maxSize,
		pool->handle_types ? KFDRT_ALLOC_SHAREABLE : 0, &pool->native));
	if (!error && !(*handle = hip_handle_add(&pools, pool, device->index)))
		error = hipErrorOutOfMemory;
	if (error)
		destroy(pool);
	return error;
}

void hip_pools_reset(int device)
{
	(void)hip_handle_sweep(&pools, device, destroy);
}

/* If two threads both create it, the later one drops its own. */
static hipError_t find_default(struct hip_device *device,
			       hipMemAllocationType type, hipMemPool_t *handle)
{
	struct choice *choice = choice_for(device->index, type);
	hipMemPool_t created;
	hipError_t error;

	*handle = choice->by_default;
	if (hip_handle_find(&pools, *handle))
		return hipSuccess;
	error = create(device, &(hipMemPoolProps){ .allocType = type },
		       &created);
	if (error)
		return error;
	if (!atomic_compare_exchange_strong(&choice->by_default, handle,
					    created))
		return hip_handle_destroy(&pools, created, destroy,
					  hipErrorInvalidValue);
	*handle = created;
	return hipSuccess;
}

static hipError_t find_current(struct hip_device *device,
			       hipMemAllocationType type, hipMemPool_t *handle)
{
	*handle = choice_for(device->index, type)->chosen;
	return hip_handle_find(&pools, *handle)
		       ? hipSuccess
		       : find_default(device, type, handle);
}

hipError_t hip_pool_current(struct hip_device *device, struct hip_pool **pool)
{
	hipMemPool_t handle;
	hipError_t error =
		find_current(device, hipMemAllocationTypePinned, &handle);

	return error ? error : hip_pool_find(handle, pool);
}

/*
 * Most of these calls report a device that does not exist as
 * hipErrorInvalidValue.
 */
static hipError_t check_location(const hipMemLocation *location)
{
	if (!location || location->type != hipMemLocationTypeDevice)
		return hip_invalid("a pool's location has to be a device");

	hipError_t error = hip_device_check(location->id);

	return error == hipErrorInvalidDevice
		       ? hip_invalid("%s", kfdrt_hip_last_error())
		       : error;
}

static hipError_t open_location(const hipMemLocation *location,
				hipMemAllocationType type,
				struct hip_device **device)
{
	hipError_t error = check_location(location);

	if (error)
		return error;
	if (type != hipMemAllocationTypePinned &&
	    type != hipMemAllocationTypeManaged)
		return hip_invalid("%d is no type of pool", type);
	return hip_device_open(location->id, device);
}

hipError_t hipMemPoolCreate(hipMemPool_t *handle,
			    const hipMemPoolProps *properties)
{
	struct hip_device *device;
	hipError_t error;

	if (!handle || !properties)
		return hip_invalid("handle or properties is null");
	error = open_location(&properties->location, properties->allocType,
			      &device);
	if (!error)
		error = hip_capture_forbid("creating a pool");
	return error ? error : create(device, properties, handle);
}

hipError_t hipMemPoolDestroy(hipMemPool_t handle)
{
	struct hip_pool *pool;
	hipError_t error = hip_pool_find(handle, &pool);

	if (!error)
		error = hip_capture_forbid("destroying a pool");
	if (error)
		return error;
	if (handle == choice_for(pool->device->index, pool->type)->by_default)
		return hip_invalid("a default pool cannot be destroyed");
	return hip_handle_destroy(&pools, handle, destroy,
				  hipErrorInvalidValue);
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *handle, int index)
{
	struct hip_device *device;
	hipError_t error = handle ? hip_device_open(index, &device)
				  : hip_fail_null(handle);

	return error ? error
		     : find_default(device, hipMemAllocationTypePinned, handle);
}

hipError_t hipMemGetMemPool(hipMemPool_t *handle, hipMemLocation *location,
			    hipMemAllocationType type)
{
	struct hip_device *device;
	hipError_t error = handle ? open_location(location, type, &device)
				  : hip_fail_null(handle);

	return error ? error : find_current(device, type, handle);
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *handle, int index)
{
	return hipMemGetMemPool(
		handle, &(hipMemLocation){ hipMemLocationTypeDevice, index },
		hipMemAllocationTypePinned);
}

/* A pool of another device fails with @elsewhere. */
static hipError_t choose(const hipMemLocation *location,
			 hipMemAllocationType type, hipMemPool_t handle,
			 hipError_t elsewhere)
{
	struct hip_device *device;
	struct hip_pool *pool;
	hipError_t error = hip_capture_forbid("choosing a pool");

	if (!error)
		error = open_location(location, type, &device);
	if (!error)
		error = hip_pool_find(handle, &pool);
	if (error)
		return error;
	if (pool->device != device)
		return hip_fail(elsewhere, "the pool belongs to device %d",
				pool->device->index);
	if (pool->type != type)
		return hip_invalid("the pool is of type %d", pool->type);
	choice_for(device->index, type)->chosen = handle;
	return hipSuccess;
}

hipError_t hipMemSetMemPool(hipMemLocation *location, hipMemAllocationType type,
			    hipMemPool_t handle)
{
	return choose(location, type, handle, hipErrorInvalidValue);
}

hipError_t hipDeviceSetMemPool(int index, hipMemPool_t handle)
{
	return choose(&(hipMemLocation){ hipMemLocationTypeDevice, index },
		      hipMemAllocationTypePinned, handle,
		      hipErrorInvalidDevice);
}

hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t keep_bytes)
{
	struct hip_pool *pool;
	hipError_t error = hip_pool_find(handle, &pool);

	return error ? error
		     : hip_result(kfdrt_mempool_trim(pool->native, keep_bytes));
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
				  void *value)
{
	struct hip_pool *pool;
	uint64_t number;
	hipError_t error =
		value ? hip_pool_find(handle, &pool) : hip_fail_null(value);

	if (!error)
		error = hip_result(kfdrt_mempool_get(pool->native,
						     attribute - 1, &number));
	if (error)
		return error;
	if (attribute < hipMemPoolAttrReleaseThreshold)
		*(int *)value = (int)number;
	else
		*(uint64_t *)value = number;
	return hipSuccess;
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute,
				  void *value)
{
	bool wide = attribute >= hipMemPoolAttrReleaseThreshold &&
		    attribute <= hipMemPoolAttrUsedMemHigh;
	struct hip_pool *pool;
	hipError_t error =
		value ? hip_pool_find(handle, &pool) : hip_fail_null(value);

	if (error)
		return error;
	return hip_result(kfdrt_mempool_set(pool->native, attribute - 1,
					    wide ? *(uint64_t *)value
						 : *(int *)value != 0));
}

static hipError_t check_access(const hipMemAccessDesc *access)
{
	if (access->location.type != hipMemLocationTypeDevice)
		return hip_invalid("only a device can be given access");
	if (access->flags == hipMemAccessFlagsProtNone)
		return hip_fail(hipErrorInvalidDevice,
				"access to a pool cannot be withdrawn");
	if ((unsigned int)access->flags > hipMemAccessFlagsProtReadWrite)
		return hip_invalid("%d is no kind of access", access->flags);
	return hip_device_check(access->location.id);
}

/* As in HIP, access for reading allows writes too. */
static hipError_t grant(struct hip_pool *pool, const hipMemAccessDesc *access)
{
	struct hip_device *device;
	hipError_t error = hip_device_open(access->location.id, &device);

	if (error || device == pool->device)
		return error;

	int result = kfdrt_mempool_enable_peer(pool->native, device->native);

	if (result == -ENOTSUP)
		return hip_fail_as(hipErrorInvalidDevice);
	if (!result)
		pool->access[device->index] = access->flags;
	return hip_result(result);
}

hipError_t hipMemPoolSetAccess(hipMemPool_t handle,
			       const hipMemAccessDesc *list, size_t count)
{
	struct hip_pool *pool;
	int devices;
	hipError_t error =
		list ? hip_pool_find(handle, &pool) : hip_fail_null(list);

	if (!error)
		error = hipGetDeviceCount(&devices);
	if (!error && count > (size_t)devices)
		error = hip_fail(hipErrorInvalidDevice,
				 "%zu entries are more than there are devices",
				 count);
	for (size_t i = 0; i < count && !error; i++)
		error = check_access(&list[i]);
	for (size_t i = 0; i < count && !error; i++)
		error = grant(pool, &list[i]);
	return error;
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t handle,
			       hipMemLocation *location)
{
	struct hip_pool *pool;
	hipError_t error =
		flags ? hip_pool_find(handle, &pool) : hip_fail_null(flags);

	if (!error)
		error = check_location(location);
	if (!error)
		*flags = pool->access[location->id];
	return error;
}
