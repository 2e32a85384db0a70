#include "reset.h"

#include "interrupts.h"
#include "memory.h"
#include "user_queue.h"
#include "vbios.h"

#include <string.h>
#include <sys/mman.h>

#define ASIC_INIT_COMPLETE (1u << 9)
#define BOOT_FIRMWARE_READY (1u << 31)
#define SILICON_REVISION (1u << 24)
#define NPS1 1u
#define PACKAGE_OAM 1u
#define PACKAGE_APU 2u
#define SDMA_IDLE 1u
#define APERTURE_SHIFT 24

static void preset_memory(struct package *package)
{
	const struct device_options *options = package->options;
	_Atomic uint32_t *registers = package->registers;
	uint64_t aperture = options->hive ? options->packages * HIVE_SEGMENT
					  : package->vram_size;

	registers[RCC_CONFIG_MEMSIZE] = package->vram_size / MIB;
	registers[PARTITION_MEM_CAP] = NPS1;
	registers[PARTITION_MEM_STATUS] = NPS1 << 4;
	registers[MC_VM_FB_LOCATION_BASE] = FRAME_BUFFER_BASE >> APERTURE_SHIFT;
	registers[MC_VM_FB_LOCATION_TOP] =
		(FRAME_BUFFER_BASE + aperture - 1) >> APERTURE_SHIFT;
	if (options->hive) {
		registers[MC_VM_XGMI_LFB_CNTL] =
			package->index | (options->packages - 1) << 4;
		registers[MC_VM_XGMI_LFB_SIZE] = HIVE_SEGMENT >> APERTURE_SHIFT;
	}
}

static void preset_registers(struct package *package)
{
	const struct board *board = package->options->board;
	_Atomic uint32_t *registers = package->registers;
	unsigned xccs = board_package_xccs(board);

	registers[BIOS_SCRATCH_7] = ASIC_INIT_COMPLETE;
	registers[MP0_SMN_C2PMSG_33] = BOOT_FIRMWARE_READY;
	registers[RCC_DEV0_EPF0_STRAP0] = SILICON_REVISION;
	registers[SMUIO_MCM_CONFIG] =
		(board->apu ? PACKAGE_APU : PACKAGE_OAM) << 2 | package->index
									<< 8;
	for (unsigned i = 0; i < xccs; i++)
		registers[i * DIE_STRIDE + CP_HYP_XCP_CTL] = xccs << 3 | i;
	for (unsigned i = 0; i < xccs * SDMA_ENGINES_PER_XCC; i++)
		registers[SDMA_BASE + i * SDMA_STRIDE + SDMA_STATUS_REG] =
			SDMA_IDLE;
	preset_memory(package);
}

void reset_package(struct package *package)
{
	package_trace(package, "reset");
	user_queue_destroy_all(package);
	ih_reset(package);
	memset(package->rings, 0, sizeof(package->rings));
	madvise((void *)package->registers, REGISTER_SPACE, MADV_DONTNEED);
	preset_registers(package);
	if (!package->vram_size)
		return;
	madvise(package->vram, package->vram_size, MADV_REMOVE);
	vbios_write(package->vram);
	device_discovery(package->options, package->vram + package->vram_size -
						   DEVICE_DISCOVERY_SIZE);
}
