/* Users' own packets, on an exclusive stream's queues. */
#include "api/stream/call.h"
#include "queues/aql.h"
#include "sdma/engines.h"
#include "sdma/ring.h"

#define MAX_AQL_PACKETS 4000

static int begin(struct kfdrt_call *call, struct kfdrt_stream *stream,
		 const void *body, size_t count, size_t limit)
{
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	if (!(stream->flags & KFDRT_STREAM_EXCLUSIVE))
		return kfdrt_fail(
			-EINVAL,
			"packets of one's own need KFDRT_STREAM_EXCLUSIVE");
	if (count > limit)
		return kfdrt_fail(-E2BIG, "%zu is past the limit of %zu a call",
				  count, limit);
	if (!body && count)
		return kfdrt_fail_null("the list of packets");
	return kfdrt_call_begin(call, stream, 0);
}

static int add(struct kfdrt_call *call, int engine, const void *body,
	       size_t count, size_t unit)
{
	struct kfdrt_label label = { .what = "own packets" };
	struct kfdrt_command *command;

	if (!count)
		return 0;
	command = kfdrt_call_add(
		call, engine == KFDRT_AQL_ENGINE ? COMMAND_AQL : COMMAND_SDMA,
		call->device, label);
	if (!command || !(command->body = kfdrt_call_alloc(call, count * unit)))
		return -ENOMEM;
	memcpy(command->body, body, count * unit);
	command->body_count = count;
	command->engine = (int8_t)engine;
	command->flags |= COMMAND_SLOW;
	command->packet = kfdrt_aql_barrier(AQL_SCOPE_SYSTEM, NULL);
	call->unseen = true;
	return 0;
}

int kfdrt_submit_aql(kfdrt_stream *stream, const void *packets, size_t count)
{
	struct kfdrt_call call;
	int error = begin(&call, stream, packets, count, MAX_AQL_PACKETS);

	if (error)
		return error;
	return kfdrt_call_finish(&call, add(&call, KFDRT_AQL_ENGINE, packets,
					    count, sizeof(union aql_packet)));
}

int kfdrt_submit_sdma(kfdrt_stream *stream, unsigned int engine,
		      const uint32_t *dwords, size_t count)
{
	struct kfdrt_call call;
	int error = begin(&call, stream, dwords, count, KFDRT_SDMA_MAX_DWORDS);

	if (error)
		return error;
	error = kfdrt_sdma_check_engine(call.device->gpu, engine);
	if (!error)
		error = add(&call, (int)engine, dwords, count, sizeof(*dwords));
	return kfdrt_call_finish(&call, error);
}
