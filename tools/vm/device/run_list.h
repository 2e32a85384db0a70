/* The scheduling firmware's run list: kfd_packet_manager_v9.c in Linux. */
#ifndef KFDRT_VM_RUN_LIST_H
#define KFDRT_VM_RUN_LIST_H

#include "package.h"

/**
 * Map the processes and queues that the @dwords at @address list. All run at
 * once, sharing VMIDs if there are too few.
 */
void run_list(const struct ring *hiq, uint64_t address, uint32_t dwords);

#endif
