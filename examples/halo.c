/*
 * Halo exchange: each GPU holds one block of a periodic grid that is cut along
 * z. A block's 26 ghost regions are prepared once as a batch, and replayed each
 * step.
 */
#include "check.h"

#define MAX_GPUS 4
#define STEPS 3
#define INNER 32
#define SIDE (INNER + 2)
#define ROW (SIDE * sizeof(double))
#define SLICE (SIDE * ROW)

typedef double grid[SIDE][SIDE][SIDE];

struct block {
	kfdrt_device *gpu;
	kfdrt_stream *stream;
	kfdrt_batch *halo;
	void *cells;
};

static struct block blocks[MAX_GPUS];
static int count;
static grid host;

static void *cell(const struct block *block, int x, int y, int z)
{
	return (char *)block->cells + z * SLICE + y * ROW + x * sizeof(double);
}

static void prepare_halo(int index)
{
	/* Along one axis: below, within and above. */
	static const int ghost[] = { 0, 1, INNER + 1 },
			 inner[] = { INNER, 1, 1 };
	static const size_t extent[] = { 1, INNER, 1 };
	struct block *block = &blocks[index];
	struct kfdrt_box boxes[26], *box = boxes;

	for (int i = 0; i < 27; i++) {
		int x = i % 3, y = i / 3 % 3, z = i / 9;
		const struct block *neighbour =
			&blocks[(index + count + z - 1) % count];

		if (x == 1 && y == 1 && z == 1)
			continue;
		*box++ = (struct kfdrt_box){
			.dst = cell(block, ghost[x], ghost[y], ghost[z]),
			.src = cell(neighbour, inner[x], inner[y], inner[z]),
			.width = extent[x] * sizeof(double),
			.height = extent[y],
			.depth = extent[z],
			.dst_row_pitch = ROW,
			.dst_slice_pitch = SLICE,
			.src_row_pitch = ROW,
			.src_slice_pitch = SLICE,
		};
	}
	check(kfdrt_prepare_boxes(block->gpu, boxes, 26, 0, NULL,
				  &block->halo));
}

/* What a cell should hold, ghosts included. */
static double value(int index, int step, int x, int y, int z)
{
	int depth = count * INNER;
	int global_z = (index * INNER + z - 1 + depth) % depth;

	return ((global_z * INNER + (y + INNER - 1) % INNER) * INNER +
		(x + INNER - 1) % INNER) +
	       step / 8.0;
}

/* This stands for the kernel that computes a step: it writes inner cells only.
 */
static void compute(int index, int step)
{
	struct kfdrt_box inner = { cell(&blocks[index], 1, 1, 1),
				   &host[1][1][1],
				   INNER * sizeof(double),
				   INNER,
				   INNER,
				   ROW,
				   SLICE,
				   ROW,
				   SLICE,
				   KFDRT_COPY_READ_IN_CALL,
				   0 };

	for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
		int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;

		host[z][y][x] = value(index, step, x, y, z);
	}
	check(kfdrt_copy_boxes(blocks[index].stream, &inner, 1, 0, NULL));
}

/* On the GPUs: the host does not wait. */
static void wait_for_neighbours(void)
{
	for (int i = 0; i < count; i++) {
		check(kfdrt_stream_wait_stream(blocks[i].stream,
					       blocks[(i + 1) % count].stream));
		check(kfdrt_stream_wait_stream(
			blocks[i].stream,
			blocks[(i + count - 1) % count].stream));
	}
}

static int count_wrong_cells(int index, int step)
{
	int wrong = 0;

	check(kfdrt_copy(blocks[index].stream, host, blocks[index].cells,
			 sizeof(grid), 0));
	check(kfdrt_stream_wait(blocks[index].stream, KFDRT_FOREVER));
	for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
		int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;

		wrong += host[z][y][x] != value(index, step, x, y, z);
	}
	return wrong;
}

int main(void)
{
	int wrong = 0;

	count = count_linked_gpus();
	count = count < MAX_GPUS ? count : MAX_GPUS;
	for (int i = 0; i < count; i++) {
		check(kfdrt_open(i, &blocks[i].gpu));
		check(kfdrt_stream_create(blocks[i].gpu, 0, &blocks[i].stream));
		check(kfdrt_alloc_device(blocks[i].gpu, sizeof(grid), 0,
					 &blocks[i].cells));
	}
	for (int i = 0; i < count; i++)
		prepare_halo(i);

	for (int step = 1; step <= STEPS; step++) {
		for (int i = 0; i < count; i++)
			compute(i, step);
		wait_for_neighbours();
		for (int i = 0; i < count; i++)
			check(kfdrt_replay(blocks[i].stream, blocks[i].halo));
		wait_for_neighbours();
	}

	for (int i = 0; i < count; i++)
		wrong += count_wrong_cells(i, STEPS);
	printf("%d steps on %d GPUs, %d wrong cells\n", STEPS, count, wrong);
	for (int i = 0; i < count; i++)
		kfdrt_close(blocks[i].gpu);
	return wrong != 0;
}
