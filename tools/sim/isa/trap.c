/*
 * Entering and leaving trap handlers. What KFD's first-level handler does
 * (Linux: cwsr_trap_handler_gfx9.asm) is done here; a second-level one is run.
 */
#include "trap.h"

enum {
	TRAPSTS_MEM_VIOL = 1 << 8,
	TRAPSTS_ILLEGAL_INST = 1 << 11,
	TRAPSTS_XNACK_ERROR = 1 << 28,
	STATUS_PRIV = 1 << 5,
	STATUS_HALT = 1 << 13,
	STATUS_VALID = 1 << 16,
	TRAP_ID_SHIFT = 48,
	/*
	 * The doorbell id arrives this many instructions late, so a handler
	 * that does not wait for it fails.
	 */
	DOORBELL_DELAY = 8,
};

/* Only ten bits of the reply are the id, and only bit 31 is sure to be 0. */
#define DOORBELL_NOISE UINT64_C(0x5a5a5a5a5a5a5800)
#define PC_MASK ((UINT64_C(1) << TRAP_ID_SHIFT) - 1)

void isa_note_exception(struct isa_wave *wave, enum isa_exception exception)
{
	static const uint32_t flags[] = {
		[ISA_EXCEPTION_ILLEGAL] = TRAPSTS_ILLEGAL_INST,
		[ISA_EXCEPTION_VIOLATION] = TRAPSTS_MEM_VIOL,
		[ISA_EXCEPTION_PAGE_FAULT] =
			TRAPSTS_MEM_VIOL | TRAPSTS_XNACK_ERROR,
	};

	if (wave->state == ISA_WAVE_STOPPED)
		return;
	wave->trap.pending = true;
	wave->trap.flags |= flags[exception];
}

uint32_t isa_status_register(const struct isa_wave *wave)
{
	return wave->scc | (wave->trap.in_handler ? STATUS_PRIV : 0) |
	       !isa_exec(wave) << 9 | !isa_pair(wave, ISA_VCC) << 10 |
	       (wave->trap.halt ? STATUS_HALT : 0) | STATUS_VALID;
}

void isa_set_status_register(struct isa_wave *wave, uint32_t value)
{
	wave->scc = value & 1;
	wave->trap.halt = value & STATUS_HALT;
}

static void jump_to_handler(struct isa_wave *wave, struct isa_handler handler)
{
	const struct isa_stop *why = &wave->group->stop;

	isa_set_pair(wave, ISA_TTMP,
		     (why->pc & PC_MASK) | (uint64_t)why->trap_id
						   << TRAP_ID_SHIFT);
	isa_set_pair(wave, ISA_TTMP + 2, handler.code);
	isa_set_pair(wave, ISA_TTMP + 14, handler.memory);
	wave->trap.in_handler = true;
	wave->s[ISA_TTMP + 12] = isa_status_register(wave);
	/* No replay state in bits 31:26, and no debugger in bit 23. */
	wave->s[ISA_TTMP + 13] &= 0x7fffff;
	wave->scc = true;
	wave->pc = handler.code;
}

bool isa_enter_trap(struct isa_wave *wave)
{
	struct isa_group *group = wave->group;
	const struct isa_memory *memory = group->dispatch->memory;
	bool pending = wave->trap.pending;
	struct isa_handler handler;

	wave->trap.pending = false;
	if (!pending || !memory->trap || wave->trap.in_handler)
		return false;
	handler =
		memory->trap(group->place.context, group->status, &group->stop);
	wave->state = ISA_WAVE_READY;
	if (handler.code)
		jump_to_handler(wave, handler);
	else if (group->status != ISA_TRAP)
		wave->state = ISA_WAVE_HALTED;
	group->status = ISA_RUNNING;
	return true;
}

void isa_return_from_trap(struct isa_wave *wave, const struct isa_insn *insn)
{
	if (!wave->trap.in_handler) {
		isa_note_exception(wave, ISA_EXCEPTION_ILLEGAL);
		isa_fail(wave, ISA_ILLEGAL, "s_rfe outside a trap handler");
		return;
	}
	wave->pc = isa_read(wave, &insn->src[0]) & PC_MASK & ~UINT64_C(3);
	wave->trap.in_handler = false;
	if (wave->trap.halt)
		wave->state = ISA_WAVE_HALTED;
}

void isa_ask_doorbell(struct isa_wave *wave)
{
	wave->trap.doorbell_delay = DOORBELL_DELAY;
}

void isa_answer_doorbell(struct isa_wave *wave)
{
	if (!wave->trap.doorbell_delay)
		return;
	if (!--wave->trap.doorbell_delay)
		isa_set_pair(wave, ISA_EXEC,
			     DOORBELL_NOISE |
				     wave->group->dispatch->doorbell_id);
}
