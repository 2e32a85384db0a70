/*
 * The simulator's handlers for SIGSEGV, SIGBUS and SIGTRAP. They stay in front
 * of the program's own, which get every signal that is not the simulator's.
 */
#ifndef KFDSIM_LIBC_SIGNALS_H
#define KFDSIM_LIBC_SIGNALS_H

/** Install the handlers. Calls after the first do nothing. */
void signals_install(void);

/**
 * From now on, keep threads from blocking these signals. Linux kills a process
 * whose thread faults with the signal blocked.
 */
void signals_keep_deliverable(void);

#endif
