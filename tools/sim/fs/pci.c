#include "fs/pci.h"

#include "machine/machine.h"

#include <string.h>

/* A capture does not record the bridges, so their buses are made up. */
#define FIRST_BRIDGE_BUS 0x60

unsigned pci_levels(unsigned gpu)
{
	const struct board *board = machine.gpu[gpu].board;

	return board->apu || board->virtual_function ? 1 : PCI_LEVELS;
}

static struct pci_name address_at(unsigned gpu, enum pci_level level)
{
	unsigned package = machine_package(gpu);
	const uint32_t locations[PCI_LEVELS] = {
		[PCI_GPU] = machine.gpu[gpu].pci_location,
		[PCI_DOWNSTREAM] = (FIRST_BRIDGE_BUS + 2 * package + 1) << 8,
		[PCI_UPSTREAM] = (FIRST_BRIDGE_BUS + 2 * package) << 8,
		[PCI_SLOT] = (package + 1) << 3 | 1,
	};
	uint32_t location = locations[level];
	struct pci_name address;

	snprintf(address.text, sizeof(address.text), "%04x:%02x:%02x.%x",
		 machine.gpu[gpu].pci_domain, location >> 8 & 0xff,
		 location >> 3 & 0x1f, location & 7);
	return address;
}

struct pci_name pci_address(unsigned gpu)
{
	return address_at(gpu, PCI_GPU);
}

struct pci_name pci_folder(unsigned gpu, enum pci_level level)
{
	struct pci_name folder = { "pci0000:00" };
	char *end = folder.text + strlen(folder.text);

	for (unsigned at = pci_levels(gpu); at-- > level;)
		end = stpcpy(stpcpy(end, "/"), address_at(gpu, at).text);
	return folder;
}
