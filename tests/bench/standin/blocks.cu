/*
 * Times block copies on an NVIDIA GPU, from the call to the end of the wait,
 * with the library's own recording and shader. That is a stand-in: it compares
 * algorithms on real memory and says nothing of gfx942. Exits with failure if
 * any byte is wrong or the goal is missed.
 *
 * Links: src/api/blocks.c src/api/cmdbuf/arena.c
 * Links: src/api/cmdbuf/cmdbuf.c src/api/cmdbuf/dispatch.c
 * Links: src/api/copy/batch.c src/api/copy/operand.c
 * Links: src/api/copy/resolve.c
 * Links: src/api/device/profile.c src/api/memory/allocation.c
 * Links: src/api/memory/peers.c src/api/memory/radix.c
 * Links: src/api/memory/uses.c src/base/error.c
 * Links: src/base/fork.c src/base/lock.c
 * Links: src/base/options.c src/kernels/blocks.c
 * Links: src/kernels/resident.c src/kfd/space.c
 * Links: tests/bench/planner.c
 */
#include "standin.h"

#include <numeric>

extern "C" {
#include "../planner.h"
#include "api/kfdrt.h"
#include "kernels/copy.h"
#include "kernels/layout.h"
}

#include "../../../shaders/blocks.c"
#include "../../../shaders/copy.c"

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
	/* Per cent of a contiguous copy's speed that a bare kernel reached
	 * on another H200, with lists on the host and on the device. */
	double earlier[DIRECTIONS][2];
};

static const shape SHAPES[] = {
	{ 1, 1 << 20, 64, { { 3.8, 65 }, { 48, 78 }, { 47, 83 } } },
	{ 64, 16384, 64, { { 67, 91 }, { 78, 77 }, { 82, 83 } } },
	{ 64, 4096, 256, { { 85, 100 }, { 94, 96 }, { 97, 96 } } },
	{ 64, 64, 4096, { { 85, 97 }, { 102, 102 }, { 95, 97 } } },
	{ 64, 256, 32768, { { 98, 99 }, { 96, 96 }, { 97, 97 } } },
};

/* The goal is at most this many times the bare kernel's time in the same run.
 */
static const double MARGIN = 1.05;

/*
 * The bare kernel, for comparison in the same run. It checks no number, needs
 * powers of two, and finds its layers on the device already.
 */
__global__ void bare(const kfdrt_layer *layers, const uint32_t *dsts,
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
		const kfdrt_layer *layer =
			&layers[unit >> unit_bits >> count_bits];

		to[k] = (uint4 *)layer->dst + (dsts[place] << unit_bits) + x;
		data[k] = ((uint4 *)layer->src)[(srcs[place] << unit_bits) + x];
	}
	FOR_EACH_UNIT(k)
	*to[k] = data[k];
}

/*
 * On gfx942 the CPU writes a table straight into device memory. Here it can do
 * that only through a kernel's parameters, so a small table travels with those,
 * and a larger one is uploaded. The library writes either to pinned memory.
 */
static const size_t LARGEST_PARCEL = 3072;

static void *allocate_for_tables(bool, size_t size)
{
	void *memory;

	CHECK(cudaMallocHost(&memory, size + LARGEST_PARCEL));
	return memory;
}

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
	std::vector<kfdrt_layer> layers;
	device_buffer device_dsts, device_srcs, device_layers;
	device_buffer device_table;
	pinned_buffer bare_lists;

	explicit trial(const shape &s)
	    : form(s), list_bytes(s.count * sizeof(uint32_t)),
	      layer_bytes(s.layers * sizeof(kfdrt_blit_layer)),
	      table_bytes(layer_bytes + 2 * list_bytes),
	      dsts(shuffled(s.count, 1)), srcs(shuffled(s.count, 2)),
	      layers(s.layers), device_dsts(list_bytes, dsts.data()),
	      device_srcs(list_bytes, srcs.data()), device_layers(layer_bytes),
	      device_table(table_bytes), bare_lists(2 * list_bytes)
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
			layers[i] = { dst + offset(i, 0), src + offset(i, 0), 0,
				      0 };
		CHECK(cudaMemcpy(device_layers.bytes, layers.data(),
				 layer_bytes, cudaMemcpyDefault));
	}

	kfdrt_blit record(bool host_lists)
	{
		struct kfdrt_blocks blocks = {
			layers.data(),
			form.layers,
			form.size,
			form.count,
			form.count,
			host_lists ? (char *)dsts.data() : device_dsts.bytes,
			host_lists ? (char *)srcs.data() : device_srcs.bytes,
			form.count,
			sizeof(uint32_t),
			0
		};
		kfdrt_blit blits[PLANNER_MAX_BLITS];

		planner_record_blocks(&blocks, blits);
		return blits[0];
	}

	void launch(kfdrt_blit blit, size_t size)
	{
		const char *table = (const char *)blit.args.blocks.table;

		if (launch_with_table<256>(blit, table, size) ||
		    launch_with_table<2048>(blit, table, size) ||
		    launch_with_table<LARGEST_PARCEL>(blit, table, size))
			return;
		CHECK(cudaMemcpyAsync(device_table.bytes, table, size,
				      cudaMemcpyHostToDevice));
		blit.args.blocks.table = (uint64_t)device_table.bytes;
		kfdrt_blocks<<<blit.grid / blit.workgroup, blit.workgroup>>>(
			blit.args.blocks);
	}

	/* Nothing writes to the table again before the next call. */
	void call(bool host_lists)
	{
		launch(record(host_lists),
		       host_lists ? table_bytes : layer_bytes);
		planner_reset();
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
			(kfdrt_layer *)device_layers.bytes,
			(uint32_t *)lists[0], (uint32_t *)lists[1],
			__builtin_ctz(form.count),
			__builtin_ctz(form.size / KFDRT_UNIT));
	}
};

/* The library's shader for one contiguous copy. It shows how much of the copy
 * engine's speed a kernel can have. */
static void copy_by_kernel(char *dst, char *src, size_t size)
{
	kfdrt_blit blit;

	kfdrt_blit_copy(&blit, (uint64_t)dst, (uint64_t)src, size);
	kfdrt_copy<<<blit.grid / blit.workgroup, blit.workgroup>>>(
		blit.args.copy);
}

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

struct misses {
	int of_goal, of_earlier;
};

static void time_cell(trial &t, int way, bool host_lists, char *dst, char *src,
		      const std::vector<char> &expected, misses *missed)
{
	enum {
		ENGINE,
		KERNEL,
		CALL,
		BARE,
		CONTENDERS
	};
	const shape &s = t.form;
	size_t bytes = expected.size();
	work runs[CONTENDERS] = {
		[&] {
			CHECK(cudaMemcpyAsync(dst, src, bytes,
					      cudaMemcpyDefault));
		},
		[&] { copy_by_kernel(dst, src, bytes); },
		[&] { t.call(host_lists); },
		[&] { t.call_bare(host_lists); },
	};
	std::vector<double> times[CONTENDERS];
	char name[40];

	snprintf(name, sizeof(name), "%u x %u x %u", s.layers, s.count, s.size);
	measure_verified(name, dst, expected, runs[CALL], 1);
	measure_verified(name, dst, expected, runs[BARE], 1);
	/* They take turns, so that a busy host slows all alike. */
	for (int i = 0; i < CONTENDERS * RUNS; i++)
		times[i % CONTENDERS].push_back(
			time_repeat(runs[i % CONTENDERS]));

	double recording = median_time([&] {
		t.record(host_lists);
		planner_reset();
	});
	double call = median(times[CALL]), bare = median(times[BARE]);
	double engine = median(times[ENGINE]), share = 100 * engine / call;
	double earlier = s.earlier[way][!host_lists];
	bool misses_goal = call > MARGIN * bare;
	bool misses_earlier = earlier > MARGIN * share;

	printf("%-17s %-10s %-7s %8.1f %8.1f %9.1f %8.1f %8.1f %5.1f%% %6.1f%%%s%s\n",
	       name, DIRECTION_NAMES[way], host_lists ? "host" : "device",
	       engine, median(times[KERNEL]), recording, call, bare, share,
	       earlier, misses_earlier ? " *" : "",
	       misses_goal ? "  goal missed" : "");
	missed->of_goal += misses_goal;
	missed->of_earlier += misses_earlier;
}

static void time_shape(const shape &s, misses *missed)
{
	trial t(s);
	size_t bytes = t.offset(s.layers, 0);
	std::vector<char> source = random_bytes(bytes);
	std::vector<char> expected = t.model(source);
	device_buffer device_dst(bytes), device_src(bytes, source.data());
	pinned_buffer host(bytes, source.data());

	planner_map((uint64_t)device_dst.bytes, (uint64_t)device_src.bytes,
		    bytes);
	planner_map_more((uint64_t)host.bytes, bytes, false);
	planner_map_more((uint64_t)t.device_dsts.bytes, t.list_bytes, true);
	planner_map_more((uint64_t)t.device_srcs.bytes, t.list_bytes, true);
	for (int way = 0; way < DIRECTIONS; way++) {
		char *dst = way == TO_HOST ? host.bytes : device_dst.bytes;
		char *src = way == TO_DEVICE ? host.bytes : device_src.bytes;

		t.aim(dst, src);
		for (bool host_lists : { true, false })
			time_cell(t, way, host_lists, dst, src, expected,
				  missed);
	}
}

int main(void)
{
	misses missed = {};

	planner_open(allocate_for_tables, true);
	print_heading();
	printf("\n%-17s %-10s %-7s %8s %8s %9s %8s %8s %6s %7s\n", "shape",
	       "direction", "lists", "engine", "kernel", "recording", "call",
	       "bare", "share", "earlier");
	for (const shape &s : SHAPES)
		time_shape(s, &missed);
	printf("\nOver 5%% behind the bare kernel, which misses the goal: %d\n"
	       "Over 5%% behind the earlier share, marked *: %d\n",
	       missed.of_goal, missed.of_earlier);
	return missed.of_goal ? EXIT_FAILURE : EXIT_SUCCESS;
}
