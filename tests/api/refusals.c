/* Bad input gets a clear error, and changes nothing. */
#include "api/suites.h"

#define SIZE (4 * KIB)

static struct kfdrt_copy bad_copy(int which, uint8_t *dst, uint8_t *src,
				  const char **cause)
{
	uint8_t *freed = rig_alloc(DEVICE, 8 * MIB, 0);
	uint8_t *unmapped = (uint8_t *)(16 * KIB);
	const struct {
		struct kfdrt_copy copy;
		const char *cause;
	} cases[] = {
		{ { NULL, src, 8, 0, 0 }, "destination 0x0" },
		{ { dst, NULL, 8, 0, 0 }, "source 0x0" },
		{ { dst + 1, src, SIZE, 0, 0 }, "1 bytes past the end" },
		{ { dst, src + SIZE - 4, 8, 0, 0 }, "4 bytes past the end" },
		{ { dst, src, SIZE_MAX, 0, 0 }, "wraps" },
		{ { dst, unmapped, 8, 0, 0 }, "source 0x4000" },
		{ { freed, src, 8, 0, 0 }, "destination" },
		{ { dst, src, 8, 0x80, 0 }, "flags 0x80" },
		{ { dst, src, 8, KFDRT_COPY_CHAINED, 0 }, "flags 0x1000" },
		{ { dst, src, 8, 0, 1 }, "reserved" },
		{ { dst, src, 8, KFDRT_COPY_SHADER | KFDRT_COPY_SDMA, 0 },
		  "contradict" },
		{ { dst, src, 8, KFDRT_COPY_SWAP | KFDRT_COPY_INDIRECT_SRC, 0 },
		  "contradict" },
		{ { dst, src + 1, 8, KFDRT_COPY_INDIRECT_SRC, 0 },
		  "aligned 8-byte slot" },
	};

	OK(kfdrt_free(freed));
	*cause = cases[which].cause;
	return cases[which].copy;
}

#define BAD_COPIES 13

START_TEST(a_bad_entry_is_named_and_nothing_is_copied)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	uint8_t *before = rig_read(dst, SIZE);
	const char *cause;
	struct kfdrt_copy copies[] = { { dst, src, 16, 0, 0 },
				       { dst + 32, src, 16, 0, 0 },
				       bad_copy(_i, dst, src, &cause),
				       { NULL, NULL, 16, 0, 0 } };
	size_t bad;

	for (size_t i = 0; i < GPU_ENGINES; i++) {
		OK(kfdrt_set_option("engine", i ? "sdma" : "shader"));
		rig_count();
		FAILS(kfdrt_copy_batch(stream, copies, COUNT(copies), 0, &bad),
		      -EINVAL);
		ck_assert_uint_eq(bad, 2);
		CAUSE_HAS("entry 2: ");
		CAUSE_HAS(cause);
		rig_sync(stream);
		ck_assert_uint_eq(rig_count().doorbells, 0);
	}
	SAME(dst, before, SIZE);
	OK(kfdrt_copy_batch(stream, copies, 2, 0, &bad));
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
}

START_TEST(bad_boxes_are_refused)
{
	uint8_t *dst = rig_alloc(DEVICE, SIZE, 1),
		*src = rig_alloc(PINNED, SIZE, 2);
	const size_t huge = (size_t)1 << 32;
	const struct {
		struct kfdrt_box box;
		const char *cause;
	} cases[] = {
		{ { dst, src, 16, 2, 1, .dst_row_pitch = 15 }, "row pitch" },
		{ { dst, src, 16, 2, 2, .src_slice_pitch = 31 },
		  "slice pitch" },
		/* It would fit, but for the pointer's offset. */
		{ { dst + 1, src, 64, 8, 8, .flags = 0 }, "past the end" },
		{ { dst, src, 1, 2, 1, .src_row_pitch = SIZE },
		  "past the end" },
		{ { dst, src, huge, huge, 1, .flags = 0 }, "overflows" },
		{ { dst, src, 1, huge, huge + 1, .flags = 0 }, "overflows" },
		{ { dst, src, 1, 3, 1, .dst_row_pitch = SIZE_MAX / 2 + 1 },
		  "overflows" },
		{ { dst, src, 1, 1, 1, .flags = KFDRT_COPY_SWAP }, "flags" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct kfdrt_box boxes[] = { { dst, src, 8, 2, 2, .flags = 0 },
					     cases[i].box };
		size_t bad;

		FAILS(kfdrt_copy_boxes(stream, boxes, 2, 0, &bad), -EINVAL);
		CAUSE_HAS(cases[i].cause);
		ck_assert_uint_eq(bad, 1);
	}
	rig_sync(stream);
	SAME(dst, rig_alloc(PAGEABLE, SIZE, 1), SIZE);
}

START_TEST(bad_calls_are_refused)
{
	uint8_t *device = rig_alloc(DEVICE, SIZE, 1),
		*pinned = rig_alloc(PINNED, SIZE, 2);
	uint8_t *lazy = rig_alloc(LAZY, SIZE, 3);
	struct kfdrt_copy copy = { device, pinned, 8, 0, 0 };
	kfdrt_stream *other;
	kfdrt_event *event;
	size_t bad = 0;
	uint64_t time;

	FAILS(kfdrt_copy_batch(stream, &copy, KFDRT_MAX_ENTRIES + 1, 0, &bad),
	      -E2BIG);
	ck_assert_uint_eq(bad, KFDRT_NO_ENTRY);
	FAILS(kfdrt_copy_batch(stream, NULL, 1, 0, NULL), -EINVAL);
	FAILS(kfdrt_copy_batch(NULL, &copy, 1, 0, NULL), -EINVAL);
	FAILS(kfdrt_copy_batch(stream, &copy, 1, 0x8000, NULL), -EINVAL);
	FAILS(kfdrt_copy(stream, device, pinned, 8,
			 KFDRT_COPY_SDMA | KFDRT_COPY_SDMA_ENGINE(20)),
	      -EINVAL);
	FAILS(kfdrt_copy(stream, pinned, pinned + 8, 8,
			 KFDRT_COPY_DIRECT | KFDRT_COPY_SHADER),
	      -EREMOTE);
	FAILS(kfdrt_copy(stream, device, &time, 8, KFDRT_COPY_DIRECT),
	      -EREMOTE);
	FAILS(kfdrt_copy(stream, pinned, lazy, 8, KFDRT_COPY_INDIRECT_DST),
	      -EINVAL);
	FAILS(kfdrt_fill(stream, device, 0, 3, 9, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, device, 0, 4, 6, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, device, 0, 1, SIZE + 1, 0), -EINVAL);
	FAILS(kfdrt_stream_write_value(stream, pinned + 2, 4, 0), -EINVAL);
	FAILS(kfdrt_stream_write_value(stream, lazy, 4, 0), -EINVAL);
	FAILS(kfdrt_stream_wait_value(stream, pinned, 2, KFDRT_WAIT_EQUAL, 0,
				      0),
	      -EINVAL);
	FAILS(kfdrt_stream_wait_value(stream, pinned, 4,
				      KFDRT_WAIT_ANY_CLEAR + 1, 0, 0),
	      -EINVAL);
	FAILS(kfdrt_stream_create(gpu, KFDRT_STREAM_SPIN | KFDRT_STREAM_SLEEP,
				  &other),
	      -EINVAL);
	FAILS(kfdrt_stream_create(gpu, 0x8000, &other), -EINVAL);
	FAILS(kfdrt_submit_aql(stream, pinned, 1), -EINVAL);
	FAILS(kfdrt_host_function(stream, NULL, NULL), -EINVAL);
	OK(kfdrt_event_create(0, &event));
	FAILS(kfdrt_event_time(event, &time), -EINVAL);
	rig_sync(stream);
}

START_TEST(empty_work_does_nothing)
{
	struct kfdrt_copy copy = { 0 };
	struct kfdrt_box box = { .width = 1, .height = 1 };

	rig_count();
	OK(kfdrt_copy_batch(stream, NULL, 0, 0, NULL));
	OK(kfdrt_copy_batch(stream, &copy, 1, KFDRT_COPY_SDMA, NULL));
	OK(kfdrt_copy_boxes(stream, &box, 1, 0, NULL));
	OK(kfdrt_fill(stream, NULL, 0, 1, 0, 0));
	rig_sync(stream);
	ck_assert_uint_eq(rig_count().queues, 0);
}

START_TEST(read_only_memory_is_only_a_source)
{
	struct kfdrt_register_options options = {
		.flags = KFDRT_REGISTER_READ_ONLY
	};
	uint8_t *host = rig_alloc(PAGEABLE, SIZE, 1),
		*device = rig_alloc(DEVICE, SIZE, 2);

	OK(kfdrt_register(host, SIZE, &options, sizeof(options)));
	FAILS(kfdrt_copy(stream, host, device, SIZE, 0), -EINVAL);
	CAUSE_HAS("read-only");
	FAILS(kfdrt_copy(stream, device, host, SIZE, KFDRT_COPY_SWAP), -EINVAL);
	OK(kfdrt_copy(stream, device, host, SIZE, KFDRT_COPY_SHADER));
	rig_sync(stream);
	SAME(device, host, SIZE);
}

START_TEST(options_are_checked_and_read_back)
{
	struct kfdrt_option_info info;
	char value[32];

	FAILS(kfdrt_set_option("engine", "dma"), -EINVAL);
	CAUSE_HAS("auto|shader|sdma|cpu");
	FAILS(kfdrt_set_option("pending_cap", "1K"), -EINVAL);
	FAILS(kfdrt_set_option("pending_cap", "99999999999T"), -EINVAL);
	FAILS(kfdrt_set_option("nothing", "1"), -ENOENT);
	OK(kfdrt_set_option("Pending_Cap", "2 MiB"));
	OK(kfdrt_get_option("pending_cap", value, sizeof(value)));
	ck_assert_str_eq(value, "2097152");
	FAILS(kfdrt_get_option("pending_cap", value, 7), -ERANGE);

	OK(kfdrt_set_option("safe", "1"));
	for (size_t i = 0; !kfdrt_option_info(i, &info, sizeof(info)); i++) {
		OK(kfdrt_get_option(info.name, value, sizeof(value)));
		if (info.safe_value)
			ck_assert_str_eq(value, info.safe_value);
	}
}

void add_refusal_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "refusals");

	tcase_add_loop_test(tests, a_bad_entry_is_named_and_nothing_is_copied,
			    0, BAD_COPIES);
	tcase_add_test(tests, bad_boxes_are_refused);
	tcase_add_test(tests, bad_calls_are_refused);
	tcase_add_test(tests, empty_work_does_nothing);
	tcase_add_test(tests, read_only_memory_is_only_a_source);
	tcase_add_test(tests, options_are_checked_and_read_back);
}
