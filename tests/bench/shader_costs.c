/*
 * What the shaders cost without a GPU: wave instructions per KiB, counted by
 * the simulator's interpreter, and the host's time to plan each batch.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/blocks.h"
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

static void *allocate_for_tables(bool on_device, size_t size)
{
	(void)on_device;
	return rig_allocate(size);
}

static void plan(const struct shape *shape, struct lists lists, void *memory,
		 struct kfdrt_blit *blit)
{
	planner_reset();
	if (shape->boxes)
		shape_plan_boxes(shape, DST, SRC, memory, (uintptr_t)memory,
				 blit);
	else
		planner_record(lists, blit);
}

static void report_shape(struct rig *rig, int number)
{
	struct shape shape = shape_make(number);
	void *memory = rig_allocate(shape_table_bytes(&shape));
	struct kfdrt_blit blits[PLANNER_MAX_BLITS];
	struct lists lists = { 0 };
	double best = 0;

	if (!shape.boxes) {
		lists = shape_lists(&shape, DST, SRC);
		planner_map(DST, SRC, shape.extent);
	}
	for (int run = 0; run < RUNS; run++) {
		double start = now_ns();

		plan(&shape, lists, memory, blits);

		double took = now_ns() - start;

		if (!run || took < best)
			best = took;
	}
	rig->table = (struct rig_range){ (void *)blits->args.table.table,
					 shape_table_bytes(&shape) };
	blits->args.table.table = RIG_TABLE;
	printf("%-26s %12.1f %12.1f\n", shape.name,
	       count_instructions(rig, blits, shape.bytes) * 1024 /
		       (double)shape.bytes,
	       best / (double)shape.count);
	lists_free(&lists);
	free(memory);
	shape_free(&shape);
}

/* What the shader executes does not depend on the numbers, so all are 0. */
static void report_blocks(struct rig *rig, uint32_t size)
{
	struct {
		struct kfdrt_blit_layer layer;
		uint32_t list[1024];
	} table = { .layer = { DST, SRC, size, size } };
	struct kfdrt_blit_list list = { RIG_TABLE + sizeof(table.layer), 1 };
	struct kfdrt_blit blit = { .args.blocks = {
					   .table = RIG_TABLE,
					   .dst = list,
					   .src = list,
					   .size = size,
					   .count = sizeof(table.list) /
						    sizeof(uint32_t) } };
	uint64_t bytes = (uint64_t)size * blit.args.blocks.count;

	kfdrt_blit_blocks(&blit, 1, size);
	rig->table = (struct rig_range){ &table, sizeof(table) };
	printf("blocks of %-16u %12.1f\n", size,
	       count_instructions(rig, &blit, bytes) * 1024 / (double)bytes);
	rig->table = (struct rig_range){ 0 };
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

	planner_open(allocate_for_tables, true);
	rig->read = ignore_read;
	rig->write = count_write;
	printf("%-26s %12s %12s\n", "shape", "instr/KiB", "ns/record");
	for (int number = 0; number < LINEAR_SHAPES + BOX_SHAPES; number++)
		report_shape(rig, number);
	report_blocks(rig, 64);
	report_blocks(rig, 32768);
	printf("\n%-26s %12s %12s\n", "bytes", "copy instr", "fill instr");
	report_single(rig, 8);
	report_single(rig, 256);
	report_single(rig, 4096);
	rig_destroy(rig);
	return EXIT_SUCCESS;
}
