/*
 * The kernels' side of hostcalls, the heap and grid barriers, for builds
 * without ROCm's device libraries. It is as small as the protocols allow. `make
 * check-peers` runs the same tests with the real libraries instead.
 */
#ifndef KFDRT_TESTS_OCKL_H
#define KFDRT_TESTS_OCKL_H

#define OCKL extern "C" __device__ __attribute__((used))

struct grid_info {
	uint32_t *grids_arrived;
	uint32_t index, count;
	uint64_t items_before, all_items;
	uint32_t groups_arrived[2], groups;
};

OCKL uint64_t __ockl_devmem_request(uint64_t address, uint64_t size)
{
	return hostcall(SERVICE_MEMORY, { { address, size } });
}

static __device__ uint64_t piece(uint64_t descriptor, uint32_t words, bool last,
				 slot data)
{
	data.words[0] = (descriptor & ~0xe2ULL) | words << 5 | last << 1;
	return hostcall(SERVICE_PRINTF, data);
}

OCKL uint64_t __ockl_printf_begin(uint64_t)
{
	return piece(1, 1, false, { { 0, 0 } });
}

OCKL uint64_t __ockl_fprintf_stderr_begin()
{
	return piece(1, 1, false, { { 0, 1 } });
}

OCKL uint64_t __ockl_printf_append_args(uint64_t descriptor, uint32_t count,
					uint64_t a, uint64_t b, uint64_t c,
					uint64_t d, uint64_t e, uint64_t f,
					uint64_t g, uint32_t last)
{
	return piece(descriptor, count, last, { { 0, a, b, c, d, e, f, g } });
}

OCKL uint64_t __ockl_printf_append_string_n(uint64_t descriptor,
					    const char *text, uint64_t size,
					    uint32_t last)
{
	for (uint64_t at = 0; at < size; at += 8) {
		uint64_t word = 0;

		for (uint64_t i = 0; i < 8 && at + i < size; i++)
			word |= (uint64_t)(uint8_t)text[at + i] << 8 * i;
		descriptor = piece(descriptor, 1, last && at + 8 >= size,
				   { { 0, word } });
	}
	return descriptor;
}

OCKL __attribute__((address_space(1))) char *__printf_alloc(uint32_t size)
{
	uint32_t *buffer = hidden<uint32_t>(HIDDEN_PRINTF);

	return (__attribute__((address_space(1))) char *)(buffer + 2) +
	       atomicAdd(buffer, size);
}

/* Small blocks come from the first slabs, and are never used again. */
OCKL void *__ockl_dm_alloc(uint64_t size)
{
	uint64_t *slabs = hidden<uint64_t>(HIDDEN_HEAP) + 108544 / 8;

	if (size > 3072)
		return (void *)__ockl_devmem_request(0, size);

	uint64_t block = atomicAdd(slabs, 4096);

	return block < slabs[1] ? (void *)(block + 16) : nullptr;
}

OCKL void __ockl_dm_dealloc(void *block)
{
	if (block && (uint64_t)block % 4096 == 0)
		__ockl_devmem_request((uint64_t)block, 0);
}

/* Arrivals count below @round. The last one carries into the bits above. */
static __device__ void arrive(uint32_t *counter, uint32_t members,
			      uint32_t round)
{
	uint32_t before = __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);

	if (before % round == members - 1)
		__atomic_fetch_add(counter, round - members, __ATOMIC_SEQ_CST);
	while ((__atomic_load_n(counter, __ATOMIC_SEQ_CST) ^ before) < round)
		__builtin_amdgcn_s_sleep(1);
}

OCKL void __ockl_grid_sync()
{
	grid_info *info = hidden<grid_info>(HIDDEN_GRID);

	__threadfence_system();
	__syncthreads();
	if (!threadIdx.x)
		arrive(info->groups_arrived, info->groups, 1 << 16);
	__syncthreads();
}

OCKL void __ockl_multi_grid_sync()
{
	grid_info *info = hidden<grid_info>(HIDDEN_GRID);

	__ockl_grid_sync();
	if (!threadIdx.x && !blockIdx.x)
		arrive(info->grids_arrived, info->count, 1 << 8);
	__ockl_grid_sync();
}

OCKL uint64_t __ockl_multi_grid_thread_rank()
{
	return hidden<grid_info>(HIDDEN_GRID)->items_before +
	       blockIdx.x * blockDim.x + threadIdx.x;
}

OCKL uint64_t __ockl_multi_grid_size()
{
	return hidden<grid_info>(HIDDEN_GRID)->all_items;
}

#endif
