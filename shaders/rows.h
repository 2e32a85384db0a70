/*
 * From a unit's number to its place in a pitched box, with no division. Units
 * are numbered along rows, each of which has the same number of them.
 */
#ifndef KFDRT_SHADERS_ROWS_H
#define KFDRT_SHADERS_ROWS_H

#include "move.h"

/* Where a step begins. All lanes share it. */
struct origin {
	uint64_t row, slice; /* both counted from the start of the box */
	uint64_t x, y; /* the unit within its row, the row within its slice */
	uint32_t units; /* how many of the step's are in the box */
};

/* Where a unit is, from the origin's row. */
struct place {
	uint32_t rows, slices;
	uint64_t x;
};

/* Divide by multiplying with the reciprocal. The product is less than the
 * quotient by at most one. */
GPU_FUNCTION uint64_t divide(uint64_t n, struct kfdrt_blit_divisor divisor)
{
	uint64_t quotient = gpu_multiply_high(n, divisor.reciprocal);

	return n - quotient * divisor.value < divisor.value ? quotient
							    : quotient + 1;
}

/*
 * (@base + @add) / @divisor, for @base < @divisor and @add < 256. Past the
 * first wrap fewer than 256 are left, for which a 16-bit reciprocal is exact.
 */
GPU_FUNCTION uint32_t wraps(uint64_t base, uint32_t add,
			    struct kfdrt_blit_divisor divisor)
{
	uint32_t room = (uint32_t)min64(divisor.value - base, KFDRT_STEP_UNITS);
	uint32_t reciprocal = (uint32_t)(divisor.reciprocal >> 48) + 1;

	return add < room ? 0 : 1 + ((add - room) % 256 * reciprocal >> 16);
}

GPU_FUNCTION struct origin find_origin(const struct kfdrt_blit_shape *shape,
				       uint64_t unit)
{
	struct origin origin;

	origin.row = divide(unit, shape->row_units);
	origin.x = unit - origin.row * shape->row_units.value;
	origin.slice = divide(origin.row, shape->height);
	origin.y = origin.row - origin.slice * shape->height.value;
	origin.units = (uint32_t)min64(shape->units - unit, KFDRT_STEP_UNITS);
	return origin;
}

GPU_FUNCTION struct place find_place(const struct kfdrt_blit_shape *shape,
				     const struct origin *origin, uint32_t unit)
{
	struct place place;

	place.rows = wraps(origin->x, unit, shape->row_units);
	place.slices = wraps(origin->y, place.rows, shape->height);
	place.x = origin->x + unit - place.rows * shape->row_units.value;
	return place;
}

/* @rows, but based at the origin's row. */
GPU_FUNCTION struct kfdrt_blit_rows rebase(struct kfdrt_blit_rows rows,
					   const struct origin *origin)
{
	rows.base += origin->row * rows.pitch + origin->slice * rows.gap;
	return rows;
}

GPU_FUNCTION uint64_t row_address(struct kfdrt_blit_rows rows,
				  struct place place)
{
	return rows.base + place.rows * rows.pitch + place.slices * rows.gap;
}

/* Bytes from the start of the row at @dst to its unit @x; may be negative. */
GPU_FUNCTION int64_t unit_offset(uint64_t dst, uint64_t x)
{
	return (int64_t)(x * KFDRT_UNIT - dst % KFDRT_UNIT);
}

GPU_FUNCTION bool step_is_whole(int64_t offset, uint64_t width)
{
	return (offset >= 0) & ((uint64_t)offset + KFDRT_STEP <= width);
}

/* Cut the unit at *@offset down to its row. Return: the bytes that are left. */
GPU_FUNCTION uint32_t clip_to_row(int64_t *offset, uint64_t width)
{
	uint64_t high = min64(*offset + KFDRT_UNIT, width);

	if (*offset < 0)
		*offset = 0;
	return (uint64_t)*offset < high ? (uint32_t)(high - *offset) : 0;
}

#endif
