/* A log that cannot be written is reported. */
#include "base/log.h"
#include "kfd/suites.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static char folder[] = "/tmp/kfdrt-log-XXXXXX";
static char file[sizeof(folder) + 4];

static void log_to_a_new_folder(void)
{
	ck_assert_ptr_nonnull(mkdtemp(folder));
	snprintf(file, sizeof(file), "%s/log", folder);
	ck_ok(kfdrt_options_set("log", file));
}

static void remove_the_folder(void)
{
	ck_assert(!unlink(file) && !rmdir(folder));
}

START_TEST(a_bad_path_leaves_the_option_alone)
{
	char value[32];

	ck_ok(kfdrt_options_set("log", "/dev/null"));
	ck_assert_int_eq(kfdrt_options_set("log", "/dev/null/log"), -ENOTDIR);
	ck_cause("/dev/null/log");
	ck_ok(kfdrt_options_get("log", value, sizeof(value)));
	ck_assert_str_eq(value, "/dev/null");
}
END_TEST

START_TEST(a_bad_variable_fails_the_load)
{
	setenv("KFDRT_LOG", "/dev/null/log", 1);
	ck_assert_int_eq(kfdrt_options_load(), -ENOTDIR);
	ck_cause("KFDRT_LOG");
	ck_assert(!kfdrt_logging());
	unsetenv("KFDRT_LOG");
	ck_ok(kfdrt_options_load());
}
END_TEST

START_TEST(a_full_disk_is_reported_once_for_each_setting)
{
	for (int i = 0; i < 2; i++) {
		ck_ok(kfdrt_options_set("log", "/dev/full"));
		kfdrt_set_error("an older cause");
		kfdrt_log("a line");
		kfdrt_defer_error(-EIO, "a later failure");
		ck_cause("an older cause");
		ck_assert_int_eq(kfdrt_take_deferred_error(), -ENOSPC);
		ck_cause("/dev/full");
		kfdrt_log("another line");
		ck_ok(kfdrt_take_deferred_error());
	}
}
END_TEST

START_TEST(a_removed_folder_is_reported)
{
	log_to_a_new_folder();
	remove_the_folder();
	kfdrt_log("a line");
	ck_assert_int_eq(kfdrt_take_deferred_error(), -ENOENT);
	ck_cause(file);
}
END_TEST

START_TEST(a_short_write_is_reported)
{
	struct rlimit limit;

	log_to_a_new_folder();
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, limit.rlim_max });
	kfdrt_log("a line");
	setrlimit(RLIMIT_FSIZE, &limit);
	remove_the_folder();
	ck_assert_int_eq(kfdrt_take_deferred_error(), -EFBIG);
}
END_TEST

void add_log_tests(Suite *suite)
{
	TCase *tests = tcase_create("log");

	suite_add_tcase(suite, tests);
	tcase_add_test(tests, a_bad_path_leaves_the_option_alone);
	tcase_add_test(tests, a_bad_variable_fails_the_load);
	tcase_add_test(tests, a_full_disk_is_reported_once_for_each_setting);
	tcase_add_test(tests, a_removed_folder_is_reported);
	tcase_add_test(tests, a_short_write_is_reported);
}
