#include "vm/guest.h"

#include "api/work.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/swap.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOB_FOLDER "/run/kfdrt-vm"
#define CGROUPS "/sys/fs/cgroup"
#define CGROUP CGROUPS "/kfdrt-test"
#define PAGEMAP_PRESENT ((uint64_t)1 << 63)
#define PAGEMAP_FRAME (((uint64_t)1 << 55) - 1)

bool guest_is_virtual(void)
{
	return !access(JOB_FOLDER, F_OK);
}

void guest_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		ck_abort_msg("cannot write %s to %s: %s", text, path,
			     strerror(errno));
	close(fd);
}

uint64_t guest_number(const char *path, const char *key)
{
	FILE *file = fopen(path, "r");
	char line[128];

	while (file && fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		fclose(file);
		return strtoull(line + strlen(key), NULL, 10);
	}
	ck_abort_msg("cannot read \"%s\" from %s", key, path);
}

void guest_frames(const void *start, size_t count, uint64_t *frames)
{
	int fd = open("/proc/self/pagemap", O_RDONLY);

	ck_assert_int_eq(pread(fd, frames, count * sizeof(*frames),
			       (uintptr_t)start / PAGE * sizeof(*frames)),
			 count * sizeof(*frames));
	close(fd);
	for (size_t i = 0; i < count; i++)
		frames[i] &= frames[i] & PAGEMAP_PRESENT ? PAGEMAP_FRAME : 0;
}

size_t guest_resident(const void *start, size_t size)
{
	uint64_t *frames = calloc(size / PAGE, sizeof(*frames));
	size_t count = 0;

	ck_assert_ptr_nonnull(frames);
	guest_frames(start, size / PAGE, frames);
	for (size_t i = 0; i < size / PAGE; i++)
		count += frames[i] != 0;
	free(frames);
	return count;
}

void guest_swap_on(void)
{
	/* The size counts KiB. The whole disk would take long to set up. */
	ck_assert_int_eq(system("/sbin/mkswap -q " SCRATCH_DISK " 262144"), 0);
	ck_assert_int_eq(swapon(SCRATCH_DISK, 0), 0);
}

void guest_swap_off(void)
{
	ck_assert_int_eq(swapoff(SCRATCH_DISK), 0);
}

void guest_join_cgroup(void)
{
	guest_write(CGROUPS "/cgroup.subtree_control", "+io +memory");
	rmdir(CGROUP);
	ck_assert_int_eq(mkdir(CGROUP, 0755), 0);
	guest_write(CGROUP "/cgroup.procs", "0");
}

void guest_limit(const char *file, const char *text)
{
	char path[128];

	snprintf(path, sizeof(path), CGROUP "/%s", file);
	guest_write(path, text);
}

pid_t guest_spawn(void (*body)(int argument), int argument)
{
	pid_t child = fork();

	ck_assert_int_ge(child, 0);
	if (child)
		return child;
	rig_reopen();
	body(argument);
	_exit(EXIT_SUCCESS);
}

void guest_expect_success(pid_t child)
{
	int status;

	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

void guest_await_release(pid_t child)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/kfd/kfd/proc/%d", child);
	/* A process that stays makes the test run out of time. */
	while (!access(path, F_OK))
		usleep(10 * 1000);
}

uint32_t *guest_shared_word(void)
{
	void *word = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	ck_assert_ptr_ne(word, MAP_FAILED);
	return word;
}

void guest_use_xnack(void)
{
	harness_need_svm();
	OK(kfdrt_set_option("xnack", "on"));
	rig_reopen();
}

void guest_exercise(uint64_t seed)
{
	const size_t size = 16 * KIB;
	uint8_t *host = rig_alloc(PINNED, size, seed),
		*expected = rig_read(host, size);
	void *device;

	OK(kfdrt_alloc_device(gpu, size, 0, &device));
	OK(kfdrt_copy(stream, device, host, size, KFDRT_COPY_SDMA));
	OK(work_submit(stream, work_mix(gpu, device, size, seed)));
	OK(kfdrt_copy(stream, host, device, size, KFDRT_COPY_SHADER));
	rig_sync(stream);
	mix_on_host(expected, size, seed);
	SAME(host, expected, size);
	OK(kfdrt_free(device));
	OK(kfdrt_free(host));
}
