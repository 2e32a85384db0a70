/* The files that the library writes: the log, the trace and dumps. */
#include "api/suites.h"

#include <stdio.h>
#include <unistd.h>

#define SIZE (4 * KIB)

static char path[] = "/tmp/kfdrt-test-XXXXXX";

static void create_file(void)
{
	ck_assert_int_eq(close(mkstemp(path)), 0);
}

static void remove_file(void)
{
	unlink(path);
}

/* Run a shell command in which $1 is the file. */
static bool file_passes(const char *script)
{
	char command[1024];

	snprintf(command, sizeof(command), "set -- %s; { %s; } >/dev/null",
		 path, script);
	unsetenv("LD_PRELOAD");
	return system(command) == 0;
}

static void check_file(const char *script)
{
	ck_assert_msg(file_passes(script), "failed: %s", script);
}

static void copy_on_both_engines(void)
{
	uint8_t *bytes = rig_alloc(PINNED, 2 * SIZE, 1);

	OK(kfdrt_copy(stream, bytes + SIZE, bytes, 100, KFDRT_COPY_SHADER));
	OK(kfdrt_copy(stream, bytes + SIZE, bytes, 200, KFDRT_COPY_SDMA));
}

START_TEST(the_log_has_ioctls_and_packets)
{
	OK(kfdrt_set_option("log", path));
	copy_on_both_engines();
	rig_sync(stream);
	OK(kfdrt_set_option("log", ""));
	check_file(
		"grep 'ioctl CREATE_QUEUE' $1 && grep 'AQL packet 1 dispatch' $1 && grep 'copy: 00000001 000000c7' $1");
}

START_TEST(the_trace_has_every_copy_across_a_reopening)
{
	OK(kfdrt_set_option("trace", path));
	for (int i = 0; i < 2; i++) {
		rig_reopen();
		copy_on_both_engines();
		rig_sync(stream);
	}
	check_file(
		"jq -e '[.[] | select(.ph == \"X\" and .ts > 0 and .dur >= 0) | .args | [.engine, .bytes]] == "
		"([[\"GPU 0 shader\", 100], [\"GPU 0 SDMA 0\", 200]] | . + .)' $1");
}

START_TEST(a_hang_leaves_a_dump_that_decodes)
{
	uint32_t *flag = rig_stall(stream);

	OK(kfdrt_set_option("dump", path));
	copy_on_both_engines();
	FAILS(kfdrt_stream_wait(stream, 100 * MILLISECOND), -ETIMEDOUT);
	CAUSE_HAS(path);
	rig_release(flag);
	rig_sync(stream);
	check_file("grep '^reason timed out' $1 && " TOP_BUILDDIR
		   "/kfdrt decode $1 | grep -i poll");
	FAILS(kfdrt_dump("/nonexistent/dump"), -ENOENT);
}

/* KFD's exception shows that the driver has cleared queue_inactive_signal. */
START_TEST(a_dump_tells_why_a_packet_was_rejected)
{
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	const uint32_t packet[16] = { 0x77 };

	OK(kfdrt_submit_aql(own, packet, 1));
	FAILS(kfdrt_stream_wait(own, 10000 * MILLISECOND), -EIO);
	for (int tries = 0; tries < 1000; tries++) {
		OK(kfdrt_dump(path));
		if (file_passes("grep '^halt .* exceptions=0x80000' $1"))
			break;
		usleep(10000);
	}
	check_file(
		TOP_BUILDDIR
		"/kfdrt decode --json $1 | jq -e '.queues[0] | .state == \"stopped\" and "
		".halt == {inactive: \"0x20\", exceptions: \"0x80000\", cause: \"a packet is of an unsupported format\"} and "
		"(.verdict | test(\"^halted at .*UNKNOWN.*unsupported format\"))'");
}

void add_diagnostic_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "diagnostics");

	tcase_add_checked_fixture(tests, create_file, remove_file);
	tcase_add_test(tests, the_log_has_ioctls_and_packets);
	tcase_add_test(tests, the_trace_has_every_copy_across_a_reopening);
	tcase_add_test(tests, a_hang_leaves_a_dump_that_decodes);
	/* A board's GPU might have to be reset afterwards. */
	if (harness_simulated())
		tcase_add_test(tests, a_dump_tells_why_a_packet_was_rejected);
}
