#include "api/copy/resolve.h"

#include "api/copy/operand.h"

#include <inttypes.h>

#define BOX_FLAGS \
	(COPY_READ_ORDERS | KFDRT_COPY_READ_PAGEABLE_IN_CALL | COPY_ENGINES)
#define ENTRY_FLAGS (BOX_FLAGS | KFDRT_COPY_SWAP | COPY_INDIRECT)
#define CALL_FLAGS                                                       \
	(KFDRT_COPY_CHAINED | KFDRT_COPY_DIRECT | KFDRT_COPY_HOST_SYNC | \
	 KFDRT_COPY_LOCAL | KFDRT_COPY_PAGEABLE_SYNC | COPY_KNOWN |      \
	 0x1fu << COPY_ENGINE_SHIFT)

static int check_entry_flags(uint32_t flags, uint32_t known)
{
	uint32_t engines = flags & COPY_ENGINES;

	if ((flags & COPY_READ_ORDERS) == COPY_READ_ORDERS ||
	    engines & (engines - 1) ||
	    (flags & KFDRT_COPY_SWAP && flags & COPY_INDIRECT))
		return kfdrt_fail(-EINVAL, "flags 0x%x contradict each other",
				  flags);
	return kfdrt_check_flags(flags, known);
}

int kfdrt_request_check(const struct kfdrt_request *request)
{
	if (unlikely(request->count > KFDRT_MAX_ENTRIES))
		return kfdrt_fail(-E2BIG,
				  "%zu entries are past the limit of %zu",
				  request->count, KFDRT_MAX_ENTRIES);
	if (unlikely(request->count && (!request->copies ||
					(request->form == REQUEST_ARRAYS &&
					 (!request->srcs || !request->sizes)))))
		return kfdrt_fail_null("the list of entries");
	return check_entry_flags(request->flags,
				 CALL_FLAGS | (request->form == REQUEST_BOXES
						       ? BOX_FLAGS
						       : ENTRY_FLAGS));
}

static bool is_direct(const struct kfdrt_move *move)
{
	return move->regions[DST] && move->regions[SRC] &&
	       (move->ends[DST].place == PLACE_DEVICE ||
		move->ends[SRC].place == PLACE_DEVICE);
}

/* An empty entry gives a box of no width. */
static int read_entry(const struct kfdrt_request *request, size_t index,
		      struct kfdrt_move *move)
{
	uint32_t known =
		request->form == REQUEST_BOXES ? BOX_FLAGS : ENTRY_FLAGS;
	uint32_t flags, reserved;
	int error = 0;

	if (request->form == REQUEST_BOXES) {
		const struct kfdrt_box *box = &request->boxes[index];

		flags = box->flags;
		reserved = box->reserved;
		move->box.width = 0;
		if (!kfdrt_box_is_empty(box))
			error = kfdrt_box_import(box, &move->box);
	} else {
		struct kfdrt_copy copy =
			kfdrt_request_copy(request, request->form, index);

		flags = copy.flags;
		reserved = copy.reserved;
		move->box = kfdrt_box_linear((uintptr_t)copy.dst,
					     (uintptr_t)copy.src, copy.size);
	}
	if (reserved)
		return kfdrt_fail(-EINVAL, "its reserved field is not 0");
	flags |= request->flags & known;
	move->flags = flags;
	move->phase = 0;
	return error ? error : check_entry_flags(flags, known);
}

/* Whether the way in which @move resolves depends only on its flags and on the
 * ranges that its operands lie in. */
static ALWAYS_INLINE bool is_small_and_plain(const struct kfdrt_move *move)
{
	return move->box.width < FILE_CHECK_BYTES &&
	       kfdrt_box_is_linear(&move->box) &&
	       !(move->flags & COPY_INDIRECT);
}

/* Reuse the previous move's result for one side of @move, if the operand lies
 * in the same range. */
static ALWAYS_INLINE bool follow(const struct kfdrt_resolver *resolver,
				 struct kfdrt_move *move, enum kfdrt_side side)
{
	const struct kfdrt_span *alike = &resolver->alike[side];
	uint64_t address = kfdrt_box_side(&move->box, side).address;

	if (address < alike->start || address >= alike->end ||
	    move->box.width > alike->end - address)
		return false;
	move->regions[side] = move[-1].regions[side];
	move->ends[side] = move[-1].ends[side];
	return true;
}

static int count_move(struct kfdrt_resolved *resolved, uint64_t bytes)
{
	if (bytes > MAX_BATCH_BYTES - resolved->bytes)
		return kfdrt_fail(-E2BIG, "it takes the batch past 2^60 bytes");
	resolved->count++;
	resolved->bytes += bytes;
	return 0;
}

static int resolve_entry(struct kfdrt_resolver *resolver,
			 const struct kfdrt_request *request, size_t index,
			 struct kfdrt_resolved *resolved)
{
	struct kfdrt_move *move = &resolved->moves[resolved->count];
	int error = read_entry(request, index, move);

	if (error || !move->box.width)
		return error;

	bool plain = is_small_and_plain(move);
	bool similar =
		plain && resolved->count && move->flags == move[-1].flags;
	bool same_dst = similar && follow(resolver, move, DST);
	bool same_src = similar && follow(resolver, move, SRC);

	/* The previous move has passed every check below, and has set every
	 * flag. */
	if (same_dst && same_src)
		return count_move(resolved, move->box.width);
	if (!same_dst)
		error = kfdrt_resolve_side(resolver, move, DST);
	if (!error && !same_src)
		error = kfdrt_resolve_side(resolver, move, SRC);
	if (error)
		return error;
	if (!plain)
		resolver->alike[DST].end = resolver->alike[SRC].end = 0;
	if (request->flags & KFDRT_COPY_DIRECT && !is_direct(move))
		return kfdrt_fail(
			-EREMOTE,
			"it has pageable memory, or no device memory");
	if (request->flags & COPY_KNOWN &&
	    !(request->flags & KFDRT_COPY_KNOWN_DST && move->regions[DST]) &&
	    !(request->flags & KFDRT_COPY_KNOWN_SRC && move->regions[SRC]))
		return kfdrt_fail(
			-EREMOTE, "the %s 0x%" PRIx64 " is pageable memory",
			request->flags & KFDRT_COPY_KNOWN_DST ? "destination"
							      : "source",
			request->flags & KFDRT_COPY_KNOWN_DST ? move->box.dst
							      : move->box.src);
	if (move->flags & KFDRT_COPY_READ_IN_CALL && request->prepared)
		return kfdrt_fail(
			-EINVAL,
			"a prepared batch cannot read a source during the call");
	error = count_move(resolved, kfdrt_box_bytes(&move->box));
	if (error)
		return error;
	resolved->pitched |= !kfdrt_box_is_linear(&move->box);
	resolved->all_cpu &= move->ends[DST].cpu && move->ends[SRC].cpu;
	resolved->all_direct &= is_direct(move);
	resolved->all_uploads &= !move->regions[SRC] &&
				 move->ends[DST].place == PLACE_DEVICE &&
				 !(move->flags & KFDRT_COPY_SWAP);
	resolved->reads_pageable |= !move->regions[SRC];
	resolved->writes_pageable |=
		!move->regions[DST] ||
		(move->flags & KFDRT_COPY_SWAP && !move->regions[SRC]);
	return kfdrt_check_route_reach(resolver->cmdbuf, move, request->flags);
}

int kfdrt_resolve(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_request *request,
		  struct kfdrt_resolved *resolved)
{
	struct kfdrt_resolver resolver = { .cmdbuf = cmdbuf,
					   .request = request,
					   .prepared = request->prepared };

	*resolved = (struct kfdrt_resolved){
		.moves = kfdrt_cmdbuf_alloc(
			cmdbuf, request->count * sizeof(struct kfdrt_move)),
		.all_cpu = true,
		.all_direct = true,
		.all_uploads = true,
	};
	if (!resolved->moves)
		return -ENOMEM;
	for (size_t i = 0; i < request->count; i++) {
		int error = resolve_entry(&resolver, request, i, resolved);

		if (error == -ERESTART || error == -ENOMEM)
			return error;
		if (error) {
			request->bad = i;
			if (request->count > 1)
				kfdrt_set_error("entry %zu: %s", i,
						kfdrt_error_text());
			return error;
		}
	}
	return 0;
}
