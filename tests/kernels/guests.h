/* What the tests that run guests.hip share. */
#ifndef KFDRT_TESTS_GUESTS_H
#define KFDRT_TESTS_GUESTS_H

#include "api/kfdrt.h"
#include "hip/support.h"

/* The path of a build of guests.hip: "hostcall" or "buffered". */
const char *guests_path(const char *kind);

/* Load that build on the current device, and give one of its kernels. */
hipFunction_t guest_of(const char *kind, const char *name);
#define guest(name) guest_of("hostcall", name)

/* Launch on the test's stream, with pointers to the arguments. */
#define LAUNCH(function, blocks, threads, ...)                          \
	hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, \
			      stream, (void *[]){ __VA_ARGS__ }, NULL)

/* Capture a launch on device 0, replay it, and wait. */
void replay(hipFunction_t function, const struct kfdrt_launch *launch,
	    int times);

/* Zeroed pinned memory. */
void *zeros(size_t size);

void add_service_tests(Suite *suite);
void add_launch_tests(Suite *suite);
void add_function_tests(Suite *suite);

#endif
