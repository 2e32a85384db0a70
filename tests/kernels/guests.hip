/* Kernels that call on the host, or wait for their whole grid. */
#include <kfdrt/hip.h>

#define KERNEL extern "C" __global__ void

/* Where code object version 5 has these among the hidden arguments. */
enum : uint8_t {
	HIDDEN_PRINTF = 72,
	HIDDEN_HOSTCALL = 80,
	HIDDEN_GRID = 88,
	HIDDEN_HEAP = 96,
};

enum : uint8_t {
	SERVICE_PRINTF = 2,
	SERVICE_MEMORY = 3,
};

template <class T> static __device__ __forceinline__ T *hidden(int offset)
{
	return ((T *const *)__builtin_amdgcn_implicitarg_ptr())[offset / 8];
}

struct slot {
	uint64_t words[8];
};

struct header {
	uint64_t next, lanes;
	uint32_t service, control;
};

struct hostcalls {
	header *headers;
	slot (*payloads)[64];
	uint64_t *doorbell; /* kind, value, mailbox, event id */
	uint64_t free_stack, ready_stack, index_mask;
};

static __device__ uint32_t first_lane(uint32_t value)
{
	return __builtin_amdgcn_readfirstlane(value);
}

static __device__ bool replace(uint64_t *top, uint64_t old, uint64_t link)
{
	return __atomic_compare_exchange_n(top, &old, link, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static __device__ void push(hostcalls *all, uint64_t *top, uint64_t link)
{
	uint64_t old;

	do {
		old = __atomic_load_n(top, __ATOMIC_SEQ_CST);
		all->headers[link & all->index_mask].next = old;
	} while (!replace(top, old, link));
}

static __device__ void ring(hostcalls *all)
{
	uint32_t id = (uint32_t)all->doorbell[3];

	__atomic_store_n((uint64_t *)all->doorbell[2], id, __ATOMIC_SEQ_CST);
	__builtin_amdgcn_s_sendmsg(1, first_lane(id));
}

static __device__ __attribute__((noinline)) uint64_t hostcall(uint32_t service,
							      slot data)
{
	hostcalls *all = hidden<hostcalls>(HIDDEN_HOSTCALL);
	uint32_t lane = __builtin_amdgcn_mbcnt_hi(
		~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
	uint64_t lanes = __builtin_amdgcn_ballot_w64(true), link = 0;
	bool leads = lane == first_lane(lane);

	if (leads) {
		do
			link = __atomic_load_n(&all->free_stack,
					       __ATOMIC_SEQ_CST);
		while (!replace(&all->free_stack, link,
				all->headers[link & all->index_mask].next));
	}

	uint32_t index = first_lane((uint32_t)(link & all->index_mask));
	header *packet = &all->headers[index];

	all->payloads[index][lane] = data;
	if (leads) {
		*packet = { 0, lanes, service, 1 };
		push(all, &all->ready_stack, link);
		ring(all);
	}
	while (first_lane(__atomic_load_n(&packet->control, __ATOMIC_SEQ_CST)))
		__builtin_amdgcn_s_sleep(1);

	uint64_t answer = __atomic_load_n(all->payloads[index][lane].words,
					  __ATOMIC_SEQ_CST);

	if (leads)
		push(all, &all->free_stack, link + all->index_mask + 1);
	return answer;
}

extern "C" __device__ int printf(const char *format, ...);

#ifdef WITH_OCKL
extern "C" {
__device__ uint64_t __ockl_printf_begin(uint64_t);
__device__ uint64_t __ockl_fprintf_stderr_begin();
__device__ uint64_t __ockl_printf_append_args(uint64_t, uint32_t, uint64_t,
					      uint64_t, uint64_t, uint64_t,
					      uint64_t, uint64_t, uint64_t,
					      uint32_t);
__device__ void *__ockl_dm_alloc(uint64_t);
__device__ void __ockl_dm_dealloc(void *);
__device__ void __ockl_grid_sync();
__device__ void __ockl_multi_grid_sync();
__device__ uint64_t __ockl_multi_grid_thread_rank();
__device__ uint64_t __ockl_multi_grid_size();
}
#else
#include "ockl.h"
#endif

KERNEL greet(int *results, const char *name)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	results[i] = printf("%s %03d: %.1f\n", name, i, i / 2.0);
}

/* Send any words as a printf's message. */
KERNEL say(int *result, const uint64_t *words, uint32_t count, bool trap)
{
	uint64_t message = words[0] ? __ockl_fprintf_stderr_begin()
				    : __ockl_printf_begin(0);

	for (uint32_t i = 1; i < count; i++)
		message = __ockl_printf_append_args(message, 1, words[i], 0, 0,
						    0, 0, 0, 0, i == count - 1);
	*result = (int)message;
	if (trap)
		__builtin_trap();
}

KERNEL ask(uint32_t service, uint64_t first)
{
	hostcall(service, { { first } });
}

/* Hand the host a link of the kernel's choosing, and wait until it has it. */
KERNEL mislead(uint64_t link)
{
	hostcalls *all = hidden<hostcalls>(HIDDEN_HOSTCALL);

	__atomic_store_n(&all->ready_stack, link, __ATOMIC_SEQ_CST);
	ring(all);
	while (__atomic_load_n(&all->ready_stack, __ATOMIC_SEQ_CST))
		__builtin_amdgcn_s_sleep(1);
	hostcall(SERVICE_MEMORY, {});
}

KERNEL scribble(uint32_t used, uint32_t control)
{
	uint32_t *buffer = hidden<uint32_t>(HIDDEN_PRINTF);

	if (buffer) {
		buffer[0] = used;
		buffer[2] = control;
	}
}

KERNEL allocate(uint64_t **blocks, uint64_t size)
{
	uint64_t *block = (uint64_t *)__ockl_dm_alloc(size);

	blocks[threadIdx.x] = block;
	if (block)
		block[0] = block[size / 8 - 1] = threadIdx.x + 1;
}

/* Leave, in place of each block, the sum of its two ends. */
KERNEL deallocate(uint64_t **blocks, uint64_t size)
{
	uint64_t *block = blocks[threadIdx.x];

	blocks[threadIdx.x] = (uint64_t *)(block[0] + block[size / 8 - 1]);
	__ockl_dm_dealloc(block);
}

/* Each block takes its successor's value, which only works with a barrier. */
KERNEL rotate(int *values)
{
	extern __shared__ int kept[];

	if (!threadIdx.x)
		kept[0] = __atomic_load_n(&values[(blockIdx.x + 1) % gridDim.x],
					  __ATOMIC_SEQ_CST);
	__ockl_grid_sync();
	if (!threadIdx.x)
		values[blockIdx.x] = kept[0];
}

KERNEL rotate_grids(int *values)
{
	uint32_t rank = (uint32_t)__ockl_multi_grid_thread_rank();
	uint32_t next = (rank + 1) % (uint32_t)__ockl_multi_grid_size();
	int value = __atomic_load_n(&values[next], __ATOMIC_SEQ_CST);

	__ockl_multi_grid_sync();
	values[rank] = value;
}

KERNEL __launch_bounds__(128) bounded(int *out, unsigned char tag)
{
	__shared__ volatile int tile[1000];

	tile[threadIdx.x] = tag;
	out[threadIdx.x] = tile[threadIdx.x];
}

KERNEL count_threads(int *count)
{
	atomicAdd(count, 1);
}

static __device__ __attribute__((noinline)) int descend(int depth)
{
	volatile int frame[16];

	frame[depth % 16] = depth;
	return depth ? descend(depth - 1) + frame[depth % 16] : 0;
}

KERNEL recurse(int *value)
{
	*value = descend(*value);
}

__device__ int variable = 7;
