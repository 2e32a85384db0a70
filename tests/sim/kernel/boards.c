/* What sets the boards apart. Each runs with two GPUs or more. */
#include "raw.h"

#include <amdgpu.h>
#include <xf86drm.h>

static const struct facts {
	const char *board;
	uint64_t device_id, xccs, simds, xgmi_engines, io_links;
	uint64_t peer_engines; /* Recommended from GPU 0 to GPU 1. */
	int mmio_error, public_error;
} table[] = {
	{ "mi300x", 0x74a1, 8, 1216, 14, 8, 1 << 14, 0, 0 },
	{ "mi300x-cpx", 0x74a1, 1, 152, 0, 64, 0x3, 0, 0 },
	{ "mi300a-tpx", 0x74a0, 2, 304, 2, 12, 0xc, 0, 0 },
	{ "mi300a-cpx", 0x74a0, 1, 152, 0, 24, 0x3, 0, 0 },
	{ "mi300x-vf", 0x74b5, 8, 1216, 14, 8, 0xfffc, ENOMEM, 0 },
	{ "mi300x-smallbar", 0x74a1, 8, 1216, 14, 2, 0xfffc, 0, EINVAL },
	{ "mi308x", 0x74a2, 4, 320, 6, 8, 0xfc, 0, 0 },
	{ "mi308x-cpx", 0x74a2, 1, 80, 0, 32, 0x3, 0, 0 },
	{ "mi325x", 0x74a5, 8, 1216, 14, 2, 0xfffc, 0, 0 },
	{ "mi210", 0x740f, 1, 416, 3, 2, 0x1c, 0, 0 },
}, *facts;

static uint64_t property(const char *name)
{
	return raw_property(raw_gpu.node, "properties", name);
}

START_TEST(the_topology_describes_the_board)
{
	const char *peer = "io_links/1/properties";

	ck_assert_uint_eq(property("device_id"), facts->device_id);
	ck_assert_uint_eq(property("num_xcc"), facts->xccs);
	ck_assert_uint_eq(property("simd_count"), facts->simds);
	ck_assert_uint_eq(property("num_sdma_xgmi_engines"),
			  facts->xgmi_engines);
	ck_assert_uint_eq(property("io_links_count"), facts->io_links);
	ck_assert_uint_eq(raw_property(raw_gpu.node, peer, "node_to"),
			  raw_gpu.node + 1);
	ck_assert_uint_eq(raw_property(raw_gpu.node, peer,
				       "recommended_sdma_engine_id_mask"),
			  facts->peer_engines);
}
END_TEST

START_TEST(libdrm_tells_the_gpus_apart)
{
	struct raw_gpu last = raw_open_gpu(facts->io_links - 1);
	amdgpu_device_handle first_device, last_device;
	uint32_t major, minor;
	drmDevicePtr pci;

	ck_assert_int_eq(amdgpu_device_initialize(raw_gpu.render, &major,
						  &minor, &first_device),
			 0);
	ck_assert_int_eq(amdgpu_device_initialize(last.render, &major, &minor,
						  &last_device),
			 0);
	ck_assert_ptr_ne(first_device, last_device);
	amdgpu_device_deinitialize(first_device);
	amdgpu_device_deinitialize(last_device);
	ck_assert_int_eq(drmGetDevice2(raw_gpu.render, 0, &pci), 0);
	ck_assert_uint_eq(pci->deviceinfo.pci->device_id, facts->device_id);
	drmFreeDevice(&pci);
}
END_TEST

START_TEST(the_cpu_reaches_what_the_board_lets_it)
{
	struct raw_buffer page = { raw_pages(PAGE), .size = PAGE };

	ck_assert_int_eq(raw_alloc(&page, ABI_ALLOC_MMIO), facts->mmio_error);
	ck_assert_int_eq(raw_alloc(&page, RAW_VRAM | ABI_ALLOC_PUBLIC),
			 facts->public_error);
}
END_TEST

START_TEST(trap_20_assuming_xgmi_engines)
{
	struct raw_queue queue =
		raw_queue_prepare(KFD_IOC_QUEUE_TYPE_SDMA_XGMI);

	ck_assert_int_eq(raw_queue_create(&queue),
			 facts->xgmi_engines ? 0 : ENOMEM);
}
END_TEST

START_TEST(a_peer_reaches_all_of_a_gpu_s_memory)
{
	uint64_t size = raw_property(raw_gpu.node, "mem_banks/0/properties",
				     "size_in_bytes") -
			GIB;
	struct raw_buffer all = { (char *)(UINT64_C(1) << 47), .size = size };
	struct raw_queue queue;
	char *bytes;

	ck_assert_int_eq(raw_alloc(&all, RAW_VRAM), 0);
	raw_gpu = raw_open_gpu(1);
	ck_assert_int_eq(raw_map(&all, raw_gpu.id), 0);
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	bytes = raw_buffer(PAGE, RAW_GTT).bytes;
	bytes[0] = 9;
	ck_assert(raw_copy(&queue, all.bytes + size - 1, bytes, 1));
	ck_assert(raw_copy(&queue, bytes + 1, all.bytes + size - 1, 1));
	ck_assert_int_eq(bytes[1], 9);
	ck_assert_uint_eq(harness_stat("sdma_copies", 0), 0);
	ck_assert_uint_eq(harness_stat("sdma_copies", 1), 2);
}
END_TEST

START_TEST(a_prefetch_moves_and_maps_only_on_a_discrete_gpu)
{
	struct kfd_ioctl_set_xnack_mode_args xnack = { 1 };
	uint64_t moved = facts->device_id == 0x74a0 ? 0 : MIB;

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_SET_XNACK_MODE, &xnack), 0);
	for (unsigned i = 1; i < facts->io_links; i++)
		raw_open_gpu(i);
	ck_assert_int_eq(raw_svm_set(raw_pages(MIB), MIB,
				     KFD_IOCTL_SVM_ATTR_PREFETCH_LOC,
				     raw_gpu.id),
			 0);
	ck_assert_uint_eq(harness_stat("svm_migrated_bytes", 0), moved);
	ck_assert_uint_eq(
		harness_stat("live_svm_mapped_bytes", HARNESS_ALL_GPUS), moved);
}
END_TEST

START_TEST(xnack_starts_as_the_option_says)
{
	struct kfd_ioctl_set_xnack_mode_args xnack = { -1 };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_SET_XNACK_MODE, &xnack), 0);
	ck_assert_int_eq(xnack.xnack_enabled, getenv("KFDSIM_XNACK") != NULL);
}
END_TEST

void add_board_tests(Suite *suite, const char *board)
{
	TCase *tests;

	for (size_t i = 0; i < sizeof(table) / sizeof(table[0]); i++)
		if (!strcmp(table[i].board, board))
			facts = &table[i];
	if (!facts)
		return;
	tests = tcase_create(board);
	tcase_add_checked_fixture(tests, raw_open, NULL);
	tcase_add_test(tests, the_topology_describes_the_board);
	tcase_add_test(tests, libdrm_tells_the_gpus_apart);
	tcase_add_test(tests, the_cpu_reaches_what_the_board_lets_it);
	tcase_add_test(tests, trap_20_assuming_xgmi_engines);
	tcase_add_test(tests, a_peer_reaches_all_of_a_gpu_s_memory);
	tcase_add_test(tests, a_prefetch_moves_and_maps_only_on_a_discrete_gpu);
	tcase_add_test(tests, xnack_starts_as_the_option_says);
	suite_add_tcase(suite, tests);
}
