/*
 * Firmware files that hold only a header. amdgpu reads the versions from it,
 * and would hand the rest to a security processor, which is not emulated.
 */
#ifndef KFDRT_VM_FIRMWARE_H
#define KFDRT_VM_FIRMWARE_H

#include "machine/board.h"

#define FIRMWARE_FILES 3

/* Linux: struct common_firmware_header, and what follows it in all three. */
struct firmware_image {
	uint32_t size;
	uint32_t header_size;
	uint16_t header_major, header_minor;
	uint16_t ip_major, ip_minor;
	uint32_t version;
	uint32_t code_size;
	uint32_t code_offset;
	uint32_t crc32;
	uint32_t feature_version;
	uint8_t rest_of_header[220];
	uint8_t code[256];
};

struct firmware {
	const char *name; /* In the folder amdgpu/. */
	struct firmware_image image;
};

void firmware_build(const struct board *board,
		    struct firmware files[FIRMWARE_FILES]);

#endif
