/* How many blocks of a kernel run at once. */
#include "hip/module/attribute.h"
#include "hip/module/launch.h"

#define WAVE_THREADS 64
#define UNIT_THREADS 2048

static hipError_t find(const void *handle, unsigned int flags,
		       struct hip_function **function)
{
	if (flags > hipOccupancyDisableCachingOverride)
		return hip_invalid("flags %#x are unknown", flags);
	return hip_function_get(handle, hipErrorInvalidValue, function);
}

static hipError_t count_blocks(int *blocks, const struct hip_function *function,
			       int block_size, size_t shared_bytes)
{
	if (!blocks)
		return hip_invalid("the place for the result is null");
	if (block_size <= 0)
		return hip_invalid("a block cannot have %d threads",
				   block_size);
	return hip_result(kfdrt_kernel_occupancy(function->kernel, block_size,
						 shared_bytes,
						 (uint32_t *)blocks));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *blocks, hipFunction_t handle, int block_size, size_t shared_bytes,
	unsigned int flags)
{
	struct hip_function *function;
	hipError_t error = find(handle, flags, &function);

	return error ? error
		     : count_blocks(blocks, function, block_size, shared_bytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
	int *blocks, hipFunction_t function, int block_size,
	size_t shared_bytes)
{
	return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
		blocks, function, block_size, shared_bytes, 0);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *blocks, const void *stub, int block_size, size_t shared_bytes,
	unsigned int flags)
{
	hipFunction_t function;
	hipError_t error = blocks ? hipGetFuncBySymbol(&function, stub)
				  : hip_fail_null(blocks);

	if (error)
		return error;
	return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
		blocks, function, block_size, shared_bytes, flags);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
							const void *stub,
							int block_size,
							size_t shared_bytes)
{
	return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
		blocks, stub, block_size, shared_bytes, 0);
}

/* The largest block that fits, in whole waves. Unlike HIP's, it also keeps to
 * the kernel's launch bounds, and so can be launched. */
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
	int *grid_size, int *block_size, hipFunction_t handle,
	size_t shared_bytes, int limit, unsigned int flags)
{
	struct hip_function *function;
	hipError_t error =
		grid_size && block_size
			? find(handle, flags, &function)
			: hip_invalid("a place for a result is null");
	int size, blocks = 0;

	if (error)
		return error;
	size = (int)function->info.max_group_size;
	if (limit > 0 && limit <= (size & -WAVE_THREADS))
		size = (limit + WAVE_THREADS - 1) & -WAVE_THREADS;
	while (!(error = count_blocks(&blocks, function, size, 0)) && !blocks &&
	       size > WAVE_THREADS)
		size -= WAVE_THREADS;
	if (!error)
		error = count_blocks(&blocks, function, size, shared_bytes);
	if (error)
		return error;
	*block_size = size;
	*grid_size = blocks * function->units;
	return hipSuccess;
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size,
						   int *block_size,
						   hipFunction_t function,
						   size_t shared_bytes,
						   int limit)
{
	return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
		grid_size, block_size, function, shared_bytes, limit, 0);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
					     const void *stub,
					     size_t shared_bytes, int limit)
{
	hipFunction_t function;
	hipError_t error = hipGetFuncBySymbol(&function, stub);

	return error ? error
		     : hipModuleOccupancyMaxPotentialBlockSize(
			       grid_size, block_size, function, shared_bytes,
			       limit);
}

hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes,
						    const void *stub,
						    int blocks, int block_size)
{
	struct hip_function *function;
	hipError_t error;
	int room;

	if (!shared_bytes)
		return hip_fail_null(shared_bytes);
	if (blocks <= 0 || block_size <= 0 || block_size > UNIT_THREADS)
		return hip_invalid("there cannot be %d blocks of %d threads",
				   blocks, block_size);
	error = hip_function_of_stub(stub, &function);
	if (error)
		return error;
	if (blocks > UNIT_THREADS / block_size)
		blocks = UNIT_THREADS / block_size;
	room = function->unit_lds / blocks - (int)function->info.lds_bytes;
	if (room > function->max_shared_bytes)
		room = function->max_shared_bytes;
	*shared_bytes = room > 0 ? room & -HIP_LDS_STEP : 0;
	return hipSuccess;
}

/* On gfx942 a cluster is one block. Give how many of those run at once. */
static hipError_t count_clusters(int *clusters, const void *stub,
				 const hipLaunchConfig_t *config)
{
	struct hip_function *function;
	hipError_t error = config ? hip_function_of_stub(stub, &function)
				  : hip_fail_null(config);
	uint64_t threads;

	if (error)
		return error;
	threads = (uint64_t)config->blockDim.x * config->blockDim.y;
	if (threads > HIP_MAX_BLOCK ||
	    (threads *= config->blockDim.z) > HIP_MAX_BLOCK)
		return hip_invalid("a block has at most %d threads",
				   HIP_MAX_BLOCK);
	error = count_blocks(clusters, function, (int)threads,
			     config->dynamicSmemBytes);
	if (!error)
		*clusters *= function->units;
	return error;
}

hipError_t hipOccupancyMaxActiveClusters(int *clusters, const void *stub,
					 const hipLaunchConfig_t *config)
{
	hipError_t error = count_clusters(clusters, stub, config);
	bool single = false;

	for (unsigned int i = 0;
	     !error && config->attrs && i < config->numAttrs; i++) {
		const hipLaunchAttributeValue *value = &config->attrs[i].val;

		if (config->attrs[i].id == hipLaunchAttributeClusterDimension)
			single = value->clusterDim.x == 1 &&
				 value->clusterDim.y == 1 &&
				 value->clusterDim.z == 1;
	}
	if (error || single)
		return error;
	*clusters = 0;
	return hip_fail(hipErrorInvalidClusterSize,
			"on gfx942 a cluster has to be given as one block");
}

hipError_t hipOccupancyMaxPotentialClusterSize(int *size, const void *stub,
					       const hipLaunchConfig_t *config)
{
	hipError_t error = count_clusters(size, stub, config);

	if (!error)
		*size = *size > 0;
	return error;
}
