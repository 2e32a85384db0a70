/*
 * Every setting of the library, from the environment or kfdrt_set_option().
 * options.c holds the one table of names, defaults and safe-mode values.
 */
#ifndef KFDRT_BASE_OPTIONS_H
#define KFDRT_BASE_OPTIONS_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum kfdrt_option {
	OPTION_SAFE,
	OPTION_ENGINE,
	OPTION_WAIT,
	OPTION_PENDING_CAP,
	OPTION_MEMORY_LIMIT,
	OPTION_GUARD,
	OPTION_WATCHDOG_MS,
	OPTION_AQL_QUEUES,
	OPTION_SDMA_QUEUES,
	OPTION_SDMA_EXCLUDE,
	OPTION_XNACK,
	OPTION_STACK_BYTES,
	OPTION_SCRATCH_BYTES,
	OPTION_HEAP_BYTES,
	OPTION_RESIDENT_IDLE_US,
	OPTION_RESIDENT_MAX_BYTES,
	OPTION_EARLY_RETURN,
	OPTION_SIGNAL_SPAN,
	OPTION_SYSTEM_FENCES,
	OPTION_HOST_KERNARGS,
	OPTION_HOST_WAITS,
	OPTION_POLLING,
	OPTION_ONE_ENGINE,
	OPTION_LINEAR_SDMA,
	OPTION_NO_CPU_ACCESS,
	OPTION_STAGE_PAGEABLE,
	OPTION_NO_TRAP_HANDLER,
	OPTION_NO_RESIDENT,
	OPTION_LOG,
	OPTION_TRACE,
	OPTION_DUMP,
	OPTION_PROFILE,
	OPTION_COUNT,
};

/* Values of the options that are a choice of words. */
enum {
	FORCE_NONE,
	FORCE_SHADER,
	FORCE_SDMA,
	FORCE_CPU
};
enum {
	WAIT_AUTO,
	WAIT_SPIN,
	WAIT_SLEEP
};
enum {
	XNACK_KEEP,
	XNACK_OFF,
	XNACK_ON
};

extern __attribute__((visibility(
	"hidden"))) _Atomic uint64_t kfdrt_option_values[OPTION_COUNT];

/* Return: the option's current value. For a path, that is whether one is
 * set. */
static inline uint64_t kfdrt_option(enum kfdrt_option option)
{
	return atomic_load_explicit(&kfdrt_option_values[option],
				    memory_order_relaxed);
}

/* Copy out a path option, with %p replaced by the process id. Return: whether
 * the option is set. */
bool kfdrt_option_path(enum kfdrt_option option, char path[PATH_MAX]);

/* Read the options from the environment. After one success this does nothing,
 * and it fails for as long as a variable is invalid. */
int kfdrt_options_load(void);

int kfdrt_options_set(const char *name, const char *value);
int kfdrt_options_get(const char *name, char *value, size_t size);
void kfdrt_options_describe(enum kfdrt_option option, const char **name,
			    const char **help, const char **safe_value);

#endif
