/* The PCI function's configuration space. */
#ifndef KFDRT_VM_PCI_H
#define KFDRT_VM_PCI_H

#include "package.h"

#define PCI_VRAM_BAR 0
#define PCI_DOORBELL_BAR 2
#define PCI_REGISTER_BAR 5

void pci_init(struct package *package);

/** Write the bytes that can be written. All must lie inside the space. */
void pci_write(struct package *package, uint32_t at, const uint8_t *bytes,
	       uint32_t count);

#endif
