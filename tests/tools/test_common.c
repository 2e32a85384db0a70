/* What the subcommands share: JSON, tables, options and child processes. */
#include "tools/command.h"

#include "common/child.h"
#include "common/cli.h"
#include "common/json.h"
#include "common/table.h"
#include "common/text.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char printed[1024];

static FILE *start_printing(void)
{
	return fmemopen(printed, sizeof(printed), "w");
}

static const struct {
	const char *text, *quoted;
} strings[] = {
	{ "a\"b\\c\n\t\x1b", "\"a\\\"b\\\\c\\n\\u0009\\u001b\"" },
	{ "</script>&", "\"\\u003c/script\\u003e\\u0026\"" },
	{ "\xc3\xa9\xf0\x9f\x99\x82", "\"\xc3\xa9\xf0\x9f\x99\x82\"" },
	{ "\xff", "\"\\ufffd\"" },
	{ "\xe2\x82", "\"\\ufffd\\ufffd\"" }, /* cut short */
	{ "\xc0\xaf", "\"\\ufffd\\ufffd\"" }, /* overlong */
	{ "\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"" }, /* a surrogate */
	{ NULL, "null" },
};

START_TEST(any_bytes_stay_a_json_string)
{
	struct json json = { .out = start_printing() };

	json_string(&json, NULL, strings[_i].text);
	fclose(json.out);
	ck_assert_str_eq(printed, strings[_i].quoted);
}
END_TEST

START_TEST(json_nests)
{
	struct json json = { .out = start_printing() };

	json_object(&json, NULL);
	json_array(&json, "none");
	json_end(&json);
	json_array(&json, "some");
	json_double(&json, NULL, NAN);
	json_hex(&json, NULL, UINT64_MAX);
	json_end(&json);
	json_end(&json);
	fclose(json.out);
	ck_assert_str_eq(printed,
			 "{\n  \"none\": [],\n  \"some\": [\n    null,\n"
			 "    \"0xffffffffffffffff\"\n  ]\n}\n");
}
END_TEST

START_TEST(tables_align_and_quote)
{
	static const char *const headings[] = { "name", ">n" };
	struct table table = { .headings = headings, .columns = 2 };
	FILE *out = start_printing();

	table_cell(&table, "=A1,\"\x1b");
	table_cell(&table, "%d", -100);
	table_print(&table, out);
	table_print_csv(&table, out);
	fclose(out);
	table_free(&table);
	ck_assert_str_eq(printed, "name       n\n=A1,\"?  -100\n"
				  "name,n\n\"'=A1,\"\"?\",-100\n");
}
END_TEST

START_TEST(numbers_take_units)
{
	static const char *const wrong[] = {
		"", "-1", "1.5", "4KB", "16777216T", "99999999999999999999"
	};
	uint64_t value;

	ck_assert(cli_number("4 KiB", &value) && value == 4096);
	ck_assert(cli_number("0x10", &value) && value == 16);
	ck_assert(cli_number("010", &value) && value == 10);
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		ck_assert_msg(!cli_number(wrong[i], &value), "%s", wrong[i]);
	ck_assert(!strcmp(text_bytes(3 << 29).text, "1.5 GiB"));
	ck_assert(!strcmp(text_duration(999600).text, "1.00 ms"));
}
END_TEST

static int speak_and_raise(void *number)
{
	puts("out");
	fflush(stdout);
	fputs("errors", stderr);
	raise(*(int *)number);
	return 3;
}

static const struct {
	int signal, status;
	double timeout;
	const char *fate;
} fates[] = {
	{ SIGCONT, 3, 100, "exited with status 3" },
	{ SIGKILL, -1, 100, "died of signal 9 (Killed)" },
	{ SIGSTOP, -1, 0.5, "was still running after 0.5 s" },
};

START_TEST(a_child_may_crash_or_hang)
{
	int number = fates[_i].signal;
	struct child child = { .run = speak_and_raise,
			       .context = &number,
			       .timeout = fates[_i].timeout,
			       .capture = true };

	child_run(&child);
	ck_assert_str_eq(child.fate, fates[_i].fate);
	ck_assert_int_eq(child.status, fates[_i].status);
	ck_assert_str_eq(child.output, "out\n");
	ck_assert_str_eq(child.errors, "errors");
	free(child.output);
	free(child.errors);
}
END_TEST

static const struct example usages[] = {
	{ "kfdrt", 2, .says = "usage: kfdrt COMMAND|selftest" },
	{ "kfdrt slftest", 2, .says = "no command \"slftest\"" },
	{ "kfdrt --version", 0, .says = "kfdrt 0." },
	{ "for c in info doctor selftest decode report; do "
	  "kfdrt $c --help | grep -q -e --json || exit 1; done",
	  .status = 0 },
	{ "kfdrt info --jsno", 2,
	  .says = "no option --jsno|kfdrt info --help" },
	{ "kfdrt info --json=yes", 2, .says = "--json takes no value" },
	{ "kfdrt info extra", 2, .says = "\"extra\" was not expected" },
	{ "kfdrt doctor --root", 2, .says = "--root needs a value" },
	{ "kfdrt decode", 2, .says = "usage: kfdrt decode" },
	{ "kfdrt selftest --blocks 0", 2, .says = "from 1 to 1048576" },
	{ "kfdrt --help >/dev/full", 1, .says = "cannot write" },
};

EXAMPLE_TEST(usage)

void add_common_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "common");

	tcase_add_loop_test(tcase, any_bytes_stay_a_json_string, 0,
			    COUNT_OF(strings));
	tcase_add_test(tcase, json_nests);
	tcase_add_test(tcase, tables_align_and_quote);
	tcase_add_test(tcase, numbers_take_units);
	tcase_add_loop_test(tcase, a_child_may_crash_or_hang, 0,
			    COUNT_OF(fates));
	ADD_EXAMPLES(tcase, usage);
}
