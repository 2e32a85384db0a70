/* The resident kernel, which does its own fences and its own completions. */
#include "selftest/rungs.h"

#include <string.h>
#include <unistd.h>

#define BLOCK (4 * KIB)
#define ROUNDS 16
#define SHORT_IDLE_US 50
#define LONG_IDLE_US 600000000

/*
 * What the last round's requests have read is first rewritten: by the CPU, and
 * by a kernel on every XCC or by SDMA. After SDMA, no packet's fence drops
 * stale lines. Return: the doorbells that the requests took.
 */
static uint64_t run_round(struct probe *probe, struct mirror *mirror,
			  uint8_t *host)
{
	struct kfdrt_counters before;

	probe_scramble(probe, host, 2 * BLOCK);
	if (probe_random(probe, 2)) {
		mirror_rotate(probe, mirror, BLOCK, 0);
	} else {
		TRY(probe, kfdrt_copy(probe->stream, mirror->memory + BLOCK,
				      host + BLOCK, BLOCK, probe->sdma));
		memcpy(mirror->model + BLOCK, host + BLOCK, BLOCK);
	}
	probe_wait(probe);
	usleep(probe_random(probe, 2 * (uint64_t)SHORT_IDLE_US));

	before = probe_counters(probe, NULL);
	mirror_copy(probe, mirror, 0, BLOCK, BLOCK, ON_SHADER);
	TRY(probe, kfdrt_copy(probe->stream, mirror->memory + 1, host,
			      BLOCK / 2, ON_SHADER));
	memcpy(mirror->model + 1, host, BLOCK / 2);
	TRY(probe, kfdrt_fill(probe->stream, mirror->memory + 99, *host, 1, 99,
			      ON_SHADER));
	memset(mirror->model + 99, *host, 99);
	TRY(probe, kfdrt_copy(probe->stream, host + BLOCK, mirror->memory,
			      BLOCK, ON_SHADER));
	TRY(probe, kfdrt_stream_write_value(probe->stream, host + 2 * BLOCK,
					    sizeof(uint32_t), *host));
	probe_wait(probe);
	probe_compare(probe, host + BLOCK, mirror->model, BLOCK);
	probe_compare(probe, host + 2 * BLOCK, host, 1);
	return probe_counters(probe, &before).doorbells;
}

void rung_resident(struct probe *probe)
{
	uint64_t doorbells = 0;
	struct mirror mirror;
	kfdrt_stream *other;
	uint8_t *host;

	probe_set_number(probe, "resident_max_bytes", BLOCK);
	probe_set_number(probe, "resident_idle_us", SHORT_IDLE_US);
	probe_open(probe, KFDRT_STREAM_RESIDENT | KFDRT_STREAM_SPIN);
	mirror = mirror_create(probe, 2 * BLOCK, ON_SHADER);
	host = probe_pinned(probe, 3 * BLOCK, 0);
	probe_step(probe, "posting requests as the resident kernel leaves");
	for (int i = 0; i < ROUNDS; i++)
		run_round(probe, &mirror, host);

	probe_set_number(probe, "resident_idle_us", LONG_IDLE_US);
	probe_step(probe, "posting requests to a resident kernel that stays");
	for (int i = 0; i < ROUNDS; i++)
		doorbells += run_round(probe, &mirror, host);

	/* KFD preempts all of a process's queues to create one. */
	probe_step(probe, "preempting the resident kernel");
	TRY(probe,
	    kfdrt_stream_create(probe->device, KFDRT_STREAM_EXCLUSIVE, &other));
	TRY(probe, kfdrt_stream_warm(other, 0));
	doorbells += run_round(probe, &mirror, host);
	mirror_check(probe, &mirror);
	/* One doorbell is allowed, to launch the kernel again. */
	if (!probe_falls_back(probe) && doorbells > 1)
		probe_fail(probe, FAILED_ENGINE,
			   "the requests went as packets");
}
