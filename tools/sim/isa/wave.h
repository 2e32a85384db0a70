/* The state of a running workgroup, and what instructions do to it. */
#ifndef KFDSIM_ISA_WAVE_H
#define KFDSIM_ISA_WAVE_H

#include "insn.h"
#include "isa.h"

#define ISA_ALL_LANES UINT64_MAX
#define ISA_MAX_WAVES (ISA_MAX_GROUP_LANES / ISA_WAVE_LANES)
#define ISA_SPANS 8

/* Visit the set bits of @mask, lowest first. */
#define ISA_EACH_LANE(lane, mask)                                        \
	for (uint64_t left_ = (mask), (lane);                            \
	     left_ && ((lane) = (uint64_t)__builtin_ctzll(left_), true); \
	     left_ &= left_ - 1)

/* Bits of the MODE register. The low eight set rounding and denormals. */
enum isa_mode {
	ISA_MODE_DX10_CLAMP = 1 << 8,
	ISA_MODE_FP16_OVFL = 1 << 23, /* Small floats saturate. */
	ISA_MODE_GPR_IDX = 1 << 27, /* s_set_gpr_idx_on */
	ISA_MODE_VSKIP = 1 << 28, /* Vector instructions do nothing. */
};

enum isa_wave_state {
	ISA_WAVE_READY,
	ISA_WAVE_YIELDED,
	ISA_WAVE_ASLEEP,
	ISA_WAVE_AT_BARRIER,
	ISA_WAVE_HALTED, /* For good. */
	ISA_WAVE_ENDED,
	ISA_WAVE_STOPPED, /* The group's status says why. */
};

/* Queues of memory results. Those of one queue arrive in order. */
enum isa_queue {
	ISA_QUEUE_VECTOR,
	ISA_QUEUE_LDS,
	ISA_QUEUE_SCALAR, /* Unordered: only lgkmcnt(0) tells anything. */
	ISA_QUEUES,
};

/*
 * This is one more than the most vector loads that a wave can have outstanding.
 */
#define ISA_VECTOR_LOADS 64

/* A load straight to LDS: each of @lanes fills its word from @base on. */
struct isa_lds_load {
	uint64_t number, lanes;
	uint32_t base;
};

/* Strict mode: for each register, the number of the last load into it. */
struct isa_scoreboard {
	uint64_t issued[ISA_QUEUES], retired[ISA_QUEUES];
	uint64_t vgpr[ISA_VGPRS][2];
	uint64_t sgpr[ISA_SGPRS];
	uint64_t last_to_lds;
	struct isa_lds_load
		to_lds[ISA_VECTOR_LOADS]; /* By number, in a ring. */
};

struct isa_trap_state {
	uint32_t flags; /* TRAPSTS */
	bool pending; /* The wave has stopped at a trap or an exception. */
	bool in_handler; /* STATUS.PRIV */
	bool halt; /* STATUS.HALT, which waits for the handler's return. */
	uint8_t doorbell_delay;
};

struct isa_wave {
	uint32_t v[ISA_VGPRS * ISA_WAVE_LANES];
	uint32_t s[ISA_SGPRS];
	/* While an instruction runs, this is the address of the next. */
	uint64_t pc;
	enum isa_wave_state state;
	bool scc;
	/* A bit for each queue that the last FLAT load used. */
	uint8_t flat_queues;
	uint32_t mode, index;
	struct isa_trap_state trap;
	struct isa_group *group;
	uint8_t *private_memory; /* Each lane's bytes, one after another. */
	struct isa_scoreboard loads;
};

/* Working space of the instruction that is running. */
struct isa_temporaries {
	uint32_t source[ISA_SOURCES][2 * ISA_WAVE_LANES];
	uint32_t shuffled[2 * ISA_WAVE_LANES];
	uint32_t result[4 * ISA_WAVE_LANES];
	uint64_t address[ISA_WAVE_LANES];
	uint32_t data[4 * ISA_WAVE_LANES]; /* Lane by lane, as in memory. */
};

struct isa_group {
	struct isa_temporaries tmp;
	const struct isa_dispatch *dispatch;
	struct isa_code *code;
	struct isa_place place;
	struct isa_wave *waves[ISA_MAX_WAVES];
	unsigned wave_count, live, at_barrier, turn;
	enum isa_status status;
	struct isa_counts counts;
	struct isa_span spans[ISA_SPANS];
	unsigned span_access[ISA_SPANS], span_count, span_victim;
	uint32_t lds_bytes, private_bytes;
	uint8_t *private_memory;
	size_t private_capacity;
	struct isa_stop stop;
	uint8_t lds[ISA_MAX_LDS_BYTES];
};

/** Stop the group. The run loop adds the instruction to the message. */
void isa_fail(struct isa_wave *wave, enum isa_status status, const char *format,
	      ...) __attribute__((format(printf, 3, 4), cold));
void isa_fault(struct isa_wave *wave, uint64_t address, unsigned access)
	__attribute__((cold));

/** Let the waves at the barrier go, if no other is left to come. */
void isa_check_barrier(struct isa_group *group);

uint64_t isa_read_special(const struct isa_wave *wave, unsigned index);

ISA_INLINE uint64_t isa_pair(const struct isa_wave *wave, unsigned index)
{
	return wave->s[index] | (uint64_t)wave->s[index + 1] << 32;
}

ISA_INLINE void isa_set_pair(struct isa_wave *wave, unsigned index,
			     uint64_t value)
{
	wave->s[index] = (uint32_t)value;
	wave->s[index + 1] = (uint32_t)(value >> 32);
}

ISA_INLINE uint64_t isa_exec(const struct isa_wave *wave)
{
	return isa_pair(wave, ISA_EXEC);
}

/* MODE has two bits for f32, and then two for both f64 and f16. */
ISA_INLINE unsigned isa_mode_field(const struct isa_wave *wave, unsigned low,
				   unsigned type)
{
	return isa_field(wave->mode, type == ISA_F32 ? low : low + 2, 2);
}

/** Whether MODE has denormals of @type flushed, as sources or as a @result. */
ISA_INLINE bool isa_flushes(const struct isa_wave *wave, unsigned type,
			    bool result)
{
	return !(isa_mode_field(wave, 4, type) >> result & 1);
}

/** A vector register's lanes. Those of the next register follow them. */
ISA_INLINE uint32_t *isa_vgpr(struct isa_wave *wave, unsigned index)
{
	return wave->v + (size_t)index * ISA_WAVE_LANES;
}

/** The value of an operand that is not a vector register. */
ISA_INLINE uint64_t isa_read(const struct isa_wave *wave,
			     const struct isa_operand *operand)
{
	if (operand->kind == ISA_SGPR)
		return operand->words > 1 ? isa_pair(wave, operand->index)
					  : wave->s[operand->index];
	if (operand->kind == ISA_SPECIAL)
		return isa_read_special(wave, operand->index);
	return operand->value;
}

ISA_INLINE void isa_write(struct isa_wave *wave,
			  const struct isa_operand *operand, uint64_t value)
{
	if (operand->words > 1)
		isa_set_pair(wave, operand->index, value);
	else
		wave->s[operand->index] = (uint32_t)value;
}

/* The usual ways to run each kind of instruction. */
isa_run_fn isa_run_plain, isa_run_modified, isa_run_packed;
isa_run_fn isa_run_smem, isa_run_lds, isa_run_flat, isa_run_buffer;

/** Whether @control is a DPP pattern that gfx942 has. */
bool isa_dpp_valid(unsigned control);

/**
 * Move @words rows of @in across lanes into @out.
 * Return: the lanes that are to be written.
 */
uint64_t isa_dpp_shuffle(const struct isa_dpp *dpp, uint64_t exec,
			 const uint32_t *in, uint32_t *out, unsigned words);

/** Forget every outstanding load. */
void isa_loads_reset(struct isa_scoreboard *loads);

/** Return: false, having stopped the group, if @insn must wait first. */
bool isa_loads_check(struct isa_wave *wave, const struct isa_insn *insn);

/** Count the memory access of @insn, which has just run, if it made one. */
void isa_loads_record(struct isa_wave *wave, const struct isa_insn *insn);

/** Note that the load which is running fills words of LDS. */
void isa_loads_record_lds(struct isa_wave *wave, uint32_t base, uint64_t lanes);

/**
 * Check a read of @size bytes of LDS at each of @lanes' addresses.
 * Return: false, having stopped the group, if some wave's load is yet to land.
 */
bool isa_loads_check_lds(struct isa_wave *wave, uint64_t lanes, unsigned size);

isa_run_fn isa_run_waitcnt;

/* Call before a read, write or atomic callback, during which pages may move. */
static inline void isa_drop_spans(struct isa_group *group)
{
	group->span_count = 0;
}

#endif
