/* Buffers that are exported and imported. */
#include "raw.h"

#include <amdgpu_drm.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>

#define SIZE (16 * MIB)

static int shared_fd;

static int import_and_answer(void)
{
	struct kfd_ioctl_get_dmabuf_info_args info = { .dmabuf_fd = shared_fd };
	struct kfd_ioctl_import_dmabuf_args import = { .dmabuf_fd = shared_fd };
	struct raw_buffer buffer = { .bytes = raw_pages(SIZE) };
	char *bytes;

	raw_open();
	import.gpu_id = raw_gpu.id;
	import.va_addr = (uint64_t)buffer.bytes;
	if (raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info) || info.size != SIZE ||
	    info.gpu_id != raw_gpu.id ||
	    raw_ioctl(AMDKFD_IOC_IMPORT_DMABUF, &import))
		return 1;
	buffer.handle = import.handle;
	bytes = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, shared_fd,
		     SIZE / 2);
	if (raw_map(&buffer, raw_gpu.id) || bytes == MAP_FAILED)
		return 2;
	bytes[1] = (char)(bytes[0] + 1);
	return 0;
}

START_TEST(a_dmabuf_crosses_processes_and_outlives_its_exporter)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer buffer = raw_buffer(SIZE, RAW_VRAM);
	const char *kept;

	buffer.bytes[SIZE / 2] = 41;
	ck_assert_int_eq(raw_export(&buffer, &shared_fd), 0);
	ck_assert_int_eq(lseek(shared_fd, 0, SEEK_END), SIZE);
	ck_assert_int_eq(raw_in_child(import_and_answer), 0);
	ck_assert(
		raw_copy(&queue, buffer.bytes, buffer.bytes + SIZE / 2 + 1, 1));
	ck_assert_int_eq(buffer.bytes[0], 42);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert_int_eq(raw_free(&buffer), 0);
	munmap(buffer.bytes, SIZE);
	kept = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, shared_fd, 0);
	ck_assert_ptr_ne(kept, MAP_FAILED);
	ck_assert_int_eq(*kept, 42);
}
END_TEST

struct writer {
	uint64_t *words;
	_Atomic uint64_t rounds;
	atomic_bool stop;
};

#define WRITER_STRIDE (MIB / sizeof(uint64_t))

/* Add 1 to a word in each MiB, in rounds, as a thread that takes no signals. */
static void *count_in_buffer(void *argument)
{
	struct writer *writer = argument;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!writer->stop) {
		for (size_t i = 0; i < SIZE / MIB; i++)
			writer->words[i * WRITER_STRIDE]++;
		writer->rounds++;
	}
	return NULL;
}

START_TEST(an_export_keeps_what_another_thread_writes_meanwhile)
{
	struct raw_buffer buffer = raw_buffer(SIZE, _i ? RAW_VRAM : RAW_GTT);
	struct writer writer = { .words = (uint64_t *)buffer.bytes };
	pthread_t thread;
	int fd;

	memset(buffer.bytes, 0, SIZE);
	ck_assert_int_eq(
		pthread_create(&thread, NULL, count_in_buffer, &writer), 0);
	while (!writer.rounds)
		sched_yield();
	ck_assert_int_eq(raw_export(&buffer, &fd), 0);
	writer.stop = true;
	ck_assert_int_eq(pthread_join(thread, NULL), 0);
	for (size_t i = 0; i < SIZE / MIB; i++)
		ck_assert_uint_eq(writer.words[i * WRITER_STRIDE],
				  writer.rounds);
}
END_TEST

static int store_to_a_read_only_page_after_an_export(void)
{
	volatile char *page;
	struct raw_buffer buffer;
	int fd;

	raw_start();
	buffer = raw_buffer(PAGE, RAW_GTT);
	page = buffer.bytes;
	signal(SIGSEGV, SIG_DFL);
	if (mprotect(buffer.bytes, PAGE, PROT_READ) || raw_export(&buffer, &fd))
		return 1;
	*page = 1;
	return 0;
}

START_TEST(an_export_hides_no_fault_of_the_program)
{
	ck_assert_int_eq(
		raw_in_child(store_to_a_read_only_page_after_an_export) & 0x7f,
		SIGSEGV);
}
END_TEST

START_TEST(only_buffers_are_dmabufs)
{
	struct raw_buffer userptr = raw_userptr(raw_pages(PAGE), PAGE);
	struct kfd_ioctl_get_dmabuf_info_args info = {
		.dmabuf_fd = memfd_create("other", 0)
	};
	int fd;

	ck_assert_int_eq(raw_export(&userptr, &fd), EPERM);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), EINVAL);
	close((int)info.dmabuf_fd);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), EBADF);
}
END_TEST

static int export_new(uint32_t flags)
{
	struct raw_buffer buffer = raw_buffer(2 * PAGE, flags);
	int fd;

	ck_assert_int_eq(raw_export(&buffer, &fd), 0);
	return fd;
}

static uint32_t described_flags(int fd)
{
	struct kfd_ioctl_get_dmabuf_info_args info = { .dmabuf_fd = fd };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), 0);
	ck_assert_uint_eq(info.size, 2 * PAGE);
	ck_assert_uint_eq(info.gpu_id, raw_gpu.id);
	ck_assert_uint_eq(info.metadata_size, 0);
	return info.flags;
}

/* Linux: amdgpu_bo_create(), which takes PUBLIC as a hint and forgets it. */
START_TEST(an_untouched_dmabuf_is_described_by_its_memory_alone)
{
	uint32_t vram = raw_is_apu() ? ABI_ALLOC_GTT : ABI_ALLOC_VRAM;
	struct raw_buffer probe = { .size = PAGE };

	ck_assert_uint_eq(described_flags(export_new(RAW_GTT)), ABI_ALLOC_GTT);
	ck_assert_uint_eq(described_flags(export_new(RAW_VRAM)), vram);
	if (raw_alloc(&probe, RAW_VRAM | ABI_ALLOC_PUBLIC))
		harness_skip("the rest needs a large BAR");
	ck_assert_uint_eq(
		described_flags(export_new(RAW_VRAM | ABI_ALLOC_PUBLIC)), vram);
}
END_TEST

START_TEST(each_export_is_the_same_file)
{
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_VRAM);
	struct abi_export_dmabuf again = { .handle = buffer.handle };
	struct stat first, second;
	int fd;

	ck_assert_int_eq(raw_export(&buffer, &fd), 0);
	ck_assert_int_eq(raw_ioctl(ABI_IOC_EXPORT_DMABUF, &again), 0);
	ck_assert_int_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
	ck_assert_int_eq(fcntl((int)again.dmabuf_fd, F_GETFD), 0);
	ck_assert_int_eq(fstat(fd, &first), 0);
	ck_assert_int_eq(fstat((int)again.dmabuf_fd, &second), 0);
	ck_assert_uint_eq(first.st_ino, second.st_ino);
	ck_assert_int_eq(first.st_size, PAGE);
	again.handle += 99;
	ck_assert_int_eq(raw_ioctl(ABI_IOC_EXPORT_DMABUF, &again), EINVAL);
}
END_TEST

START_TEST(a_dmabuf_is_mapped_within_its_size)
{
	int fd = export_new(RAW_GTT);

	ck_assert_int_eq(raw_mmap_error(fd, PAGE, MAP_SHARED, PAGE), 0);
	ck_assert_int_eq(raw_mmap_error(fd, 2 * PAGE, MAP_SHARED, PAGE),
			 EINVAL);
	ck_assert_int_eq(raw_mmap_error(fd, PAGE, MAP_PRIVATE, 0), EINVAL);
}
END_TEST

/* Whatever flags the export was given. */
START_TEST(a_dmabuf_is_writable_if_its_buffer_is)
{
	struct abi_export_dmabuf args = {
		.handle = raw_buffer(PAGE, RAW_GTT).handle
	};

	ck_assert_int_eq(raw_ioctl(ABI_IOC_EXPORT_DMABUF, &args), 0);
	ck_assert_ptr_ne(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			      (int)args.dmabuf_fd, 0),
			 MAP_FAILED);
	ck_assert_ptr_eq(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			      export_new(ABI_ALLOC_GTT), 0),
			 MAP_FAILED);
	ck_assert_int_eq(errno, EACCES);
}
END_TEST

START_TEST(a_process_imports_its_own_export_at_another_address)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_GTT);
	struct raw_buffer alias = { .bytes = raw_pages(PAGE) };
	struct kfd_ioctl_import_dmabuf_args args = {
		.va_addr = (uint64_t)alias.bytes,
		.gpu_id = raw_gpu.id,
		.dmabuf_fd = raw_kfd,
	};
	int fd;

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_IMPORT_DMABUF, &args), EINVAL);
	args.dmabuf_fd = -1;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_IMPORT_DMABUF, &args), EBADF);
	ck_assert_int_eq(raw_export(&buffer, &fd), 0);
	args.dmabuf_fd = fd;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_IMPORT_DMABUF, &args), 0);
	close(fd);
	alias.handle = args.handle;
	ck_assert_int_eq(raw_map(&alias, raw_gpu.id), 0);
	buffer.bytes[1] = 8;
	ck_assert(raw_copy(&queue, alias.bytes, alias.bytes + 1, 1));
	ck_assert_int_eq(buffer.bytes[0], 8);
	ck_assert_int_eq(raw_unmap(&alias, raw_gpu.id), 0);
	ck_assert_int_eq(raw_free(&alias), 0);
	ck_assert(raw_copy(&queue, buffer.bytes + 2, buffer.bytes, 1));
	ck_assert_int_eq(buffer.bytes[2], 8);
}
END_TEST

START_TEST(a_render_node_imports_a_dmabuf_once)
{
	struct drm_prime_handle first = { .fd = export_new(RAW_GTT) };
	struct drm_prime_handle second = first;
	union drm_amdgpu_gem_mmap offset = { 0 };
	int render = raw_open_render(&raw_gpu);

	ck_assert_int_eq(raw_drm(render, DRM_IOCTL_PRIME_FD_TO_HANDLE, &first),
			 0);
	ck_assert_int_eq(raw_drm(render, DRM_IOCTL_PRIME_FD_TO_HANDLE, &second),
			 0);
	ck_assert_uint_eq(first.handle, second.handle);
	offset.in.handle = first.handle;
	ck_assert_int_eq(raw_drm(render, DRM_IOCTL_AMDGPU_GEM_MMAP, &offset),
			 0);
	ck_assert_int_eq(
		raw_mmap_error(render, PAGE, MAP_SHARED, offset.out.addr_ptr),
		0);
	ck_assert_int_eq(raw_gem_close(render, first.handle), 0);
	ck_assert_int_eq(
		raw_mmap_error(render, PAGE, MAP_SHARED, offset.out.addr_ptr),
		EACCES);
}
END_TEST

static uint32_t described_gpu(uint32_t flags)
{
	struct kfd_ioctl_get_dmabuf_info_args info = { .dmabuf_fd = export_new(
							       flags) };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_DMABUF_INFO, &info), 0);
	return info.gpu_id;
}

START_TEST(only_vram_names_its_own_gpu)
{
	uint32_t first = raw_gpu.id;

	raw_gpu = raw_open_gpu(1);
	ck_assert_uint_eq(described_gpu(RAW_VRAM), raw_gpu.id);
	ck_assert_uint_eq(described_gpu(RAW_GTT), first);
}
END_TEST

static int change(uint32_t handle, uint32_t operation, const void *address,
		  uint64_t offset, uint32_t flags)
{
	struct drm_amdgpu_gem_va args = { .handle = handle,
					  .operation = operation,
					  .flags = flags,
					  .va_address = (uint64_t)address,
					  .offset_in_bo = offset,
					  .map_size = PAGE };

	return raw_drm(raw_gpu.render, DRM_IOCTL_AMDGPU_GEM_VA, &args);
}

START_TEST(a_render_node_maps_a_part_of_a_buffer_beside_kfd)
{
	const uint32_t read = AMDGPU_VM_PAGE_READABLE;
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer buffer = raw_buffer(2 * PAGE, RAW_GTT);
	struct drm_prime_handle prime = { 0 };
	char *alias = raw_pages(2 * PAGE);
	uint32_t handle;

	buffer.bytes[PAGE] = 42;
	ck_assert_int_eq(raw_export(&buffer, &prime.fd), 0);
	ck_assert_int_eq(
		raw_drm(raw_gpu.render, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime),
		0);
	handle = prime.handle;
	ck_assert_int_eq(
		change(handle, AMDGPU_VA_OP_MAP, buffer.bytes, 0, read),
		EINVAL);
	ck_assert_int_eq(
		change(handle, AMDGPU_VA_OP_MAP, alias, 2 * PAGE, read),
		EINVAL);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_MAP, alias, 0, 1 << 20),
			 EINVAL);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_UNMAP, alias, 0, 0),
			 ENOENT);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_MAP, alias, PAGE, read),
			 0);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_MAP, alias, 0, read),
			 EINVAL);
	/* A mapping through KFD waits for the page tables, and flushes. */
	raw_buffer(PAGE, RAW_GTT);
	ck_assert(raw_copy(&queue, buffer.bytes, alias, 1));
	ck_assert_int_eq(buffer.bytes[0], 42);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_UNMAP, alias, 0, 0), 0);
	ck_assert_int_eq(change(handle, AMDGPU_VA_OP_UNMAP, alias, 0, 0),
			 ENOENT);

	close(prime.fd);
	prime.flags = DRM_CLOEXEC | DRM_RDWR;
	ck_assert_int_eq(
		raw_drm(raw_gpu.render, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime),
		0);
	ck_assert_int_eq(lseek(prime.fd, 0, SEEK_END), 2 * PAGE);
	ck_assert_int_eq(raw_gem_close(raw_gpu.render, handle), 0);
	ck_assert_int_eq(
		raw_drm(raw_gpu.render, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime),
		ENOENT);
}
END_TEST

void add_dmabuf_tests(Suite *suite)
{
	TCase *tests = tcase_create("dmabuf");

	tcase_add_checked_fixture(tests, raw_start, NULL);
	tcase_add_test(tests,
		       a_dmabuf_crosses_processes_and_outlives_its_exporter);
	tcase_add_loop_test(
		tests, an_export_keeps_what_another_thread_writes_meanwhile, 0,
		2);
	tcase_add_test(tests, an_export_hides_no_fault_of_the_program);
	tcase_add_test(tests, only_buffers_are_dmabufs);
	tcase_add_test(tests,
		       an_untouched_dmabuf_is_described_by_its_memory_alone);
	tcase_add_test(tests, each_export_is_the_same_file);
	tcase_add_test(tests, a_dmabuf_is_mapped_within_its_size);
	tcase_add_test(tests, a_dmabuf_is_writable_if_its_buffer_is);
	tcase_add_test(tests,
		       a_process_imports_its_own_export_at_another_address);
	tcase_add_test(tests, a_render_node_imports_a_dmabuf_once);
	tcase_add_test(tests, a_render_node_maps_a_part_of_a_buffer_beside_kfd);
	tcase_add_test(tests, only_vram_names_its_own_gpu);
	suite_add_tcase(suite, tests);
}
