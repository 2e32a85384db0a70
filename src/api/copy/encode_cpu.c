#include "api/copy/encode.h"

static void swap_bytes(char *a, char *b, size_t size)
{
	char held[KFDRT_PAGE];

	for (size_t at = 0; at < size; at += sizeof(held)) {
		size_t part = min_u64(size - at, sizeof(held));

		memcpy(held, a + at, part);
		memmove(a + at, b + at, part);
		memcpy(b + at, held, part);
	}
}

void kfdrt_run_on_cpu(const struct kfdrt_move *move)
{
	const struct kfdrt_blit_box *box = &move->box;

	for (uint64_t z = 0; z < box->depth; z++) {
		char *dst = (char *)box->dst + z * box->dst_slice;
		char *src = (char *)box->src + z * box->src_slice;

		for (uint64_t y = 0; y < box->height; y++) {
			if (move->flags & KFDRT_COPY_SWAP)
				swap_bytes(dst + y * box->dst_pitch,
					   src + y * box->src_pitch,
					   box->width);
			else
				memmove(dst + y * box->dst_pitch,
					src + y * box->src_pitch, box->width);
		}
	}
}

static int run_moves(const void *first, struct kfdrt_executor *unused)
{
	uint64_t copies = 0;

	(void)unused;
	for (const struct kfdrt_move *move = first; move; move = move->next) {
		kfdrt_run_on_cpu(move);
		copies++;
	}
	/* A large copy may use non-temporal stores. */
	kfdrt_store_fence();
	kfdrt_host_counts.cpu_copies += copies;
	return 0;
}

int kfdrt_encode_cpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves,
		     uint16_t flags)
{
	if (!moves.first)
		return 0;
	return kfdrt_cmdbuf_add_host(
		plan->cmdbuf,
		(struct kfdrt_label){ plan->what, moves.first->route.why,
				      moves.bytes, moves.count, 0 },
		flags, run_moves, moves.first, 0);
}
