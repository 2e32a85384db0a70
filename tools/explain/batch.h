/* Turning the described groups into a real batch, in real memory, and planning
 * it. */
#ifndef KFDRT_TOOLS_EXPLAIN_BATCH_H
#define KFDRT_TOOLS_EXPLAIN_BATCH_H

#include "explain/group.h"

/*
 * Plan @groups as one batch on @stream, without running it. The memory stays
 * until the library is closed. A failure prints its cause and exits.
 */
void plan_groups(kfdrt_stream *stream, const struct group *groups, size_t count,
		 kfdrt_step_visitor *visit, void *context);

/* If a call of the library failed, print its cause and exit. */
void explain_check(int error);

#endif
