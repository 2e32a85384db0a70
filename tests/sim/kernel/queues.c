/* What CREATE_QUEUE demands, and how many queues it grants. */
#include "raw.h"

#define AQL KFD_IOC_QUEUE_TYPE_COMPUTE_AQL
#define SDMA KFD_IOC_QUEUE_TYPE_SDMA
#define MI300A_SAVE_AREA 0x850e000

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
	uint64_t larger = address_of_new(256 * MIB);
	uint64_t right = *fields[_i];

	queue.args.eop_buffer_size = PAGE;
	*fields[_i] = larger;
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	*fields[_i] = larger + 256 * MIB - PAGE;
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	*fields[_i] = right;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(trap_2_save_area_without_every_xcc_or_debug_bytes)
{
	struct raw_queue queue = raw_queue_prepare(AQL);

	queue.args.ctx_save_restore_address = address_of_new(0x162d000);
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	queue.args.ctx_save_restore_address = address_of_new(6 * 0x1621000);
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	queue.args.ctx_save_restore_address = address_of_new(MI300A_SAVE_AREA);
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(trap_2_passing_the_total_as_the_size_of_one_xcc)
{
	struct raw_queue queue = raw_queue_prepare(AQL);

	queue.args.ctx_save_restore_size = MI300A_SAVE_AREA;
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

	for (int i = 0; i < 16; i++)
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
	wrong[5].args.sdma_engine_id = 12;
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
	ck_assert_uint_eq(harness_stat("live_queues", 0), 0);
}
END_TEST

START_TEST(a_save_area_may_be_svm_that_stays_mapped)
{
	struct raw_queue queue = raw_queue_prepare(AQL);
	char *area = raw_pages(MI300A_SAVE_AREA);

	queue.args.ctx_save_restore_address = (uint64_t)area;
	ck_assert_int_eq(raw_svm_set(area, MI300A_SAVE_AREA,
				     KFD_IOCTL_SVM_ATTR_ACCESS, raw_gpu.id),
			 0);
	ck_assert_int_eq(raw_queue_create(&queue), EINVAL);
	ck_assert_int_eq(raw_svm_set(area, MI300A_SAVE_AREA,
				     KFD_IOCTL_SVM_ATTR_SET_FLAGS,
				     ABI_SVM_ALWAYS_MAPPED),
			 0);
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(before_linux_6_12_no_buffer_is_checked_and_no_engine_chosen)
{
	const int enotsupp = 524;
	struct raw_queue queue = raw_queue_prepare(ABI_QUEUE_SDMA_BY_ENGINE);

	harness_inject("kfd-version:minor=16");
	ck_assert_int_eq(raw_queue_create(&queue), enotsupp);
	queue.args.queue_type = SDMA;
	queue.args.ring_base_address = address_of_new(MIB) + PAGE;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
}
END_TEST

START_TEST(a_queue_runs_on_the_engine_that_it_asked_for)
{
	struct raw_queue queue = raw_queue_prepare(ABI_QUEUE_SDMA_BY_ENGINE);
	char *bytes = raw_buffer(PAGE, RAW_GTT).bytes;

	queue.args.sdma_engine_id = 11;
	ck_assert_int_eq(raw_queue_create(&queue), 0);
	raw_map_doorbell(&queue);
	ck_assert(raw_copy(&queue, bytes, bytes + 8, 8));
	ck_assert_uint_eq(harness_stat("sdma11_copies", 0), 1);
}
END_TEST

START_TEST(queues_can_be_refused_by_type)
{
	struct raw_queue aql = raw_queue_prepare(AQL);
	struct raw_queue sdma = raw_queue_prepare(SDMA);

	harness_inject("refuse-queues:type=aql,after=1");
	ck_assert_int_eq(raw_queue_create(&aql), 0);
	ck_assert_int_eq(raw_queue_create(&aql), ENOSPC);
	ck_assert_int_eq(raw_queue_create(&sdma), 0);
	harness_inject("refuse-queues:after=2");
	ck_assert_int_eq(raw_queue_create(&sdma), ENOMEM);
}
END_TEST

void add_queue_tests(Suite *suite)
{
	TCase *tests = tcase_create("queues");

	tcase_add_checked_fixture(tests, raw_open, NULL);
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
	suite_add_tcase(suite, tests);
}
