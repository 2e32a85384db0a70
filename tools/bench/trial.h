/*
 * A trial is one measurement in a process of its own: a process can hold only
 * one runtime, and a runtime that crashes or hangs spoils nothing else.
 */
#ifndef KFDRT_TOOLS_BENCH_TRIAL_H
#define KFDRT_TOOLS_BENCH_TRIAL_H

#include "bench/bench.h"

/*
 * Call @run in a child process. It must put its results in memory from
 * child_shared().
 *
 * Return: false if it failed, and true if it finished or was skipped. @cause
 * says why it failed or was skipped, and is otherwise empty.
 */
bool trial_run(const struct settings *settings, void (*run)(void *context),
	       void *context, char cause[CAUSE_SIZE]);

/* End the calling trial as a failure, with this message as its cause. */
_Noreturn void trial_fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* End the calling trial because the machine lacks what it needs. That is not a
 * failure. */
_Noreturn void trial_skip(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* Say on stderr which trial is next, once the benchmark has run for a while. */
void trial_progress(size_t done, size_t total, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void trial_progress_end(void);

#endif
