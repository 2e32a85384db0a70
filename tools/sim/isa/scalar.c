/* Scalar arithmetic: a function and a table entry for each line of the list. */
#include "bits.h"
#include "wave.h"

static uint64_t quad_mask(uint64_t value)
{
	uint64_t mask = 0;

	for (unsigned i = 0; i < 16; i++)
		mask |= (uint64_t)((value >> 4 * i & 15) != 0) << i;
	return mask;
}

static uint64_t whole_quads(uint64_t value)
{
	value |= value >> 1;
	value |= value >> 2;
	return (value & 0x1111111111111111) * 15;
}

static uint64_t double_bits(uint32_t value)
{
	uint64_t doubled = 0;

	for (unsigned i = 0; i < 32; i++)
		doubled |= (value >> i & 1) * 3ULL << 2 * i;
	return doubled;
}

/* Return: the address to come back to. */
static uint64_t jump(struct isa_wave *wave, uint64_t target)
{
	uint64_t next = wave->pc;

	if (target % 4)
		isa_fail(wave, ISA_VIOLATION, "jump to a misaligned address");
	wave->pc = target;
	return next;
}

static uint64_t set_exec(struct isa_wave *wave, uint64_t exec)
{
	isa_set_pair(wave, ISA_EXEC, exec);
	return exec;
}

static uint64_t swap_exec(struct isa_wave *wave, uint64_t exec)
{
	uint64_t old = isa_exec(wave);

	set_exec(wave, exec);
	return old;
}

uint64_t isa_read_special(const struct isa_wave *wave, unsigned index)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;

	switch (index) {
	case ISA_SHARED_BASE:
		return dispatch->shared_base;
	case ISA_SHARED_LIMIT:
		return dispatch->shared_base | UINT32_MAX;
	case ISA_PRIVATE_BASE:
		return dispatch->private_base;
	case ISA_PRIVATE_LIMIT:
		return dispatch->private_base | UINT32_MAX;
	case ISA_VCCZ:
		return !isa_pair(wave, ISA_VCC);
	case ISA_EXECZ:
		return !isa_exec(wave);
	default:
		return wave->scc;
	}
}

#define OP(format, opcode, mnemonic, D, A, B, options, result, condition) \
	static void mnemonic(struct isa_wave *wave,                       \
			     const struct isa_insn *insn)                 \
	{                                                                 \
		isa_value_##A a =                                         \
			(isa_value_##A)isa_read(wave, &insn->src[0]);     \
		isa_value_##B b =                                         \
			(isa_value_##B)isa_read(wave, &insn->src[1]);     \
		bool scc = wave->scc;                                     \
		isa_value_##D d = (isa_value_##D)(result);                \
                                                                          \
		(void)a, (void)b, (void)scc;                              \
		wave->scc = (condition);                                  \
		if (ISA_##D != ISA_NO)                                    \
			isa_write(wave, &insn->dst, (uint64_t)d);         \
	}
#include "scalar.def"
#undef OP

static const struct isa_op ops[] = {
#define OP(format, opcode, mnemonic, D, A, B, options, result, condition) \
	{ .name = #mnemonic,                                              \
	  .encoding = ISA_##format,                                       \
	  .code = (opcode),                                               \
	  .dst = ISA_##D,                                                 \
	  .src = { ISA_##A, ISA_##B },                                    \
	  .flags = (options),                                             \
	  .run = (mnemonic) },
#include "scalar.def" // NOLINT(readability-duplicate-include)
};

const struct isa_table isa_scalar_table = { ops, ISA_COUNT(ops) };
