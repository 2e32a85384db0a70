/*
 * Following changes to the program's address space, as Linux's MMU notifiers
 * do. The other functions are declared in entry.h.
 */
#ifndef KFDSIM_KERNEL_ADDRESS_SPACE_H
#define KFDSIM_KERNEL_ADDRESS_SPACE_H

/** Act as if every page of the process had moved, as in NUMA balancing. */
void address_space_invalidate_all(void);

#endif
