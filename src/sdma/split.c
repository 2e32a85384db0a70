#include "sdma/split.h"

#include "base/util.h"

int kfdrt_sdma_split_linear(struct kfdrt_sdma_sink *sink, uint32_t header,
			    uint64_t dst, uint64_t src, uint64_t size)
{
	uint32_t most = kfdrt_sdma_max_copy(sink);
	uint32_t packet[SDMA_COPY_DWORDS];
	int error = 0;

	for (uint64_t at = 0; at < size && !error; at += most) {
		uint32_t part = min_u64(size - at, most);

		sdma_encode_linear(packet, header, dst + at, src + at, part);
		error = sink->put(sink, packet, ARRAY_SIZE(packet), part);
	}
	return error;
}

int kfdrt_sdma_split_fill(struct kfdrt_sdma_sink *sink, uint64_t dst,
			  uint32_t pattern, uint64_t size)
{
	uint32_t packet[SDMA_FILL_DWORDS];
	int error = 0;

	for (uint64_t at = 0; at < size && !error; at += SDMA_MAX_FILL) {
		uint32_t part = min_u64(size - at, SDMA_MAX_FILL);

		sdma_encode_fill(packet, dst + at, pattern, part);
		error = sink->put(sink, packet, ARRAY_SIZE(packet), part);
	}
	return error;
}

static struct sdma_surface dst_at(const struct kfdrt_blit_box *box, uint64_t x,
				  uint64_t y, uint64_t z)
{
	return (struct sdma_surface){ box->dst + x + y * box->dst_pitch +
					      z * box->dst_slice,
				      box->dst_pitch,
				      box->depth > 1 ? box->dst_slice : 0 };
}

static struct sdma_surface src_at(const struct kfdrt_blit_box *box, uint64_t x,
				  uint64_t y, uint64_t z)
{
	return (struct sdma_surface){ box->src + x + y * box->src_pitch +
					      z * box->src_slice,
				      box->src_pitch,
				      box->depth > 1 ? box->src_slice : 0 };
}

static int split_rows(struct kfdrt_sdma_sink *sink,
		      const struct kfdrt_blit_box *box)
{
	int error = 0;

	for (uint64_t z = 0; z < box->depth && !error; z++)
		for (uint64_t y = 0; y < box->height && !error; y++)
			error = kfdrt_sdma_split_linear(
				sink, SDMA_COPY, dst_at(box, 0, y, z).address,
				src_at(box, 0, y, z).address, box->width);
	return error;
}

/* The box's pitches fit the fields; its extents need not. */
static int split_tiles(struct kfdrt_sdma_sink *sink,
		       const struct kfdrt_blit_box *box,
		       unsigned int log2_element)
{
	uint64_t columns =
		divide_up(box->width >> log2_element, SDMA_WINDOW_MAX_XY);
	uint64_t bands = divide_up(box->height, SDMA_WINDOW_MAX_XY);
	uint64_t layers = divide_up(box->depth, SDMA_WINDOW_MAX_Z);
	uint64_t widest = (uint64_t)SDMA_WINDOW_MAX_XY << log2_element;
	uint32_t packet[SDMA_WINDOW_DWORDS];
	int error = 0;

	for (uint64_t i = 0; i < columns * bands * layers && !error; i++) {
		uint64_t x = i % columns * widest;
		uint64_t y = i / columns % bands * SDMA_WINDOW_MAX_XY;
		uint64_t z = i / columns / bands * SDMA_WINDOW_MAX_Z;
		uint64_t width = min_u64(box->width - x, widest);
		uint64_t rows = min_u64(box->height - y, SDMA_WINDOW_MAX_XY);
		uint64_t slices = min_u64(box->depth - z, SDMA_WINDOW_MAX_Z);

		sdma_encode_window(packet, dst_at(box, x, y, z),
				   src_at(box, x, y, z), log2_element,
				   width >> log2_element, rows, slices);
		error = sink->put(sink, packet, ARRAY_SIZE(packet),
				  width * rows * slices);
	}
	return error;
}

/* The row pitches are multiples of 4. */
static int split_aligned(struct kfdrt_sdma_sink *sink,
			 const struct kfdrt_blit_box *box)
{
	uint64_t slices = box->depth > 1 ? box->dst_slice | box->src_slice : 0;
	uint64_t rows = box->width | box->dst_pitch | box->src_pitch |
			((box->dst | box->src) & 3) | SDMA_WINDOW_MAX_ELEMENT;
	unsigned int log2_element = __builtin_ctzll(rows | slices);
	struct kfdrt_blit_box slice = *box;
	int error = 0;

	if (max_u64(box->dst_pitch, box->src_pitch) >> log2_element >
	    SDMA_WINDOW_MAX_PITCH)
		return split_rows(sink, box);
	if (box->depth == 1 ||
	    (slices % 4 == 0 && max_u64(box->dst_slice, box->src_slice) >>
					log2_element <= SDMA_WINDOW_MAX_SLICE))
		return split_tiles(sink, box, log2_element);

	/* A slice pitch that is no multiple of 4 shifts each slice's alignment,
	 * which the element, chosen with it in mind, allows for. */
	slice.depth = 1;
	for (uint64_t z = 0; z < box->depth && !error; z++) {
		slice.dst = dst_at(box, 0, 0, z).address;
		slice.src = src_at(box, 0, 0, z).address;
		error = split_tiles(sink, &slice, log2_element);
	}
	return error;
}

int kfdrt_sdma_split_box(struct kfdrt_sdma_sink *sink,
			 const struct kfdrt_blit_box *box)
{
	/* Pitches must be multiples of 4. If they are not, those of every
	 * second or every fourth row are. */
	uint64_t stride =
		4 >> __builtin_ctzll(box->dst_pitch | box->src_pitch | 4);
	struct kfdrt_blit_box part = *box;
	int error = 0;

	if (sink->cautious || box->height <= stride)
		return split_rows(sink, box);
	part.dst_pitch *= stride;
	part.src_pitch *= stride;
	for (uint64_t y = 0; y < stride && !error; y++) {
		part.dst = dst_at(box, 0, y, 0).address;
		part.src = src_at(box, 0, y, 0).address;
		part.height = divide_up(box->height - y, stride);
		error = split_aligned(sink, &part);
	}
	return error;
}
