/*
 * Turning lists of routed moves into commands. Each function adds to the call's
 * open group, and takes over the moves' links.
 */
#ifndef KFDRT_API_PLAN_EMIT_H
#define KFDRT_API_PLAN_EMIT_H

#include "api/plan/move.h"

/* Moves within a GPU's reach: one dispatch for each GPU, and SDMA packets. */
int kfdrt_emit_gpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves);

/* One host command that runs the moves in their order, if there are any. */
int kfdrt_emit_cpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves,
		   const char *what, const char *why);
void kfdrt_run_on_cpu(const struct kfdrt_move *move);

/* These two start in the open group and add more. */
int kfdrt_emit_staged(const struct kfdrt_plan *plan, struct kfdrt_moves moves);
int kfdrt_emit_lazy(const struct kfdrt_plan *plan, struct kfdrt_moves moves);

#endif
