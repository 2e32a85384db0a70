/*
 * What a rung works with, in the process that it has to itself. A failure or a
 * skip ends that process, so rungs check no results and release nothing.
 */
#ifndef KFDRT_TOOLS_SELFTEST_PROBE_H
#define KFDRT_TOOLS_SELFTEST_PROBE_H

#include "selftest/ladder.h"

#include <kfdrt.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define ON_SHADER KFDRT_COPY_SHADER
#define ON_SDMA KFDRT_COPY_SDMA

static inline const char *engine_name(uint32_t flags)
{
	if (flags & ON_SDMA)
		return "SDMA";
	return flags & ON_SHADER ? "the shader" : "the planner's choice";
}

#define PRINTF_LIKE(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

struct probe {
	const struct trial *trial;
	struct outcome *outcome;
	uint64_t random;

	/* Set by probe_open(). */
	kfdrt_device *device;
	struct kfdrt_device_info info;
	kfdrt_stream *stream;
	uint32_t sdma; /* ON_SDMA, or ON_SHADER if no engine is left */

	kfdrt_module *module; /* loaded on first need */
};

/* ---- probe.c: ending, and the library's calls ---- */

/* The body of a rung's process. Return: its exit status. */
int probe_run(const struct trial *trial, struct outcome *outcome);

_Noreturn void probe_fail(struct probe *probe, enum failure failure,
			  const char *format, ...) PRINTF_LIKE(3);
_Noreturn void probe_skip(struct probe *probe, const char *format, ...)
	PRINTF_LIKE(2);

/* Say what is being tried, for a failure to quote. */
void probe_step(struct probe *probe, const char *format, ...) PRINTF_LIKE(2);

/* Add to what is printed beside the rung's name. */
void probe_detail(struct probe *probe, const char *format, ...) PRINTF_LIKE(2);

/* Make a call of the library. Its name is noted first, in case it hangs. */
#define TRY(probe, call) \
	(probe_enter(probe, #call), probe_leave(probe, call, false))

/* Likewise, but -ENOTSUP skips the rung. */
#define TRY_IF_SUPPORTED(probe, call) \
	(probe_enter(probe, #call), probe_leave(probe, call, true))

void probe_enter(struct probe *probe, const char *call);
void probe_leave(struct probe *probe, int result, bool optional);

void probe_set_number(struct probe *probe, const char *option, uint64_t value);

/* Open the GPU and make a stream with these flags. */
void probe_open(struct probe *probe, uint32_t stream_flags);
void probe_wait(struct probe *probe);

/* Return: the counters now, less those of @since if it is not NULL. */
struct kfdrt_counters probe_counters(struct probe *probe,
				     const struct kfdrt_counters *since);

/* Return whether the rung's switch is on, and if so note that in its detail. */
bool probe_falls_back(struct probe *probe);

/* Launch one of kernels.c, with up to two pointers for arguments. */
kfdrt_kernel *probe_kernel(struct probe *probe, const char *name);
void probe_launch(struct probe *probe, const char *name, uint32_t groups,
		  const void *first, const void *second);

/* The SDMA engines that have not been left out. */
uint32_t probe_engines(const struct probe *probe);

/* ---- gate.c: making the GPU slow, so that a missing wait shows ---- */

/* Return: a gate, a pinned word that a thread sets to 1 after @delay_ms. */
uint32_t *gate_shut(struct probe *probe, unsigned int delay_ms);

/* Wait until the last gate has opened. */
void gate_join(void);

/* Hold the stream up for about @delay_ms, in a kernel. */
void stall_shader(struct probe *probe, unsigned int delay_ms);

/* Likewise on SDMA, for an exclusive stream. Return: flags for that engine. */
uint32_t stall_sdma(struct probe *probe, unsigned int delay_ms);

/* ---- data.c: buffers, and what should be in them ---- */

uint8_t *probe_device(struct probe *probe, size_t size, uint32_t flags);
uint8_t *probe_pinned(struct probe *probe, size_t size, uint32_t flags);
uint8_t *probe_pageable(struct probe *probe, size_t size);

uint64_t probe_random(struct probe *probe, uint64_t bound);
void probe_scramble(struct probe *probe, void *buffer, size_t size);

/* The same @seed gives the same bytes. */
void fill_pattern(void *buffer, size_t size, uint64_t seed);

void probe_compare(struct probe *probe, const void *got, const void *want,
		   size_t size);

/* Copy unaligned pageable memory to device memory and back, and compare. */
void probe_copy_pageable(struct probe *probe, size_t size, uint32_t engine);

/* Memory that the GPU works on, and a model on which the CPU does the same. */
struct mirror {
	uint8_t *memory;
	uint8_t *model;
	uint8_t *bounce; /* pinned */
	size_t size;
	uint32_t flags; /* of the copies in and out */
};

/* Give @memory, which the CPU need not reach, and its model random bytes. */
struct mirror mirror_load(struct probe *probe, void *memory, size_t size,
			  uint32_t flags);

/* Likewise with new device memory. */
struct mirror mirror_create(struct probe *probe, size_t size, uint32_t flags);

/* Queue a copy within the mirror, and do it on the model. */
void mirror_copy(struct probe *probe, struct mirror *mirror, size_t dst,
		 size_t src, size_t size, uint32_t flags);

/* Do on the model what @box, or the rotate kernel, does in the memory. */
void mirror_box(struct mirror *mirror, const struct kfdrt_box *box);
void mirror_rotate(struct probe *probe, struct mirror *mirror, size_t dst,
		   size_t src);

/* Wait, read the memory back, and compare every byte. */
void mirror_check(struct probe *probe, struct mirror *mirror);

#endif
