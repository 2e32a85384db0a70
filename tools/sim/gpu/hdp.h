/* The host data path: CPU stores to VRAM that wait for a flush. */
#ifndef KFDSIM_GPU_HDP_H
#define KFDSIM_GPU_HDP_H

#include "hw.h"

/* All but the last with the lock held. */
void hdp_flush(struct gpu *gpu);

/** Flush if the CPU has written @gpu's flush register. */
void hdp_poll(struct gpu *gpu);

/** Once a round: let old stores arrive, and watch the BAR again if due. */
void hdp_tick(void);

/** In the child of a fork. */
void hdp_forget(void);

bool hdp_handle_signal(int signal, siginfo_t *info, void *context);

#endif
