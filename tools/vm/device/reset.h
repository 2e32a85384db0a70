/* Power-on and reset. */
#ifndef KFDRT_VM_RESET_H
#define KFDRT_VM_RESET_H

#include "package.h"

/**
 * Stop all work, lose the contents of VRAM, and leave the package as its boot
 * firmware would.
 */
void reset_package(struct package *package);

#endif
