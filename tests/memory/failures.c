/* Each ioctl and each allocation of every memory call fails in turn. */
#include "api/memory/lazy.h"
#include "memory/suites.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The calls that are left until one fails; 0 if none is to. */
static _Thread_local int countdown;
static _Thread_local bool fired;

static bool fails_now(void)
{
	if (!countdown)
		return false;
	countdown--;
	if (countdown)
		return false;
	fired = true;
	errno = ENOMEM;
	return true;
}

/* The linker's --wrap sends the library's calls here. */
#define WRAP(type, name, parameters, arguments, failure)                  \
	type __real_##name parameters;                                    \
	type __wrap_##name parameters;                                    \
	type __wrap_##name parameters                                     \
	{                                                                 \
		return fails_now() ? (failure) : __real_##name arguments; \
	}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size),
     (old, count, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size),
     (alignment, size), NULL)
WRAP(void *, tsearch, (const void *key, void **root, void *compare),
     (key, root, compare), NULL)
WRAP(void *, mmap, (void *at, size_t size, int access, int flags, int fd,
		    off_t offset), (at, size, access, flags, fd, offset),
     MAP_FAILED)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static char *pages, *constant_pages;

static int try_allocations(void)
{
	int (*const calls[])(kfdrt_device *, size_t, uint32_t,
			     void **) = { kfdrt_alloc_device, kfdrt_alloc_host,
					  kfdrt_alloc_managed };
	int error = 0;

	for (size_t i = 0; !error && i < 2 * ARRAY_SIZE(calls); i++) {
		void *pointer;

		error = calls[i / 2](device, i % 2 ? MIB : 100, 0, &pointer);
		if (!error)
			error = kfdrt_free(pointer);
	}
	return error;
}

static int try_registration(char *start, uint32_t flags)
{
	int error =
		register_with(start + 1, 3 * PAGE,
			      (struct kfdrt_register_options){
				      .flags = flags, .piece_bytes = PAGE });

	if (error)
		return error;
	if (flags & KFDRT_REGISTER_LAZY) {
		const struct kfdrt_region *region =
			kfdrt_region_find((uintptr_t)start + 1);
		uint64_t piece = (uintptr_t)start / PAGE;

		error = kfdrt_lazy_acquire(region, &piece, 1);
		if (!error)
			kfdrt_lazy_release(region, &piece, 1);
	}
	if (!error)
		error = kfdrt_advise(start + 1, 1, KFDRT_ADVISE_READ_MOSTLY, 0);
	return kfdrt_unregister(start + 1) ? -EIO : error;
}

static int try_sharing(void)
{
	void *own, *imported = NULL;
	kfdrt_device *peer = NULL;
	int fd = -1;
	int error =
		kfdrt_alloc_device(device, PAGE, KFDRT_ALLOC_SHAREABLE, &own);

	if (!error)
		error = kfdrt_open(1, &peer);
	if (!error)
		error = kfdrt_enable_peer(peer, device);
	if (!error)
		error = kfdrt_export(own, &fd);
	if (!error)
		error = kfdrt_import(peer, fd, &imported, NULL);
	if (fd >= 0)
		close(fd);
	kfdrt_close(peer);
	return kfdrt_free(imported) || kfdrt_free(own) ? -EIO : error;
}

static int try_everything(void)
{
	int error = try_allocations();

	if (!error)
		error = try_sharing();
	if (!error)
		error = try_registration(pages, 0);
	if (!error)
		error = try_registration(pages, KFDRT_REGISTER_LAZY);
	if (!error)
		error = try_registration(constant_pages,
					 KFDRT_REGISTER_READ_ONLY);
	return error;
}

static uint64_t count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	uint64_t count = 0;

	ck_assert_ptr_nonnull(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

struct holdings {
	uint64_t buffers, mappings, cpu_mappings, svm_bytes, descriptors;
};

static struct holdings close_and_take_stock(void)
{
	close_device();
	return (struct holdings){
		counter("live_buffers"),      counter("live_mappings"),
		counter("live_cpu_mappings"), counter("live_svm_bytes"),
		count_descriptors(),
	};
}

/* Return: whether a run has that many calls. */
static bool run_with_failure(bool ioctl, int nth)
{
	uint64_t injected = counter("injected_errors");
	char fault[32];
	int error;

	snprintf(fault, sizeof(fault), "ioctl:nth=%d", nth);
	if (ioctl)
		harness_inject(fault);
	kfdrt_set_error("stale");
	fired = false;
	countdown = ioctl ? 0 : nth;
	error = try_everything();
	countdown = 0;
	harness_inject("clear");
	ck_assert_msg(!error || error == -ENOMEM, "call %d: %d: %s", nth, error,
		      kfdrt_error_text());
	ck_assert(!error || strcmp(kfdrt_error_text(), "stale") != 0);
	return fired || counter("injected_errors") != injected;
}

START_TEST(nothing_leaks_and_the_next_call_works)
{
	struct holdings baseline, after;
	bool reached = true;
	int nth;

	pages = map_pages(4 * PAGE);
	constant_pages = map_pages(4 * PAGE);
	ck_assert_int_eq(mprotect(constant_pages, 4 * PAGE, PROT_READ), 0);
	ck_ok(try_everything());
	baseline = close_and_take_stock();
	for (nth = 1; reached; nth++) {
		open_device();
		reached = run_with_failure(_i, nth);
		ck_ok(try_everything());
		after = close_and_take_stock();
		ck_assert_msg(!memcmp(&after, &baseline, sizeof(after)),
			      "call %d leaks", nth);
	}
	ck_assert_int_gt(nth, 40);
}
END_TEST

void add_failure_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "failures");

	if (main_machine())
		tcase_add_loop_test(
			tests, nothing_leaks_and_the_next_call_works, 0, 2);
}
