/* The cache of decoded instructions, as the run loop sees it. */
#ifndef KFDSIM_ISA_CODE_H
#define KFDSIM_ISA_CODE_H

#include "wave.h"

#define ISA_LINE_WORDS (ISA_LINE_BYTES / 4)

struct isa_line {
	struct isa_line *next;
	uint64_t address, generation;
	uint32_t words[ISA_LINE_WORDS];
	/*
	 * These are indexed by their first word. One without a run function is
	 * not decoded yet.
	 */
	struct isa_insn insns[ISA_LINE_WORDS];
};

/** Return: the line that holds @pc, or NULL after stopping the group. */
struct isa_line *isa_code_line(struct isa_wave *wave, uint64_t pc);

/** Decode the instruction at word @slot. Return: false if the group stops. */
bool isa_code_decode(struct isa_wave *wave, struct isa_line *line,
		     unsigned slot);

/**
 * Let @group use lines of @code until it leaves. A cache that has grown too
 * large is emptied when no group is using it.
 */
void isa_code_enter(struct isa_group *group, struct isa_code *code);
void isa_code_leave(struct isa_group *group);

#endif
