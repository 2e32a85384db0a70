/* The host data path: CPU stores to VRAM that wait for a flush. */
#ifndef KFDSIM_GPU_HDP_H
#define KFDSIM_GPU_HDP_H

#include "hw.h"

/*
 * Let the held stores arrive. Hold the lock for all of these functions but
 * hdp_handle_signal().
 */
void hdp_flush(struct gpu *gpu);

/** Flush if the CPU has written @gpu's flush register. */
void hdp_poll(struct gpu *gpu);

/**
 * Call once a round. It lets old stores arrive, and watches the BAR again if
 * that is due.
 */
void hdp_tick(void);

/** Call in the child of a fork, to drop the parent's stores and windows. */
void hdp_forget(void);

bool hdp_handle_signal(int signal, siginfo_t *info, void *context);

#endif
