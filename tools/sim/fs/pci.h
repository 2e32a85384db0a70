/* Where each package sits in the PCI hierarchy. */
#ifndef KFDSIM_FS_PCI_H
#define KFDSIM_FS_PCI_H

/*
 * The functions on the way from a GPU up to the host. A discrete package holds
 * a PCIe switch of its own, so the link that leaves it is the one between
 * PCI_UPSTREAM and PCI_SLOT. An APU or a virtual function has only PCI_GPU.
 */
enum pci_level {
	PCI_GPU,
	PCI_DOWNSTREAM,
	PCI_UPSTREAM,
	PCI_SLOT,
	PCI_LEVELS
};

struct pci_name {
	char text[96];
};

/** Return: how many of the levels exist for @gpu. */
unsigned pci_levels(unsigned gpu);

/** Return: the address of @gpu's package, such as "0000:e1:00.0". */
struct pci_name pci_address(unsigned gpu);

/** Return: the sysfs folder of a function, beneath /sys/devices. */
struct pci_name pci_folder(unsigned gpu, enum pci_level level);

#endif
