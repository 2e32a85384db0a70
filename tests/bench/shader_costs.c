/*
 * What the shaders cost without a GPU: wave instructions per KiB, counted by
 * the simulator's interpreter, and the host's time to build each table.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/copy.h"
#include "kernels/rig.h"
#include "shapes.h"

#define DST RIG_DATA
#define SRC (2 * RIG_DATA)
#define RUNS 30

static int ignore_read(void *context, uint64_t address, void *data, size_t size)
{
	(void)context, (void)address, (void)data, (void)size;
	return 0;
}

static int count_write(void *context, uint64_t address, const void *data,
		       size_t size)
{
	(void)address, (void)data;
	*(uint64_t *)context += size;
	return 0;
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double count_instructions(struct rig *rig, const struct kfdrt_blit *blit,
				 uint64_t bytes)
{
	uint64_t written = 0;

	rig->context = &written;
	rig->instructions = 0;
	rig_run(rig, blit);
	rig->context = NULL;
	if (written < bytes) {
		fprintf(stderr, "%s left bytes out\n",
			kfdrt_blit_name(blit->kernel));
		exit(EXIT_FAILURE);
	}
	return (double)rig->instructions;
}

static void report_shape(struct rig *rig, int number)
{
	struct shape shape = shape_make(number);
	struct kfdrt_blit blit;
	double best = 0;

	rig->table.bytes = rig_allocate(shape_table_bytes(&shape));
	for (int run = 0; run < RUNS; run++) {
		double start = now_ns();

		rig->table.size = shape_plan(&shape, DST, SRC, rig->table.bytes,
					     RIG_TABLE, &blit);

		double took = now_ns() - start;

		if (!run || took < best)
			best = took;
	}
	printf("%-26s %12.1f %12.1f\n", shape.name,
	       count_instructions(rig, &blit, shape.bytes) * 1024 /
		       (double)shape.bytes,
	       best / (double)shape.count);
	free(rig->table.bytes);
	shape_free(&shape);
}

static void report_single(struct rig *rig, uint64_t size)
{
	struct kfdrt_blit copy, fill;

	kfdrt_blit_copy(&copy, DST, SRC, size);
	kfdrt_blit_fill(&fill, DST, size, 0, 1);
	printf("%-26llu %12.0f", (unsigned long long)size,
	       count_instructions(rig, &copy, size));
	printf(" %12.0f\n", count_instructions(rig, &fill, size));
}

int main(void)
{
	struct rig *rig = rig_create();

	rig->read = ignore_read;
	rig->write = count_write;
	printf("%-26s %12s %12s\n", "shape", "instr/KiB", "ns/record");
	for (int number = 0; number < LINEAR_SHAPES + BOX_SHAPES; number++)
		report_shape(rig, number);
	printf("\n%-26s %12s %12s\n", "bytes", "copy instr", "fill instr");
	report_single(rig, 8);
	report_single(rig, 256);
	report_single(rig, 4096);
	rig_destroy(rig);
	return EXIT_SUCCESS;
}
