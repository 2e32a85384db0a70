/*
 * Users' code objects (versions 4 to 6, for gfx942 or gfx9-4-generic): parsing,
 * the relocated image, and kernargs. The input is not trusted. A parsed object
 * never changes, so any number of threads may use it.
 */
#ifndef KFDRT_KERNELS_CODE_OBJECT_H
#define KFDRT_KERNELS_CODE_OBJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Past these, parsing fails with -E2BIG. */
#define KFDRT_CO_MAX_FILE (2ull << 30)
#define KFDRT_CO_MAX_IMAGE (16ull << 30)
#define KFDRT_CO_MAX_ALIGN (2u << 20)
#define KFDRT_CO_MAX_KERNELS (1u << 20)
#define KFDRT_CO_MAX_KERNARG (1u << 20)

/* The limit on a decompressed bundle, and on an image of unknown size. */
#define KFDRT_CO_MAX_INPUT (4ull << 30)

/* With this size, the sizes in the image's own headers are believed. */
#define KFDRT_CO_UNKNOWN_SIZE SIZE_MAX

struct kfdrt_co;

/* The modes of the process and GPU that will run the object. */
struct kfdrt_co_target {
	bool xnack;
	bool sramecc;
};

/* What a kernel's hidden arguments ask the host for. */
#define KFDRT_CO_NEEDS_HOSTCALL 1u /* printf, a failed assert, malloc */
#define KFDRT_CO_NEEDS_PRINTF 2u /* buffered printf */
#define KFDRT_CO_NEEDS_HEAP 4u /* malloc, new */

struct kfdrt_co_arg {
	uint32_t offset;
	uint32_t size;
	uint32_t kind; /* private to this folder */
};

struct kfdrt_co_kernel {
	const char *name;
	uint64_t descriptor; /* offset in the image */
	uint32_t kernarg_size; /* hidden arguments included; may be 0 */
	uint32_t kernarg_align; /* a power of two, at least 16 */
	uint32_t explicit_size; /* where the last explicit argument ends */
	uint32_t lds_size; /* static; the packet takes this plus the dynamic */
	uint32_t private_size; /* scratch bytes per lane */
	bool dynamic_stack; /* it needs more than that, by an unknown amount */
	bool uniform_workgroups; /* the grid must be whole workgroups */
	uint32_t max_workgroup; /* work-items */
	uint32_t required_workgroup[3]; /* zeros if any will do */
	uint32_t vgprs, sgprs;
	uint32_t needs; /* KFDRT_CO_NEEDS_* */
	uint32_t arg_count; /* explicit ones, which come first in @args */
	uint32_t hidden_count;
	/* How many of those, from the first, describe the grid in the layout of
	 * version 5: all of them, or none. */
	uint32_t grid_arg_count;
	const struct kfdrt_co_arg *args;
};

struct kfdrt_co_variable {
	const char *name;
	uint64_t offset; /* in the image */
	uint64_t size;
};

/**
 * Parse the code object at @image, or the one for @target if @image is an
 * offload bundle. The code object is copied.
 *
 * Return: 0, or -errno with the cause in @why. -ENOEXEC: malformed. -ENOTSUP:
 * for another GPU, mode or version, or in need of linking. -ENODATA: the bundle
 * has no entry for @target. -ELIBACC, -ELIBBAD: the library that decompresses
 * it is missing, or lacks a function. -E2BIG. -ENOMEM.
 */
int kfdrt_co_parse(const void *image, size_t size,
		   struct kfdrt_co_target target, struct kfdrt_co **object,
		   char *why, size_t why_size);

/** Free @object, if not NULL, with its kernels, variables and names. */
void kfdrt_co_free(struct kfdrt_co *object);

/** The image needs executable, writable memory of this size and alignment. */
size_t kfdrt_co_image_size(const struct kfdrt_co *object);
size_t kfdrt_co_image_align(const struct kfdrt_co *object);

/** Write all of @image, without reading it, for running at GPU @address. */
void kfdrt_co_write_image(const struct kfdrt_co *object, void *image,
			  uint64_t address);

/* Indices follow the order of names. Look-ups return NULL if there is none. */
size_t kfdrt_co_kernel_count(const struct kfdrt_co *object);
const struct kfdrt_co_kernel *kfdrt_co_kernel_at(const struct kfdrt_co *object,
						 size_t index);
const struct kfdrt_co_kernel *
kfdrt_co_find_kernel(const struct kfdrt_co *object, const char *name);

size_t kfdrt_co_variable_count(const struct kfdrt_co *object);
const struct kfdrt_co_variable *
kfdrt_co_variable_at(const struct kfdrt_co *object, size_t index);
const struct kfdrt_co_variable *
kfdrt_co_find_variable(const struct kfdrt_co *object, const char *name);

/** The format of a buffered printf that has this hash, or NULL. */
const char *kfdrt_co_find_format(const struct kfdrt_co *object, uint64_t hash);

/* What a launch tells its kernel. Unused dimensions are 1. */
struct kfdrt_co_launch {
	uint32_t groups[3]; /* whole workgroups */
	uint16_t group_size[3];
	uint16_t remainder[3]; /* work-items in a last, partial workgroup */
	uint16_t dimensions; /* as in the packet */
	uint32_t dynamic_lds;
	uint64_t lds_aperture, scratch_aperture; /* base addresses */
	uint64_t queue; /* address of the amd_queue_t */
	uint64_t hostcall, printf_buffer, heap, grid_sync; /* addresses, or 0 */

	/* One pointer per explicit argument or, if that is NULL, all packed. */
	void *const *args;
	const void *packed;
	size_t packed_size;
};

/**
 * Write @kernel's arguments, the hidden ones too, to the kernarg_size bytes at
 * @kernargs, without reading them.
 *
 * Return: 0, or -EINVAL if an argument's pointer is NULL or @packed_size is
 * less than explicit_size.
 */
int kfdrt_co_write_kernargs(const struct kfdrt_co_kernel *kernel,
			    const struct kfdrt_co_launch *launch,
			    void *kernargs);

#endif
