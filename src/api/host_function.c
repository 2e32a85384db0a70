/* Users' functions in stream order. */
#include "api/work.h"

struct host_function {
	void (*function)(void *context);
	void *context;
};

static int call_function(const void *body, struct kfdrt_executor *unused)
{
	const struct host_function *host = body;

	(void)unused;
	host->function(host->context);
	return 0;
}

int kfdrt_record_host_function(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;
	struct host_function host = { work->host.function, work->host.context };

	if (!host.function)
		return kfdrt_fail_null("function");
	return kfdrt_cmdbuf_add_host(
		cmdbuf, (struct kfdrt_label){ .what = "host function" },
		COMMAND_BLOCKING, call_function, &host, sizeof(host));
}

int kfdrt_host_function(kfdrt_stream *stream, void (*function)(void *context),
			void *context)
{
	struct kfdrt_work work = { KFDRT_WORK_HOST_FUNCTION,
				   .host = { function, context } };

	return kfdrt_submit(stream, kfdrt_record_host_function, &work);
}
