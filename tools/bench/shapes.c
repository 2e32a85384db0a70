#include "bench/shapes.h"

#include "bench/statistics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BIT(n) (1U << (n))
#define KV_DIRECTIONS                                                       \
	(BIT(H2D) | BIT(D2H) | BIT(D2D) | BIT(PEER) | BIT(REGISTERED_H2D) | \
	 BIT(REGISTERED_D2H))
#define SWEEP_DIRECTIONS                                                  \
	(BIT(H2D) | BIT(D2H) | BIT(D2D) | BIT(PEER) | BIT(PAGEABLE_H2D) | \
	 BIT(PAGEABLE_D2H))
#define ANY_METHOD (BIT(METHOD_COUNT) - 1)

/* Each buffer ends with this many bytes that no copy may touch. */
#define CANARY_BYTES 256

#define MIXED_LEAST 16
#define SKEWED_SMALL_BYTES 256
#define LAGHOS_LEAST (164 * KIB)
#define LAGHOS_BUFFERS 512
#define BOX_ROW_BYTES 1024
#define HALO_NEIGHBOURS 26

const char *const direction_names[DIRECTION_COUNT] = {
	"h2d",
	"d2h",
	"d2d",
	"peer",
	"registered-h2d",
	"registered-d2h",
	"pageable-h2d",
	"pageable-d2h",
	"pageable-both",
	"h2h",
};

const enum memory direction_memory[DIRECTION_COUNT][2] = {
	[H2D] = { MEMORY_DEVICE, MEMORY_PINNED },
	[D2H] = { MEMORY_PINNED, MEMORY_DEVICE },
	[D2D] = { MEMORY_DEVICE, MEMORY_DEVICE },
	[PEER] = { MEMORY_PEER, MEMORY_DEVICE },
	[H2H] = { MEMORY_PINNED, MEMORY_PINNED },
	[REGISTERED_H2D] = { MEMORY_DEVICE, MEMORY_REGISTERED },
	[REGISTERED_D2H] = { MEMORY_REGISTERED, MEMORY_DEVICE },
	[PAGEABLE_H2D] = { MEMORY_DEVICE, MEMORY_PAGEABLE },
	[PAGEABLE_D2H] = { MEMORY_PAGEABLE, MEMORY_DEVICE },
	[PAGEABLE_BOTH] = { MEMORY_DEVICE, MEMORY_PAGEABLE },
};

const char *const method_names[METHOD_COUNT] = { "batch", "loop", "prepared" };

static struct piece *reserve(struct layout *layout, size_t count)
{
	layout->count = count;
	return layout->pieces = cli_need(calloc(count, sizeof(struct piece)));
}

static struct piece linear(size_t size)
{
	return (struct piece){ .dst.buffer = BUFFER_TO,
			       .src.buffer = BUFFER_FROM,
			       .width = (uint32_t)size,
			       .height = 1,
			       .depth = 1 };
}

/* Give each end its own order, so that entries do not merge. */
static void scatter(struct layout *layout, size_t alignment, bool misalign)
{
	for (uint64_t end = 0; end < 2; end++) {
		uint32_t *order = shuffled(layout->count, end);
		uint64_t at = 0, seed = end;

		for (size_t i = 0; i < layout->count; i++) {
			struct piece *piece = &layout->pieces[order[i]];
			struct place *place = end ? &piece->src : &piece->dst;

			at += misalign ? random_next(&seed) % alignment : 0;
			place->offset = at;
			at += place->slice_pitch ? place->slice_pitch
						 : piece->width;
			at = roundup(at, alignment);
		}
		free(order);
	}
}

static void lay_blocks(struct layout *layout, size_t count, size_t size)
{
	struct piece *pieces = reserve(layout, count);

	for (size_t i = 0; i < count; i++)
		pieces[i] = linear(size);
	scatter(layout, 16, false);
}

/* Draw sizes from MIXED_LEAST up to @most, so that each power-of-two range is
 * equally likely. */
static void draw_sizes(struct layout *layout, size_t count, size_t most,
		       size_t multiple)
{
	struct piece *pieces = reserve(layout, count);
	uint64_t octaves = __builtin_ctzll(most / MIXED_LEAST), seed = 0;

	for (size_t i = 0; i < count; i++) {
		size_t size = (size_t)MIXED_LEAST
			      << random_next(&seed) % octaves;

		size += random_next(&seed) % size;
		pieces[i] = linear(size / multiple * multiple);
	}
}

static void lay_mixed(struct layout *layout, size_t count, size_t size)
{
	draw_sizes(layout, count, size, 16);
	scatter(layout, 16, false);
}

static void lay_unaligned(struct layout *layout, size_t count, size_t size)
{
	draw_sizes(layout, count, size, 1);
	scatter(layout, 16, true);
}

static void lay_skewed(struct layout *layout, size_t count, size_t size)
{
	struct piece *pieces = reserve(layout, count);

	for (size_t i = 0; i < count; i++)
		pieces[i] = linear(i ? SKEWED_SMALL_BYTES : size);
	scatter(layout, 16, false);
}

/* Imitate the Laghos solver, which uploads and downloads the same vectors again
 * and again. */
static void lay_laghos(struct layout *layout, size_t count, size_t size)
{
	struct piece *pieces = reserve(layout, count);

	for (size_t i = 0; i < count; i++) {
		uint64_t vector = i % LAGHOS_BUFFERS, seed = vector;
		size_t more = random_next(&seed) % (size - LAGHOS_LEAST);

		pieces[i] = linear(LAGHOS_LEAST + more / 8 * 8);
		pieces[i].dst.offset = pieces[i].src.offset = vector * size;
		if (vector % 2) {
			pieces[i].dst.buffer = BUFFER_FROM;
			pieces[i].src.buffer = BUFFER_TO;
		}
	}
}

static struct piece rows(size_t width, size_t height, size_t pitch)
{
	struct piece piece = linear(width);

	piece.height = (uint32_t)height;
	piece.dst.row_pitch = piece.src.row_pitch = (uint32_t)pitch;
	piece.dst.slice_pitch = piece.src.slice_pitch =
		(uint32_t)(pitch * height);
	return piece;
}

static void lay_thin(struct layout *layout, size_t height, size_t pitch)
{
	*reserve(layout, 1) = rows(1, height, pitch);
	layout->boxes = true;
}

static void lay_boxes(struct layout *layout, size_t count, size_t size)
{
	struct piece *pieces = reserve(layout, count);

	for (size_t i = 0; i < count; i++)
		pieces[i] = rows(BOX_ROW_BYTES, size / BOX_ROW_BYTES,
				 2 * BOX_ROW_BYTES);
	scatter(layout, 16, false);
	layout->boxes = true;
}

/* The grid is a cube of doubles, @cells on a side, inside one layer of ghost
 * cells. Return: the place of the cells that face the neighbour in direction
 * @steps or, if @ghost, of the ghost cells on the opposite side. */
static struct place in_grid(const int steps[3], size_t cells, bool ghost,
			    enum buffer buffer)
{
	size_t side = cells + 2, index = 0;

	for (int axis = 2; axis >= 0; axis--) {
		size_t inner = steps[axis] > 0 ? cells : 1;
		size_t outer = steps[axis] > 0 ? 0 : cells + 1;

		index = index * side + (ghost && steps[axis] ? outer : inner);
	}
	return (struct place){ index * sizeof(double), side * sizeof(double),
			       side * side * sizeof(double), buffer };
}

static void lay_halo(struct layout *layout, size_t cells, bool from_grid,
		     bool to_grid)
{
	struct piece *piece = reserve(layout, HALO_NEIGHBOURS);
	uint64_t packed_at = 0;

	for (int n = 0; n < 27; n++) {
		int steps[3] = { n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1 };
		size_t width = (steps[0] ? 1 : cells) * sizeof(double);

		if (!steps[0] && !steps[1] && !steps[2])
			continue;
		*piece = rows(width, steps[1] ? 1 : cells, width);
		piece->depth = steps[2] ? 1 : cells;
		piece->dst.offset = piece->src.offset = packed_at;
		packed_at += (uint64_t)piece->dst.slice_pitch * piece->depth;
		if (to_grid)
			piece->dst = in_grid(steps, cells, true, BUFFER_TO);
		if (from_grid)
			piece->src = in_grid(steps, cells, false,
					     to_grid ? BUFFER_TO : BUFFER_FROM);
		piece++;
	}
	layout->boxes = true;
}

static void lay_pack(struct layout *layout, size_t count, size_t cells)
{
	(void)count;
	lay_halo(layout, cells, true, false);
}

static void lay_unpack(struct layout *layout, size_t count, size_t cells)
{
	(void)count;
	lay_halo(layout, cells, false, true);
}

static void lay_in_place(struct layout *layout, size_t count, size_t cells)
{
	(void)count;
	lay_halo(layout, cells, true, true);
}

const struct shape shapes[] = {
	{ "size", "one copy, from 8 bytes to 128 MiB", lay_blocks, 1, 128 * MIB,
	  SWEEP_DIRECTIONS, BIT(METHOD_LOOP),
	  SHAPE_SWEEP | SHAPE_SCALE_SIZE | SHAPE_QUICK },
	{ "kv-4k", "a KV-cache swap: 4096 shuffled blocks of 4 KiB", lay_blocks,
	  4096, 4 * KIB, KV_DIRECTIONS, ANY_METHOD, SHAPE_QUICK },
	{ "kv-32k", "a KV-cache swap: 16,384 blocks of 32 KiB", lay_blocks,
	  16384, 32 * KIB, KV_DIRECTIONS, ANY_METHOD, 0 },
	{ "kv-1m", "a KV-cache swap: 512 blocks of 1 MiB", lay_blocks, 512, MIB,
	  KV_DIRECTIONS, ANY_METHOD, 0 },
	{ "tiny", "1,048,576 entries of 64 bytes", lay_blocks, MIB, 64,
	  BIT(D2D), ANY_METHOD, 0 },
	{ "mixed", "4096 entries from 16 bytes to 1 MiB, aligned to 16",
	  lay_mixed, 4096, MIB, BIT(D2D), ANY_METHOD, 0 },
	{ "unaligned", "4096 entries from 16 bytes to 1 MiB, at any alignment",
	  lay_unaligned, 4096, MIB, BIT(D2D), ANY_METHOD, 0 },
	{ "skewed", "256 MiB among 65,535 entries of 256 bytes", lay_skewed,
	  65536, 256 * MIB, BIT(D2D), ANY_METHOD, SHAPE_SCALE_SIZE },
	{ "laghos",
	  "12,552 pageable copies of 164 to 202 KiB, on up to four GPUs at once",
	  lay_laghos, 12552, 202 * KIB, BIT(PAGEABLE_BOTH), BIT(METHOD_LOOP),
	  SHAPE_EVERY_GPU },
	{ "halo-pack", "the 26 boundaries of 64 x 64 x 64 doubles, to a buffer",
	  lay_pack, 1, 64, BIT(D2D), ANY_METHOD, SHAPE_QUICK },
	{ "halo-unpack", "the 26 boundaries, from a buffer to the ghost cells",
	  lay_unpack, 1, 64, BIT(D2D), ANY_METHOD, 0 },
	{ "halo-in-place", "the 26 boundaries, to the grid's own ghost cells",
	  lay_in_place, 1, 64, BIT(D2D), ANY_METHOD, 0 },
	{ "thin-1024", "1,048,576 rows of 1 byte, at a pitch of 1024", lay_thin,
	  MIB, 1024, BIT(D2D), BIT(METHOD_LOOP), 0 },
	{ "thin-1042", "1,048,576 rows of 1 byte, at a pitch of 1042", lay_thin,
	  MIB, 1042, BIT(D2D), BIT(METHOD_LOOP), 0 },
	{ "stalled", "1,000,000 calls of one entry behind a long kernel",
	  lay_blocks, 1000000, 16, BIT(H2D),
	  BIT(METHOD_BATCH) | BIT(METHOD_LOOP), SHAPE_STALLED },
	{ "ping", "one copy of 8 bytes, submitted and awaited", lay_blocks, 1,
	  8, BIT(H2D) | BIT(D2H) | BIT(D2D), BIT(METHOD_LOOP), SHAPE_QUICK },
	{ "ping-resident",
	  "one copy on a resident stream, from 8 bytes to 32 KiB", lay_blocks,
	  1, 32 * KIB, BIT(H2D) | BIT(D2H) | BIT(D2D), BIT(METHOD_LOOP),
	  SHAPE_SWEEP | SHAPE_RESIDENT },
	{ "ping-kernel", "one kernel that ends at once, submitted and awaited",
	  lay_blocks, 1, 0, BIT(D2D), BIT(METHOD_LOOP),
	  SHAPE_KERNEL | SHAPE_QUICK },
	{ .name = NULL },
};

const struct shape shape_blocks = { "blocks", .lay_out = lay_blocks };
const struct shape shape_boxes = { "boxes", .lay_out = lay_boxes };

static uint64_t row_offset(const struct place *place, uint64_t y, uint64_t z)
{
	return place->offset + y * place->row_pitch + z * place->slice_pitch;
}

/* Grow the buffer to hold @piece in whole slices, because some runtimes check a
 * box by its pitches and not by the end of its last row. */
static void cover(struct layout *layout, const struct piece *piece,
		  const struct place *place)
{
	size_t end = row_offset(place, 0, piece->depth) + piece->width +
		     CANARY_BYTES;

	if (layout->buffer_bytes[place->buffer] < end)
		layout->buffer_bytes[place->buffer] = end;
}

struct layout shape_layout(const struct shape *shape, size_t count, size_t size)
{
	struct layout layout = { .buffer_bytes = { CANARY_BYTES,
						   CANARY_BYTES } };

	shape->lay_out(&layout, count, size);
	for (size_t i = 0; i < layout.count; i++) {
		const struct piece *piece = &layout.pieces[i];

		cover(&layout, piece, &piece->dst);
		cover(&layout, piece, &piece->src);
		layout.bytes +=
			(uint64_t)piece->width * piece->height * piece->depth;
	}
	return layout;
}

void layout_apply(const struct layout *layout, char *const buffers[2])
{
	for (size_t i = 0; i < layout->count; i++) {
		const struct piece *piece = &layout->pieces[i];
		char *dst = buffers[piece->dst.buffer];
		const char *src = buffers[piece->src.buffer];

		for (uint32_t z = 0; z < piece->depth; z++)
			for (uint32_t y = 0; y < piece->height; y++)
				memcpy(dst + row_offset(&piece->dst, y, z),
				       src + row_offset(&piece->src, y, z),
				       piece->width);
	}
}
