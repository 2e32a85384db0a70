/* Read-modify-write operations, on any kind of memory. */
#include "access.h"
#include "lanes.h"
#include "trap.h"

#include <inttypes.h>
#include <string.h>

static uint64_t combine_floats(const struct isa_atomic *atomic, uint64_t old)
{
	bool wide = atomic->size == 8;
	double a = wide ? isa_from_f64(old) : isa_from_f32((uint32_t)old);
	double b = wide ? isa_from_f64(atomic->data)
			: isa_from_f32((uint32_t)atomic->data);
	double result = a + b;

	if (atomic->op == ISA_FCMPSWAP)
		return a == (wide ? isa_from_f64(atomic->compare)
				  : isa_from_f32((uint32_t)atomic->compare))
			       ? atomic->data
			       : old;
	if (atomic->op != ISA_FADD)
		result = atomic->op == ISA_FMIN ? isa_fmin(a, b)
						: isa_fmax(a, b);
	return wide ? isa_to_f64(result) : isa_to_f32((float)result);
}

static uint32_t add_halves(unsigned op, uint32_t a, uint32_t b)
{
	if (op == ISA_ADD_F16X2)
		return isa_to_f16(isa_from_f16(a) + isa_from_f16(b));
	return isa_to_bf16(isa_from_f32(a << 16) + isa_from_f32(b << 16));
}

/* The top bit of @data says whether the rest of it replaces @old. */
static uint64_t exchange_if_marked(uint32_t old, uint32_t data)
{
	return data >> 31 ? data & INT32_MAX : old;
}

static uint64_t combine(const struct isa_atomic *atomic, uint64_t old)
{
	uint64_t data = atomic->data;
	uint64_t sign = atomic->size == 8 ? 1ULL << 63 : 1ULL << 31;

	switch (atomic->op) {
	case ISA_SWAP:
		return data;
	case ISA_CMPSWAP:
		return old == atomic->compare ? data : old;
	case ISA_ADD:
		return old + data;
	case ISA_SUB:
		return old - data;
	case ISA_RSUB:
		return data - old;
	case ISA_SMIN:
		return (data ^ sign) < (old ^ sign) ? data : old;
	case ISA_UMIN:
		return data < old ? data : old;
	case ISA_SMAX:
		return (data ^ sign) > (old ^ sign) ? data : old;
	case ISA_UMAX:
		return data > old ? data : old;
	case ISA_AND:
		return old & data;
	case ISA_OR:
		return old | data;
	case ISA_XOR:
		return old ^ data;
	case ISA_MSKOR:
		return (old & ~atomic->compare) | data;
	case ISA_INC:
		return old >= data ? 0 : old + 1;
	case ISA_DEC:
		return !old || old > data ? data : old - 1;
	case ISA_WRAP:
		return old >= atomic->compare ? old - atomic->compare
					      : old + data;
	case ISA_CONDXCHG:
		return exchange_if_marked(old, data) |
		       exchange_if_marked(old >> 32, data >> 32) << 32;
	case ISA_ADD_F16X2:
	case ISA_ADD_BF16X2:
		return add_halves(atomic->op, old, data) |
		       add_halves(atomic->op, old >> 16, data >> 16) << 16;
	default:
		return combine_floats(atomic, old);
	}
}

uint64_t isa_atomic_apply(const struct isa_atomic *atomic, void *host)
{
	uint32_t *narrow = host, old_narrow;
	uint64_t *wide = host, old;

	if (atomic->size == 8) {
		old = __atomic_load_n(wide, __ATOMIC_RELAXED);
		while (!__atomic_compare_exchange_n(
			wide, &old, combine(atomic, old), true,
			__ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
			;
		return old;
	}
	old_narrow = __atomic_load_n(narrow, __ATOMIC_RELAXED);
	while (!__atomic_compare_exchange_n(
		narrow, &old_narrow, (uint32_t)combine(atomic, old_narrow),
		true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		;
	return old_narrow;
}

static uint64_t update_lds(struct isa_wave *wave, size_t lane,
			   const struct isa_atomic *atomic)
{
	uint8_t *bytes =
		isa_local_bytes(wave, ISA_SPACE_LDS, lane, atomic->size);
	uint64_t old = 0, updated;

	if (!bytes)
		return 0;
	memcpy(&old, bytes, atomic->size);
	updated = combine(atomic, old);
	memcpy(bytes, &updated, atomic->size);
	return old;
}

static uint64_t lane_operand(struct isa_wave *wave, unsigned index, size_t lane,
			     unsigned size)
{
	const uint32_t *rows = isa_vgpr(wave, index);

	return size == 8 ? ISA_GET_U64(rows, lane) : rows[lane];
}

bool isa_atomic_aligned(struct isa_wave *wave, uint64_t address, unsigned size)
{
	if (address % size == 0)
		return true;
	isa_note_exception(wave, ISA_EXCEPTION_VIOLATION);
	isa_fail(wave, ISA_VIOLATION,
		 "atomic on the misaligned address %#" PRIx64, address);
	return false;
}

void isa_update(struct isa_wave *wave, const struct isa_insn *insn,
		enum isa_space space, uint64_t lanes, unsigned data,
		unsigned compare)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	unsigned size = insn->op->bytes;

	ISA_EACH_LANE(lane, lanes)
	{
		uint64_t address = tmp->address[lane], old = 0;
		const struct isa_atomic atomic = {
			.size = size,
			.op = insn->op->atomic,
			.data = lane_operand(wave, data, lane, size),
			.compare = lane_operand(wave, compare, lane, size),
		};

		if (!isa_atomic_aligned(wave, address, size))
			return;
		if (space == ISA_SPACE_PRIVATE)
			isa_fail(wave, ISA_VIOLATION,
				 "atomic on the private address %#" PRIx64,
				 address);
		else if (space == ISA_SPACE_LDS)
			old = update_lds(wave, lane, &atomic);
		else
			old = isa_atomic_global(wave, address, &atomic,
						insn->access);
		if (wave->state == ISA_WAVE_STOPPED)
			return;
		memcpy((uint8_t *)tmp->data + lane * size, &old, size);
	}
}
