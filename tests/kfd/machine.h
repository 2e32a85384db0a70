/* For suites whose tests differ from one simulated machine to the next. */
#ifndef KFDRT_TESTS_KFD_MACHINE_H
#define KFDRT_TESTS_KFD_MACHINE_H

#include "base/error.h"
#include "base/util.h"
#include "harness/harness.h"

#define ck_ok(call) ck_assert_msg(!(call), "%s", kfdrt_error_text())
#define ck_cause(words)                                                      \
	ck_assert_msg(strstr(kfdrt_error_text(), words), "no \"%s\" in: %s", \
		      words, kfdrt_error_text())

static inline uint64_t counter(const char *name)
{
	return harness_stat(name, HARNESS_ALL_GPUS);
}

/* As harness_main(), but each run knows its machine. */
int machine_main(char **argv, Suite *(*make)(void),
		 const char *const *machines);

/* Whether this is the simulator, with options that hold @words. */
bool machine_is(const char *words);

#endif
