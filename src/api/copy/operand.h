/* Finding the memory that one operand of a copy names, and checking that a GPU
 * may touch it. */
#ifndef KFDRT_API_COPY_OPERAND_H
#define KFDRT_API_COPY_OPERAND_H

#include "api/copy/move.h"
#include "api/copy/pageable_ranges.h"
#include "api/copy/request.h"
#include "kfd/pages.h"

/* From this size on, a source is worth a look at the process's mappings. */
#define FILE_CHECK_BYTES MIB

/* What is remembered from one operand of a batch to the next. Arrays of two are
 * indexed by enum kfdrt_side. */
struct kfdrt_resolver {
	struct kfdrt_cmdbuf *cmdbuf;
	const struct kfdrt_request *request; /* NULL for a lone operand */
	bool prepared;
	/* The last operand's region, whose use is open already. */
	const struct kfdrt_region *regions[2];
	/* The pageable pages that were last found to exist. */
	struct kfdrt_checked_pages {
		uint64_t start, end;
		bool may_fault, in_place;
	} checked[2];
	struct kfdrt_vma source_vma;
	/* Ranges that hold most of the batch's pageable operands. They are
	 * checked at that side's first such operand. */
	struct kfdrt_pageable_ranges ranges[2];
	/* The range around the last operand in which a small linear operand
	 * with the same flags resolves in the same way. It may be empty. */
	struct kfdrt_span alike[2];
};

/* Like kfdrt_resolve_operand(), for one of a batch's operands. */
int kfdrt_resolve_side(struct kfdrt_resolver *resolver, struct kfdrt_move *move,
		       enum kfdrt_side side);

/* Like kfdrt_check_reach(), for the GPUs that will run @move in a call with
 * @call_flags. */
int kfdrt_check_route_reach(struct kfdrt_cmdbuf *cmdbuf,
			    const struct kfdrt_move *move, uint32_t call_flags);

/* Check one operand of @move, whose box and flags are set, and open the uses of
 * its memory. This sets the move's region and end for @side. */
int kfdrt_resolve_operand(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_move *move,
			  enum kfdrt_side side);

/* Check that GPU @gpu may touch the resolved operands of @move. */
int kfdrt_check_reach(struct kfdrt_cmdbuf *cmdbuf,
		      const struct kfdrt_move *move, int gpu);

/* Resolve and check only the destination of @move. This is for a fill. */
int kfdrt_resolve_target(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_move *move);

#endif
