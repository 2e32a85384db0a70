/* The text of a tuning profile. */
#include "api/device/profile.h"
#include "base/error.h"
#include "base/util.h"
#include "harness/harness.h"
#include "plan/fuzz_profile.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "kfdrt-profile 1\n"
#define FIXTURE_SIZE 2048

static const struct kfdrt_profile version_1 = {
	/* Which the file does not set. */
	.sdma_min_bytes = { [LINK_TO_DEVICE] = 128 * KIB,
			    [LINK_TO_HOST] = 512 * KIB,
			    [LINK_LOCAL] = PROFILE_NEVER,
			    [LINK_PEER] = 2 * MIB,
			    [LINK_HOST] = 16 * MIB },
	.sdma_box_min_bytes = 3 * MIB,
	.sdma_engines = 4,
	.sdma_direction_engines = 4,
	.sdma_share_bytes = 8 * MIB,
	.cpu_max_bytes = 0,
	.caller_max_bytes = 64 * KIB,
	.cpu_threads = 3,
	.pin_min_bytes = GIB,
	.stage_bytes = MIB,
	.device_table_bytes = 2 * KIB,
};

static size_t read_fixture(char text[FIXTURE_SIZE])
{
	FILE *file = fopen(TOP_SRCDIR "/tests/plan/version-1.profile", "re");
	size_t size;

	ck_assert_ptr_nonnull(file);
	size = fread(text, 1, FIXTURE_SIZE, file);
	fclose(file);
	return size;
}

/* A way of saving or typing the same file. */
static const struct spelling {
	const char *start, *newline, *space, *equals;
	bool upper;
} spellings[] = {
	{ "", "\n", " ", "=", false },
	{ "", "\r\n", " ", "=", false },
	{ "", "\r", " ", "=", false },
	{ "\xef\xbb\xbf", "\r\n", " ", "=", false },
	{ "\n# Gr\xc3\xb6\xc3\x9f\xe9\n  ", " \t\n\n\t", " ", "=", false },
	{ "", "\n", " \t ", "=", false },
	{ "", "\n", " ", ":", false },
	{ "", "\n", " ", "", false },
	{ "", "\n", " ", "=", true },
};

START_TEST(version_1_reads_the_same_however_it_is_spelled)
{
	const struct spelling *spelling = &spellings[_i];
	struct kfdrt_profile profile;
	char fixture[FIXTURE_SIZE], *text;
	size_t length = read_fixture(fixture), size;
	FILE *out = open_memstream(&text, &size);

	fputs(spelling->start, out);
	/* Every second one loses its last line end. */
	for (size_t i = 0; i < length - _i % 2; i++) {
		if (fixture[i] == '\n')
			fputs(spelling->newline, out);
		else if (fixture[i] == ' ')
			fputs(spelling->space, out);
		else if (fixture[i] == '=')
			fputs(spelling->equals, out);
		else
			putc(spelling->upper ? toupper(fixture[i]) : fixture[i],
			     out);
	}
	fclose(out);
	memset(&profile, 0x55, sizeof(profile));
	profile.cpu_threads = version_1.cpu_threads;
	ck_assert_msg(!kfdrt_profile_parse(text, size, TEST_GPU, &profile),
		      "%s", kfdrt_error_text());
	ck_assert_mem_eq(&profile, &version_1, sizeof(profile));
	free(text);
}
END_TEST

START_TEST(what_is_not_set_stays)
{
	static const char text[] =
		HEADER "sdma_direction_engines=1\nsdma_engines=3";
	struct kfdrt_profile profile = version_1, wanted = version_1;

	wanted.sdma_engines = 3;
	wanted.sdma_direction_engines = 1;
	ck_assert(!kfdrt_profile_parse(text, strlen(text), TEST_GPU, &profile));
	ck_assert_mem_eq(&profile, &wanted, sizeof(profile));
}
END_TEST

static const struct mistake {
	const char *text, *message;
} mistakes[] = {
	{ "", "line 1: a profile starts with" },
	{ "# note\nsdma_engines = 2\n", "line 2: a profile starts with" },
	{ "kfdrt-profile 2\n", "line 1: the version is \"2\"" },
	{ HEADER "stage_bytes = 64\xc2\xa0KiB",
	  "line 2: column 17 has byte 0xc2; outside a comment" },
	{ HEADER "\x1b[0m",
	  "line 2: column 1 has byte 0x1b; outside a comment" },
	{ HEADER "sdma_engines = two", "write a whole number from 1 to 16" },
	{ HEADER "cpu_threads = 1.5", "write a whole number from 1 to 8" },
	{ HEADER "gpu = AMD Instinct MI300A", "line 2: it is for" },
	{ HEADER "sdma_engine = 2", "line 2: there is no setting" },
	{ HEADER "\r\n\r\rstage_bytes =\n", "line 5: stage_bytes is \"\"" },
	{ HEADER "stage_bytes = 1,048,576", "line 2: stage_bytes is \"1,048" },
	{ HEADER "stage_bytes = 1.5 MiB", "line 2: stage_bytes is \"1.5" },
	{ HEADER "stage_bytes = 64 KB", "line 2: stage_bytes is \"64 KB" },
	{ HEADER "stage_bytes = 64 000", "line 2: stage_bytes is \"64 000" },
	{ HEADER "pin_min_bytes = -1", "line 2: pin_min_bytes is \"-1" },
	{ HEADER "pin_min_bytes = 0x", "line 2: pin_min_bytes is \"0x" },
	{ HEADER "pin_min_bytes = 16777216T", "line 2: pin_min_bytes is" },
	{ HEADER "pin_min_bytes = 18446744073709551616", "line 2: pin_min" },
	{ HEADER "sdma_engines = 0", "line 2: sdma_engines is 0, but its min" },
	{ HEADER "stage_bytes = never", "line 2: stage_bytes is never, but" },
	{ HEADER "cpu_max_bytes 1\nCPU_MAX_BYTES 2",
	  "line 3: cpu_max_bytes is set on line 2 already" },
};

START_TEST(mistake_names_its_line_and_changes_nothing)
{
	const struct mistake *mistake = &mistakes[_i];
	struct kfdrt_profile profile = version_1;

	ck_assert_int_lt(kfdrt_profile_parse(mistake->text,
					     strlen(mistake->text), TEST_GPU,
					     &profile),
			 0);
	ck_assert_msg(strstr(kfdrt_error_text(), mistake->message), "%s",
		      kfdrt_error_text());
	ck_assert_mem_eq(&profile, &version_1, sizeof(profile));
}
END_TEST

/* Both byte orders, each with and without a byte-order mark. */
START_TEST(utf16_is_told_to_be_saved_as_utf8)
{
	static const char *const starts[] = { "\xff\xfek\0", "\xfe\xff\0k",
					      "k\0f\0", "\0#\0 " };
	struct kfdrt_profile profile = version_1;

	ck_assert_int_eq(kfdrt_profile_parse(starts[_i], 4, "", &profile),
			 -EINVAL);
	ck_assert_ptr_nonnull(
		strstr(kfdrt_error_text(), "UTF-16; save it as UTF-8"));
}
END_TEST

static int parse_setting(const char *name, const char *value)
{
	struct kfdrt_profile profile = version_1;
	char text[256];
	int length =
		snprintf(text, sizeof(text), HEADER "%s = %s", name, value);

	return kfdrt_profile_parse(text, length, "", &profile);
}

START_TEST(every_value_that_a_message_suggests_is_accepted)
{
	char text[FIXTURE_SIZE], *rest = text, *line;
	int settings = 0;

	kfdrt_profile_format(&version_1, TEST_GPU, text, sizeof(text));
	/* The first two lines are the header and the GPU's name. */
	strsep(&rest, "\n");
	strsep(&rest, "\n");
	for (; *(line = strsep(&rest, "\n")); settings++) {
		const char *name = strsep(&line, " "), *advice;
		char values[3][32] = { "" };

		ck_assert_int_eq(parse_setting(name, "?"), -EINVAL);
		advice = strchr(kfdrt_error_text(), ';');
		ck_assert_ptr_nonnull(advice);
		if (sscanf(advice, "; write a whole number from %31s to %31s",
			   values[0], values[1]) != 2)
			ck_assert_int_ge(
				sscanf(advice,
				       "; write a whole number such as %31s or %31[^,], or %31s",
				       values[0], values[1], values[2]),
				2);
		for (size_t i = 0; i < ARRAY_SIZE(values) && values[i][0]; i++)
			ck_assert_msg(!parse_setting(name, values[i]), "%s",
				      kfdrt_error_text());
	}
	ck_assert_int_eq(settings, sizeof(version_1) / sizeof(uint64_t));
}
END_TEST

START_TEST(limits_are_refused)
{
	static char text[PROFILE_MAX_FILE + 1] = HEADER;
	struct kfdrt_profile profile = version_1;
	char *rest = text + strlen(HEADER);

	memset(rest, '#', sizeof(text) - strlen(HEADER));
	ck_assert(!kfdrt_profile_parse(text, PROFILE_MAX_FILE, "", &profile));
	ck_assert_int_eq(kfdrt_profile_parse(text, sizeof(text), "", &profile),
			 -E2BIG);
	memset(rest, 'a', 256);
	ck_assert_int_eq(kfdrt_profile_parse(text, 400, "", &profile), -EINVAL);
	rest[256] = 'a';
	ck_assert_int_eq(kfdrt_profile_parse(text, 400, "", &profile), -E2BIG);
	ck_assert_ptr_nonnull(strstr(kfdrt_error_text(), "line 2"));
}
END_TEST

START_TEST(short_buffer_gets_the_needed_length)
{
	char whole[1024], part[40];
	size_t length = kfdrt_profile_format(&version_1, TEST_GPU, whole,
					     sizeof(whole));

	ck_assert_uint_eq(length, strlen(whole));
	ck_assert_uint_eq(
		kfdrt_profile_format(&version_1, TEST_GPU, part, sizeof(part)),
		length);
	ck_assert_uint_eq(strlen(part), sizeof(part) - 1);
}
END_TEST

START_TEST(damaged_files_keep_the_promises)
{
	char text[FIXTURE_SIZE], fixture[FIXTURE_SIZE];
	size_t size = read_fixture(fixture);
	uint64_t seed = 1;

	for (size_t cut = 0; cut <= size; cut++)
		LLVMFuzzerTestOneInput((const uint8_t *)fixture, cut);
	for (int round = 0; size && round < 5000; round++) {
		memcpy(text, fixture, size);
		text[harness_random(&seed) % size] =
			(char)harness_random(&seed);
		LLVMFuzzerTestOneInput((const uint8_t *)text, size);
	}
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("plan");
	TCase *tcase = tcase_create("profile");

	tcase_set_timeout(tcase, 60);
	tcase_add_loop_test(tcase,
			    version_1_reads_the_same_however_it_is_spelled, 0,
			    ARRAY_SIZE(spellings));
	tcase_add_test(tcase, what_is_not_set_stays);
	tcase_add_loop_test(tcase, mistake_names_its_line_and_changes_nothing,
			    0, ARRAY_SIZE(mistakes));
	tcase_add_loop_test(tcase, utf16_is_told_to_be_saved_as_utf8, 0, 4);
	tcase_add_test(tcase, every_value_that_a_message_suggests_is_accepted);
	tcase_add_test(tcase, limits_are_refused);
	tcase_add_test(tcase, short_buffer_gets_the_needed_length);
	tcase_add_test(tcase, damaged_files_keep_the_promises);
	suite_add_tcase(suite, tcase);
	return harness_run(suite);
}
