/* Running a function in a process of its own, which may crash or hang. */
#ifndef KFDRT_TOOLS_CHILD_H
#define KFDRT_TOOLS_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of each captured stream, no more than this is kept. */
#define CHILD_MAX_OUTPUT ((size_t)64 << 20)

struct child {
	/* The caller sets these and zeroes the rest. */
	int (*run)(void *context); /* returns the exit status */
	void *context;
	double timeout; /* seconds */
	bool capture;

	int status; /* -1 unless it exited */
	bool timed_out;
	char fate[96]; /* how it ended, to follow the word "it" */
	double seconds;
	char *output, *errors; /* if captured; the caller frees them */
};

/* Run the child and wait. This returns even if a timed-out child cannot die. */
void child_run(struct child *child);

/* Zeroed memory that children share with their parent, until it exits. */
void *child_shared(size_t size);

/* Both read CLOCK_MONOTONIC. */
uint64_t clock_ns(void);
double clock_seconds(void);

#endif
