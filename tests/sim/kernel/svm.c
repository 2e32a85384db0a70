/* SVM, with XNACK off and on. */
#include "raw.h"

#define ACCESS KFD_IOCTL_SVM_ATTR_ACCESS
#define IN_PLACE KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE
#define PREFETCH KFD_IOCTL_SVM_ATTR_PREFETCH_LOC
#define SET_FLAGS KFD_IOCTL_SVM_ATTR_SET_FLAGS
#define PREFERRED KFD_IOCTL_SVM_ATTR_PREFERRED_LOC
#define GRANULARITY KFD_IOCTL_SVM_ATTR_GRANULARITY
#define UNDEFINED KFD_IOCTL_SVM_LOCATION_UNDEFINED
#define SDMA KFD_IOC_QUEUE_TYPE_SDMA

static void start_with_svm(void)
{
	harness_need_svm();
	raw_start();
}

static void turn_xnack_on(void)
{
	ck_assert_int_eq(raw_set_xnack(1), 0);
}

static void acquire_the_other_gpus(void)
{
	for (unsigned i = raw_count_gpus() - 1; i; i--)
		raw_open_gpu(i);
}

/* For the tests that leave a GPU's VM unacquired. */
static void need_a_simulated_peer(void)
{
	raw_need_simulator("a real kernel may follow a null pointer here");
	raw_find_gpu(1);
}

#define check_mapped(bytes) raw_check_counter("live_svm_mapped_bytes", 0, bytes)

START_TEST(a_range_is_whole_pages_of_ordinary_memory)
{
	uint64_t short_request[] = { (uint64_t)raw_pages(PAGE), PAGE,
				     UINT64_C(1) << 32, 0 };
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_GTT);
	char *bytes = raw_pages(3 * PAGE);

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_SVM, short_request), EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes + 8, PAGE, ACCESS, raw_gpu.id),
			 EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, 0, ACCESS, raw_gpu.id), EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, RAW_NO_GPU), EINVAL);
	ck_assert_int_eq(raw_svm_set(buffer.bytes, PAGE, ACCESS, raw_gpu.id),
			 EFAULT);
	munmap(bytes + PAGE, PAGE);
	ck_assert_int_eq(raw_svm_set(bytes, 3 * PAGE, ACCESS, raw_gpu.id),
			 EFAULT);
	raw_userptr(bytes, PAGE);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id),
			 EADDRINUSE);
}
END_TEST

START_TEST(trap_17_userptr_over_an_svm_range)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = PAGE };

	ck_assert_int_eq(raw_svm_set(buffer.bytes, PAGE, ACCESS, raw_gpu.id),
			 0);
	ck_assert_int_eq(raw_svm_set(buffer.bytes, PAGE,
				     KFD_IOCTL_SVM_ATTR_NO_ACCESS, raw_gpu.id),
			 0);
	check_mapped(PAGE);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), EADDRINUSE);
	ck_assert_ptr_eq(mmap(buffer.bytes, PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 buffer.bytes);
	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), 0);
}
END_TEST

START_TEST(trap_18_an_unregistered_pointer_with_xnack_off)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(2 * PAGE);

	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 8));
	ck_assert(!raw_copy(&queue, bytes, bytes + PAGE, 8));
}
END_TEST

START_TEST(with_xnack_a_miss_maps_2_mib_around_it)
{
	char *bytes = raw_pages(8 * MIB);
	char *granule = bytes + 2 * MIB + (-(uint64_t)bytes & (2 * MIB - 1));
	struct raw_buffer near = { granule + MIB, .size = PAGE };
	struct raw_queue queue;

	turn_xnack_on();
	acquire_the_other_gpus();
	queue = raw_queue(SDMA);
	granule[8] = 6;
	ck_assert(raw_copy(&queue, granule, granule + 8, 1));
	ck_assert_int_eq(granule[0], 6);
	check_mapped(2 * MIB);
	ck_assert_int_eq(raw_alloc(&near, RAW_USERPTR), EADDRINUSE);
	munmap(granule, 2 * MIB);
	raw_check_counter("live_svm_bytes", HARNESS_ALL_GPUS, 0);
	mprotect(bytes, PAGE, PROT_READ);
	ck_assert(!raw_copy(&queue, bytes, bytes + 8, 1));
}
END_TEST

START_TEST(with_xnack_only_always_mapped_outlasts_an_invalidation)
{
	char *bytes = raw_pages(3 * PAGE);

	raw_need_simulator("only the simulator shows a GPU's page tables");
	if (!raw_is_apu())
		harness_skip("on a discrete GPU a prefetch maps the range");
	turn_xnack_on();
	acquire_the_other_gpus();
	ck_assert_int_eq(raw_svm_set(bytes, 3 * PAGE, IN_PLACE, raw_gpu.id), 0);
	ck_assert_int_eq(raw_svm_set(bytes, 3 * PAGE, PREFETCH, raw_gpu.id), 0);
	check_mapped(0);
	ck_assert_int_eq(raw_svm_set(bytes, 3 * PAGE, SET_FLAGS,
				     KFD_IOCTL_SVM_FLAG_COHERENT),
			 0);
	check_mapped(3 * PAGE);
	ck_assert_int_eq(raw_svm_set(bytes + PAGE, PAGE, SET_FLAGS,
				     ABI_SVM_ALWAYS_MAPPED),
			 0);
	ck_assert_int_eq(madvise(bytes, 3 * PAGE, MADV_DONTNEED), 0);
	check_mapped(PAGE);
	raw_check_counter("evictions", HARNESS_ALL_GPUS, 1);
}
END_TEST

START_TEST(a_range_is_mapped_only_where_the_vm_is_acquired)
{
	need_a_simulated_peer();
	turn_xnack_on();
	ck_assert_int_eq(raw_svm_set(raw_pages(PAGE), PAGE, SET_FLAGS,
				     ABI_SVM_ALWAYS_MAPPED),
			 EINVAL);
}
END_TEST

START_TEST(a_miss_needs_the_vm_of_every_gpu)
{
	char *bytes = raw_pages(PAGE);
	struct raw_queue queue;

	need_a_simulated_peer();
	turn_xnack_on();
	queue = raw_queue(SDMA);
	ck_assert(!raw_copy(&queue, bytes, bytes + 8, 1));
	raw_check_counter("refusals", HARNESS_ALL_GPUS, 1);
}
END_TEST

START_TEST(no_access_keeps_munmap_from_clearing_the_gpu)
{
	char *bytes = raw_pages(2 * PAGE);

	raw_need_simulator("only the simulator shows a GPU's page tables");
	ck_assert_int_eq(raw_svm_set(bytes, 2 * PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, KFD_IOCTL_SVM_ATTR_NO_ACCESS,
				     raw_gpu.id),
			 0);
	munmap(bytes, 2 * PAGE);
	check_mapped(PAGE);
}
END_TEST

START_TEST(a_query_gives_what_the_ranges_have_in_common)
{
	char *bytes = raw_pages(2 * PAGE);
	uint32_t one[] = { PREFETCH, 0, ACCESS, raw_gpu.id };
	uint32_t both[] = { PREFETCH, 0, ACCESS, raw_gpu.id };

	ck_assert_int_eq(raw_svm_set(bytes, 2 * PAGE, PREFETCH, 0), 0);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, PREFETCH, raw_gpu.id), 0);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, IN_PLACE, raw_gpu.id), 0);
	ck_assert_int_eq(
		raw_svm(KFD_IOCTL_SVM_OP_GET_ATTR, bytes, PAGE, 2, one), 0);
	ck_assert_uint_eq(one[1], raw_gpu.id);
	ck_assert_uint_eq(one[2], IN_PLACE);
	ck_assert_int_eq(
		raw_svm(KFD_IOCTL_SVM_OP_GET_ATTR, bytes, 2 * PAGE, 2, both),
		0);
	ck_assert_uint_eq(both[1], KFD_IOCTL_SVM_LOCATION_UNDEFINED);
	ck_assert_uint_eq(both[2], KFD_IOCTL_SVM_ATTR_NO_ACCESS);
	raw_check_counter("svm_calls", HARNESS_ALL_GPUS, 5);
}
END_TEST

START_TEST(mremap_leaves_no_range_behind)
{
	char *bytes = raw_pages(2 * PAGE);
	struct raw_buffer first = { bytes, .size = PAGE };
	struct raw_buffer second = { bytes + PAGE, .size = PAGE };

	ck_assert_int_eq(raw_svm_set(bytes, 2 * PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert_ptr_eq(mremap(bytes, 2 * PAGE, PAGE, 0), bytes);
	check_mapped(PAGE);
	ck_assert_int_eq(raw_alloc(&first, RAW_GTT), EADDRINUSE);
	ck_assert_int_eq(raw_alloc(&second, RAW_GTT), 0);
	ck_assert_ptr_ne(mremap(bytes, PAGE, PAGE,
				MREMAP_MAYMOVE | MREMAP_FIXED, raw_pages(PAGE)),
			 MAP_FAILED);
	check_mapped(0);
	ck_assert_int_eq(raw_alloc(&first, RAW_GTT), 0);
}
END_TEST

static uint32_t ask(const char *bytes, uint32_t type)
{
	uint32_t attribute[] = { type, raw_gpu.id };

	ck_assert_int_eq(
		raw_svm(KFD_IOCTL_SVM_OP_GET_ATTR, bytes, PAGE, 1, attribute),
		0);
	return attribute[type == ACCESS ? 0 : 1];
}

START_TEST(memory_without_a_range_has_the_defaults)
{
	const uint32_t flags =
		KFD_IOCTL_SVM_FLAG_HOST_ACCESS | KFD_IOCTL_SVM_FLAG_COHERENT;
	char *bytes = raw_pages(PAGE);

	ck_assert_uint_eq(ask(bytes, PREFERRED), UNDEFINED);
	ck_assert_uint_eq(ask(bytes, PREFETCH), UNDEFINED);
	ck_assert_uint_eq(ask(bytes, SET_FLAGS), flags);
	ck_assert_uint_eq(ask(bytes, KFD_IOCTL_SVM_ATTR_CLR_FLAGS), ~flags);
	ck_assert_uint_eq(ask(bytes, GRANULARITY), 9);
	ck_assert_uint_eq(ask(bytes, ACCESS), KFD_IOCTL_SVM_ATTR_NO_ACCESS);
	turn_xnack_on();
	ck_assert_uint_eq(ask(bytes, ACCESS), ACCESS);
}
END_TEST

START_TEST(attributes_are_checked_and_kept)
{
	uint32_t in_place[] = { IN_PLACE, raw_gpu.id };
	char *bytes = raw_pages(PAGE);

	ck_assert_int_eq(raw_svm(2, bytes, PAGE, 1, in_place), EINVAL);
	ck_assert_int_eq(
		raw_svm(KFD_IOCTL_SVM_OP_GET_ATTR, bytes, PAGE, 1, in_place),
		EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, GRANULARITY + 1, 0), EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, PREFETCH, UNDEFINED), EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, 0), EINVAL);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, PREFERRED, UNDEFINED), 0);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, PREFERRED, raw_gpu.id), 0);
	ck_assert_uint_eq(ask(bytes, PREFERRED), raw_gpu.id);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, GRANULARITY, 100), 0);
	ck_assert_uint_eq(ask(bytes, GRANULARITY), 63);
	munmap(bytes, PAGE);
	in_place[0] = ACCESS;
	ck_assert_int_eq(
		raw_svm(KFD_IOCTL_SVM_OP_GET_ATTR, bytes, PAGE, 1, in_place),
		EFAULT);
}
END_TEST

START_TEST(a_prefetched_range_keeps_its_bytes)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(MIB);

	bytes[8] = 7;
	ck_assert_int_eq(raw_svm_set(bytes, MIB, ACCESS, raw_gpu.id), 0);
	ck_assert_int_eq(raw_svm_set(bytes, MIB, PREFETCH, raw_gpu.id), 0);
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 1));
	ck_assert_int_eq(bytes[0], 7);
	ck_assert_uint_eq(ask(bytes, PREFETCH), raw_gpu.id);
	ck_assert(raw_copy(&queue, bytes + 1, bytes, 1));
	ck_assert_int_eq(bytes[1], 7);
}
END_TEST

START_TEST(a_gpu_only_reads_read_only_pages)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(PAGE);

	bytes[0] = 7;
	mprotect(bytes, PAGE, PROT_READ);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert(raw_copy(&queue, queue.fence.bytes + 8, bytes, 1));
	ck_assert_int_eq(queue.fence.bytes[8], 7);
	ck_assert(!raw_copy(&queue, bytes + 1, bytes, 1));
}
END_TEST

START_TEST(a_gpu_only_reads_a_range_that_is_flagged_so)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(PAGE);

	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert(raw_copy(&queue, bytes + 1, bytes, 1));
	ck_assert_int_eq(
		raw_svm_set(bytes, PAGE, SET_FLAGS, KFD_IOCTL_SVM_FLAG_GPU_RO),
		0);
	ck_assert(raw_copy(&queue, queue.fence.bytes + 8, bytes, 1));
	ck_assert(!raw_copy(&queue, bytes + 1, bytes, 1));
}
END_TEST

START_TEST(a_range_may_be_a_file_s_pages_or_have_no_access)
{
	int file = memfd_create("shared", MFD_CLOEXEC);
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes;

	ck_assert_int_eq(ftruncate(file, 2 * PAGE), 0);
	bytes = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file,
		     0);
	bytes[0] = 7;
	mprotect(bytes + PAGE, PAGE, PROT_NONE);
	ck_assert_int_eq(raw_svm_set(bytes, 2 * PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert(raw_copy(&queue, bytes + 1, bytes, 1));
	ck_assert_int_eq(bytes[1], 7);
	ck_assert(!raw_copy(&queue, bytes, bytes + PAGE, 1));
}
END_TEST

START_TEST(an_unmapped_userptr_is_no_obstacle)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = PAGE };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), 0);
	ck_assert_int_eq(raw_svm_set(buffer.bytes, PAGE, ACCESS, raw_gpu.id),
			 0);
}
END_TEST

START_TEST(a_range_follows_its_pages_and_forgets_them_at_munmap)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(PAGE);

	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert_int_eq(madvise(bytes, PAGE, MADV_DONTNEED), 0);
	bytes[8] = 3;
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 1));
	ck_assert_int_eq(bytes[0], 3);
	ck_assert_ptr_eq(mmap(bytes, PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 bytes);
	ck_assert_uint_eq(ask(bytes, ACCESS), KFD_IOCTL_SVM_ATTR_NO_ACCESS);
	ck_assert(!raw_copy(&queue, queue.fence.bytes + 8, bytes, 1));
}
END_TEST

START_TEST(no_access_leaves_a_mapped_range_in_reach)
{
	struct raw_queue queue = raw_queue(SDMA);
	char *bytes = raw_pages(PAGE);

	bytes[0] = 3;
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, ACCESS, raw_gpu.id), 0);
	ck_assert_int_eq(raw_svm_set(bytes, PAGE, KFD_IOCTL_SVM_ATTR_NO_ACCESS,
				     raw_gpu.id),
			 0);
	ck_assert(raw_copy(&queue, queue.fence.bytes + 8, bytes, 1));
	ck_assert_int_eq(queue.fence.bytes[8], 3);
}
END_TEST

START_TEST(with_xnack_a_miss_on_a_buffer_s_cpu_mapping_is_a_vm_fault)
{
	struct raw_buffer buffer = raw_buffer(PAGE, RAW_GTT);
	struct raw_queue queue;

	turn_xnack_on();
	acquire_the_other_gpus();
	queue = raw_queue(SDMA);
	ck_assert_int_eq(raw_unmap(&buffer, raw_gpu.id), 0);
	ck_assert(!raw_copy(&queue, queue.fence.bytes + 8, buffer.bytes, 1));
}
END_TEST

void add_svm_tests(Suite *suite)
{
	TCase *tests = tcase_create("svm");

	tcase_add_checked_fixture(tests, start_with_svm, NULL);
	tcase_add_test(tests, a_range_is_whole_pages_of_ordinary_memory);
	tcase_add_test(tests, trap_17_userptr_over_an_svm_range);
	tcase_add_test(tests, trap_18_an_unregistered_pointer_with_xnack_off);
	tcase_add_test(tests, with_xnack_a_miss_maps_2_mib_around_it);
	tcase_add_test(tests,
		       with_xnack_only_always_mapped_outlasts_an_invalidation);
	tcase_add_test(tests, a_range_is_mapped_only_where_the_vm_is_acquired);
	tcase_add_test(tests, a_miss_needs_the_vm_of_every_gpu);
	tcase_add_test(tests, no_access_keeps_munmap_from_clearing_the_gpu);
	tcase_add_test(tests, a_query_gives_what_the_ranges_have_in_common);
	tcase_add_test(tests, mremap_leaves_no_range_behind);
	tcase_add_test(tests, memory_without_a_range_has_the_defaults);
	tcase_add_test(tests, attributes_are_checked_and_kept);
	tcase_add_test(tests, a_prefetched_range_keeps_its_bytes);
	tcase_add_test(tests, a_gpu_only_reads_read_only_pages);
	tcase_add_test(tests, a_gpu_only_reads_a_range_that_is_flagged_so);
	tcase_add_test(tests, a_range_may_be_a_file_s_pages_or_have_no_access);
	tcase_add_test(tests, an_unmapped_userptr_is_no_obstacle);
	tcase_add_test(tests,
		       a_range_follows_its_pages_and_forgets_them_at_munmap);
	tcase_add_test(tests, no_access_leaves_a_mapped_range_in_reach);
	tcase_add_test(
		tests,
		with_xnack_a_miss_on_a_buffer_s_cpu_mapping_is_a_vm_fault);
	suite_add_tcase(suite, tests);
}
