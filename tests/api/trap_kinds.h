/* What the kernel "trap" is asked to do. */
#ifndef KFDRT_TESTS_API_TRAP_KINDS_H
#define KFDRT_TESTS_API_TRAP_KINDS_H

enum trap_kind {
	TRAP_NONE,
	TRAP_DEBUG,
	TRAP_MASKED_MATH,
	TRAP_ABORT,
	TRAP_OTHER,
	TRAP_ENABLED_MATH,
	TRAP_ILLEGAL,
	/* These are raised some instructions late. */
	TRAP_APERTURE,
	TRAP_PAGE_FAULT,
};

#define TRAP_PASSED 7

#endif
