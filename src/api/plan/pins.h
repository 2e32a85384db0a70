/* Large pageable operands, mapped in place for the length of one batch. */
#ifndef KFDRT_API_PLAN_PINS_H
#define KFDRT_API_PLAN_PINS_H

#include "api/plan/move.h"

struct kfdrt_pins;

/* Pin @move's pageable operand if that pays and works. Otherwise it is staged.
 */
void kfdrt_pins_try(const struct kfdrt_plan *plan, struct kfdrt_move *move,
		    struct kfdrt_pins **pins);

/* Add a last group that releases the pins. */
int kfdrt_pins_emit_release(struct kfdrt_call *call, struct kfdrt_pins *pins);

/* Release the pins of a call that is not going to run. NULL is ignored. */
void kfdrt_pins_release(struct kfdrt_pins *pins);

#endif
