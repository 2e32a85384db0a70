/* Choosing the XNACK mode, in which GPUs retry after a page fault.
 * kfdrt_kfd_xnack() in gpu.h gives the mode in force. */
#ifndef KFDRT_KFD_XNACK_H
#define KFDRT_KFD_XNACK_H

#include <stdbool.h>

/* Get the mode that is in force or, if no GPU is open, the one that an open
 * would set. */
int kfdrt_xnack_predict(bool *on);

/* Set that mode, at the first open. KFD refuses once a queue exists. */
int kfdrt_xnack_settle(void);

#endif
