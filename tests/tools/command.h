/* Running the kfdrt command as a user would, from a shell. */
#ifndef KFDRT_TESTS_TOOLS_COMMAND_H
#define KFDRT_TESTS_TOOLS_COMMAND_H

#include "common/text.h"
#include "harness/harness.h"

/*
 * A script runs in an empty folder, after prelude.sh, with the built kfdrt
 * first on the path. The fields after @status may be NULL.
 */
struct example {
	const char *script;
	int status;
	/* A jq filter that must be true of its output, which is one document.
	 * It may use checks.jq, and writes its strings in single quotes. */
	const char *json;
	/* Phrases, between bars, that its output or its errors must hold. Any
	 * run of white space counts as one space. */
	const char *says;
};

void check_example(const struct example *example);

/* Define NAME, a loop test that checks each of the array NAMEs. */
#define EXAMPLE_TEST(name)                   \
	START_TEST(name)                     \
	{                                    \
		check_example(&name##s[_i]); \
	}                                    \
	END_TEST

#define ADD_EXAMPLES(tcase, name) \
	tcase_add_loop_test(tcase, name, 0, COUNT_OF(name##s))

TCase *add_tcase(Suite *suite, const char *name);

void add_bench_tests(Suite *suite);
void add_bench_part_tests(Suite *suite);
void add_common_tests(Suite *suite);
void add_decode_tests(Suite *suite);
void add_doctor_tests(Suite *suite);
void add_explain_tests(Suite *suite);
void add_health_tests(Suite *suite);
void add_info_tests(Suite *suite);
void add_report_tests(Suite *suite);
void add_selftest_tests(Suite *suite);

#endif
