/* Turning a batch of mapped linear copies, once it is validated, into a table
 * or packets. */
#include "api/copy/linear.h"

#include "api/cmdbuf/dispatch.h"
#include "api/copy/sdma_writer.h"
#include "kernels/copy.h"
#include "kernels/table.h"

/* A smaller batch gains too little from a table of pairs to be sampled for
 * one. */
#define PAIRS_MIN_ENTRIES 64
#define SAMPLE_ENTRIES 8

/* Where entries go: to a table, or to SDMA packets. As a local variable this
 * stays in registers. */
struct output {
	struct kfdrt_table table;
	struct kfdrt_sdma_writer *writer;
	struct kfdrt_sdma_cursor cursor;
};

static ALWAYS_INLINE bool add(struct output *output, enum kfdrt_engine engine,
			      uint64_t dst, uint64_t src, uint64_t size)
{
	if (engine == KFDRT_ENGINE_SDMA)
		return !kfdrt_sdma_write_copy(output->writer, &output->cursor,
					      dst, src, size);
	kfdrt_table_add(&output->table, dst, src, size);
	return true;
}

/* Add every entry to @output, and merge each with the one before if it
 * continues that. */
static ALWAYS_INLINE bool add_each(struct output *output,
				   enum kfdrt_engine engine,
				   const struct kfdrt_request *given,
				   enum kfdrt_request_form form)
{
	const struct kfdrt_request request = *given;
	struct kfdrt_copy first = kfdrt_request_copy(&request, form, 0);
	uint64_t dst = (uintptr_t)first.dst, src = (uintptr_t)first.src,
		 size = first.size;

	for (size_t i = 1; i < request.count; i++) {
		struct kfdrt_copy copy = kfdrt_request_copy(&request, form, i);

		if (kfdrt_copy_continues(dst, src, size, (uintptr_t)copy.dst,
					 (uintptr_t)copy.src)) {
			size += copy.size;
			continue;
		}
		if (!add(output, engine, dst, src, size))
			return false;
		dst = (uintptr_t)copy.dst;
		src = (uintptr_t)copy.src;
		size = copy.size;
	}
	return add(output, engine, dst, src, size);
}

static ALWAYS_INLINE bool add_all(struct output *output,
				  enum kfdrt_engine engine,
				  const struct kfdrt_request *request)
{
	return request->form == REQUEST_ARRAYS
		       ? add_each(output, engine, request, REQUEST_ARRAYS)
		       : add_each(output, engine, request, REQUEST_COPIES);
}

static __attribute__((noinline)) bool
encode_table(struct kfdrt_cmdbuf *cmdbuf, const struct kfdrt_request *request,
	     const struct kfdrt_route *route,
	     const struct kfdrt_validated *batch)
{
	struct kfdrt_label label = { "copy", route->why, batch->bytes,
				     (uint32_t)request->count, 1 };
	struct kfdrt_blit blit;
	size_t size;

	if (batch->pairs.size) {
		size = kfdrt_pairs_finish(&batch->pairs,
					  (uintptr_t)batch->pairs.first, &blit);
	} else {
		void *memory = kfdrt_cmdbuf_table(
			cmdbuf, cmdbuf->target.device,
			kfdrt_table_bytes(request->count), batch->bytes);
		struct output output;

		if (!memory)
			return false;
		kfdrt_table_begin(&output.table, memory, request->count);
		add_all(&output, KFDRT_ENGINE_SHADER, request);
		size = kfdrt_table_finish(&output.table, (uintptr_t)memory,
					  &blit);
		label.entries = output.table.count;
	}
	return !kfdrt_cmdbuf_add_table(cmdbuf, cmdbuf->target.device, &blit,
				       size, &label, 0);
}

static __attribute__((noinline)) bool
encode_packets(const struct kfdrt_plan *plan,
	       const struct kfdrt_request *request,
	       const struct kfdrt_route *route, uint64_t bytes)
{
	struct kfdrt_sdma_writer writer;
	struct output output;

	if (kfdrt_sdma_begin(&writer, plan, route, bytes, request->count))
		return false;
	output.writer = &writer;
	output.cursor = kfdrt_sdma_take_cursor(&writer);
	if (!add_all(&output, KFDRT_ENGINE_SDMA, request))
		return false;
	kfdrt_sdma_put_cursor(&writer, output.cursor);
	kfdrt_sdma_end(&writer);
	return true;
}

/* A lone entry has a shader of its own. */
static bool encode_single(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_copy copy,
			  const struct kfdrt_route *route)
{
	struct kfdrt_label label = { "copy", route->why, copy.size, 1, 1 };
	struct kfdrt_blit blit;

	kfdrt_blit_copy(&blit, (uintptr_t)copy.dst, (uintptr_t)copy.src,
			copy.size);
	return !kfdrt_cmdbuf_add_blit(
		cmdbuf, cmdbuf->target.device, &blit, &label,
		kfdrt_route_is_local(route) ? COMMAND_LOCAL : 0);
}

/* Route an entry over @link, assuming that the CPU reaches its device memory as
 * well as it can any of this GPU's. Return: false unless a GPU takes it. */
static bool route_link(const struct kfdrt_plan *plan, uint32_t flags,
		       enum kfdrt_link link, struct kfdrt_route *route)
{
	const struct kfdrt_gpu *gpu = plan->cmdbuf->target.device->gpu;
	unsigned int traits = gpu->integrated ? REGION_UNIFIED : 0;
	const struct kfdrt_end ends[] = {
		kfdrt_end_of(link & LINK_TO_DEVICE ? gpu->index : KFDRT_HOST,
			     traits),
		kfdrt_end_of(link & LINK_TO_HOST ? gpu->index : KFDRT_HOST,
			     traits),
	};

	*route = kfdrt_route(&plan->policy, ends, flags, 0);
	return kfdrt_route_stays_linear(route, flags);
}

/*
 * Begin a table of pairs if a sample of the entries would go to the shader, is
 * of one size, and does not mostly merge. A wrong guess wastes only the table.
 */
static __attribute__((cold, noinline)) void
begin_pairs(struct kfdrt_plan *plan, const struct kfdrt_request *request,
	    struct kfdrt_pairs *pairs)
{
	size_t middle = request->count / 2, others = 0, merging = 0;
	struct kfdrt_copy model =
		kfdrt_request_copy(request, request->form, middle);
	uint64_t dst = (uintptr_t)model.dst, src = (uintptr_t)model.src;
	struct kfdrt_mapped ends[2];
	struct kfdrt_copy last = model;
	uint64_t spread = model.size;
	void *memory;

	if (model.size - 1 >= KFDRT_PAIR_MAX_BYTES)
		return;
	for (int side = DST; side <= SRC; side++) {
		uint64_t address = side == DST ? dst : src;

		if (!kfdrt_find_mapped(
			    &ends[side], kfdrt_region_candidate(address),
			    plan->policy.gpu, side, address, model.size))
			return;
	}
	for (size_t i = 1; i <= SAMPLE_ENTRIES; i++) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(request, request->form, middle + i);

		merging += kfdrt_copy_continues(
			(uintptr_t)last.dst, (uintptr_t)last.src, last.size,
			(uintptr_t)copy.dst, (uintptr_t)copy.src);
		if (copy.size == model.size)
			spread |= ((uintptr_t)copy.dst ^ dst) |
				  ((uintptr_t)copy.src ^ src);
		else
			others++;
		last = copy;
	}
	plan->policy.mean_bytes = model.size;
	if (others > SAMPLE_ENTRIES / KFDRT_PAIRS_PER_OTHER ||
	    merging > SAMPLE_ENTRIES / 2 ||
	    kfdrt_gpu_engine(
		    &plan->policy,
		    kfdrt_forced_engine(&plan->policy, request->flags),
		    kfdrt_link_between(ends[DST].owner != KFDRT_HOST,
				       ends[SRC].owner != KFDRT_HOST)) !=
		    KFDRT_ENGINE_SHADER)
		return;
	memory = kfdrt_cmdbuf_table(plan->cmdbuf, plan->cmdbuf->target.device,
				    kfdrt_pairs_bytes(request->count),
				    request->count * model.size);
	if (memory)
		kfdrt_pairs_begin(pairs, memory, request->count, dst, src,
				  model.size, spread);
}

bool kfdrt_encode_linear(struct kfdrt_cmdbuf *cmdbuf,
			 const struct kfdrt_request *request)
{
	struct kfdrt_plan plan = kfdrt_plan_start(cmdbuf, 0, "copy");
	struct kfdrt_validated batch = { 0 };
	struct kfdrt_route route, other;

	if (request->count >= PAIRS_MIN_ENTRIES)
		begin_pairs(&plan, request, &batch.pairs);
	if (!kfdrt_validate_linear(cmdbuf, request, &batch))
		return false;
	plan.policy.mean_bytes = batch.bytes / request->count;
	plan.policy.small_and_idle =
		kfdrt_is_cpu_sized(&plan.policy, batch.bytes) &&
		kfdrt_cmdbuf_is_next(cmdbuf);
	if (!route_link(&plan, request->flags, batch.first_link, &route))
		return false;
	for (unsigned int links = batch.links & ~(1u << batch.first_link);
	     links; links &= links - 1)
		if (!route_link(&plan, request->flags, __builtin_ctz(links),
				&other) ||
		    other.engine != route.engine ||
		    /* Uploads would get an SDMA engine of their own. */
		    (route.engine == KFDRT_ENGINE_SDMA &&
		     batch.links & 1u << LINK_TO_DEVICE))
			return false;

	if (route.engine == KFDRT_ENGINE_SDMA)
		return encode_packets(&plan, request, &route, batch.bytes);
	if (request->count == 1)
		return encode_single(
			cmdbuf, kfdrt_request_copy(request, request->form, 0),
			&route);
	return encode_table(cmdbuf, request, &route, &batch);
}
