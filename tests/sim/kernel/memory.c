/* Buffers, limits and userptr. */
#include "raw.h"

START_TEST(allocation_checks_its_arguments)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = 0 };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), EINVAL);
	buffer.size = PAGE;
	ck_assert_int_eq(raw_alloc(&buffer, ABI_ALLOC_WRITABLE), EINVAL);
	ck_assert_int_eq(raw_alloc(&buffer, ABI_ALLOC_DOORBELL), EINVAL);
	raw_gpu.id = RAW_NO_GPU;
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
	raw_check_counter("live_gtt_bytes", 0, 2 * PAGE);
	munmap(buffer.bytes + PAGE, PAGE);
	raw_check_counter("live_gtt_bytes", 0, 0);
	raw_check_counter("live_buffers", 0, 0);
	raw_check_counter("live_cpu_mappings", 0, 0);
}
END_TEST

START_TEST(a_buffer_is_mapped_through_the_acquired_file)
{
	uint64_t offset = raw_buffer(2 * PAGE, RAW_VRAM).offset;
	int render = raw_gpu.render;

	ck_assert_int_eq(raw_mmap_error(raw_open_render(&raw_gpu), PAGE,
					MAP_SHARED, offset),
			 EACCES);
	ck_assert_int_eq(raw_mmap_error(render, PAGE, MAP_PRIVATE, offset),
			 EINVAL);
	ck_assert_int_eq(raw_mmap_error(render, 3 * PAGE, MAP_SHARED, offset),
			 EINVAL);
	ck_assert_int_eq(
		raw_mmap_error(render, PAGE, MAP_SHARED, offset + PAGE),
		EINVAL);
	ck_assert_int_eq(raw_mmap_error(dup(render), PAGE, MAP_SHARED, offset),
			 0);
}
END_TEST

START_TEST(an_interrupted_map_resumes)
{
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_VRAM);
	uint32_t peers[] = { raw_open_gpu(1).id, raw_open_gpu(2).id };
	struct kfd_ioctl_map_memory_to_gpu_args args = { buffer.handle,
							 (uint64_t)peers, 2,
							 0 };

	raw_inject("eintr:nth=1");
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args), EINTR);
	ck_assert_uint_eq(args.n_success, 1);
	raw_check_counter("live_mappings", 2, 0);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args), 0);
	raw_check_counter("live_mappings", HARNESS_ALL_GPUS, 3);
}
END_TEST

START_TEST(memory_ends_where_kfd_says)
{
	struct kfd_ioctl_get_available_memory_args room = {
		.gpu_id = raw_gpu.id
	};
	struct raw_buffer all, more = { .size = 2 * MIB };

	raw_inject("gpu-memory:mib=512");
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_AVAILABLE_MEMORY, &room), 0);
	ck_assert_uint_gt(room.available, 300 * MIB);
	all = (struct raw_buffer){ .size = room.available };
	ck_assert_int_eq(raw_alloc(&all, RAW_VRAM), 0);
	ck_assert_int_eq(raw_alloc(&more, RAW_VRAM), ENOMEM);
	ck_assert_int_eq(raw_free(&all), 0);
	ck_assert_int_eq(raw_alloc(&more, RAW_VRAM), 0);

	raw_inject("system-memory:mib=64");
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
	uint64_t before;

	raw_inject("busy-memory:gpu=0,mib=1024");
	before = free_kib(0);
	raw_inject("busy-memory:gpu=0,mib=2048");
	ck_assert_uint_eq(before - free_kib(0), GIB / 1024);
	raw_buffer(GIB, RAW_VRAM);
	ck_assert_uint_eq(before - free_kib(0),
			  (raw_is_apu() ? 2 : 1) * GIB / 1024);
}
END_TEST

START_TEST(a_large_userptr_leaves_its_pages_alone)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_pages(64 * GIB);
	unsigned char resident;

	raw_need_simulator("a real kernel would fault in all 64 GiB");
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

/*
 * Linux 7.2 clears the GPU's entries. Linux 6.12 enters the freed pages again,
 * so this only reads. The simulator always faults, to show the mistake.
 */
START_TEST(trap_17_userptr_kept_past_munmap)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_userptr(raw_pages(PAGE), PAGE).bytes;
	char *seen = queue.fence.bytes + 8;
	unsigned char resident;
	bool copied;

	ck_assert(raw_copy(&queue, seen, bytes, 8));
	munmap(bytes, PAGE);
	/* KFD looks for the pages before it lets the queue run again. Any that
	 * were mapped there within that millisecond would be taken. */
	ck_assert(raw_finish(&queue));
	ck_assert_ptr_eq(mmap(bytes, PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 bytes);
	copied = raw_copy(&queue, seen, bytes, 8);
	if (harness_simulated() || raw_kfd_minor() >= RAW_LINUX_7_2)
		ck_assert(!copied);
	else if (raw_kfd_minor() == RAW_LINUX_6_12)
		ck_assert(copied);
	/* In no case has KFD faulted the new page in. */
	ck_assert_int_eq(mincore(bytes, PAGE, &resident), 0);
	ck_assert(!(resident & 1));
}
END_TEST

START_TEST(a_userptr_follows_its_pages_after_an_eviction)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_userptr(raw_pages(PAGE), PAGE).bytes;

	ck_assert_int_eq(madvise(bytes, PAGE, MADV_DONTNEED), 0);
	if (harness_simulated())
		harness_inject("invalidate");
	raw_check_counter("evictions", HARNESS_ALL_GPUS, 2);
	bytes[8] = 3;
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 1));
	ck_assert_int_eq(bytes[0], 3);
}
END_TEST

START_TEST(a_buffer_is_whole_zeroed_pages)
{
	struct raw_buffer buffer =
		raw_buffer(PAGE + 1, RAW_VRAM | ABI_ALLOC_GTT);
	struct raw_buffer next = { buffer.bytes + PAGE, .size = PAGE };
	static const char zeros[2 * PAGE];

	ck_assert_uint_eq(buffer.handle >> 32, raw_gpu.id);
	ck_assert_mem_eq(buffer.bytes, zeros, sizeof(zeros));
	ck_assert_int_eq(raw_alloc(&next, RAW_GTT), 0);
	ck_assert_int_eq(raw_map(&next, raw_gpu.id), EINVAL);
	next.size = UINT64_C(1) << 46;
	next.bytes = NULL;
	ck_assert_int_eq(raw_alloc(&next, RAW_VRAM), ENOMEM);
	ck_assert_int_eq(raw_alloc(&next, RAW_GTT), ENOMEM);
}
END_TEST

static int map_at(uint64_t address)
{
	struct raw_buffer buffer = { (char *)address, .size = PAGE };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), 0);
	return raw_map(&buffer, raw_gpu.id);
}

START_TEST(a_mapping_may_lie_anywhere_in_48_bits_but_at_0)
{
	ck_assert_int_eq(map_at(0), EINVAL);
	ck_assert_int_eq(map_at(PAGE), 0);
	ck_assert_int_eq(map_at(UINT64_C(1) << 47), 0);
	ck_assert_int_eq(map_at(UINT64_C(1) << 48), EINVAL);
}
END_TEST

START_TEST(a_map_says_how_far_it_came)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = PAGE };
	uint32_t gpus[] = { raw_gpu.id, RAW_NO_GPU };
	struct kfd_ioctl_map_memory_to_gpu_args args = { 0 };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), 0);
	args.handle = buffer.handle;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args),
			 EINVAL);
	args.n_devices = 2;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args),
			 EFAULT);
	args.device_ids_array_ptr = (uint64_t)gpus;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &args),
			 EINVAL);
	ck_assert_uint_eq(args.n_success, 1);
	ck_assert_int_eq(raw_free(&buffer), EBUSY);
	args.n_success = 0;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, &args),
			 EINVAL);
	ck_assert_uint_eq(args.n_success, 1);
	ck_assert_int_eq(raw_free(&buffer), 0);
}
END_TEST

START_TEST(queue_memory_is_mapped_twice)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer twice = { raw_pages(2 * PAGE), .size = 2 * PAGE };
	char *bytes = raw_buffer(PAGE, RAW_GTT).bytes;

	ck_assert_int_eq(raw_alloc(&twice, RAW_GTT | ABI_ALLOC_AQL_QUEUE), 0);
	ck_assert_int_eq(raw_map(&twice, raw_gpu.id), 0);
	bytes[0] = 4;
	ck_assert(raw_copy(&queue, twice.bytes, bytes, 1));
	ck_assert(raw_copy(&queue, bytes + 1, twice.bytes + PAGE, 1));
	ck_assert_int_eq(bytes[1], 4);
}
END_TEST

static int64_t available(void)
{
	struct kfd_ioctl_get_available_memory_args args = {
		.gpu_id = raw_gpu.id
	};

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_AVAILABLE_MEMORY, &args), 0);
	return (int64_t)args.available;
}

/* Other processes allocate too, and the memory of those that have ended comes
 * back late, so this measures until nothing else has changed. */
static int64_t cost_of(uint64_t size, uint32_t flags)
{
	struct raw_buffer buffer = { raw_pages(size), .size = size };
	int64_t before, during;

	do {
		before = available();
		ck_assert_int_eq(raw_alloc(&buffer, flags), 0);
		during = available();
		ck_assert_int_eq(raw_free(&buffer), 0);
		usleep(10000);
	} while (available() != before);
	return before - during;
}

START_TEST(a_discrete_gpu_counts_each_buffer_as_whole_2_mib)
{
	bool apu = raw_is_apu();

	ck_assert_int_eq(cost_of(PAGE, RAW_VRAM), apu ? PAGE : 2 * MIB);
	ck_assert_int_eq(cost_of(5 * MIB, RAW_VRAM), apu ? 5 * MIB : 6 * MIB);
	if (!apu)
		ck_assert_int_eq(cost_of(4 * MIB, RAW_GTT), 0);
}
END_TEST

START_TEST(a_userptr_names_its_pages_and_has_no_offset)
{
	struct raw_buffer buffer = { .size = PAGE };
	int file = memfd_create("shared", MFD_CLOEXEC);

	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), EINVAL);
	ck_assert_int_eq(ftruncate(file, PAGE), 0);
	buffer.bytes =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	buffer = raw_userptr(buffer.bytes, PAGE);
	ck_assert_int_ne(
		raw_mmap_error(raw_gpu.render, PAGE, MAP_SHARED, buffer.offset),
		0);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), 0);
	ck_assert_int_eq(raw_map(&buffer, raw_gpu.id), EINVAL);
	buffer.bytes =
		mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), EFAULT);
}
END_TEST

START_TEST(a_userptr_is_released_after_its_pages_are_gone)
{
	struct raw_buffer buffer = raw_userptr(raw_pages(PAGE), PAGE);
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);

	munmap(buffer.bytes, PAGE);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert_int_eq(raw_free(&buffer), 0);
	ck_assert(raw_finish(&queue));
}
END_TEST

static char *inherited[2];

static int write_to_inherited(void)
{
	inherited[0][0] = inherited[1][0] = 2;
	return 0;
}

START_TEST(a_child_shares_a_buffer_but_copies_a_userptr)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);

	inherited[0] = raw_buffer(PAGE, RAW_GTT).bytes;
	inherited[1] = raw_userptr(raw_pages(PAGE), PAGE).bytes;
	ck_assert_int_eq(raw_in_child(write_to_inherited), 0);
	ck_assert_int_eq(inherited[0][0], 2);
	ck_assert_int_eq(inherited[1][0], 0);
	ck_assert(raw_copy(&queue, inherited[1], inherited[0], 1));
	ck_assert_int_eq(inherited[1][0], 2);
}
END_TEST

START_TEST(the_flush_page_is_one_page_of_kfd_s)
{
	struct raw_buffer page = { raw_pages(2 * PAGE), .size = 2 * PAGE };
	int error;

	ck_assert_int_eq(raw_alloc(&page, ABI_ALLOC_MMIO), EINVAL);
	page.size = PAGE;
	error = raw_alloc(&page, ABI_ALLOC_MMIO | ABI_ALLOC_WRITABLE);
	if (error == ENOMEM)
		harness_skip("this GPU has no HDP flush page");
	ck_assert_int_eq(error, 0);
	ck_assert_uint_eq(page.offset,
			  abi_mmap_offset(ABI_MMAP_MMIO, raw_gpu.id));
	ck_assert_int_eq(raw_mmap_error(raw_kfd, PAGE, MAP_SHARED, page.offset),
			 0);
	ck_assert_int_eq(raw_map(&page, raw_gpu.id), 0);
}
END_TEST

START_TEST(a_peer_maps_each_kind_and_must_unmap_it_too)
{
	struct raw_buffer buffers[] = {
		raw_buffer(PAGE, RAW_VRAM),
		raw_buffer(PAGE, RAW_GTT | ABI_ALLOC_EXT_COHERENT),
		raw_userptr(raw_pages(PAGE), PAGE),
	};
	uint32_t owner = raw_gpu.id;
	struct raw_queue queue;

	raw_gpu = raw_open_gpu(1);
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	queue.fence.bytes[8] = 8;
	for (size_t i = 0; i < sizeof(buffers) / sizeof(buffers[0]); i++) {
		ck_assert_int_eq(raw_unmap(&buffers[i], raw_gpu.id), EINVAL);
		ck_assert_int_eq(raw_map(&buffers[i], raw_gpu.id), 0);
		ck_assert_int_eq(raw_unmap(&buffers[i], owner), 0);
		ck_assert(raw_copy(&queue, buffers[i].bytes,
				   queue.fence.bytes + 8, 1));
		ck_assert_int_eq(buffers[i].bytes[0], 8);
		ck_assert_int_eq(raw_free(&buffers[i]), EBUSY);
		ck_assert_int_eq(raw_unmap(&buffers[i], raw_gpu.id), 0);
		ck_assert_int_eq(raw_free(&buffers[i]), 0);
	}
}
END_TEST

START_TEST(an_unmap_takes_effect_before_it_returns)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_VRAM);

	ck_assert(raw_copy(&queue, buffer.bytes, buffer.bytes + 8, 8));
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert(!raw_copy(&queue, buffer.bytes, buffer.bytes + 8, 8));
}
END_TEST

START_TEST(a_userptr_may_span_mappings_and_have_an_address_of_its_own)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	char *bytes = raw_pages(2 * PAGE), *alias = raw_pages(2 * PAGE);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uint64_t)alias,
		.size = 2 * PAGE,
		.mmap_offset = (uint64_t)bytes,
		.gpu_id = raw_gpu.id,
		.flags = RAW_USERPTR,
	};

	ck_assert_int_eq(madvise(bytes, PAGE, MADV_DONTFORK), 0);
	raw_userptr(bytes, 2 * PAGE);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args), 0);
	ck_assert_int_eq(raw_map(&(struct raw_buffer){ .handle = args.handle },
				 raw_gpu.id),
			 0);
	bytes[0] = 6;
	ck_assert(raw_copy(&queue, alias + PAGE, bytes, 1));
	ck_assert_int_eq(bytes[PAGE], 6);
}
END_TEST

void add_memory_tests(Suite *suite)
{
	TCase *tests = tcase_create("memory");

	tcase_add_checked_fixture(tests, raw_start, NULL);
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
	tcase_add_test(tests, a_buffer_is_whole_zeroed_pages);
	tcase_add_test(tests, a_mapping_may_lie_anywhere_in_48_bits_but_at_0);
	tcase_add_test(tests, a_map_says_how_far_it_came);
	tcase_add_test(tests, queue_memory_is_mapped_twice);
	tcase_add_test(tests, a_discrete_gpu_counts_each_buffer_as_whole_2_mib);
	tcase_add_test(tests, a_userptr_names_its_pages_and_has_no_offset);
	tcase_add_test(tests, a_userptr_is_released_after_its_pages_are_gone);
	tcase_add_test(tests, a_child_shares_a_buffer_but_copies_a_userptr);
	tcase_add_test(tests, the_flush_page_is_one_page_of_kfd_s);
	tcase_add_test(tests, a_peer_maps_each_kind_and_must_unmap_it_too);
	tcase_add_test(tests, an_unmap_takes_effect_before_it_returns);
	tcase_add_test(
		tests,
		a_userptr_may_span_mappings_and_have_an_address_of_its_own);
	suite_add_tcase(suite, tests);
}
