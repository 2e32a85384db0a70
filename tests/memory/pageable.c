/* The library's own work leaves pageable memory where and what it was. */
#include "base/clock.h"
#include "memory/linux.h"
#include "memory/suites.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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

static struct kfdrt_counters counters(void)
{
	struct kfdrt_counters read;

	ck_ok(kfdrt_read_counters(&read, sizeof(read)));
	return read;
}

static uint64_t staged_bytes(void)
{
	return counters().staged_bytes;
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

/* @host and @far hold ones and twos. Return: what @host's first byte
 * becomes. */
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

/* Refuse the ioctl that asks /proc/self/maps for one mapping, in all threads,
 * as Linux does before 6.11. */
static void refuse_maps_queries(void)
{
	const uint32_t query = 0xc0686611;
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args[1])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, query, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		    SECCOMP_FILTER_FLAG_TSYNC, &program))
		harness_skip("there is no seccomp: %m");
}

/* As KFD starts, with XNACK, and as on an old kernel. SDMA keeps the CPU of an
 * APU from taking the copy, but takes no page faults. */
START_TEST(an_upload_leaves_a_mapped_file_alone)
{
	size_t kind = _i % ARRAY_SIZE(file_mappings);
	bool xnack = _i / ARRAY_SIZE(file_mappings) == 1;
	size_t size = xnack ? 2 * MIB : LARGE;
	int fd = scratch_file(size, 1);
	char *file, *far;

	if (xnack)
		reopen_with_xnack();
	if (_i / ARRAY_SIZE(file_mappings) == 2)
		refuse_maps_queries();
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

static void need_pinning(void)
{
	if (has_xnack())
		harness_skip("with XNACK on, nothing is pinned");
}

static bool is_integrated(void)
{
	struct kfdrt_device_info info;

	ck_ok(kfdrt_device_info(0, &info, sizeof(info)));
	return info.flags & KFDRT_DEVICE_INTEGRATED;
}

static void note_initial(void *initials, const struct kfdrt_step *step)
{
	ck_assert_uint_lt(strlen(initials), 63);
	strncat(initials, step->what, 1);
}

/* The buffer starts in the middle of a page, as one from malloc() does. */
START_TEST(the_next_part_is_pinned_while_one_is_copied)
{
	char *host = map_pages(LARGE + PAGE) + 16,
	     *far = device_memory(LARGE, 0);
	char *expected = map_pages(LARGE);
	struct kfdrt_copy copy = { far, host, LARGE, 0, 0 };
	uint64_t staged = staged_bytes(), pins = 0, pinned = 0;
	bool apu = is_integrated();
	size_t parts = apu ? 2 : 6;
	char steps[64] = "";

	need_pinning();
	harness_fill(host, LARGE, 1);
	harness_fill(expected, LARGE, 1);
	if (harness_simulated()) {
		pins = counter("userptr_allocs");
		pinned = counter("live_userptr_bytes");
	}
	for (int download = 0; download < 2; download++) {
		steps[0] = '\0';
		ck_ok(kfdrt_plan_copies(stream, &copy, 1, 0, NULL, note_initial,
					steps));
		/* Pin, copy and unpin, for each part. */
		ck_assert_str_eq(steps, apu ? "pcpcuu" : "pcpcupcupcupcupcuu");
		ck_ok(kfdrt_copy_batch(stream, &copy, 1, 0, NULL));
		finish();
		if (!download)
			memset(host, 0, LARGE);
		copy = (struct kfdrt_copy){ host, far, LARGE, 0, 0 };
	}
	ck_assert(!memcmp(host, expected, LARGE));
	ck_assert(!host[-1] && !host[LARGE]);
	ck_assert_uint_eq(staged_bytes(), staged);
	if (!harness_simulated())
		return;
	ck_assert_uint_eq(counter("userptr_allocs") - pins, 2 * parts);
	ck_assert_uint_eq(counter("live_userptr_bytes"), pinned);
	ck_assert_uint_ge(counter("peak_userptr_bytes") - pinned,
			  2 * LARGE / parts);
	ck_assert_uint_le(counter("peak_userptr_bytes") - pinned,
			  2 * LARGE / parts + 2 * MIB);
}
END_TEST

START_TEST(entries_that_share_a_page_are_both_pinned)
{
	const size_t size = 32 * MIB + 8;
	char *host = map_pages(2 * size), *far = device_memory(2 * size, 0);
	const struct kfdrt_copy copies[] = {
		{ far + size, host, size, 0, 0 },
		{ far, host + size, size, 0, 0 },
	};
	uint64_t staged = staged_bytes();

	need_pinning();
	harness_fill(host + size - SMALL, 2 * SMALL, 1);
	ck_ok(kfdrt_copy_batch(stream, copies, 2, KFDRT_COPY_SDMA, NULL));
	finish();
	ck_assert_uint_eq(staged_bytes(), staged);
	expect_on_gpu(far + 2 * size - SMALL, host + size - SMALL, SMALL);
	expect_on_gpu(far, host + size, SMALL);
}
END_TEST

/* The caller takes a snapshot and a shader does the rest, so any thread that
 * starts is a helper. */
START_TEST(threads_share_a_copy_from_one_mib)
{
	size_t size = MIB - !_i;
	char *src = map_pages(size), *dst = pinned_memory(size, 0);
	uint64_t threads = counters().threads;

	harness_fill(src, size, 1);
	ck_ok(kfdrt_copy(stream, dst, src, size,
			 KFDRT_COPY_READ_IN_CALL | KFDRT_COPY_SHADER));
	ck_assert_uint_eq(counters().threads - threads, _i);
	finish();
	ck_assert(!memcmp(dst, src, size));
}
END_TEST

/* Entries of many sizes start and end anywhere in the threads' slices. On
 * MI300X they are staged; on MI300A the threads reach device memory. */
START_TEST(a_shared_copy_moves_each_byte_once)
{
	const size_t total = 9 * MIB;
	char *host = map_pages(total), *other = map_pages(total);
	char *near = map_pages(total), *far = device_memory(total, 0);
	char *expected = map_pages(total);
	struct kfdrt_box box = { .dst = far,
				 .src = host,
				 .width = 1001,
				 .height = 700,
				 .depth = 5,
				 .dst_row_pitch = 1001,
				 .dst_slice_pitch = (size_t)1001 * 700,
				 .src_row_pitch = 1100,
				 .src_slice_pitch = (size_t)1100 * 1000 };
	struct kfdrt_copy copies[64];
	uint64_t seed = _i;
	size_t count = 0, at = 0;

	harness_fill(host, total, 1);
	harness_fill(other, total, 2);
	for (; at < total - MIB && count < ARRAY_SIZE(copies); count++) {
		size_t size =
			1 + (harness_random(&seed) % MIB >> count % 3 * 3);

		copies[count] = (struct kfdrt_copy){ host + at, other + at,
						     size, KFDRT_COPY_SWAP, 0 };
		at += size;
	}
	/* A byte that was swapped twice, or never, would show. */
	ck_ok(kfdrt_copy_batch(stream, copies, count, 0, NULL));
	ck_ok(kfdrt_copy_boxes(stream, &box, 1, 0, NULL));
	ck_ok(kfdrt_copy(stream, near, far, 5 * box.dst_slice_pitch, 0));
	finish();
	harness_fill(expected, total, 1);
	ck_assert(!memcmp(other, expected, at));
	harness_fill(expected, total, 2);
	ck_assert(!memcmp(host, expected, at));
	for (size_t z = 0; z < box.depth; z++)
		for (size_t y = 0; y < box.height; y++)
			if (memcmp(near + z * box.dst_slice_pitch +
					   y * box.dst_row_pitch,
				   host + z * box.src_slice_pitch +
					   y * box.src_row_pitch,
				   box.width) != 0)
				ck_abort_msg("row %zu of slice %zu", y, z);

	/* An entry that overlaps itself is left to one thread. */
	harness_fill(host, total, 2);
	ck_ok(kfdrt_copy(stream, host + 100, host, total - 100, 0));
	finish();
	ck_assert(!memcmp(host + 100, expected, total - 100));
}
END_TEST

/* The library asks with msync() whether pageable memory exists. */
static _Atomic unsigned int msyncs;

int msync(void *addr, size_t len, int flags)
{
	msyncs++;
	return (int)syscall(SYS_msync, addr, len, flags);
}

#define ISLANDS 3
#define ISLAND_PAGES 100
#define ISLAND_BYTES (ISLAND_PAGES * PAGE)
#define ENTRIES ((size_t)ISLANDS * ISLAND_PAGES)
#define ENTRY_BYTES 48

#define MAPPED_BYTES (ISLANDS * (ISLAND_BYTES + PAGE))

/* Unmap the page after each island but the last. Do it just before the call, so
 * that no other mapping comes to lie there. */
static void make_holes(char *pages)
{
	for (size_t i = 1; i < ISLANDS; i++)
		ck_ok(munmap(pages + i * (ISLAND_BYTES + PAGE) - PAGE, PAGE));
}

/* One upload from each page, in an order that jumps between the islands. */
static void lay_out_uploads(struct kfdrt_copy copies[ENTRIES], char *far,
			    const char *pages)
{
	for (size_t i = 0; i < ENTRIES; i++) {
		size_t page = i * 107 % ENTRIES;

		copies[i] = (struct kfdrt_copy){
			far + i * ENTRY_BYTES,
			pages + (page + page / ISLAND_PAGES) * PAGE + i,
			ENTRY_BYTES, 0, 0
		};
	}
}

START_TEST(a_batch_checks_ranges_of_pageable_memory_and_not_each_entry)
{
	char *far = device_memory(ENTRIES * ENTRY_BYTES, 0);
	char *back = map_pages(ENTRIES * PAGE),
	     *pages = map_pages(MAPPED_BYTES);
	struct kfdrt_copy ups[ENTRIES], downs[ENTRIES];
	unsigned int before = msyncs;

	harness_fill(pages, MAPPED_BYTES, 1);
	lay_out_uploads(ups, far, pages);
	make_holes(pages);
	ck_ok(kfdrt_copy_batch(stream, ups, ENTRIES, 0, NULL));
	/* It closes in on each hole by halves. */
	ck_assert_uint_le(msyncs - before, 40);
	for (size_t i = 0; i < ENTRIES; i++)
		downs[i] = (struct kfdrt_copy){ back + i * PAGE, ups[i].dst,
						ENTRY_BYTES, 0, 0 };
	before = msyncs;
	ck_ok(kfdrt_copy_batch(stream, downs, ENTRIES, 0, NULL));
	ck_assert_uint_eq(msyncs - before, 1);
	ck_assert_str_eq(kfdrt_last_error(), "");
	finish();
	for (size_t i = 0; i < ENTRIES; i++)
		ck_assert_mem_eq(downs[i].dst, ups[i].src, ENTRY_BYTES);
}
END_TEST

/* Its neighbours in the list, and in memory, are good. */
START_TEST(a_bad_entry_among_many_pageable_ones_is_named)
{
	char *far = device_memory(ENTRIES * ENTRY_BYTES, 0);
	char *pages = map_pages(MAPPED_BYTES),
	     *known = pages + 7 * PAGE + PAGE / 2;
	const struct kfdrt_copy mistakes[] = {
		{ far, pages + ISLAND_BYTES, 1, 0, 0 },
		{ far, pages + ISLAND_BYTES - 8, 9, 0, 0 },
		{ far, known + 60, 5, 0, 0 },
		{ far + ENTRIES * ENTRY_BYTES - 8, pages, 9, 0, 0 },
		{ far, NULL, 8, 0, 0 },
		{ far, pages, SIZE_MAX, 0, 0 },
	};
	struct kfdrt_copy copies[ENTRIES];
	uint64_t seed = 1;

	/* A copy may not run out of a registration, as it could out of a
	 * page. */
	ck_ok(register_with(known, 64, (struct kfdrt_register_options){ 0 }));
	lay_out_uploads(copies, far, pages);
	ck_ok(kfdrt_copy_batch(stream, copies, ENTRIES, 0, NULL));
	finish();
	make_holes(pages);
	for (size_t i = 0; i < 8 * ARRAY_SIZE(mistakes); i++) {
		size_t at = harness_random(&seed) % (ENTRIES - 1), bad;

		lay_out_uploads(copies, far, pages);
		copies[at] = copies[ENTRIES - 1] =
			mistakes[i % ARRAY_SIZE(mistakes)];
		ck_assert_int_eq(
			kfdrt_copy_batch(stream, copies, ENTRIES, 0, &bad),
			-EINVAL);
		ck_assert_uint_eq(bad, at);
	}
}
END_TEST

void add_pageable_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "pageable");

	tcase_add_loop_test(tests, xnack_moves_no_pageable_memory_into_vram, 0,
			    USE_COUNT);
	tcase_add_loop_test(tests, an_upload_leaves_a_mapped_file_alone, 0,
			    3 * ARRAY_SIZE(file_mappings));
	tcase_add_test(tests, shared_memory_is_still_pinned);
	tcase_add_test(tests, a_read_only_pin_is_no_destination);
	tcase_add_test(tests, the_next_part_is_pinned_while_one_is_copied);
	tcase_add_test(tests, entries_that_share_a_page_are_both_pinned);
	tcase_add_loop_test(tests, threads_share_a_copy_from_one_mib, 0, 2);
	tcase_add_loop_test(tests, a_shared_copy_moves_each_byte_once, 0, 2);
	tcase_add_test(
		tests,
		a_batch_checks_ranges_of_pageable_memory_and_not_each_entry);
	tcase_add_test(tests, a_bad_entry_among_many_pageable_ones_is_named);
}
