/* What every suite shares: running on a board or the simulator, and seeds. */
#ifndef KFDRT_TESTS_HARNESS_H
#define KFDRT_TESTS_HARNESS_H

#include <check.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define HARNESS_ALL_GPUS (-1)
#define HARNESS_EXIT_SKIP 77

/** Run @suite in this process's environment. Return: an exit status. */
int harness_run(Suite *suite);

/**
 * Run the suite that @make builds: once on this machine's GPU if it has one,
 * and otherwise once under `kfdrt sim` for each string of options in the
 * NULL-terminated @machines. The variable TEST_MACHINE replaces that list,
 * and TEST_MAX_MACHINES shortens it.
 *
 * Return: an exit status, 77 if no test could run on this machine.
 */
int harness_main(char **argv, Suite *(*make)(void),
		 const char *const *machines);

/** Whether the simulator is loaded. Add tests that need it only if so. */
bool harness_simulated(void);

/**
 * End the running test, print why, and count it as skipped. Call it from the
 * test's own process. The fixture's teardown does not run.
 */
_Noreturn void harness_skip(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/** Linux's letter for a thread's state, such as 'S', or 0 if it has ended. */
char harness_thread_state(pid_t id);

/** Whether KFD has a second GPU. This does not open /dev/kfd. */
bool harness_has_peers(void);

/** Whether KFD has shared virtual memory. This does not open /dev/kfd. */
bool harness_has_svm(void);

/** Skip the running test unless it has. */
void harness_need_svm(void);

/** A total that `kfdrt sim --stats` would report, as it stands now. */
uint64_t harness_stat(const char *name, int gpu);

/** Arm a fault, spelled as for `kfdrt sim --inject`. */
void harness_inject(const char *fault);

/** The next number of the sequence that *@state seeds (SplitMix64). */
uint64_t harness_random(uint64_t *state);

/** Fill @size bytes with the sequence that @seed starts. */
void harness_fill(void *buffer, size_t size, uint64_t seed);

#endif
