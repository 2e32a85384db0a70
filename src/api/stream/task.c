/* Host work in stream order: users' functions, and the library's own. */
#include "api/stream/task.h"

#include "api/stream/call.h"

static int add_task(struct kfdrt_call *call, const struct kfdrt_task *task)
{
	void *payload = kfdrt_call_alloc(call, task->payload_size);
	struct kfdrt_label label = { .what = task->what };
	int error = 0;

	if (!payload || !kfdrt_call_add_host(call, label, task->run, payload))
		return -ENOMEM;
	if (task->foreign)
		call->last->flags |= COMMAND_SLOW;
	memcpy(payload, task->payload, task->payload_size);
	for (size_t i = 0; i < task->slot_count && !error; i++)
		error = kfdrt_store_touch(call->store, task->slots[i]);
	return error;
}

int kfdrt_stream_task(kfdrt_stream *stream, const struct kfdrt_task *task)
{
	struct kfdrt_call call;
	int error = kfdrt_call_begin(&call, stream, 0);

	return error ? error : kfdrt_call_finish(&call, add_task(&call, task));
}

struct host_function {
	void (*function)(void *context);
	void *context;
};

static int call_host_function(void *payload)
{
	const struct host_function *host = payload;

	host->function(host->context);
	return 0;
}

int kfdrt_host_function(kfdrt_stream *stream, void (*function)(void *context),
			void *context)
{
	struct host_function host = { function, context };
	struct kfdrt_task task = { .what = "host function",
				   .run = call_host_function,
				   .payload = &host,
				   .payload_size = sizeof(host),
				   .foreign = true };

	return function ? kfdrt_stream_task(stream, &task)
			: kfdrt_fail_null("function");
}
