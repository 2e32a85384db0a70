/*
 * Times batches on an NVIDIA GPU, from lists on the host to the end of the
 * wait, with the library's own planner and shaders. That is a stand-in: it
 * compares algorithms on real memory and says nothing of gfx942. Exits with
 * failure if any byte is wrong or any goal is missed.
 *
 * Links: src/api/cmdbuf/arena.c src/api/cmdbuf/cmdbuf.c
 * Links: src/api/cmdbuf/dispatch.c src/api/copy/linear.c
 * Links: src/api/copy/run.c src/api/copy/validate.c
 * Links: src/api/device/profile.c src/api/memory/radix.c
 * Links: src/api/memory/uses.c src/base/error.c
 * Links: src/base/fork.c src/base/lock.c
 * Links: src/base/options.c src/kernels/layout.c
 * Links: src/kernels/pairs.c src/kernels/table.c
 * Links: tests/bench/planner.c tests/bench/shapes.c
 */
#include "standin.h"

#include <cub/device/device_memcpy.cuh>

extern "C" {
#include "../shapes.h"
}

#include "../../../shaders/batch.c"
#include "../../../shaders/boxes.c"
#include "../../../shaders/copy.c"

/* In how many pieces a batch is planned, to overlap that with its copying. */
static const size_t PIECES = 4;

/* How many times faster than a loop of 3D copies the 256 boxes must be. */
static const double BOX_GOAL = 15;

static void launch(const kfdrt_blit &blit)
{
	unsigned int groups = blit.grid / blit.workgroup;

	if (blit.kernel == KFDRT_BLIT_COPY)
		kfdrt_copy<<<groups, blit.workgroup>>>(blit.args.copy);
	else if (blit.kernel == KFDRT_BLIT_BOXES)
		kfdrt_boxes<<<groups, blit.workgroup>>>(blit.args.table);
	else
		kfdrt_batch<<<groups, blit.workgroup>>>(blit.args.batch);
	CHECK(cudaGetLastError());
}

static void *allocate_for_tables(bool on_device, size_t size)
{
	void *memory;

	CHECK(on_device ? cudaMalloc(&memory, size)
			: cudaMallocHost(&memory, size));
	return memory;
}

static void upload(void *dst, const void *src, size_t size)
{
	CHECK(cudaMemcpyAsync(dst, src, size, cudaMemcpyHostToDevice));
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

struct our_times {
	double done, planning, shader, overlapped;
};

/* Return: the last dispatch, which is the batch's own. */
static kfdrt_blit submit(lists batch, std::vector<double> *planning = nullptr)
{
	kfdrt_blit blits[PLANNER_MAX_BLITS];
	double start = now_us();
	size_t count = planner_record(batch, blits);

	if (planning)
		planning->push_back(now_us() - start);
	for (size_t i = 0; i < count; i++)
		launch(blits[i]);
	return blits[count - 1];
}

/* What the library does not do. A bad batch must copy nothing, so every entry
 * is checked before the first piece starts. */
static void submit_in_pieces(lists batch)
{
	size_t count = batch.count / PIECES;

	planner_check(batch);
	for (size_t at = 0; at < batch.count; at += count)
		submit({ batch.dsts + at, batch.srcs + at, batch.sizes + at,
			 std::min(count, batch.count - at) });
}

static our_times time_ours(trial &t, lists batch)
{
	std::vector<double> planning;
	our_times times;
	kfdrt_blit blit;

	planner_map((uint64_t)t.dst.bytes, (uint64_t)t.src.bytes,
		    t.batch.extent);
	times.done = t.verified([&] {
		planner_reset();
		blit = submit(batch, &planning);
	});
	times.planning = median(planning);
	times.shader = t.verified([&] { launch(blit); });
	times.overlapped = t.verified([&] {
		planner_reset();
		submit_in_pieces(batch);
	});
	return times;
}

/* Each is the best of the ways to start from lists in that kind of memory. */
struct cub_times {
	double ordinary, pinned, device;
};

/* CUB gets 32-bit sizes, which are less to upload. */
static cub_times time_cub(trial &t, lists batch)
{
	size_t count = batch.count, scratch_bytes = 0;
	size_t list = count * sizeof(void *),
	       size_list = count * sizeof(uint32_t);
	std::vector<uint32_t> sizes(batch.sizes, batch.sizes + count);
	device_buffer device(2 * list + size_list);
	pinned_buffer pinned(2 * list + size_list);
	auto call = [&](void *scratch, char *lists) {
		CHECK(cub::DeviceMemcpy::Batched(
			scratch, scratch_bytes, (char **)(lists + list),
			(char **)lists, (uint32_t *)(lists + 2 * list), count));
	};

	call(nullptr, device.bytes);

	device_buffer scratch(scratch_bytes);
	auto after_upload = [&] {
		upload(device.bytes, pinned.bytes, 2 * list + size_list);
		call(scratch.bytes, device.bytes);
	};
	double three_uploads = t.verified([&] {
		upload(device.bytes, batch.dsts, list);
		upload(device.bytes + list, batch.srcs, list);
		upload(device.bytes + 2 * list, sizes.data(), size_list);
		call(scratch.bytes, device.bytes);
	});
	double staged = t.verified([&] {
		memcpy(pinned.bytes, batch.dsts, list);
		memcpy(pinned.bytes + list, batch.srcs, list);
		memcpy(pinned.bytes + 2 * list, sizes.data(), size_list);
		after_upload();
	});
	double uploaded = t.verified(after_upload);
	double in_place =
		t.verified([&] { call(scratch.bytes, pinned.bytes); });

	return { std::min(three_uploads, staged), std::min(uploaded, in_place),
		 t.verified([&] { call(scratch.bytes, device.bytes); }) };
}

/* Return: whether the goal is met, here and below. */
static bool report_linear(const shape &shape)
{
	trial t(shape);
	lists batch = shape_lists(&shape, (uint64_t)t.dst.bytes,
				  (uint64_t)t.src.bytes);
	our_times ours = time_ours(t, batch);
	cub_times cub = time_cub(t, batch);
	double contiguous = measure([&] {
		CHECK(cudaMemcpyAsync(t.dst.bytes, t.src.bytes, shape.bytes,
				      cudaMemcpyDeviceToDevice));
	});

	printf("%-26s %8.1f %8.1f %10.1f | %8.1f %10.1f | %8.1f %8.1f %10.1f",
	       shape.name, ours.done, cub.ordinary, cub.pinned, ours.planning,
	       ours.overlapped, ours.shader, cub.device, contiguous);
	lists_free(&batch);
	return ours.done < cub.ordinary;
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

/* The library also resolves and routes each box, which is left out here. */
static bool report_boxes(const shape &shape, double goal)
{
	trial t(shape);
	device_buffer table(shape_table_bytes(&shape));
	pinned_buffer staging(shape_table_bytes(&shape));
	kfdrt_blit blit;
	double done = t.verified([&] {
		upload(table.bytes, staging.bytes,
		       shape_plan_boxes(&shape, (uint64_t)t.dst.bytes,
					(uint64_t)t.src.bytes, staging.bytes,
					(uint64_t)table.bytes, &blit));
		launch(blit);
	});
	double shader = t.verified([&] { launch(blit); });
	double loop = t.verified([&] { copy_each_box(t); });

	printf("%-26s %10.1f %10.1f | %8.1f", shape.name, done, loop, shader);
	return goal * done < loop;
}

int main(void)
{
	bool all_met = true;

	/* CUDA has no device memory that the CPU writes. */
	planner_open(allocate_for_tables, false);
	print_heading();
	printf("\n%-26s %8s %8s %10s | %8s %10s | %8s %8s %10s\n",
	       "call to done", "kfdrt", "CUB", "CUB pinned", "planning",
	       "overlapped", "shader", "CUB only", "contiguous");
	for (int number = 0; number < LINEAR_SHAPES + BOX_SHAPES; number++) {
		shape shape = shape_make(number);
		bool first_boxes = number == LINEAR_SHAPES;

		if (first_boxes)
			printf("\n%-26s %10s %10s | %8s\n", "boxes",
			       "with table", "3D copies", "shader");

		bool met = shape.boxes
				   ? report_boxes(shape,
						  first_boxes ? BOX_GOAL : 1)
				   : report_linear(shape);

		puts(met ? "" : "  goal missed");
		all_met &= met;
		shape_free(&shape);
	}
	return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
