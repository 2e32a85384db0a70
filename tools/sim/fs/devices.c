/* Device nodes, and what libdrm and diagnostic tools read of them in sysfs. */
#include "fs/pci.h"
#include "fs/tree.h"
#include "machine/faults.h"
#include "machine/machine.h"
#include "machine/stats.h"

#include <errno.h>
#include <inttypes.h>

/* A package's first partition is its PCI device; the others are platform's. */
#define XCP_FOLDER "/sys/devices/platform/amdgpu_xcp_"
#define XCP XCP_FOLDER "#"

static int gpu_of_card(unsigned card)
{
	return machine_gpu_by_render_minor(FIRST_RENDER_MINOR + card);
}

static bool has_render(const unsigned *numbers)
{
	return machine_gpu_by_render_minor(numbers[0]) >= 0;
}

static bool has_render_node(const unsigned *numbers)
{
	int gpu = machine_gpu_by_render_minor(numbers[0]);

	return gpu >= 0 && !(faults.render_errno == ENOENT &&
			     faults.denied_render_nodes & GPU_BIT(gpu));
}

static bool has_card(const unsigned *numbers)
{
	return gpu_of_card(numbers[0]) >= 0;
}

static bool has_pci_render(const unsigned *numbers)
{
	return machine_render_minor(numbers[0]) == numbers[1];
}

static bool has_pci_card(const unsigned *numbers)
{
	return gpu_of_card(numbers[1]) == (int)numbers[0];
}

/* A platform device is numbered here as its card is. */
static bool has_xcp(const unsigned *numbers)
{
	return has_card(numbers) &&
	       machine.gpu[gpu_of_card(numbers[0])].partition;
}

static bool has_xcp_render(const unsigned *numbers)
{
	return has_xcp(numbers) &&
	       numbers[1] == FIRST_RENDER_MINOR + numbers[0];
}

static bool has_xcp_card(const unsigned *numbers)
{
	return has_xcp(numbers) && numbers[1] == numbers[0];
}

static bool show_pci_folder(struct text *text, const unsigned *numbers)
{
	text_print(text, "/sys/devices/%s",
		   pci_folder(numbers[0], PCI_GPU).text);
	return true;
}

static bool show_card_device(struct text *text, const unsigned *numbers)
{
	unsigned gpu = gpu_of_card(numbers[0]);

	if (!has_xcp(numbers))
		return show_pci_folder(text, &gpu);
	text_print(text, XCP_FOLDER "%u", numbers[0]);
	return true;
}

static bool show_render_device(struct text *text, const unsigned *numbers)
{
	unsigned card = numbers[0] - FIRST_RENDER_MINOR;

	return show_card_device(text, &card);
}

static bool show_render_class(struct text *text, const unsigned *numbers)
{
	text_print(text, "/sys/class/drm/renderD%u", numbers[0]);
	return true;
}

static bool show_render_uevent(struct text *text, const unsigned *numbers)
{
	text_print(text, "MAJOR=%d\nMINOR=%u\nDEVNAME=dri/renderD%u\n",
		   DRM_MAJOR, numbers[0], numbers[0]);
	return true;
}

static bool show_pci_uevent(struct text *text, const unsigned *numbers)
{
	text_print(text,
		   "DRIVER=amdgpu\nPCI_ID=1002:%04X\n"
		   "PCI_SLOT_NAME=%s\n",
		   machine.gpu[numbers[0]].board->device_id,
		   pci_address(numbers[0]).text);
	return true;
}

static bool show_device_id(struct text *text, const unsigned *numbers)
{
	text_print(text, "0x%04x\n", machine.gpu[numbers[0]].board->device_id);
	return true;
}

static bool show_numa_node(struct text *text, const unsigned *numbers)
{
	text_print(text, "%u\n", machine.gpu[numbers[0]].cpu_node);
	return true;
}

static bool show_partition_mode(struct text *text, const unsigned *numbers)
{
	text_print(text, "%s\n", machine.gpu[numbers[0]].board->partition_mode);
	return true;
}

static bool show_memory_mode(struct text *text, const unsigned *numbers)
{
	text_print(text, "NPS%u\n",
		   machine.gpu[numbers[0]].board->memory_partitions);
	return true;
}

static bool show_noretry(struct text *text, const unsigned *numbers)
{
	(void)numbers;
	text_print(text, "%d\n", machine.xnack ? 0 : -1);
	return true;
}

static bool show_pages_limit(struct text *text, const unsigned *numbers)
{
	(void)numbers;
	text_print(text, "%" PRIu64 "\n", machine_ttm_limit() / PAGE);
	return true;
}

static bool has_numa_node(const unsigned *numbers)
{
	return numbers[0] < machine.cpus;
}

static bool show_meminfo(struct text *text, const unsigned *numbers)
{
	uint64_t total = machine_system_memory() / machine.cpus;
	uint64_t used = 0, busy = 0;
	unsigned node = numbers[0];

	for (int gpu = 0; gpu < (int)machine.gpus; gpu++) {
		if (machine.gpu[gpu].cpu_node != node)
			continue;
		used += stats_get(STAT_LIVE_GTT_BYTES, gpu);
		if (machine.board->apu)
			used += stats_get(STAT_LIVE_VRAM_BYTES, gpu);
		if (faults.busy_gpus & GPU_BIT(gpu))
			busy = faults.busy_memory;
	}
	used = min_u64(used + busy, total);
	text_print(text, "Node %u MemTotal: %14" PRIu64 " kB\n", node,
		   total / 1024);
	text_print(text, "Node %u MemFree: %15" PRIu64 " kB\n", node,
		   (total - used) / 1024);
	text_print(text, "Node %u MemUsed: %15" PRIu64 " kB\n", node,
		   used / 1024);
	return true;
}

const struct entry device_entries[] = {
	{ "/dev/kfd", .type = ENTRY_KFD },
	{ "/dev/dri", .type = ENTRY_FOLDER },
	{ "/dev/dri/renderD#", ENTRY_RENDER, .exists = has_render_node },

	{ "/sys/dev/char/226:#", ENTRY_LINK, has_render,
	  .show = show_render_class },
	{ "/sys/class/drm", .type = ENTRY_FOLDER },
	{ "/sys/class/drm/card#", ENTRY_FOLDER, .exists = has_card },
	{ "/sys/class/drm/card#/device", ENTRY_LINK, has_card,
	  .show = show_card_device },
	{ "/sys/class/drm/renderD#", ENTRY_FOLDER, .exists = has_render },
	{ "/sys/class/drm/renderD#/device", ENTRY_LINK, has_render,
	  .show = show_render_device },
	{ "/sys/class/drm/renderD#/uevent", ENTRY_FILE, has_render,
	  .show = show_render_uevent },

	{ "/sys/bus/pci/devices/@", ENTRY_LINK, .show = show_pci_folder },
	{ PCI_DEVICE, .type = ENTRY_FOLDER },
	{ PCI_DEVICE "/drm", .type = ENTRY_FOLDER },
	{ PCI_DEVICE "/drm/card#", ENTRY_FOLDER, .exists = has_pci_card },
	{ PCI_DEVICE "/drm/renderD#", ENTRY_FOLDER, .exists = has_pci_render },
	{ PCI_DEVICE "/subsystem", ENTRY_LINK, .constant = "/sys/bus/pci" },
	{ PCI_DEVICE "/uevent", ENTRY_FILE, .show = show_pci_uevent },
	{ PCI_DEVICE "/vendor", ENTRY_FILE, .constant = "0x1002\n" },
	{ PCI_DEVICE "/device", ENTRY_FILE, .show = show_device_id },
	{ PCI_DEVICE "/subsystem_vendor", ENTRY_FILE, .constant = "0x1002\n" },
	{ PCI_DEVICE "/subsystem_device", ENTRY_FILE, .show = show_device_id },
	{ PCI_DEVICE "/revision", ENTRY_FILE, .constant = "0x00\n" },
	{ PCI_DEVICE "/numa_node", ENTRY_FILE, .show = show_numa_node },
	{ PCI_DEVICE "/current_compute_partition", ENTRY_FILE,
	  .show = show_partition_mode },
	{ PCI_DEVICE "/current_memory_partition", ENTRY_FILE,
	  .show = show_memory_mode },

	{ XCP, ENTRY_FOLDER, .exists = has_xcp },
	{ XCP "/drm", ENTRY_FOLDER, .exists = has_xcp },
	{ XCP "/drm/card#", ENTRY_FOLDER, .exists = has_xcp_card },
	{ XCP "/drm/renderD#", ENTRY_FOLDER, .exists = has_xcp_render },
	{ XCP "/subsystem", ENTRY_LINK, has_xcp,
	  .constant = "/sys/bus/platform" },

	{ "/sys/module/amdgpu", .type = ENTRY_FOLDER },
	{ "/sys/module/amdgpu/initstate", ENTRY_FILE, .constant = "live\n" },
	{ "/sys/module/amdgpu/parameters", .type = ENTRY_FOLDER },
	{ "/sys/module/amdgpu/parameters/noretry", ENTRY_FILE,
	  .show = show_noretry },
	{ "/sys/module/ttm/parameters/pages_limit", ENTRY_FILE,
	  .show = show_pages_limit },
	{ "/sys/devices/system/node/node#/meminfo", ENTRY_FILE, has_numa_node,
	  .show = show_meminfo },
	{ 0 },
};
