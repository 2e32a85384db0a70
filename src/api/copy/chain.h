/* The order that KFDRT_COPY_CHAINED puts on a batch's entries. */
#ifndef KFDRT_API_COPY_CHAIN_H
#define KFDRT_API_COPY_CHAIN_H

#include "api/copy/resolve.h"

/* Set each move's phase. Return: the number of phases, or an error. */
int kfdrt_chain(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_resolved *batch);

#endif
