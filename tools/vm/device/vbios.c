/* Layouts: atomfirmware.h, atom.c and amdgpu_bios.c in Linux. */
#include "vbios.h"

#include <string.h>

#define SECTOR 512
#define IMAGE_SIZE 2048
#define ATOM_OP_END_OF_TABLE 0x5b
#define FIRMWARE_INFO_INDEX 4
#define FIRMWARE_INFO_SIZE 108
#define TABLE_HEADER_SIZE 4

/* Offsets in the image. Those from ROM_HEADER on are ours to choose. */
enum {
	SECTOR_COUNT = 0x02,
	ATI_MAGIC = 0x30,
	ROM_HEADER_POINTER = 0x48,
	PART_NUMBER = 0x80,
	ROM_HEADER = 0x100,
	ROM_SIGNATURE = ROM_HEADER + 0x04,
	COMMAND_LIST_POINTER = ROM_HEADER + 0x1e,
	DATA_LIST_POINTER = ROM_HEADER + 0x20,
	COMMAND_LIST = 0x200,
	DATA_LIST = 0x300,
	FIRMWARE_INFO = 0x400,
	ASIC_INIT = 0x500,
};

static void put16(uint8_t *at, uint16_t value)
{
	memcpy(at, &value, sizeof(value));
}

static void put_text(uint8_t *at, const char *text)
{
	memcpy(at, text, strlen(text) + 1);
}

void vbios_write(uint8_t *vram)
{
	/* Each table begins with its size and its version. */
	static const uint8_t firmware_info[] = { FIRMWARE_INFO_SIZE, 0, 3, 4 };
	/* The driver runs this after a reset. It has nothing to do. */
	static const uint8_t asic_init[] = {
		7, 0, 2, 1, 0, 0, ATOM_OP_END_OF_TABLE
	};

	memset(vram, 0, IMAGE_SIZE);
	put16(vram, 0xaa55);
	vram[SECTOR_COUNT] = IMAGE_SIZE / SECTOR;
	put_text(vram + ATI_MAGIC, " 761295520");
	put_text(vram + PART_NUMBER, "EMULATED");
	put16(vram + ROM_HEADER_POINTER, ROM_HEADER);
	put_text(vram + ROM_SIGNATURE, "ATOM");
	put16(vram + COMMAND_LIST_POINTER, COMMAND_LIST);
	put16(vram + DATA_LIST_POINTER, DATA_LIST);
	put16(vram + COMMAND_LIST + TABLE_HEADER_SIZE, ASIC_INIT);
	put16(vram + DATA_LIST + TABLE_HEADER_SIZE +
		      sizeof(uint16_t) * FIRMWARE_INFO_INDEX,
	      FIRMWARE_INFO);
	memcpy(vram + FIRMWARE_INFO, firmware_info, sizeof(firmware_info));
	memcpy(vram + ASIC_INIT, asic_init, sizeof(asic_init));
}
