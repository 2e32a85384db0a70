/* What CREATE_QUEUE demands, and how many queues it grants. */
#include "raw.h"

#define AQL KFD_IOC_QUEUE_TYPE_COMPUTE_AQL
#define SDMA KFD_IOC_QUEUE_TYPE_SDMA

static uint64_t whole_save_area(void)
{
	return raw_save_area_size(raw_get("num_xcc"));
}

static uint32_t count_engines(void)
{
	return raw_get("num_sdma_engines") + raw_get("num_sdma_xgmi_engines");
}

static uint64_t address_of_new(uint64_t size)
{
	return (uint64_t)raw_buffer(size, RAW_GTT).bytes;
}

START_TEST(trap_1_carving_a_buffer_out_of_a_larger_one)
{
	struct raw_queue queue = raw_queue_prepare(AQL);
	uint64_t *const fields[] = {
		&queue.args.ring_base_address,
		&queue.args.write_pointer_address,
		&queue.args.read_pointer_address,
		&queue.args.eop_buffer_address,
		&queue.args.ctx_save_restore_address,
	};
	uint64_t size = whole_save_area() + MIB;
	uint64_t larger = address_of_new(size);
	uint64_t right = *fields[_i];

	queue.args.eop_buffer_size = PAGE;
	*fields[_i] = larger;
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	*fields[_i] = larger + size - PAGE;
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	*fields[_i] = right;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(trap_2_save_area_without_every_xcc_or_debug_bytes)
{
	struct raw_queue queue = raw_queue_prepare(AQL);
	uint64_t right = queue.args.ctx_save_restore_address;
	uint64_t xccs = raw_get("num_xcc");

	queue.args.ctx_save_restore_address =
		address_of_new(raw_save_area_size(1));
	ck_assert_int_eq(raw_queue_create(&queue), xccs > 1 ? EINVAL : 0);
	queue.args.ctx_save_restore_address =
		address_of_new(xccs * raw_get("cwsr_size"));
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	queue.args.ctx_save_restore_address = right;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(trap_2_passing_the_total_as_the_size_of_one_xcc)
{
	struct raw_queue queue = raw_queue_prepare(AQL);

	queue.args.ctx_save_restore_size = whole_save_area();
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
}
END_TEST

START_TEST(trap_5_a_4_kib_doorbell_mmap)
{
	struct raw_queue queue = raw_queue(SDMA);
	uint64_t slice = queue.args.doorbell_offset & ~UINT64_C(0x1fff);

	ck_assert_ptr_eq(
		mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, raw_kfd, (off_t)slice),
		MAP_FAILED);
	ck_assert_int_eq(errno, EINVAL);
}
END_TEST

static int create_one_sdma_queue(void)
{
	struct raw_queue queue;

	raw_open();
	queue = raw_queue_prepare(SDMA);
	return raw_queue_create(&queue);
}

/* The child is refused before it would start a thread, which TSan forbids. */
START_TEST(trap_20_an_sdma_queue_for_each_stream)
{
	struct raw_queue queue = raw_queue_prepare(SDMA);
	uint64_t all = raw_get("num_sdma_engines") *
		       raw_get("num_sdma_queues_per_engine");

	for (uint64_t i = 0; i < all; i++)
		ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_int_eq(raw_queue_create(&queue), ENOMEM);
	ck_assert_int_eq(raw_in_child(create_one_sdma_queue), ENOMEM << 8);
	ck_assert_int_eq(raw_queue_destroy(&queue), 0);
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(trap_20_an_aql_queue_for_each_stream)
{
	struct raw_queue queue = raw_queue_prepare(AQL);

	for (int i = 0; i < 255; i++)
		ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_int_eq(raw_queue_create(&queue), ENOSPC);
}
END_TEST

START_TEST(fields_have_their_ranges)
{
	const struct raw_queue right = raw_queue_prepare(AQL);
	struct raw_queue wrong[] = { right, right, right, right, right, right };

	wrong[0].args.queue_percentage = 101;
	wrong[1].args.queue_priority = 16;
	wrong[2].args.ring_size = 3072;
	wrong[3].args.ctl_stack_size += PAGE;
	wrong[4].args.ctx_save_restore_size--;
	wrong[5].args.queue_type = ABI_QUEUE_SDMA_BY_ENGINE;
	wrong[5].args.sdma_engine_id = count_engines();
	for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++)
		ck_assert_int_eq(raw_queue_create(&wrong[i]), EINVAL);
	ck_assert_int_eq(raw_unmap(&right.ring_buffer, raw_gpu.id), 0);
}
END_TEST

START_TEST(a_live_queue_holds_its_buffers)
{
	struct raw_queue queue = raw_queue(AQL);

	ck_assert_int_eq(raw_unmap(&queue.ring_buffer, raw_gpu.id), EBUSY);
	ck_assert_int_eq(raw_queue_destroy(&queue), 0);
	ck_assert_int_eq(raw_queue_destroy(&queue), EINVAL);
	ck_assert_int_eq(raw_unmap(&queue.ring_buffer, raw_gpu.id), 0);
	raw_check_counter("live_queues", 0, 0);
}
END_TEST

START_TEST(a_save_area_may_be_svm_that_stays_mapped)
{
	struct raw_queue queue = raw_queue_prepare(AQL);
	char *area = raw_pages(whole_save_area());

	harness_need_svm();
	queue.args.ctx_save_restore_address = (uint64_t)area;
	ck_assert_int_eq(raw_svm_set(area, whole_save_area(),
				     KFD_IOCTL_SVM_ATTR_ACCESS, raw_gpu.id),
			 0);
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	ck_assert_int_eq(raw_svm_set(area, whole_save_area(),
				     KFD_IOCTL_SVM_ATTR_SET_FLAGS,
				     ABI_SVM_ALWAYS_MAPPED),
			 0);
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(before_linux_6_12_no_buffer_is_checked_and_no_engine_chosen)
{
	struct raw_queue queue = raw_queue_prepare(ABI_QUEUE_SDMA_BY_ENGINE);

	raw_inject("kfd-version:minor=16");
	ck_assert_int_eq(raw_queue_create(&queue), RAW_ENOTSUPP);
	queue.args.queue_type = SDMA;
	queue.args.ring_base_address = address_of_new(MIB) + PAGE;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(a_queue_runs_on_the_engine_that_it_asked_for)
{
	struct raw_queue queue = raw_queue_prepare(ABI_QUEUE_SDMA_BY_ENGINE);
	char *bytes = raw_buffer(PAGE, RAW_GTT).bytes;
	char counter[32];

	raw_need_kfd(RAW_LINUX_6_12);
	queue.args.sdma_engine_id = count_engines() - 1;
	snprintf(counter, sizeof(counter), "sdma%u_copies",
		 count_engines() - 1);
	ck_assert_int_eq(raw_queue_create(&queue), 0);
	raw_map_doorbell(&queue);
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 8));
	raw_check_counter(counter, 0, 1);
}
END_TEST

START_TEST(queues_can_be_refused_by_type)
{
	struct raw_queue aql = raw_queue_prepare(AQL);
	struct raw_queue sdma = raw_queue_prepare(SDMA);

	raw_inject("refuse-queues:type=aql,after=1");
	ck_assert_int_eq(raw_queue_create(&aql), 0);
	ck_assert_int_eq(raw_queue_create(&aql), ENOSPC);
	ck_assert_int_eq(raw_queue_create(&sdma), 0);
	raw_inject("refuse-queues:after=2");
	ck_assert_int_eq(raw_queue_create(&sdma), ENOMEM);
}
END_TEST

START_TEST(a_queue_names_a_gpu_a_type_and_user_addresses)
{
	const struct raw_queue right = raw_queue_prepare(AQL);
	struct raw_queue wrong[] = { right, right, right, right, right };

	wrong[0].args.gpu_id = RAW_NO_GPU;
	ck_assert_int_eq(raw_queue_create(&wrong[0]), EINVAL);
	wrong[1].args.queue_type = 9;
	ck_assert_int_eq(raw_queue_create(&wrong[1]), RAW_ENOTSUPP);
	wrong[2].args.ring_base_address = -PAGE;
	ck_assert_int_eq(raw_queue_create(&wrong[2]), EFAULT);
	wrong[3].args.read_pointer_address = -PAGE;
	ck_assert_int_eq(raw_queue_create(&wrong[3]), EFAULT);
	wrong[4].args.eop_buffer_address = address_of_new(PAGE);
	wrong[4].args.eop_buffer_size = PAGE / 2;
	ck_assert_int_eq(raw_queue_create(&wrong[4]), EINVAL);
}
END_TEST

/* Linux 6.12 rounds the size down to pages, and takes 0 to mean any size. */
START_TEST(a_ring_under_a_page_fills_its_buffer_only_in_linux_7_2)
{
	struct raw_queue queue = raw_queue_prepare(SDMA);

	queue.args.ring_size = 256;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_uint_eq(queue.args.ring_size, ABI_MIN_RING_SIZE);
	queue.args.ring_base_address = address_of_new(2 * PAGE);
	ck_assert_int_eq(raw_queue_create(&queue),
			 raw_kfd_minor() >= RAW_LINUX_7_2 ? EINVAL : 0);
}
END_TEST

START_TEST(the_last_field_is_padding_until_it_sizes_a_metadata_ring)
{
	struct raw_queue queue = raw_queue_prepare(AQL);
	int refusal = raw_kfd_minor() >= 22 ? EINVAL : 0;

	queue.args.metadata_ring_size = 3;
	ck_assert_int_eq(raw_queue_create(&queue), refusal);
	queue.args.metadata_ring_size = PAGE;
	ck_assert_int_eq(raw_queue_create(&queue), refusal);
}
END_TEST

static uint64_t doorbell_of(const struct raw_queue *queue)
{
	uint64_t within = queue->args.doorbell_offset % ABI_DOORBELL_SLICE;

	ck_assert_uint_eq(queue->args.doorbell_offset - within,
			  abi_mmap_offset(ABI_MMAP_DOORBELL, raw_gpu.id));
	return within / sizeof(uint64_t);
}

START_TEST(ids_and_doorbells_are_the_lowest_free)
{
	struct raw_queue first = raw_queue(AQL), second = first;
	struct raw_queue sdma = raw_queue(SDMA);

	ck_assert_int_eq(raw_queue_create(&second), 0);
	ck_assert_uint_eq(first.args.queue_id, 0);
	ck_assert_uint_eq(second.args.queue_id, 2);
	ck_assert_uint_eq(doorbell_of(&first), 0);
	ck_assert_uint_eq(doorbell_of(&second), 1);
	ck_assert_uint_ge(doorbell_of(&sdma), 0x100);
	ck_assert_int_eq(raw_queue_destroy(&first), 0);
	ck_assert_int_eq(raw_queue_create(&second), 0);
	ck_assert_uint_eq(second.args.queue_id, 0);
	ck_assert_uint_eq(doorbell_of(&second), 0);
}
END_TEST

/* Linux: allocate_doorbell(), and soc15's doorbell_index.sdma_engine[]. */
START_TEST(an_engine_has_8_queues_with_doorbells_of_their_own)
{
	struct raw_queue queue = raw_queue_prepare(ABI_QUEUE_SDMA_BY_ENGINE);
	uint64_t first = 0;

	raw_need_kfd(RAW_LINUX_6_12);
	queue.args.sdma_engine_id = 1;
	for (uint64_t slot = 0; slot < 8; slot++) {
		ck_assert_int_eq(raw_queue_create(&queue), 0);
		if (!slot)
			first = doorbell_of(&queue);
		ck_assert_uint_eq(doorbell_of(&queue),
				  first + slot % 2 * 512 + slot / 2);
	}
	ck_assert_uint_eq(first, 0x10c);
	ck_assert_int_eq(raw_queue_create(&queue), ENOMEM);
	queue.args.queue_type = SDMA;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_uint_eq(doorbell_of(&queue), 0x100);
}
END_TEST

static int update(const struct raw_queue *queue)
{
	struct kfd_ioctl_update_queue_args args = {
		queue->args.ring_base_address, queue->args.queue_id,
		queue->args.ring_size, queue->args.queue_percentage,
		queue->args.queue_priority
	};

	return raw_ioctl(AMDKFD_IOC_UPDATE_QUEUE, &args);
}

START_TEST(an_update_is_checked_like_a_new_queue)
{
	const struct raw_queue right = raw_queue(AQL);
	struct raw_queue wrong[] = { right, right, right, right };

	wrong[0].args.queue_priority = 16;
	ck_assert_int_eq(update(&wrong[0]), EINVAL);
	wrong[1].args.ring_size = 3072;
	ck_assert_int_eq(update(&wrong[1]), EINVAL);
	wrong[2].args.queue_id++;
	ck_assert_int_eq(update(&wrong[2]), EFAULT);
	wrong[3].args.ring_base_address = address_of_new(2 * PAGE);
	ck_assert_int_eq(update(&wrong[3]), EFAULT);
	ck_assert_int_eq(update(&right), 0);
	ck_assert_int_eq(raw_unmap(&right.ring_buffer, raw_gpu.id), EBUSY);
	ck_assert_int_eq(raw_queue_destroy(&right), 0);
	ck_assert_int_eq(raw_unmap(&right.ring_buffer, raw_gpu.id), 0);
}
END_TEST

START_TEST(a_queue_at_0_percent_runs_nothing)
{
	struct raw_queue queue = raw_queue(SDMA);

	queue.args.queue_percentage = 0;
	ck_assert_int_eq(update(&queue), 0);
	raw_emit_fence(&queue, queue.fence.bytes + 8, 1);
	raw_submit(&queue);
	usleep(50000);
	ck_assert_int_eq(queue.fence.bytes[8], 0);
	queue.args.queue_percentage = 100;
	ck_assert_int_eq(update(&queue), 0);
	ck_assert(raw_finish(&queue));
	ck_assert_int_eq(queue.fence.bytes[8], 1);
}
END_TEST

static int set_cu_mask(uint32_t queue_id, uint32_t bits, const void *mask)
{
	return raw_ioctl(AMDKFD_IOC_SET_CU_MASK,
			 &(struct kfd_ioctl_set_cu_mask_args){
				 queue_id, bits, (uint64_t)mask });
}

START_TEST(a_cu_mask_is_whole_words)
{
	uint32_t id = raw_queue(AQL).args.queue_id, mask = UINT32_MAX;

	ck_assert_int_eq(set_cu_mask(id, 0, &mask), EINVAL);
	ck_assert_int_eq(set_cu_mask(id, 16, &mask), EINVAL);
	ck_assert_int_eq(set_cu_mask(id, 32, NULL), EFAULT);
	ck_assert_int_eq(set_cu_mask(id + 1, 32, &mask), EFAULT);
	ck_assert_int_eq(set_cu_mask(id, 32, &mask), 0);
}
END_TEST

START_TEST(a_queue_s_pointers_and_ring_may_be_userptr_or_vram)
{
	struct raw_queue queue = raw_queue_prepare(SDMA);
	struct raw_buffer pointers = raw_userptr(raw_pages(PAGE), PAGE);

	queue.args.read_pointer_address = (uint64_t)pointers.bytes + 8;
	queue.args.write_pointer_address = (uint64_t)pointers.bytes;
	queue.args.ring_base_address =
		(uint64_t)raw_buffer(PAGE, RAW_VRAM).bytes;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_int_eq(raw_unmap(&pointers, raw_gpu.id), EBUSY);
}
END_TEST

START_TEST(xgmi_queues_are_a_pool_of_their_own)
{
	struct raw_queue queue =
		raw_queue_prepare(KFD_IOC_QUEUE_TYPE_SDMA_XGMI);
	uint64_t all = raw_get("num_sdma_xgmi_engines") *
		       raw_get("num_sdma_queues_per_engine");

	for (uint64_t i = 0; i < all; i++)
		ck_assert_int_eq(raw_queue_create(&queue), 0);
	ck_assert_int_eq(raw_queue_create(&queue), ENOMEM);
	queue.args.queue_type = SDMA;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

void add_queue_tests(Suite *suite)
{
	TCase *tests = tcase_create("queues");

	tcase_add_checked_fixture(tests, raw_start, NULL);
	tcase_add_loop_test(tests, trap_1_carving_a_buffer_out_of_a_larger_one,
			    0, 5);
	tcase_add_test(tests,
		       trap_2_save_area_without_every_xcc_or_debug_bytes);
	tcase_add_test(tests, trap_2_passing_the_total_as_the_size_of_one_xcc);
	tcase_add_test(tests, trap_5_a_4_kib_doorbell_mmap);
	tcase_add_test(tests, trap_20_an_sdma_queue_for_each_stream);
	tcase_add_test(tests, trap_20_an_aql_queue_for_each_stream);
	tcase_add_test(tests, fields_have_their_ranges);
	tcase_add_test(tests, a_live_queue_holds_its_buffers);
	tcase_add_test(tests, a_save_area_may_be_svm_that_stays_mapped);
	tcase_add_test(
		tests,
		before_linux_6_12_no_buffer_is_checked_and_no_engine_chosen);
	tcase_add_test(tests, a_queue_runs_on_the_engine_that_it_asked_for);
	tcase_add_test(tests, queues_can_be_refused_by_type);
	tcase_add_test(tests, a_queue_names_a_gpu_a_type_and_user_addresses);
	tcase_add_test(tests,
		       a_ring_under_a_page_fills_its_buffer_only_in_linux_7_2);
	tcase_add_test(
		tests,
		the_last_field_is_padding_until_it_sizes_a_metadata_ring);
	tcase_add_test(tests, ids_and_doorbells_are_the_lowest_free);
	tcase_add_test(tests,
		       an_engine_has_8_queues_with_doorbells_of_their_own);
	tcase_add_test(tests, an_update_is_checked_like_a_new_queue);
	tcase_add_test(tests, a_queue_at_0_percent_runs_nothing);
	tcase_add_test(tests, a_cu_mask_is_whole_words);
	tcase_add_test(tests,
		       a_queue_s_pointers_and_ring_may_be_userptr_or_vram);
	tcase_add_test(tests, xgmi_queues_are_a_pool_of_their_own);
	suite_add_tcase(suite, tests);
}
