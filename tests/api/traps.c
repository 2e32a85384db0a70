/* Kernels that trap or raise an exception. */
#include "api/suites.h"
#include "api/trap_kinds.h"

#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE (60000 * MILLISECOND)
#define ITEMS 256

/* Return: each work-item's word, which is 0 unless it got past the trap. */
static uint32_t *launch(kfdrt_stream *on, uint32_t kind)
{
	uint32_t *words = (uint32_t *)rig_alloc(PINNED, ITEMS * 4UL, 1);

	memset(words, 0, ITEMS * 4UL);
	rig_launch(on, "trap", 2, ITEMS / 2, (void *[]){ &words, &kind });
	return words;
}

static const struct {
	enum trap_kind kind;
	int error;
	const char *cause;
} errors[] = {
	{ TRAP_ABORT, -EIO, "__builtin_trap) (error bits 0x1)" },
	{ TRAP_OTHER, -EIO, "trapped (error bits 0x2)" },
	{ TRAP_ENABLED_MATH, -EIO, "math error (error bits 0x4)" },
	{ TRAP_ILLEGAL, -EIO, "illegal instruction (error bits 0x8)" },
	{ TRAP_APERTURE, -EIO, "outside every aperture" },
	/* The handler reports this too, but only KFD knows the address. */
	{ TRAP_PAGE_FAULT, -EFAULT,
	  "VM fault at 0x1000: the page is not mapped" },
};

START_TEST(an_error_halts_the_wave_and_is_named)
{
	/* Its queue is not the first, so the doorbell id matters. */
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	uint32_t *words;

	launch(stream, TRAP_NONE);
	rig_sync(stream);
	words = launch(own, errors[_i].kind);
	FAILS(kfdrt_stream_wait(own, PATIENCE), errors[_i].error);
	CAUSE_HAS(errors[_i].cause);
	if (errors[_i].error == -EIO)
		CAUSE_HAS("AQL queue 1");
	if (errors[_i].kind < TRAP_APERTURE)
		for (int i = 0; i < ITEMS; i++)
			ck_assert_uint_eq(words[i], 0);
}

static void expect_to_pass(enum trap_kind kind)
{
	uint32_t *words = launch(stream, kind);

	rig_sync(stream);
	for (uint32_t i = 0; i < ITEMS; i++)
		if (words[i] != TRAP_PASSED)
			ck_abort_msg("work-item %u has %#x", i, words[i]);
}

START_TEST(what_is_no_error_passes)
{
	expect_to_pass(TRAP_DEBUG);
	expect_to_pass(TRAP_MASKED_MATH);
}

static void expect_abort(void)
{
	launch(stream, TRAP_ABORT);
	FAILS(kfdrt_stream_wait(stream, PATIENCE), -EIO);
	CAUSE_HAS("aborted");
}

START_TEST(a_close_ends_the_error_and_removes_the_handler)
{
	expect_abort();
	rig_reopen();
	expect_abort();
	rig_reopen();
	OK(kfdrt_set_option("no_trap_handler", "on"));
	expect_to_pass(TRAP_OTHER);
}

START_TEST(without_the_handler_an_exception_is_a_hang)
{
	OK(kfdrt_set_option("safe", "on"));
	launch(stream, TRAP_ILLEGAL);
	OK(kfdrt_set_option("watchdog_ms", "100"));
	FAILS(kfdrt_stream_wait(stream, PATIENCE), -EIO);
	CAUSE_HAS("watchdog");
}

START_TEST(a_child_installs_its_own_handler)
{
	int status;
	pid_t child;

	expect_to_pass(TRAP_DEBUG);
	child = check_fork();
	if (!child) {
		rig_reopen();
		expect_abort();
		_exit(EXIT_SUCCESS);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	expect_abort();
}

static uint64_t settings(void)
{
	return harness_stat("ioctl_set_trap_handler", HARNESS_ALL_GPUS);
}

START_TEST(only_the_first_module_installs_it)
{
	uint8_t *bytes = rig_alloc(PINNED, 2 * KIB, 1);
	kfdrt_module *module;
	size_t size;
	void *code = rig_code(&size);

	OK(kfdrt_copy(stream, bytes + KIB, bytes, KIB, KFDRT_COPY_SHADER));
	rig_sync(stream);
	ck_assert_uint_eq(settings(), 0);
	OK(kfdrt_module_load(gpu, code, size, &module));
	OK(kfdrt_module_load(gpu, code, size, &module));
	ck_assert_uint_eq(settings(), 1);
}

void add_trap_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "traps");

	tcase_add_loop_test(tests, an_error_halts_the_wave_and_is_named, 0,
			    COUNT(errors));
	tcase_add_test(tests, what_is_no_error_passes);
	tcase_add_test(tests, a_close_ends_the_error_and_removes_the_handler);
	tcase_add_test(tests, without_the_handler_an_exception_is_a_hang);
	tcase_add_test(tests, a_child_installs_its_own_handler);
	if (harness_simulated())
		tcase_add_test(tests, only_the_first_module_installs_it);
}
