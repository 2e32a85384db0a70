/* Reservations, backings and mappings. */
#include "api/heap.h"
#include "virtual/suites.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHUNK (16 * PAGE)
#define RW KFDRT_ACCESS_READ_WRITE

static uint8_t *reserve(size_t size)
{
	void *start;

	OK(kfdrt_reserve(size, 0, NULL, &start));
	return start;
}

static kfdrt_backing create(kfdrt_device *on, size_t size, uint32_t flags)
{
	kfdrt_backing backing;

	OK(kfdrt_backing_create(on, size, flags, 0, &backing));
	return backing;
}

static void map(void *at, size_t size, kfdrt_backing backing, size_t offset)
{
	OK(kfdrt_map(at, size, backing, offset));
	OK(kfdrt_set_access(at, size, 0, RW));
}

/* The mapping holds the only reference. */
static uint8_t *map_new(uint8_t *at, size_t size)
{
	kfdrt_backing backing = create(gpu, size, 0);

	map(at, size, backing, 0);
	OK(kfdrt_backing_release(backing));
	return at;
}

static void expect_sum(const void *memory, uint64_t seed, size_t size,
		       int amount)
{
	uint8_t *expected = rig_alloc(PAGEABLE, size, seed);

	for (size_t i = 0; i < size; i++)
		expected[i] += amount;
	SAME(memory, expected, size);
}

static int descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	ck_assert_ptr_nonnull(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

/* The neighbours are this GPU's, the host's and the last GPU's. */
START_TEST(work_crosses_neighbouring_mappings)
{
	const size_t size = 3 * CHUNK;
	uint8_t *start = reserve(size + PAGE);
	uint8_t *source = rig_alloc(PINNED, size, 1);
	uint8_t *expected = rig_alloc(PAGEABLE, size, 1);
	struct kfdrt_box box = { start + 5, source, 100,
				 40,	    1,	    .dst_row_pitch = 4500 };

	rig_need_links();
	OK(kfdrt_map(start, CHUNK, create(gpu, CHUNK, 0), 0));
	OK(kfdrt_map(start + CHUNK, CHUNK,
		     create(gpu, CHUNK, KFDRT_BACKING_HOST), 0));
	OK(kfdrt_map(start + 2 * CHUNK, CHUNK, create(rig_peer(), CHUNK, 0),
		     0));
	OK(kfdrt_set_access(start, size, 0, RW));
	OK(kfdrt_copy(stream, start, source, size, engines[_i]));
	OK(kfdrt_fill(stream, start + CHUNK - 3, 0x5a, 1, CHUNK + 9,
		      engines[_i]));
	memset(expected + CHUNK - 3, 0x5a, CHUNK + 9);
	OK(kfdrt_copy_boxes(stream, &box, 1, engines[_i], NULL));
	for (size_t row = 0; row < box.height; row++)
		memcpy(expected + 5 + row * 4500, source + row * 100, 100);
	rig_add(stream, start + 2 * CHUNK - 128, 256, 1);
	for (size_t i = 0; i < 256; i++)
		expected[2 * CHUNK - 128 + i]++;
	rig_sync(stream);
	SAME(start, expected, size);

	FAILS(kfdrt_copy(stream, start + 1, source, size, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, start + size, 0, 1, 1, 0), -EINVAL);
	CAUSE_HAS("nothing is mapped");
	OK(kfdrt_unmap(start, size));
	OK(kfdrt_unreserve(start, size + PAGE));
}

START_TEST(one_backing_appears_at_several_addresses)
{
	kfdrt_backing backing = create(gpu, CHUNK, 0);
	uint8_t *start = reserve(3 * CHUNK);

	map(start, CHUNK, backing, 0);
	map(start + CHUNK, CHUNK, backing, 0);
	map(start + 2 * CHUNK, PAGE, backing, 3 * PAGE);
	OK(kfdrt_backing_release(backing));
	upload(start, CHUNK, 1);
	HOLDS(start + CHUNK, 1, CHUNK);
	SAME(start + 2 * CHUNK, rig_read(start + 3 * PAGE, PAGE), PAGE);
	OK(kfdrt_unmap(start, CHUNK));
	upload(start + 2 * CHUNK, PAGE, 2);
	HOLDS(start + CHUNK + 3 * PAGE, 2, PAGE);
}

/* The second form maps parts, for which Linux itself flushes no TLB. */
START_TEST(an_address_shows_its_latest_backing)
{
	size_t size = _i ? CHUNK / 2 : CHUNK;
	kfdrt_backing backings[] = { create(gpu, CHUNK, 0),
				     create(gpu, CHUNK, 0) };
	uint8_t *start = reserve(CHUNK);

	for (int round = 0; round < 4; round++) {
		map(start, size, backings[round % 2], 0);
		if (round < 2)
			upload(start, size, round);
		rig_add(stream, start, PAGE, 1);
		rig_sync(stream);
		expect_sum(start, round % 2, PAGE, 1 + round / 2);
		OK(kfdrt_unmap(start, size));
	}
}

START_TEST(access_is_given_and_taken_away)
{
	uint8_t *start = reserve(CHUNK), *host = rig_alloc(PINNED, CHUNK, 1);
	enum kfdrt_access access;

	OK(kfdrt_map(start, CHUNK, create(gpu, CHUNK, 0), 0));
	FAILS(kfdrt_copy(stream, host, start, 8, 0), -EINVAL);
	CAUSE_HAS("no access");
	FAILS(kfdrt_stream_write_value(stream, start, 4, 0), -EINVAL);
	OK(kfdrt_set_access(start, CHUNK, 0, RW));
	upload(start, CHUNK, 2);

	OK(kfdrt_set_access(start, CHUNK, 0, KFDRT_ACCESS_READ));
	OK(kfdrt_get_access(start + 9, 0, &access));
	ck_assert_int_eq(access, KFDRT_ACCESS_READ);
	FAILS(kfdrt_copy(stream, start, host, 8, 0), -EINVAL);
	FAILS(kfdrt_fill(stream, start, 0, 1, 8, 0), -EINVAL);
	HOLDS(start, 2, CHUNK);

	OK(kfdrt_set_access(start, CHUNK, 0, KFDRT_ACCESS_NONE));
	FAILS(kfdrt_copy(stream, host, start, 8, 0), -EINVAL);
	OK(kfdrt_set_access(start, CHUNK, KFDRT_HOST, KFDRT_ACCESS_READ));
	ck_assert_mem_eq(start, rig_alloc(PAGEABLE, 64, 2), 64);
	OK(kfdrt_set_access(start, CHUNK, 0, RW));
	upload(start, CHUNK, 3);
	HOLDS(start, 3, CHUNK);
}

/* In turn it is read-only, without access, and unmapped. */
START_TEST(a_kernel_faults_where_it_may_not_write)
{
	uint8_t *start = map_new(reserve(CHUNK), CHUNK);

	rig_add(stream, start, 64, 1);
	if (_i < 2)
		OK(kfdrt_set_access(start, CHUNK, 0,
				    _i ? KFDRT_ACCESS_NONE
				       : KFDRT_ACCESS_READ));
	else
		OK(kfdrt_unmap(start, CHUNK));
	rig_sync(stream);
	rig_add(stream, start, 64, 1);
	FAILS(kfdrt_stream_wait(stream, KFDRT_FOREVER), -EFAULT);
	CAUSE_HAS(_i < 2 ? "access" : "freed");
}

START_TEST(a_peer_gets_whole_backings)
{
	kfdrt_backing backing = create(gpu, CHUNK, 0);
	int last = kfdrt_device_index(rig_peer());
	uint8_t *start = reserve(2 * CHUNK);
	kfdrt_stream *other;

	rig_need_links();
	map(start, CHUNK, backing, 0);
	upload(start, CHUNK, 1);
	OK(kfdrt_set_access(start, CHUNK, last, RW));
	OK(kfdrt_stream_create(rig_peer(), 0, &other));
	rig_add(other, start, PAGE, 3);
	rig_sync(other);
	expect_sum(start, 1, PAGE, 3);

	OK(kfdrt_set_access(start, CHUNK, last, KFDRT_ACCESS_READ));
	FAILS(kfdrt_copy(other, start, rig_alloc_on(rig_peer(), DEVICE, 8, 0),
			 8, 0),
	      -EINVAL);
	FAILS(kfdrt_stream_write_value(other, start, 4, 0), -EINVAL);
	OK(kfdrt_stream_write_value(stream, start, 4, 0));
	upload(start, CHUNK, 2);
	map(start + CHUNK, PAGE, backing, 0);
	FAILS(kfdrt_set_access(start + CHUNK, PAGE, last, RW), -ENOTSUP);
	HOLDS(start + CHUNK, 2, PAGE);
}

static void release_later(void *flag)
{
	usleep(20 * 1000);
	rig_release(flag);
}

START_TEST(an_unmap_waits_and_makes_graphs_stale)
{
	uint8_t *start = map_new(reserve(CHUNK), CHUNK);
	struct kfdrt_copy copy = { rig_alloc(PINNED, CHUNK, 0), start,
				   .size = CHUNK };
	kfdrt_batch *batch;

	upload(start, CHUNK, 1);
	OK(kfdrt_prepare_copies(gpu, &copy, 1, 0, NULL, &batch));
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);

	OK(kfdrt_replay(stream, batch));
	OK(kfdrt_host_function(rig_stream(0), release_later, flag));
	OK(kfdrt_unmap(start, CHUNK));
	HOLDS(copy.dst, 1, CHUNK);
	map_new(start, CHUNK);
	FAILS(kfdrt_replay(stream, batch), -ESTALE);
}

START_TEST(thousands_of_mappings_cost_the_same_each)
{
	const size_t count = harness_simulated() ? 2000 : 200;
	uint8_t *start = reserve(count * PAGE);
	uint64_t first;
	int open;

	upload(map_new(start, PAGE), PAGE, 0);
	open = descriptors();
	rig_count();
	map_new(start + PAGE, PAGE);
	first = rig_count().ioctls;
	ck_assert_uint_le(first, 10);
	for (size_t i = 2; i < count; i++)
		map_new(start + i * PAGE, PAGE);
	ck_assert_uint_eq(rig_count().ioctls, first * (count - 2));
	/* The simulator keeps one for each buffer that has been exported. */
	if (!harness_simulated())
		ck_assert_int_eq(descriptors(), open);
	upload(start, count * PAGE, 1);
	HOLDS(start, 1, count * PAGE);
	OK(kfdrt_unmap(start, count * PAGE));
}

START_TEST(memory_goes_with_its_last_reference_and_mapping)
{
	uint8_t *start = reserve(MIB);
	kfdrt_backing backing, again;
	struct kfdrt_backing_info info;

	OK(kfdrt_set_option("memory_limit", "1M"));
	OK(kfdrt_backing_create(gpu, MIB, 0, 77, &backing));
	map(start, MIB, backing, 0);
	OK(kfdrt_backing_release(backing));
	FAILS(kfdrt_backing_release(backing), -EINVAL);
	FAILS(kfdrt_backing_create(gpu, PAGE, 0, 0, &again), -ENOMEM);
	OK(kfdrt_backing_retain(start + 5, &again));
	ck_assert_uint_eq(again, backing);
	OK(kfdrt_unmap(start, MIB));
	OK(kfdrt_backing_info(backing, &info, sizeof(info)));
	ck_assert(info.size == MIB && info.tag == 77 && !info.device);
	OK(kfdrt_backing_release(backing));
	ck_assert_uint_ne(create(gpu, MIB, 0), backing);
}

/* vLLM frees and reserves its addresses again when it sleeps. */
START_TEST(freed_addresses_can_be_reserved_again)
{
	void *start, *again;

	OK(kfdrt_reserve(CHUNK, 64 * MIB, NULL, &start));
	ck_assert_uint_eq((uintptr_t)start % (64 * MIB), 0);
	OK(kfdrt_reserve(CHUNK, 0, start, &again));
	ck_assert_ptr_ne(again, start);
	OK(kfdrt_unreserve(start, CHUNK));
	OK(kfdrt_reserve(CHUNK, 0, start, &again));
	ck_assert_ptr_eq(again, start);
}

START_TEST(bad_calls_are_refused)
{
	kfdrt_backing backing = create(gpu, CHUNK, 0), other;
	uint8_t *start = reserve(2 * CHUNK),
		*device = rig_alloc(DEVICE, MIB, 0);
	void *pointer;

	FAILS(kfdrt_reserve(PAGE + 1, 0, NULL, &pointer), -EINVAL);
	FAILS(kfdrt_reserve(PAGE, 3, NULL, &pointer), -EINVAL);
	FAILS(kfdrt_reserve(-PAGE, 0, NULL, &pointer), -ENOMEM);
	FAILS(kfdrt_backing_create(gpu, PAGE, 0x8000, 0, &other), -EINVAL);
	FAILS(kfdrt_backing_create(gpu, MIB << 24, 0, 0, &other), -ENOMEM);
	FAILS(kfdrt_backing_import(gpu, STDERR_FILENO, 0, &other), -EINVAL);
	FAILS(kfdrt_map(device, CHUNK, backing, 0), -EINVAL);
	FAILS(kfdrt_map(start + CHUNK + PAGE, CHUNK, backing, 0), -EINVAL);
	CAUSE_HAS("within one reservation");
	FAILS(kfdrt_map(start, CHUNK, backing, PAGE), -EINVAL);
	FAILS(kfdrt_map(start, CHUNK, backing + 1, 0), -EINVAL);
	FAILS(kfdrt_copy(stream, start, device, 8, 0), -EINVAL);
	CAUSE_HAS("reservation");
	map(start, CHUNK, backing, 0);
	FAILS(kfdrt_map(start + PAGE, CHUNK, backing, 0), -EINVAL);
	CAUSE_HAS("overlap");
	FAILS(kfdrt_unmap(start, PAGE), -EINVAL);
	FAILS(kfdrt_unmap(start, 2 * CHUNK), -EINVAL);
	FAILS(kfdrt_unmap(device, MIB), -EINVAL);
	FAILS(kfdrt_set_access(start, CHUNK, 63, RW), -EINVAL);
	FAILS(kfdrt_set_access(start, CHUNK, 0, 2), -EINVAL);
	FAILS(kfdrt_free(start), -EINVAL);
	FAILS(kfdrt_register(start + CHUNK, PAGE, NULL, 0), -EEXIST);
	FAILS(kfdrt_unreserve(start, CHUNK), -EINVAL);
	FAILS(kfdrt_unreserve(start, 2 * CHUNK), -EBUSY);
	upload(start, CHUNK, 1);
	HOLDS(start, 1, CHUNK);
}

/* The child imports for the last GPU, and in the third form sees no other. */
START_TEST(another_process_maps_an_exported_backing)
{
	kfdrt_backing backing =
		create(gpu, CHUNK, _i == 1 ? KFDRT_BACKING_HOST : 0);
	uint8_t *start = reserve(CHUNK);
	int fd, status, gpus = rig_gpu_count();
	pid_t child;

	rig_need_links();
	map(start, CHUNK, backing, 0);
	upload(start, CHUNK, 1);
	OK(kfdrt_backing_export(backing, &fd));
	child = fork();
	if (!child) {
		char last[16];

		snprintf(last, sizeof(last), "%d", gpus - 1);
		if (_i == 2)
			setenv("ROCR_VISIBLE_DEVICES", last, 1);
		rig_reopen();
		FAILS(kfdrt_backing_release(backing), -EINVAL);
		OK(kfdrt_backing_import(rig_peer(), fd, 0, &backing));
		close(fd);
		map(start = reserve(CHUNK), CHUNK, backing, 0);
		HOLDS(start, 1, CHUNK);
		upload(start, CHUNK, 2);
		_exit(0);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	close(fd);
	HOLDS(start, 2, CHUNK);
}

START_TEST(a_range_is_found_in_its_dma_buf)
{
	uint8_t *small = (rig_alloc(DEVICE, 300, 0), rig_alloc(DEVICE, 300, 1));
	size_t offset;
	void *whole;
	int fd;

	FAILS(kfdrt_export_range(small, 301, &fd, &offset), -EINVAL);
	OK(kfdrt_export_range(small + 7, 100, &fd, &offset));
	OK(kfdrt_import(gpu, fd, &whole, NULL));
	HOLDS((uint8_t *)whole + offset - 7, 1, 300);
}

static int use_everything(void)
{
	kfdrt_backing backing;
	void *start;
	int error = kfdrt_reserve(2 * CHUNK, 0, NULL, &start);

	if (!error)
		error = kfdrt_backing_create(gpu, CHUNK, 0, 0, &backing);
	if (!error)
		error = kfdrt_map(start, CHUNK, backing, 0);
	if (!error)
		error = kfdrt_map((char *)start + CHUNK, PAGE, backing, 0);
	if (!error)
		error = kfdrt_set_access(start, CHUNK + PAGE, 0, RW);
	return error;
}

/* Each allocation of the heap fails in turn, and in the second form each
 * ioctl. */
START_TEST(no_failure_leaks)
{
	static const char *const live[] = { "live_buffers", "live_mappings",
					    "live_vram_bytes",
					    "live_gtt_bytes" };
	uint64_t before[COUNT(live)];
	int failures = 0;

	for (int nth = 0; nth < 40; nth++) {
		char fault[64];

		snprintf(fault, sizeof(fault), "ioctl:nth=%d", nth);
		if (_i && nth)
			harness_inject(fault);
		heap_fail(_i ? 0 : nth);
		int error = use_everything();

		heap_fail(0);
		harness_inject("clear");
		failures += error != 0;
		ck_assert(!error || error == -ENOMEM);
		rig_reopen();
		for (size_t i = 0; i < COUNT(live); i++) {
			if (!nth)
				before[i] =
					harness_stat(live[i], HARNESS_ALL_GPUS);
			ck_assert_uint_eq(
				harness_stat(live[i], HARNESS_ALL_GPUS),
				before[i]);
		}
	}
	ck_assert_int_gt(failures, 10);
}

void add_mapping_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "mappings");

	tcase_add_loop_test(tests, work_crosses_neighbouring_mappings, 0,
			    COUNT(engines));
	tcase_add_test(tests, one_backing_appears_at_several_addresses);
	tcase_add_loop_test(tests, an_address_shows_its_latest_backing, 0, 2);
	tcase_add_test(tests, access_is_given_and_taken_away);
	tcase_add_loop_test(tests, a_kernel_faults_where_it_may_not_write, 0,
			    3);
	if (rig_gpu_count() > 1)
		tcase_add_test(tests, a_peer_gets_whole_backings);
	tcase_add_test(tests, an_unmap_waits_and_makes_graphs_stale);
	tcase_add_test(tests, thousands_of_mappings_cost_the_same_each);
	tcase_add_test(tests, memory_goes_with_its_last_reference_and_mapping);
	tcase_add_test(tests, freed_addresses_can_be_reserved_again);
	tcase_add_test(tests, bad_calls_are_refused);
	tcase_add_loop_test(tests, another_process_maps_an_exported_backing, 0,
			    3);
	tcase_add_test(tests, a_range_is_found_in_its_dma_buf);
	if (harness_simulated())
		tcase_add_loop_test(tests, no_failure_leaks, 0, 2);
}
