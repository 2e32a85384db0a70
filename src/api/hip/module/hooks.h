/* The calls that clang puts into a program's constructors and destructors. */
#ifndef KFDRT_HIP_HOOKS_H
#define KFDRT_HIP_HOOKS_H

#include <stddef.h>
#include <stdint.h>

#define HIP_FAT_MAGIC 0x48495046 /* "HIPF" */
#define HIP_FAT_VERSION 1

struct hip_fat_wrapper {
	uint32_t magic, version;
	const void *image;
	const void *unused;
};

/* One translation unit's device code. */
struct hip_binary;

#pragma GCC visibility push(default)

struct hip_binary *
__hipRegisterFatBinary(const struct hip_fat_wrapper *wrapper);
void __hipUnregisterFatBinary(struct hip_binary *binary);

/* The compiler passes further arguments, which mean nothing on this GPU. */
void __hipRegisterFunction(struct hip_binary *binary, const void *stub,
			   const char *host_name, const char *name);
void __hipRegisterVar(struct hip_binary *binary, const void *shadow,
		      const char *host_name, const char *name);

/* Host code reaches a managed variable through *@slot, and kernels through a
 * pointer that is called @name. */
void __hipRegisterManagedVar(struct hip_binary *binary, void **slot,
			     const void *initial, const char *name, size_t size,
			     unsigned int alignment);

/*
 * gfx942 has no texture hardware, so these register nothing, and no call
 * accepts the host variable.
 */
void __hipRegisterSurface(void);
void __hipRegisterTexture(void);

#pragma GCC visibility pop

#endif
