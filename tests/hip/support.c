#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_BUFFERS 64
#define PAGE 4096

hipStream_t stream;

static void *host_buffers[MAX_BUFFERS];
static size_t host_count;
static _Atomic uint32_t *gate;
static _Atomic bool gate_opened;
static pthread_t releaser;
static bool have_releaser;

void expect_at(const char *file, int line, const char *call, hipError_t got,
	       hipError_t expected)
{
	ck_assert_msg(got == expected, "%s:%d: %s gave %s, not %s: %s", file,
		      line, call, hipGetErrorName(got),
		      hipGetErrorName(expected), kfdrt_hip_last_error());
}

static void set_up(void)
{
	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	OK(hipHostMalloc((void **)&gate, sizeof(*gate), 0));
}

static void tear_down(void)
{
	if (have_releaser)
		pthread_join(releaser, NULL);
	have_releaser = false;
	for (int i = device_count(); i--;) {
		/* After a fault both fail, and still do their work. */
		(void)hipSetDevice(i);
		(void)hipDeviceReset();
	}
	while (host_count)
		free(host_buffers[--host_count]);
	(void)hipGetLastError();
}

TCase *add_group(Suite *suite, const char *name)
{
	TCase *group = tcase_create(name);

	tcase_add_checked_fixture(group, set_up, tear_down);
	suite_add_tcase(suite, group);
	return group;
}

static void *pageable(size_t size, uint64_t seed)
{
	void *memory = aligned_alloc(PAGE, (size / PAGE + 1) * PAGE);

	ck_assert(memory && host_count < MAX_BUFFERS);
	host_buffers[host_count++] = memory;
	harness_fill(memory, size, seed);
	return memory;
}

char *buffer(enum kind kind, size_t size, uint64_t seed)
{
	void *memory = NULL;

	switch (kind) {
	case DEVICE:
		OK(hipMalloc(&memory, size));
		OK(hipMemcpyHtoD(memory, pageable(size, seed), size));
		return memory;
	case PINNED:
		OK(hipHostMalloc(&memory, size, 0));
		break;
	case MANAGED:
		OK(hipMallocManaged(&memory, size, hipMemAttachGlobal));
		break;
	case REGISTERED:
		memory = pageable(size, seed);
		OK(hipHostRegister(memory, size, 0));
		return memory;
	default:
		return pageable(size, seed);
	}
	harness_fill(memory, size, seed);
	return memory;
}

void read_back(void *copy, const void *memory, size_t size)
{
	hipPointerAttribute_t attributes;

	OK(hipPointerGetAttributes(&attributes, memory));
	if (attributes.type == hipMemoryTypeDevice)
		OK(hipMemcpy(copy, memory, size, hipMemcpyDeviceToHost));
	else
		memcpy(copy, memory, size);
}

bool holds(const void *memory, size_t size, uint64_t seed)
{
	char *both = malloc(2 * size);

	ck_assert_ptr_nonnull(both);
	harness_fill(both, size, seed);
	read_back(both + size, memory, size);

	bool same = !memcmp(both, both + size, size);

	free(both);
	return same;
}

void stall(hipStream_t stalled)
{
	*gate = 0;
	gate_opened = false;
	OK(hipStreamWaitValue32(stalled, (void *)gate, 1, hipStreamWaitValueEq,
				UINT32_MAX));
}

void release(void)
{
	gate_opened = true;
	*gate = 1;
}

static void *release_soon(void *unused)
{
	usleep(30 * 1000);
	release();
	return unused;
}

void release_later(void)
{
	if (have_releaser)
		pthread_join(releaser, NULL);
	have_releaser = !pthread_create(&releaser, NULL, release_soon, NULL);
	ck_assert(have_releaser);
}

bool released(void)
{
	return gate_opened;
}

void fail_late(hipStream_t failing)
{
	char *managed = buffer(MANAGED, PAGE, 0);

	harness_need_svm();
	stall(failing);
	OK(hipMemPrefetchAsync(managed, PAGE, 0, failing));
	OK(hipStreamWriteValue32(failing, (void *)gate, 2, 0));
	harness_inject("ioctl:name=svm,every=1");
	release();
	while (*gate != 2)
		usleep(1000);
	harness_inject("clear");
}

struct cancelled_call {
	hipError_t (*function)(void);
	hipError_t error;
};

static void *cancel_and_call(void *argument)
{
	struct cancelled_call *call = argument;
	int state;

	pthread_cancel(pthread_self());
	call->error = call->function();
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	return NULL;
}

bool call_while_cancelled(hipError_t (*call)(void), hipError_t *error)
{
	struct cancelled_call cancelled = { call, hipErrorUnknown };
	pthread_t thread;
	void *result;

	ck_assert_int_eq(
		pthread_create(&thread, NULL, cancel_and_call, &cancelled), 0);
	pthread_join(thread, &result);
	*error = cancelled.error;
	return result != PTHREAD_CANCELED;
}

int attribute(hipDeviceAttribute_t which)
{
	int value = -1;

	OK(hipDeviceGetAttribute(&value, which, 0));
	return value;
}

int device_count(void)
{
	int count = 0;

	OK(hipGetDeviceCount(&count));
	return count;
}

struct kfdrt_counters counters(void)
{
	struct kfdrt_counters now;

	ck_assert_int_eq(kfdrt_read_counters(&now, sizeof(now)), 0);
	return now;
}
