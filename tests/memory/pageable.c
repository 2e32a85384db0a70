/* The library's own work leaves pageable memory where and what it was. */
#include "base/clock.h"
#include "memory/linux.h"
#include "memory/suites.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Past the size from which the default profile pins. */
#define LARGE (48 * MIB)
#define SMALL (MIB + PAGE)

static void reopen_with_xnack(void)
{
	harness_need_svm();
	close_device();
	ck_ok(kfdrt_set_option("xnack", "on"));
	if (kfdrt_open(0, &device))
		harness_skip("XNACK stays off: %s", kfdrt_error_text());
	ck_ok(kfdrt_stream_create(device, 0, &stream));
}

static uint64_t staged_bytes(void)
{
	struct kfdrt_counters counters;

	ck_ok(kfdrt_read_counters(&counters, sizeof(counters)));
	return counters.staged_bytes;
}

static void expect_on_gpu(const char *far, const char *expected, size_t size)
{
	char *back = pinned_memory(size, 0);

	ck_ok(kfdrt_copy(stream, back, far, size, KFDRT_COPY_SDMA));
	finish();
	ck_assert(!memcmp(back, expected, size));
}

enum use {
	UPLOAD,
	DOWNLOAD,
	FILL,
	WRITE_VALUE,
	WAIT_VALUE,
	SLOT,
	LONG_INDIRECT,
	USE_COUNT
};

/* @host and @far hold ones and twos. Return: what @host's first byte becomes.
 */
static char queue_use(enum use use, char *host, char *far)
{
	char **slot = (char **)(use == SLOT ? host + 8 : pinned_memory(8, 0));
	const struct kfdrt_copy indirect = {
		slot, use == SLOT ? pinned_memory(SMALL, 0) : host, SMALL,
		KFDRT_COPY_INDIRECT_DST, 0
	};

	*slot = far;
	switch (use) {
	case UPLOAD:
		ck_ok(kfdrt_copy(stream, far, host, SMALL, KFDRT_COPY_SHADER));
		return 1;
	case DOWNLOAD:
		ck_ok(kfdrt_copy(stream, host, far, SMALL, KFDRT_COPY_SHADER));
		return 2;
	case FILL:
		ck_ok(kfdrt_fill(stream, host, 3, 1, SMALL, 0));
		return 3;
	case WRITE_VALUE:
		ck_ok(kfdrt_stream_write_value(stream, host, 4, 4));
		return 4;
	case WAIT_VALUE:
		ck_ok(kfdrt_stream_wait_value(stream, host, 4, KFDRT_WAIT_EQUAL,
					      5, 0xff));
		/* By now a shader polls the word. */
		ck_assert_int_eq(kfdrt_stream_wait(stream, 200 * MILLISECOND),
				 -ETIMEDOUT);
		*(volatile char *)host = 5;
		return 5;
	default:
		if (use == LONG_INDIRECT)
			ck_ok(kfdrt_set_option("pending_cap", "1M"));
		ck_ok(kfdrt_copy_batch(stream, &indirect, 1, 0, NULL));
		return 1;
	}
}

START_TEST(xnack_moves_no_pageable_memory_into_vram)
{
	char *host = map_pages(SMALL), *far;
	char expected;

	reopen_with_xnack();
	far = device_memory(SMALL, 0);
	ck_ok(kfdrt_fill(stream, far, 2, 1, SMALL, 0));
	finish();
	memset(host, 1, SMALL);
	expected = queue_use(_i, host, far);
	finish();
	if (harness_simulated())
		ck_assert_uint_eq(counter("svm_migrated_bytes"), 0);
	else
		ck_assert_uint_eq(absent_bytes(host, SMALL), 0);
	ck_assert_int_eq(host[0], expected);
	if (_i == UPLOAD || _i == LONG_INDIRECT)
		expect_on_gpu(far, host, SMALL);
}
END_TEST

static const struct {
	int protection, sharing;
} file_mappings[] = {
	{ PROT_READ | PROT_WRITE, MAP_PRIVATE },
	{ PROT_READ, MAP_PRIVATE },
	{ PROT_READ | PROT_WRITE, MAP_SHARED },
};

/* Once as KFD starts, and once with XNACK. SDMA keeps the CPU of an APU from
 * taking the copy, but takes no page faults. */
START_TEST(an_upload_leaves_a_mapped_file_alone)
{
	size_t kind = _i % ARRAY_SIZE(file_mappings);
	bool xnack = _i / ARRAY_SIZE(file_mappings);
	size_t size = xnack ? 2 * MIB : LARGE;
	int fd = scratch_file(size, 1);
	char *file, *far;

	if (xnack)
		reopen_with_xnack();
	ck_assert_int_eq(fsync(fd), 0);
	file = mmap(NULL, size, file_mappings[kind].protection,
		    file_mappings[kind].sharing, fd, 0);
	close(fd);
	ck_assert_ptr_ne(file, MAP_FAILED);
	far = device_memory(size, 0);

	uint64_t before = staged_bytes();

	ck_ok(kfdrt_copy(stream, far, file, size,
			 xnack ? KFDRT_COPY_SHADER : KFDRT_COPY_SDMA));
	finish();
	ck_assert_uint_eq(mapping_bytes(file, "Anonymous:"), 0);
	/* The simulator's KFD faults in no page, but the real one would have.
	 * The same goes for the pages that a shared mapping would dirty. */
	if (file_mappings[kind].protection & PROT_WRITE)
		ck_assert_uint_eq(staged_bytes() - before, size);
	else if (!has_xnack() && harness_has_svm())
		ck_assert_uint_eq(staged_bytes() - before, 0);
	expect_on_gpu(far + size - SMALL, file + size - SMALL, SMALL);
}
END_TEST

/* Linux keeps it in a file, but writing to it costs nothing. */
START_TEST(shared_memory_is_still_pinned)
{
	char *shared = mmap(NULL, LARGE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	char *far = device_memory(LARGE, 0);
	uint64_t before = staged_bytes();

	ck_assert_ptr_ne(shared, MAP_FAILED);
	harness_fill(shared + LARGE - SMALL, SMALL, 1);
	ck_ok(kfdrt_copy(stream, far, shared, LARGE, KFDRT_COPY_SDMA));
	finish();
	ck_assert_uint_eq(staged_bytes() - before, has_xnack() ? LARGE : 0);
	expect_on_gpu(far + LARGE - SMALL, shared + LARGE - SMALL, SMALL);
}
END_TEST

/* A download must not borrow pages that the GPU has mapped for reading. */
START_TEST(a_read_only_pin_is_no_destination)
{
	char *host = map_pages(LARGE), *far = device_memory(LARGE, 0);
	char *inner = host + MIB;

	ck_ok(register_with(inner, PAGE,
			    (struct kfdrt_register_options){
				    .flags = KFDRT_REGISTER_READ_ONLY }));
	ck_ok(kfdrt_fill(stream, far + MIB, 9, 1, PAGE, 0));
	ck_ok(kfdrt_copy(stream, host, far, LARGE, KFDRT_COPY_SDMA));
	finish();
	ck_assert(inner[0] == 9 && inner[PAGE - 1] == 9);
}
END_TEST

void add_pageable_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "pageable");

	tcase_add_loop_test(tests, xnack_moves_no_pageable_memory_into_vram, 0,
			    USE_COUNT);
	tcase_add_loop_test(tests, an_upload_leaves_a_mapped_file_alone, 0,
			    2 * ARRAY_SIZE(file_mappings));
	tcase_add_test(tests, shared_memory_is_still_pinned);
	tcase_add_test(tests, a_read_only_pin_is_no_destination);
}
