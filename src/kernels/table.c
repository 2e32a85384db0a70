#include "kernels/table.h"

#include "kernels/layout.h"

void kfdrt_table_index(uint64_t *base, uint32_t capacity, uint32_t count,
		       uint64_t end)
{
	for (int level = 1;
	     level <= KFDRT_INDEX_LEVELS && count % KFDRT_INDEX_FANOUT == 0;
	     level++) {
		count /= KFDRT_INDEX_FANOUT;
		base[kfdrt_table_level(capacity, level) + count - 1] = end;
	}
}

uint64_t kfdrt_table_write_box(uint64_t *record, uint64_t start,
			       const struct kfdrt_blit_box *box)
{
	struct kfdrt_blit_shape shape = kfdrt_layout_shape(box);
	uint64_t steps = (shape.units - 1) / (uint64_t)KFDRT_STEP_UNITS + 1;
	uint64_t end = start + steps * (uint64_t)KFDRT_STEP;

	*(struct kfdrt_blit_box_record *)record =
		(struct kfdrt_blit_box_record){
			.dst = kfdrt_layout_rows(box->dst, box->dst_pitch,
						 box->dst_slice, box->height),
			.src = kfdrt_layout_rows(box->src, box->src_pitch,
						 box->src_slice, box->height),
			.shape = shape,
			.end = end,
		};
	return end;
}

void kfdrt_table_dispatch(struct kfdrt_blit *blit, uint64_t address,
			  uint64_t length, uint32_t count, uint32_t capacity)
{
	blit->args_size = blit->kernel == KFDRT_BLIT_BATCH
				  ? sizeof(blit->args.batch)
				  : sizeof(blit->args.table);
	blit->args.batch.pairs = (struct kfdrt_blit_pairs){ 0 };
	blit->args.table =
		kfdrt_layout_table(blit, address, length, count, capacity);
}
