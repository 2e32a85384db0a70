/* A log or a trace that cannot be written is reported. */
#include "api/suites.h"

#define SIZE (4 * KIB)

static const char *const options[] = { "log", "trace" };
static const char *const variables[] = { "KFDRT_LOG", "KFDRT_TRACE" };

START_TEST(a_file_that_cannot_be_opened_fails_the_option_or_the_open)
{
	const char *path = "/nonexistent/file";
	int error = 0;

	if (_i / 2)
		OK(setenv(variables[_i % 2], path, 1));
	else
		error = kfdrt_set_option(options[_i % 2], path);
	if (!error)
		error = kfdrt_open(0, &gpu);
	REFUSED(error);
	CAUSE_HAS(path);
}

static int count_report(int error)
{
	if (error)
		CAUSE_HAS("/dev/full");
	return error != 0;
}

START_TEST(a_full_disk_is_reported_once_and_work_goes_on)
{
	int reports = count_report(kfdrt_set_option(options[_i], "/dev/full"));
	uint8_t *bytes;

	if (count_report(kfdrt_open(0, &gpu))) {
		reports++;
		OK(kfdrt_set_option(options[_i], ""));
		OK(kfdrt_open(0, &gpu));
	}
	stream = rig_stream(0);
	bytes = rig_alloc(PINNED, 5 * SIZE, 1);
	for (size_t i = 0; i < 4; i++) {
		OK(kfdrt_copy(stream, bytes + (i + 1) * SIZE, bytes + i * SIZE,
			      SIZE, engines[i % 2]));
		reports +=
			count_report(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	}
	ck_assert_int_eq(reports, 1);
	HOLDS(bytes + 4 * SIZE, 1, SIZE);
}

/* Without CPU access the library uploads a module on a stream of its own. */
START_TEST(loading_a_module_leaves_the_report_to_a_wait)
{
	rig_open();
	OK(kfdrt_set_option("no_cpu_access", "on"));
	OK(kfdrt_set_option("log", "/dev/full"));
	rig_module(gpu);
	REFUSED(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	CAUSE_HAS("/dev/full");
}

START_TEST(any_wait_reports_a_log_that_was_set_later)
{
	kfdrt_event *event;

	rig_open();
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, stream));
	OK(kfdrt_set_option("log", "/dev/full"));
	OK(kfdrt_stream_write_value(rig_stream(0), rig_word(), 4, 1));
	if (_i == 0)
		REFUSED(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	else if (_i == 1)
		REFUSED(kfdrt_event_wait(event, KFDRT_FOREVER));
	else
		REFUSED(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	CAUSE_HAS("/dev/full");
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
}

void add_unwritable_tests(Suite *suite)
{
	TCase *tests = tcase_create("unwritable");

	tcase_add_checked_fixture(tests, NULL, rig_close);
	tcase_add_loop_test(
		tests,
		a_file_that_cannot_be_opened_fails_the_option_or_the_open, 0,
		4);
	tcase_add_loop_test(tests,
			    a_full_disk_is_reported_once_and_work_goes_on, 0,
			    COUNT(options));
	tcase_add_loop_test(tests, any_wait_reports_a_log_that_was_set_later, 0,
			    3);
	suite_add_tcase(suite, tests);
	tcase_add_test(tests, loading_a_module_leaves_the_report_to_a_wait);
}
