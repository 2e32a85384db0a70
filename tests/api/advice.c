/* The advice in an error message fits the case that got it. */
#include "api/suites.h"

#include <stdio.h>

#define CAUSE_LACKS(words)                                \
	ck_assert_msg(!strstr(kfdrt_last_error(), words), \
		      "the cause is \"%s\"", kfdrt_last_error())

/* Set option @name to each value in @advice. Return: how many there were. */
static int follow_advice(const char *name, const char *advice)
{
	char values[3][64];
	int count = sscanf(
		advice,
		"; use a whole number from %63s to %63[0-9], such as %63[^\n]",
		values[0], values[1], values[2]);

	for (int i = 0; i < count; i++)
		OK(kfdrt_set_option(name, values[i]));
	if (count > 0)
		return count;
	ck_assert_int_eq(sscanf(advice, "; use %63[^\n]", values[0]), 1);
	for (char *rest = values[0]; rest; count++)
		OK(kfdrt_set_option(name, strsep(&rest, "|")));
	return count;
}

START_TEST(every_value_that_an_option_suggests_is_accepted)
{
	struct kfdrt_option_info info;
	size_t checked = 0;

	for (size_t i = 0; !kfdrt_option_info(i, &info, sizeof(info)); i++) {
		char before[64];

		/* Only a path is empty by default, and any text is a path. */
		OK(kfdrt_set_option(info.name, ""));
		OK(kfdrt_get_option(info.name, before, sizeof(before)));
		if (!before[0])
			continue;
		FAILS(kfdrt_set_option(info.name, "?"), -EINVAL);
		CAUSE_HAS("; use ");
		ck_assert_int_ge(follow_advice(info.name,
					       strchr(kfdrt_last_error(), ';')),
				 2);
		OK(kfdrt_set_option(info.name, before));
		checked++;
	}
	ck_assert_uint_gt(checked, 20);
	FAILS(kfdrt_set_option("aql_queues", "17"), -EINVAL);
	ck_assert_str_eq(
		kfdrt_last_error(),
		"aql_queues is \"17\"; use a whole number from 1 to 16");
}

START_TEST(a_stream_is_suggested_only_if_it_would_free_the_memory)
{
	uint8_t *device = rig_alloc(DEVICE, KIB, 0);

	FAILS(kfdrt_free_async(NULL, rig_alloc(REGISTERED, KIB, 0)), -EINVAL);
	CAUSE_HAS("use kfdrt_unregister()");
	FAILS(kfdrt_free_async(NULL, device + 1), -EINVAL);
	CAUSE_HAS("not at its start");
	FAILS(kfdrt_free_async(NULL, device), -EINVAL);
	CAUSE_HAS("needs a stream");
	OK(kfdrt_free_async(stream, device));
}

START_TEST(a_wild_handle_is_not_blamed_on_fork)
{
	_Alignas(64) uint32_t junk[16] = { 0x12345 };

	FAILS(kfdrt_stream_wait((kfdrt_stream *)junk, 0), -EBADF);
	CAUSE_HAS("is not a valid stream");
	CAUSE_LACKS("fork");
}

START_TEST(an_event_without_a_time_says_why)
{
	kfdrt_event *event;
	uint64_t time;

	OK(kfdrt_event_create(_i ? KFDRT_EVENT_TIMED : 0, &event));
	FAILS(kfdrt_event_time(event, &time), -EINVAL);
	CAUSE_HAS(_i ? "not been recorded" : "KFDRT_EVENT_TIMED");
	CAUSE_LACKS(_i ? "KFDRT_EVENT_TIMED" : "not been recorded");
}

START_TEST(the_argument_at_fault_is_the_one_named)
{
	struct kfdrt_register_options options = { .reserved = 1 };
	uint8_t *pageable = rig_alloc(PAGEABLE, KIB, 0);
	void *reserved;

	FAILS(kfdrt_register(pageable, KIB, &options, sizeof(options)),
	      -EINVAL);
	CAUSE_HAS("reserved");
	CAUSE_LACKS("flags");
	options = (struct kfdrt_register_options){ .flags = 0x8000 };
	FAILS(kfdrt_register(pageable, KIB, &options, sizeof(options)),
	      -EINVAL);
	CAUSE_HAS("flags 0x8000");
	CAUSE_LACKS("reserved");

	FAILS(kfdrt_reserve(100, 0, NULL, &reserved), -EINVAL);
	CAUSE_HAS("the size 100 is not a positive multiple of 4096");
	OK(kfdrt_reserve(4 * KIB, 0, NULL, &reserved));
	FAILS(kfdrt_unreserve((char *)reserved + 1, 4 * KIB), -EINVAL);
	CAUSE_HAS("1 is not a multiple of 4096");

	/* The flag takes pinned memory too, so device memory is not asked
	 * for. */
	FAILS(kfdrt_copy(stream, pageable, pageable + 8, 8,
			 KFDRT_COPY_KNOWN_DST),
	      -EREMOTE);
	CAUSE_HAS("is pageable memory");
}

START_TEST(a_mapping_is_not_told_that_it_is_no_device_memory)
{
	struct kfdrt_ipc_handle handle;
	kfdrt_backing backing;
	void *mapped;

	OK(kfdrt_reserve(4 * KIB, 0, NULL, &mapped));
	OK(kfdrt_backing_create(gpu, 4 * KIB, 0, 0, &backing));
	OK(kfdrt_map(mapped, 4 * KIB, backing, 0));
	FAILS(kfdrt_ipc_export(mapped, &handle), -EINVAL);
	CAUSE_HAS("kfdrt_alloc_device() or a pool");
}

void add_advice_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "advice");

	tcase_add_test(tests, every_value_that_an_option_suggests_is_accepted);
	tcase_add_test(tests,
		       a_stream_is_suggested_only_if_it_would_free_the_memory);
	tcase_add_test(tests, a_wild_handle_is_not_blamed_on_fork);
	tcase_add_loop_test(tests, an_event_without_a_time_says_why, 0, 2);
	tcase_add_test(tests, the_argument_at_fault_is_the_one_named);
	tcase_add_test(tests,
		       a_mapping_is_not_told_that_it_is_no_device_memory);
}
