/* QEMU itself sizes and places the BARs, and emulates the MSI capability. */
#include "pci.h"

#include "reset.h"

#include <linux/pci_regs.h>
#include <string.h>

#define VENDOR_AMD 0x1002
#define CLASS_ACCELERATOR 0x120000u
#define BAR_64_PREFETCH \
	(PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH)
#define LINK_32GT_X16 (PCI_EXP_LNKCAP_SLS_32_0GB | 16 << 4)
#define LINK_SPEEDS_TO_32GT 0x3e

/* Where the capabilities are. */
#define POWER 0x50
#define EXPRESS 0x64
#define MSI 0xa0

/* clang-format off */
static const struct field {
	uint16_t at, size;
	uint32_t value, writable;
} fields[] = {
	{ PCI_VENDOR_ID, 2, VENDOR_AMD, 0 },
	{ PCI_COMMAND, 2, 0, 0xffff },
	{ PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0 },
	{ PCI_CLASS_REVISION, 4, CLASS_ACCELERATOR << 8, 0 },
	{ PCI_BASE_ADDRESS_0, 4, BAR_64_PREFETCH, 0xfffffff0 },
	{ PCI_BASE_ADDRESS_1, 4, 0, 0xffffffff },
	{ PCI_BASE_ADDRESS_2, 4, BAR_64_PREFETCH, 0xfffffff0 },
	{ PCI_BASE_ADDRESS_3, 4, 0, 0xffffffff },
	{ PCI_BASE_ADDRESS_5, 4, 0, 0xfffffff0 },
	{ PCI_SUBSYSTEM_VENDOR_ID, 2, VENDOR_AMD, 0 },
	{ PCI_CAPABILITY_LIST, 1, POWER, 0 },

	{ POWER, 2, PCI_CAP_ID_PM | EXPRESS << 8, 0 },
	{ POWER + PCI_PM_PMC, 2, 3, 0 },
	{ POWER + PCI_PM_CTRL, 2, 0, PCI_PM_CTRL_STATE_MASK },

	{ EXPRESS, 2, PCI_CAP_ID_EXP | MSI << 8, 0 },
	{ EXPRESS + PCI_EXP_FLAGS, 2, 2 | PCI_EXP_TYPE_ENDPOINT << 4, 0 },
	{ EXPRESS + PCI_EXP_DEVCAP, 4,
	  PCI_EXP_DEVCAP_FLR | PCI_EXP_DEVCAP_RBER | 1, 0 },
	{ EXPRESS + PCI_EXP_DEVCTL, 2, 0, 0x7fff },
	{ EXPRESS + PCI_EXP_LNKCAP, 4, LINK_32GT_X16, 0 },
	{ EXPRESS + PCI_EXP_LNKSTA, 2, LINK_32GT_X16, 0 },
	{ EXPRESS + PCI_EXP_DEVCAP2, 4,
	  PCI_EXP_DEVCAP2_ATOMIC_COMP32 | PCI_EXP_DEVCAP2_ATOMIC_COMP64, 0 },
	/*
	 * With no root port above the device, Linux allows atomics if it finds
	 * them enabled here.
	 */
	{ EXPRESS + PCI_EXP_DEVCTL2, 2, PCI_EXP_DEVCTL2_ATOMIC_REQ, 0xff },
	{ EXPRESS + PCI_EXP_LNKCAP2, 4, LINK_SPEEDS_TO_32GT, 0 },

	{ MSI, 2, PCI_CAP_ID_MSI, 0 },
	{ MSI + PCI_MSI_FLAGS, 2, PCI_MSI_FLAGS_64BIT, 0 },
};
/* clang-format on */

void pci_init(struct package *package)
{
	uint16_t device = package->options->board->device_id;

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		memcpy(package->config + fields[i].at, &fields[i].value,
		       fields[i].size);
	memcpy(package->config + PCI_DEVICE_ID, &device, sizeof(device));
	memcpy(package->config + PCI_SUBSYSTEM_ID, &device, sizeof(device));
	if (!package->vram_size)
		package->config[PCI_BASE_ADDRESS_0] = 0;
}

static uint8_t writable_bits(uint32_t at)
{
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (at - fields[i].at < fields[i].size)
			return fields[i].writable >> 8 * (at - fields[i].at);
	return 0;
}

static uint64_t bar_address(const struct package *package, uint32_t at)
{
	uint64_t bar;

	memcpy(&bar, package->config + at, sizeof(bar));
	return bar & PCI_BASE_ADDRESS_MEM_MASK;
}

void pci_write(struct package *package, uint32_t at, const uint8_t *bytes,
	       uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		uint8_t *byte = &package->config[at + i];

		*byte ^= (*byte ^ bytes[i]) & writable_bits(at + i);
		if (at + i == EXPRESS + PCI_EXP_DEVCTL + 1 &&
		    bytes[i] & PCI_EXP_DEVCTL_BCR_FLR >> 8)
			reset_package(package);
	}
	package->vram_bar = bar_address(package, PCI_BASE_ADDRESS_0);
	package->doorbell_bar = bar_address(package, PCI_BASE_ADDRESS_2);
}
