/*
 * Turning lists of routed moves into commands. There is an encoder for each
 * enum kfdrt_way. Each adds to the buffer's open group, and may overwrite the
 * moves' @next.
 */
#ifndef KFDRT_API_COPY_ENCODE_H
#define KFDRT_API_COPY_ENCODE_H

#include "api/copy/move.h"

/* A compound command moves about this much at most. That lets streams take
 * turns at the workers, and bounds what is pinned at once. */
#define KFDRT_COMPOUND_BYTES (64 * MIB)

/* Map the device memory that a resolved move names on @gpu. */
int kfdrt_move_map(const struct kfdrt_move *move, struct kfdrt_gpu *gpu);

/*
 * Route the list of resolved moves that starts at @move, and encode them as one
 * group. If they are @small and the stream is idle, the caller does the CPU's
 * part itself.
 */
int kfdrt_encode_phase(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		       bool small);

/* Encode moves whose memory GPUs have mapped, as SDMA packets and one dispatch
 * for each GPU. */
int kfdrt_encode_gpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves);

/* Encode the moves, if there are any, as one host command with @flags. */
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

/* Copy a list of moves that has @bytes in all. This thread does it, helped by
 * workers if it is large. */
void kfdrt_walk_on_cpu(const struct kfdrt_profile *profile, uint64_t bytes,
		       kfdrt_walker *walk, const void *list);

/* The same for a plain list of moves. */
struct kfdrt_cpu_copy {
	const struct kfdrt_profile *profile;
	struct kfdrt_moves moves;
};

void kfdrt_run_on_cpu(const struct kfdrt_cpu_copy *copy);

/* For compound commands: run the list from @first on GPUs, or stage one @move.
 * Both wait until the copies are done. */
int kfdrt_run_on_gpu(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *first);
int kfdrt_run_staged(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *move);

#endif
