/*
 * The simulator's handlers for SIGSEGV, SIGBUS and SIGTRAP. They stay in front
 * of the program's own, which get every signal that is not the simulator's.
 */
#ifndef KFDSIM_LIBC_SIGNALS_H
#define KFDSIM_LIBC_SIGNALS_H

/** Calls after the first do nothing. */
void signals_install(void);

/** From now on keep threads from blocking them, which would kill at a trap. */
void signals_keep_deliverable(void);

#endif
