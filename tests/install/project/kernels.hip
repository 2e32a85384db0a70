/*
 * A HIP program with kernels, as written for ROCm. It checks what <hip/...>
 * adds to <kfdrt/hip.h>, and prints "there and back" if all of that is right.
 */
#include <iostream>

#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <vector>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) require((call) == HIP_SUCCESS, #call, __LINE__)

constexpr int lanes = 64, section = 16;

struct lane_result {
	double picked;
	int up, down, crossed, any, all;
	unsigned long long ballot;
};

__device__ int counter;
__device__ int *pointer;

static void require(bool holds, const char *text, int line)
{
	if (!holds) {
		std::cerr << "line " << line << ": " << text << '\n';
		exit(1);
	}
}

__global__ void exchange(lane_result *results)
{
	int lane = hipThreadIdx_x;

	results[lane] = { __shfl(lane + 0.1, 19, section),
			  __shfl_up(lane, 3, section),
			  __shfl_down(lane, 3, section),
			  __shfl_xor(lane, section + 1, section),
			  __any(lane == 40) + 2 * __any(lane > lanes),
			  __all(lane != 40) + 2 * __all(lane < lanes),
			  __ballot(lane % 32 == 1) };
}

template <class T, int times> __global__ void subtract(T amount)
{
	HIP_DYNAMIC_SHARED(T, amounts)

	amounts[hipThreadIdx_x] = amount * times;
	__threadfence_block();
	atomicSub(&counter, amounts[hipThreadIdx_x]);
}

static void check_lanes()
{
	std::vector<lane_result> results(lanes);
	size_t size = lanes * sizeof(lane_result);
	lane_result *on_gpu;

	OK(hipMallocAsync(&on_gpu, size, 0));
	exchange<<<1, lanes>>>(on_gpu);
	OK(hipMemcpy(results.data(), on_gpu, size, hipMemcpyDeviceToHost));
	for (int lane = 0; lane < lanes; lane++) {
		int first = lane / section * section,
		    last = first + section - 1;
		int other = lane ^ (section + 1);
		const lane_result &found = results[lane];

		REQUIRE(found.picked == first + 3 + 0.1);
		REQUIRE(found.up == (lane - 3 < first ? lane : lane - 3));
		REQUIRE(found.down == (lane + 3 > last ? lane : lane + 3));
		REQUIRE(found.crossed == (other > last ? lane : other));
		REQUIRE(found.any == 1 && found.all == 2);
		REQUIRE(found.ballot == 0x200000002);
	}
	OK(hipFreeAsync(on_gpu, 0));
}

/* Each launch takes 2 * lanes from the counter. */
static void check_launches()
{
	auto kernel = subtract<int, 2>;
	int value = 1000, one = 1, blocks, threads;
	void *arguments[] = { &one };
	size_t shared = lanes * sizeof(int);

	OK(hipMemcpyToSymbol(counter, &value, sizeof(value)));
	hipLaunchKernelGGL(HIP_KERNEL_NAME(subtract<int, 2>), 1, lanes, shared,
			   0, 1);
	hipExtLaunchKernelGGL(kernel, 1, lanes, shared, 0, 0, 0, 0, 1.0);
	OK(hipLaunchCooperativeKernel(kernel, 1, lanes, arguments, shared, 0));
	OK(hipMemcpyFromSymbolAsync(&value, counter, sizeof(value), 0,
				    hipMemcpyDeviceToHost));
	OK(hipDeviceSynchronize());
	REQUIRE(value == 1000 - 3 * 2 * lanes);

	OK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel));
	OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel,
							threads, shared));
	REQUIRE(threads >= lanes && blocks >= 1);
}

/* A variable that is itself a pointer is named by its address, not its value.
 */
static void check_pointers()
{
	int *pinned, *pitched, *back = nullptr;
	void *direct, *by_macro;
	size_t size;

	OK(hipHostAlloc(&pinned, sizeof(int)));
	OK(hipMemcpyToSymbolAsync(pointer, &pinned, sizeof(pinned), 0,
				  hipMemcpyHostToDevice));
	OK(hipMemcpyFromSymbol(&back, pointer, sizeof(back)));
	OK(hipGetSymbolSize(&size, pointer));
	OK(hipGetSymbolAddress(&direct, pointer));
	OK(hipGetSymbolAddress(&by_macro, HIP_SYMBOL(pointer)));
	REQUIRE(back == pinned && size == sizeof(back) && direct == by_macro);
	OK(hipMallocPitch(&pitched, &size, 100, 2));
	REQUIRE(size >= 100);
	OK(hipFree(pitched));
	OK(hipHostFree(pinned));
}

int main()
{
	static_assert(HIP_VERSION_MAJOR == 7, "the version of the library");
	check_lanes();
	check_launches();
	check_pointers();
	std::cout << "there and back" << '\n';
}
