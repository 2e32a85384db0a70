/* What the self-test's kernels and the rungs that check them agree on. */
#ifndef KFDRT_TOOLS_SELFTEST_KERNELS_H
#define KFDRT_TOOLS_SELFTEST_KERNELS_H

#define KERNEL_LANES 64

#define LOCATE_MARK 0x100
#define LOCATE_XCC_MASK 0xf

#define ROTATE_GROUPS 16
#define ROTATE_WORDS (ROTATE_GROUPS * KERNEL_LANES)

/* Odd, so that the lanes meet every alignment and cross lines and pages. */
#define UNALIGNED_SRC_STEP 19
#define UNALIGNED_DST_STEP 17

#define SPILL_WORDS 32

#endif
