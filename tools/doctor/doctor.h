/*
 * The doctor's checks. They read the system through libc and not through the
 * library, so that they still have something to say where the library refuses.
 */
#ifndef KFDRT_TOOLS_DOCTOR_H
#define KFDRT_TOOLS_DOCTOR_H

#include "common/files.h"
#include "common/json.h"
#include "health/health.h"

#define MAX_NODES 256

#define READ_DMESG "Read `sudo dmesg | grep -E 'amdgpu|kfd'`."

enum level {
	LEVEL_OK,
	LEVEL_NOTE,
	LEVEL_WARNING, /* it works, but worse than it could */
	LEVEL_ERROR, /* nothing will run */
	LEVELS
};

struct doctor {
	const char *root; /* before every path; "" for this machine */
	const char *program; /* to examine instead of the machine, or NULL */
	struct json *json; /* NULL for text */
	unsigned int counts[LEVELS];

	/* What earlier checks have learnt. */
	bool mi300a;
	bool xnack;
	unsigned int usable_gpus;
	unsigned int
		closed_render_minor; /* of a node that does not open, or 0 */
	unsigned int gfx942_nodes[MAX_NODES], gfx942_count;
	struct health health;
};

/* ---- command.c ---- */

/* @advice says what to do, and is NULL only with LEVEL_OK. */
void finding(struct doctor *doctor, const char *check, enum level level,
	     const char *advice, const char *format, ...)
	__attribute__((format(printf, 5, 6)));

/* ---- The checks, in the order in which they run ---- */

void check_driver(struct doctor *doctor);
void check_kfd(struct doctor *doctor);
void check_gpus(struct doctor *doctor);
void check_xnack(struct doctor *doctor);
void check_health(struct doctor *doctor);
void check_environment(struct doctor *doctor);
void check_memory(struct doctor *doctor);
void check_host(struct doctor *doctor);

/* check_environment() calls this one while it has a GPU open. */
void check_xnack_granted(struct doctor *doctor);

/* This one runs in place of the others. */
void check_program(struct doctor *doctor);

/* ---- nodes.c ---- */

/* Report why a device node cannot be opened, given the @error of open(). */
void report_node(struct doctor *doctor, const char *check, enum level level,
		 const char *path, int error);

#endif
