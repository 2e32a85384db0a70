/* What depends on a GPU's architecture, and is not in KFD's topology. */
#ifndef KFDRT_KFD_ARCH_H
#define KFDRT_KFD_ARCH_H

#include "base/util.h"

struct kfdrt_arch {
	const char *name;
	uint32_t gfx_target_version;

	/* EF_AMDGPU_MACH of its own code objects, and of its family's. */
	uint8_t elf_mach, elf_generic_mach;

	/* The rate of timestamps, for a driver that does not give it. */
	uint32_t counter_khz;

	/* The bytes of a compute unit's registers that a context save holds. */
	uint32_t saved_register_bytes;
};

static const struct kfdrt_arch kfdrt_archs[] = {
	{
		.name = "gfx942",
		.gfx_target_version = 90402,
		.elf_mach = 0x4c,
		.elf_generic_mach = 0x5f,
		.counter_khz = 100000,
		/* Vector, scalar and hardware registers. */
		.saved_register_bytes = 0x80000 + 0x4000 + 0x1000,
	},
};

/* Return: the row, or NULL. A node that passed kfdrt_node_check() has one. */
static inline const struct kfdrt_arch *
kfdrt_arch_of(uint32_t gfx_target_version)
{
	for (size_t i = 0; i < ARRAY_SIZE(kfdrt_archs); i++)
		if (kfdrt_archs[i].gfx_target_version == gfx_target_version)
			return &kfdrt_archs[i];
	return NULL;
}

#endif
