/* Traps, exceptions and their handlers. */
#ifndef KFDSIM_ISA_TRAP_H
#define KFDSIM_ISA_TRAP_H

#include "wave.h"

enum isa_exception {
	ISA_EXCEPTION_TRAP,
	ISA_EXCEPTION_ILLEGAL,
	ISA_EXCEPTION_VIOLATION,
	ISA_EXCEPTION_PAGE_FAULT,
};

/**
 * Mark the isa_fail() that follows as one that hardware would trap on. The rest
 * are mistakes that it would let pass, and always stop the group.
 */
void isa_note_exception(struct isa_wave *wave, enum isa_exception exception);

/**
 * Have a stopped wave enter its handler, skip its s_trap or halt.
 * Return: false if the group must stay stopped instead.
 */
bool isa_enter_trap(struct isa_wave *wave);

isa_run_fn isa_return_from_trap;

uint32_t isa_status_register(const struct isa_wave *wave);
void isa_set_status_register(struct isa_wave *wave, uint32_t value);

/** MSG_GET_DOORBELL, and what is called after each instruction of a handler. */
void isa_ask_doorbell(struct isa_wave *wave);
void isa_answer_doorbell(struct isa_wave *wave);

#endif
