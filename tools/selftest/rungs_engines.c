/* The first work for each engine, and the interrupts that it ends with. */
#include "selftest/rungs.h"

#include "common/options.h"
#include "common/text.h"
#include "kfd/abi.h"
#include "selftest/kernels.h"

#include <inttypes.h>
#include <string.h>

#define GROUPS_PER_XCC 4
#define INTERRUPT_TRIES 6

static void fill_and_check(struct probe *probe, struct mirror *mirror)
{
	const uint32_t pattern = 0x5aa5c33c;
	const size_t start = 64, size = mirror->size / 2 & ~(size_t)3;

	TRY(probe, kfdrt_fill(probe->stream, mirror->memory + start, pattern,
			      sizeof(pattern), size, mirror->flags));
	for (size_t at = start; at < start + size; at += sizeof(pattern))
		memcpy(mirror->model + at, &pattern, sizeof(pattern));
	mirror_check(probe, mirror);
}

/* Exclude the other engines, so that the library cannot fall back on them. */
static void keep_only(struct probe *probe, int engine)
{

	if (option_value("sdma_exclude") >> engine & 1)
		probe_skip(probe, "left out by KFDRT_SDMA_EXCLUDE");
	probe_set_number(probe, "sdma_exclude", ~(1u << engine));
}

void rung_sdma(struct probe *probe)
{
	int engine = probe->trial->number;
	struct mirror mirror;

	keep_only(probe, engine);
	probe_open(probe, 0);
	probe_step(probe, "copying to device memory on SDMA engine %d", engine);
	mirror = mirror_create(probe, 16 * KIB + 3,
			       ON_SDMA | KFDRT_COPY_SDMA_ENGINE(engine));
	if (!probe_counters(probe, NULL).sdma_packets)
		probe_fail(probe, FAILED_ENGINE,
			   "the copy did not run on SDMA");
	probe_step(probe, "copying to host memory on SDMA engine %d", engine);
	mirror_check(probe, &mirror);
	probe_step(probe, "filling on SDMA engine %d", engine);
	fill_and_check(probe, &mirror);
	if (probe->info.kfd_minor < KFD_MINOR_SDMA_BY_ENGINE)
		probe_detail(probe, "on the engine that this KFD chose");
}

/* Layouts: hsa_barrier_and_packet_t and amd_signal_t of the HSA runtime. */
#define AQL_BARRIER_AND 3
#define AQL_WAIT_FOR_EARLIER (1 << 8)
#define AQL_SYSTEM_FENCES (2 << 9 | 2 << 11)
#define SIGNAL_KIND_USER 1

struct signal {
	int64_t kind, value;
	uint64_t rest[6];
};

void rung_barrier(struct probe *probe)
{
	uint64_t packet[8] = { AQL_BARRIER_AND | AQL_WAIT_FOR_EARLIER |
			       AQL_SYSTEM_FENCES };
	struct signal *signal;
	int64_t value;

	probe_open(probe, KFDRT_STREAM_EXCLUSIVE);
	signal = (struct signal *)probe_pinned(probe, sizeof(*signal),
					       KFDRT_ALLOC_UNCACHED);
	*signal = (struct signal){ .kind = SIGNAL_KIND_USER, .value = 1 };
	packet[7] = (uintptr_t)signal;
	probe_step(probe, "running a barrier-AND packet");
	TRY(probe, kfdrt_submit_aql(probe->stream, packet, 1));
	probe_wait(probe);
	value = __atomic_load_n(&signal->value, __ATOMIC_ACQUIRE);
	if (value)
		probe_fail(probe, FAILED_RESULT,
			   "the barrier-AND packet left its signal at %" PRId64
			   " instead of 0",
			   value);
}

void rung_dispatch(struct probe *probe)
{
	const size_t half = ROTATE_WORDS * sizeof(uint32_t);
	struct mirror mirror = { .size = 2 * half };

	probe_open(probe, 0);
	mirror.memory = probe_pinned(probe, mirror.size, 0);
	mirror.model = probe_pageable(probe, mirror.size);
	probe_scramble(probe, mirror.model, mirror.size);
	memcpy(mirror.memory, mirror.model, mirror.size);
	probe_step(probe, "loading a code object");
	probe_kernel(probe, "rotate");
	probe_step(probe, "running a dispatch packet on pinned memory");
	mirror_rotate(probe, &mirror, half, 0);
	probe_wait(probe);
	probe_compare(probe, mirror.memory, mirror.model, mirror.size);
}

void rung_xcc(struct probe *probe)
{
	uint32_t groups, seen = 0, count;
	uint32_t *places;

	probe_open(probe, 0);
	groups = GROUPS_PER_XCC * probe->info.xccs;
	places = (uint32_t *)probe_pinned(probe, groups * sizeof(*places), 0);
	memset(places, 0, groups * sizeof(*places));

	probe_step(probe, "dispatching %u workgroups", groups);
	probe_launch(probe, "locate", groups, places, NULL);
	probe_wait(probe);
	for (uint32_t i = 0; i < groups; i++) {
		if ((places[i] & ~LOCATE_XCC_MASK) != LOCATE_MARK)
			probe_fail(
				probe, FAILED_RESULT,
				"workgroup %u of the dispatch packet left no mark (0x%x)",
				i, places[i]);
		seen |= 1u << (places[i] & LOCATE_XCC_MASK);
	}
	/* The ids are physical: a partition's need not start at 0. */
	count = __builtin_popcount(seen);
	if (count != probe->info.xccs)
		probe_fail(
			probe, FAILED_RESULT,
			"the dispatch packet ran on %u XCC%s (mask 0x%x), and the topology lists %u",
			count, text_plural(count), seen, probe->info.xccs);
	probe_detail(probe, "%u XCC%s, mask 0x%x", count, text_plural(count),
		     seen);
}

/* The work must last until the host sleeps, or no interrupt is needed. */
static void sleep_on_work(struct probe *probe, unsigned int delay_ms)
{
	if (probe->trial->rung->variant == ON_SDMA) {
		uint8_t *from = probe_pinned(probe, KIB, 0);
		uint8_t *to = probe_device(probe, KIB, 0);
		uint32_t engine = stall_sdma(probe, delay_ms);

		TRY(probe, kfdrt_copy(probe->stream, to, from, KIB, engine));
	} else {
		stall_shader(probe, delay_ms);
	}
	probe_wait(probe);
}

void rung_interrupt(struct probe *probe)
{
	bool sdma = probe->trial->rung->variant == ON_SDMA;

	probe_open(probe,
		   KFDRT_STREAM_SLEEP | (sdma ? KFDRT_STREAM_EXCLUSIVE : 0));
	probe_step(probe, "sleeping until %s ends",
		   sdma ? "an SDMA copy" : "a kernel");
	/* The first time, queues are created and code is loaded. */
	sleep_on_work(probe, 0);
	if (probe_falls_back(probe))
		return;
	for (unsigned int try = 0; try < INTERRUPT_TRIES; try++) {
		struct kfdrt_counters before = probe_counters(probe, NULL);

		sleep_on_work(probe, 5u << try);
		if (!probe_counters(probe, &before).interrupts)
			continue;
		if (try)
			probe_detail(probe, "only at try %u", try + 1);
		return;
	}
	probe_fail(
		probe, FAILED_RESULT,
		"the work finished %d times, and ioctl WAIT_EVENTS never saw its interrupt",
		INTERRUPT_TRIES);
}

void rung_shader(struct probe *probe)
{
	struct mirror mirror;

	probe_open(probe, 0);
	probe_step(probe, "copying to device memory on the shader");
	mirror = mirror_create(probe, 16 * KIB, ON_SHADER);
	if (!probe_counters(probe, NULL).dispatches)
		probe_fail(probe, FAILED_ENGINE,
			   "the copy did not run on the shader");
	probe_step(probe, "copying to host memory on the shader");
	mirror_check(probe, &mirror);
	probe_step(probe, "filling on the shader");
	fill_and_check(probe, &mirror);
}
