/*
 * Runs compiled shaders on the simulator's interpreter alone, with no driver,
 * so that a test sees every access and can pick workgroups out of a huge grid.
 */
#ifndef KFDRT_TESTS_KERNELS_RIG_H
#define KFDRT_TESTS_KERNELS_RIG_H

#include "kernels/builtin.h"
#include "sim/isa/isa.h"

/* Where the GPU finds things. Addresses from RIG_DATA on go to the hooks. */
#define RIG_IMAGE 0x7100000000ull
#define RIG_KERNARGS 0x7200000000ull
#define RIG_TABLE 0x72fffff000ull /* so that tables straddle 4 GiB */
#define RIG_DATA 0x100000000000ull

struct rig_range {
	void *bytes;
	size_t size;
};

struct rig {
	/* The caller sets these. A hook returns non-zero for a fault. */
	int (*read)(void *context, uint64_t address, void *data, size_t size);
	int (*write)(void *context, uint64_t address, const void *data,
		     size_t size);
	void *context;
	struct rig_range table;

	struct isa_dispatch dispatch;
	uint64_t instructions, vector_table_reads;

	struct rig_range image, kernargs;
	uint32_t descriptors[KFDRT_BLIT_KERNELS];
	struct isa_code *code;
	struct isa_group *group;
};

/* All of these print the cause and exit if anything goes wrong. */

/** Make a rig that holds the built-in shaders. */
struct rig *rig_create(void);
void rig_destroy(struct rig *rig);

/** Set up a dispatch. For rig_prepare_kernel(), fill in its sizes first. */
void rig_prepare(struct rig *rig, const struct kfdrt_blit *blit);
void rig_prepare_kernel(struct rig *rig, uint64_t descriptor,
			struct rig_range kernargs);

/** Start workgroup @x, or go on with it. Return: false if it went to sleep. */
bool rig_start(struct rig *rig, uint32_t x);
bool rig_resume(struct rig *rig);

/** Run all of @blit. */
void rig_run(struct rig *rig, const struct kfdrt_blit *blit);

void *rig_allocate(size_t size);

#endif
