/* Opening, identity, fork, denied nodes and failing ioctls. */
#include "raw.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <dirent.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

static int get_version(void)
{
	struct kfd_ioctl_get_version_args version;

	return raw_ioctl(AMDKFD_IOC_GET_VERSION, &version);
}

static int count_gpus(void)
{
	struct kfd_ioctl_get_process_apertures_new_args args = { 0 };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &args),
			 0);
	return (int)args.num_of_nodes;
}

static int enable_runtime(uint32_t mode)
{
	return raw_ioctl(ABI_IOC_RUNTIME_ENABLE,
			 &(struct abi_runtime_enable){ .mode_mask = mode });
}

START_TEST(ioctls_go_by_number_whatever_their_size)
{
	uint32_t words[4] = { 9, 9, 9, 9 };

	raw_open();
	ck_assert_int_eq(raw_ioctl(_IOR('K', 1, uint32_t), words), 0);
	ck_assert_uint_eq(words[0], 1);
	ck_assert_uint_eq(words[1], 9);
	ck_assert_int_eq(raw_ioctl(_IOR('K', 1, words), words), 0);
	ck_assert_uint_eq(words[1], 17);
	ck_assert_uint_eq(words[3], 0);
	ck_assert_int_eq(raw_ioctl(_IOR('K', 0x27, words), words), ENOTTY);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_VERSION, (void *)8), EFAULT);
}
END_TEST

START_TEST(apertures_are_counted_and_bounded)
{
	struct kfd_process_device_apertures list[9];
	struct kfd_ioctl_get_process_apertures_new_args args = { (uint64_t)list,
								 9, 0 };

	raw_open();
	ck_assert_int_eq(count_gpus(), 4);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &args),
			 EINVAL);
	args.num_of_nodes = 8;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &args),
			 0);
	ck_assert_uint_eq(args.num_of_nodes, 4);
	ck_assert_uint_eq(list[0].gpu_id, raw_gpu.id);
	ck_assert_uint_eq(list[0].gpuvm_base, 0x10000);
	ck_assert_uint_eq(list[3].scratch_base, UINT64_C(2) << 48);
}
END_TEST

START_TEST(nothing_works_before_acquire_vm)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = PAGE };
	struct raw_queue queue;

	raw_open();
	queue = raw_queue_prepare(KFD_IOC_QUEUE_TYPE_SDMA);
	raw_gpu = raw_find_gpu(1);
	queue.args.gpu_id = raw_gpu.id;
	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), ENODEV);
	ck_assert_int_eq(raw_map(&queue.fence, raw_gpu.id), ENODEV);
	ck_assert_int_eq(raw_queue_create(&queue), ESRCH);
	ck_assert_int_eq(raw_acquire(&raw_gpu, raw_kfd), EINVAL);
}
END_TEST

START_TEST(trap_3_requiring_cwsr_size_in_sysfs)
{
	unsigned node = raw_find_gpu(0).node;

	ck_assert_uint_eq(raw_property(node, "properties", "cwsr_size"),
			  0x1621000);
	harness_inject("kfd-version:minor=16");
	ck_assert_uint_eq(raw_property(node, "properties", "cwsr_size"),
			  RAW_ABSENT);
}
END_TEST

START_TEST(trap_3_finding_an_apu_by_its_cores_or_local_memory)
{
	struct raw_gpu gpu = raw_find_gpu(0);
	amdgpu_device_handle device;
	struct amdgpu_gpu_info info;
	uint32_t major, minor;

	ck_assert_uint_eq(
		raw_property(gpu.node, "properties", "cpu_cores_count"), 0);
	ck_assert_uint_eq(
		raw_property(gpu.node, "properties", "local_mem_size"), 0);
	ck_assert_int_eq(amdgpu_device_initialize(raw_open_render(&gpu), &major,
						  &minor, &device),
			 0);
	ck_assert_int_eq(amdgpu_query_gpu_info(device, &info), 0);
	ck_assert(info.ids_flags & AMDGPU_IDS_FLAGS_FUSION);
	amdgpu_device_deinitialize(device);
}
END_TEST

START_TEST(trap_18_xnack_or_runtime_enable_after_a_queue)
{
	struct kfd_ioctl_set_xnack_mode_args xnack = { 1 };
	struct raw_queue queue;

	raw_open();
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_SET_XNACK_MODE, &xnack), EBUSY);
	ck_assert_int_eq(enable_runtime(1), EEXIST);
	ck_assert_int_eq(raw_queue_destroy(&queue), 0);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_SET_XNACK_MODE, &xnack), 0);
	ck_assert_int_eq(enable_runtime(1), 0);
}
END_TEST

START_TEST(trap_19_reinitialising_with_a_new_render_file)
{
	int copy;

	raw_open();
	copy = dup(raw_gpu.render);
	close(raw_gpu.render);
	close(raw_kfd);
	raw_kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	ck_assert_int_eq(raw_acquire(&raw_gpu, raw_open_render(&raw_gpu)),
			 EBUSY);
	ck_assert_int_eq(raw_acquire(&raw_gpu, copy), 0);
}
END_TEST

START_TEST(trap_19_starting_beside_another_runtime)
{
	struct kfd_ioctl_create_event_args event = { 0 };

	raw_open();
	raw_event_page();
	ck_assert_int_eq(enable_runtime(1), 0);

	raw_kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	event.event_page_offset = raw_buffer(8 * PAGE, RAW_GTT).handle;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &event), EINVAL);
	ck_assert_int_eq(enable_runtime(1), EBUSY);
}
END_TEST

static int use_inherited_files(void)
{
	if (get_version() != EBADF)
		return 1;
	raw_kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	if (raw_acquire(&raw_gpu, raw_gpu.render) != EINVAL)
		return 2;
	return raw_acquire(&raw_gpu, raw_open_render(&raw_gpu));
}

START_TEST(trap_19_use_after_fork)
{
	struct raw_queue queue;

	raw_open();
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	ck_assert_int_eq(raw_in_child(use_inherited_files), 0);
	ck_assert(raw_finish(&queue));
}
END_TEST

START_TEST(denied_nodes_say_why)
{
	struct raw_gpu first = raw_find_gpu(0), second = raw_find_gpu(1);

	harness_inject("deny-render:except=1");
	ck_assert_int_eq(raw_open_render(&first), -1);
	ck_assert_int_eq(errno, EACCES);
	ck_assert_int_ge(raw_open_render(&second), 0);
	harness_inject("deny-kfd");
	ck_assert_int_eq(open("/dev/kfd", O_RDWR), -1);
	ck_assert_int_eq(errno, EACCES);
	ck_assert_int_eq(access("/dev/kfd", F_OK), 0);
	ck_assert_int_eq(access("/dev/kfd", W_OK), -1);
	harness_inject("deny-kfd:errno=ENOENT");
	ck_assert_int_eq(stat("/dev/kfd", &(struct stat){ 0 }), -1);
}
END_TEST

START_TEST(a_cgroup_lists_a_node_but_hides_it)
{
	struct raw_gpu hidden = raw_find_gpu(2);
	char text[16];
	int file;

	harness_inject("deny-cgroup:gpu=2");
	file = open(RAW_NODES "/6/gpu_id", O_RDONLY);
	ck_assert_int_ge(file, 0);
	ck_assert_int_eq(read(file, text, sizeof(text)), -1);
	ck_assert_int_eq(errno, EPERM);
	ck_assert_uint_eq(raw_property(hidden.node, "gpu_id", NULL),
			  RAW_ABSENT);
	ck_assert_int_eq(open("/dev/dri/renderD144", O_RDWR), -1);
	ck_assert_int_eq(errno, EPERM);
	raw_open();
	ck_assert_int_eq(count_gpus(), 3);
}
END_TEST

START_TEST(folders_can_be_listed_and_opened_from)
{
	DIR *nodes = opendir(RAW_NODES);
	char text[16] = "";
	int count = 0;

	if (!nodes)
		ck_abort_msg("no topology");
	while (readdir(nodes))
		count++;
	ck_assert_int_eq(count, 8);
	ck_assert_int_gt(read(openat(dirfd(nodes), "4/../5/gpu_id", O_RDONLY),
			      text, sizeof(text) - 1),
			 0);
	ck_assert_uint_eq(strtoul(text, NULL, 10), raw_find_gpu(1).id);
	ck_assert_int_eq(openat(dirfd(nodes), "8", O_RDONLY), -1);
	ck_assert_int_eq(errno, ENOENT);
	closedir(nodes);
}
END_TEST

START_TEST(the_nth_ioctl_fails_once)
{
	raw_open();
	harness_inject("ioctl:name=get_version,nth=2,errno=EIO");
	count_gpus();
	ck_assert_int_eq(get_version(), 0);
	ck_assert_int_eq(get_version(), EIO);
	ck_assert_int_eq(get_version(), 0);
	harness_inject("eintr");
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(get_version(), i % 2 ? 0 : EINTR);
	harness_inject("clear");
	ck_assert_int_eq(get_version(), 0);
	ck_assert_uint_eq(harness_stat("injected_errors", HARNESS_ALL_GPUS), 3);
	ck_assert_uint_eq(harness_stat("ioctl_get_version", HARNESS_ALL_GPUS),
			  8);
}
END_TEST

START_TEST(an_old_kfd_lacks_newer_ioctls)
{
	harness_inject("kfd-version:minor=11");
	raw_open();
	ck_assert_int_eq(enable_runtime(1), ENOTTY);
}
END_TEST

void add_setup_tests(Suite *suite)
{
	TCase *tests = tcase_create("setup");

	tcase_add_test(tests, ioctls_go_by_number_whatever_their_size);
	tcase_add_test(tests, apertures_are_counted_and_bounded);
	tcase_add_test(tests, nothing_works_before_acquire_vm);
	tcase_add_test(tests, trap_3_requiring_cwsr_size_in_sysfs);
	tcase_add_test(tests,
		       trap_3_finding_an_apu_by_its_cores_or_local_memory);
	tcase_add_test(tests, trap_18_xnack_or_runtime_enable_after_a_queue);
	tcase_add_test(tests, trap_19_reinitialising_with_a_new_render_file);
	tcase_add_test(tests, trap_19_starting_beside_another_runtime);
	tcase_add_test(tests, trap_19_use_after_fork);
	tcase_add_test(tests, denied_nodes_say_why);
	tcase_add_test(tests, a_cgroup_lists_a_node_but_hides_it);
	tcase_add_test(tests, folders_can_be_listed_and_opened_from);
	tcase_add_test(tests, the_nth_ioctl_fails_once);
	tcase_add_test(tests, an_old_kfd_lacks_newer_ioctls);
	suite_add_tcase(suite, tests);
}
