/* Making the machine that a captured KFD topology describes. */
#ifndef KFDSIM_MACHINE_REPLAY_H
#define KFDSIM_MACHINE_REPLAY_H

/** Fill in the machine from the folder @nodes. Exits if it cannot. */
void replay_load(const char *nodes);

/** Read the files that loading did not need, and say what was assumed. */
void replay_review(void);

#endif
