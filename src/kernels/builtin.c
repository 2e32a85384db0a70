#include "kernels/builtin.h"

#include "kernels/layout.h"

static uint64_t repeat(uint64_t pattern, unsigned int size)
{
	for (unsigned int bits = size * 8; bits < 64; bits *= 2)
		pattern = (pattern & ((1ull << bits) - 1)) | pattern << bits;
	return pattern;
}

void kfdrt_blit_fill_box(struct kfdrt_blit *blit,
			 const struct kfdrt_blit_box *box, uint64_t pattern,
			 unsigned int pattern_size)
{
	struct kfdrt_blit_shape shape = kfdrt_layout_shape(box);

	blit->kernel = KFDRT_BLIT_FILL;
	blit->args_size = sizeof(blit->args.fill);
	blit->args.fill = (struct kfdrt_blit_fill_args){
		.dst = kfdrt_layout_rows(box->dst, box->dst_pitch,
					 box->dst_slice, box->height),
		.shape = shape,
		.pattern = repeat(pattern, pattern_size),
		.tiling = kfdrt_layout_tiles(blit, shape.units * KFDRT_UNIT),
	};
}

void kfdrt_blit_fill(struct kfdrt_blit *blit, uint64_t dst, uint64_t size,
		     uint64_t pattern, unsigned int pattern_size)
{
	struct kfdrt_blit_box row = {
		.dst = dst, .width = size, .height = 1, .depth = 1
	};

	kfdrt_blit_fill_box(blit, &row, pattern, pattern_size);
}

void kfdrt_blit_write(struct kfdrt_blit *blit, uint64_t address, uint64_t value,
		      unsigned int size)
{
	kfdrt_layout_single(blit, KFDRT_BLIT_WRITE, 1,
			    sizeof(blit->args.write));
	blit->args.write =
		(struct kfdrt_blit_write_args){ address, value, .size = size };
}

void kfdrt_blit_wait(struct kfdrt_blit *blit, uint64_t address,
		     unsigned int size, enum kfdrt_blit_condition condition,
		     uint64_t value, uint64_t mask, uint64_t cancel)
{
	unsigned int shift = 64 - size * 8;

	kfdrt_layout_single(blit, KFDRT_BLIT_WAIT, 1, sizeof(blit->args.wait));
	blit->args.wait = (struct kfdrt_blit_wait_args){
		.address = address,
		.cancel = cancel,
		.value = value << shift,
		.mask = mask << shift,
		.size = size,
		.condition = condition,
	};
}
