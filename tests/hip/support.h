/* What the tests of the HIP ABI share. Each test runs in a process of its own.
 */
#ifndef KFDRT_TESTS_HIP_SUPPORT_H
#define KFDRT_TESTS_HIP_SUPPORT_H

#include "api/kfdrt.h"
#include "harness/harness.h"

#include <dlfcn.h>
#include <kfdrt/hip.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* What *failIdx holds before a call, and still holds if the call leaves it. */
#define UNTOUCHED ((size_t)0x5a5a5a5a)

#define UNKNOWN_STREAM ((hipStream_t)0x7654321000)

#define EXPECT(call, expected) \
	expect_at(__FILE__, __LINE__, #call, call, expected)
#define OK(call) EXPECT(call, hipSuccess)
#define INVALID(call) EXPECT(call, hipErrorInvalidValue)

/* ThreadSanitizer ends the child of a threaded process if it starts a thread,
 * as the simulator does. */
#define CHILD_CAN_USE_GPU (!dlsym(RTLD_DEFAULT, "__tsan_init"))

enum kind {
	DEVICE,
	PINNED,
	REGISTERED,
	MANAGED,
	PAGEABLE,
	KINDS,
};

void expect_at(const char *file, int line, const char *call, hipError_t got,
	       hipError_t expected);

/* A non-blocking stream on device 0, made for each test. */
extern hipStream_t stream;

/* Add a group of tests, with the fixture that makes and undoes the above. */
TCase *add_group(Suite *suite, const char *name);

/* Memory that holds the sequence of @seed, until the test ends. */
char *buffer(enum kind kind, size_t size, uint64_t seed);

/* These go through the null stream for device memory, and wait for no other. */
void read_back(void *copy, const void *memory, size_t size);
bool holds(const void *memory, size_t size, uint64_t seed);

/* Hold up @stalled until release(). */
void stall(hipStream_t stalled);
void release(void);

/* Have another thread release() shortly, and ask whether it has. */
void release_later(void);
bool released(void);

/* On the simulator, leave @failing with a LATE_ERROR that no wait has seen. */
#define LATE_ERROR hipErrorOutOfMemory
void fail_late(hipStream_t failing);

/*
 * Make @call in a thread that has a cancellation pending. Return: whether it
 * came back, with its result in *@error.
 */
bool call_while_cancelled(hipError_t (*call)(void), hipError_t *error);

int attribute(hipDeviceAttribute_t which);
int device_count(void);
struct kfdrt_counters counters(void);

void add_advice_tests(Suite *suite);
void add_batch_tests(Suite *suite);
void add_batch3d_tests(Suite *suite);
void add_capture_tests(Suite *suite);
void add_copy_tests(Suite *suite);
void add_copy_order_tests(Suite *suite);
void add_device_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_fill_tests(Suite *suite);
void add_import_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_prefetch_tests(Suite *suite);
void add_range_tests(Suite *suite);
void add_stream_tests(Suite *suite);

#endif
