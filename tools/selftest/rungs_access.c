/* The ways of reaching memory that only a board can confirm. */
#include "selftest/rungs.h"

#include "common/options.h"
#include "common/text.h"
#include "selftest/kernels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK (4 * KIB)

/* Each round rewrites tables where the GPU may have cached the last round's. */
void rung_device_tables(struct probe *probe)
{
	enum {
		ENTRIES = 64,
		PIECE = 64,
		ROUNDS = 8
	};
	struct kfdrt_copy copies[ENTRIES];
	struct mirror mirror;

	probe_open(probe, KFDRT_STREAM_DEVICE_KERNARGS);
	probe_step(probe,
		   "dispatching with arguments and tables in device memory");
	mirror = mirror_create(probe, 3 * BLOCK, ON_SHADER);
	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ENTRIES; i++) {
			size_t dst = BLOCK + i * PIECE;
			size_t src = probe_random(probe, BLOCK - PIECE);

			copies[i] = (struct kfdrt_copy){ mirror.memory + dst,
							 mirror.memory + src,
							 PIECE, 0, 0 };
			memcpy(mirror.model + dst, mirror.model + src, PIECE);
		}
		TRY(probe, kfdrt_copy_batch(probe->stream, copies, ENTRIES,
					    ON_SHADER, NULL));
		mirror_rotate(probe, &mirror, 0, BLOCK);
		mirror_check(probe, &mirror);
	}
	if (!probe_falls_back(probe) &&
	    probe->info.flags & KFDRT_DEVICE_INTEGRATED)
		probe_detail(probe, "this GPU needs no read-back");
}

void rung_unaligned(struct probe *probe)
{
	const size_t groups = 8, half = 4 * BLOCK;

	probe_open(probe, 0);
	for (int pinned = 0; pinned < 2; pinned++) {
		uint8_t *memory = pinned ? probe_pinned(probe, 2 * half, 0)
					 : probe_device(probe, 2 * half, 0);
		struct mirror mirror =
			mirror_load(probe, memory, 2 * half, ON_SHADER);

		probe_step(
			probe,
			"loading and storing 16 bytes at odd addresses of %s memory",
			pinned ? "pinned" : "device");
		probe_launch(probe, "unaligned", groups, memory + half, memory);
		for (size_t i = 0; i < groups * KERNEL_LANES; i++)
			memcpy(mirror.model + half + i * UNALIGNED_DST_STEP,
			       mirror.model + i * UNALIGNED_SRC_STEP, 16);
		mirror_check(probe, &mirror);
	}
}

void rung_scratch(struct probe *probe)
{
	struct kfdrt_kernel_info info;
	struct mirror mirror;
	kfdrt_kernel *kernel;
	uint32_t *words;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * BLOCK, ON_SHADER);
	kernel = probe_kernel(probe, "spill");
	TRY(probe, kfdrt_kernel_info(kernel, &info, sizeof(info)));
	if (!info.scratch_bytes)
		probe_skip(probe, "the compiler kept this kernel in registers");
	probe_step(probe, "dispatching a kernel with a private segment");
	probe_launch(probe, "spill", ROTATE_GROUPS, mirror.memory + BLOCK,
		     mirror.memory);
	words = (uint32_t *)mirror.model;
	for (uint32_t i = 0; i < ROTATE_WORDS; i++)
		words[ROTATE_WORDS + i] = words[i] + words[i] % SPILL_WORDS * i;
	mirror_check(probe, &mirror);
	probe_detail(probe, "%u bytes a lane", info.scratch_bytes);
}

void rung_trap(struct probe *probe)
{
	uint64_t timeout_ns = (uint64_t)(probe->trial->settings->timeout * 1e9);
	uint32_t *word;
	int error;

	probe_open(probe, 0);
	word = (uint32_t *)probe_pinned(probe, BLOCK, 0);
	*word = 0;
	probe_step(probe, "running a kernel with a debug trap");
	probe_launch(probe, "pass_trap", 1, word, NULL);
	probe_wait(probe);
	probe_compare(probe, word, &(uint32_t){ 1 }, sizeof(*word));
	if (probe_falls_back(probe))
		return;
	/* The abort is deliberate, so it must not leave a dump. */
	TRY(probe, kfdrt_set_option("dump", ""));
	probe_step(probe, "running a kernel that aborts");
	probe_launch(probe, "abort_wave", 1, NULL, NULL);
	error = kfdrt_stream_wait(probe->stream, timeout_ns);
	if (error != -EIO || !strstr(kfdrt_last_error(), "aborted"))
		probe_fail(probe, FAILED_RESULT, "the wait gave %s",
			   error ? kfdrt_last_error() : "no error");
}

void rung_long_copy(struct probe *probe)
{
	const size_t size = 4 * MIB + BLOCK + 1;
	struct mirror mirror;
	uint32_t engine;

	probe_open(probe, 0);
	engine = ON_SDMA |
		 KFDRT_COPY_SDMA_ENGINE(__builtin_ctz(probe_engines(probe)));
	probe_step(probe, "copying %zu bytes there and back on SDMA", size);
	mirror = mirror_create(probe, size, engine);
	mirror_check(probe, &mirror);
	if (!probe_falls_back(probe) &&
	    probe_counters(probe, NULL).sdma_packets > 2)
		probe_detail(probe, "the planner split it");
}

/* The GPU has just cached what the CPU then overwrites, and the reverse. */
void rung_cpu_access(struct probe *probe)
{
	struct kfdrt_counters before;
	struct mirror mirror;

	probe_open(probe, 0);
	mirror = mirror_create(probe, 3 * BLOCK, ON_SHADER);
	before = probe_counters(probe, NULL);
	probe_step(probe, "alternating kernels with copies by the CPU");
	for (int round = 0; round < 4; round++) {
		mirror_rotate(probe, &mirror, BLOCK, 0);
		probe_wait(probe);
		mirror_copy(probe, &mirror, 0, BLOCK, BLOCK, KFDRT_COPY_CPU);
	}
	mirror_rotate(probe, &mirror, 2 * BLOCK, 0);
	mirror_check(probe, &mirror);
	if (!probe_falls_back(probe) &&
	    !probe_counters(probe, &before).cpu_copies)
		probe_skip(probe, "the CPU does not copy this GPU's memory");
}

/* Return: the size from which the device's profile pins, or 0 for never. */
static size_t pinning_size(struct probe *probe)
{
	static const char key[] = "pin_min_bytes = ";
	char profile[4096];
	const char *line;

	TRY(probe,
	    kfdrt_device_profile(probe->device, profile, sizeof(profile)));
	line = strstr(profile, key);
	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

void rung_pinning(struct probe *probe)
{
	size_t limit = probe->trial->settings->small ? 4 * MIB : 256 * MIB;
	bool staging;
	size_t size;

	probe_open(probe, 0);
	staging = probe_falls_back(probe);
	size = staging ? MIB : pinning_size(probe);
	if (!staging && probe->info.flags & KFDRT_DEVICE_XNACK)
		probe_skip(probe, "with XNACK on, nothing is pinned");
	if (!size || size > limit)
		probe_skip(probe, "the profile pins no copy of up to %s",
			   text_bytes(limit).text);
	probe_copy_pageable(probe, size, probe->sdma);
	if (!staging && probe_counters(probe, NULL).staged_bytes >= size)
		probe_skip(probe,
			   "KFD would not map the pages, and they were staged");
	probe_detail(probe, "%s", text_bytes(size).text);
}

/* KFD refuses XNACK where the GPU or the kernel's build lacks it. */
static void open_with_xnack(struct probe *probe)
{
	kfdrt_device *device;
	char mode[8];
	int error;

	TRY(probe, kfdrt_get_option("xnack", mode, sizeof(mode)));
	if (!strcmp(mode, "off"))
		probe_skip(probe, "KFDRT_XNACK is off");
	TRY(probe, kfdrt_set_option("xnack", "on"));
	probe_step(probe, "turning XNACK on");
	probe_enter(probe, "kfdrt_open");
	error = kfdrt_open(probe->trial->gpu, &device);
	probe_leave(probe, error == -EPERM ? -ENOTSUP : error, true);
	probe_open(probe, 0);
	kfdrt_close(device);
	if (!(probe->info.flags & KFDRT_DEVICE_XNACK))
		probe_skip(probe, "KFD keeps XNACK off");
}

void rung_xnack(struct probe *probe)
{
	struct mirror mirror = { .size = 2 * BLOCK };

	open_with_xnack(probe);
	probe_copy_pageable(probe, 16 * BLOCK, ON_SHADER);
	probe_copy_pageable(probe, 16 * BLOCK, probe->sdma);
	if (probe_falls_back(probe))
		return;
	probe_step(probe, "running a kernel on pages that nothing has touched");
	mirror.memory = probe_pageable(probe, mirror.size);
	mirror.model = probe_pageable(probe, mirror.size);
	mirror_rotate(probe, &mirror, BLOCK, 0);
	probe_wait(probe);
	probe_compare(probe, mirror.memory, mirror.model, mirror.size);
}
