/* Pinned memory as Linux sees it: its limits, direct I/O, fork and NUMA. */
#include "kfd/pages.h"
#include "memory/linux.h"
#include "memory/suites.h"

#include <fcntl.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGE (2 * MIB)

static const size_t large_sizes[] = { LARGE, 3 * LARGE + 100 };

/* Direct I/O and RDMA take hold of a buffer's pages as vmsplice() does. */
START_TEST(linux_can_take_hold_of_large_pinned_pages)
{
	size_t size = large_sizes[_i];
	char *memory = pinned_memory(size, 0);
	struct iovec last = { memory + size - 1, 1 };
	int ends[2];
	char byte;

	memory[size - 1] = 7;
	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_msg(vmsplice(ends[1], &last, 1, 0) == 1, "vmsplice: %s",
		      strerror(errno));
	ck_assert_int_eq(read(ends[0], &byte, 1), 1);
	ck_assert_int_eq(byte, 7);
	close(ends[0]);
	close(ends[1]);
}
END_TEST

START_TEST(o_direct_reads_into_large_pinned_memory)
{
	char *memory = pinned_memory(large_sizes[_i], 0);
	char *back = pinned_memory(LARGE, 0), *expected = map_pages(LARGE);
	int fd = scratch_file(LARGE, 1);

	if (fcntl(fd, F_SETFL, O_DIRECT))
		harness_skip(
			"the current folder's file system has no O_DIRECT");
	ck_assert_msg(pread(fd, memory, LARGE, 0) == LARGE, "read: %s",
		      strerror(errno));
	close(fd);
	ck_ok(kfdrt_copy(stream, back, memory, LARGE, KFDRT_COPY_SDMA));
	finish();
	harness_fill(expected, LARGE, 1);
	ck_assert(!memcmp(back, expected, LARGE));
}
END_TEST

/* The simulator's pages cost nothing until they are touched. */
static uint64_t machine_bytes(void)
{
	struct sysinfo system;

	if (harness_simulated()) {
		harness_inject("system-memory:mib=65536");
		return 64 * GIB;
	}
	ck_assert_int_eq(sysinfo(&system), 0);
	return (uint64_t)system.totalram * system.mem_unit;
}

START_TEST(pinned_memory_exceeds_half_of_ram)
{
	uint64_t total = machine_bytes();
	size_t size = align_up(total / 64, LARGE);
	char *last = NULL;

	/* KFD keeps a 64th of RAM and 1.5 GiB back from all processes. */
	if (total < 5 * GIB)
		harness_skip("KFD maps little over half of so small a machine");
	if (!harness_simulated() && total > 16 * GIB && !getenv("TEST_FULL"))
		harness_skip("it takes most of RAM; set TEST_FULL=1");
	for (int i = 0; i < (harness_simulated() ? 40 : 34); i++)
		last = pinned_memory(size, 0);
	round_trip(last + size - PAGE, PAGE, KFDRT_COPY_SDMA);
}
END_TEST

START_TEST(more_than_ram_is_refused_before_any_is_taken)
{
	uint64_t total = machine_bytes();
	uint64_t peak = harness_simulated() ? counter("peak_userptr_bytes") : 0;
	void *pointer;

	ck_assert_int_eq(kfdrt_alloc_host(device, 2 * total, 0, &pointer),
			 -ENOMEM);
	if (harness_simulated())
		ck_assert_uint_eq(counter("peak_userptr_bytes"), peak);
	round_trip(pinned_memory(LARGE, 0), PAGE, KFDRT_COPY_SDMA);
}
END_TEST

/* The child sees what the GPU writes after the fork, and the GPU sees what the
 * child writes. */
START_TEST(a_child_shares_pinned_memory_of_any_size)
{
	size_t size = _i ? LARGE : PAGE;
	char *memory = pinned_memory(size, 0), *back = pinned_memory(1, 0);
	int ends[2], status;
	pid_t child;
	char byte;

	memset(memory, 1, size);
	ck_assert_int_eq(pipe(ends), 0);
	child = fork();
	if (!child) {
		if (read(ends[0], &byte, 1) != 1 || memory[0] != 2 ||
		    memory[size - 1] != 1)
			_exit(1);
		memory[size - 1] = 3;
		_exit(0);
	}
	ck_ok(kfdrt_fill(stream, memory, 2, 1, 4, KFDRT_COPY_SDMA));
	finish();
	ck_assert_int_eq(write(ends[1], "", 1), 1);
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	ck_ok(kfdrt_copy(stream, back, memory + size - 1, 1, KFDRT_COPY_SDMA));
	finish();
	ck_assert_int_eq(*back, 3);
	close(ends[0]);
	close(ends[1]);
}
END_TEST

START_TEST(large_pinned_memory_has_huge_pages)
{
	char *memory = pinned_memory(2 * LARGE, 0);
	char *probe = mmap(NULL, 2 * LARGE, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	ck_assert_ptr_ne(probe, MAP_FAILED);
	probe[0] = 1;
	if (madvise(probe, LARGE, MADV_COLLAPSE))
		harness_skip("MADV_COLLAPSE gives no huge page: %s",
			     strerror(errno));
	ck_assert_uint_eq(mapping_bytes(memory, "ShmemPmdMapped:"), 2 * LARGE);
}
END_TEST

static int policy_at(const void *address)
{
	int mode;

	if (syscall(SYS_get_mempolicy, &mode, NULL, 0L, address,
		    (long)MPOL_F_ADDR))
		harness_skip("get_mempolicy: %s", strerror(errno));
	return mode;
}

START_TEST(the_users_numa_policy_is_followed_on_request)
{
	static const int modes[] = { MPOL_BIND, MPOL_INTERLEAVE };
	uint64_t nodes[16];

	ck_assert_int_eq(policy_at(pinned_memory(1, KFDRT_ALLOC_USER_POLICY)),
			 policy_at(pinned_memory(LARGE, 0)));
	ck_assert_int_eq(syscall(SYS_get_mempolicy, NULL, nodes,
				 8 * sizeof(nodes), NULL,
				 (long)MPOL_F_MEMS_ALLOWED),
			 0);
	ck_assert_int_eq(syscall(SYS_set_mempolicy, (long)modes[_i], nodes,
				 8 * sizeof(nodes)),
			 0);
	for (size_t size = PAGE; size <= LARGE; size *= LARGE / PAGE) {
		char *memory = pinned_memory(size, KFDRT_ALLOC_USER_POLICY);

		ck_assert_int_eq(policy_at(memory), modes[_i]);
		round_trip(memory, PAGE, KFDRT_COPY_SDMA);
	}
	ck_assert_int_ne(policy_at(pinned_memory(LARGE, 0)), modes[_i]);
	ck_assert_int_eq(
		syscall(SYS_set_mempolicy, (long)MPOL_DEFAULT, NULL, 0L), 0);
}
END_TEST

START_TEST(two_ways_of_placing_are_refused)
{
	void *pointer;

	ck_assert_int_eq(
		kfdrt_alloc_host(device, 1,
				 KFDRT_ALLOC_STRICT | KFDRT_ALLOC_USER_POLICY,
				 &pointer),
		-EINVAL);
	ck_cause("contradict");
}
END_TEST

START_TEST(large_pinned_memory_takes_two_ioctls_each_way)
{
	uint64_t before = counter("ioctls"), gtt = counter("live_gtt_bytes");
	char *memory = pinned_memory(GIB, 0);

	ck_assert_uint_eq(counter("ioctls") - before, 2);
	ck_assert_uint_eq(counter("live_gtt_bytes"), gtt);
	ck_ok(kfdrt_free(memory));
	ck_assert_uint_eq(counter("ioctls") - before, 4);
}
END_TEST

/* Whichever backing KFD refuses, the other serves, and is charged once. */
START_TEST(each_backing_stands_in_for_the_other)
{
	size_t size = _i ? LARGE : PAGE, available;
	uint64_t userptrs = counter("live_userptr_bytes");
	char *memory;

	ck_ok(kfdrt_set_option("memory_limit", "3M"));
	harness_inject("ioctl:nth=1");
	kfdrt_set_error("earlier");
	memory = pinned_memory(size, 0);
	ck_assert_str_eq(kfdrt_error_text(), "earlier");
	ck_assert_uint_eq(counter("live_userptr_bytes") - userptrs,
			  _i ? 0 : size);
	ck_ok(kfdrt_device_memory(device, &available, NULL));
	ck_assert_uint_eq(available, 3 * MIB - size);
	round_trip(memory, PAGE, KFDRT_COPY_SDMA);
}
END_TEST

START_TEST(a_shortage_names_both_spellings_of_ttm)
{
	void *pointer;
	size_t total;

	ck_ok(kfdrt_device_memory(device, NULL, &total));
	ck_assert_int_eq(kfdrt_alloc_device(device, total + GIB, 0, &pointer),
			 -ENOMEM);
	ck_cause(" ttm.pages_limit");
	ck_cause("amdttm");
}
END_TEST

void add_pinned_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "pinned");

	tcase_add_loop_test(tests, linux_can_take_hold_of_large_pinned_pages, 0,
			    ARRAY_SIZE(large_sizes));
	tcase_add_loop_test(tests, o_direct_reads_into_large_pinned_memory, 0,
			    ARRAY_SIZE(large_sizes));
	tcase_add_test(tests, pinned_memory_exceeds_half_of_ram);
	tcase_add_test(tests, more_than_ram_is_refused_before_any_is_taken);
	tcase_add_loop_test(tests, a_child_shares_pinned_memory_of_any_size, 0,
			    2);
	tcase_add_loop_test(tests, the_users_numa_policy_is_followed_on_request,
			    0, 2);
	tcase_add_test(tests, two_ways_of_placing_are_refused);
	if (!harness_simulated())
		tcase_add_test(tests, large_pinned_memory_has_huge_pages);
	if (!main_machine())
		return;
	tcase_add_test(tests, large_pinned_memory_takes_two_ioctls_each_way);
	tcase_add_loop_test(tests, each_backing_stands_in_for_the_other, 0, 2);
	tcase_add_test(tests, a_shortage_names_both_spellings_of_ttm);
}
