/*
 * Turning lists of routed moves into commands, with an encoder for each way.
 * Each adds to the open group, and takes over the moves' links.
 */
#ifndef KFDRT_API_COPY_ENCODE_H
#define KFDRT_API_COPY_ENCODE_H

#include "api/copy/move.h"

/* A compound command moves about this much, so that streams take turns at the
 * workers, and what is pinned at once has a bound. */
#define KFDRT_COMPOUND_BYTES (64 * MIB)

/* Moves within a GPU's reach: one dispatch for each GPU, and SDMA packets. */
int kfdrt_encode_gpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves);

/* One host command with @flags that runs the moves, if there are any. */
int kfdrt_encode_cpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves,
		     uint16_t flags);

/* These three make compound commands. */
int kfdrt_encode_pinned(const struct kfdrt_plan *plan,
			struct kfdrt_moves moves);
int kfdrt_encode_staged(const struct kfdrt_plan *plan,
			struct kfdrt_moves moves);
int kfdrt_encode_lazy(const struct kfdrt_plan *plan, struct kfdrt_moves moves);

/* Whether a move is so large that pinning its pageable operand pays. */
bool kfdrt_should_pin(const struct kfdrt_plan *plan,
		      const struct kfdrt_move *move);

/* For compound commands: do a move, or the list from @first, and wait for it.
 */
void kfdrt_run_on_cpu(const struct kfdrt_move *move);
int kfdrt_run_on_gpu(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *first);
int kfdrt_run_staged(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *move);

#endif
