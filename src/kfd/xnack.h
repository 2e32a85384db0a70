/* Whether GPUs may fault pages in. gpu.h has the mode in force. */
#ifndef KFDRT_KFD_XNACK_H
#define KFDRT_KFD_XNACK_H

#include <stdbool.h>

/* The mode that is in force, or else the one that an open would give. */
int kfdrt_xnack_predict(bool *on);

/* Set that mode, at the first open. KFD refuses once a queue exists. */
int kfdrt_xnack_settle(void);

#endif
