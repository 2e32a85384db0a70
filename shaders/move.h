/* A wave's tile, and the ways in which it moves one step of it. */
#ifndef KFDRT_SHADERS_MOVE_H
#define KFDRT_SHADERS_MOVE_H

#include <gpu.h>

#include "kernels/abi.h"

#define FOR_EACH_UNIT(k) \
	GPU_UNROLL for (uint32_t k = 0; (k) < KFDRT_LANE_UNITS; (k)++)

/* The powers of two that make up a part of a unit, in the order of address. */
#define FOR_EACH_PIECE(piece) \
	GPU_UNROLL for (uint32_t piece = KFDRT_UNIT / 2; (piece); (piece) /= 2)

/* What a lane moves in a ragged step: 0 to 16 bytes for each of its units. */
struct parts {
	uint64_t dst[KFDRT_LANE_UNITS];
	uint64_t src[KFDRT_LANE_UNITS];
	uint32_t size[KFDRT_LANE_UNITS];
};

GPU_FUNCTION uint32_t min32(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

GPU_FUNCTION uint32_t max32(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

GPU_FUNCTION uint64_t min64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* Which of a step's units is this lane's @k-th. Neighbours share a line. */
GPU_FUNCTION uint32_t lane_unit(uint32_t lane, uint32_t k)
{
	return k * KFDRT_WAVE + lane;
}

/* Where that unit lies in a step that starts at @base. */
GPU_FUNCTION uint64_t unit_address(uint64_t base, uint32_t lane, uint32_t k)
{
	return base + lane * KFDRT_UNIT + k * KFDRT_WAVE * KFDRT_UNIT;
}

GPU_FUNCTION uint64_t tile_size(struct kfdrt_blit_tiling tiling)
{
	return (uint64_t)tiling.steps * KFDRT_STEP;
}

GPU_FUNCTION uint64_t tile_start(struct kfdrt_blit_tiling tiling)
{
	uint32_t wave = gpu_group() * tiling.group_waves +
			gpu_uniform(gpu_item()) / KFDRT_WAVE;

	return (uint64_t)wave * tiling.steps * KFDRT_STEP;
}

/* The 16 bytes that start at @offset in a row which is filled with @pattern. */
GPU_FUNCTION gpu_data pattern_at(uint64_t pattern, uint64_t offset)
{
	uint32_t bits = offset % 8 * 8;
	uint64_t turned = pattern >> bits | pattern << (-bits % 64);
	gpu_data data;

	data.x = data.z = (uint32_t)turned;
	data.y = data.w = (uint32_t)(turned >> 32);
	return data;
}

GPU_FUNCTION void copy_step(uint64_t dst, uint64_t src)
{
	uint32_t lane = gpu_lane();
	gpu_data data[KFDRT_LANE_UNITS];

	FOR_EACH_UNIT(k)
		data[k] = gpu_load(unit_address(src, lane, k), KFDRT_UNIT);
	FOR_EACH_UNIT(k)
		gpu_store(unit_address(dst, lane, k), KFDRT_UNIT, data[k]);
}

GPU_FUNCTION void swap_step(uint64_t a, uint64_t b)
{
	uint32_t lane = gpu_lane();
	gpu_data from_a[KFDRT_LANE_UNITS];
	gpu_data from_b[KFDRT_LANE_UNITS];

	FOR_EACH_UNIT(k) {
		from_a[k] = gpu_load(unit_address(a, lane, k), KFDRT_UNIT);
		from_b[k] = gpu_load(unit_address(b, lane, k), KFDRT_UNIT);
	}
	FOR_EACH_UNIT(k) {
		gpu_store(unit_address(a, lane, k), KFDRT_UNIT, from_b[k]);
		gpu_store(unit_address(b, lane, k), KFDRT_UNIT, from_a[k]);
	}
}

/* The OR of this lane's part sizes. Each set bit is a size of piece that it
 * needs. */
GPU_FUNCTION uint32_t pieces_of(const struct parts *parts)
{
	uint32_t pieces = 0;

	FOR_EACH_UNIT(k)
		pieces |= parts->size[k];
	return pieces;
}

/* Copy the next @piece bytes of each part whose size has that bit. */
GPU_FUNCTION void copy_pieces(struct parts *parts, uint32_t piece)
{
	gpu_data data[KFDRT_LANE_UNITS];

	FOR_EACH_UNIT(k) {
		data[k] = gpu_unset();
		if (parts->size[k] & piece)
			data[k] = gpu_load(parts->src[k], piece);
	}
	gpu_await_loads();
	FOR_EACH_UNIT(k) {
		if (!(parts->size[k] & piece))
			continue;
		gpu_store(parts->dst[k], piece, data[k]);
		if (piece != KFDRT_UNIT) {
			parts->dst[k] += piece;
			parts->src[k] += piece;
		}
	}
}

GPU_FUNCTION void copy_parts(struct parts *parts)
{
	uint32_t pieces = pieces_of(parts);

	if (gpu_any(pieces & KFDRT_UNIT))
		copy_pieces(parts, KFDRT_UNIT);
	if (!gpu_any(pieces % KFDRT_UNIT))
		return;
	FOR_EACH_PIECE(piece)
		if (gpu_any(pieces & piece))
			copy_pieces(parts, piece);
}

GPU_FUNCTION void swap_piece(uint64_t a, uint64_t b, uint32_t piece)
{
	gpu_data from_a = gpu_load(a, piece);
	gpu_data from_b = gpu_load(b, piece);

	gpu_store(a, piece, from_b);
	gpu_store(b, piece, from_a);
}

GPU_FUNCTION void swap_part(uint64_t a, uint64_t b, uint32_t size)
{
	if (size == KFDRT_UNIT) {
		swap_piece(a, b, KFDRT_UNIT);
		return;
	}
	FOR_EACH_PIECE(piece) {
		if (size & piece) {
			swap_piece(a, b, piece);
			a += piece;
			b += piece;
		}
	}
}

#endif
