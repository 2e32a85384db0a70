/*
 * Times batches on an NVIDIA GPU, from lists on the host to the end of the
 * wait, with the library's own planner and shaders. That is a stand-in: it
 * compares algorithms on real memory and says nothing of gfx942. Exits with
 * failure if any byte is wrong or any goal is missed.
 *
 * Links: src/api/cmdbuf/arena.c src/api/cmdbuf/cmdbuf.c
 * Links: src/api/cmdbuf/dispatch.c src/api/copy/linear.c
 * Links: src/api/copy/validate.c src/api/copy/validate_vector.c
 * Links: src/api/device/profile.c src/api/memory/radix.c
 * Links: src/api/memory/uses.c src/base/error.c
 * Links: src/base/fork.c src/base/lock.c
 * Links: src/base/options.c src/kernels/layout.c
 * Links: src/kernels/pairs.c src/kernels/table.c
 * Links: src/kernels/resident.c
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

static const int RUNS_IN_TURN = 3;

/* In how many pieces a batch is planned, to overlap that with its copying. */
static const size_t PIECES = 4;

/* How many times faster than a loop of 3D copies the 256 boxes must be. */
static const double BOX_GOAL = 15;

static void launch(kfdrt_blit blit)
{
	unsigned int groups = blit.grid / blit.workgroup;

	if (blit.kernel == KFDRT_BLIT_COPY) {
		/* This GPU cannot store the end of a table unaligned. Tables
		 * start on cache lines, so there is room for a whole unit. */
		blit.args.copy.size += -blit.args.copy.size % KFDRT_UNIT;
		kfdrt_copy<<<groups, blit.workgroup>>>(blit.args.copy);
	} else if (blit.kernel == KFDRT_BLIT_BOXES) {
		kfdrt_boxes<<<groups, blit.workgroup>>>(blit.args.table);
	} else {
		kfdrt_batch<<<groups, blit.workgroup>>>(blit.args.batch);
	}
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

/* One way to do a shape's copies. */
struct contender {
	work run;
	std::vector<double> in_call, to_done;

	explicit contender(const work &run) : run(run)
	{
	}

	void once(bool timed)
	{
		double start = now_us();

		run();

		double returned = now_us();

		CHECK(cudaStreamSynchronize(0));
		if (timed) {
			to_done.push_back(now_us() - start);
			in_call.push_back(returned - start);
		}
	}

	double time(void) const
	{
		return median(to_done);
	}
};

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

	/* Verify each, and time them in turns, since a shared host's speed
	 * changes from moment to moment. A turn's first run only warms. */
	void race(std::initializer_list<contender *> all)
	{
		for (contender *each : all) {
			CHECK(cudaMemset(dst.bytes, POISON, batch.extent));
			each->once(false);
			verify(batch.name, dst.bytes, expected);
		}
		for (int runs = 0; runs < RUNS; runs += RUNS_IN_TURN) {
			for (contender *each : all) {
				each->once(false);
				for (int i = 0; i < RUNS_IN_TURN; i++)
					each->once(true);
			}
		}
	}
};

/* Return: the last dispatch, which is the batch's own. */
static kfdrt_blit submit(lists batch)
{
	kfdrt_blit blits[PLANNER_MAX_BLITS];
	size_t count = planner_record(batch, blits);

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

/* CUB's batched copy, with room for its three lists end to end. It gets 32-bit
 * sizes, which are less to upload. */
struct cub_batch {
	lists batch;
	std::vector<uint32_t> sizes;
	size_t list_bytes, size_bytes, all_bytes, scratch_bytes = 0;
	device_buffer device;
	pinned_buffer pinned;
	device_buffer scratch;

	explicit cub_batch(lists batch)
	    : batch(batch), sizes(batch.sizes, batch.sizes + batch.count),
	      list_bytes(batch.count * sizeof(void *)),
	      size_bytes(batch.count * sizeof(uint32_t)),
	      all_bytes(2 * list_bytes + size_bytes), device(all_bytes),
	      pinned(all_bytes), scratch(call(nullptr, device.bytes))
	{
	}

	/* Return: the bytes of scratch that it needs. */
	size_t call(void *temporary, char *from)
	{
		CHECK(cub::DeviceMemcpy::Batched(
			temporary, scratch_bytes, (char **)(from + list_bytes),
			(char **)from, (uint32_t *)(from + 2 * list_bytes),
			batch.count));
		return scratch_bytes;
	}

	void run(char *from)
	{
		call(scratch.bytes, from);
	}

	void gather(char *to, void (*copy)(void *, const void *, size_t))
	{
		copy(to, batch.dsts, list_bytes);
		copy(to + list_bytes, batch.srcs, list_bytes);
		copy(to + 2 * list_bytes, sizes.data(), size_bytes);
	}

	void upload_and_run(void)
	{
		upload(device.bytes, pinned.bytes, all_bytes);
		run(device.bytes);
	}
};

static void stage(void *dst, const void *src, size_t size)
{
	memcpy(dst, src, size);
}

/* Return: whether the goal is met, here and below. */
static bool report_linear(const shape &shape)
{
	trial t(shape);
	uint64_t dst = (uint64_t)t.dst.bytes, src = (uint64_t)t.src.bytes;
	lists batch = shape_lists(&shape, dst, src);
	cub_batch cub(batch);
	kfdrt_blit blit;

	contender ours([&] {
		planner_reset();
		blit = submit(batch);
	});
	contender shader([&] { launch(blit); });
	contender overlapped([&] {
		planner_reset();
		submit_in_pieces(batch);
	});
	contender three_uploads([&] {
		cub.gather(cub.device.bytes, upload);
		cub.run(cub.device.bytes);
	});
	contender staged([&] {
		cub.gather(cub.pinned.bytes, stage);
		cub.upload_and_run();
	});
	contender pinned([&] { cub.upload_and_run(); });
	contender in_place([&] { cub.run(cub.pinned.bytes); });
	contender resident([&] { cub.run(cub.device.bytes); });

	planner_map(dst, src, shape.extent);
	t.race({ &ours, &shader, &overlapped, &three_uploads, &staged, &pinned,
		 &in_place, &resident });

	double rival = std::min(three_uploads.time(), staged.time());
	double contiguous = measure([&] {
		CHECK(cudaMemcpyAsync(t.dst.bytes, t.src.bytes, shape.bytes,
				      cudaMemcpyDeviceToDevice));
	});

	printf("%-26s %8.1f %8.1f %10.1f | %8.1f %10.1f | %8.1f %8.1f %10.1f",
	       shape.name, ours.time(), rival,
	       std::min(pinned.time(), in_place.time()), median(ours.in_call),
	       overlapped.time(), shader.time(), resident.time(), contiguous);
	lists_free(&batch);
	return ours.time() < rival;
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
	contender ours([&] {
		upload(table.bytes, staging.bytes,
		       shape_plan_boxes(&shape, (uint64_t)t.dst.bytes,
					(uint64_t)t.src.bytes, staging.bytes,
					(uint64_t)table.bytes, &blit));
		launch(blit);
	});
	contender shader([&] { launch(blit); });
	contender loop([&] { copy_each_box(t); });

	t.race({ &ours, &shader, &loop });
	printf("%-26s %10.1f %10.1f | %8.1f", shape.name, ours.time(),
	       loop.time(), shader.time());
	return goal * ours.time() < loop.time();
}

int main(void)
{
	bool all_met = true;

	/* CUDA has no device memory that the CPU writes. */
	planner_open(allocate_for_tables, false);
	print_heading();
	printf("\n%-26s %8s %8s %10s | %8s %10s | %8s %8s %10s\n",
	       "call to done", "kfdrt", "CUB", "CUB pinned", "in call",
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
