/* Raw packets, which the caller has built, on an exclusive stream's queues. */
#include "api/stream/stream.h"
#include "queues/aql.h"
#include "sdma/engines.h"
#include "sdma/ring.h"

#define MAX_AQL_PACKETS 4000

struct packets {
	enum kfdrt_engine kind;
	unsigned int sdma_engine;
	const void *body;
	size_t count;
};

static int check(const struct kfdrt_cmdbuf *cmdbuf,
		 const struct packets *packets)
{
	bool aql = packets->kind == KFDRT_ENGINE_SHADER;
	size_t limit = aql ? MAX_AQL_PACKETS : KFDRT_SDMA_MAX_DWORDS;

	if (!(cmdbuf->target.stream_flags & KFDRT_STREAM_EXCLUSIVE))
		return kfdrt_fail(
			-EINVAL,
			"packets of one's own need KFDRT_STREAM_EXCLUSIVE");
	if (kfdrt_cmdbuf_is_graph(cmdbuf))
		return kfdrt_fail(-ENOTSUP,
				  "packets of one's own cannot be captured");
	if (packets->count > limit)
		return kfdrt_fail(
			-E2BIG, "%zu %s are past the limit of %zu a call",
			packets->count, aql ? "packets" : "dwords", limit);
	if (!packets->body && packets->count)
		return kfdrt_fail_null("the list of packets");
	return aql ? 0
		   : kfdrt_sdma_check_engine(cmdbuf->target.device->gpu,
					     packets->sdma_engine);
}

static int record(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct packets *packets = arguments;
	bool aql = packets->kind == KFDRT_ENGINE_SHADER;
	size_t size = packets->count *
		      (aql ? sizeof(union aql_packet) : sizeof(uint32_t));
	int error = check(cmdbuf, packets);
	struct kfdrt_command *command;

	if (error || !size)
		return error;
	command = kfdrt_cmdbuf_add(
		cmdbuf, packets->kind, cmdbuf->target.device,
		(struct kfdrt_label){ .what = "own packets" },
		COMMAND_BLOCKING | COMMAND_UNTRACKED | COMMAND_FENCED);
	if (!command || !(command->body = kfdrt_cmdbuf_alloc(cmdbuf, size)))
		return -ENOMEM;
	memcpy(command->body, packets->body, size);
	command->body_count = packets->count;
	if (aql)
		command->packet = kfdrt_aql_barrier(AQL_SCOPE_SYSTEM, NULL);
	else
		command->engine = (int8_t)packets->sdma_engine;
	return 0;
}

int kfdrt_submit_aql(kfdrt_stream *stream, const void *packets, size_t count)
{
	return kfdrt_submit(
		stream, record,
		&(struct packets){ KFDRT_ENGINE_SHADER, 0, packets, count });
}

int kfdrt_submit_sdma(kfdrt_stream *stream, unsigned int engine,
		      const uint32_t *dwords, size_t count)
{
	return kfdrt_submit(
		stream, record,
		&(struct packets){ KFDRT_ENGINE_SDMA, engine, dwords, count });
}
