/* Writes of, and waits on, a word of memory. */
#include "api/memory/region.h"
#include "api/stream/dispatch.h"
#include "api/stream/wait.h"
#include "base/clock.h"
#include "kernels/copy.h"

#include <inttypes.h>

#define HOST_POLL_SPIN_NS (100 * MICROSECOND)

struct value_wait {
	struct kfdrt_stream *stream;
	const void *address;
	size_t width;
	enum kfdrt_condition condition;
	uint64_t value, mask;
	uint64_t *mirror; /* pinned, if the CPU cannot read @address */
};

static bool holds(const struct value_wait *wait, uint64_t word)
{
	word &= wait->mask;
	switch (wait->condition) {
	case KFDRT_WAIT_EQUAL:
		return word == wait->value;
	case KFDRT_WAIT_NOT_EQUAL:
		return word != wait->value;
	case KFDRT_WAIT_AT_LEAST:
		return word >= wait->value;
	case KFDRT_WAIT_REACHED:
		return !((word - wait->value) >> (8 * wait->width - 1) & 1);
	case KFDRT_WAIT_ANY_SET:
		return word & wait->value;
	default:
		return ~(word | wait->value) & wait->mask;
	}
}

static int fetch_by_gpu(const struct value_wait *wait, uint64_t *word)
{
	struct kfdrt_label label = { .what = "read value",
				     .bytes = wait->width };
	struct kfdrt_device *device = wait->stream->device;
	struct kfdrt_stream *side;
	struct kfdrt_call call;
	struct kfdrt_blit blit;
	int error = kfdrt_side_stream(device, &side);

	if (!error)
		error = kfdrt_call_begin(&call, side, 0);
	if (error)
		return error;
	*wait->mirror = 0;
	kfdrt_blit_copy(&blit, (uintptr_t)wait->mirror,
			(uintptr_t)wait->address, wait->width);
	error = kfdrt_call_finish(
		&call, kfdrt_call_add_blit(&call, device, &blit, label));
	if (!error)
		error = kfdrt_await(call.end, KFDRT_FOREVER);
	*word = error ? 0 : *wait->mirror;
	return error;
}

/* Return: 1 if the condition holds, else 0, or an error. */
static int look(const struct value_wait *wait)
{
	uint64_t word, again;
	int error;

	if (!wait->mirror)
		return holds(
			wait,
			wait->width == sizeof(uint32_t)
				? kfdrt_mmio_read(
					  (const uint32_t *)wait->address)
				: kfdrt_mmio_read(
					  (const uint64_t *)wait->address));
	error = fetch_by_gpu(wait, &word);
	if (error || !holds(wait, word))
		return error;
	/* A copy may tear the word, so one sighting is not enough. */
	error = fetch_by_gpu(wait, &again);
	return error ? error : holds(wait, again);
}

static int poll_on_host(void *body)
{
	const struct value_wait *wait = body;
	uint64_t since = kfdrt_now();

	/* A look that fails for want of memory is tried again: the stream may
	 * not go on before the condition holds. */
	while (look(wait) <= 0) {
		if (kfdrt_now() - since < HOST_POLL_SPIN_NS)
			kfdrt_spin_pause();
		else if (kfdrt_pause(wait->stream, since))
			return -ESHUTDOWN;
	}
	return 0;
}

/* Make the word reachable for the call's GPU. *@cpu says if the CPU reads it.
 */
static int resolve_word(struct kfdrt_call *call, uint64_t address, size_t width,
			bool written, bool *cpu)
{
	const struct kfdrt_region *region = kfdrt_region_find(address);
	struct kfdrt_gpu *gpu = call->device->gpu;
	int error = 0;

	if ((width != sizeof(uint32_t) && width != sizeof(uint64_t)) ||
	    address % width)
		return kfdrt_fail(-EINVAL,
				  "%zu bytes at 0x%" PRIx64
				  " are not an aligned word of 4 or 8",
				  width, address);
	*cpu = !region || region->traits & REGION_CPU;
	if (!region && kfdrt_kfd_xnack())
		return kfdrt_pageable_check(address, width);
	if (!region || region->traits & REGION_LAZY ||
	    width > region->end - address)
		return kfdrt_fail(-EINVAL,
				  "the word at 0x%" PRIx64
				  " is not in memory that the GPU has mapped",
				  address);
	if (written && region->traits & REGION_READ_ONLY)
		return kfdrt_fail(-EINVAL,
				  "the word at 0x%" PRIx64 " is read-only",
				  address);
	if (!(region->mapped & bit_u64(gpu->index)))
		error = kfdrt_region_map(region, gpu);
	return error ? error : kfdrt_store_touch(call->store, region->slot);
}

static int add_wait(struct kfdrt_call *call, const struct value_wait *wait)
{
	static const enum kfdrt_blit_condition conditions[] = {
		KFDRT_BLIT_EQ,	    KFDRT_BLIT_NE,  KFDRT_BLIT_GE,
		KFDRT_BLIT_REACHED, KFDRT_BLIT_AND, KFDRT_BLIT_NOR,
	};
	struct value_wait *kept;
	struct kfdrt_blit blit;
	bool cpu;
	int error = resolve_word(call, (uintptr_t)wait->address, wait->width,
				 false, &cpu);

	if (error)
		return error;
	if ((size_t)wait->condition >= ARRAY_SIZE(conditions))
		return kfdrt_fail(-EINVAL, "there is no condition %d",
				  wait->condition);
	kept = kfdrt_call_alloc(call, sizeof(*kept));
	if (!kept)
		return -ENOMEM;
	*kept = *wait;
	if (!cpu &&
	    !(kept->mirror = kfdrt_arena_alloc(
		      &call->store->host, sizeof(uint64_t), CPU_CACHE_LINE)))
		return -ENOMEM;
	kfdrt_blit_wait(&blit, (uintptr_t)wait->address, wait->width,
			conditions[wait->condition], wait->value, wait->mask,
			0);
	error = kfdrt_call_add_blit(
		call, call->device, &blit,
		(struct kfdrt_label){ .what = "wait value" });
	if (error)
		return error;
	call->last->flags |= COMMAND_GATE | COMMAND_SLOW | COMMAND_FENCED;
	call->last->run = poll_on_host;
	call->last->body = kept;
	return 0;
}

int kfdrt_stream_wait_value(kfdrt_stream *stream, const void *address,
			    size_t width, enum kfdrt_condition condition,
			    uint64_t value, uint64_t mask)
{
	uint64_t bits = width == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
	struct value_wait wait = { stream,	 address,     width, condition,
				   value & bits, mask & bits, NULL };
	struct kfdrt_call call;
	int error = kfdrt_call_begin(&call, stream, 0);

	return error ? error : kfdrt_call_finish(&call, add_wait(&call, &wait));
}

static int add_write(struct kfdrt_call *call, uint64_t address, size_t width,
		     uint64_t value)
{
	struct kfdrt_label label = { .what = "write value", .bytes = width };
	struct kfdrt_blit blit;
	bool cpu;
	int error = resolve_word(call, address, width, true, &cpu);

	if (error)
		return error;
	kfdrt_blit_write(&blit, address, value, width);
	error = kfdrt_call_add_blit(call, call->device, &blit, label);
	if (!error)
		call->last->flags |= COMMAND_FENCED;
	return error;
}

int kfdrt_stream_write_value(kfdrt_stream *stream, void *address, size_t width,
			     uint64_t value)
{
	struct kfdrt_call call;
	int error = kfdrt_call_begin(&call, stream, 0);

	if (error)
		return error;
	return kfdrt_call_finish(
		&call, add_write(&call, (uintptr_t)address, width, value));
}
