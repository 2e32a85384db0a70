/* Processes that share a GPU, come and go, and are killed. */
#include "vm/suites.h"

#include <kfdrt.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHARERS 4
#define HELD (64 * MIB)

static uint32_t *ready;

static size_t available(void)
{
	size_t bytes, total;

	OK(kfdrt_device_memory(gpu, &bytes, &total));
	return bytes;
}

/* The memory of earlier processes comes back a while after their end. */
static void await_available(size_t bytes)
{
	for (int naps = 0; available() < bytes; naps++) {
		if (naps == 3000)
			ck_abort_msg("%zu bytes have not come back",
				     bytes - available());
		usleep(10 * 1000);
	}
}

/* @how is a way to stall, or beyond those an engine to keep copying with. */
static void work_until_killed(int how)
{
	uint8_t *host = rig_alloc(REGISTERED, MIB, 1);
	void *device;

	OK(kfdrt_alloc_device(gpu, HELD, 0, &device));
	if (how < STALL_COUNT)
		rig_stall_by(stream, how);
	for (int copies = 0;; copies++) {
		OK(kfdrt_copy(stream, host, device, MIB,
			      how < STALL_COUNT ? 0
						: engines[how - STALL_COUNT]));
		if (copies < 8)
			continue;
		rig_release(ready);
		if (how < STALL_COUNT)
			pause();
		if (copies % 8 == 0)
			rig_sync(stream);
	}
}

static void exercise(int seed)
{
	guest_exercise(seed);
}

START_TEST(a_killed_process_leaves_nothing_behind)
{
	size_t before, during;
	pid_t child;
	int status;

	guest_exercise(1);
	before = available();
	ready = guest_shared_word();
	child = guest_spawn(work_until_killed, _i);
	rig_await(ready, 1);
	guest_exercise(2);
	during = available();
	OK(kill(child, SIGKILL));
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);

	guest_await_release(child);
	await_available(during + HELD);
	await_available(before);
	guest_exercise(3);
	guest_expect_success(guest_spawn(exercise, 4));
}

/* Forked from one parent, they use the same addresses for other bytes. */
static void share(int index)
{
	uint8_t *kept = rig_alloc(DEVICE, 64 * KIB, index);
	uint32_t *flag = rig_stall(rig_stream(KFDRT_STREAM_EXCLUSIVE));
	uint8_t *back = rig_alloc(REGISTERED, 64 * KIB, 99);

	__atomic_add_fetch(ready, 1, __ATOMIC_RELEASE);
	rig_await(ready, SHARERS);
	for (int round = 0; round < 8; round++) {
		memset(back, 0, 64 * KIB);
		OK(kfdrt_copy(stream, back, kept, 64 * KIB,
			      engines[round % GPU_ENGINES]));
		rig_sync(stream);
		HOLDS(back, index, 64 * KIB);
	}
	rig_release(flag);
	for (int round = 0; round < 4; round++)
		guest_exercise(index * 4 + round);
}

START_TEST(four_processes_share_a_gpu)
{
	pid_t children[SHARERS];

	/* The guest's limit on pinned memory holds two AQL queues for each, and
	 * one of those is its exclusive stream's. */
	OK(kfdrt_set_option("aql_queues", "1"));
	ready = guest_shared_word();
	for (int i = 0; i < SHARERS; i++)
		children[i] = guest_spawn(share, i);
	for (int i = 0; i < SHARERS; i++)
		guest_expect_success(children[i]);
}

/* There are more of them than VMIDs, and none closes the GPU. */
START_TEST(short_processes_follow_one_another)
{
	size_t before = available();

	for (int i = 0; i < (rig_full_size() ? 500 : 20); i++)
		guest_expect_success(guest_spawn(exercise, i));
	await_available(before);
}

/* The parent allocates between the two frees, which delete one GEM handle. */
static void free_one_handle_twice(int unused)
{
	void *memory, *import;
	int fd;

	(void)unused;
	OK(kfdrt_alloc_device(gpu, MIB, KFDRT_ALLOC_SHAREABLE, &memory));
	OK(kfdrt_export(memory, &fd));
	OK(kfdrt_import(gpu, fd, &import, NULL));
	OK(kfdrt_free(import));
	rig_release(ready);
	rig_await(ready, 2);
	OK(kfdrt_free(memory));
	OK(kfdrt_alloc_device(gpu, MIB, 0, &memory));
	__atomic_store_n(ready, 3, __ATOMIC_RELEASE);
	rig_await(ready, 4);
}

/* See docs/kernel-notes.md. A kernel without the fault exports the right one.
 */
START_TEST(an_export_never_gives_a_strangers_buffer)
{
	struct kfdrt_ipc_handle handle;
	void *memory, *import;
	pid_t child;
	int error;

	guest_exercise(1);
	ready = guest_shared_word();
	child = guest_spawn(free_one_handle_twice, 0);
	rig_await(ready, 1);
	memory = rig_alloc(DEVICE, MIB, 1);
	__atomic_store_n(ready, 2, __ATOMIC_RELEASE);
	rig_await(ready, 3);
	error = kfdrt_ipc_export(memory, &handle);
	if (error) {
		FAILS(error, -ENOTSUP);
		CAUSE_HAS("allocate it again");
	} else {
		OK(kfdrt_ipc_open(gpu, &handle, KFDRT_IPC_OWN, &import));
		HOLDS(import, 1, MIB);
	}
	__atomic_store_n(ready, 4, __ATOMIC_RELEASE);
	guest_expect_success(child);
}

void add_process_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "processes");

	tcase_add_loop_test(tests, a_killed_process_leaves_nothing_behind, 0,
			    STALL_COUNT + GPU_ENGINES);
	tcase_add_test(tests, an_export_never_gives_a_strangers_buffer);
	tcase_add_test(tests, four_processes_share_a_gpu);
	tcase_add_test(tests, short_processes_follow_one_another);
}
