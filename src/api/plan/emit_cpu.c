#include "api/plan/emit.h"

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

static int run_moves(void *first)
{
	uint64_t copies = 0, staged = 0;

	for (const struct kfdrt_move *move = first; move; move = move->next) {
		kfdrt_run_on_cpu(move);
		if (move->route.way == WAY_CPU)
			copies++;
		else
			staged += kfdrt_box_bytes(&move->box);
	}
	/* A large copy may use non-temporal stores. */
	kfdrt_store_fence();
	if (copies)
		kfdrt_runtime.cpu_copies += copies;
	if (staged)
		kfdrt_runtime.staged_bytes += staged;
	return 0;
}

int kfdrt_emit_cpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves,
		   const char *what, const char *why)
{
	struct kfdrt_label label = { what, why, moves.bytes, moves.count, 0 };

	if (!moves.first)
		return 0;
	return kfdrt_call_add_host(plan->call, label, run_moves, moves.first)
		       ? 0
		       : -ENOMEM;
}
