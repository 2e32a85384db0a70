/*
 * Times block copies, from the call to the end of the wait, on an NVIDIA GPU.
 * That is a stand-in: it compares algorithms on real memory and says nothing of
 * gfx942. Exits with failure if any byte is wrong or any goal is missed.
 *
 * Links: src/kernels/blocks.c
 */
#include "standin.h"

#include <numeric>

extern "C" {
#include "kernels/blocks.h"
#include "kernels/layout.h"
}

#include "../../../shaders/blocks.c"

enum direction {
	WITHIN,
	TO_DEVICE,
	TO_HOST,
	DIRECTIONS
};

static const char *const DIRECTION_NAMES[] = { "within", "to device",
					       "to host" };

struct shape {
	uint32_t layers, count, size;
	/* Per cent of a contiguous copy's speed that a bare kernel has reached
	 * on an H200, with lists on the host and on the device. */
	double reference[DIRECTIONS][2];
};

static const shape SHAPES[] = {
	{ 1, 1 << 20, 64, { { 3.8, 65 }, { 48, 78 }, { 47, 83 } } },
	{ 64, 16384, 64, { { 67, 91 }, { 78, 77 }, { 82, 83 } } },
	{ 64, 4096, 256, { { 85, 100 }, { 94, 96 }, { 97, 96 } } },
	{ 64, 64, 4096, { { 85, 97 }, { 102, 102 }, { 95, 97 } } },
	{ 64, 256, 32768, { { 98, 99 }, { 96, 96 }, { 97, 97 } } },
};

/* The goal is this much of the reference, or of the bare kernel's time in this
 * run if that is longer: hosts differ in what their PCIe gives a kernel. */
static const double MARGIN = 1.05;

/*
 * The bare kernel, for comparison in the same run. It checks no number, needs
 * powers of two, and finds its layers on the device already.
 */
__global__ void bare(const kfdrt_blit_layer *layers, const uint32_t *dsts,
		     const uint32_t *srcs, uint32_t count_bits,
		     uint32_t unit_bits)
{
	uint4 data[KFDRT_LANE_UNITS], *to[KFDRT_LANE_UNITS];

	FOR_EACH_UNIT(k)
	{
		uint32_t unit =
			(blockIdx.x * KFDRT_LANE_UNITS + k) * KFDRT_GROUP_SIZE +
			threadIdx.x;
		uint32_t x = unit & ((1 << unit_bits) - 1);
		uint32_t place = unit >> unit_bits & ((1 << count_bits) - 1);
		const kfdrt_blit_layer *layer =
			&layers[unit >> unit_bits >> count_bits];

		to[k] = (uint4 *)layer->dst + (dsts[place] << unit_bits) + x;
		data[k] = ((uint4 *)layer->src)[(srcs[place] << unit_bits) + x];
	}
	FOR_EACH_UNIT(k)
	*to[k] = data[k];
}

/*
 * On gfx942 the CPU writes a table straight into device memory. Here it can do
 * that only through a kernel's parameters, so a small table travels with those.
 */
static const size_t LARGEST_PARCEL = 3072;

template <size_t SIZE> struct parcel {
	alignas(KFDRT_UNIT) char bytes[SIZE];
};

template <size_t SIZE>
__global__ void with_table(kfdrt_blit_blocks_args args,
			   const __grid_constant__ parcel<SIZE> table)
{
	args.table = (uint64_t)table.bytes;
	copy_blocks(&args);
}

template <size_t SIZE>
static bool launch_with_table(const kfdrt_blit &blit, const char *table,
			      size_t size)
{
	if (size > SIZE)
		return false;
	with_table<<<blit.grid / blit.workgroup, blit.workgroup>>>(
		blit.args.blocks, *(const parcel<SIZE> *)table);
	return true;
}

static std::vector<uint32_t> shuffled(uint32_t count, uint64_t seed)
{
	std::vector<uint32_t> list(count);

	std::iota(list.begin(), list.end(), 0);
	std::shuffle(list.begin(), list.end(), std::mt19937_64(seed));
	return list;
}

struct trial {
	const shape &form;
	size_t list_bytes, layer_bytes, table_bytes;
	std::vector<uint32_t> dsts, srcs;
	std::vector<kfdrt_blit_layer> layers;
	device_buffer device_dsts, device_srcs, device_layers;
	device_buffer device_table, report;
	pinned_buffer table, bare_lists;

	explicit trial(const shape &s)
	    : form(s), list_bytes(s.count * sizeof(uint32_t)),
	      layer_bytes(s.layers * sizeof(kfdrt_blit_layer)),
	      table_bytes(layer_bytes + 2 * list_bytes),
	      dsts(shuffled(s.count, 1)), srcs(shuffled(s.count, 2)),
	      layers(s.layers), device_dsts(list_bytes, dsts.data()),
	      device_srcs(list_bytes, srcs.data()), device_layers(layer_bytes),
	      device_table(table_bytes), report(sizeof(uint64_t)),
	      table(std::max(table_bytes, LARGEST_PARCEL)),
	      bare_lists(2 * list_bytes)
	{
	}

	size_t offset(size_t layer, size_t number) const
	{
		return (layer * form.count + number) * form.size;
	}

	std::vector<char> model(const std::vector<char> &source) const
	{
		std::vector<char> result(source.size());

		for (size_t layer = 0; layer < form.layers; layer++)
			for (size_t i = 0; i < form.count; i++)
				memcpy(&result[offset(layer, dsts[i])],
				       &source[offset(layer, srcs[i])],
				       form.size);
		return result;
	}

	void aim(char *dst, char *src)
	{
		for (size_t i = 0; i < form.layers; i++)
			layers[i] = { (uint64_t)dst + offset(i, 0),
				      (uint64_t)src + offset(i, 0), form.size,
				      form.size };
		CHECK(cudaMemcpy(device_layers.bytes, layers.data(),
				 layer_bytes, cudaMemcpyDefault));
	}

	void add_list(kfdrt_blit_list *list, const std::vector<uint32_t> &from,
		      size_t *size)
	{
		if (kfdrt_blocks_copy_list(table.bytes + *size, from.data(),
					   form.count, sizeof(uint32_t),
					   list->limit) != form.count)
			exit(EXIT_FAILURE);
		list->address = *size;
		*size += list_bytes;
	}

	/* All that the library does for a call, but for its address map. */
	void call(bool host_lists)
	{
		uint64_t dst_bits = 0;
		size_t size = layer_bytes;
		kfdrt_blit blit;
		kfdrt_blit_blocks_args *args = &blit.args.blocks;

		*args = { (uint64_t)device_table.bytes,
			  { (uint64_t)device_dsts.bytes, form.count },
			  { (uint64_t)device_srcs.bytes, form.count },
			  (uint64_t)report.bytes,
			  form.size,
			  form.count };
		for (size_t i = 0; i < form.layers; i++) {
			((kfdrt_blit_layer *)table.bytes)[i] = layers[i];
			dst_bits |= layers[i].dst | layers[i].dst_stride;
		}
		if (host_lists) {
			add_list(&args->dst, dsts, &size);
			add_list(&args->src, srcs, &size);
			args->flags = KFDRT_BLOCKS_DST_IN_TABLE |
				      KFDRT_BLOCKS_SRC_IN_TABLE;
		}
		kfdrt_blit_blocks(&blit, form.layers, dst_bits);
		if (launch_with_table<256>(blit, table.bytes, size) ||
		    launch_with_table<2048>(blit, table.bytes, size) ||
		    launch_with_table<LARGEST_PARCEL>(blit, table.bytes, size))
			return;
		CHECK(cudaMemcpyAsync(device_table.bytes, table.bytes, size,
				      cudaMemcpyHostToDevice));
		kfdrt_blocks<<<blit.grid / blit.workgroup, blit.workgroup>>>(
			*args);
	}

	void call_bare(bool host_lists)
	{
		char *lists[] = { device_dsts.bytes, device_srcs.bytes };
		size_t units = offset(form.layers, 0) / KFDRT_UNIT;

		if (host_lists) {
			lists[0] = device_table.bytes + layer_bytes;
			lists[1] = lists[0] + list_bytes;
			memcpy(bare_lists.bytes, dsts.data(), list_bytes);
			memcpy(bare_lists.bytes + list_bytes, srcs.data(),
			       list_bytes);
			CHECK(cudaMemcpyAsync(lists[0], bare_lists.bytes,
					      2 * list_bytes,
					      cudaMemcpyHostToDevice));
		}
		bare<<<units / KFDRT_LANE_UNITS / KFDRT_GROUP_SIZE,
		       KFDRT_GROUP_SIZE>>>(
			(kfdrt_blit_layer *)device_layers.bytes,
			(uint32_t *)lists[0], (uint32_t *)lists[1],
			__builtin_ctz(form.count),
			__builtin_ctz(form.size / KFDRT_UNIT));
	}
};

/* Microseconds for the second of two runs, each with its wait. */
static double time_repeat(const work &run)
{
	double start = 0;

	for (int i = 0; i < 2; i++) {
		start = now_us();
		run();
		CHECK(cudaStreamSynchronize(0));
	}
	return now_us() - start;
}

static bool time_shape(const shape &s)
{
	trial t(s);
	size_t bytes = t.offset(s.layers, 0);
	std::vector<char> source = random_bytes(bytes);
	std::vector<char> expected = t.model(source);
	device_buffer device_dst(bytes), device_src(bytes, source.data());
	pinned_buffer host(bytes, source.data());
	bool all_met = true;
	char name[40];

	snprintf(name, sizeof(name), "%u x %u x %u", s.layers, s.count, s.size);
	for (int way = 0; way < DIRECTIONS; way++) {
		char *dst = way == TO_HOST ? host.bytes : device_dst.bytes;
		char *src = way == TO_DEVICE ? host.bytes : device_src.bytes;

		t.aim(dst, src);
		for (int on_device = 0; on_device < 2; on_device++) {
			work runs[] = {
				[&] {
					CHECK(cudaMemcpyAsync(
						dst, src, bytes,
						cudaMemcpyDefault));
				},
				[&] { t.call(!on_device); },
				[&] { t.call_bare(!on_device); },
			};
			std::vector<double> times[3];

			measure_verified(name, dst, expected, runs[1], 1);
			measure_verified(name, dst, expected, runs[2], 1);
			/* They take turns, so that a busy host slows all alike.
			 */
			for (int i = 0; i < 3 * RUNS; i++)
				times[i % 3].push_back(
					time_repeat(runs[i % 3]));

			double contiguous = median(times[0]);
			double call = median(times[1]), bare = median(times[2]);
			double earlier =
				contiguous * 100 / s.reference[way][on_device];
			bool met = call <= MARGIN * std::max(earlier, bare);

			printf("%-20s %-10s %-7s %10.1f %8.1f %8.1f %9.1f%s\n",
			       name, DIRECTION_NAMES[way],
			       on_device ? "device" : "host", contiguous, call,
			       bare, earlier, met ? "" : "  goal missed");
			all_met &= met;
		}
	}
	return all_met;
}

int main(void)
{
	bool all_met = true;

	print_heading();
	printf("\n%-20s %-10s %-7s %10s %8s %8s %9s\n", "shape", "direction",
	       "lists", "contiguous", "call", "bare", "reference");
	for (const shape &s : SHAPES)
		all_met &= time_shape(s);
	return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
