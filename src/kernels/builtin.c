#include "kernels/builtin.h"

#include "kernels/fill.h"

void kfdrt_blit_fill_box(struct kfdrt_blit *blit,
			 const struct kfdrt_blit_box *box, uint64_t pattern,
			 unsigned int pattern_size)
{
	kfdrt_blit_fill_at(blit, &blit->args.fill, box,
			   kfdrt_pattern_repeat(pattern, pattern_size));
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
