/* Runs the interpreter alone, on this process's own addresses. */
#ifndef KFDRT_TESTS_ISA_RIG_H
#define KFDRT_TESTS_ISA_RIG_H

#include "harness/harness.h"
#include "sim/isa/isa.h"

#define RIG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Addresses below this are unmapped. */
#define RIG_FIRST_ADDRESS 0x10000
#define RIG_XCC 5

struct rig {
	struct isa_dispatch dispatch;
	struct isa_code *code;
	struct isa_group *group;
	struct isa_stop stop;
	/* Offer no spans, so that every access is a call. */
	bool slow;
	uint64_t instructions, reads, writes;
	unsigned last_access, last_cache_op;
	/* As much of a dispatch packet as compiled code reads. */
	struct {
		uint16_t header, setup, group_size[3], reserved;
		uint32_t grid[3];
	} packet;
	uint8_t *file, *image;
};

/** A strict rig. @object names a code object beside the suites, or is NULL. */
struct rig *rig_create(const char *object);
void rig_destroy(struct rig *rig);

/** Make the object's kernel @name the one to run. */
void rig_select(struct rig *rig, const char *name);

/** Prepare a dispatch along x. Return: what isa_dispatch_prepare() does. */
enum isa_status rig_prepare(struct rig *rig, const void *kernargs,
			    uint32_t grid, uint32_t group_size);

/** Run every workgroup of the prepared dispatch, until one stops. */
enum isa_status rig_run(struct rig *rig);

/** Prepare and run, and fail the test unless all goes well. */
void rig_launch(struct rig *rig, const void *kernargs, uint32_t grid,
		uint32_t group_size);

/* Each test's kernels are built at these optimisation levels. */
#define RIG_LEVELS 3
struct rig *rig_create_level(const char *stem, int level);

TCase *decode_tests(void);
TCase *rule_tests(void);
TCase *function_tests(void);
TCase *group_tests(void);
TCase *instruction_tests(void);
TCase *matrix_tests(void);
TCase *small_float_tests(void);

#endif
