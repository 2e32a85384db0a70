/*
 * The built-in shaders ("blits"), and the dispatches that need no table; see
 * kernels/copy.h for a copy and kernels/table.h for batches. All of it is pure:
 * addresses are the GPU's and are taken as valid.
 *
 * Every blit is a one-dimensional dispatch with no LDS, scratch, hidden
 * argument or kernarg preload. None makes its own data visible: the packet's
 * fence scopes must do so. A source must not overlap a destination.
 */
#ifndef KFDRT_KERNELS_BUILTIN_H
#define KFDRT_KERNELS_BUILTIN_H

#include <stddef.h>
#include <stdint.h>

#include "kernels/abi.h"

enum kfdrt_blit_kernel {
	KFDRT_BLIT_BYTES, /* one copy of a byte per lane */
	KFDRT_BLIT_COPY,
	KFDRT_BLIT_BATCH,
	KFDRT_BLIT_MIXED, /* a batch with swaps or indirect operands */
	KFDRT_BLIT_BOXES,
	KFDRT_BLIT_BLOCKS,
	KFDRT_BLIT_FILL,
	KFDRT_BLIT_WRITE,
	KFDRT_BLIT_WAIT,
	KFDRT_BLIT_RESIDENT, /* see kernels/resident.h */
	KFDRT_BLIT_KERNELS
};

#define KFDRT_BLIT_IMAGE_ALIGN 4096
#define KFDRT_BLIT_ARGS_ALIGN 16

/** Bytes of executable memory that the blits need. */
size_t kfdrt_blit_image_size(void);

/**
 * Write the blits' image, which runs at any aligned address and in either
 * XNACK mode, to @image without reading it. @descriptors receives each
 * kernel's descriptor as an offset into it.
 */
void kfdrt_blit_write_image(void *image,
			    uint32_t descriptors[KFDRT_BLIT_KERNELS]);

/** The trap handler's entry, as an offset into the image. */
uint32_t kfdrt_blit_trap_handler(void);

/** The kernel's symbol, for logs. */
const char *kfdrt_blit_name(enum kfdrt_blit_kernel kernel);

/** The code object that the image comes from. */
const void *kfdrt_blit_code_object(size_t *size);

/** One dispatch. It may be copied, and run any number of times. */
struct kfdrt_blit {
	enum kfdrt_blit_kernel kernel;
	uint32_t grid; /* work-items: a multiple of @workgroup, below 2^31 */
	uint16_t workgroup;
	uint16_t args_size; /* the kernargs are this much of @args */
	union {
		struct kfdrt_blit_bytes_args bytes;
		struct kfdrt_blit_copy_args copy;
		struct kfdrt_blit_table_args table;
		struct kfdrt_blit_batch_args batch;
		struct kfdrt_blit_blocks_args blocks;
		struct kfdrt_blit_fill_args fill;
		struct kfdrt_blit_write_args write;
		struct kfdrt_blit_wait_args wait;
	} args;
};

/**
 * A pitched box. No extent is 0. The pitch of a dimension whose extent is 1 may
 * have any value.
 */
struct kfdrt_blit_box {
	uint64_t dst, dst_pitch, dst_slice; /* bytes between rows, slices */
	uint64_t src, src_pitch, src_slice;
	uint64_t width, height, depth; /* bytes, rows, slices */
};

/**
 * Fill @size > 0 bytes with the low @pattern_size (1, 2, 4 or 8) bytes of
 * @pattern, starting at @dst whatever its alignment.
 */
void kfdrt_blit_fill(struct kfdrt_blit *blit, uint64_t dst, uint64_t size,
		     uint64_t pattern, unsigned int pattern_size);

/** Fill each row of @box's destination likewise. Its source is ignored. */
void kfdrt_blit_fill_box(struct kfdrt_blit *blit,
			 const struct kfdrt_blit_box *box, uint64_t pattern,
			 unsigned int pattern_size);

/** Store an aligned word of @size 4 or 8, whole and at system scope. */
void kfdrt_blit_write(struct kfdrt_blit *blit, uint64_t address, uint64_t value,
		      unsigned int size);

/**
 * Poll an aligned word of @size 4 or 8 at system scope until @condition holds,
 * or until the 32-bit word at @cancel (0 for none) is not zero.
 */
void kfdrt_blit_wait(struct kfdrt_blit *blit, uint64_t address,
		     unsigned int size, enum kfdrt_blit_condition condition,
		     uint64_t value, uint64_t mask, uint64_t cancel);

#endif
