/* Kernels' printf, assert and malloc. */
#include "guests.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_WORDS 32
#define BITS(real)           \
	((union {            \
		 double d;   \
		 uint64_t u; \
	 }){ real }          \
		 .u)

static const char *const kinds[] = { "hostcall", "buffered" };
static int captured = -1;

static void capture(int fd)
{
	fflush(NULL);
	captured = memfd_create("output", 0);
	ck_assert_int_eq(dup2(captured, fd), fd);
}

/* What has reached the file since the last call. This flushes nothing. */
static const char *output(void)
{
	static char text[1 << 16];
	ssize_t size = pread(captured, text, sizeof(text) - 1, 0);

	ck_assert(size >= 0 && !ftruncate(captured, 0));
	lseek(captured, 0, SEEK_SET);
	text[size] = '\0';
	return text;
}

/* Expect greet()'s lines from @threads, each whole, in any order. */
static void expect_greetings(int threads, int times)
{
	const char *text = output();
	size_t total = 0;

	for (int i = 0; i < threads; i++) {
		char line[64];

		total += sprintf(line, "hello there %03d: %.1f\n", i, i / 2.0);
		ck_assert_msg(strstr(text, line), "%s is missing", line);
	}
	ck_assert_uint_eq(strlen(text), times * total);
}

static char *greeting(void)
{
	return memcpy(zeros(16), "hello there", 12);
}

START_TEST(printing_is_complete_when_the_wait_returns)
{
	hipFunction_t greet = guest_of(kinds[_i], "greet");
	int *results = zeros(140 * sizeof(int));
	char *name = greeting();

	capture(STDOUT_FILENO);
	OK(LAUNCH(greet, 2, 70, &results, &name));
	OK(hipStreamSynchronize(stream));
	expect_greetings(140, 1);
	ck_assert_int_eq(results[3], _i ? 0 : strlen("hello there 003: 1.5\n"));
}
END_TEST

START_TEST(every_replay_prints)
{
	hipFunction_t greet = guest_of(kinds[_i], "greet");
	int *results = zeros(3 * sizeof(int));
	char *name = greeting();
	struct kfdrt_launch launch = { .groups = { 1 },
				       .group_size = { 3 },
				       .arguments =
					       (void *[]){ &results, &name } };

	capture(STDOUT_FILENO);
	replay(greet, &launch, 3);
	expect_greetings(3, 3);
}
END_TEST

START_TEST(only_a_kernel_that_needs_it_starts_the_thread)
{
	hipFunction_t plain = guest("count_threads"), greet = guest("greet");
	int *results = zeros(sizeof(int));
	char *name = greeting();
	uint64_t threads = counters().threads;

	capture(STDOUT_FILENO);
	OK(LAUNCH(plain, 1, 1, &results));
	OK(hipStreamSynchronize(stream));
	ck_assert_uint_eq(counters().threads, threads);
	for (int i = 0; i < 2; i++) {
		OK(LAUNCH(greet, 1, 1, &results, &name));
		OK(hipStreamSynchronize(stream));
	}
	ck_assert_uint_eq(counters().threads, threads + 1);
}
END_TEST

/* Have a kernel send @format, then @count words, and give its printf's result.
 */
static int say(hipFunction_t kernel, const char *format,
	       const uint64_t *arguments, uint32_t count, bool fails)
{
	static uint64_t *words;
	uint32_t start = 1 + strlen(format) / 8 + 1;
	int *result;

	if (!words)
		words = zeros((MAX_WORDS + 1) * sizeof(*words));
	result = memset(words + MAX_WORDS, 0, sizeof(*result));
	memset(words, 0, MAX_WORDS * sizeof(*words));
	words[0] = fails; /* for standard error */
	memcpy(words + 1, format, strlen(format));
	memcpy(words + start, arguments, count * sizeof(*words));
	count += start;
	OK(LAUNCH(kernel, 1, 1, &result, &words, &count, &fails));
	EXPECT(hipStreamSynchronize(stream),
	       fails ? hipErrorLaunchFailure : hipSuccess);
	return *result;
}

START_TEST(formats_give_what_libc_gives)
{
	const struct {
		const char *format, *text;
		uint32_t count;
		uint64_t arguments[4];
	} cases[] = {
		{ "100%% %d|%u", "100% -1|4294967295", 2, { ~0U, ~0U } },
		{ "%hhd %hx %lld %zu",
		  "-1 2345 -2 4294967296",
		  4,
		  { 0x1ff, 0x12345, -2, 1ULL << 32 } },
		{ "%+06d|%-4c|%#o", "+00042|x   |010", 3, { 42, 'x', 8 } },
		{ "%*.*f|", "1.50  |", 3, { (uint32_t)-6, 2, BITS(1.5) } },
		{ "%Lg %a", "0.25 0x1p+1", 2, { BITS(0.25), BITS(2) } },
		{ "%.1s %ls %p", "a b 0x10", 3, { 0x6261, 'b', 16 } },
		{ "a%nb%d", "ab5", 2, { 0x1000, 5 } },
		{ "%d and %d, %s", "1 and ", 1, { 1 } },
		{ "open %s", "open ", 1, { UINT64_MAX } },
	};
	hipFunction_t kernel = guest("say");

	capture(STDOUT_FILENO);
	for (size_t i = 0; i < COUNT(cases); i++) {
		int result = say(kernel, cases[i].format, cases[i].arguments,
				 cases[i].count, false);

		ck_assert_str_eq(output(), cases[i].text);
		ck_assert_int_eq(result, strlen(cases[i].text));
	}
}
END_TEST

START_TEST(formats_that_libc_must_not_see_fail)
{
	static const char *const formats[] = {
		"%", "%1$s", "%m", "%99999999999d", "%*d", "%.*f", "%S", "%5",
	};
	const uint64_t arguments[] = { INT32_MAX, 1 };
	hipFunction_t kernel = guest("say");

	capture(STDOUT_FILENO);
	for (size_t i = 0; i < COUNT(formats); i++) {
		ck_assert_int_eq(say(kernel, formats[i], arguments, 2, false),
				 -1);
		ck_assert_str_eq(output(), "");
	}
}
END_TEST

START_TEST(any_format_prints_what_it_counts)
{
	static const char letters[] = "%%%%%*.-0#7hlLdsnpfx$ ";
	hipFunction_t kernel = guest("say");
	uint64_t state = 11;

	capture(STDOUT_FILENO);
	for (int round = 0; round < 60; round++) {
		uint64_t arguments[4];
		char format[12] = "";

		for (size_t i = 0; i < sizeof(format) - 1; i++)
			format[i] = letters[harness_random(&state) %
					    strlen(letters)];
		for (size_t i = 0; i < COUNT(arguments); i++)
			arguments[i] = harness_random(&state) & ~0xffffff00ULL;

		int result = say(kernel, format, arguments, round % 5, false);
		off_t written = lseek(captured, 0, SEEK_CUR);

		ck_assert_msg(result == -1 || result == written, "%s", format);
		output();
	}
}
END_TEST

START_TEST(a_failed_assert_is_printed_before_the_trap_is_reported)
{
	const uint64_t line = 12;

	capture(STDERR_FILENO);
	say(guest("say"), "line %d: assertion failed\n", &line, 1, true);
	ck_assert(!strncmp(output(), "line 12: assertion failed\n", 26));
}
END_TEST

static void expect_reported(hipError_t error, const char *words)
{
	EXPECT(hipStreamSynchronize(stream), error);
	ck_assert_msg(strstr(kfdrt_hip_last_error(), words), "%s",
		      kfdrt_hip_last_error());
	OK(hipStreamSynchronize(stream));
}

START_TEST(bad_requests_are_reported_and_the_service_goes_on)
{
	hipFunction_t ask = guest("ask"), mislead = guest("mislead");
	const uint64_t none = 0;

	capture(STDOUT_FILENO);
	OK(LAUNCH(ask, 1, 1, &(uint32_t){ 1 }, &(uint64_t){ 64 }));
	expect_reported(hipErrorNotSupported, "service 1");
	OK(LAUNCH(ask, 1, 1, &(uint32_t){ 2 }, &(uint64_t){ 5 << 8 }));
	expect_reported(hipErrorOperatingSystem, "continues no message");
	OK(LAUNCH(ask, 1, 1, &(uint32_t){ 3 }, &(uint64_t){ 4096 }));
	expect_reported(hipErrorOperatingSystem, "freed 0x1000");
	OK(LAUNCH(mislead, 1, 1, &(uint64_t){ UINT64_MAX }));
	expect_reported(hipErrorOperatingSystem, "damaged");
	OK(LAUNCH(mislead, 1, 1, &(uint64_t){ 100 }));
	expect_reported(hipErrorOperatingSystem, "damaged");
	ck_assert_int_eq(say(guest("say"), "well", &none, 0, false), 4);
}
END_TEST

START_TEST(a_damaged_printf_buffer_is_reported)
{
	static const uint32_t cases[][2] = { { UINT32_MAX, 0 },
					     { 16, 20 << 2 },
					     { 12, 12 << 2 | 2 },
					     { 2, 0 } };
	hipFunction_t scribble = guest_of("buffered", "scribble");

	for (size_t i = 0; i < COUNT(cases); i++) {
		OK(LAUNCH(scribble, 1, 1, (void *)&cases[i][0],
			  (void *)&cases[i][1]));
		expect_reported(hipErrorOperatingSystem, "damaged at byte 0");
	}
}
END_TEST

static size_t free_memory(void)
{
	size_t available, total;

	OK(hipStreamSynchronize(stream));
	OK(hipMemGetInfo(&available, &total));
	return available;
}

START_TEST(malloc_gives_memory_that_outlasts_its_kernel)
{
	hipFunction_t allocate = guest("allocate");
	hipFunction_t deallocate = guest("deallocate");
	uint64_t size = _i ? 3 << 20 : 64;
	uint64_t *blocks = zeros(8 * sizeof(*blocks));

	OK(LAUNCH(allocate, 1, 8, &blocks, &size));
	OK(LAUNCH(deallocate, 1, 8, &blocks, &size));
	OK(hipStreamSynchronize(stream));
	for (uint64_t i = 0; i < 8; i++)
		ck_assert_uint_eq(blocks[i], 2 * (i + 1));
}
END_TEST

START_TEST(free_and_a_reset_give_memory_back)
{
	hipFunction_t allocate = guest("allocate");
	hipFunction_t deallocate = guest("deallocate");
	uint64_t size = 64 << 20, too_much = 1ULL << 46;
	uint64_t *blocks = zeros(sizeof(*blocks));
	size_t before, total;

	*blocks = 1;
	OK(LAUNCH(allocate, 1, 1, &blocks, &too_much));
	OK(hipStreamSynchronize(stream));
	ck_assert_uint_eq(*blocks, 0);
	for (int i = 0; i < 2; i++) {
		before = free_memory();
		OK(LAUNCH(allocate, 1, 1, &blocks, &size));
		ck_assert_uint_le(free_memory(), before - size);
		OK(LAUNCH(deallocate, 1, 1, &blocks, &size));
	}
	ck_assert_uint_eq(free_memory(), before);
	OK(LAUNCH(allocate, 1, 1, &blocks, &size));
	OK(hipDeviceReset());
	OK(hipMemGetInfo(&size, &total));
	ck_assert_uint_ge(size, before);
}
END_TEST

START_TEST(the_heap_starts_at_its_limit)
{
	hipFunction_t allocate = guest("allocate");
	uint64_t *blocks = zeros(sizeof(*blocks)), size = 64;
	size_t limit, before = free_memory();

	/* Scratch must not pass for the heap. */
	OK(hipDeviceSetLimit(hipExtLimitScratchCurrent, 0));
	OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 256 << 20));
	OK(hipDeviceGetLimit(&limit, hipLimitMallocHeapSize));
	ck_assert_uint_eq(limit, 256 << 20);
	OK(LAUNCH(allocate, 1, 1, &blocks, &size));
	ck_assert_uint_eq((before - free_memory()) / limit, 1);
	ck_assert_uint_ne(*blocks, 0);
}
END_TEST

static int hostcall_threads(void)
{
	glob_t tasks;
	int count = 0;

	ck_assert_int_eq(glob("/proc/self/task/*/comm", 0, NULL, &tasks), 0);
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		FILE *file = fopen(tasks.gl_pathv[i], "r");
		char name[32];

		if (!file)
			continue;
		count += fgets(name, sizeof(name), file) &&
			 !strcmp(name, "kfdrt-hostcall\n");
		fclose(file);
	}
	globfree(&tasks);
	return count;
}

/* HIP never closes a GPU, so this test has no HIP call. */
START_TEST(the_last_close_ends_the_thread)
{
	static char image[1 << 20];
	FILE *file = fopen(guests_path("hostcall"), "r");
	size_t size = file ? fread(image, 1, sizeof(image), file) : 0;

	ck_assert(file && !fclose(file));
	for (int round = 0; round < 2; round++) {
		uint64_t bytes = 1 << 20;
		void *blocks;
		struct kfdrt_launch launch = { .groups = { 1 },
					       .group_size = { 1 },
					       .arguments = (void *[]){
						       &blocks, &bytes } };
		kfdrt_device *device;
		kfdrt_stream *native;
		kfdrt_module *module;
		kfdrt_kernel *kernel;

		ck_assert_msg(
			!kfdrt_open(0, &device) &&
				!kfdrt_stream_create(device, 0, &native) &&
				!kfdrt_alloc_host(device, 8, 0, &blocks) &&
				!kfdrt_module_load(device, image, size,
						   &module) &&
				!kfdrt_module_kernel(module, "allocate",
						     &kernel) &&
				!kfdrt_launch(native, kernel, &launch) &&
				!kfdrt_stream_wait(native, KFDRT_FOREVER),
			"%s", kfdrt_last_error());
		ck_assert_ptr_nonnull(*(void **)blocks);
		ck_assert_int_eq(hostcall_threads(), 1);
		kfdrt_close(device);
		/* Linux lists a joined thread for a moment longer. */
		while (hostcall_threads())
			usleep(1000);
	}
}
END_TEST

void add_service_tests(Suite *suite)
{
	TCase *group = add_group(suite, "services");

	tcase_add_loop_test(group, printing_is_complete_when_the_wait_returns,
			    0, COUNT(kinds));
	tcase_add_loop_test(group, every_replay_prints, 0, COUNT(kinds));
	tcase_add_test(group, only_a_kernel_that_needs_it_starts_the_thread);
	tcase_add_test(group, formats_give_what_libc_gives);
	tcase_add_test(group, formats_that_libc_must_not_see_fail);
	tcase_add_test(group, any_format_prints_what_it_counts);
	if (harness_simulated())
		tcase_add_test(
			group,
			a_failed_assert_is_printed_before_the_trap_is_reported);
	tcase_add_test(group,
		       bad_requests_are_reported_and_the_service_goes_on);
	tcase_add_test(group, a_damaged_printf_buffer_is_reported);
	tcase_add_loop_test(group, malloc_gives_memory_that_outlasts_its_kernel,
			    0, 2);
	tcase_add_test(group, free_and_a_reset_give_memory_back);
	tcase_add_test(group, the_heap_starts_at_its_limit);

	group = tcase_create("closing");
	tcase_add_test(group, the_last_close_ends_the_thread);
	suite_add_tcase(suite, group);
}
