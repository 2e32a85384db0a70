/* The run loop: a workgroup's waves take turns until the slice is over. */
#include "code.h"
#include "trap.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/*
 * A wave's turn ends after this many instructions, in case it spins on another
 * wave's store.
 */
#define TURN_INSTRUCTIONS 1024

void isa_fail(struct isa_wave *wave, enum isa_status status, const char *format,
	      ...)
{
	struct isa_group *group = wave->group;
	va_list arguments;

	if (wave->state == ISA_WAVE_STOPPED)
		return;
	wave->state = ISA_WAVE_STOPPED;
	group->status = status;
	group->stop = (struct isa_stop){ 0 };
	va_start(arguments, format);
	vsnprintf(group->stop.message, sizeof(group->stop.message), format,
		  arguments);
	va_end(arguments);
}

void isa_fault(struct isa_wave *wave, uint64_t address, unsigned access)
{
	const char *kind = access & ISA_FETCH ? "fetch" : "read";

	if (wave->state == ISA_WAVE_STOPPED)
		return;
	if (access & (ISA_WRITE | ISA_ATOMIC))
		kind = access & ISA_WRITE ? "write" : "atomic";
	if (!isa_canonical(address)) {
		isa_note_exception(wave, ISA_EXCEPTION_VIOLATION);
		isa_fail(wave, ISA_VIOLATION,
			 "%s of %#" PRIx64 ", outside every aperture", kind,
			 address);
		return;
	}
	if (!(access & ISA_FETCH))
		isa_note_exception(wave, ISA_EXCEPTION_PAGE_FAULT);
	isa_fail(wave, ISA_FAULT, "memory fault: %s of %#" PRIx64, kind,
		 address);
	wave->group->stop.address = address;
	wave->group->stop.access = access;
}

/* Add to the message where the wave stopped. @insn may be NULL. */
static void locate_stop(struct isa_wave *wave, uint64_t pc,
			const struct isa_insn *insn)
{
	struct isa_group *group = wave->group;
	char *message = group->stop.message;
	size_t used = strlen(message);
	char name[40] = "", words[24] = "";

	if (insn) {
		isa_mnemonic(insn, name, sizeof(name));
		snprintf(words, sizeof(words), " %08X %08X", insn->words[0],
			 insn->words[1]);
		words[insn->size == 8 ? 18 : 9] = '\0';
	}
	group->stop.pc = pc;
	snprintf(message + used, sizeof(group->stop.message) - used,
		 ", at pc %#" PRIx64 " (%s%s) in wave %u of workgroup %u,%u,%u",
		 pc, insn ? name : "not fetched", words, wave->index,
		 group->place.id[0], group->place.id[1], group->place.id[2]);
}

void isa_check_barrier(struct isa_group *group)
{
	if (group->at_barrier < group->live)
		return;
	for (unsigned i = 0; i < group->wave_count; i++)
		if (group->waves[i]->state == ISA_WAVE_AT_BARRIER)
			group->waves[i]->state = ISA_WAVE_READY;
	group->at_barrier = 0;
}

/* M0 holds the index, and a bit for each operand that it is added to. */
static void add_index(const struct isa_wave *wave, struct isa_insn *insn)
{
	uint32_t m0 = wave->s[ISA_M0];

	for (unsigned i = 0; i < 4; i++) {
		struct isa_operand *operand =
			i < 3 ? &insn->src[i] : &insn->dst;
		uint16_t *needed = operand->index >= ISA_AGPR ? &insn->agprs
							      : &insn->vgprs;
		unsigned end = operand->index % ISA_AGPR + (m0 & 0xff) +
			       operand->words;

		if (operand->kind != ISA_VGPR || !isa_field(m0, 12 + i, 1))
			continue;
		operand->index += m0 & 0xff;
		if (end > *needed)
			*needed = end > ISA_AGPR ? UINT16_MAX : end;
	}
}

static bool fits(const struct isa_dispatch *dispatch,
		 const struct isa_insn *insn)
{
	return insn->vgprs <= dispatch->vgpr_count &&
	       insn->agprs <= dispatch->agpr_count;
}

static void run_checked(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	unsigned encoding = insn->op->encoding;
	struct isa_insn indexed;

	if ((wave->mode & ISA_MODE_VSKIP) && encoding >= ISA_VOP1)
		return;
	if ((wave->mode & ISA_MODE_GPR_IDX) && encoding >= ISA_VOP1 &&
	    encoding <= ISA_VOP3P) {
		indexed = *insn;
		add_index(wave, &indexed);
		insn = &indexed;
	}
	if (!fits(dispatch, insn)) {
		isa_fail(wave, ISA_VIOLATION,
			 "a register beyond the wave's %u VGPRs and %u AGPRs",
			 dispatch->vgpr_count, dispatch->agpr_count);
	} else if (!dispatch->strict) {
		insn->run(wave, insn);
	} else if (isa_loads_check(wave, insn)) {
		insn->run(wave, insn);
		isa_loads_record(wave, insn);
	}
}

/* Return: how many instructions ran. */
static uint64_t run_wave(struct isa_wave *wave, uint64_t limit)
{
	const struct isa_dispatch *dispatch = wave->group->dispatch;
	const bool strict = dispatch->strict;
	const struct isa_insn *insn = NULL;
	struct isa_line *line = NULL;
	uint64_t count = 0, pc = wave->pc;

	while (count < limit && wave->state == ISA_WAVE_READY) {
		unsigned slot;

		pc = wave->pc;
		if (!line || pc - line->address >= ISA_LINE_BYTES) {
			insn = NULL;
			line = isa_code_line(wave, pc);
			if (!line)
				break;
		}
		slot = pc % ISA_LINE_BYTES / 4;
		insn = &line->insns[slot];
		if (!insn->run && !isa_code_decode(wave, line, slot))
			break;
		wave->pc = pc + insn->size;
		count++;
		if (strict ||
		    (wave->mode & (ISA_MODE_GPR_IDX | ISA_MODE_VSKIP)) ||
		    !fits(dispatch, insn))
			run_checked(wave, insn);
		else
			insn->run(wave, insn);
	}
	if (wave->state == ISA_WAVE_STOPPED)
		locate_stop(wave, pc, insn);
	return count;
}

/*
 * Run a trap handler one instruction at a time, so that the doorbell id can
 * arrive between any two.
 */
static void run_handler(struct isa_wave *wave)
{
	for (unsigned i = 0; i < TURN_INSTRUCTIONS && wave->trap.in_handler &&
			     wave->state == ISA_WAVE_READY;
	     i++) {
		wave->group->counts.instructions += run_wave(wave, 1);
		isa_answer_doorbell(wave);
	}
}

static void take_trap(struct isa_wave *wave)
{
	struct isa_group *group = wave->group;
	bool page_fault = group->status == ISA_FAULT;

	if (!isa_enter_trap(wave))
		return;
	run_handler(wave);
	if (page_fault)
		group->status = ISA_FAULT;
}

/* Return: whether the wave has more to do than sleep or wait. */
static bool take_turn(struct isa_wave *wave, uint64_t limit)
{
	struct isa_group *group = wave->group;
	enum isa_wave_state state;

	if (wave->state != ISA_WAVE_READY)
		return false;
	if (limit > TURN_INSTRUCTIONS)
		limit = TURN_INSTRUCTIONS;
	if (wave->trap.in_handler)
		run_handler(wave);
	else
		group->counts.instructions += run_wave(wave, limit);
	if (wave->state == ISA_WAVE_STOPPED)
		take_trap(wave);
	state = wave->state;
	if (state != ISA_WAVE_AT_BARRIER && state != ISA_WAVE_HALTED &&
	    state != ISA_WAVE_ENDED)
		wave->state = ISA_WAVE_READY;
	return state != ISA_WAVE_ASLEEP;
}

static enum isa_status run_waves(struct isa_group *group, uint64_t budget)
{
	unsigned idle = 0;

	if (group->status == ISA_TRAP)
		group->status = ISA_RUNNING;
	while (group->status == ISA_RUNNING) {
		struct isa_wave *wave = group->waves[group->turn];

		if (!group->live)
			return ISA_DONE;
		if (idle == group->wave_count)
			return ISA_SLEEPING;
		if (group->counts.instructions >= budget)
			break;
		if (++group->turn == group->wave_count)
			group->turn = 0;
		if (take_turn(wave, budget - group->counts.instructions))
			idle = 0;
		else
			idle++;
	}
	return group->status;
}

enum isa_status isa_group_run(struct isa_group *group, struct isa_code *code,
			      uint64_t budget)
{
	group->counts = (struct isa_counts){ 0 };
	isa_drop_spans(group);
	isa_code_enter(group, code);

	enum isa_status status = run_waves(group, budget);

	isa_code_leave(group);
	return status;
}

const struct isa_stop *isa_group_stop(const struct isa_group *group)
{
	return &group->stop;
}

const struct isa_counts *isa_group_counts(const struct isa_group *group)
{
	return &group->counts;
}
