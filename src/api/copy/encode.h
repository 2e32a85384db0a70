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

/* Map the device memory that a resolved move names on @gpu. */
int kfdrt_move_map(const struct kfdrt_move *move, struct kfdrt_gpu *gpu);

/* Route the list of resolved moves from @move, and encode them as one group. If
 * they are @small, an idle stream's caller does the CPU's part. */
int kfdrt_encode_phase(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		       bool small);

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

/* A walker calls kfdrt_copy_slices() on each move of its list, in an order that
 * is always the same. Several threads may run it at once. */
struct kfdrt_slicer;
typedef void kfdrt_walker(const void *list, struct kfdrt_slicer *slicer);

/* Copy this thread's part of @move, which is all of it if @slicer is NULL. */
void kfdrt_copy_slices(struct kfdrt_slicer *slicer,
		       const struct kfdrt_move *move);

/* Copy a list of @bytes on this thread, with others' help if it is large. */
void kfdrt_walk_on_cpu(const struct kfdrt_profile *profile, uint64_t bytes,
		       kfdrt_walker *walk, const void *list);

/* The same for a plain list of moves. */
struct kfdrt_cpu_copy {
	const struct kfdrt_profile *profile;
	struct kfdrt_moves moves;
};

void kfdrt_run_on_cpu(const struct kfdrt_cpu_copy *copy);

/* For compound commands: do the list from @first, or stage a move, and wait. */
int kfdrt_run_on_gpu(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *first);
int kfdrt_run_staged(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *move);

#endif
