/* Opening, identity, fork, denied nodes and failing ioctls. */
#include "raw.h"

#include <dirent.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>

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
	ck_assert_uint_eq(words[1], raw_kfd_minor());
	ck_assert_uint_eq(words[3], 0);
	ck_assert_int_eq(raw_ioctl(_IOR('K', 0, words), words), ENOTTY);
	ck_assert_int_eq(raw_ioctl(_IOR('K', 0x70, words), words), ENOTTY);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_VERSION, (void *)8), EFAULT);
}
END_TEST

START_TEST(apertures_are_counted_and_bounded)
{
	static struct kfd_process_device_apertures list[256];
	struct kfd_ioctl_get_process_apertures_new_args args = {
		(uint64_t)list, raw_count_nodes() + 1, 0
	};
	struct kfd_ioctl_get_process_apertures_args old = { 0 };
	unsigned gpus = raw_count_gpus();

	raw_open();
	ck_assert_int_eq(count_gpus(), gpus);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &args),
			 EINVAL);
	args.num_of_nodes--;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, &args),
			 0);
	ck_assert_uint_eq(args.num_of_nodes, gpus);
	ck_assert_uint_eq(list[0].gpu_id, raw_gpu.id);
	ck_assert_uint_eq(list[0].gpuvm_base, 0x10000);
	ck_assert_uint_eq(list[0].gpuvm_limit, (UINT64_C(1) << 47) - 1);
	ck_assert_uint_eq(list[0].lds_base, UINT64_C(1) << 48);
	ck_assert_uint_eq(list[0].lds_limit, list[0].lds_base + UINT32_MAX);
	ck_assert_uint_eq(list[gpus - 1].scratch_base, UINT64_C(2) << 48);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_PROCESS_APERTURES, &old), 0);
	ck_assert_uint_eq(old.num_of_nodes, gpus < 7 ? gpus : 7);
	ck_assert_mem_eq(old.process_apertures, list, sizeof(list[0]));
}
END_TEST

static int set_policy(uint32_t gpu_id, uint32_t policy)
{
	return raw_ioctl(AMDKFD_IOC_SET_MEMORY_POLICY,
			 &(struct kfd_ioctl_set_memory_policy_args){
				 .gpu_id = gpu_id, .default_policy = policy });
}

static int set_scratch(uint32_t gpu_id)
{
	return raw_ioctl(AMDKFD_IOC_SET_SCRATCH_BACKING_VA,
			 &(struct kfd_ioctl_set_scratch_backing_va_args){
				 .gpu_id = gpu_id });
}

static int set_trap_handler(uint32_t gpu_id)
{
	return raw_ioctl(
		AMDKFD_IOC_SET_TRAP_HANDLER,
		&(struct kfd_ioctl_set_trap_handler_args){ .gpu_id = gpu_id });
}

START_TEST(nothing_works_before_acquire_vm)
{
	struct raw_buffer buffer = { raw_pages(PAGE), .size = PAGE };
	struct raw_queue queue = { .args.queue_type = KFD_IOC_QUEUE_TYPE_SDMA };

	raw_kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	raw_gpu = raw_find_gpu(0);
	queue.args.gpu_id = raw_gpu.id;
	ck_assert_int_eq(raw_alloc(&buffer, RAW_GTT), ENODEV);
	ck_assert_int_eq(raw_queue_create(&queue), ESRCH);
	ck_assert_int_eq(set_policy(raw_gpu.id, 0), ESRCH);
	ck_assert_int_eq(set_scratch(raw_gpu.id), ENODEV);
	ck_assert_int_eq(set_trap_handler(raw_gpu.id), ESRCH);
	ck_assert_int_eq(raw_acquire(&raw_gpu, raw_kfd), EINVAL);
	ck_assert_int_eq(raw_acquire(&raw_gpu, -1), EINVAL);
}
END_TEST

/* Linux: kfd_queue_ctx_save_restore_size(). */
START_TEST(trap_3_requiring_cwsr_size_in_sysfs)
{
	uint64_t cus, stack;

	raw_open();
	raw_need_kfd(RAW_LINUX_6_12);
	cus = raw_get("simd_count") / 4 / raw_get("num_xcc");
	stack = (cus * 40 * 8 + 48 + PAGE - 1) / PAGE * PAGE;
	ck_assert_uint_eq(raw_get("ctl_stack_size"), stack);
	ck_assert_uint_eq(raw_get("cwsr_size"), stack + cus * 0x95000);
}
END_TEST

START_TEST(trap_3_finding_an_apu_by_its_cores_or_local_memory)
{
	const uint64_t mi300a = 0x74a0;

	raw_open();
	ck_assert_uint_eq(raw_get("cpu_cores_count"), 0);
	ck_assert_uint_eq(raw_get("local_mem_size"), 0);
	ck_assert_int_eq(raw_is_apu(), raw_get("device_id") == mi300a);
}
END_TEST

START_TEST(trap_18_xnack_or_runtime_enable_after_a_queue)
{
	bool svm = harness_has_svm();
	struct raw_queue queue;

	raw_open();
	queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	ck_assert_int_eq(raw_set_xnack(1), svm ? EBUSY : EPERM);
	ck_assert_int_eq(raw_set_xnack(-1), svm ? 0 : EPERM);
	ck_assert_int_eq(enable_runtime(1), EEXIST);
	ck_assert_int_eq(raw_queue_destroy(&queue), 0);
	ck_assert_int_eq(raw_set_xnack(1), svm ? 0 : EPERM);
	ck_assert_int_eq(enable_runtime(1), 0);
	ck_assert_int_eq(enable_runtime(0), 0);
	ck_assert_int_eq(enable_runtime(0), 0);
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

	raw_inject("deny-render:except=1");
	ck_assert_int_eq(raw_open_render(&first), -1);
	ck_assert_int_eq(errno, EACCES);
	ck_assert_int_ge(raw_open_render(&second), 0);
	raw_inject("deny-kfd");
	ck_assert_int_eq(open("/dev/kfd", O_RDWR), -1);
	ck_assert_int_eq(errno, EACCES);
	ck_assert_int_eq(access("/dev/kfd", F_OK), 0);
	ck_assert_int_eq(access("/dev/kfd", W_OK), -1);
	raw_inject("deny-kfd:errno=ENOENT");
	ck_assert_int_eq(stat("/dev/kfd", &(struct stat){ 0 }), -1);
}
END_TEST

START_TEST(a_cgroup_lists_a_node_but_hides_it)
{
	struct raw_gpu hidden = raw_find_gpu(1);
	unsigned gpus = raw_count_gpus();
	char path[64], render[64], text[16];
	int file;

	snprintf(path, sizeof(path), RAW_NODES "/%u/gpu_id", hidden.node);
	snprintf(render, sizeof(render), "/dev/dri/renderD%u",
		 (unsigned)raw_property(hidden.node, "properties",
					"drm_render_minor"));
	raw_inject("deny-cgroup:gpu=1");
	file = open(path, O_RDONLY);
	ck_assert_int_ge(file, 0);
	ck_assert_int_eq(read(file, text, sizeof(text)), -1);
	ck_assert_int_eq(errno, EPERM);
	ck_assert_uint_eq(raw_property(hidden.node, "gpu_id", NULL),
			  RAW_ABSENT);
	ck_assert_int_eq(open(render, O_RDWR), -1);
	ck_assert_int_eq(errno, EPERM);
	raw_open();
	ck_assert_int_eq(count_gpus(), gpus - 1);
}
END_TEST

START_TEST(folders_can_be_listed_and_opened_from)
{
	struct raw_gpu gpu = raw_find_gpu(0);
	DIR *nodes = opendir(RAW_NODES);
	int folder = nodes ? dirfd(nodes) : -1;
	char path[32], text[16] = "";
	const struct dirent *entry;
	unsigned count = 0;

	if (folder < 0)
		ck_abort_msg("no topology");
	while ((entry = readdir(nodes)))
		count += entry->d_name[0] != '.';
	ck_assert_uint_eq(count, raw_count_nodes());
	snprintf(path, sizeof(path), "0/../%u/gpu_id", gpu.node);
	ck_assert_int_gt(
		read(openat(folder, path, O_RDONLY), text, sizeof(text) - 1),
		0);
	ck_assert_uint_eq(strtoul(text, NULL, 10), gpu.id);
	snprintf(path, sizeof(path), "%u", count);
	ck_assert_int_eq(openat(folder, path, O_RDONLY), -1);
	ck_assert_int_eq(errno, ENOENT);
	closedir(nodes);
}
END_TEST

START_TEST(the_nth_ioctl_fails_once)
{
	uint64_t before;

	raw_open();
	raw_inject("ioctl:name=get_version,nth=2,errno=EIO");
	before = harness_stat("ioctl_get_version", HARNESS_ALL_GPUS);
	count_gpus();
	ck_assert_int_eq(get_version(), 0);
	ck_assert_int_eq(get_version(), EIO);
	ck_assert_int_eq(get_version(), 0);
	raw_inject("eintr");
	for (int i = 0; i < 4; i++)
		ck_assert_int_eq(get_version(), i % 2 ? 0 : EINTR);
	raw_inject("clear");
	ck_assert_int_eq(get_version(), 0);
	raw_check_counter("injected_errors", HARNESS_ALL_GPUS, 3);
	raw_check_counter("ioctl_get_version", HARNESS_ALL_GPUS, before + 8);
}
END_TEST

START_TEST(an_old_kfd_lacks_newer_ioctls)
{
	raw_inject("kfd-version:minor=11");
	raw_open();
	ck_assert_int_eq(enable_runtime(1), ENOTTY);
	ck_assert_uint_eq(raw_get("cwsr_size"), RAW_ABSENT);
}
END_TEST

START_TEST(a_peer_needs_its_own_render_node_and_vm)
{
	struct raw_gpu peer = raw_find_gpu(1);
	struct raw_buffer buffer;

	raw_open();
	buffer = raw_buffer(PAGE, RAW_GTT);
	ck_assert_int_eq(raw_map(&buffer, peer.id), ENODEV);
	ck_assert_int_eq(raw_acquire(&peer, raw_gpu.render), EINVAL);
	raw_open_gpu(1);
	ck_assert_int_eq(raw_map(&buffer, peer.id), 0);
}
END_TEST

START_TEST(ioctls_come_and_go_with_the_version)
{
	const unsigned long create_process = _IO('K', 0x27);
	const unsigned long profiler = _IOWR('K', 0x28, uint32_t[4]);
	uint32_t no_operation[4] = { 99 };
	unsigned minor;

	raw_open();
	minor = raw_kfd_minor();
	ck_assert_int_eq(
		raw_ioctl(AMDKFD_IOC_DBG_REGISTER_DEPRECATED, no_operation),
		EPERM);
	ck_assert_int_eq(raw_ioctl(profiler, no_operation) == ENOTTY,
			 minor < 23);
	ck_assert_int_eq(raw_ioctl(create_process, NULL) == ENOTTY, minor < 19);
}
END_TEST

START_TEST(settings_name_a_gpu)
{
	struct kfd_ioctl_get_available_memory_args room = {
		.gpu_id = RAW_NO_GPU
	};
	struct kfd_ioctl_get_tile_config_args tiles = { .gpu_id = RAW_NO_GPU };
	struct raw_gpu none = { .id = RAW_NO_GPU };

	raw_open();
	ck_assert_int_eq(set_policy(raw_gpu.id, 1), 0);
	ck_assert_int_eq(set_policy(raw_gpu.id, 2), EINVAL);
	ck_assert_int_eq(set_policy(RAW_NO_GPU, 0), EINVAL);
	ck_assert_int_eq(set_scratch(raw_gpu.id), 0);
	ck_assert_int_eq(set_scratch(RAW_NO_GPU), EINVAL);
	ck_assert_int_eq(set_trap_handler(raw_gpu.id), 0);
	ck_assert_int_eq(set_trap_handler(RAW_NO_GPU), EINVAL);
	ck_assert_int_eq(raw_acquire(&none, raw_gpu.render), EINVAL);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_AVAILABLE_MEMORY, &room), EINVAL);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_TILE_CONFIG, &tiles), EINVAL);
	tiles.gpu_id = raw_gpu.id;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_TILE_CONFIG, &tiles), 0);
}
END_TEST

static uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

START_TEST(the_clocks_are_read_together)
{
	struct kfd_ioctl_get_clock_counters_args first, second;
	uint64_t raw, boot;

	raw_open();
	first.gpu_id = second.gpu_id = raw_gpu.id;
	raw = nanoseconds(CLOCK_MONOTONIC_RAW);
	boot = nanoseconds(CLOCK_BOOTTIME);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_CLOCK_COUNTERS, &first), 0);
	ck_assert_uint_ge(first.cpu_clock_counter, raw);
	ck_assert_uint_le(first.cpu_clock_counter,
			  nanoseconds(CLOCK_MONOTONIC_RAW));
	ck_assert_uint_ge(first.system_clock_counter, boot);
	ck_assert_uint_le(first.system_clock_counter,
			  nanoseconds(CLOCK_BOOTTIME));
	ck_assert_uint_eq(first.system_clock_freq, 1000000000);
	usleep(1000);
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_CLOCK_COUNTERS, &second), 0);
	ck_assert_uint_gt(second.gpu_clock_counter, first.gpu_clock_counter);
	second.gpu_id = RAW_NO_GPU;
	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_CLOCK_COUNTERS, &second), 0);
	ck_assert_uint_eq(second.gpu_clock_counter, 0);
}
END_TEST

static int map_doorbells(void)
{
	return raw_mmap_error(raw_kfd, ABI_DOORBELL_SLICE, MAP_SHARED,
			      abi_mmap_offset(ABI_MMAP_DOORBELL, raw_gpu.id));
}

START_TEST(kfd_s_pages_are_mapped_by_type_and_gpu)
{
	int in_child;

	raw_open();
	in_child = raw_kfd_minor() >= RAW_LINUX_7_2 ? EBADF : EINVAL;
	ck_assert_int_eq(map_doorbells(), 0);
	ck_assert_int_eq(raw_in_child(map_doorbells), in_child << 8);
	ck_assert_int_eq(
		raw_mmap_error(raw_kfd, 2 * PAGE, MAP_SHARED,
			       abi_mmap_offset(ABI_MMAP_MMIO, raw_gpu.id)),
		EINVAL);
	ck_assert_int_eq(raw_mmap_error(raw_kfd, PAGE, MAP_SHARED,
					abi_mmap_offset(ABI_MMAP_EVENTS, 0)),
			 EINVAL);
	raw_gpu.id = RAW_NO_GPU;
	ck_assert_int_eq(map_doorbells(), ENODEV);
}
END_TEST

START_TEST(the_topology_says_whether_there_is_svm)
{
	raw_start();
	ck_assert_int_eq(raw_svm_set(raw_pages(PAGE), PAGE,
				     KFD_IOCTL_SVM_ATTR_ACCESS, raw_gpu.id),
			 harness_has_svm() ? 0 : EPERM);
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
	tcase_add_test(tests, a_peer_needs_its_own_render_node_and_vm);
	tcase_add_test(tests, ioctls_come_and_go_with_the_version);
	tcase_add_test(tests, settings_name_a_gpu);
	tcase_add_test(tests, the_clocks_are_read_together);
	tcase_add_test(tests, kfd_s_pages_are_mapped_by_type_and_gpu);
	tcase_add_test(tests, the_topology_says_whether_there_is_svm);
	suite_add_tcase(suite, tests);
}
