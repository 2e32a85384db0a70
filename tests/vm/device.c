/* What the emulated device does when things go wrong, and what we make of it.
 */
#include "vm/suites.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SDMA_TRAP 6
/* The interrupt ring holds 8192. */
#define TRAPS 65536

static int kernel_log;

static void watch_kernel_log(void)
{
	kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	ck_assert_int_ge(kernel_log, 0);
	ck_assert_int_ge(lseek(kernel_log, 0, SEEK_END), 0);
}

/* Read the log up to the next line that has @words. */
static bool kernel_has_said(const char *words)
{
	char line[1024];
	ssize_t length;

	while ((length = read(kernel_log, line, sizeof(line) - 1)) > 0) {
		line[length] = '\0';
		if (strstr(line, words))
			return true;
	}
	return false;
}

START_TEST(the_kernel_reads_a_faults_client_from_its_hub)
{
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	uintptr_t hole = (uintptr_t)mmap(NULL, PAGE, PROT_NONE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint32_t fence[] = { 5, hole, hole >> 32, 1 };

	/* The kernel logs only so many faults in five seconds. */
	guest_write("/proc/sys/kernel/printk_ratelimit", "0");
	watch_kernel_log();
	if (_i)
		OK(kfdrt_submit_sdma(own, 0, fence, COUNT(fence)));
	else
		rig_add(own, (void *)hole, 1, 1);
	FAILS(kfdrt_stream_wait(own, 60000 * MILLISECOND), -EFAULT);
	ck_assert(kernel_has_said(_i ? "[mmhub0]" : "[gfxhub0]"));
	ck_assert(kernel_has_said(_i ? "client ID: SDMA0" : "client ID: TCP"));
	ck_assert(kernel_has_said("MORE_FAULTS: 0x0"));
	ck_assert(kernel_has_said(_i ? "RW: 0x1" : "RW: 0x0"));
}

START_TEST(work_completes_after_the_interrupt_ring_overflows)
{
	static uint32_t traps[2 * TRAPS];
	kfdrt_stream *own = rig_stream(KFDRT_STREAM_EXCLUSIVE);
	bool overflowed = false;

	for (size_t i = 0; i < COUNT(traps); i += 2)
		traps[i] = SDMA_TRAP;
	watch_kernel_log();
	for (int round = 0; round < 8 && !overflowed; round++) {
		OK(kfdrt_submit_sdma(own, 0, traps, COUNT(traps)));
		rig_sync(own);
		overflowed = kernel_has_said("ring buffer overflow");
	}
	ck_assert(overflowed);
	guest_exercise(1);
}

static void reset_first_gpu(void)
{
	char result[16] = "";
	glob_t files;

	OK(glob("/sys/kernel/debug/dri/0000:*/amdgpu_gpu_recover", 0, NULL,
		&files));

	int file = open(files.gl_pathv[0], O_RDONLY);

	ck_assert_int_gt(read(file, result, sizeof(result) - 1), 0);
	ck_assert_str_eq(result, "0\n");
	close(file);
	globfree(&files);
}

static void suffer_a_reset(int unused)
{
	(void)unused;
	rig_stall(stream);
	PENDING(stream);
	reset_first_gpu();
	FAILS(kfdrt_stream_wait(stream, 60000 * MILLISECOND), -EIO);
	CAUSE_HAS("was reset");
}

static void work_afresh(int seed)
{
	guest_exercise(seed);
}

START_TEST(a_reset_fails_pending_work_and_the_next_process_runs)
{
	struct utsname kernel;

	OK(uname(&kernel));
	if (kernel.release[0] < '7')
		harness_skip(
			"after a reset, this kernel needs RAS to have been set "
			"up, and on an APU a video BIOS");
	if (!access("/sys/bus/pci/drivers/amdgpu/0000:00:10.0/xgmi_hive_info",
		    F_OK))
		harness_skip("a hive's reset needs the security processor");
	guest_expect_success(guest_spawn(suffer_a_reset, 0));
	guest_expect_success(guest_spawn(work_afresh, 1));
}

void add_device_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "device");

	tcase_add_loop_test(
		tests, the_kernel_reads_a_faults_client_from_its_hub, 0, 2);
	tcase_add_test(tests,
		       work_completes_after_the_interrupt_ring_overflows);
	tests = rig_case(suite, "reset");
	tcase_add_test(tests,
		       a_reset_fails_pending_work_and_the_next_process_runs);
}
