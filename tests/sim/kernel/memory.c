/* Buffers, limits, userptr and dma-buf. */
#include "raw.h"

static int export(const struct raw_buffer *buffer, int *fd)
{
	struct abi_export_dmabuf args = { buffer->handle, O_CLOEXEC, 0 };
	int error = raw_ioctl(ABI_IOC_EXPORT_DMABUF, &args);

	*fd = (int)args.dmabuf_fd;
	return error;
}

START_TEST(allocation_checks_its_arguments)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = 0 };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), EINVAL);
	buffer.size = PAGE;
	ck_assert_int_eq(raw_alloc(&buffer, ABI_ALLOC_WRITABLE), EINVAL);
	ck_assert_int_eq(raw_alloc(&buffer, ABI_ALLOC_DOORBELL), EINVAL);
	raw_gpu.id++;
	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), EINVAL);
}
END_TEST

START_TEST(a_mapping_is_aligned_and_overlaps_none)
{
	struct raw_buffer first = raw_buffer(2 * PAGE, RAW_GTT);
	struct raw_buffer over = { first.bytes + PAGE, .size = 2 * PAGE };
	struct raw_buffer odd = { raw_pages(PAGE) + 64, .size = 64 };

	ck_assert_int_eq(raw_alloc(&over, RAW_GTT), 0);
	ck_assert_int_eq(raw_map(&over, raw_gpu.id), EINVAL);
	ck_assert_int_eq(raw_alloc(&odd, RAW_GTT), 0);
	ck_assert_int_eq(raw_map(&odd, raw_gpu.id), EINVAL);
	ck_assert_int_eq(raw_map(&first, raw_gpu.id), 0);
}
END_TEST

START_TEST(a_buffer_is_unmapped_then_freed_and_lives_while_the_cpu_maps_it)
{
	struct raw_buffer buffer = raw_buffer(2 * PAGE, RAW_GTT);

	buffer.bytes[PAGE] = 7;
	ck_assert_int_eq(raw_free(&buffer), EBUSY);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), EINVAL);
	ck_assert_int_eq(raw_free(&buffer), 0);
	ck_assert_int_eq(raw_free(&buffer), EINVAL);
	ck_assert_int_eq(raw_map(&buffer, raw_gpu.id), ENOMEM);
	munmap(buffer.bytes, PAGE);
	ck_assert_int_eq(buffer.bytes[PAGE], 7);
	ck_assert_uint_eq(harness_stat("live_gtt_bytes", 0), 2 * PAGE);
	munmap(buffer.bytes + PAGE, PAGE);
	ck_assert_uint_eq(harness_stat("live_gtt_bytes", 0), 0);
	ck_assert_uint_eq(harness_stat("live_buffers", 0), 0);
	ck_assert_uint_eq(harness_stat("live_cpu_mappings", 0), 0);
}
END_TEST

static int mmap_error(int fd, uint64_t size, int flags, uint64_t offset)
{
	return mmap(NULL, size, PROT_READ, flags, fd, (off_t)offset) ==
			       MAP_FAILED
		       ? errno
		       : 0;
}

START_TEST(a_buffer_is_mapped_through_the_acquired_file)
{
	uint64_t offset = raw_buffer(2 * PAGE, RAW_VRAM).offset;
	int render = raw_gpu.render;

	ck_assert_int_eq(
		mmap_error(raw_open_render(&raw_gpu), PAGE, MAP_SHARED, offset),
		EACCES);
	ck_assert_int_eq(mmap_error(render, PAGE, MAP_PRIVATE, offset), EINVAL);
	ck_assert_int_eq(mmap_error(render, 3 * PAGE, MAP_SHARED, offset),
			 EINVAL);
	ck_assert_int_eq(mmap_error(render, PAGE, MAP_SHARED, offset + PAGE),
			 EINVAL);
	ck_assert_int_eq(mmap_error(dup(render), PAGE, MAP_SHARED, offset), 0);
}
END_TEST

START_TEST(an_interrupted_map_resumes)
{
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_VRAM);
	uint32_t peers[] = { raw_open_gpu(1).id, raw_open_gpu(2).id };
	struct kfd_ioctl_map_memory_to_gpu_args args = { buffer.handle,
							 (uint64_t)peers, 2,
							 0 };

	harness_inject("eintr:nth=1");
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args), EINTR);
	ck_assert_uint_eq(args.n_success, 1);
	ck_assert_uint_eq(harness_stat("live_mappings", 2), 0);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args), 0);
	ck_assert_uint_eq(harness_stat("live_mappings", HARNESS_ALL_GPUS), 3);
}
END_TEST

START_TEST(memory_ends_where_kfd_says)
{
	struct kfd_ioctl_get_available_memory_args room = {
		.gpu_id = raw_gpu.id
	};
	struct raw_buffer all, more = { raw_pages(PAGE), .size = PAGE };

	harness_inject("gpu-memory:mib=512");
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_AVAILABLE_MEMORY, &room), 0);
	ck_assert_uint_gt(room.available, 400 * MIB);
	all = (struct raw_buffer){ .size = room.available };
	ck_assert_int_eq(raw_alloc(&all, RAW_VRAM), 0);
	ck_assert_int_eq(raw_alloc(&more, RAW_VRAM), ENOMEM);
	ck_assert_int_eq(raw_free(&all), 0);
	ck_assert_int_eq(raw_alloc(&more, RAW_VRAM), 0);

	harness_inject("system-memory:mib=64");
	all = (struct raw_buffer){ raw_pages(64 * MIB), .size = 64 * MIB };
	ck_assert_int_eq(raw_alloc(&all, RAW_USERPTR), ENOMEM);
}
END_TEST

static uint64_t free_kib(unsigned node)
{
	char text[128] = "";
	int file;

	snprintf(text, sizeof(text), "/sys/devices/system/node/node%u/meminfo",
		 node);
	file = open(text, O_RDONLY);
	ck_assert_int_gt(read(file, text, sizeof(text) - 1), 0);
	close(file);

	const char *field = strstr(text, "MemFree:");

	return field ? strtoull(field + strlen("MemFree:"), NULL, 10) : 0;
}

START_TEST(a_socket_s_free_memory_falls_with_its_buffers)
{
	raw_buffer(GIB, RAW_VRAM);
	harness_inject("busy-memory:gpu=1,mib=2048");
	ck_assert_uint_eq(free_kib(0), 127 * GIB / 1024);
	ck_assert_uint_eq(free_kib(1), 126 * GIB / 1024);
	ck_assert_uint_eq(free_kib(2), 128 * GIB / 1024);
}
END_TEST

START_TEST(a_large_userptr_leaves_its_pages_alone)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_pages(64 * GIB);
	unsigned char resident;

	for (uint64_t at = 0; at < 64 * GIB; at += GIB)
		raw_userptr(bytes + at, GIB);
	for (uint64_t at = 2 * GIB; at < 64 * GIB; at += GIB) {
		ck_assert_int_eq(mincore(bytes + at - PAGE, PAGE, &resident),
				 0);
		ck_assert(!(resident & 1));
	}
	bytes[0] = 5;
	ck_assert(raw_copy(&queue, bytes + 63 * GIB, bytes, 1));
	ck_assert_int_eq(bytes[63 * GIB], 5);
}
END_TEST

START_TEST(trap_17_userptr_on_read_only_pages)
{
	struct raw_buffer buffer = { raw_pages(64 * MIB), .size = 64 * MIB };
	char *middle = buffer.bytes + 12345 * PAGE;

	mprotect(middle, PAGE, PROT_READ);
	ck_assert_int_eq(raw_alloc(&buffer, ABI_ALLOC_USERPTR), EPERM);
	munmap(middle, PAGE);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), EFAULT);
	buffer.size = 12345 * PAGE;
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), 0);
	buffer = raw_buffer(PAGE, RAW_GTT);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), EFAULT);
}
END_TEST

START_TEST(trap_17_userptr_kept_past_munmap)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_userptr(raw_pages(PAGE), PAGE).bytes;

	ck_assert(raw_copy(&queue, bytes, bytes + 8, 8));
	munmap(bytes, PAGE);
	ck_assert_ptr_eq(mmap(bytes, PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 bytes);
	ck_assert(!raw_copy(&queue, bytes, bytes + 8, 8));
}
END_TEST

START_TEST(a_userptr_follows_its_pages_after_an_eviction)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_userptr(raw_pages(PAGE), PAGE).bytes;

	ck_assert_int_eq(madvise(bytes, PAGE, MADV_DONTNEED), 0);
	harness_inject("invalidate");
	ck_assert_uint_eq(harness_stat("evictions", HARNESS_ALL_GPUS), 2);
	bytes[8] = 3;
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 1));
	ck_assert_int_eq(bytes[0], 3);
}
END_TEST

static int shared_fd;

static int import_and_answer(void)
{
	struct kfd_ioctl_get_dmabuf_info_args info = { .dmabuf_fd = shared_fd };
	struct kfd_ioctl_import_dmabuf_args import = { .dmabuf_fd = shared_fd };
	struct raw_buffer buffer = { .bytes = raw_pages(GIB) };
	char *bytes;

	raw_open();
	import.gpu_id = raw_gpu.id;
	import.va_addr = (uint64_t)buffer.bytes;
	if (raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info) || info.size != GIB ||
	    info.gpu_id != raw_gpu.id ||
	    raw_ioctl(AMDKFD_IOC_IMPORT_DMABUF, &import))
		return 1;
	buffer.handle = import.handle;
	bytes = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, shared_fd,
		     GIB / 2);
	if (raw_map(&buffer, raw_gpu.id) || bytes == MAP_FAILED)
		return 2;
	bytes[1] = (char)(bytes[0] + 1);
	return 0;
}

START_TEST(a_dmabuf_crosses_processes_and_outlives_its_exporter)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer buffer = raw_buffer(GIB, RAW_VRAM);
	char kept = 0;

	buffer.bytes[GIB / 2] = 41;
	ck_assert_int_eq(export(&buffer, &shared_fd), 0);
	ck_assert_int_eq(lseek(shared_fd, 0, SEEK_END), GIB);
	ck_assert_int_eq(raw_in_child(import_and_answer), 0);
	ck_assert(
		raw_copy(&queue, buffer.bytes, buffer.bytes + GIB / 2 + 1, 1));
	ck_assert_int_eq(buffer.bytes[0], 42);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert_int_eq(raw_free(&buffer), 0);
	munmap(buffer.bytes, GIB);
	ck_assert_int_eq(pread(shared_fd, &kept, 1, 0), 1);
	ck_assert_int_eq(kept, 42);
}
END_TEST

START_TEST(only_buffers_are_dmabufs)
{
	struct raw_buffer userptr = raw_userptr(raw_pages(PAGE), PAGE);
	struct kfd_ioctl_get_dmabuf_info_args info = {
		.dmabuf_fd = memfd_create("other", 0)
	};
	int fd;

	ck_assert_int_eq(export(&userptr, &fd), EPERM);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), EINVAL);
	close((int)info.dmabuf_fd);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), EBADF);
}
END_TEST

void add_memory_tests(Suite *suite)
{
	TCase *tests = tcase_create("memory");

	tcase_add_checked_fixture(tests, raw_open, NULL);
	tcase_add_test(tests, allocation_checks_its_arguments);
	tcase_add_test(tests, a_mapping_is_aligned_and_overlaps_none);
	tcase_add_test(
		tests,
		a_buffer_is_unmapped_then_freed_and_lives_while_the_cpu_maps_it);
	tcase_add_test(tests, a_buffer_is_mapped_through_the_acquired_file);
	tcase_add_test(tests, an_interrupted_map_resumes);
	tcase_add_test(tests, memory_ends_where_kfd_says);
	tcase_add_test(tests, a_socket_s_free_memory_falls_with_its_buffers);
	tcase_add_test(tests, a_large_userptr_leaves_its_pages_alone);
	tcase_add_test(tests, trap_17_userptr_on_read_only_pages);
	tcase_add_test(tests, trap_17_userptr_kept_past_munmap);
	tcase_add_test(tests, a_userptr_follows_its_pages_after_an_eviction);
	tcase_add_test(tests,
		       a_dmabuf_crosses_processes_and_outlives_its_exporter);
	tcase_add_test(tests, only_buffers_are_dmabufs);
	suite_add_tcase(suite, tests);
}
