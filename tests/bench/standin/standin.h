/* What the stand-in's programs share. Any error or wrong byte ends the
 * program. */
#ifndef KFDRT_STANDIN_H
#define KFDRT_STANDIN_H

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#define CHECK(call) check(call, #call)

static const int RUNS = 51;
static const int WARMING_RUNS = 3;
static const int POISON = 0xa5;

static inline void check(cudaError_t error, const char *call)
{
	if (error == cudaSuccess)
		return;
	fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
	exit(EXIT_FAILURE);
}

static inline void print_heading(int runs = RUNS)
{
	cudaDeviceProp gpu;

	CHECK(cudaGetDeviceProperties(&gpu, 0));
	printf("Stand-in: %s, CUDA %d. Microseconds, medians of %d.\n",
	       gpu.name, CUDART_VERSION, runs);
}

struct device_buffer {
	char *bytes;

	explicit device_buffer(size_t size, const void *content = nullptr)
	{
		CHECK(cudaMalloc(&bytes, size));
		if (content)
			CHECK(cudaMemcpy(bytes, content, size,
					 cudaMemcpyDefault));
	}
	device_buffer(const device_buffer &) = delete;
	~device_buffer()
	{
		CHECK(cudaFree(bytes));
	}
};

/* Host memory that the GPU reaches at the same address. */
struct pinned_buffer {
	char *bytes;

	explicit pinned_buffer(size_t size, const void *content = nullptr)
	{
		CHECK(cudaMallocHost(&bytes, size));
		if (content)
			memcpy(bytes, content, size);
	}
	pinned_buffer(const pinned_buffer &) = delete;
	~pinned_buffer()
	{
		CHECK(cudaFreeHost(bytes));
	}
};

static inline std::vector<char> random_bytes(size_t size, uint64_t seed = 1)
{
	std::vector<char> bytes(size);
	std::mt19937_64 random(seed);

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = random();

		memcpy(&bytes[at], &word, std::min(sizeof(word), size - at));
	}
	return bytes;
}

typedef std::function<void(void)> work;

static inline double now_us(void)
{
	return std::chrono::duration<double, std::micro>(
		       std::chrono::steady_clock::now().time_since_epoch())
		.count();
}

static inline double median(std::vector<double> values)
{
	std::sort(values.begin(), values.end());
	return values[values.size() / 2];
}

/* Median microseconds that @run takes. It does its own waiting. */
static inline double median_time(const work &run, int runs = RUNS)
{
	std::vector<double> times;

	for (int i = -WARMING_RUNS; i < runs; i++) {
		double start = now_us();

		run();

		double took = now_us() - start;

		if (i >= 0)
			times.push_back(took);
	}
	return median(times);
}

/* Median microseconds from calling @run to seeing the default stream done. */
static inline double measure(const work &run, int runs = RUNS)
{
	return median_time(
		[&] {
			run();
			CHECK(cudaStreamSynchronize(0));
		},
		runs);
}

/* @memory is device or pinned memory, here and below. */
static inline void verify(const char *name, const void *memory,
			  const std::vector<char> &expected)
{
	std::vector<char> got(expected.size());

	CHECK(cudaMemcpy(got.data(), memory, got.size(), cudaMemcpyDefault));
	if (got == expected)
		return;
	fprintf(stderr, "%s: wrong bytes\n", name);
	exit(EXIT_FAILURE);
}

/* Fill @dst with POISON, measure @run, and check what @dst has come to hold. */
static inline double measure_verified(const char *name, void *dst,
				      const std::vector<char> &expected,
				      const work &run, int runs = RUNS)
{
	CHECK(cudaMemset(dst, POISON, expected.size()));
	CHECK(cudaStreamSynchronize(0));

	double time = measure(run, runs);

	verify(name, dst, expected);
	return time;
}

#endif
