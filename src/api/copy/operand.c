#include "api/copy/operand.h"

#include "api/memory/managed.h"
#include "kfd/space.h"

#include <inttypes.h>

static bool is_indirect(const struct kfdrt_move *move, enum kfdrt_side side)
{
	return move->flags & (side == DST ? KFDRT_COPY_INDIRECT_DST
					  : KFDRT_COPY_INDIRECT_SRC);
}

static bool is_written(const struct kfdrt_move *move, enum kfdrt_side side)
{
	return (side == DST || move->flags & KFDRT_COPY_SWAP) &&
	       !is_indirect(move, side);
}

/*
 * Whether pageable memory can only be reached by page faults. That holds for an
 * indirect operand's slot, which only a shader follows. It also holds for the
 * other operand if that is too large to stage, since an indirect copy is staged
 * in one piece.
 */
static bool must_fault(const struct kfdrt_move *move, enum kfdrt_side side,
		       const struct kfdrt_checked_pages *pages, uint64_t span)
{
	if (is_indirect(move, side))
		return kfdrt_kfd_xnack();
	return move->flags & COPY_INDIRECT && pages->may_fault &&
	       span > kfdrt_option(OPTION_PENDING_CAP);
}

/*
 * Whether a shader should fault the pages in. On a discrete GPU it should not,
 * since a fault moves the page into VRAM. Nor should it for a source in a
 * writable mapped file, since any GPU's fault dirties the page.
 */
static bool should_fault(struct kfdrt_resolver *resolver,
			 const struct kfdrt_move *move, enum kfdrt_side side,
			 uint64_t address, uint64_t span)
{
	return resolver->checked[side].may_fault &&
	       resolver->cmdbuf->target.device->gpu->integrated &&
	       (span < FILE_CHECK_BYTES || is_written(move, side) ||
		!kfdrt_meets_writable_file(address, address + span,
					   &resolver->source_vma));
}

/* Return: the bytes that entry @index names on one side, if it is valid. */
static ALWAYS_INLINE struct kfdrt_span
operand_of(const struct kfdrt_request *request, size_t index,
	   enum kfdrt_side side)
{
	struct kfdrt_blit_box box;
	struct kfdrt_layout layout;

	if (request->form != REQUEST_BOXES) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(request, request->form, index);
		uint64_t start = (uintptr_t)(side == DST ? copy.dst : copy.src);

		return (struct kfdrt_span){ start, start + copy.size };
	}
	if (kfdrt_box_is_empty(&request->boxes[index]) ||
	    kfdrt_box_import(&request->boxes[index], &box))
		return (struct kfdrt_span){ 0, 0 };
	layout = kfdrt_box_side(&box, side);
	return (struct kfdrt_span){
		layout.address, layout.address + kfdrt_box_span(&box, layout)
	};
}

static __attribute__((noinline)) int
check_ranges(struct kfdrt_resolver *resolver, enum kfdrt_side side)
{
	const struct kfdrt_request request = *resolver->request;
	struct kfdrt_pageable_ranges *ranges = &resolver->ranges[side];
	struct kfdrt_span *spans = kfdrt_cmdbuf_alloc(
		resolver->cmdbuf, request.count * sizeof(*spans));
	size_t count = 0;

	if (!spans)
		return -ENOMEM;
	for (size_t i = 0; i < request.count; i++) {
		struct kfdrt_span span = operand_of(&request, i, side);

		if (span.start < span.end && span.end <= KFD_ADDRESS_LIMIT &&
		    !kfdrt_region_find(span.start))
			spans[count++] = span;
	}
	*ranges = (struct kfdrt_pageable_ranges){ spans, count };
	kfdrt_pageable_ranges_check(ranges);
	kfdrt_arena_shrink(&resolver->cmdbuf->heap, spans + ranges->count,
			   spans + request.count);
	return 0;
}

static int resolve_pageable(struct kfdrt_resolver *resolver,
			    struct kfdrt_move *move, enum kfdrt_side side,
			    uint64_t address, uint64_t span)
{
	const struct kfdrt_cmdbuf *cmdbuf = resolver->cmdbuf;
	struct kfdrt_checked_pages *pages = &resolver->checked[side];
	const struct kfdrt_span *range;

	if (!resolver->ranges[side].spans && resolver->request &&
	    resolver->request->count >= RANGE_MIN_OPERANDS &&
	    check_ranges(resolver, side))
		return -ENOMEM;
	range = kfdrt_pageable_ranges_find(&resolver->ranges[side], address,
					   address + span);
	if (range)
		resolver->alike[side] = *range;
	if (address < pages->start || address + span > pages->end) {
		int error = range ? 0 : kfdrt_pageable_check(address, span);

		if (error)
			return error;
		pages->start = align_down(address, KFDRT_PAGE);
		pages->end = align_up(address + span, KFDRT_PAGE);
		/* KFD serves no page fault on a userptr that is being mapped or
		 * unmapped, as that of a registration may be at any time. */
		pages->may_fault = kfdrt_kfd_xnack() &&
				   !kfdrt_option(OPTION_STAGE_PAGEABLE) &&
				   (range || !kfdrt_range_is_claimed(
						     pages->start, pages->end));
		pages->in_place = false;
	}
	move->ends[side] =
		(struct kfdrt_end){ PLACE_FAULTING, KFDRT_HOST, true };
	if (!must_fault(move, side, pages, span)) {
		if (!should_fault(resolver, move, side, address, span))
			move->ends[side].place = PLACE_PAGEABLE;
		return 0;
	}
	if (pages->in_place || cmdbuf->target.dry)
		return 0;
	pages->in_place = true;
	return kfdrt_keep_in_place(cmdbuf->target.device->gpu, pages->start,
				   pages->end);
}

/* An operand may cross from one registration into the next, or from one mapping
 * of virtual memory into the next, but not into or out of an allocation. */
static bool may_cross(const struct kfdrt_region *from,
		      const struct kfdrt_region *to)
{
	return from->traits & to->traits & REGION_VIRTUAL ||
	       (from->kind == KFDRT_MEMORY_REGISTERED &&
		to->kind == KFDRT_MEMORY_REGISTERED);
}

/* Gather the traits of the regions that an operand runs through, and give the
 * owner of the first that is device memory. */
static int cross_regions(const struct kfdrt_resolver *resolver,
			 const struct kfdrt_region *region, uint64_t end,
			 unsigned int *traits, int *owner)
{
	*traits = region->traits;
	*owner = (int)region->owner;
	while (end > region->end) {
		const struct kfdrt_region *next;
		int error = kfdrt_region_use(&resolver->cmdbuf->user,
					     region->end, &next);

		if (error)
			return error;
		if (!next || !may_cross(region, next))
			return kfdrt_fail(-EINVAL,
					  "it runs %" PRIu64
					  " bytes past the end of the %" PRIu64
					  " bytes at 0x%" PRIx64,
					  end - region->end,
					  region->end - region->start,
					  region->start);
		*traits |= next->traits;
		if (*owner == KFDRT_HOST)
			*owner = (int)next->owner;
		region = next;
	}
	return 0;
}

static int resolve_known(struct kfdrt_resolver *resolver,
			 struct kfdrt_move *move, enum kfdrt_side side,
			 uint64_t end)
{
	const struct kfdrt_region *region = move->regions[side];
	unsigned int traits;
	int owner;
	int error = cross_regions(resolver, region, end, &traits, &owner);

	if (error)
		return error;
	if (traits & REGION_NO_ACCESS)
		return kfdrt_fail(-EINVAL,
				  "no access to the mapping has been set");
	/* A virtual mapping may be read-only for only some GPUs, so it is
	 * checked later, once the GPU is chosen. */
	if ((traits & (REGION_READ_ONLY | REGION_VIRTUAL)) ==
		    REGION_READ_ONLY &&
	    is_written(move, side))
		return kfdrt_fail(-EINVAL, "it is registered as read-only");
	if (traits & REGION_LAZY &&
	    (move->flags & COPY_INDIRECT || resolver->prepared))
		return kfdrt_fail(
			-EINVAL,
			"lazily registered memory serves neither indirect copies nor prepared batches");
	move->ends[side] = kfdrt_end_of(owner, traits);
	if (end <= region->end && !(traits & REGION_VIRTUAL))
		resolver->alike[side] =
			(struct kfdrt_span){ region->start, region->end };
	return 0;
}

/* What a slot points to is unknown, and only a shader can find out. */
static int resolve_slot(struct kfdrt_end *end, uint64_t address)
{
	if (address % sizeof(uint64_t) || end->place == PLACE_PAGEABLE)
		return kfdrt_fail(
			-EINVAL,
			"an indirect operand is an aligned 8-byte slot in memory that the GPU can read");
	*end = (struct kfdrt_end){ PLACE_HOST, KFDRT_HOST, false };
	return 0;
}

static uint64_t span_of(const struct kfdrt_move *move, enum kfdrt_side side)
{
	return is_indirect(move, side)
		       ? sizeof(uint64_t)
		       : kfdrt_box_span(&move->box,
					kfdrt_box_side(&move->box, side));
}

int kfdrt_resolve_side(struct kfdrt_resolver *resolver, struct kfdrt_move *move,
		       enum kfdrt_side side)
{
	uint64_t address = kfdrt_box_side(&move->box, side).address;
	uint64_t span = span_of(move, side);
	const struct kfdrt_region **region = &resolver->regions[side];
	int error = 0;

	if (!*region || address < (*region)->start || address >= (*region)->end)
		error = kfdrt_region_use(&resolver->cmdbuf->user, address,
					 region);
	if (error)
		return error;
	move->regions[side] = *region;
	resolver->alike[side].end = 0;
	if (!address)
		error = kfdrt_fail(-EINVAL, "it is NULL");
	else if (address + span < address)
		error = kfdrt_fail(-EINVAL,
				   "it wraps around the address space");
	else if (move->regions[side])
		error = resolve_known(resolver, move, side, address + span);
	else
		error = resolve_pageable(resolver, move, side, address, span);
	if (!error && is_indirect(move, side))
		error = resolve_slot(&move->ends[side], address);
	if (error)
		kfdrt_set_error("%s 0x%" PRIx64 " (%" PRIu64 " bytes): %s",
				side == DST ? "destination" : "source", address,
				span, kfdrt_error_text());
	return error;
}

static bool is_virtual(const struct kfdrt_region *region)
{
	return region && region->traits & REGION_VIRTUAL;
}

/* Each mapping that an operand meets has an owner and rights of its own. Check
 * them all for a GPU, and map them on it. */
static int reach_mappings(struct kfdrt_cmdbuf *cmdbuf,
			  const struct kfdrt_move *move, enum kfdrt_side side,
			  int index)
{
	uint64_t end =
		kfdrt_box_side(&move->box, side).address + span_of(move, side);
	const struct kfdrt_region *region = move->regions[side];
	struct kfdrt_gpu *gpu = kfdrt_devices[index]->gpu;

	/* One that has gone since it was resolved restarts the recording. */
	while (is_virtual(region)) {
		int error = kfdrt_region_check_reach(region, gpu);

		if (!error && is_written(move, side))
			error = kfdrt_region_check_write(region, gpu);
		if (!error && !cmdbuf->target.dry)
			error = kfdrt_region_map(region, gpu);
		if (error || region->end >= end)
			return error;
		error = kfdrt_region_use(&cmdbuf->user, region->end, &region);
		if (error)
			return error;
	}
	return -ERESTART;
}

int kfdrt_check_reach(struct kfdrt_cmdbuf *cmdbuf,
		      const struct kfdrt_move *move, int gpu)
{
	int error = 0;

	for (int side = DST; side <= SRC && !error; side++) {
		const struct kfdrt_region *region = move->regions[side];

		if (is_virtual(region))
			error = reach_mappings(cmdbuf, move, side, gpu);
		else if (region && region->owner != KFDRT_HOST)
			error = kfdrt_region_check_reach(
				region, kfdrt_devices[gpu]->gpu);
	}
	return error;
}

int kfdrt_check_route_reach(struct kfdrt_cmdbuf *cmdbuf,
			    const struct kfdrt_move *move, uint32_t call_flags)
{
	int own = cmdbuf->target.device->gpu->index;
	int gpu = kfdrt_route_gpu(own, move->ends, move->flags);
	int error;

	if (gpu != own && call_flags & KFDRT_COPY_LOCAL &&
	    !kfdrt_cmdbuf_is_graph(cmdbuf))
		return kfdrt_fail(-EXDEV, "its device memory is on GPU %d",
				  gpu);
	error = kfdrt_check_reach(cmdbuf, move, gpu);
	/* A snapshot is taken by the GPU that owns the source. */
	if (!error && move->flags & KFDRT_COPY_READ_IN_CALL &&
	    is_virtual(move->regions[SRC]) &&
	    move->ends[SRC].owner != KFDRT_HOST)
		error = reach_mappings(cmdbuf, move, SRC,
				       move->ends[SRC].owner);
	return error;
}

int kfdrt_resolve_operand(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_move *move,
			  enum kfdrt_side side)
{
	struct kfdrt_resolver resolver = { .cmdbuf = cmdbuf };

	return kfdrt_resolve_side(&resolver, move, side);
}

int kfdrt_resolve_target(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_move *move)
{
	int error = kfdrt_resolve_operand(cmdbuf, move, DST);

	move->ends[SRC] = kfdrt_end_of(KFDRT_HOST, 0);
	return error ? error : kfdrt_check_route_reach(cmdbuf, move, 0);
}
