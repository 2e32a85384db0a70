/* Block copies: the same numbered blocks of every layer, in one dispatch. */
#include "api/copy/blocks.h"

#include "api/cmdbuf/dispatch.h"
#include "api/copy/encode.h"
#include "api/copy/linear.h"
#include "api/copy/operand.h"
#include "api/copy/resolve.h"
#include "api/copy/writes.h"
#include "api/stream/reports.h"
#include "api/work.h"
#include "kernels/blocks.h"
#include "kfd/space.h"

static_assert(KFDRT_MAX_ENTRIES <= KFDRT_REPORT_SRC, "a report holds a place");
static_assert(KFDRT_BLOCKS_SRC_IN_TABLE == KFDRT_BLOCKS_DST_IN_TABLE << SRC,
	      "a side selects its flag");
static_assert(offsetof(struct kfdrt_layer, src) == sizeof(uint64_t) * SRC &&
		      offsetof(struct kfdrt_layer, src_stride) ==
			      offsetof(struct kfdrt_layer, dst_stride) +
				      sizeof(uint64_t) * SRC,
	      "and its fields of a layer");

struct recording {
	struct kfdrt_block_copy copy;
	const struct kfdrt_layer *layers; /* the caller's */
	size_t *bad;
	bool in_call[2]; /* by side: the list is read during the call */
	bool direct; /* shaders can do it all */
	uint64_t gpus; /* that the layers run on */
};

static int check_blocks(const struct kfdrt_blocks *blocks)
{
	size_t width = blocks->number_size;

	if (blocks->reserved)
		return kfdrt_fail(-EINVAL, "its reserved field is not 0");
	if ((width != sizeof(uint32_t) && width != sizeof(uint64_t)) ||
	    ((uintptr_t)blocks->dst_numbers | (uintptr_t)blocks->src_numbers) %
		    width)
		return kfdrt_fail(
			-EINVAL,
			"block numbers have 4 or 8 bytes, and are aligned to that");
	if (blocks->layer_count > KFDRT_MAX_ENTRIES ||
	    blocks->count > KFDRT_MAX_ENTRIES ||
	    (unsigned __int128)(blocks->layer_count * blocks->count) *
			    blocks->block_size >
		    MAX_BATCH_BYTES)
		return kfdrt_fail(
			-E2BIG,
			"a block copy has at most %zu layers, as many numbers in a list, and 2^60 bytes",
			KFDRT_MAX_ENTRIES);
	return 0;
}

/* Make sure that GPU @gpu can touch what @move names. */
static int reach(struct kfdrt_cmdbuf *cmdbuf, const struct kfdrt_move *move,
		 int gpu)
{
	int error = kfdrt_check_reach(cmdbuf, move, gpu);

	return error ? error : kfdrt_move_map(move, kfdrt_devices[gpu]->gpu);
}

static int resolve_list(struct recording *recording, enum kfdrt_side side,
			const void *numbers, uint32_t flags)
{
	struct kfdrt_block_copy *copy = &recording->copy;
	struct kfdrt_move *list = &copy->lists[side];
	uint64_t start = (uintptr_t)numbers, size = copy->count * copy->width;
	const struct kfdrt_region *region = kfdrt_region_find(start);
	struct kfdrt_space space;
	int error;

	list->box = kfdrt_box_linear(0, start, size);
	list->ends[DST] = list->ends[SRC] =
		(struct kfdrt_end){ PLACE_PAGEABLE, KFDRT_HOST, true };
	recording->in_call[side] =
		!(flags & KFDRT_COPY_LISTS_IN_ORDER) &&
		(!region || (region->owner == KFDRT_HOST &&
			     region->kind != KFDRT_MEMORY_MANAGED &&
			     region->traits & REGION_CPU));
	/* The full check of pageable memory costs a system call. A list that is
	 * read now needs it only if it is NULL or may have been freed. */
	if (recording->in_call[side] &&
	    (region ? size <= region->end - start
		    : start && !kfdrt_space_find(start, start + size, &space)))
		return 0;
	error = kfdrt_resolve_operand(copy->plan.cmdbuf, list, SRC);
	if (error && error != -ERESTART)
		kfdrt_set_error("a list of block numbers: %s",
				kfdrt_error_text());
	recording->direct &= recording->in_call[side] ||
			     list->ends[SRC].place < PLACE_PAGEABLE;
	return error;
}

static ALWAYS_INLINE uint64_t stride_of(size_t given, uint64_t block_size)
{
	return given ? given : block_size;
}

/* Find how far a layer's last block is from its first, at one end. Return:
 * false if its blocks are bad. */
static ALWAYS_INLINE bool measure(const struct kfdrt_block_copy *copy,
				  enum kfdrt_side side, uint64_t stride,
				  uint64_t *pitch)
{
	return stride >= copy->plan.policy.mean_bytes &&
	       !__builtin_mul_overflow(copy->limits[side] - 1, stride, pitch) &&
	       *pitch <= MAX_BATCH_BYTES;
}

/* Read the field for @side, of the pair that starts with the one @for_dst. */
static ALWAYS_INLINE uint64_t by_side(const void *for_dst, enum kfdrt_side side)
{
	uint64_t value;

	memcpy(&value, (const uint64_t *)for_dst + side, sizeof(value));
	return value;
}

/*
 * Whether, on one side, each layer lies in one region that the stream's GPU has
 * mapped. Such layers need no moves. In any other case, including an error,
 * resolve_layer() takes over and gives the cause.
 */
static bool are_mapped(const struct recording *recording, enum kfdrt_side side)
{
	const struct kfdrt_block_copy *copy = &recording->copy;
	const struct kfdrt_plan *plan = &copy->plan;
	const char *layer = (const char *)recording->layers;
	const char *end = (const char *)(recording->layers + copy->layer_count);
	/* A layer with the same stride as the one before lies in the same
	 * region if it starts within @room bytes of @start. */
	uint64_t stride = 0, span = 0, start = 0, room = 0;

	for (; layer < end; layer += sizeof(struct kfdrt_layer)) {
		uint64_t address = by_side(layer, side);
		uint64_t given = by_side(
			layer + offsetof(struct kfdrt_layer, dst_stride), side);
		const struct kfdrt_region *region;
		struct kfdrt_mapped found;

		if (unlikely(given != stride || !span)) {
			stride = given;
			if (!measure(copy, side,
				     stride_of(stride, plan->policy.mean_bytes),
				     &span))
				return false;
			span += plan->policy.mean_bytes;
		} else if (address - start < room) {
			continue;
		}
		if (kfdrt_region_use(&plan->cmdbuf->user, address, &region) ||
		    !kfdrt_find_mapped(&found, region, plan->policy.gpu, side,
				       address, span))
			return false;
		start = region->start;
		room = (found.version & REGION_SIZE_MASK) - span + 1;
	}
	return true;
}

static int resolve_layer(struct recording *recording, struct kfdrt_move *move,
			 const struct kfdrt_layer *layer)
{
	const struct kfdrt_block_copy *copy = &recording->copy;
	const struct kfdrt_plan *plan = &copy->plan;
	struct kfdrt_route *route = &move->route;
	struct kfdrt_blit_box *box = &move->box;
	int error;

	box->dst = (uintptr_t)layer->dst;
	box->src = (uintptr_t)layer->src;
	box->width = plan->policy.mean_bytes;
	box->height = 2;
	box->depth = 1;
	box->dst_slice = stride_of(layer->dst_stride, box->width);
	box->src_slice = stride_of(layer->src_stride, box->width);
	move->flags = move->phase = 0;
	if (!measure(copy, DST, box->dst_slice, &box->dst_pitch) ||
	    !measure(copy, SRC, box->src_slice, &box->src_pitch))
		return kfdrt_fail(
			-EINVAL,
			"its blocks overlap, or are none, or span more than 2^60 bytes");
	error = kfdrt_resolve_operand(plan->cmdbuf, move, DST);
	if (!error)
		error = kfdrt_resolve_operand(plan->cmdbuf, move, SRC);
	if (error)
		return error;
	/* The profile may prefer SDMA, but that needs a packet for each
	 * block. */
	*route = kfdrt_move_route(&plan->policy, move);
	recording->direct &=
		route->way == WAY_DIRECT &&
		(route->engine == KFDRT_ENGINE_SHADER || !route->forced);
	return reach(plan->cmdbuf, move, route->gpu);
}

static int resolve_layers(struct recording *recording)
{
	struct kfdrt_block_copy *copy = &recording->copy;
	bool writes_pageable = false;

	if (likely(recording->direct &&
		   !(copy->plan.policy.forced & ~KFDRT_COPY_SHADER) &&
		   are_mapped(recording, DST) && are_mapped(recording, SRC))) {
		recording->gpus = bit_u64(copy->plan.policy.gpu);
		return 0;
	}
	copy->layers = kfdrt_cmdbuf_alloc(
		copy->plan.cmdbuf, copy->layer_count * sizeof(*copy->layers));
	if (!copy->layers)
		return -ENOMEM;
	for (size_t i = 0; i < copy->layer_count; i++) {
		int error = resolve_layer(recording, &copy->layers[i],
					  &recording->layers[i]);

		if (error == -ERESTART)
			return error;
		if (error)
			return kfdrt_fail(error, "layer %zu: %s", i,
					  kfdrt_error_text());
		recording->gpus |= bit_u64(copy->layers[i].route.gpu);
		writes_pageable |= !copy->layers[i].regions[DST];
	}
	return writes_pageable
		       ? kfdrt_writes_add(copy->plan.cmdbuf, copy->layers,
					  copy->layer_count)
		       : 0;
}

/* Copy a list from the host to @to, and refuse the first bad number. */
static int take_list(const struct recording *recording, enum kfdrt_side side,
		     void *to)
{
	const struct kfdrt_block_copy *copy = &recording->copy;
	const void *list = (const void *)copy->lists[side].box.src;
	size_t place = kfdrt_blocks_copy_list(to, list, copy->count,
					      copy->width, copy->limits[side]);

	if (place == copy->count)
		return 0;
	*recording->bad = place;
	return kfdrt_fail_block_number(
		side, place, kfdrt_block_number(list, place, copy->width));
}

/* Write the layers that run on @gpu to @table. Return: how many they are. */
static size_t write_layers(const struct recording *recording, int gpu,
			   struct kfdrt_blit_layer *table, uint64_t *dst_bits)
{
	const struct kfdrt_layer *layer = recording->layers;
	const struct kfdrt_layer *end = layer + recording->copy.layer_count;
	const struct kfdrt_move *moves = recording->copy.layers;
	uint64_t size = recording->copy.plan.policy.mean_bytes, bits = 0;
	struct kfdrt_blit_layer *next = table;

	for (; layer < end; layer++) {
		uint64_t dst = (uintptr_t)layer->dst;
		uint64_t dst_stride = stride_of(layer->dst_stride, size);

		if (unlikely(moves) &&
		    moves[layer - recording->layers].route.gpu != gpu)
			continue;
		*next++ = (struct kfdrt_blit_layer){
			dst, (uintptr_t)layer->src, dst_stride,
			stride_of(layer->src_stride, size)
		};
		bits |= dst | dst_stride;
	}
	*dst_bits = bits;
	return next - table;
}

/* Add the dispatch for the layers that run on @gpu. */
static int add_dispatch(const struct recording *recording, int gpu)
{
	const struct kfdrt_block_copy *copy = &recording->copy;
	struct kfdrt_cmdbuf *cmdbuf = copy->plan.cmdbuf;
	struct kfdrt_label label = {
		.what = "blocks",
		.why = "only a shader follows lists of block numbers"
	};
	size_t list_bytes = align_up(copy->count * copy->width, 16), layers;
	size_t at = copy->layer_count * sizeof(struct kfdrt_blit_layer);
	size_t size = at + (recording->in_call[DST] + recording->in_call[SRC]) *
				   list_bytes;
	/* Every wave reads the table, however small it is, so place it as
	 * kernargs are placed. */
	struct kfdrt_blit_layer *table =
		kfdrt_cmdbuf_kernargs(cmdbuf, kfdrt_devices[gpu], size, 1);
	uint64_t dst_bits;
	struct kfdrt_blit blit;
	struct kfdrt_blit_blocks_args *args = &blit.args.blocks;
	int error = 0;

	if (!table)
		return -ENOMEM;
	*args = (struct kfdrt_blit_blocks_args){
		.table = (uintptr_t)table,
		.size = copy->plan.policy.mean_bytes,
		.count = copy->count,
		.flags = copy->width == sizeof(uint64_t) ? KFDRT_BLOCKS_WIDE : 0
	};
	layers = write_layers(recording, gpu, table, &dst_bits);
	for (int side = DST; side <= SRC && !error; side++) {
		struct kfdrt_blit_list *list =
			side == DST ? &args->dst : &args->src;

		*list = (struct kfdrt_blit_list){ copy->lists[side].box.src,
						  copy->limits[side] };
		if (!recording->in_call[side]) {
			error = reach(cmdbuf, &copy->lists[side], gpu);
			if (!error)
				error = kfdrt_report_word(cmdbuf,
							  &args->report);
			continue;
		}
		error = take_list(recording, side, (char *)table + at);
		args->flags |= KFDRT_BLOCKS_DST_IN_TABLE << side;
		list->address = at;
		at += list_bytes;
	}
	if (error)
		return error;
	kfdrt_blit_blocks(&blit, layers, dst_bits);
	label.bytes = layers * copy->count * args->size;
	label.entries = min_u64(layers * copy->count, UINT32_MAX);
	return kfdrt_cmdbuf_add_table(cmdbuf, kfdrt_devices[gpu], &blit, size,
				      &label, 0);
}

static int add_expansion(struct recording *recording)
{
	struct kfdrt_block_copy *copy = &recording->copy;
	struct kfdrt_cmdbuf *cmdbuf = copy->plan.cmdbuf;
	struct kfdrt_label label = {
		.what = "blocks",
		.why = "no one dispatch can do it",
		.bytes = copy->layer_count * copy->count *
			 copy->plan.policy.mean_bytes,
	};
	int error = 0;

	for (int side = DST; side <= SRC && !error; side++) {
		struct kfdrt_move *list = &copy->lists[side];
		int gpu = kfdrt_route_gpu(copy->plan.policy.gpu, list->ends, 0);
		void *kept;

		recording->gpus |= bit_u64(gpu);
		if (!recording->in_call[side]) {
			error = reach(cmdbuf, list, gpu);
			continue;
		}
		kept = kfdrt_cmdbuf_alloc(cmdbuf, list->box.width);
		error = kept ? take_list(recording, side, kept) : -ENOMEM;
		list->box.src = (uintptr_t)kept;
		list->ends[SRC] = list->ends[DST];
		list->regions[SRC] = NULL;
	}
	cmdbuf->commands.gpus |= recording->gpus;
	return error ? error
		     : kfdrt_cmdbuf_add_host(cmdbuf, label, COMMAND_COMPOUND,
					     kfdrt_expand_blocks, copy,
					     sizeof(*copy));
}

int kfdrt_record_blocks(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct kfdrt_ranges_call *call = arguments;
	const struct kfdrt_blocks *blocks = call->work->blocks;
	uint32_t flags = call->work->flags;
	int error = blocks ? check_blocks(blocks) : kfdrt_fail_null("blocks");

	if (!error)
		error = kfdrt_check_flags(flags, KFDRT_COPY_LISTS_IN_ORDER);
	if (error || !blocks->layer_count || !blocks->count ||
	    !blocks->block_size)
		return error;
	if (!blocks->layers)
		return kfdrt_fail_null("the list of layers");

	struct recording recording = {
		.copy = { .plan = kfdrt_plan_start(cmdbuf, 0, "blocks"),
			  .limits = { blocks->dst_blocks, blocks->src_blocks },
			  .layer_count = blocks->layer_count,
			  .count = blocks->count,
			  .width = blocks->number_size },
		.layers = blocks->layers,
		.bad = &call->bad,
		.direct = true,
	};

	recording.copy.plan.policy.mean_bytes = blocks->block_size;
	error = resolve_list(&recording, DST, blocks->dst_numbers, flags);
	if (!error)
		error = resolve_list(&recording, SRC, blocks->src_numbers,
				     flags);
	if (!error)
		error = resolve_layers(&recording);
	if (!error && !recording.direct)
		return add_expansion(&recording);
	for (uint64_t left = recording.gpus; left && !error; left &= left - 1)
		error = add_dispatch(&recording, __builtin_ctzll(left));
	return error;
}

int kfdrt_copy_blocks(kfdrt_stream *stream, const struct kfdrt_blocks *blocks,
		      uint32_t flags, size_t *bad)
{
	struct kfdrt_work work = { KFDRT_WORK_BLOCKS, flags, .blocks = blocks };
	struct kfdrt_ranges_call call = { &work, KFDRT_NO_ENTRY };
	int error = kfdrt_submit(stream, kfdrt_record_blocks, &call);

	if (bad)
		*bad = call.bad;
	return error;
}
