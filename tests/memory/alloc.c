/* Allocation, placement, limits, and what the queries say. */
#include "memory/suites.h"

#include <stdlib.h>

static const size_t sizes[] = { 1,    255,	 256,		4096,
				4097, 512 * KIB, 512 * KIB + 1, 5 * MIB };

static void expect_allocation(char *pointer, size_t size, uint32_t kind)
{
	struct kfdrt_pointer_info info = info_of(pointer + size - 1);

	ck_assert_uint_eq((uintptr_t)pointer % (size < PAGE ? 256 : PAGE), 0);
	ck_assert_ptr_eq(info.base, pointer);
	ck_assert_uint_eq(info.size, size);
	ck_assert_uint_eq(info.mapped_bytes, size);
	ck_assert_uint_eq(info.kind, kind);
	ck_assert_uint_eq(info.devices, 1);
	ck_assert_int_eq(info.device, 0);
	ck_assert_ptr_ne(info_of(pointer + size).base, pointer);
	ck_ok(kfdrt_free(pointer));
	ck_assert_uint_eq(info_of(pointer).kind, KFDRT_MEMORY_PAGEABLE);
}

START_TEST(every_kind_and_size)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i];

		expect_allocation(device_memory(size, 0), size,
				  KFDRT_MEMORY_DEVICE);
		expect_allocation(pinned_memory(size, 0), size,
				  KFDRT_MEMORY_PINNED);
		if (harness_has_svm())
			expect_allocation(managed_memory(size), size,
					  KFDRT_MEMORY_MANAGED);
	}
}
END_TEST

START_TEST(every_kind_of_pinned_memory_copies)
{
	static const uint32_t flags[] = { 0, KFDRT_ALLOC_UNCACHED,
					  KFDRT_ALLOC_COHERENT,
					  KFDRT_ALLOC_STRICT,
					  KFDRT_ALLOC_HUGE };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		void *host;
		int error = kfdrt_alloc_host(device, 9000, flags[i], &host);

		/* The host may have no huge pages, or deny mbind. */
		if (error == -ENOTSUP && flags[i] >= KFDRT_ALLOC_STRICT)
			continue;
		ck_ok(error);
		ck_assert_uint_eq(info_of(host).flags, flags[i]);
		if (flags[i] == KFDRT_ALLOC_HUGE)
			ck_assert_uint_eq((uintptr_t)host % (2 * MIB), 0);
		round_trip(host, 9000, KFDRT_COPY_SDMA);
		ck_ok(kfdrt_free(host));
	}
}
END_TEST

START_TEST(allocations_never_overlap)
{
	struct {
		char *pointer;
		size_t size;
	} live[64] = { 0 };
	uint64_t seed = 7, last_id = 0;

	for (int step = 0; step < 1500; step++) {
		size_t i = harness_random(&seed) % ARRAY_SIZE(live);

		if (live[i].pointer) {
			ck_assert_int_eq(live[i].pointer[0], (char)i);
			ck_assert_int_eq(live[i].pointer[live[i].size - 1],
					 (char)i);
			ck_ok(kfdrt_free(live[i].pointer));
		}
		live[i].size =
			1 + harness_random(&seed) % bit_u64(8 + step % 12);
		live[i].pointer = pinned_memory(live[i].size, 0);
		live[i].pointer[0] = live[i].pointer[live[i].size - 1] =
			(char)i;
		ck_assert_uint_gt(info_of(live[i].pointer).id, last_id);
		last_id = info_of(live[i].pointer).id;
	}
}
END_TEST

START_TEST(small_allocations_share_an_object)
{
	static char *blocks[1536];
	uint64_t before = counter("ioctls");

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = device_memory(4 * KIB, 0);
	ck_assert_uint_eq(counter("ioctls") - before, 3 * 2);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		ck_ok(kfdrt_free(blocks[i]));
	ck_assert_uint_eq(counter("live_vram_bytes"), 2 * MIB);

	before = counter("ioctls");
	ck_ok(kfdrt_free(device_memory(4 * KIB, 0)));
	ck_assert_uint_eq(counter("ioctls"), before);
}
END_TEST

START_TEST(refuses_bad_calls)
{
	char *memory = device_memory(100, 0);
	void *pointer = memory;

	ck_assert_int_eq(kfdrt_alloc_device(device, 0, 0, &pointer), -EINVAL);
	ck_assert_ptr_null(pointer);
	ck_assert_int_eq(kfdrt_alloc_device(NULL, 1, 0, &pointer), -EINVAL);
	ck_assert_int_eq(kfdrt_alloc_device(device, 1, 0, NULL), -EINVAL);
	ck_assert_int_eq(
		kfdrt_alloc_device(device, 1, KFDRT_ALLOC_HUGE, &pointer),
		-EINVAL);
	ck_assert_int_eq(kfdrt_alloc_host(device, 1, 1u << 31, &pointer),
			 -EINVAL);
	ck_assert_int_eq(kfdrt_alloc_managed(device, SIZE_MAX, 0, &pointer),
			 -ENOMEM);
	ck_assert_int_eq(kfdrt_alloc_device(device, 1024 * GIB, 0, &pointer),
			 -ENOMEM);

	ck_ok(kfdrt_free(NULL));
	ck_assert_int_eq(kfdrt_free(&pointer), -EINVAL);
	ck_assert_int_eq(kfdrt_free(memory + 1), -EINVAL);
	ck_assert_int_eq(kfdrt_unregister(memory), -ENOENT);
	ck_ok(kfdrt_free(memory));
	ck_assert_int_eq(kfdrt_free(memory), -EINVAL);
}
END_TEST

/* Device memory escapes a job's cgroup, so the library has a cap of its own. */
START_TEST(keeps_to_the_memory_limit)
{
	size_t available, total;
	void *pointer;

	ck_ok(kfdrt_set_option("memory_limit", "8M"));
	char *large = device_memory(6 * MIB, 0);

	pinned_memory(MIB, 0);
	ck_ok(kfdrt_device_memory(device, &available, &total));
	ck_assert_uint_eq(available, MIB);
	ck_assert_uint_eq(total, 8 * MIB);
	ck_assert_int_eq(kfdrt_alloc_device(device, MIB + 1, 0, &pointer),
			 -ENOMEM);
	ck_cause("memory_limit");
	device_memory(MIB, 0);
	ck_assert_int_eq(kfdrt_alloc_host(device, 1, 0, &pointer), -ENOMEM);
	ck_ok(kfdrt_free(large));
	device_memory(6 * MIB, 0);
}
END_TEST

START_TEST(strict_placement_does_not_spill)
{
	kfdrt_device *socket = open_other(2);
	size_t available, total;
	int location, node;
	void *pointer;

	ck_ok(kfdrt_device_memory(socket, &available, &total));
	ck_ok(kfdrt_alloc_device(socket, total / 2, 0, &pointer));
	ck_assert_int_eq(kfdrt_alloc_device(socket, total / 2 + GIB,
					    KFDRT_ALLOC_STRICT, &pointer),
			 -ENOMEM);
	ck_cause("spill to another socket");
	/* Now KFD would grant it, but others have filled the socket. */
	harness_inject("busy-memory:gpu=2,mib=81920");
	ck_assert_int_eq(kfdrt_alloc_device(socket, 2 * GIB, KFDRT_ALLOC_STRICT,
					    &pointer),
			 -ENOMEM);
	ck_cause("NUMA node 2");
	ck_ok(kfdrt_alloc_device(socket, MIB, KFDRT_ALLOC_STRICT, &pointer));
	ck_ok(kfdrt_pointer_location(pointer, &location, &node));
	ck_assert_int_eq(location, 2);
	ck_assert_int_eq(node, 2);
}
END_TEST

START_TEST(describes_any_pointer)
{
	struct kfdrt_device_info gpu;
	struct kfdrt_pointer_info info = info_of(NULL);
	int location;

	ck_ok(kfdrt_device_info(0, &gpu, sizeof(gpu)));
	ck_assert_str_eq(gpu.arch, "gfx942");
	ck_assert_int_eq(!!(gpu.flags & KFDRT_DEVICE_XNACK), has_xnack());
	ck_assert_uint_eq(info_of(device_memory(1, 0)).cpu_access,
			  !!(gpu.flags & KFDRT_DEVICE_LARGE_BAR));

	ck_assert_uint_eq(info.kind, KFDRT_MEMORY_PAGEABLE);
	ck_assert_int_eq(info.device, KFDRT_NOWHERE);
	ck_assert_ptr_null(info_of((void *)UINTPTR_MAX).base);
	ck_ok(kfdrt_pointer_location(&info, &location, NULL));
	ck_assert_int_eq(location, KFDRT_HOST);
	ck_assert_int_eq(kfdrt_pointer_location(NULL, &location, NULL),
			 -EINVAL);

	/* A caller that was built with a shorter struct. */
	info.size = 77;
	ck_ok(kfdrt_pointer_info(pinned_memory(1, 0), &info,
				 sizeof(info.base)));
	ck_assert_ptr_nonnull(info.base);
	ck_assert_uint_eq(info.size, 77);
}
END_TEST

/* Nothing tells the program which mode KFD is in. */
START_TEST(copies_a_malloc_pointer_in_either_mode)
{
	char *plain = malloc(3 * MIB);

	round_trip(plain + 1, 100, 0);
	round_trip(plain + 1, 3 * MIB - 1, KFDRT_COPY_SDMA);
	free(plain);
}
END_TEST

START_TEST(describing_fixes_nothing)
{
	struct kfdrt_device_info info;
	int count;

	ck_ok(kfdrt_device_count(&count));
	ck_assert_int_eq(count, 4);
	ck_ok(kfdrt_device_info(3, &info, sizeof(info)));
	ck_assert_str_eq(info.name, "AMD Instinct MI300A");
	ck_assert_uint_eq(info.peers, 0x7);
	ck_assert_uint_eq(info.compute_units, 228);
	ck_assert_int_eq(info.numa_node, 3);
	ck_assert(info.flags & KFDRT_DEVICE_INTEGRATED);
	ck_assert_int_eq(kfdrt_device_info(4, &info, sizeof(info)), -ENODEV);

	ck_ok(kfdrt_set_option("xnack", "on"));
	open_device();
	ck_assert(has_xnack());
	close_device();
}
END_TEST

void add_alloc_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "alloc");
	TCase *unopened = tcase_create("unopened");

	suite_add_tcase(suite, unopened);
	tcase_add_test(tests, every_kind_and_size);
	tcase_add_test(tests, every_kind_of_pinned_memory_copies);
	tcase_add_test(tests, refuses_bad_calls);
	tcase_add_test(tests, keeps_to_the_memory_limit);
	tcase_add_test(tests, describes_any_pointer);
	tcase_add_test(tests, copies_a_malloc_pointer_in_either_mode);
	if (main_machine() || !harness_simulated())
		tcase_add_test(tests, allocations_never_overlap);
	if (!main_machine())
		return;
	tcase_add_test(tests, small_allocations_share_an_object);
	tcase_add_test(tests, strict_placement_does_not_spill);
	tcase_add_test(unopened, describing_fixes_nothing);
}
