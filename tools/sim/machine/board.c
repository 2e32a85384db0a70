#include "machine/board.h"

#include <stddef.h>
#include <string.h>

/* The pool is three quarters of the memory that the firmware leaves. */
#define MI300A                                                               \
	.gfx_version = 90402, .device_id = 0x74a0, .capability = 0x3c67a280, \
	.firmware = 138, .sdma_firmware = 19, .max_packages = 4,             \
	.cus_per_xcc = 38, .memory_partitions = 1, .engine_mhz = 2100,       \
	.memory_mhz = 1300, .l2_kib = 24576, .package_memory = 128 * GIB,    \
	.package_pool = 98648060 * KIB, .apu = true

#define DISCRETE .gfx_version = 90402, .max_packages = 8, .l2_kib = 4096

#define SPX .partition_mode = "SPX", .partitions = 1, .memory_partitions = 1

#define MI300X                                                               \
	DISCRETE, .cus_per_xcc = 38, .engine_mhz = 2100, .memory_mhz = 1300, \
		.package_memory = 192 * GIB

#define MI300X_SPX                                              \
	MI300X, SPX, .capability = 0x2c77a280, .firmware = 166, \
		.sdma_firmware = 22, .xccs = 8, .xgmi_engines = 14

#define MI308X                                                           \
	DISCRETE, .device_id = 0x74a2, .capability = 0x2c77a280,         \
		.firmware = 149, .sdma_firmware = 19, .cus_per_xcc = 20, \
		.engine_mhz = 1420, .memory_mhz = 1300,                  \
		.package_memory = 192 * GIB

const struct board boards[] = {
	{ "mi300a", "MI300A, one partition", MI300A, .partition_mode = "SPX",
	  .partitions = 1, .xccs = 6, .xgmi_engines = 10 },
	{ "mi300a-tpx", "MI300A, 3 partitions a package", MI300A,
	  .partition_mode = "TPX", .partitions = 3, .xccs = 2,
	  .xgmi_engines = 2 },
	{ "mi300a-cpx", "MI300A, 6 partitions a package", MI300A,
	  .partition_mode = "CPX", .partitions = 6, .xccs = 1 },
	{ "mi300x", "MI300X, one partition", MI300X_SPX, .device_id = 0x74a1 },
	{ "mi300x-cpx", "MI300X, 8 partitions a package", MI300X,
	  .device_id = 0x74a1, .capability = 0xac77a280, .firmware = 177,
	  .sdma_firmware = 24, .partition_mode = "CPX", .partitions = 8,
	  .memory_partitions = 1, .xccs = 1 },
	{ "mi300x-vf", "MI300X virtual function: no HDP flush page", MI300X_SPX,
	  .device_id = 0x74b5, .virtual_function = true },
	{ "mi300x-smallbar", "MI300X whose VRAM the CPU cannot map", MI300X_SPX,
	  .device_id = 0x74a1, .small_bar = true },
	{ "mi308x", "MI308X, one partition", MI308X, SPX, .xccs = 4,
	  .xgmi_engines = 6 },
	{ "mi308x-cpx", "MI308X, 4 partitions a package, in NPS4", MI308X,
	  .partition_mode = "CPX", .partitions = 4, .memory_partitions = 4,
	  .xccs = 1 },
	{ "mi325x", "MI325X, one partition", DISCRETE, SPX, .device_id = 0x74a5,
	  .capability = 0xac77a280, .firmware = 177, .sdma_firmware = 24,
	  .xccs = 8, .cus_per_xcc = 38, .xgmi_engines = 14, .engine_mhz = 2100,
	  .memory_mhz = 1500, .package_memory = 256 * GIB },
	{ "mi210", "MI210 (gfx90a), to test refusals: it runs no gfx90a code",
	  SPX, .gfx_version = 90010, .device_id = 0x740f,
	  .capability = 0x2c77a280, .firmware = 83, .sdma_firmware = 8,
	  .max_packages = 4, .xccs = 1, .cus_per_xcc = 104, .xgmi_engines = 3,
	  .engine_mhz = 1700, .memory_mhz = 1600, .l2_kib = 8192,
	  .package_memory = 64 * GIB },
	{ 0 },
};

const struct board *board_find(const char *name)
{
	for (const struct board *board = boards; board->name; board++)
		if (!strcmp(board->name, name))
			return board;
	return NULL;
}

uint64_t board_partition_memory(const struct board *board, unsigned partition)
{
	/* amdgpu keeps this much back, at the end of VRAM. */
	const uint64_t reserved = 16 * MIB;
	unsigned sharers = board->partitions / board->memory_partitions;
	uint64_t size = board->package_memory / board->memory_partitions;

	if (partition / sharers == board->memory_partitions - 1)
		size -= reserved;
	return board->apu ? 0 : size / sharers & ~(PAGE - 1);
}

/* Linux: kfd_queue_ctx_save_restore_size(). */
struct save_area board_save_area(const struct board *board)
{
	const uint32_t vgprs = 0x80000, sgprs = 0x4000, lds = 0x10000;
	const uint32_t hardware_registers = 0x1000, header = 40;
	uint32_t waves = board->cus_per_xcc * 40;
	struct save_area area = {
		.control_stack = align_up(header + 8 * waves + 8, PAGE),
		.debug = align_up(32 * waves, 64),
	};

	area.size =
		area.control_stack +
		board->cus_per_xcc * (vgprs + sgprs + lds + hardware_registers);
	if (board->cwsr_size && board->ctl_stack_size) {
		area.size = board->cwsr_size;
		area.control_stack = board->ctl_stack_size;
	}
	return area;
}
