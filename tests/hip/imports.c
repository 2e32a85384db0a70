/* Which device owns memory that another process has exported. */
#include "support.h"

#include <sys/wait.h>
#include <unistd.h>

#define SIZE 4096

static void *open_on(int device, hipIpcMemHandle_t handle)
{
	void *pointer;

	OK(hipSetDevice(device));
	OK(hipIpcOpenMemHandle(&pointer, handle,
			       hipIpcMemLazyEnablePeerAccess));
	return pointer;
}

static void reset(int device)
{
	OK(hipSetDevice(device));
	OK(hipDeviceReset());
}

static void one_import_each(const hipIpcMemHandle_t *handles)
{
	void *first = open_on(0, handles[0]), *second = open_on(1, handles[1]);

	reset(1);
	INVALID(hipIpcCloseMemHandle(second));
	OK(hipSetDevice(0));
	ck_assert(holds(first, SIZE, 1));
	OK(hipIpcCloseMemHandle(first));
}

static void one_import_for_both(const hipIpcMemHandle_t *handles)
{
	const hipPointer_attribute sync = HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS;
	void *memory = open_on(0, handles[0]);
	unsigned int on = 1, found = 0;

	OK(hipPointerSetAttribute(&on, sync, memory));
	ck_assert_ptr_eq(open_on(1, handles[0]), memory);
	OK(hipPointerGetAttribute(&found, sync, memory));
	ck_assert_uint_eq(found, 1);
	reset(1);
	OK(hipSetDevice(0));
	ck_assert(holds(memory, SIZE, 1));
	reset(0);
	INVALID(hipIpcCloseMemHandle(memory));
}

START_TEST(a_reset_closes_what_its_device_opened_first)
{
	hipIpcMemHandle_t handles[2];
	pid_t child;
	int status;

	if (device_count() < 2 || !CHILD_CAN_USE_GPU)
		harness_skip(
			"it needs two GPUs, and a child that can use them");
	for (int i = 0; i < 2; i++)
		OK(hipIpcGetMemHandle(&handles[i],
				      buffer(DEVICE, SIZE, i + 1)));
	child = check_fork();
	if (!child) {
		(_i ? one_import_for_both : one_import_each)(handles);
		_exit(0);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}
END_TEST

void add_import_tests(Suite *suite)
{
	TCase *group = add_group(suite, "imports");

	tcase_add_loop_test(group, a_reset_closes_what_its_device_opened_first,
			    0, 2);
}
