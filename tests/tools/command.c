#include "tools/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* Check's messages have a limit. */
#define QUOTED_BYTES 2500

/* The texts travel in the environment, so that they need no quoting. */
static const char runner[] =
	"folder=$(mktemp -d) || exit 99\n"
	"trap 'rm -rf \"$folder\"' EXIT\n"
	"chmod 755 \"$folder\"; mkdir \"$folder/work\"; cd \"$folder/work\"\n"
	"export TMPDIR=$PWD PATH='" TOP_BUILDDIR "':$PATH\n"
	"export HERE='" TOP_SRCDIR "/tests/tools'\n"
	"(. \"$HERE/prelude.sh\"; eval \"$SCRIPT\") >../output 2>../errors\n"
	"status=$?\n"
	"filter=$(printf %s \"$FILTER\" | tr \\' '\"')\n"
	"if [ -n \"$filter\" ] && ! jq -L \"$HERE\" -es \\\n"
	"	\"include \\\"checks\\\"; length == 1 and (.[0] | $filter)\" \\\n"
	"	../output >../verdict 2>&1; then status=98; cat ../verdict; fi\n"
	"cat ../errors ../output | tr -s ' \\t\\n' ' '\n"
	"exit $status\n";

#define FILTER_IS_FALSE 98

static void check_phrases(const struct example *example, const char *text)
{
	for (const char *rest = example->says; rest && *rest;) {
		size_t length = strcspn(rest, "|");

		ck_assert_msg(memmem(text, strlen(text), rest, length),
			      "%s\ndoes not say \"%.*s\":\n%.*s",
			      example->script, (int)length, rest, QUOTED_BYTES,
			      text);
		rest += length + (rest[length] == '|');
	}
}

void check_example(const struct example *example)
{
	static char text[1 << 20];
	FILE *output;
	int status;

	setenv("SCRIPT", example->script, 1);
	setenv("FILTER", example->json ? example->json : "", 1);
	output = popen(runner, "r");
	ck_assert_ptr_nonnull(output);
	text[fread(text, 1, sizeof(text) - 1, output)] = '\0';
	status = pclose(output);
	ck_assert(WIFEXITED(status));
	ck_assert_msg(WEXITSTATUS(status) != FILTER_IS_FALSE,
		      "%s\ndoes not satisfy %s:\n%.*s", example->script,
		      example->json, QUOTED_BYTES, text);
	ck_assert_msg(WEXITSTATUS(status) == example->status,
		      "%s\nexits with %d, not %d:\n%.*s", example->script,
		      WEXITSTATUS(status), example->status, QUOTED_BYTES, text);
	check_phrases(example, text);
}

TCase *add_tcase(Suite *suite, const char *name)
{
	TCase *tcase = tcase_create(name);

	tcase_set_timeout(tcase, 300);
	suite_add_tcase(suite, tcase);
	return tcase;
}

/* Examples that need a GPU start the simulator themselves. */
int main(void)
{
	Suite *suite = suite_create("tools");

	add_common_tests(suite);
	add_info_tests(suite);
	add_doctor_tests(suite);
	add_health_tests(suite);
	add_decode_tests(suite);
	add_selftest_tests(suite);
	add_bench_part_tests(suite);
	add_bench_tests(suite);
	add_explain_tests(suite);
	add_report_tests(suite);
	return harness_run(suite);
}
