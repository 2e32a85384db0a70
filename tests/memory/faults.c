/* Stale and stray pointers get an error that names the buffer. */
#include "api/memory/region.h"
#include "memory/suites.h"

#include <stdio.h>
#include <sys/mman.h>

static void expect_words(const char *address, const char *expected)
{
	char words[256];

	kfdrt_describe_address((uintptr_t)address, words, sizeof(words));
	ck_assert_msg(strstr(words, expected), "no \"%s\" in: %s", expected,
		      words);
}

/* A lazy registration is no reason for a fault that lies past its end. */
START_TEST(an_overrun_is_not_blamed_on_the_kind_of_memory)
{
	const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY
	};
	static char bytes[128];
	char words[256];

	ck_ok(kfdrt_register(bytes, 64, &lazy, sizeof(lazy)));
	expect_words(bytes + 1, "out of kernels' reach");
	expect_words(bytes + 65, "1 bytes past a 64-byte registered buffer");
	kfdrt_describe_address((uintptr_t)bytes + 65, words, sizeof(words));
	ck_assert_ptr_null(strstr(words, "reach"));
}
END_TEST

START_TEST(describes_addresses)
{
	char *buffer = device_memory(64, 0);

	expect_words(buffer + 4, "4 bytes into a 64-byte device buffer");
	expect_words(buffer + 68, "4 bytes past a 64-byte device buffer");
	ck_ok(kfdrt_free(buffer));
	expect_words(buffer + 4, "that was freed");
	expect_words(NULL, "no buffer");
	expect_words((char *)UINTPTR_MAX, "no buffer");
}
END_TEST

START_TEST(a_copy_refuses_what_is_not_the_process_s)
{
	char *stale[] = { device_memory(64, 0), device_memory(MIB, 0),
			  pinned_memory(64, 0), managed_or_pinned(64) };
	char *target = pinned_memory(MIB, 0);
	char *pages = map_pages(2 * PAGE);

	for (size_t i = 0; i < ARRAY_SIZE(stale); i++) {
		ck_ok(kfdrt_free(stale[i]));
		ck_assert_int_eq(kfdrt_copy(stream, target, stale[i], 8, 0),
				 -EINVAL);
		ck_cause("freed");
	}
	ck_assert_int_eq(munmap(pages + PAGE, PAGE), 0);
	ck_assert_int_eq(kfdrt_copy(stream, target, pages, PAGE + 1, 0),
			 -EINVAL);
}
END_TEST

#ifdef HAVE_GPU_CC
static void expect_fault(char *target, const char *buffer, const char *words)
{
	char address[32];

	launch_store(stream, target, 1);
	ck_assert_int_eq(kfdrt_stream_wait(stream, PATIENCE_NS), -EFAULT);
	snprintf(address, sizeof(address), "at %p", (void *)buffer);
	ck_cause(address);
	ck_cause(words);
}

START_TEST(a_kernel_writes_to_a_freed_buffer)
{
	size_t size = _i ? 64 : MIB;
	char *buffer;

	ck_ok(kfdrt_set_option("guard", _i ? "on" : "off"));
	buffer = device_memory(size, 0);
	ck_ok(kfdrt_free(buffer));
	device_memory(size, 0);
	expect_fault(buffer + 8, buffer, "that was freed");
}
END_TEST

START_TEST(a_guard_catches_an_overrun)
{
	char *buffer;

	ck_ok(kfdrt_set_option("guard", "on"));
	buffer = _i ? pinned_memory(512, 0) : device_memory(512, 0);
	launch_store(stream, buffer + 508, 1);
	finish();
	expect_fault(buffer + 512, buffer, "0 bytes past a 512-byte");
}
END_TEST
#endif

void add_fault_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "faults");

	tcase_add_test(tests, describes_addresses);
	tcase_add_test(tests, an_overrun_is_not_blamed_on_the_kind_of_memory);
	tcase_add_test(tests, a_copy_refuses_what_is_not_the_process_s);
#ifdef HAVE_GPU_CC
	tcase_add_loop_test(tests, a_kernel_writes_to_a_freed_buffer, 0, 2);
	tcase_add_loop_test(tests, a_guard_catches_an_overrun, 0, 2);
#endif
}
