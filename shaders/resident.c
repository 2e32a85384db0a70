/*
 * One wave that stays on the GPU and serves the ring of kernels/resident.h. No
 * packet's fence runs between requests, and each XCC has an L2 of its own, so
 * the wave acquires before each request and releases after it, at system scope.
 */
#include <stddef.h>

#include "kernels/resident.h"
#include "move.h"

/* This many bytes are loaded before any is stored, whatever the wave's size. */
#define PASS_BYTES 4096
#define PASS_UNITS (PASS_BYTES / KFDRT_UNIT / KFDRT_WAVE)
#define FOR_EACH_PASS_UNIT(k) \
	GPU_UNROLL for (uint32_t k = 0; (k) < PASS_UNITS; (k)++)

#define IN_RING(ring, member) \
	((ring) + offsetof(struct kfdrt_resident_ring, member))

/* Lane i holds the slot's field i in the low half of @word. */
GPU_FUNCTION uint32_t field(uint64_t word, uint32_t which)
{
	return gpu_uniform(gpu_shuffle((uint32_t)word, which));
}

GPU_FUNCTION uint64_t wide_field(uint64_t word, uint32_t which)
{
	return gpu_join(field(word, which), field(word, which + 1));
}

/*
 * Copy from @operand, or fill with it. The destination's aligned units move
 * whole. The first 16 lanes take a byte each of those before the units, and the
 * next 16 of those after.
 */
GPU_FUNCTION void transfer(uint64_t dst, uint64_t operand, uint32_t size,
			   bool copies)
{
	uint32_t lane = gpu_lane();
	uint32_t head = min32(-(uint32_t)dst % KFDRT_UNIT, size);
	uint32_t body = (size - head) / KFDRT_UNIT * KFDRT_UNIT;
	uint32_t edge =
		lane < KFDRT_UNIT ? lane : head + body + lane - KFDRT_UNIT;
	bool has_edge = edge < (lane < KFDRT_UNIT ? head : size);
	gpu_data byte = pattern_at(operand, edge), data[PASS_UNITS];

	FOR_EACH_PASS_UNIT(k)
		data[k] = pattern_at(operand, head);
	if (copies && has_edge)
		byte = gpu_load(operand + edge, 1);
	for (uint32_t at = 0; at < body; at += PASS_BYTES) {
		uint32_t units[PASS_UNITS];

		/* Lanes past the end load the last unit, to save branches. */
		FOR_EACH_PASS_UNIT(k)
			units[k] = min32(unit_address(at, lane, k),
					 body - KFDRT_UNIT);
		if (copies)
			gpu_load_units(data, operand + head, units, PASS_UNITS);
		gpu_await_loads();
		FOR_EACH_PASS_UNIT(k)
			if (units[k] == (uint32_t)unit_address(at, lane, k))
				gpu_store(dst + head + units[k], KFDRT_UNIT,
					  data[k]);
	}
	if (has_edge)
		gpu_store(dst + edge, 1, byte);
}

/* Do the request in @word, and complete it. @served counts the requests
 * including this one. */
GPU_FUNCTION void serve(uint64_t ring, uint64_t word, uint64_t served)
{
	uint64_t dst = wide_field(word, KFDRT_RESIDENT_DST);
	uint64_t operand = wide_field(word, KFDRT_RESIDENT_OPERAND);
	uint64_t signal = wide_field(word, KFDRT_RESIDENT_SIGNAL);
	uint64_t value = field(word, KFDRT_RESIDENT_SIGNAL_VALUE);
	uint32_t both = field(word, KFDRT_RESIDENT_SIZE_AND_KIND);
	uint32_t size = both >> KFDRT_RESIDENT_KIND_BITS;
	uint32_t kind = both % (1 << KFDRT_RESIDENT_KIND_BITS);
	uint32_t lane = gpu_lane();

	gpu_system_acquire();
	if (kind < KFDRT_RESIDENT_WRITE)
		transfer(dst, operand, size, kind == KFDRT_RESIDENT_COPY);
	else if (!lane && kind == KFDRT_RESIDENT_ADD)
		gpu_system_add(dst, size, operand);
	else if (!lane)
		gpu_system_store(dst, size, operand);
	gpu_converge();
	/* One release serves both stores. */
	if (lane < 2)
		gpu_system_store(lane ? IN_RING(ring, served) : signal, 8,
				 lane ? served : value);
}

/* Tell the host that this kernel is about to exit. Reading the count back
 * proves that the host can see it before the next poll. */
GPU_FUNCTION void count_departure(uint64_t departures)
{
	if (!gpu_lane()) {
		uint64_t count = gpu_system_load(departures, 8) + 1;

		gpu_system_store(departures, 8, count);
		while (gpu_system_load(departures, 8) != count)
			continue;
	}
	gpu_converge();
	gpu_system_acquire();
}

/*
 * Preemption needs no care: a wave that has been away for long finds its time
 * up, and leaves in the usual way.
 */
GPU_KERNEL kfdrt_resident(struct kfdrt_resident_args args)
{
	uint64_t served = gpu_system_load(IN_RING(args.ring, served), 8);
	uint64_t started = gpu_clock(), busy_at = started;
	/* Once the kernel has announced its exit, it still owes the host at
	 * most one ring of requests. */
	uint64_t owed = UINT64_MAX;

	while (served < owed) {
		uint32_t at = (uint32_t)served % KFDRT_RESIDENT_SLOTS *
				      KFDRT_RESIDENT_FIELDS +
			      gpu_lane() % KFDRT_RESIDENT_FIELDS;
		uint64_t word =
			gpu_system_load(IN_RING(args.ring, slots) + at * 8, 8);
		uint64_t now = gpu_clock();

		if (!gpu_any(word >> 32 != (uint32_t)(served + 1))) {
			serve(args.ring, word, ++served);
			busy_at = now;
			/* A poll made at once would come too soon for a host
			 * that answers, and delay the next by a round trip. */
			gpu_pause();
		} else if (owed != UINT64_MAX) {
			return;
		}
		if (owed == UINT64_MAX &&
		    (now - busy_at >= args.idle_ticks ||
		     now - started >= args.idle_ticks * KFDRT_RESIDENT_LIFE)) {
			count_departure(IN_RING(args.ring, departures));
			owed = served + KFDRT_RESIDENT_SLOTS;
		}
	}
}
