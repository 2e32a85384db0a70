#include "vm/firmware.h"

#include <stddef.h>

#define MEC_FEATURE_VERSION 50
#define SDMA_FEATURE_VERSION 44

static struct firmware file(const char *name, uint16_t header_major,
			    uint32_t version, uint32_t feature_version)
{
	const uint32_t header_size = offsetof(struct firmware_image, code);
	const struct firmware_image image = {
		.size = sizeof(image),
		.header_size = header_size,
		.header_major = header_major,
		.version = version,
		.code_size = sizeof(image.code),
		.code_offset = header_size,
		.feature_version = feature_version,
	};

	return (struct firmware){ name, image };
}

void firmware_build(const struct board *board,
		    struct firmware files[FIRMWARE_FILES])
{
	files[0] = file("gc_9_4_3_rlc.bin", 2, 1, 1);
	files[1] = file("gc_9_4_3_mec.bin", 1, board->firmware,
			MEC_FEATURE_VERSION);
	files[2] = file("sdma_4_4_2.bin", 1, board->sdma_firmware,
			SDMA_FEATURE_VERSION);
}
