/* Turning a plain batch, once it is checked, into a table or packets. */
#include "api/plan/plain.h"

#include "api/plan/sdma_writer.h"
#include "api/stream/dispatch.h"
#include "kernels/table.h"

/* One of the two. Held in a local variable, it stays in registers. */
struct output {
	struct kfdrt_table table;
	struct kfdrt_sdma_writer *writer;
	struct kfdrt_sdma_pen pen;
};

static ALWAYS_INLINE bool add(struct output *output, enum kfdrt_engine engine,
			      uint64_t dst, uint64_t src, uint64_t size)
{
	if (engine == KFDRT_ENGINE_SDMA)
		return !kfdrt_sdma_write_copy(output->writer, &output->pen, dst,
					      src, size);
	kfdrt_table_add(&output->table, dst, src, size);
	return true;
}

/* Neighbours merge. */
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

		if (unlikely((uintptr_t)copy.dst == dst + size &&
			     (uintptr_t)copy.src == src + size)) {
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
build_dispatch(struct kfdrt_call *call, const struct kfdrt_request *request,
	       const struct kfdrt_route *route, uint64_t bytes)
{
	void *memory = kfdrt_call_table(call, call->device,
					kfdrt_table_bytes(request->count));
	struct output output;
	struct kfdrt_blit blit;
	size_t size;

	if (!memory)
		return false;
	kfdrt_table_begin(&output.table, memory, request->count);
	add_all(&output, KFDRT_ENGINE_SHADER, request);
	size = kfdrt_table_finish(&output.table, (uintptr_t)memory, &blit);
	return !kfdrt_call_add_table(
		call, call->device, &blit, size,
		(struct kfdrt_label){ "copy", route->why, bytes,
				      output.table.count, 1 });
}

static __attribute__((noinline)) bool
build_packets(const struct kfdrt_plan *plan,
	      const struct kfdrt_request *request,
	      const struct kfdrt_route *route, uint64_t bytes)
{
	struct kfdrt_sdma_writer writer;
	struct output output;

	if (kfdrt_sdma_begin(&writer, plan, route, bytes, request->count))
		return false;
	output.writer = &writer;
	output.pen = kfdrt_sdma_take_pen(&writer);
	if (!add_all(&output, KFDRT_ENGINE_SDMA, request))
		return false;
	kfdrt_sdma_put_pen(&writer, output.pen);
	kfdrt_sdma_end(&writer);
	return true;
}

/* Return: false unless one engine of the GPU takes every entry. */
static bool choose_route(struct kfdrt_plan *plan,
			 const struct kfdrt_request *request,
			 const struct kfdrt_survey *survey,
			 struct kfdrt_route *route)
{
	struct kfdrt_policy *policy = &plan->policy;
	uint32_t forced = kfdrt_forced_engine(policy, request->flags);
	enum kfdrt_link first = survey->first_link;

	policy->mean_bytes = survey->bytes / request->count;
	*route = (struct kfdrt_route){
		.why = kfdrt_gpu_engine_reason(policy, forced, first),
		.engine = kfdrt_gpu_engine(policy, forced, first),
		.link = first,
		.gpu = (int8_t)policy->gpu,
		.forced = forced != 0,
	};
	for (unsigned int links = survey->links; links; links &= links - 1) {
		enum kfdrt_link link = __builtin_ctz(links);

		if (kfdrt_gpu_engine(policy, forced, link) != route->engine ||
		    kfdrt_may_not_be_for_gpu(plan->call->device,
					     plan->call->stream, request->flags,
					     forced, link, survey->bytes))
			return false;
	}
	return true;
}

static bool build_many(struct kfdrt_call *call,
		       const struct kfdrt_request *request)
{
	struct kfdrt_plan plan = kfdrt_plan_start(call, 0, "copy");
	struct kfdrt_survey survey;
	struct kfdrt_route route;

	if (!kfdrt_survey_plain(call, request, &survey) ||
	    !choose_route(&plan, request, &survey, &route))
		return false;
	if (route.engine == KFDRT_ENGINE_SDMA)
		return build_packets(&plan, request, &route, survey.bytes);
	/* A lone entry has a shader of its own. */
	return request->count > 1 &&
	       build_dispatch(call, request, &route, survey.bytes);
}

bool kfdrt_build_plain(struct kfdrt_call *call,
		       const struct kfdrt_request *request)
{
	if (request->form == REQUEST_BOXES ||
	    request->flags & ~PLAIN_CALL_FLAGS || !request->count)
		return false;
	if ((request->count == 1 &&
	     kfdrt_build_single(call,
				kfdrt_request_copy(request, request->form, 0),
				request->flags)) ||
	    build_many(call, request))
		return true;
	kfdrt_call_clear(call);
	return false;
}
