#include "guests.h"

#include <stdio.h>
#include <stdlib.h>

/* GUESTS names other builds, such as those with ROCm's device libraries. */
const char *guests_path(const char *kind)
{
	const char *prefix = getenv("GUESTS");
	static char path[4096];

	snprintf(path, sizeof(path), "%s-%s.hsaco",
		 prefix ? prefix : TOP_BUILDDIR "/tests/kernels/guests", kind);
	return path;
}

hipFunction_t guest_of(const char *kind, const char *name)
{
	hipFunction_t function;
	hipModule_t module;

	OK(hipModuleLoad(&module, guests_path(kind)));
	OK(hipModuleGetFunction(&function, module, name));
	return function;
}

void replay(hipFunction_t function, const struct kfdrt_launch *launch,
	    int times)
{
	kfdrt_device *device;
	kfdrt_stream *native;
	kfdrt_graph *graph = NULL;

	ck_assert_msg(!kfdrt_open(0, &device) &&
			      !kfdrt_stream_create(device, 0, &native) &&
			      !kfdrt_capture_begin(native) &&
			      !kfdrt_launch(native, (void *)function, launch) &&
			      !kfdrt_capture_end(native, &graph),
		      "%s", kfdrt_last_error());
	while (times--)
		ck_assert_int_eq(kfdrt_graph_replay(native, graph), 0);
	ck_assert_int_eq(kfdrt_stream_wait(native, KFDRT_FOREVER), 0);
	kfdrt_graph_destroy(graph);
	kfdrt_stream_destroy(native);
}

void *zeros(size_t size)
{
	return memset(buffer(PINNED, size, 0), 0, size);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("guests");

	add_service_tests(suite);
	add_launch_tests(suite);
	add_function_tests(suite);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = {
		"--board mi300a --gpus 2",
		"--board mi300x --gpus 2 --hostile 1",
		NULL,
	};

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
