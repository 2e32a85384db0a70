/* Copies a KV cache to pinned memory and back, with its blocks shuffled. */
#include "selftest/rungs.h"

#include "common/text.h"

#include <inttypes.h>
#include <string.h>

#define BLOCK (4 * KIB)

/* Blocks in a buffer, each filled from its own seed. */
struct blocks {
	uint8_t *memory;
	uint64_t *seeds;
};

struct swap {
	struct probe *probe;
	size_t count;
	struct blocks cache, host;
	struct kfdrt_copy *copies;
	size_t *dst_order, *src_order;
};

static void *array_of(struct swap *swap, size_t item_size)
{
	return probe_pageable(swap->probe, swap->count * item_size);
}

static void shuffle(struct swap *swap, size_t *order)
{
	for (size_t i = 0; i < swap->count; i++) {
		size_t other = probe_random(swap->probe, i + 1);

		order[i] = order[other];
		order[other] = i;
	}
}

static void check_host(struct swap *swap, const uint64_t *seeds,
		       const char *when)
{
	uint8_t expected[BLOCK];

	for (size_t i = 0; i < swap->count; i++) {
		const uint8_t *block = swap->host.memory + i * BLOCK;

		fill_pattern(expected, BLOCK, seeds[i]);
		if (!memcmp(block, expected, BLOCK))
			continue;
		probe_step(swap->probe, "checking block %zu after the swap %s",
			   i, when);
		probe_compare(swap->probe, block, expected, BLOCK);
	}
}

static void copy_whole(struct swap *swap, void *dst, const void *src)
{
	TRY(swap->probe, kfdrt_copy(swap->probe->stream, dst, src,
				    swap->count * BLOCK, swap->probe->sdma));
	probe_wait(swap->probe);
}

/* Move the blocks by their numbers, as one layer. */
static void copy_by_number(const struct swap *swap, void *dst, const void *src)
{
	struct kfdrt_layer layer = { .dst = dst, .src = src };
	struct kfdrt_blocks blocks = { .layers = &layer,
				       .layer_count = 1,
				       .block_size = BLOCK,
				       .dst_blocks = swap->count,
				       .src_blocks = swap->count,
				       .dst_numbers = swap->dst_order,
				       .src_numbers = swap->src_order,
				       .count = swap->count,
				       .number_size = sizeof(size_t) };

	TRY(swap->probe,
	    kfdrt_copy_blocks(swap->probe->stream, &blocks, 0, NULL));
}

static void move_blocks(struct swap *swap, struct blocks *dst,
			const struct blocks *src, const char *direction)
{
	struct probe *probe = swap->probe;
	struct kfdrt_counters *total = &probe->outcome->counts;
	uint32_t engine = probe->trial->rung->variant;
	struct kfdrt_counters used;

	shuffle(swap, swap->dst_order);
	shuffle(swap, swap->src_order);
	for (size_t i = 0; i < swap->count; i++) {
		size_t to = swap->dst_order[i], from = swap->src_order[i];

		swap->copies[i] =
			(struct kfdrt_copy){ dst->memory + to * BLOCK,
					     src->memory + from * BLOCK, BLOCK,
					     0, 0 };
		dst->seeds[to] = src->seeds[from];
	}
	probe_step(probe, "swapping %zu blocks %s on %s", swap->count,
		   direction, engine_name(engine));
	/* Count before the wait, which may ring a doorbell of its own. */
	used = probe_counters(probe, NULL);
	/* The shader has two ways to do this, and takes one in each direction.
	 */
	if (engine == ON_SHADER && dst == &swap->cache)
		copy_by_number(swap, dst->memory, src->memory);
	else
		TRY(probe, kfdrt_copy_batch(probe->stream, swap->copies,
					    swap->count, engine, NULL));
	used = probe_counters(probe, &used);
	probe_wait(probe);
	probe_detail(
		probe, "%s: %" PRIu64 " dispatch%s, %" PRIu64 " doorbell%s",
		direction, used.dispatches, used.dispatches == 1 ? "" : "es",
		used.doorbells, text_plural(used.doorbells));
	total->dispatches += used.dispatches;
	total->doorbells += used.doorbells;
	total->sdma_packets += used.sdma_packets;
	total->ioctls += used.ioctls;
}

static void load_cache(struct swap *swap)
{
	probe_step(swap->probe, "filling the cache");
	for (size_t i = 0; i < swap->count; i++) {
		swap->cache.seeds[i] = probe_random(swap->probe, UINT64_MAX);
		fill_pattern(swap->host.memory + i * BLOCK, BLOCK,
			     swap->cache.seeds[i]);
	}
	copy_whole(swap, swap->cache.memory, swap->host.memory);
	memset(swap->host.memory, 0, swap->count * BLOCK);
}

void rung_kv_swap(struct probe *probe)
{
	struct swap swap = { .probe = probe,
			     .count = probe->trial->settings->blocks };
	uint32_t engine = probe->trial->rung->variant;
	struct kfdrt_counters used;

	probe_open(probe, 0);
	swap.cache.memory = probe_device(probe, swap.count * BLOCK, 0);
	swap.host.memory = probe_pinned(probe, swap.count * BLOCK, 0);
	swap.cache.seeds = array_of(&swap, sizeof(uint64_t));
	swap.host.seeds = array_of(&swap, sizeof(uint64_t));
	swap.copies = array_of(&swap, sizeof(struct kfdrt_copy));
	swap.dst_order = array_of(&swap, sizeof(size_t));
	swap.src_order = array_of(&swap, sizeof(size_t));
	load_cache(&swap);
	probe_detail(probe, "%zu x 4 KiB, every byte compared", swap.count);

	used = probe_counters(probe, NULL);
	move_blocks(&swap, &swap.host, &swap.cache, "out");
	check_host(&swap, swap.host.seeds, "out");
	move_blocks(&swap, &swap.cache, &swap.host, "back");
	used = probe_counters(probe, &used);
	if (!(engine == ON_SDMA ? used.sdma_packets : used.dispatches))
		probe_fail(probe, FAILED_ENGINE, "the swap did not run on %s",
			   engine_name(engine));
	probe_step(probe, "reading the cache");
	memset(swap.host.memory, 0, swap.count * BLOCK);
	copy_whole(&swap, swap.host.memory, swap.cache.memory);
	check_host(&swap, swap.cache.seeds, "back");
}
