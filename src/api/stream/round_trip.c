/* An empty packet, whose completion shows that the process's queues run. */
#include "api/stream/executor.h"
#include "api/stream/stream.h"
#include "kfd/cause.h"
#include "queues/aql.h"
#include "sdma/engines.h"

static const struct kfdrt_label label = { .what = "round trip" };

static int record_barrier(struct kfdrt_cmdbuf *cmdbuf, void *unused)
{
	struct kfdrt_command *command = kfdrt_cmdbuf_add(
		cmdbuf, KFDRT_ENGINE_SHADER, cmdbuf->target.device, label, 0);

	(void)unused;
	if (!command)
		return -ENOMEM;
	command->packet = kfdrt_aql_barrier(AQL_SCOPE_NONE, NULL);
	return 0;
}

static int record_nop(struct kfdrt_cmdbuf *cmdbuf, void *engine)
{
	static uint32_t nop;
	struct kfdrt_command *command = kfdrt_cmdbuf_add(
		cmdbuf, KFDRT_ENGINE_SDMA, cmdbuf->target.device, label, 0);

	if (!command)
		return -ENOMEM;
	command->body = &nop;
	command->body_count = 1;
	command->engine = (int8_t)*(uint8_t *)engine;
	return 0;
}

/* SDMA goes first, as long kernels can hold every AQL queue. */
static int run(const void *gpu, struct kfdrt_executor *executor)
{
	struct kfdrt_sdma_choice choice;
	struct kfdrt_saved_cause saved;
	int error = -ENOTSUP;

	kfdrt_sdma_choose(gpu, NULL, true, &choice);
	kfdrt_save_cause(&saved);
	if (choice.count && kfdrt_option(OPTION_ENGINE) != FORCE_SHADER)
		error = executor->submit(executor, record_nop, choice.engines);
	if (error)
		error = kfdrt_restore_cause(
			&saved,
			executor->submit(executor, record_barrier, NULL));
	return error ? error : executor->wait(executor, true);
}

int kfdrt_round_trip(struct kfdrt_device *device)
{
	const struct kfdrt_command command = { .device = device,
					       .run = run,
					       .body = device->gpu };

	return kfdrt_execute(NULL, 0, &command);
}
