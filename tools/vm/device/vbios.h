/* The smallest video BIOS that amdgpu accepts. */
#ifndef KFDRT_VM_VBIOS_H
#define KFDRT_VM_VBIOS_H

#include <stdint.h>

/** Write it at the start of @vram, where the driver looks. */
void vbios_write(uint8_t *vram);

#endif
