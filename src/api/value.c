/* Writes of, and waits on, a word of memory. */
#include "api/cmdbuf/dispatch.h"
#include "api/memory/managed.h"
#include "api/work.h"
#include "kernels/copy.h"

#include <inttypes.h>

struct value_wait {
	struct kfdrt_gpu *gpu;
	const void *address;
	size_t width;
	enum kfdrt_condition condition;
	uint64_t value, mask;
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

static int peek(const void *body, struct kfdrt_executor *unused)
{
	const struct value_wait *wait = body;

	(void)unused;
	return holds(wait,
		     wait->width == sizeof(uint32_t)
			     ? kfdrt_mmio_read((const uint32_t *)wait->address)
			     : kfdrt_mmio_read((const uint64_t *)wait->address))
		       ? 0
		       : -EAGAIN;
}

struct fetch {
	const struct value_wait *wait;
	uint64_t *mirrors;
};

/* Copy the word twice. A copy may tear it, so the condition has to hold for
 * both. */
static int record_fetches(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct fetch *fetch = arguments;
	struct kfdrt_label label = { .what = "read value",
				     .bytes = fetch->wait->width };
	struct kfdrt_blit blit;
	int error = 0;

	for (int i = 0; i < 2 && !error; i++) {
		fetch->mirrors[i] = 0;
		kfdrt_blit_copy(&blit, (uintptr_t)&fetch->mirrors[i],
				(uintptr_t)fetch->wait->address,
				fetch->wait->width);
		error = kfdrt_cmdbuf_add_blit(cmdbuf, cmdbuf->target.device,
					      &blit, &label, 0);
		kfdrt_cmdbuf_barrier(cmdbuf);
	}
	return error;
}

/* peek(), for a word that the CPU cannot read. */
static int peek_by_gpu(const void *body, struct kfdrt_executor *executor)
{
	const struct value_wait *wait = body;
	struct kfdrt_chunk *chunk = kfdrt_chunk_take(CHUNK_KERNARGS, wait->gpu,
						     2 * sizeof(uint64_t));
	struct fetch fetch = { wait, chunk ? (uint64_t *)chunk->base : NULL };
	int error = chunk ? executor->submit(executor, record_fetches, &fetch)
			  : -ENOMEM;

	if (!error)
		error = executor->wait(executor, true);
	if (!error &&
	    !(holds(wait, fetch.mirrors[0]) && holds(wait, fetch.mirrors[1])))
		error = -EAGAIN;
	if (executor->unsettled)
		kfdrt_chunk_abandon(chunk);
	else
		kfdrt_chunks_give(chunk);
	return error;
}

enum access {
	READS,
	STORES,
	ADDS,
};

/* Make the word reachable for the call's GPU. *@cpu says if the CPU reads
 * it. */
static int resolve_word(struct kfdrt_cmdbuf *cmdbuf, uint64_t address,
			size_t width, enum access access, bool *cpu)
{
	const struct kfdrt_region *region;
	struct kfdrt_gpu *gpu = cmdbuf->target.device->gpu;
	int error = kfdrt_region_use(&cmdbuf->user, address, &region);

	if (error)
		return error;
	if ((width != sizeof(uint32_t) && width != sizeof(uint64_t)) ||
	    address % width)
		return kfdrt_fail(-EINVAL,
				  "%zu bytes at 0x%" PRIx64
				  " are not an aligned word of 4 or 8",
				  width, address);
	if (access == ADDS && !gpu->host_atomics &&
	    (!region || region->owner == KFDRT_HOST))
		return kfdrt_fail(
			-ENOTSUP,
			"GPU %d has no atomics on host memory, where the word at 0x%" PRIx64
			" is",
			gpu->index, address);
	*cpu = !region || region->traits & REGION_CPU;
	if (!region && kfdrt_kfd_xnack()) {
		error = kfdrt_pageable_check(address, width);
		return error || cmdbuf->target.dry
			       ? error
			       : kfdrt_keep_in_place(gpu, address,
						     address + width);
	}
	if (!region || region->traits & REGION_LAZY ||
	    width > region->end - address)
		return kfdrt_fail(-EINVAL,
				  "the word at 0x%" PRIx64
				  " is not in memory that the GPU has mapped",
				  address);
	/* Each GPU has rights of its own to a mapping. */
	if (access != READS && region->traits & REGION_VIRTUAL)
		error = kfdrt_region_check_write(region, gpu);
	else if (access != READS && region->traits & REGION_READ_ONLY)
		return kfdrt_fail(-EINVAL,
				  "the word at 0x%" PRIx64 " is read-only",
				  address);
	return error ? error : kfdrt_region_map(region, gpu);
}

int kfdrt_record_wait_value(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	static const enum kfdrt_blit_condition conditions[] = {
		KFDRT_BLIT_EQ,	    KFDRT_BLIT_NE,  KFDRT_BLIT_GE,
		KFDRT_BLIT_REACHED, KFDRT_BLIT_AND, KFDRT_BLIT_NOR,
	};
	const struct kfdrt_work *work = arguments;
	struct kfdrt_device *device = cmdbuf->target.device;
	uint64_t bits =
		work->value.width == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
	struct value_wait *wait;
	struct kfdrt_blit blit;
	bool cpu;
	int error;

	if ((size_t)work->value.condition >= ARRAY_SIZE(conditions))
		return kfdrt_fail(-EINVAL, "there is no condition %d",
				  work->value.condition);
	error = resolve_word(cmdbuf, (uintptr_t)work->value.address,
			     work->value.width, READS, &cpu);
	if (error)
		return error;
	wait = kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*wait));
	if (!wait)
		return -ENOMEM;
	*wait = (struct value_wait){ device->gpu,
				     work->value.address,
				     work->value.width,
				     work->value.condition,
				     work->value.value & bits,
				     work->value.mask & bits };
	kfdrt_blit_wait(&blit, (uintptr_t)wait->address, wait->width,
			conditions[wait->condition], wait->value, wait->mask,
			0);
	error = kfdrt_cmdbuf_add_blit(
		cmdbuf, device, &blit,
		&(struct kfdrt_label){ .what = "wait value" },
		COMMAND_GATE | COMMAND_FENCED | (cpu ? COMMAND_PEEKS : 0));
	if (error)
		return error;
	cmdbuf->commands.last->run = cpu ? peek : peek_by_gpu;
	cmdbuf->commands.last->body = wait;
	return 0;
}

int kfdrt_stream_wait_value(kfdrt_stream *stream, const void *address,
			    size_t width, enum kfdrt_condition condition,
			    uint64_t value, uint64_t mask)
{
	struct kfdrt_work work = { KFDRT_WORK_WAIT_VALUE,
				   .value = { (void *)address, width, value,
					      mask, condition } };

	return kfdrt_submit(stream, kfdrt_record_wait_value, &work);
}

int kfdrt_record_write_value(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;
	bool adds = work->flags & KFDRT_VALUE_ADD;
	struct kfdrt_label label = { .what = adds ? "add value" : "write value",
				     .bytes = work->value.width };
	uint64_t address = (uintptr_t)work->value.address;
	struct kfdrt_blit blit;
	bool cpu;
	int error = kfdrt_check_flags(work->flags, KFDRT_VALUE_ADD);

	if (!error)
		error = resolve_word(cmdbuf, address, work->value.width,
				     adds ? ADDS : STORES, &cpu);
	if (error)
		return error;
	kfdrt_blit_write(&blit, address, work->value.value, work->value.width);
	blit.args.write.adds = adds;
	return kfdrt_cmdbuf_add_blit(cmdbuf, cmdbuf->target.device, &blit,
				     &label, COMMAND_FENCED);
}

int kfdrt_stream_write_value(kfdrt_stream *stream, void *address, size_t width,
			     uint64_t value)
{
	struct kfdrt_work work = { KFDRT_WORK_WRITE_VALUE,
				   .value = { address, width,
					      .value = value } };

	return kfdrt_submit(stream, kfdrt_record_write_value, &work);
}

int kfdrt_stream_add_value(kfdrt_stream *stream, void *address, size_t width,
			   uint64_t value)
{
	struct kfdrt_work work = { KFDRT_WORK_WRITE_VALUE, KFDRT_VALUE_ADD,
				   .value = { address, width,
					      .value = value } };

	return kfdrt_submit(stream, kfdrt_record_write_value, &work);
}
