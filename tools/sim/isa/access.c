/* Moving a wave's data between registers and the three kinds of memory. */
#include "access.h"
#include "lanes.h"

#include <inttypes.h>
#include <string.h>

ISA_INLINE void interleave(uint32_t *restrict data,
			   const uint32_t *restrict rows, size_t words)
{
	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
#pragma GCC unroll 4
		for (size_t w = 0; w < words; w++)
			data[lane * words + w] =
				rows[w * ISA_WAVE_LANES + lane];
}

ISA_INLINE void deinterleave(uint32_t *restrict rows,
			     const uint32_t *restrict data, size_t words)
{
	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
#pragma GCC unroll 4
		for (size_t w = 0; w < words; w++)
			rows[w * ISA_WAVE_LANES + lane] =
				data[lane * words + w];
}

ISA_LANE_LOOP static void gather(uint32_t *restrict data,
				 const uint32_t *restrict rows, unsigned size,
				 unsigned shift)
{
	uint8_t *bytes = (uint8_t *)data;

	if (size == 1) {
		for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
			bytes[lane] = (uint8_t)(rows[lane] >> shift);
	} else if (size == 2) {
		for (size_t i = 0; i < ISA_WAVE_LANES / 2; i++)
			data[i] = (rows[2 * i] >> shift & 0xffff) |
				  rows[2 * i + 1] >> shift << 16;
	} else if (size == 4) {
		interleave(data, rows, 1);
	} else if (size == 8) {
		interleave(data, rows, 2);
	} else if (size == 12) {
		interleave(data, rows, 3);
	} else {
		interleave(data, rows, 4);
	}
}

ISA_LANE_LOOP static void spread(uint32_t *restrict rows,
				 const uint32_t *restrict data, unsigned size,
				 uint32_t sign)
{
	const uint8_t *bytes = (const uint8_t *)data;

	if (size == 1) {
		for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
			rows[lane] = (bytes[lane] ^ sign) - sign;
	} else if (size == 2) {
		for (size_t i = 0; i < ISA_WAVE_LANES / 2; i++) {
			rows[2 * i] = ((data[i] & 0xffff) ^ sign) - sign;
			rows[2 * i + 1] = (data[i] >> 16 ^ sign) - sign;
		}
	} else if (size == 4) {
		deinterleave(rows, data, 1);
	} else if (size == 8) {
		deinterleave(rows, data, 2);
	} else if (size == 12) {
		deinterleave(rows, data, 3);
	} else {
		deinterleave(rows, data, 4);
	}
}

void isa_gather_data(struct isa_wave *wave, const struct isa_op *op,
		     unsigned index)
{
	gather(wave->group->tmp.data, isa_vgpr(wave, index), op->bytes,
	       op->flags & ISA_HIGH_HALF ? 16 : 0);
}

static uint32_t sign_bit(const struct isa_op *op)
{
	return op->flags & ISA_SIGNED ? 1U << (8 * op->bytes - 1) : 0;
}

void isa_scatter_data(struct isa_wave *wave, const struct isa_op *op,
		      unsigned index, uint64_t lanes)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	uint32_t *dst = isa_vgpr(wave, index);
	uint32_t sign = sign_bit(op);
	bool half = op->flags & (ISA_LOW_HALF | ISA_HIGH_HALF);

	if (lanes == ISA_ALL_LANES && !half) {
		spread(dst, tmp->data, op->bytes, sign);
		return;
	}
	spread(tmp->result, tmp->data, op->bytes, sign);
	/* With SRAM ECC, as on every gfx942 board, the other half is cleared.
	 */
	for (size_t lane = 0; half && lane < ISA_WAVE_LANES; lane++)
		tmp->result[lane] = (tmp->result[lane] & 0xffff)
				    << (op->flags & ISA_HIGH_HALF ? 16 : 0);
	isa_merge(dst, tmp->result, (op->bytes + 3U) / 4, lanes);
}

ISA_INLINE bool holds(const struct isa_span *span, uint64_t address,
		      size_t size)
{
	uint64_t offset = address - span->base;

	return offset < span->size && size <= span->size - offset;
}

ISA_INLINE uint8_t *host_of(const struct isa_span *span, uint64_t address)
{
	return (uint8_t *)span->host + (address - span->base);
}

static void count_moved(const struct isa_span *span, uint64_t bytes)
{
	if (span->moved)
		*span->moved += bytes;
}

/* A span that holds @address, or NULL if the caller offers none. */
static const struct isa_span *find_span(struct isa_group *group,
					uint64_t address, unsigned access)
{
	const struct isa_memory *memory = group->dispatch->memory;
	struct isa_span span;
	unsigned slot;

	for (slot = 0; slot < group->span_count; slot++)
		if (group->span_access[slot] == access &&
		    holds(&group->spans[slot], address, 1))
			return &group->spans[slot];
	if (!memory->map ||
	    !memory->map(group->place.context, address, access, &span))
		return NULL;
	if (slot < ISA_SPANS)
		group->span_count++;
	else
		slot = group->span_victim++ % ISA_SPANS;
	group->spans[slot] = span;
	group->span_access[slot] = access;
	return &group->spans[slot];
}

/* Scoped accesses are how kernels and CPU threads signal to one another. */
static bool copy_scoped(void *host, void *data, size_t size, bool store)
{
	uint64_t value = 0;

	if ((size != 4 && size != 8) || (uintptr_t)host % size)
		return false;
	if (store) {
		memcpy(&value, data, size);
		if (size == 4)
			__atomic_store_n((uint32_t *)host, (uint32_t)value,
					 __ATOMIC_RELEASE);
		else
			__atomic_store_n((uint64_t *)host, value,
					 __ATOMIC_RELEASE);
		return true;
	}
	value = size == 4 ? __atomic_load_n((uint32_t *)host, __ATOMIC_ACQUIRE)
			  : __atomic_load_n((uint64_t *)host, __ATOMIC_ACQUIRE);
	memcpy(data, &value, size);
	return true;
}

bool isa_access_global(struct isa_wave *wave, uint64_t address, void *data,
		       size_t size, unsigned access)
{
	struct isa_group *group = wave->group;
	const struct isa_memory *memory = group->dispatch->memory;
	const struct isa_span *span = find_span(group, address, access);
	void *context = group->place.context;
	bool store = access & ISA_WRITE;

	if (span && holds(span, address, size)) {
		uint8_t *host = host_of(span, address);

		if (!(access & (ISA_SC0 | ISA_SC1)) ||
		    !copy_scoped(host, data, size, store))
			memcpy(store ? host : data, store ? data : host, size);
		count_moved(span, size);
		return true;
	}
	isa_drop_spans(group);
	if (store ? memory->write(context, address, data, size, access)
		  : memory->read(context, address, data, size, access)) {
		isa_fault(wave, address, access);
		return false;
	}
	return true;
}

/* Whether every lane's address is the first one's plus @stride a lane. */
ISA_LANE_LOOP static bool strided(const uint64_t *address, uint64_t stride)
{
	uint64_t differences = 0, expected = address[0];

	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++) {
		differences |= address[lane] ^ expected;
		expected += stride;
	}
	return !differences;
}

/* Move lanes one by one while @span holds them. Return: the lanes left. */
ISA_INLINE uint64_t move_in_span(struct isa_temporaries *tmp,
				 struct isa_span span, uint64_t lanes,
				 size_t size, bool store)
{
	for (; lanes; lanes &= lanes - 1) {
		size_t lane = (size_t)__builtin_ctzll(lanes);
		uint8_t *data = (uint8_t *)tmp->data + lane * size;
		uint64_t address = tmp->address[lane];

		if (!holds(&span, address, size))
			break;
		if (store)
			memcpy(host_of(&span, address), data, size);
		else
			memcpy(data, host_of(&span, address), size);
	}
	return lanes;
}

/*
 * Each size gets a loop of its own, so that the copy compiles to a move or two.
 */
static uint64_t move_sized(struct isa_temporaries *tmp,
			   const struct isa_span *span, uint64_t lanes,
			   unsigned size, bool store)
{
	switch (size) {
	case 1:
		return move_in_span(tmp, *span, lanes, 1, store);
	case 2:
		return move_in_span(tmp, *span, lanes, 2, store);
	case 4:
		return move_in_span(tmp, *span, lanes, 4, store);
	case 8:
		return move_in_span(tmp, *span, lanes, 8, store);
	case 12:
		return move_in_span(tmp, *span, lanes, 12, store);
	default:
		return move_in_span(tmp, *span, lanes, 16, store);
	}
}

/*
 * Make one access for the first of @lanes, and for the following lanes that
 * continue its bytes or load the same ones. Return: the lanes that are left, or
 * none after a fault.
 */
static uint64_t move_run(struct isa_wave *wave, uint64_t lanes, size_t size,
			 unsigned access, bool join)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	size_t first = (size_t)__builtin_ctzll(lanes), end = first + 1;
	uint8_t *data = (uint8_t *)tmp->data;
	uint64_t address = tmp->address[first];

	while (join && end < ISA_WAVE_LANES && (lanes >> end & 1) &&
	       tmp->address[end] == address + (end - first) * size)
		end++;
	if (!isa_access_global(wave, address, data + first * size,
			       (end - first) * size, access))
		return 0;
	for (; (access & ISA_READ) && end < ISA_WAVE_LANES &&
	       (lanes >> end & 1) && tmp->address[end] == address;
	     end++)
		memcpy(data + end * size, data + first * size, size);
	return end < ISA_WAVE_LANES ? lanes >> end << end : 0;
}

void isa_move_global(struct isa_wave *wave, uint64_t lanes, unsigned size,
		     unsigned access)
{
	struct isa_group *group = wave->group;
	struct isa_temporaries *tmp = &group->tmp;
	bool scoped =
		(access & (ISA_SC0 | ISA_SC1)) && (size == 4 || size == 8);
	bool store = access & ISA_WRITE;

	group->counts.writes += store && lanes;
	if (!scoped && lanes == ISA_ALL_LANES && strided(tmp->address, size)) {
		isa_access_global(wave, tmp->address[0], tmp->data,
				  (size_t)size * ISA_WAVE_LANES, access);
		return;
	}
	while (lanes) {
		uint64_t address = tmp->address[__builtin_ctzll(lanes)];
		const struct isa_span *span = find_span(group, address, access);

		if (span && !scoped && holds(span, address, size)) {
			uint64_t left =
				move_sized(tmp, span, lanes, size, store);

			count_moved(span,
				    (uint64_t)size *
					    __builtin_popcountll(lanes ^ left));
			lanes = left;
		} else {
			lanes = move_run(wave, lanes, size, access, !span);
		}
	}
}

uint8_t *isa_local_bytes(struct isa_wave *wave, enum isa_space space,
			 size_t lane, unsigned size)
{
	struct isa_group *group = wave->group;
	bool lds = space == ISA_SPACE_LDS;
	uint64_t offset = (uint32_t)group->tmp.address[lane];
	uint32_t limit = lds ? group->lds_bytes : group->private_bytes;

	if (offset + size <= limit)
		return lds ? group->lds + offset
			   : wave->private_memory + lane * limit + offset;
	isa_fail(wave, ISA_VIOLATION,
		 "%s address %#" PRIx64 " is beyond the %u bytes dispatched",
		 lds ? "LDS" : "private", offset, limit);
	return NULL;
}

void isa_move_local(struct isa_wave *wave, enum isa_space space, uint64_t lanes,
		    unsigned size, bool store)
{
	struct isa_group *group = wave->group;
	struct isa_temporaries *tmp = &group->tmp;
	bool lds = space == ISA_SPACE_LDS;
	uint64_t limit = lds ? group->lds_bytes : group->private_bytes;
	uint64_t stride = lds ? 0 : limit;
	const struct isa_span span = {
		.size = lds ? limit : limit * ISA_WAVE_LANES,
		.host = lds ? group->lds : wave->private_memory,
	};

	if (lds && !store && group->dispatch->strict &&
	    !isa_loads_check_lds(wave, lanes, size))
		return;
	ISA_EACH_LANE(lane, lanes)
	{
		uint64_t offset = (uint32_t)tmp->address[lane];

		if (offset + size > limit) {
			isa_local_bytes(wave, space, lane, size);
			return;
		}
		tmp->address[lane] = offset + lane * stride;
	}
	move_sized(tmp, &span, lanes, size, store);
}

void isa_address_words(struct isa_wave *wave, uint32_t base)
{
	for (uint32_t lane = 0; lane < ISA_WAVE_LANES; lane++)
		wave->group->tmp.address[lane] = base + 4 * lane;
}

/* Each lane fills a word of LDS, however few bytes it has loaded. */
static void deliver_to_lds(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	uint32_t bits = insn->segment == ISA_SEGMENT_BUFFER ? 0xffff : 0x3fffc;
	uint32_t base = (wave->s[ISA_M0] & bits) + (uint32_t)insn->immediate;

	spread(tmp->result, tmp->data, insn->op->bytes, sign_bit(insn->op));
	memcpy(tmp->data, tmp->result, ISA_WAVE_LANES * sizeof(*tmp->data));
	isa_address_words(wave, base);
	isa_move_local(wave, ISA_SPACE_LDS, isa_exec(wave), 4, true);
	if (wave->group->dispatch->strict)
		isa_loads_record_lds(wave, base, isa_exec(wave));
}

void isa_deliver(struct isa_wave *wave, const struct isa_insn *insn)
{
	if (insn->to_lds)
		deliver_to_lds(wave, insn);
	else if (insn->dst.kind != ISA_ABSENT)
		isa_scatter_data(wave, insn->op, insn->dst.index,
				 isa_exec(wave));
}

uint64_t isa_atomic_global(struct isa_wave *wave, uint64_t address,
			   const struct isa_atomic *atomic, unsigned access)
{
	struct isa_group *group = wave->group;
	const struct isa_span *span = find_span(group, address, access);
	uint64_t old = 0;

	group->counts.writes++;
	if (span && holds(span, address, atomic->size))
		return isa_atomic_apply(atomic, host_of(span, address));
	isa_drop_spans(group);
	if (group->dispatch->memory->atomic(group->place.context, address,
					    atomic, access, &old))
		isa_fault(wave, address, access);
	return old;
}

void isa_control_cache(struct isa_wave *wave, enum isa_cache_op op,
		       unsigned access)
{
	struct isa_group *group = wave->group;
	const struct isa_memory *memory = group->dispatch->memory;

	group->span_count = 0;
	if (memory->cache)
		memory->cache(group->place.context, op, access);
}
