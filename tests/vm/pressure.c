/* VRAM and RAM run short. */
#include "api/work.h"
#include "vm/suites.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <kfdrt.h>
#include <stdio.h>
#include <unistd.h>

#define SIZE (256 * KIB)
#define CHUNK (32 * MIB)
#define SMALL_VRAM (2048 * MIB)

static void need_small_vram(void)
{
	if (gpu_info.flags & KFDRT_DEVICE_INTEGRATED)
		harness_skip("an APU has no VRAM");
	if (gpu_info.memory_bytes > SMALL_VRAM)
		harness_skip("it takes too long to fill more than --vram 2G");
}

static uint64_t evictions(amdgpu_device_handle device)
{
	uint64_t count;

	OK(amdgpu_query_info(device, AMDGPU_INFO_NUM_EVICTIONS, sizeof(count),
			     &count));
	return count;
}

/* KFD never grants more VRAM than there is. A graphics client gets it anyway,
 * and the buffers that have been there longest make way. */
static void overfill_vram(void)
{
	struct amdgpu_bo_alloc_request request = {
		.alloc_size = CHUNK, .preferred_heap = AMDGPU_GEM_DOMAIN_VRAM
	};
	amdgpu_device_handle device;
	amdgpu_bo_handle buffer;
	uint32_t major, minor;
	uint64_t before;
	char path[32];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u",
		 gpu_info.render_minor);
	OK(amdgpu_device_initialize(open(path, O_RDWR), &major, &minor,
				    &device));
	before = evictions(device);
	for (size_t i = 0; i < gpu_info.memory_bytes / CHUNK + 2; i++)
		OK(amdgpu_bo_alloc(device, &request, &buffer));
	ck_assert_uint_gt(evictions(device), before);
}

static void overfill_vram_in_child(void)
{
	pid_t child = fork();

	if (!child) {
		overfill_vram();
		_exit(EXIT_SUCCESS);
	}
	guest_expect_success(child);
}

static uint64_t milliseconds_evicted(void)
{
	char path[96];

	snprintf(path, sizeof(path),
		 "/sys/class/kfd/kfd/proc/%d/stats_%u/evicted_ms", getpid(),
		 gpu_info.gpu_id);
	return guest_number(path, "");
}

START_TEST(evicted_vram_comes_back_for_pending_work)
{
	uint8_t *device, *back, *expected;
	uint64_t before;
	uint32_t *flag;

	need_small_vram();
	device = rig_alloc(DEVICE, SIZE, 1);
	back = rig_alloc(PINNED, SIZE, 2);
	expected = rig_read(device, SIZE);
	flag = rig_stall_by(stream, _i ? BY_KERNEL : BY_VALUE);
	OK(work_submit(stream, work_mix(gpu, device, PAGE, 3)));
	mix_on_host(expected, PAGE, 3);
	OK(kfdrt_copy(stream, back, device, SIZE, KFDRT_COPY_SDMA));
	before = milliseconds_evicted();

	overfill_vram_in_child();
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	ck_assert_uint_gt(milliseconds_evicted(), before);
	SAME(back, expected, SIZE);
	guest_exercise(4);
}

/* KFD maps the first, and the render node the second, which is only a part. */
START_TEST(evicted_backings_come_back_to_their_mappings)
{
	uint8_t *source, *start;
	kfdrt_backing backing;
	uint64_t before;

	need_small_vram();
	source = rig_alloc(PINNED, MIB, 1);
	OK(kfdrt_reserve(2 * MIB, 0, NULL, (void **)&start));
	OK(kfdrt_backing_create(gpu, MIB, 0, 0, &backing));
	OK(kfdrt_map(start, MIB, backing, 0));
	OK(kfdrt_map(start + MIB, PAGE, backing, PAGE));
	OK(kfdrt_set_access(start, MIB + PAGE, 0, KFDRT_ACCESS_READ_WRITE));
	OK(kfdrt_copy(stream, start, source, MIB, 0));
	rig_sync(stream);
	before = milliseconds_evicted();

	overfill_vram_in_child();
	SAME(start, source, MIB);
	ck_assert_uint_gt(milliseconds_evicted(), before);
	OK(kfdrt_copy(stream, start + PAGE, source, PAGE, 0));
	rig_sync(stream);
	SAME(start + MIB, source, PAGE);
}

/* Return: the last of the allocations, after which less than a chunk is free.
 */
static void *exhaust_vram(void)
{
	void *last = NULL, *memory;
	int error;

	while (!(error = kfdrt_alloc_device(gpu, CHUNK, 0, &memory)))
		last = memory;
	FAILS(error, -ENOMEM);
	ck_assert_ptr_nonnull(last);
	return last;
}

START_TEST(full_vram_refuses_more_until_some_is_freed)
{
	void *last;

	need_small_vram();
	guest_exercise(1);
	last = exhaust_vram();
	guest_exercise(2);
	OK(kfdrt_free(last));
	OK(kfdrt_alloc_device(gpu, CHUNK, 0, &last));
}

START_TEST(a_prefetch_into_full_vram_loses_nothing)
{
	const size_t size = 2 * CHUNK;
	uint8_t *memory, *expected;
	int result;

	need_small_vram();
	memory = rig_alloc(MANAGED, size, 1);
	expected = rig_read(memory, size);
	guest_exercise(2);
	exhaust_vram();
	OK(work_submit(stream,
		       work_range(KFDRT_WORK_PREFETCH, memory, size, 0)));
	/* The kernel may make room, or refuse. */
	result = kfdrt_stream_wait(stream, 100000 * MILLISECOND);
	if (result)
		FAILS(result, -ENOMEM);
	OK(work_submit(stream, work_mix(gpu, memory + size - PAGE, PAGE, 3)));
	mix_on_host(expected + size - PAGE, PAGE, 3);
	rig_sync(stream);
	SAME(memory, expected, size);
}

/* Only the budget has to be in RAM at one time. */
START_TEST(a_lazy_registration_may_exceed_the_cgroups_memory)
{
	const size_t size = 32 * MIB;
	const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY,
		.piece_bytes = MIB,
		.budget_bytes = 4 * MIB
	};
	uint8_t *expected = rig_alloc(PAGEABLE, size, 1), *memory;
	uint64_t before = guest_number("/proc/vmstat", "pswpin ");
	void *device;

	OK(kfdrt_alloc_device(gpu, size, 0, &device));
	guest_exercise(2);
	guest_join_cgroup();
	guest_limit("memory.max", "24M");
	memory = rig_alloc(PAGEABLE, size, 1);
	OK(kfdrt_register(memory, size, &lazy, sizeof(lazy)));
	OK(kfdrt_copy(stream, device, memory, size, KFDRT_COPY_SDMA));
	rig_sync(stream);
	memset(memory, 0, size);
	OK(kfdrt_copy(stream, memory, device, size, KFDRT_COPY_SDMA));
	rig_sync(stream);
	ck_assert_uint_gt(guest_number("/proc/vmstat", "pswpin "), before);
	guest_limit("memory.max", "max");
	SAME(memory, expected, size);
}

void add_pressure_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "pressure");

	tcase_add_unchecked_fixture(tests, guest_swap_on, guest_swap_off);
	tcase_add_loop_test(tests, evicted_vram_comes_back_for_pending_work, 0,
			    2);
	tcase_add_test(tests, evicted_backings_come_back_to_their_mappings);
	tcase_add_test(tests, full_vram_refuses_more_until_some_is_freed);
	tcase_add_test(tests, a_prefetch_into_full_vram_loses_nothing);
	tcase_add_test(tests,
		       a_lazy_registration_may_exceed_the_cgroups_memory);
}
