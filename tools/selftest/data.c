/* The rungs' buffers, and the model of what should be in them. */
#include "selftest/probe.h"

#include "common/text.h"
#include "selftest/kernels.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

uint8_t *probe_device(struct probe *probe, size_t size, uint32_t flags)
{
	void *memory;

	TRY(probe, kfdrt_alloc_device(probe->device, size, flags, &memory));
	return memory;
}

uint8_t *probe_pinned(struct probe *probe, size_t size, uint32_t flags)
{
	void *memory;

	TRY(probe, kfdrt_alloc_host(probe->device, size, flags, &memory));
	return memory;
}

uint8_t *probe_pageable(struct probe *probe, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED) {
		probe->outcome->error = -errno;
		probe_fail(probe, FAILED_CALL, "mmap of %zu bytes: %s", size,
			   strerror(errno));
	}
	return memory;
}

/* SplitMix64 */
static uint64_t next_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

uint64_t probe_random(struct probe *probe, uint64_t bound)
{
	return next_random(&probe->random) % bound;
}

void fill_pattern(void *buffer, size_t size, uint64_t seed)
{
	uint8_t *next = buffer;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word)) {
		word = next_random(&seed);
		next = mempcpy(next, &word, sizeof(word));
	}
	word = next_random(&seed);
	memcpy(next, &word, size);
}

void probe_scramble(struct probe *probe, void *buffer, size_t size)
{
	fill_pattern(buffer, size, next_random(&probe->random));
}

void probe_compare(struct probe *probe, const void *got, const void *want,
		   size_t size)
{
	const uint8_t *actual = got, *expected = want;
	size_t first = 0, last = 0, wrong = 0;

	if (!memcmp(got, want, size))
		return;
	for (size_t i = 0; i < size; i++) {
		if (actual[i] == expected[i])
			continue;
		first = wrong++ ? first : i;
		last = i;
	}
	if (!wrong)
		probe_fail(
			probe, FAILED_RESULT,
			"bytes were still arriving after the wait had returned");
	probe_fail(
		probe, FAILED_RESULT,
		"%zu of %zu bytes are wrong, from offset %zu to %zu; the first is 0x%02x instead of 0x%02x",
		wrong, size, first, last, actual[first], expected[first]);
}

struct mirror mirror_load(struct probe *probe, void *memory, size_t size,
			  uint32_t flags)
{
	struct mirror mirror = {
		.memory = memory,
		.model = probe_pageable(probe, size),
		.bounce = probe_pinned(probe, size, 0),
		.size = size,
		.flags = flags,
	};

	probe_scramble(probe, mirror.model, size);
	memcpy(mirror.bounce, mirror.model, size);
	TRY(probe,
	    kfdrt_copy(probe->stream, memory, mirror.bounce, size, flags));
	probe_wait(probe);
	return mirror;
}

struct mirror mirror_create(struct probe *probe, size_t size, uint32_t flags)
{
	return mirror_load(probe, probe_device(probe, size, 0), size, flags);
}

void mirror_copy(struct probe *probe, struct mirror *mirror, size_t dst,
		 size_t src, size_t size, uint32_t flags)
{
	TRY(probe, kfdrt_copy(probe->stream, mirror->memory + dst,
			      mirror->memory + src, size, flags));
	memcpy(mirror->model + dst, mirror->model + src, size);
}

void mirror_box(struct mirror *mirror, const struct kfdrt_box *box)
{
	uint8_t *dst = mirror->model + ((uint8_t *)box->dst - mirror->memory);
	const uint8_t *src =
		mirror->model + ((const uint8_t *)box->src - mirror->memory);

	for (size_t z = 0; z < box->depth; z++)
		for (size_t y = 0; y < box->height; y++)
			memcpy(dst + z * box->dst_slice_pitch +
				       y * box->dst_row_pitch,
			       src + z * box->src_slice_pitch +
				       y * box->src_row_pitch,
			       box->width);
}

void mirror_rotate(struct probe *probe, struct mirror *mirror, size_t dst,
		   size_t src)
{
	probe_launch(probe, "rotate", ROTATE_GROUPS, mirror->memory + dst,
		     mirror->memory + src);
	for (size_t i = 0; i < ROTATE_WORDS; i++) {
		size_t from = (i + KERNEL_LANES) % ROTATE_WORDS;
		uint32_t word;

		memcpy(&word, mirror->model + src + 4 * from, sizeof(word));
		word++;
		memcpy(mirror->model + dst + 4 * i, &word, sizeof(word));
	}
}

void mirror_check(struct probe *probe, struct mirror *mirror)
{
	probe_wait(probe);
	memset(mirror->bounce, 0, mirror->size);
	TRY(probe, kfdrt_copy(probe->stream, mirror->bounce, mirror->memory,
			      mirror->size, mirror->flags));
	probe_wait(probe);
	probe_compare(probe, mirror->bounce, mirror->model, mirror->size);
}

void probe_copy_pageable(struct probe *probe, size_t size, uint32_t engine)
{
	uint8_t *from = probe_pageable(probe, size + 1) + 1;
	uint8_t *to = probe_pageable(probe, size + 3) + 3;
	uint8_t *device = probe_device(probe, size, 0);

	probe_step(probe, "copying %s of pageable memory there and back on %s",
		   text_bytes(size).text, engine_name(engine));
	probe_scramble(probe, from, size);
	TRY(probe, kfdrt_copy(probe->stream, device, from, size, engine));
	TRY(probe, kfdrt_copy(probe->stream, to, device, size, engine));
	probe_wait(probe);
	probe_compare(probe, to, from, size);
}
