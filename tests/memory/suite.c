#include "memory/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

kfdrt_device *device;
kfdrt_stream *stream;

static kfdrt_device *others[KFDRT_MAX_DEVICES];

void open_device(void)
{
	ck_ok(kfdrt_open(0, &device));
	ck_ok(kfdrt_stream_create(device, 0, &stream));
}

void close_device(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		kfdrt_close(others[i]);
		others[i] = NULL;
	}
	kfdrt_close(device);
	device = NULL;
}

/* Whatever a test leaves, closing releases: all but the event page, and perhaps
 * the flush register. */
static void close_and_count(void)
{
	close_device();
	if (!harness_simulated())
		return;
	ck_assert_uint_le(counter("live_gtt_bytes"), 32 * KIB);
	ck_assert_uint_eq(counter("live_vram_bytes"), 0);
	ck_assert_uint_eq(counter("live_userptr_bytes"), 0);
}

TCase *add_case(Suite *suite, const char *name)
{
	TCase *tests = tcase_create(name);

	tcase_add_checked_fixture(tests, open_device, close_and_count);
	suite_add_tcase(suite, tests);
	return tests;
}

bool main_machine(void)
{
	return machine_is("mi300a") && !machine_is("--xnack");
}

kfdrt_device *open_other(int index)
{
	if (!others[index])
		ck_ok(kfdrt_open(index, &others[index]));
	return others[index];
}

bool has_xnack(void)
{
	return info_of(&device).devices != 0;
}

void finish(void)
{
	ck_ok(kfdrt_stream_wait(stream, PATIENCE_NS));
}

char *device_memory(size_t size, uint32_t flags)
{
	void *pointer;

	ck_ok(kfdrt_alloc_device(device, size, flags, &pointer));
	return pointer;
}

char *pinned_memory(size_t size, uint32_t flags)
{
	void *pointer;

	ck_ok(kfdrt_alloc_host(device, size, flags, &pointer));
	return pointer;
}

char *managed_memory(size_t size)
{
	void *pointer;

	harness_need_svm();
	ck_ok(kfdrt_alloc_managed(device, size, 0, &pointer));
	return pointer;
}

char *managed_or_pinned(size_t size)
{
	return harness_has_svm() ? managed_memory(size)
				 : pinned_memory(size, 0);
}

char *map_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	ck_assert_ptr_ne(pages, MAP_FAILED);
	return pages;
}

struct kfdrt_pointer_info info_of(const void *pointer)
{
	struct kfdrt_pointer_info info;

	ck_ok(kfdrt_pointer_info(pointer, &info, sizeof(info)));
	return info;
}

int register_with(void *pointer, size_t size,
		  struct kfdrt_register_options options)
{
	return kfdrt_register(pointer, size, &options, sizeof(options));
}

void round_trip(char *host, size_t size, uint32_t flags)
{
	static uint64_t seed;
	char *far = device_memory(size, 0);
	char *expected = malloc(size);

	harness_fill(expected, size, ++seed);
	memcpy(host, expected, size);
	ck_ok(kfdrt_copy(stream, far, host, size, flags));
	finish();
	memset(host, 0, size);
	ck_ok(kfdrt_copy(stream, host, far, size, flags));
	finish();
	ck_assert(!memcmp(host, expected, size));
	free(expected);
	ck_ok(kfdrt_free(far));
}

void launch_store(kfdrt_stream *on, void *target, uint32_t value)
{
	static char image[64 * KIB];
	FILE *file = fopen(TOP_BUILDDIR "/tests/memory/store.hsaco", "rb");
	kfdrt_module *module;
	kfdrt_kernel *kernel;
	size_t size;

	ck_assert_ptr_nonnull(file);
	size = fread(image, 1, sizeof(image), file);
	fclose(file);
	ck_ok(kfdrt_module_load(kfdrt_stream_device(on), image, size, &module));
	ck_ok(kfdrt_module_kernel(module, "store", &kernel));

	const struct kfdrt_launch launch = {
		.groups = { 1 },
		.group_size = { 1 },
		.arguments = (void *const[]){ &target, &value },
	};

	ck_ok(kfdrt_launch(on, kernel, &launch));
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("memory");

	add_map_tests(suite);
	add_alloc_tests(suite);
	add_pinned_tests(suite);
	add_pageable_tests(suite);
	add_register_tests(suite);
	add_lazy_tests(suite);
	add_managed_tests(suite);
	add_sharing_tests(suite);
	add_fault_tests(suite);
	add_failure_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 4",
		"--board mi300x --gpus 4 --xnack",
		"--board mi300x-smallbar --gpus 2",
		"--board mi300x --gpus 2 --inject no-svm",
		NULL,
	};

	(void)argc;
	return machine_main(argv, make_suite, machines);
}
