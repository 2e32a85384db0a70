/*
 * A program as users write it, built by `clang -x hip` without ROCm. It exits 0
 * if every kernel gives the right result on every GPU. Its device code also
 * serves the tests of modules.
 */
#include <kfdrt/hip.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) require((call) == hipSuccess, #call, __LINE__)

constexpr int block = 64;
constexpr int blocks = 3;
constexpr int count = block * blocks;
constexpr int table_size = 200;

__device__ int offset = 1000;
__constant__ int factors[2] = { 2, 3 };
__managed__ int visits = 5;

extern "C" __global__ void scale(int *out, char tag, const int *in, int factor)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	out[i] = in[i] * factor + tag + offset;
}

template <class T> __global__ void locate(T *out)
{
	int x = blockIdx.x * blockDim.x + threadIdx.x;
	int y = blockIdx.y * blockDim.y + threadIdx.y;
	int z = blockIdx.z * blockDim.z + threadIdx.z;

	out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] =
		x + 100 * y + 10000 * z;
}

__global__ void reverse(int *data)
{
	extern __shared__ int tile[];

	tile[threadIdx.x] = data[threadIdx.x] * factors[1];
	__syncthreads();
	data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

/* The table is volatile and indexed by data, so it lives in scratch. */
__global__ void look_up(int *data)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	volatile int table[table_size];

	for (int k = 0; k < table_size; k++)
		table[k] = k * i;
	data[i] = table[data[i]];
}

extern "C" __global__ void visit()
{
	atomicAdd(&visits, 1);
}

static void require(bool holds, const char *what, int line)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: %s: %s\n", line, what,
		kfdrt_hip_last_error());
	_exit(1);
}

static void count_up(int *data)
{
	for (int i = 0; i < count; i++)
		data[i] = i;
}

static void check_variables(int *data, int device)
{
	int value = 0;
	size_t size = 0;
	int *out;

	/* Each device has its own copy, with the initial value. */
	OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(offset), sizeof(value)));
	REQUIRE(value == 1000);
	OK(hipMemcpyToSymbol(HIP_SYMBOL(offset), &device, sizeof(device)));
	OK(hipGetSymbolSize(&size, HIP_SYMBOL(factors)));
	REQUIRE(size == sizeof(factors));
	REQUIRE(hipMemcpyToSymbol(HIP_SYMBOL(factors), &value, 4, 5) ==
		hipErrorInvalidValue);
	REQUIRE(hipGetSymbolSize(&size, &value) == hipErrorInvalidSymbol);
	REQUIRE(hipGetLastError() == hipErrorInvalidSymbol);

	count_up(data);
	OK(hipMalloc(&out, count * sizeof(int)));
	scale<<<blocks, block>>>(out, 7, data, 3);
	OK(hipGetLastError());
	OK(hipMemcpy(data, out, count * sizeof(int), hipMemcpyDeviceToHost));
	for (int i = 0; i < count; i++)
		REQUIRE(data[i] == 3 * i + 7 + device);
	OK(hipFree(out));
}

static void check_shapes(int *data)
{
	hipStream_t stream;

	OK(hipStreamCreate(&stream));
	hipLaunchKernelGGL(locate<int>, dim3(2, 3, 2), dim3(4, 2, 2), 0, stream,
			   data);
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < count; i++)
		REQUIRE(data[i] == i % 8 + i / 8 % 6 * 100 + i / 48 * 10000);

	count_up(data);
	reverse<<<1, count, count * sizeof(int), stream>>>(data);
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < count; i++)
		REQUIRE(data[i] == 3 * (count - 1 - i));
	OK(hipStreamDestroy(stream));

	reverse<<<0, 1>>>(data);
	REQUIRE(hipGetLastError() == hipErrorInvalidConfiguration);
	reverse<<<1, dim3(64, 32)>>>(data);
	REQUIRE(hipGetLastError() == hipErrorInvalidConfiguration);
	reverse<<<1, 1, 1 << 20>>>(data);
	REQUIRE(hipGetLastError() == hipErrorInvalidValue);
}

static void check_scratch(int *data)
{
	hipFuncAttributes attributes;

	OK(hipFuncGetAttributes(&attributes,
				reinterpret_cast<const void *>(look_up)));
	REQUIRE(attributes.localSizeBytes >= table_size * sizeof(int));
	count_up(data);
	look_up<<<blocks, block>>>(data);
	OK(hipDeviceSynchronize());
	for (int i = 0; i < count; i++)
		REQUIRE(data[i] == i * i);
}

static void check_managed(const int *address)
{
	int before = visits;

	visit<<<blocks, block>>>();
	OK(hipDeviceSynchronize());
	REQUIRE(visits == before + count && address == &visits);
}

/* The child has its own copy of the variable, and loads the code anew. */
static void check_fork(const int *address)
{
	int before = visits, status = -1;
	pid_t child = fork();

	if (!child) {
		REQUIRE(visits == before);
		check_managed(address);
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	REQUIRE(visits == before);
}

/* With an argument, it also forks. */
int main(int argc, char **)
{
	/* Both must work before the first HIP call. */
	const int *address = &visits;
	int devices = 0;

	REQUIRE(visits++ == 5);
	if (hipGetDeviceCount(&devices) == hipErrorNoDevice)
		return 2;

	for (int device = 0; device < devices; device++) {
		int *data;

		OK(hipSetDevice(device));
		OK(hipHostMalloc(&data, count * sizeof(int)));
		check_variables(data, device);
		check_shapes(data);
		check_scratch(data);
		check_managed(address);
	}

	if (argc > 1)
		check_fork(address);

	/* A reset unloads the code, and the next use loads it afresh. */
	int value = 0;

	OK(hipDeviceReset());
	OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(offset), sizeof(value)));
	REQUIRE(value == 1000);
	check_managed(address);
	REQUIRE(visits == 6 + (devices + 1) * count);
	return 0;
}
