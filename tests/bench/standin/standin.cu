/*
 * Times the batch and box shaders, with their table builders, on an NVIDIA GPU.
 * That is a stand-in: it compares algorithms on real memory and says nothing of
 * gfx942. Exits with failure if any byte is wrong or any goal is missed.
 *
 * Links: tests/bench/shapes.c src/kernels/layout.c src/kernels/table.c
 */
#include "standin.h"

#include <cub/device/device_memcpy.cuh>

extern "C" {
#include "../shapes.h"
}

#include "../../../shaders/batch.c"
#include "../../../shaders/boxes.c"

/* Per cent of a contiguous copy's speed that each linear shape must reach. */
static const double NEARNESS_GOAL[LINEAR_SHAPES] = { 43.8, 82.6, 87.4, 91.4,
						     84.3, 84.1, 89.0 };

/* How many times faster than a loop of 3D copies the 256 boxes must be. */
static const double BOX_GOAL = 15;

static void launch(const kfdrt_blit &blit)
{
	auto kernel =
		blit.kernel == KFDRT_BLIT_BOXES ? kfdrt_boxes : kfdrt_batch;

	kernel<<<blit.grid / blit.workgroup, blit.workgroup>>>(blit.args.table);
	CHECK(cudaGetLastError());
}

/* A shape with its buffers, and what the destination must come to hold. */
struct trial {
	const shape &batch;
	device_buffer dst, src;
	std::vector<char> expected;

	explicit trial(const shape &shape)
	    : batch(shape), dst(shape.extent), src(shape.extent),
	      expected(shape.extent, (char)POISON)
	{
		std::vector<char> source = random_bytes(shape.extent);

		CHECK(cudaMemcpy(src.bytes, source.data(), shape.extent,
				 cudaMemcpyDefault));
		shape_model(&shape, expected.data(), source.data());
	}

	double verified(const work &run)
	{
		return measure_verified(batch.name, dst.bytes, expected, run);
	}
};

static double time_cub(trial &t)
{
	std::vector<char *> dsts, srcs;
	std::vector<uint32_t> sizes;
	size_t count = t.batch.count, bytes = 0;

	for (size_t i = 0; i < count; i++) {
		dsts.push_back(t.dst.bytes + t.batch.entries[i].dst);
		srcs.push_back(t.src.bytes + t.batch.entries[i].src);
		sizes.push_back(t.batch.entries[i].size);
	}

	device_buffer to(count * sizeof(char *), dsts.data());
	device_buffer from(count * sizeof(char *), srcs.data());
	device_buffer size(count * sizeof(uint32_t), sizes.data());
	auto run = [&](void *scratch) {
		CHECK(cub::DeviceMemcpy::Batched(
			scratch, bytes, (char **)from.bytes, (char **)to.bytes,
			(uint32_t *)size.bytes, count));
	};

	run(nullptr);
	device_buffer scratch(bytes);
	return t.verified([&] { run(scratch.bytes); });
}

static cudaPitchedPtr pitched(char *base, const kfdrt_blit_box &box,
			      uint64_t pitch, uint64_t slice)
{
	return make_cudaPitchedPtr(base, pitch, box.width,
				   slice ? slice / pitch : box.height);
}

static void copy_each_box(const trial &t)
{
	for (size_t i = 0; i < t.batch.count; i++) {
		const kfdrt_blit_box &box = t.batch.boxes[i];
		cudaMemcpy3DParms copy = {};

		copy.dstPtr = pitched(t.dst.bytes + box.dst, box, box.dst_pitch,
				      box.dst_slice);
		copy.srcPtr = pitched(t.src.bytes + box.src, box, box.src_pitch,
				      box.src_slice);
		copy.extent = make_cudaExtent(box.width, box.height, box.depth);
		copy.kind = cudaMemcpyDeviceToDevice;
		CHECK(cudaMemcpy3DAsync(&copy));
	}
}

struct times {
	double contiguous, shader, planned, peer;
};

static times time_shape(const shape &shape)
{
	trial t(shape);
	device_buffer table(shape_table_bytes(&shape));
	kfdrt_blit blit;
	void *staging;
	times result;

	CHECK(cudaMallocHost(&staging, shape_table_bytes(&shape)));
	result.planned = t.verified([&] {
		size_t bytes = shape_plan(&shape, (uint64_t)t.dst.bytes,
					  (uint64_t)t.src.bytes, staging,
					  (uint64_t)table.bytes, &blit);

		CHECK(cudaMemcpyAsync(table.bytes, staging, bytes,
				      cudaMemcpyHostToDevice));
		launch(blit);
	});
	CHECK(cudaFreeHost(staging));
	result.shader = t.verified([&] { launch(blit); });
	result.peer = shape.boxes ? t.verified([&] { copy_each_box(t); })
				  : time_cub(t);
	result.contiguous = measure([&] {
		CHECK(cudaMemcpyAsync(t.dst.bytes, t.src.bytes, shape.bytes,
				      cudaMemcpyDeviceToDevice));
	});
	return result;
}

int main(void)
{
	bool all_met = true;

	print_heading();
	puts("The peer is CUB's batched copy, or for boxes a loop of 3D copies.\n");
	printf("%-26s %10s %8s %8s %8s %9s\n", "shape", "contiguous", "shader",
	       "planned", "peer", "nearness");
	for (int number = 0; number < LINEAR_SHAPES + BOX_SHAPES; number++) {
		shape shape = shape_make(number);
		times t = time_shape(shape);
		double nearness = 100 * t.contiguous / t.shader;
		bool met = number < LINEAR_SHAPES
				   ? t.shader < t.peer &&
					     nearness >= NEARNESS_GOAL[number]
				   : number > LINEAR_SHAPES ||
					     t.peer >= BOX_GOAL * t.shader;

		printf("%-26s %10.1f %8.1f %8.1f %8.1f %8.1f%%%s\n", shape.name,
		       t.contiguous, t.shader, t.planned, t.peer, nearness,
		       met ? "" : "  goal missed");
		all_met &= met;
		shape_free(&shape);
	}
	return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
