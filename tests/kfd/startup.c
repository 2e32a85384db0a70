/* Finding, refusing, opening and reopening GPUs. */
#include "base/options.h"
#include "kfd/buffer.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/suites.h"
#include "kfd/sysfs.h"
#include "kfd/xnack.h"

#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_gpus(void)
{
	int count;

	ck_ok(kfdrt_inventory_count(&count));
	return count;
}

static void expect_refusal(int error)
{
	struct kfdrt_gpu *gpu;

	ck_assert_int_eq(kfdrt_gpu_open(0, &gpu), error);
}

static void use_a_buffer(struct kfdrt_gpu *gpu)
{
	struct kfdrt_buffer *buffer;

	ck_ok(kfdrt_buffer_create(gpu, 5000, 0, "a test", &buffer));
	ck_assert_uint_eq(buffer->size, 2 * KFDRT_PAGE);
	ck_assert_int_eq(((char *)buffer->address)[8191], 0);
	kfdrt_buffer_destroy(buffer);
}

START_TEST(opens_closes_and_reopens)
{
	struct kfdrt_gpu *gpu = open_gpu(0);

	ck_assert_uint_ge(gpu->compute_units, gpu->xccs);
	ck_assert_uint_eq(gpu->shader_engines % gpu->xccs, 0);
	ck_assert_uint_eq(gpu->lds_bytes, 64 * KIB);
	ck_assert_uint_eq(gpu->lds_aperture, bit_u64(48));
	ck_assert(!gpu->integrated || (gpu->large_bar && gpu->host_coherent));
	for (int i = 0; i < 3; i++) {
		use_a_buffer(gpu);
		kfdrt_kfd_close();
		ck_assert_ptr_eq(open_gpu(0), gpu);
	}
	ck_assert_str_eq(kfdrt_error_text(), "");
}
END_TEST

START_TEST(a_child_starts_afresh)
{
	struct kfdrt_gpu *gpu = open_gpu(0);
	struct kfdrt_buffer *buffer;
	int status, kfd = kfdrt_kfd_fd();
	pid_t child;

	ck_ok(kfdrt_options_set("aql_queues", "3"));
	child = fork();
	if (!child)
		_exit(fcntl(kfd, F_GETFD) >= 0 ||
		      fcntl(gpu->render_fd, F_GETFD) >= 0 ||
		      kfdrt_option(OPTION_AQL_QUEUES) != 3 ||
		      kfdrt_open_gpus() || kfdrt_gpu_open(0, &gpu) ||
		      kfdrt_buffer_create(gpu, 1, 0, "a test", &buffer));
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	use_a_buffer(gpu);
}
END_TEST

START_TEST(descriptors_close_on_exec)
{
	ck_assert(fcntl(open_gpu(0)->render_fd, F_GETFD) & FD_CLOEXEC);
	ck_assert(fcntl(kfdrt_kfd_fd(), F_GETFD) & FD_CLOEXEC);
}
END_TEST

/* Do as ROCr does when it starts. */
START_TEST(finds_another_runtime)
{
	const struct kfdrt_node *node;
	struct kfd_runtime runtime = { .mode_mask = KFD_RUNTIME_ON };
	int fd;

	ck_ok(kfdrt_inventory_node(0, &node));
	ck_ok(kfdrt_open_render_node(node, &fd));
	struct kfd_acquire_vm vm = { .drm_fd = fd, .gpu_id = node->gpu_id };

	ck_ok(_i ? kfdrt_ioctl(KFD_ACQUIRE_VM, &vm)
		 : kfdrt_ioctl(KFD_RUNTIME_ENABLE, &runtime));
	expect_refusal(-EBUSY);
	ck_cause("ROCr");
}
END_TEST

START_TEST(refuses_an_old_kfd)
{
	harness_inject("kfd-version:minor=13");
	expect_refusal(-ENOTSUP);
	ck_cause("KFD 1.13");
	ck_cause("use Linux 6.5");
}
END_TEST

START_TEST(a_newer_kfd_needs_a_newer_kfdrt)
{
	harness_inject("kfd-version:major=2");
	expect_refusal(-ENOTSUP);
	ck_cause("use a newer kfdrt");
}
END_TEST

/* Joining the file's group helps only if that group may open the file. */
START_TEST(advice_on_a_denied_file_follows_its_mode)
{
	const uid_t nobody = 65534, self = geteuid();
	char path[] = "/tmp/kfdrt-denied-XXXXXX";
	int fd, error;

	if (self ? _i : setgroups(0, NULL) || setegid(nobody))
		harness_skip("it needs a file of another user");
	fd = mkstemp(path);
	ck_assert(fd >= 0 && !fchmod(fd, _i ? 0660 : 0440));
	ck_assert(self || (!fchown(fd, 0, 0) && !seteuid(nobody)));
	close(fd);
	error = kfdrt_open_device_file(path, &fd);
	ck_assert_int_eq(seteuid(self), 0);
	unlink(path);
	ck_assert_int_eq(error, -EACCES);
	ck_cause(_i ? "join that group" : "that mode forbids it");
}
END_TEST

START_TEST(refuses_another_gpu)
{
	expect_refusal(-ENOTSUP);
	ck_cause("gfx90a");
}
END_TEST

START_TEST(explains_a_denied_file)
{
	harness_inject(_i ? "deny-kfd" : "deny-render");
	expect_refusal(-EACCES);
	ck_cause(_i ? "/dev/kfd" : "/dev/dri/renderD128");
	ck_cause("EACCES");
	ck_cause("and group ");
	harness_inject("clear");
	use_a_buffer(open_gpu(0));
}
END_TEST

START_TEST(uses_the_one_allowed_gpu)
{
	harness_inject(_i ? "deny-cgroup:except=2" : "deny-render:except=2");
	ck_assert_int_eq(count_gpus(), 1);
	use_a_buffer(open_gpu(0));
	ck_assert_uint_gt(harness_stat("gtt_allocs", 2), 0);
	ck_assert_uint_eq(kfdrt_inventory_peers(open_gpu(0)->node), 0);

	struct kfdrt_gpu *gpu;

	ck_assert_int_eq(kfdrt_gpu_open(1, &gpu), -ENODEV);
	ck_cause(_i ? "cgroup" : "renderD128");
}
END_TEST

static struct kfdrt_node nth_gpu(int position)
{
	struct kfdrt_node node;

	for (uint32_t number = 0;; number++) {
		ck_ok(kfdrt_read_node(number, &node));
		if (node.simd_count && !position--)
			return node;
	}
}

START_TEST(honours_both_lists)
{
	char list[64];

	snprintf(list, sizeof(list), "3,GPU-%016" PRIx64 ",0",
		 nth_gpu(1).unique_id);
	setenv("ROCR_VISIBLE_DEVICES", list, 1);
	setenv("HIP_VISIBLE_DEVICES", "1,0", 1);
	ck_assert_int_eq(count_gpus(), 2);
	ck_assert_uint_eq(open_gpu(0)->node->number, nth_gpu(1).number);
	ck_assert_uint_eq(open_gpu(1)->node->number, nth_gpu(3).number);
}
END_TEST

static const char *const variables[] = { "ROCR_VISIBLE_DEVICES",
					 "HIP_VISIBLE_DEVICES",
					 "CUDA_VISIBLE_DEVICES" };

START_TEST(names_a_list_that_hides_all)
{
	setenv(variables[_i / 2], _i % 2 ? "" : "9", 1);
	expect_refusal(-ENODEV);
	ck_cause(variables[_i / 2]);
	ck_cause(_i % 2 ? "is empty" : "is \"9\"");
}
END_TEST

/* NULL leaves a variable unset. The machine has four GPUs. */
static const struct {
	const char *hip, *cuda;
	int count;
} pairs[] = {
	{ NULL, "1,2", 2 }, { "0", "1,2", 1 },	  { "0", "", 1 },
	{ "", "1,2", 0 },   { "\"\"", "1,2", 2 }, { NULL, "\"\"", 4 },
	{ NULL, NULL, 4 },
};

START_TEST(takes_cudas_list_only_without_hips)
{
	int count;

	setenv("GPU_DEVICE_ORDINAL", "0", 1);
	if (pairs[_i].hip)
		setenv("HIP_VISIBLE_DEVICES", pairs[_i].hip, 1);
	if (pairs[_i].cuda)
		setenv("CUDA_VISIBLE_DEVICES", pairs[_i].cuda, 1);
	ck_assert_int_eq(kfdrt_inventory_count(&count),
			 pairs[_i].count ? 0 : -ENODEV);
	ck_assert_int_eq(count, pairs[_i].count);
}
END_TEST

START_TEST(a_partitions_uuid_selects_a_gpu)
{
	bool distinct = _i % 2;
	char uuid[32];

	if (distinct)
		harness_inject("partition-ids");
	snprintf(uuid, sizeof(uuid), "GPU-%016" PRIx64, nth_gpu(10).unique_id);
	setenv(variables[_i / 2], uuid, 1);
	ck_assert_int_eq(count_gpus(), 1);
	ck_assert_uint_eq(open_gpu(0)->node->number,
			  nth_gpu(distinct ? 10 : 8).number);
}
END_TEST

/* The same figure has to hold on every machine, with 1 GPU or 64. */
START_TEST(opening_costs_the_same_everywhere)
{
	open_gpu(count_gpus() - 1);
	ck_assert_uint_eq(counter("ioctls"), 15);
	ck_assert_uint_eq(kfdrt_kfd_ioctl_count(), 15);
}
END_TEST

START_TEST(any_ioctl_of_an_open_may_fail)
{
	struct kfdrt_gpu *gpu;
	char fault[32];

	snprintf(fault, sizeof(fault), "ioctl:nth=%d", _i);
	harness_inject(fault);
	/* These three only guard against a race, so the open goes on. */
	if (_i >= 5 && _i <= 7) {
		ck_assert_int_eq(kfdrt_gpu_open(0, &gpu), 0);
		ck_assert_uint_eq(counter("injected_errors"), 1);
		ck_assert_uint_eq(counter("ioctl_drm_gem_close"), _i != 5);
	} else {
		ck_assert_int_eq(kfdrt_gpu_open(0, &gpu), -ENOMEM);
		ck_cause("ENOMEM");
	}
	use_a_buffer(open_gpu(0));
	ck_assert_uint_eq(counter("live_buffers"), 1);
	ck_assert_uint_eq(counter("live_events"), 3);
}
END_TEST

START_TEST(retries_what_was_interrupted)
{
	harness_inject(_i ? "eintr" : "eagain");
	use_a_buffer(open_gpu(0));
	ck_assert_uint_eq(counter("live_buffers"), 1);
}
END_TEST

START_TEST(gives_up_in_the_end)
{
	harness_inject("ioctl:name=acquire_vm,every=1,errno=EAGAIN");
	expect_refusal(-EBUSY);
	ck_cause("ACQUIRE_VM");
	ck_cause("EAGAIN");
}
END_TEST

START_TEST(sets_xnack_between_sessions)
{
	open_gpu(0);
	ck_assert(!kfdrt_kfd_xnack());
	kfdrt_kfd_close();
	setenv("HSA_XNACK", "1", 1);
	open_gpu(0);
	ck_assert(kfdrt_kfd_xnack());
	kfdrt_kfd_close();
	ck_ok(kfdrt_options_set("xnack", "off"));
	open_gpu(0);
	ck_assert(!kfdrt_kfd_xnack());
}
END_TEST

START_TEST(with_xnack_every_gpu_gets_a_vm)
{
	struct kfdrt_gpu *gpu;

	setenv("ROCR_VISIBLE_DEVICES", "2,1", 1);
	setenv("HSA_XNACK", "1", 1);
	harness_inject("ioctl:name=acquire_vm,nth=4");
	ck_assert_int_eq(kfdrt_gpu_open(0, &gpu), -ENOMEM);
	open_gpu(0);
	for (int i = 0; i < 4; i++)
		ck_assert_uint_ge(harness_stat("ioctl_acquire_vm", i), 1);
	ck_assert(kfdrt_kfd_xnack());
	ck_assert_uint_eq(kfdrt_open_gpus(), 1);
	use_a_buffer(open_gpu(1));
}
END_TEST

/* A cgroup takes a GPU away from the process; a file's mode does not. */
START_TEST(xnack_needs_the_render_node_of_every_gpu)
{
	bool foreseen;

	harness_inject(_i ? "deny-cgroup:gpu=3" : "deny-render:gpu=3");
	setenv("HSA_XNACK", "1", 1);
	ck_ok(kfdrt_xnack_predict(&foreseen));
	open_gpu(0);
	ck_assert_int_eq(kfdrt_kfd_xnack(), _i);
	ck_assert_int_eq(foreseen, _i);
}
END_TEST

START_TEST(a_demand_for_xnack_names_the_node_that_bars_it)
{
	harness_inject("deny-render:gpu=2");
	ck_ok(kfdrt_options_set("xnack", "on"));
	expect_refusal(-ENOTSUP);
	ck_cause("renderD144");
}
END_TEST

START_TEST(works_without_svm)
{
	bool predicted;

	harness_inject("no-svm");
	ck_ok(kfdrt_options_set("xnack", "on"));
	expect_refusal(-ENOTSUP);
	ck_cause("XNACK");
	ck_ok(kfdrt_options_set("xnack", "keep"));
	setenv("HSA_XNACK", "1", 1);
	ck_ok(kfdrt_xnack_predict(&predicted));
	ck_assert(!predicted);
	use_a_buffer(open_gpu(0));
	ck_assert(!kfdrt_kfd_xnack());
}
END_TEST

START_TEST(flushes_where_it_can)
{
	struct kfdrt_gpu *gpu = open_gpu(0);
	bool writable = !machine_is("-smallbar");

	ck_assert_int_eq(gpu->large_bar, writable);
	ck_assert_int_eq(gpu->integrated, machine_is("mi300a"));
	ck_assert_uint_eq(counter("refusals"), 0);
	if (!writable)
		return;

	struct kfdrt_buffer *buffer;
	char *bytes;

	ck_ok(kfdrt_buffer_create(gpu, 2, BUFFER_DEVICE, "a test", &buffer));
	bytes = memset(buffer->address, 7, 2);
	kfdrt_gpu_flush_writes(gpu, bytes + 1);
	ck_assert_int_eq(bytes[0], 7);
	ck_assert_int_eq(bytes[1], gpu->host_coherent ? 7 : 0);
	kfdrt_buffer_destroy(buffer);
}
END_TEST

START_TEST(shares_buffers_with_later_gpus)
{
	struct kfdrt_buffer *own, *shared;

	ck_ok(kfdrt_buffer_create(open_gpu(0), 1, 0, "a test", &own));
	ck_ok(kfdrt_buffer_create(open_gpu(0), 1, BUFFER_EVERY_GPU, "a test",
				  &shared));
	ck_assert_uint_eq(harness_stat("live_mappings", 3), 0);
	ck_assert(kfdrt_gpu_reaches(open_gpu(0), open_gpu(3)));
	/* The other is the event page. */
	ck_assert_uint_eq(harness_stat("live_mappings", 3), 2);
	ck_assert_uint_eq(harness_stat("live_mappings", 1), 0);
	kfdrt_buffer_destroy(own);
	kfdrt_buffer_destroy(shared);
	ck_assert_uint_eq(counter("live_mappings"), 2);
}
END_TEST

void add_startup_tests(Suite *suite)
{
	TCase *tests = tcase_create("start-up");

	suite_add_tcase(suite, tests);
	if (machine_is("mi210")) {
		tcase_add_test(tests, refuses_another_gpu);
		return;
	}
	tcase_add_test(tests, opens_closes_and_reopens);
	tcase_add_test(tests, a_child_starts_afresh);
	tcase_add_test(tests, descriptors_close_on_exec);
	tcase_add_loop_test(tests, finds_another_runtime, 0, 2);
	if (machine_is("--board")) {
		tcase_add_test(tests, opening_costs_the_same_everywhere);
		tcase_add_test(tests, flushes_where_it_can);
	}
	if (machine_is("mi300x-cpx --gpus 64"))
		tcase_add_loop_test(tests, a_partitions_uuid_selects_a_gpu, 0,
				    2 * ARRAY_SIZE(variables));
	if (!machine_is("mi300a --gpus 4"))
		return;
	tcase_add_test(tests, refuses_an_old_kfd);
	tcase_add_test(tests, a_newer_kfd_needs_a_newer_kfdrt);
	tcase_add_loop_test(tests, explains_a_denied_file, 0, 2);
	tcase_add_loop_test(tests, advice_on_a_denied_file_follows_its_mode, 0,
			    2);
	tcase_add_loop_test(tests, uses_the_one_allowed_gpu, 0, 2);
	tcase_add_test(tests, honours_both_lists);
	tcase_add_loop_test(tests, names_a_list_that_hides_all, 0,
			    2 * ARRAY_SIZE(variables));
	tcase_add_loop_test(tests, takes_cudas_list_only_without_hips, 0,
			    ARRAY_SIZE(pairs));
	tcase_add_loop_test(tests, any_ioctl_of_an_open_may_fail, 1, 16);
	tcase_add_loop_test(tests, retries_what_was_interrupted, 0, 2);
	tcase_add_test(tests, gives_up_in_the_end);
	tcase_add_test(tests, sets_xnack_between_sessions);
	tcase_add_test(tests, with_xnack_every_gpu_gets_a_vm);
	tcase_add_loop_test(tests, xnack_needs_the_render_node_of_every_gpu, 0,
			    2);
	tcase_add_test(tests, a_demand_for_xnack_names_the_node_that_bars_it);
	tcase_add_test(tests, works_without_svm);
	tcase_add_test(tests, shares_buffers_with_later_gpus);
}
