/* Each kind of memory, and each peer's: all engines must see the same bytes. */
#include "selftest/rungs.h"

#include <string.h>
#include <unistd.h>

#define PAGE (4 * KIB)
#define SPAN (4 * PAGE)

/* Who touches the memory, besides copies. */
#define BY_KERNEL 1u
#define BY_CPU 2u

static void exercise(struct probe *probe, uint8_t *memory, size_t size,
		     unsigned int users)
{
	const char *other = engine_name(probe->sdma);
	struct mirror mirror;

	probe_step(probe, "writing it on the shader and reading it back");
	mirror = mirror_load(probe, memory, size, ON_SHADER);
	mirror_check(probe, &mirror);
	probe_step(probe, "writing it on %s and reading it back", other);
	mirror = mirror_load(probe, memory, size, probe->sdma);
	mirror_check(probe, &mirror);
	probe_step(probe, "reading on the shader what %s wrote", other);
	mirror.flags = ON_SHADER;
	mirror_check(probe, &mirror);
	if (users & BY_CPU) {
		probe_step(probe, "reading on the CPU what %s wrote", other);
		probe_compare(probe, memory, mirror.model, size);
		probe_step(probe, "reading on the shader what the CPU wrote");
		probe_scramble(probe, mirror.model, size);
		memcpy(memory, mirror.model, size);
		mirror_check(probe, &mirror);
	}
	if (users & BY_KERNEL) {
		size_t aligned = -(uintptr_t)memory % sizeof(uint32_t);

		probe_step(probe, "reading on %s what a kernel wrote", other);
		mirror_rotate(probe, &mirror, aligned + 2 * PAGE, aligned);
		mirror.flags = probe->sdma;
		mirror_check(probe, &mirror);
	}
}

static void release(struct probe *probe, void *memory)
{
	probe_step(probe, "freeing it");
	TRY(probe, kfdrt_free(memory));
}

void rung_device_memory(struct probe *probe)
{
	uint8_t *memory;

	probe_open(probe, 0);
	memory = probe_device(probe, SPAN, probe->trial->rung->variant);
	exercise(probe, memory, SPAN, BY_KERNEL);
	release(probe, memory);
}

void rung_pinned_memory(struct probe *probe)
{
	uint32_t flags = probe->trial->rung->variant;
	void *memory;

	probe_open(probe, 0);
	TRY_IF_SUPPORTED(probe,
			 kfdrt_alloc_host(probe->device, SPAN, flags, &memory));
	exercise(probe, memory, SPAN, BY_KERNEL | BY_CPU);
	release(probe, memory);
}

void rung_registered_memory(struct probe *probe)
{
	const size_t piece = 2 * PAGE, size = 4 * piece + 100;
	bool lazy = probe->trial->rung->variant == KFDRT_REGISTER_LAZY;
	const struct kfdrt_register_options options = {
		.flags = probe->trial->rung->variant,
		.piece_bytes = piece,
		.budget_bytes = lazy ? 2 * piece : 0,
	};
	uint8_t *memory = probe_pageable(probe, size + PAGE) + 1001;

	probe_open(probe, 0);
	probe_step(probe, "registering it");
	TRY(probe, kfdrt_register(memory, size, &options, sizeof(options)));
	exercise(probe, memory, size, lazy ? BY_CPU : BY_KERNEL | BY_CPU);
	probe_step(probe, "unregistering it");
	TRY(probe, kfdrt_unregister(memory));
}

void rung_managed_memory(struct probe *probe)
{
	void *memory;

	probe_open(probe, 0);
	TRY_IF_SUPPORTED(probe,
			 kfdrt_alloc_managed(probe->device, SPAN, 0, &memory));
	exercise(probe, memory, SPAN, BY_KERNEL | BY_CPU);
	release(probe, memory);
}

void rung_pageable_memory(struct probe *probe)
{
	probe_open(probe, 0);
	probe_copy_pageable(probe, SPAN, ON_SHADER);
	probe_copy_pageable(probe, SPAN, probe->sdma);
	probe_detail(probe, probe_counters(probe, NULL).staged_bytes
				    ? "staged"
				    : "in place");
}

void rung_shared_memory(struct probe *probe)
{
	struct mirror mirror;
	uint8_t *original;
	void *imported;
	size_t size;
	int fd;

	probe_open(probe, 0);
	original = probe_device(probe, SPAN, KFDRT_ALLOC_SHAREABLE);
	probe_step(probe, "exporting and importing it");
	TRY_IF_SUPPORTED(probe, kfdrt_export(original, &fd));
	TRY(probe, kfdrt_import(probe->device, fd, &imported, &size));
	close(fd);
	exercise(probe, imported, SPAN, BY_KERNEL);
	probe_step(probe, "reading through the import what the original holds");
	mirror = mirror_load(probe, original, SPAN, ON_SHADER);
	mirror.memory = imported;
	mirror_check(probe, &mirror);
	release(probe, imported);
}

static void cross_link(struct probe *probe, uint8_t *remote, uint32_t engine)
{
	struct mirror mirror;

	probe_step(probe, "copying to GPU %d and back on %s",
		   probe->trial->number, engine_name(engine));
	mirror = mirror_create(probe, 2 * SPAN, ON_SHADER);
	TRY(probe,
	    kfdrt_copy(probe->stream, remote, mirror.memory, SPAN, engine));
	TRY(probe, kfdrt_copy(probe->stream, mirror.memory + SPAN, remote, SPAN,
			      engine));
	memcpy(mirror.model + SPAN, mirror.model, SPAN);
	mirror_check(probe, &mirror);
}

void rung_peer(struct probe *probe)
{
	int number = probe->trial->number;
	struct mirror mirror;
	kfdrt_device *peer;
	void *remote;

	probe_open(probe, 0);
	probe_step(probe, "opening GPU %d", number);
	TRY(probe, kfdrt_open(number, &peer));
	TRY(probe, kfdrt_alloc_device(peer, SPAN, 0, &remote));
	cross_link(probe, remote, ON_SHADER);
	cross_link(probe, remote, probe->sdma);
	probe_step(probe, "running a kernel on the memory of GPU %d", number);
	TRY(probe, kfdrt_enable_peer(probe->device, peer));
	mirror = mirror_load(probe, remote, SPAN, ON_SHADER);
	mirror_rotate(probe, &mirror, 2 * PAGE, 0);
	mirror_check(probe, &mirror);
	kfdrt_close(peer);
}
