/* Memory that other GPUs, other processes and forked children see. */
#include "memory/suites.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_success(pid_t child)
{
	int status;

	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

static void need_link(void)
{
	struct kfdrt_device_info info;

	ck_ok(kfdrt_device_info(0, &info, sizeof(info)));
	if (!(info.peers & 2))
		harness_skip("GPU 0 has no link to GPU 1");
}

#ifdef HAVE_GPU_CC
static void store_from(kfdrt_device *gpu, void *target)
{
	kfdrt_stream *other;

	ck_ok(kfdrt_stream_create(gpu, 0, &other));
	launch_store(other, target, 9);
	ck_ok(kfdrt_stream_wait(other, PATIENCE_NS));
	kfdrt_stream_destroy(other);
}

START_TEST(host_memory_follows_to_a_later_gpu)
{
	char *memory[] = { pinned_memory(8, 0), pinned_memory(MIB, 0),
			   managed_or_pinned(8), map_pages(PAGE),
			   map_pages(PAGE) };

	/* With XNACK the last is an SVM range, and the one before a userptr. */
	if (has_xnack())
		ck_ok(kfdrt_advise(memory[4], PAGE, KFDRT_ADVISE_READ_MOSTLY,
				   0));
	ck_ok(kfdrt_register(memory[3], PAGE, NULL, 0));
	ck_ok(kfdrt_register(memory[4], PAGE, NULL, 0));
	for (size_t i = 0; i < ARRAY_SIZE(memory); i++)
		ck_assert_uint_eq(info_of(memory[i]).devices, 1);
	open_other(1);
	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		ck_assert_uint_eq(info_of(memory[i]).devices, 3);
		store_from(open_other(1), memory[i]);
		ck_assert_int_eq(memory[i][0], 9);
	}
}
END_TEST

START_TEST(a_peer_gets_present_and_future_memory)
{
	char *memory[] = { device_memory(8, 0), device_memory(MIB, 0), NULL };
	char *back = pinned_memory(1, 0);
	kfdrt_device *peer = open_other(1);

	need_link();
	ck_assert_uint_eq(info_of(memory[0]).devices, 1);
	ck_ok(kfdrt_enable_peer(peer, device));
	memory[2] = device_memory(64 * KIB, 0);
	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		ck_assert_uint_eq(info_of(memory[i]).devices, 3);
		store_from(peer, memory[i]);
		*back = 0;
		ck_ok(kfdrt_copy(stream, back, memory[i], 1, 0));
		finish();
		ck_assert_int_eq(*back, 9);
	}
}
END_TEST
#endif

static bool fill_imported(int fd, size_t least)
{
	void *pointer;
	size_t size;

	return !kfdrt_open(0, &device) &&
	       !kfdrt_stream_create(device, 0, &stream) &&
	       !kfdrt_import(device, fd, &pointer, &size) && size >= least &&
	       !kfdrt_fill(stream, pointer, 0x5a, 1, least, 0) &&
	       !kfdrt_stream_wait(stream, PATIENCE_NS) && !kfdrt_free(pointer);
}

START_TEST(another_process_writes_a_dma_buf)
{
	char *shared = device_memory(5000, KFDRT_ALLOC_SHAREABLE);
	char *back = pinned_memory(5000, 0);
	pid_t child;
	int fd;

	ck_ok(kfdrt_export(shared, &fd));
	ck_assert(fcntl(fd, F_GETFD) & FD_CLOEXEC);
	child = fork();
	if (!child)
		_exit(!fill_imported(fd, 5000));
	expect_success(child);
	close(fd);
	ck_ok(kfdrt_copy(stream, back, shared, 5000, 0));
	finish();
	ck_assert(back[0] == 0x5a && back[4999] == 0x5a);
}
END_TEST

/* The importer has not opened the owner, and in the second form cannot see
 * it. */
START_TEST(another_process_writes_a_peers_dma_buf)
{
	char *back = pinned_memory(PAGE, 0);
	void *shared;
	pid_t child;
	int fd;

	need_link();
	ck_ok(kfdrt_alloc_device(open_other(1), PAGE, KFDRT_ALLOC_SHAREABLE,
				 &shared));
	ck_ok(kfdrt_export(shared, &fd));
	child = fork();
	if (!child) {
		if (harness_simulated())
			harness_inject("kfd-version:minor=23");
		if (_i)
			setenv("ROCR_VISIBLE_DEVICES", "0", 1);
		_exit(!fill_imported(fd, PAGE));
	}
	expect_success(child);
	close(fd);
	ck_ok(kfdrt_copy(stream, back, shared, PAGE, 0));
	finish();
	ck_assert(back[0] == 0x5a && back[PAGE - 1] == 0x5a);
}
END_TEST

/* ROCr attaches some to what it shares. */
START_TEST(imports_a_buffer_that_has_metadata)
{
	void *imported;
	size_t size;
	int fd;

	harness_inject("dmabuf-metadata");
	ck_ok(kfdrt_export(device_memory(PAGE, KFDRT_ALLOC_SHAREABLE), &fd));
	ck_ok(kfdrt_import(device, fd, &imported, &size));
	ck_assert_uint_eq(size, PAGE);
	close(fd);
}
END_TEST

START_TEST(shares_only_what_is_shareable)
{
	void *pointer;
	int fd;

	ck_assert_int_eq(kfdrt_export(device_memory(MIB, 0), &fd), -EINVAL);
	ck_cause("KFDRT_ALLOC_SHAREABLE");
	ck_assert_int_eq(kfdrt_import(device, -1, &pointer, NULL), -EINVAL);
	ck_assert_int_eq(kfdrt_import(device, STDERR_FILENO, &pointer, NULL),
			 -EINVAL);
	ck_cause("dma-buf");
}
END_TEST

START_TEST(a_child_reads_and_the_parent_goes_on)
{
	char *memory[] = { pinned_memory(PAGE, 0), managed_or_pinned(PAGE),
			   map_pages(PAGE) };
	void *pointer;
	pid_t child;

	ck_ok(kfdrt_register(memory[2], PAGE, NULL, 0));
	for (size_t i = 0; i < ARRAY_SIZE(memory); i++)
		memory[i][0] = 7;
	child = fork();
	if (!child)
		_exit(memory[0][0] != 7 || memory[1][0] != 7 ||
		      memory[2][0] != 7 ||
		      kfdrt_alloc_host(device, 1, 0, &pointer) != -EBADF ||
		      kfdrt_free(memory[0]) != -EINVAL ||
		      kfdrt_unregister(memory[2]) != -ENOENT ||
		      kfdrt_open(0, &device) ||
		      kfdrt_register(memory[2], PAGE, NULL, 0));
	expect_success(child);
	for (size_t i = 0; i < ARRAY_SIZE(memory); i++)
		round_trip(memory[i], PAGE, KFDRT_COPY_SDMA);
}
END_TEST

START_TEST(a_close_forgets_everything)
{
	char *pages = map_pages(PAGE);
	char *pinned = pinned_memory(1, 0);

	ck_ok(kfdrt_register(pages, PAGE, NULL, 0));
	close_device();
	ck_assert_ptr_null(info_of(pinned).base);
	ck_assert_int_eq(kfdrt_register(pages, PAGE, NULL, 0), -ENODEV);
	open_device();
	ck_ok(kfdrt_register(pages, PAGE, NULL, 0));
	round_trip(pages, PAGE, KFDRT_COPY_SDMA);
}
END_TEST

void add_sharing_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "sharing");

	tcase_add_test(tests, another_process_writes_a_dma_buf);
	tcase_add_test(tests, shares_only_what_is_shareable);
	if (main_machine())
		tcase_add_test(tests, imports_a_buffer_that_has_metadata);
	tcase_add_test(tests, a_child_reads_and_the_parent_goes_on);
	tcase_add_test(tests, a_close_forgets_everything);
	if (!harness_has_peers())
		return;
	tcase_add_loop_test(tests, another_process_writes_a_peers_dma_buf, 0,
			    2);
#ifdef HAVE_GPU_CC
	tcase_add_test(tests, host_memory_follows_to_a_later_gpu);
	tcase_add_test(tests, a_peer_gets_present_and_future_memory);
#endif
}
