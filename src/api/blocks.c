/* Block copies: the same numbered blocks of every layer, in one dispatch. */
#include "api/copy/blocks.h"

#include "api/cmdbuf/dispatch.h"
#include "api/copy/encode.h"
#include "api/copy/linear.h"
#include "api/copy/resolve.h"
#include "api/copy/writes.h"
#include "api/stream/reports.h"
#include "api/work.h"
#include "kernels/blocks.h"
#include "kfd/space.h"

#define MAX_BYTES ((uint64_t)1 << 60)

static_assert(KFDRT_MAX_ENTRIES <= KFDRT_REPORT_SRC, "a report holds a place");
static_assert(KFDRT_BLOCKS_SRC_IN_TABLE == KFDRT_BLOCKS_DST_IN_TABLE << SRC,
	      "a side selects its flag");

struct recording {
	struct kfdrt_block_copy copy;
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
		    MAX_BYTES)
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

/* Give a layer's box its pitches at one end. Return: false if they are bad. */
static ALWAYS_INLINE bool measure(uint64_t size, uint64_t blocks, size_t stride,
				  uint64_t *pitch, uint64_t *slice)
{
	*slice = stride ? stride : size;
	return *slice >= size &&
	       !__builtin_mul_overflow(blocks - 1, *slice, pitch) &&
	       *pitch <= MAX_BYTES;
}

/* Resolve one end of a layer, if it is the usual: within one region that the
 * stream's GPU has mapped. */
static ALWAYS_INLINE bool take_mapped(const struct kfdrt_plan *plan,
				      struct kfdrt_move *move,
				      enum kfdrt_side side)
{
	struct kfdrt_layout layout = kfdrt_box_side(&move->box, side);
	struct kfdrt_mapped found;

	if (kfdrt_region_use(&plan->cmdbuf->user, layout.address,
			     &move->regions[side]) ||
	    !kfdrt_find_mapped(&found, move->regions[side], plan->policy.gpu,
			       side, layout.address,
			       layout.pitch + move->box.width))
		return false;
	move->ends[side] = kfdrt_end_of(found.owner, found.traits);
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
	move->flags = move->phase = 0;
	if (!measure(box->width, copy->limits[DST], layer->dst_stride,
		     &box->dst_pitch, &box->dst_slice) ||
	    !measure(box->width, copy->limits[SRC], layer->src_stride,
		     &box->src_pitch, &box->src_slice))
		return kfdrt_fail(
			-EINVAL,
			"its blocks overlap, or are none, or span more than 2^60 bytes");
	route->gpu = (int8_t)plan->policy.gpu;
	if (likely(!(plan->policy.forced & ~KFDRT_COPY_SHADER) &&
		   take_mapped(plan, move, DST) &&
		   take_mapped(plan, move, SRC)))
		return 0;

	error = kfdrt_resolve_operand(plan->cmdbuf, move, DST);
	if (!error)
		error = kfdrt_resolve_operand(plan->cmdbuf, move, SRC);
	if (error)
		return error;
	/* The profile may prefer SDMA, but that needs a packet for each block.
	 */
	*route = kfdrt_move_route(&plan->policy, move);
	recording->direct &=
		route->way == WAY_DIRECT &&
		(route->engine == KFDRT_ENGINE_SHADER || !route->forced);
	return reach(plan->cmdbuf, move, route->gpu);
}

static int resolve_layers(struct recording *recording,
			  const struct kfdrt_layer *layers)
{
	struct kfdrt_block_copy *copy = &recording->copy;
	bool writes_pageable = false;

	copy->layers = kfdrt_cmdbuf_alloc(
		copy->plan.cmdbuf, copy->layer_count * sizeof(*copy->layers));
	if (!copy->layers)
		return -ENOMEM;
	for (size_t i = 0; i < copy->layer_count; i++) {
		int error =
			resolve_layer(recording, &copy->layers[i], &layers[i]);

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

/* Add the dispatch for the layers that run on @gpu. */
static int add_dispatch(const struct recording *recording, int gpu)
{
	const struct kfdrt_block_copy *copy = &recording->copy;
	struct kfdrt_cmdbuf *cmdbuf = copy->plan.cmdbuf;
	struct kfdrt_label label = {
		.what = "blocks",
		.why = "only a shader follows lists of block numbers"
	};
	size_t list_bytes = align_up(copy->count * copy->width, 16), layers = 0;
	size_t at = copy->layer_count * sizeof(struct kfdrt_blit_layer);
	size_t size = at + (recording->in_call[DST] + recording->in_call[SRC]) *
				   list_bytes;
	/* However small it is, every wave reads it, as it does the kernargs. */
	struct kfdrt_blit_layer *table =
		kfdrt_cmdbuf_kernargs(cmdbuf, kfdrt_devices[gpu], size, 1);
	uint64_t dst_bits = 0;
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
	for (size_t i = 0; i < copy->layer_count; i++) {
		const struct kfdrt_blit_box *box = &copy->layers[i].box;

		if (copy->layers[i].route.gpu != gpu)
			continue;
		table[layers++] = (struct kfdrt_blit_layer){ box->dst, box->src,
							     box->dst_slice,
							     box->src_slice };
		dst_bits |= box->dst | box->dst_slice;
	}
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
		.bad = &call->bad,
		.direct = true,
	};

	recording.copy.plan.policy.mean_bytes = blocks->block_size;
	error = resolve_list(&recording, DST, blocks->dst_numbers, flags);
	if (!error)
		error = resolve_list(&recording, SRC, blocks->src_numbers,
				     flags);
	if (!error)
		error = resolve_layers(&recording, blocks->layers);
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
