/* Showing what a batch would do: it is recorded as ever, and never
 * submitted. */
#include "api/work.h"

/* An executor that shows a compound command's steps to the visitor, and does
 * none of them. */
struct viewer {
	struct kfdrt_executor executor;
	struct kfdrt_target target;
	kfdrt_step_visitor *visit;
	void *context;
	uint64_t call;
	uint32_t groups;
};

static void show(struct viewer *viewer, struct kfdrt_step step,
		 bool starts_group)
{
	viewer->groups += starts_group || kfdrt_option(OPTION_ONE_ENGINE);
	step.order = viewer->groups - 1;
	step.call = viewer->call;
	viewer->visit(viewer->context, &step);
}

static int show_host_step(struct kfdrt_executor *executor,
			  struct kfdrt_label label, int (*step)(void *argument),
			  void *argument)
{
	(void)step;
	(void)argument;
	show((struct viewer *)executor, kfdrt_host_step(label), true);
	return 0;
}

static int show_commands(struct viewer *viewer,
			 const struct kfdrt_cmdbuf *cmdbuf)
{
	int error = 0;

	if (cmdbuf->prologue)
		show(viewer, kfdrt_command_step(cmdbuf->prologue), true);
	for (const struct kfdrt_command *c = cmdbuf->commands.first;
	     c && !error; c = c->next) {
		if (c->flags & COMMAND_COMPOUND)
			error = c->run(c->body, &viewer->executor);
		else
			show(viewer, kfdrt_command_step(c), c->group_size);
	}
	return error;
}

static int show_recording(struct kfdrt_executor *executor,
			  kfdrt_recorder *record, void *arguments)
{
	struct viewer *viewer = (struct viewer *)executor;
	struct kfdrt_cmdbuf cmdbuf;
	int error;

	kfdrt_cmdbuf_init(&cmdbuf, viewer->target.device, NULL, NULL);
	cmdbuf.target = viewer->target;
	while ((error = record(&cmdbuf, arguments)) == -ERESTART)
		kfdrt_cmdbuf_restart(&cmdbuf);
	/* No step touches the memory, and a visitor may take any time. */
	kfdrt_user_clear(&cmdbuf.user);
	if (!error)
		error = show_commands(viewer, &cmdbuf);
	kfdrt_cmdbuf_finish(&cmdbuf);
	return error;
}

static int skip_wait(struct kfdrt_executor *executor, bool newest_too)
{
	(void)executor;
	(void)newest_too;
	return 0;
}

static int plan(kfdrt_stream *stream, struct kfdrt_request request, size_t *bad,
		kfdrt_step_visitor *visit, void *context)
{
	KFDRT_KEEP_OPEN;
	KFDRT_NO_CANCEL;
	struct viewer viewer = {
		.executor = { true, show_host_step, show_recording, skip_wait,
			      false },
		.target = { kfdrt_stream_device(stream), .room = UINT64_MAX,
			    .dry = true },
		.visit = visit,
		.context = context,
	};
	int error = visit ? kfdrt_check_handle(stream, "stream")
			  : kfdrt_fail_null("visit");

	if (!error) {
		viewer.call = kfdrt_stream_target(stream, &viewer.target);
		error = show_recording(&viewer.executor, kfdrt_record_copies,
				       &request);
	}
	if (bad)
		*bad = request.bad;
	return error;
}

int kfdrt_plan_copies(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		      size_t count, uint32_t flags, size_t *bad,
		      kfdrt_step_visitor *visit, void *context)
{
	return plan(stream, kfdrt_request_of_copies(copies, count, flags), bad,
		    visit, context);
}

int kfdrt_plan_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad,
		     kfdrt_step_visitor *visit, void *context)
{
	return plan(stream, kfdrt_request_of_boxes(boxes, count, flags), bad,
		    visit, context);
}
