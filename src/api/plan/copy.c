/* The public calls that copy, or that show how they would. */
#include "api/plan/pins.h"
#include "api/plan/plain.h"
#include "api/stream/wait.h"

/* Receives the steps of a call that is not to run. */
struct viewer {
	kfdrt_step_visitor *visit;
	void *context;
};

static void show_plan(const struct kfdrt_call *call,
		      const struct viewer *viewer)
{
	uint32_t groups = 0;

	for (const struct kfdrt_command *c = call->first; c; c = c->next) {
		struct kfdrt_step step = kfdrt_command_step(c);

		groups += c->flags & COMMAND_FIRST ||
			  kfdrt_option(OPTION_ONE_ENGINE);
		step.order = groups - 1;
		step.call = call->stream->calls + 1;
		viewer->visit(viewer->context, &step);
	}
}

/* Finish a call that the fast path has turned down, or that is only shown. */
static int finish_in_full(struct kfdrt_call *call,
			  struct kfdrt_request *request,
			  const struct viewer *viewer)
{
	for (;;) {
		struct kfdrt_pins *pins = NULL;
		int error;

		call->dry = viewer != NULL;
		request->room_needed = 0;
		error = kfdrt_build_batch(call, request, &pins);
		if (!error && viewer)
			show_plan(call, viewer);
		error = kfdrt_call_finish(call, error);
		if (error || viewer)
			kfdrt_pins_release(pins);
		if (!request->room_needed)
			return error || viewer || !request->must_wait
				       ? error
				       : kfdrt_wait(call->end, KFDRT_FOREVER);
		error = kfdrt_call_begin(call, call->stream,
					 request->room_needed);
		if (error)
			return error;
	}
}

static inline int run(struct kfdrt_stream *stream,
		      struct kfdrt_request *request, size_t *bad,
		      const struct viewer *viewer)
{
	struct kfdrt_call call;
	int error = kfdrt_request_check(request);

	request->bad = KFDRT_NO_ENTRY;
	if (likely(!error))
		error = kfdrt_call_begin(&call, stream, 0);
	if (likely(!error))
		error = !viewer && likely(kfdrt_build_plain(&call, request))
				? kfdrt_call_finish(&call, 0)
				: finish_in_full(&call, request, viewer);
	if (bad)
		*bad = request->bad;
	return error;
}

static __attribute__((noinline)) int run_single(struct kfdrt_stream *stream,
						void *dst, const void *src,
						size_t size, uint32_t flags)
{
	struct kfdrt_copy copy = { .dst = dst, .src = src, .size = size };
	struct kfdrt_request request = kfdrt_request_of_copies(&copy, 1, flags);

	return run(stream, &request, NULL, NULL);
}

int kfdrt_copy(kfdrt_stream *stream, void *dst, const void *src, size_t size,
	       uint32_t flags)
{
	if (likely(kfdrt_send_single(stream, dst, src, size, flags)))
		return 0;
	return run_single(stream, dst, src, size, flags);
}

int kfdrt_copy_batch(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		     size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request =
		kfdrt_request_of_copies(copies, count, flags);

	return run(stream, &request, bad, NULL);
}

int kfdrt_copy_arrays(kfdrt_stream *stream, void *const *dsts,
		      const void *const *srcs, const size_t *sizes,
		      size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request = { .form = REQUEST_ARRAYS,
					 .flags = flags,
					 .count = count,
					 .dsts = dsts,
					 .srcs = srcs,
					 .sizes = sizes };

	return run(stream, &request, bad, NULL);
}

int kfdrt_copy_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request =
		kfdrt_request_of_boxes(boxes, count, flags);

	return run(stream, &request, bad, NULL);
}

static int plan(struct kfdrt_stream *stream, struct kfdrt_request request,
		size_t *bad, struct viewer viewer)
{
	if (bad)
		*bad = KFDRT_NO_ENTRY;
	return viewer.visit ? run(stream, &request, bad, &viewer)
			    : kfdrt_fail_null("visit");
}

int kfdrt_plan_copies(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		      size_t count, uint32_t flags, size_t *bad,
		      kfdrt_step_visitor *visit, void *context)
{
	return plan(stream, kfdrt_request_of_copies(copies, count, flags), bad,
		    (struct viewer){ visit, context });
}

int kfdrt_plan_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad,
		     kfdrt_step_visitor *visit, void *context)
{
	return plan(stream, kfdrt_request_of_boxes(boxes, count, flags), bad,
		    (struct viewer){ visit, context });
}
