#include "machine/board.h"

#include <stddef.h>
#include <string.h>

#define MI300A                                                               \
	.gfx_version = 90402, .device_id = 0x74a0, .capability = 0x3c67a280, \
	.firmware = 138, .sdma_firmware = 19, .max_packages = 4,             \
	.cus_per_xcc = 38, .package_memory = 128 * GIB, .apu = true

#define MI300X                                                      \
	.gfx_version = 90402, .max_packages = 8, .cus_per_xcc = 38, \
	.package_memory = 192 * GIB

#define MI300X_SPX                                                             \
	MI300X, .capability = 0x2c77a280, .firmware = 166,                     \
		.sdma_firmware = 22, .partition_mode = "SPX", .partitions = 1, \
		.xccs = 8, .xgmi_engines = 14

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
	  .xccs = 1 },
	{ "mi300x-vf", "MI300X virtual function: no HDP flush page", MI300X_SPX,
	  .device_id = 0x74b5, .virtual_function = true },
	{ "mi300x-smallbar", "MI300X whose VRAM the CPU cannot map", MI300X_SPX,
	  .device_id = 0x74a1, .small_bar = true },
	{ "mi210", "MI210 (gfx90a), to test refusals: it runs no gfx90a code",
	  .gfx_version = 90010, .device_id = 0x740f, .capability = 0x2c77a280,
	  .firmware = 83, .sdma_firmware = 8, .partition_mode = "SPX",
	  .max_packages = 4, .partitions = 1, .xccs = 1, .cus_per_xcc = 104,
	  .xgmi_engines = 3, .package_memory = 64 * GIB },
	{ 0 },
};

const struct board *board_find(const char *name)
{
	for (const struct board *board = boards; board->name; board++)
		if (!strcmp(board->name, name))
			return board;
	return NULL;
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
	return area;
}
