/* One queue's page fault is no other's concern. */
#include "vm/suites.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static void touch_a_hole(int unused)
{
	uint8_t *hole = mmap(NULL, 4 * PAGE, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char address[32];

	(void)unused;
	rig_add(stream, hole + 2 * PAGE, 1, 1);
	FAILS(kfdrt_stream_wait(stream, 60000 * MILLISECOND), -EFAULT);
	snprintf(address, sizeof(address), "%p", (void *)(hole + 2 * PAGE));
	CAUSE_HAS(address);
}

/* With XNACK on, the fault is fatal only once KFD has failed to mend it. */
START_TEST(a_vm_fault_names_its_address_and_spares_other_processes)
{
	uint8_t *dst, *src;
	uint32_t *flag;

	if (_i)
		guest_use_xnack();
	dst = rig_alloc(PINNED, PAGE, 1);
	src = rig_alloc(DEVICE, PAGE, 2);
	flag = rig_stall(stream);
	OK(kfdrt_copy(stream, dst, src, PAGE, KFDRT_COPY_SDMA));
	guest_expect_success(guest_spawn(touch_a_hole, 0));
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(dst, 2, PAGE);
	guest_exercise(3);
}

static void limit_reads(const char *bytes_a_second)
{
	struct stat disk;
	char limit[64];

	OK(stat(SCRATCH_DISK, &disk));
	snprintf(limit, sizeof(limit), "%u:%u rbps=%s", major(disk.st_rdev),
		 minor(disk.st_rdev), bytes_a_second);
	guest_limit("io.max", limit);
}

/* A page that holds @content, whose faults wait until limit_reads("max"). */
static uint8_t *page_on_its_way(const uint8_t *content)
{
	int fd = open(SCRATCH_DISK, O_RDWR);
	void *page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);

	ck_assert(fd >= 0 && page != MAP_FAILED);
	ck_assert_int_eq(write(fd, content, PAGE), PAGE);
	OK(fsync(fd));
	OK(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	guest_join_cgroup();
	limit_reads("2");
	OK(posix_fadvise(fd, 0, PAGE, POSIX_FADV_WILLNEED));
	close(fd);
	return page;
}

/* While KFD waits for the page, this process cannot change its mappings. So the
 * other stream is warm before the fault. */
START_TEST(a_retry_fault_stalls_only_its_own_queue)
{
	uint8_t *expected, *page, *src, *dst;
	kfdrt_stream *other;

	guest_use_xnack();
	expected = rig_alloc(PAGEABLE, PAGE, 1);
	src = rig_alloc(DEVICE, PAGE, 2);
	dst = rig_alloc(PINNED, PAGE, 3);
	other = rig_stream(KFDRT_STREAM_EXCLUSIVE | KFDRT_STREAM_SPIN);
	OK(kfdrt_stream_warm(other, 16));
	rig_add(stream, dst, 1, 1);
	rig_sync(stream);

	page = page_on_its_way(expected);
	rig_add(stream, page, 1, 1);
	FAILS(kfdrt_stream_wait(stream, 500 * MILLISECOND), -ETIMEDOUT);
	OK(kfdrt_copy(other, dst, src, PAGE / 2, KFDRT_COPY_SHADER));
	OK(kfdrt_copy(other, dst + PAGE / 2, src + PAGE / 2, PAGE / 2,
		      KFDRT_COPY_SDMA));

	int passed = kfdrt_stream_wait(other, 20000 * MILLISECOND);
	int stalled = kfdrt_stream_wait(stream, 0);

	limit_reads("max");
	OK(passed);
	FAILS(stalled, -ETIMEDOUT);
	rig_sync(stream);
	HOLDS(dst, 2, PAGE);
	expected[0]++;
	SAME(page, expected, PAGE);
}

void add_fault_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "faults");

	tcase_add_loop_test(
		tests, a_vm_fault_names_its_address_and_spares_other_processes,
		0, 2);
	tcase_add_test(tests, a_retry_fault_stalls_only_its_own_queue);
}
