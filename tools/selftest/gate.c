/* Work that lasts until a thread lets it go. */
#include "selftest/probe.h"

#include "common/text.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Layout: SDMA_PKT_POLL_REGMEM. It polls memory for equality, for ever. */
#define POLL_HEADER 0xb0000008
#define POLL_INTERVAL_AND_RETRIES 0x0fff0004

/* At most one gate is shut at a time. */
static struct gate {
	pthread_t opener;
	uint32_t *word;
	unsigned int delay_ms;
} gate;

void gate_join(void)
{
	if (gate.word)
		pthread_join(gate.opener, NULL);
	gate.word = NULL;
}

static void *open_gate(void *unused)
{
	usleep(gate.delay_ms * 1000);
	__atomic_store_n(gate.word, 1, __ATOMIC_RELEASE);
	return unused;
}

uint32_t *gate_shut(struct probe *probe, unsigned int delay_ms)
{
	uint32_t *word = (uint32_t *)probe_pinned(probe, sizeof(*word),
						  KFDRT_ALLOC_COHERENT);
	int error;

	gate_join();
	*word = 0;
	gate = (struct gate){ .word = word, .delay_ms = delay_ms };
	error = pthread_create(&gate.opener, NULL, open_gate, NULL);
	if (error) {
		probe->outcome->error = -error;
		probe_fail(probe, FAILED_CALL, "pthread_create: %s",
			   strerror(error));
	}
	return word;
}

void stall_shader(struct probe *probe, unsigned int delay_ms)
{
	probe_kernel(probe, "hold");
	probe_launch(probe, "hold", 1, gate_shut(probe, delay_ms), NULL);
}

uint32_t stall_sdma(struct probe *probe, unsigned int delay_ms)
{
	unsigned int engine = __builtin_ctz(probe_engines(probe));
	uint64_t address = (uintptr_t)gate_shut(probe, delay_ms);
	const uint32_t poll[] = { POLL_HEADER,	 (uint32_t)address,
				  address >> 32, 1,
				  UINT32_MAX,	 POLL_INTERVAL_AND_RETRIES };

	TRY(probe,
	    kfdrt_submit_sdma(probe->stream, engine, poll, COUNT_OF(poll)));
	return ON_SDMA | KFDRT_COPY_SDMA_ENGINE(engine);
}
