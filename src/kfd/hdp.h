/* The host data path, which holds CPU writes to a PCIe GPU's memory until it is
 * flushed. gpu.h declares what the other layers use. */
#ifndef KFDRT_KFD_HDP_H
#define KFDRT_KFD_HDP_H

void kfdrt_hdp_after_fork(void);

#endif
