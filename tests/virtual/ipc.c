/* Handles of memory and events, opened by a forked child. */
#include "virtual/suites.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534
#define PATIENCE (60000 * MILLISECOND)

/* What the two processes have in common. Each waits for the other's step. */
static struct {
	struct kfdrt_ipc_handle memory, other, event;
	uint32_t step;
} *shared;

static void share_a_page(void)
{
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ck_assert_ptr_ne(shared, MAP_FAILED);
}

static void reach(uint32_t step)
{
	__atomic_store_n(&shared->step, step, __ATOMIC_RELEASE);
}

static void await(uint32_t step)
{
	rig_await(&shared->step, step);
}

/* TSan stops if a new thread gets the stack, and so the id, of one that the
 * parent has yet to join. A larger stack cannot be one of those. */
static void avoid_inherited_stacks(void)
{
	pthread_attr_t attributes;
	size_t size;

	OK(pthread_getattr_default_np(&attributes));
	OK(pthread_attr_getstacksize(&attributes, &size));
	OK(pthread_attr_setstacksize(&attributes, 2 * size));
	OK(pthread_setattr_default_np(&attributes));
	pthread_attr_destroy(&attributes);
}

static pid_t spawn(void (*body)(int form), int form)
{
	pid_t child = fork();

	ck_assert_int_ge(child, 0);
	if (child)
		return child;
	avoid_inherited_stacks();
	rig_reopen();
	rig_count();
	body(form);
	_exit(EXIT_SUCCESS);
}

static void join(pid_t child)
{
	int status;

	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

static uint8_t *open_on(kfdrt_device *on, const struct kfdrt_ipc_handle *handle)
{
	void *pointer;

	OK(kfdrt_ipc_open(on, handle, 0, &pointer));
	return pointer;
}

static void expect_refusal(const struct kfdrt_ipc_handle *handle, int error,
			   const char *cause)
{
	void *pointer;

	FAILS(kfdrt_ipc_open(gpu, handle, 0, &pointer), error);
	CAUSE_HAS(cause);
}

static size_t size_for(int form)
{
	return form % 2 ? MIB + 5 : 1000;
}

static void read_and_overwrite(int form)
{
	kfdrt_device *on = form / 2 ? rig_peer() : gpu;
	uint8_t *start = open_on(on, &shared->memory);
	struct kfdrt_pointer_info info;
	size_t size = size_for(form);

	ck_assert_ptr_eq(open_on(gpu, &shared->other), start + 100);
	OK(kfdrt_pointer_info(start + 100, &info, sizeof(info)));
	ck_assert(info.base == start && info.size == size &&
		  info.flags == KFDRT_POINTER_IMPORTED);
	ck_assert_uint_eq(rig_count().threads, 0);
	HOLDS(start, 1, size);
	FAILS(kfdrt_fill(stream, start, 0, 1, size + 1, 0), -EINVAL);
	OK(kfdrt_free(start + 100));
	upload(start, size, 2);
	OK(kfdrt_free(start));
	FAILS(kfdrt_free(start), -EINVAL);
}

/* It lies in a slab or has a buffer of its own, and is opened on the same GPU
 * or another. */
START_TEST(another_process_opens_any_allocation)
{
	size_t size = size_for(_i);
	uint8_t *before = rig_alloc(DEVICE, size, 7);
	uint8_t *memory = rig_alloc(DEVICE, size, 1);
	uint8_t *after = rig_alloc(DEVICE, size, 8);

	if (_i / 2)
		rig_need_links();
	rig_count();
	OK(kfdrt_ipc_export(memory, &shared->memory));
	OK(kfdrt_ipc_export(memory + 100, &shared->other));
	ck_assert_uint_eq(rig_count().threads, 1);
	join(spawn(read_and_overwrite, _i));
	HOLDS(memory, 2, size);
	HOLDS(before, 7, size);
	HOLDS(after, 8, size);
}

static void export_and_stay(int form)
{
	OK(kfdrt_ipc_export(rig_alloc(DEVICE, MIB, 1), &shared->memory));
	/* A grandchild must not keep the socket alive. */
	if (form && !fork()) {
		await(3);
		_exit(EXIT_SUCCESS);
	}
	reach(1);
	await(2);
}

START_TEST(memory_outlives_its_exporter_but_handles_do_not)
{
	pid_t child = spawn(export_and_stay, _i);
	uint8_t *memory;

	await(1);
	memory = open_on(gpu, &shared->memory);
	reach(2);
	join(child);
	HOLDS(memory, 1, MIB);
	expect_refusal(&shared->memory, -ESRCH, "has ended");
	reach(3);
}

static void export_then_free(int close)
{
	void *memory = rig_alloc(DEVICE, 512 * KIB, 1);
	struct kfdrt_ipc_handle unused;

	OK(kfdrt_ipc_export(memory, &shared->memory));
	if (close)
		rig_reopen();
	else
		OK(kfdrt_free(memory));
	/* One of these gets the same block. */
	for (int i = 0; i < 4; i++)
		OK(kfdrt_ipc_export(rig_alloc(DEVICE, 512 * KIB, 2), &unused));
	reach(1);
	await(2);
}

START_TEST(a_stale_handle_is_refused)
{
	pid_t child = spawn(export_then_free, _i);

	await(1);
	expect_refusal(&shared->memory, -ESRCH, _i ? "closed" : "has freed");
	reach(2);
	join(child);
}

START_TEST(bad_handles_and_pointers_are_refused)
{
	struct kfdrt_ipc_handle handle, damaged = { { 0 } };
	kfdrt_event *event;
	void *pointer;

	expect_refusal(&damaged, -EINVAL, "damaged");
	FAILS(kfdrt_ipc_export(rig_alloc(PINNED, 8, 0), &handle), -EINVAL);
	FAILS(kfdrt_ipc_export(&handle, &handle), -EINVAL);
	OK(kfdrt_ipc_export(rig_alloc(DEVICE, 8, 1), &handle));
	for (size_t bit = 0; bit < 8 * sizeof(handle); bit++) {
		damaged = handle;
		damaged.bytes[bit / 8] ^= 1 << bit % 8;
		FAILS(kfdrt_ipc_open(gpu, &damaged, 0, &pointer), -EINVAL);
	}
	expect_refusal(&handle, -EEXIST, "itself");
	FAILS(kfdrt_ipc_event_open(gpu, &handle, &event), -EINVAL);
	OK(kfdrt_ipc_open(gpu, &handle, KFDRT_IPC_OWN, &pointer));
	HOLDS(pointer, 1, 8);
	OK(kfdrt_event_create(0, &event));
	FAILS(kfdrt_ipc_event_export(event, &handle), -EINVAL);
}

static void open_as_nobody(int unused)
{
	(void)unused;
	if (setuid(NOBODY))
		_exit(HARNESS_EXIT_SKIP);
	expect_refusal(&shared->memory, -EACCES, "another user");
}

START_TEST(another_user_is_refused)
{
	int status;

	if (getuid())
		harness_skip("only root can become another user");
	OK(kfdrt_ipc_export(rig_alloc(DEVICE, 8, 1), &shared->memory));
	ck_assert_int_gt(waitpid(spawn(open_as_nobody, 0), &status, 0), 0);
	if (WEXITSTATUS(status) == HARNESS_EXIT_SKIP)
		harness_skip("there is no other user here");
	ck_assert_int_eq(status, 0);
}

/* Without the library's protection, Linux exports the last in place of the
 * second. */
START_TEST(a_closed_import_does_not_mix_up_later_exports)
{
	uint8_t *memory[3] = { rig_alloc(DEVICE, MIB, 0) };
	struct kfdrt_ipc_handle handle;
	void *pointer;

	OK(kfdrt_ipc_export(memory[0], &handle));
	OK(kfdrt_ipc_open(gpu, &handle, KFDRT_IPC_OWN, &pointer));
	OK(kfdrt_free(pointer));
	memory[1] = rig_alloc(DEVICE, MIB, 1);
	OK(kfdrt_free(memory[0]));
	memory[2] = rig_alloc(DEVICE, MIB, 2);
	for (int i = 1; i < 3; i++) {
		OK(kfdrt_ipc_export(memory[i], &handle));
		OK(kfdrt_ipc_open(gpu, &handle, KFDRT_IPC_OWN, &pointer));
		HOLDS(pointer, i, MIB);
	}
}

static kfdrt_event *open_event(kfdrt_device *on)
{
	kfdrt_event *event;

	OK(kfdrt_ipc_event_open(on, &shared->event, &event));
	return event;
}

static void follow_and_answer(int on_peer)
{
	kfdrt_event *event = open_event(on_peer ? rig_peer() : gpu);
	uint8_t *memory = open_on(gpu, &shared->memory);
	uint8_t *seen = rig_alloc(PINNED, PAGE, 0);
	uint8_t *answer = rig_alloc(PINNED, PAGE, 3);
	kfdrt_stream *waiter = stream;

	if (on_peer)
		OK(kfdrt_stream_create(rig_peer(), 0, &waiter));
	FAILS(kfdrt_event_wait(event, 0), -ETIMEDOUT);
	OK(kfdrt_stream_wait_event(waiter, event));
	OK(kfdrt_copy(waiter, seen, memory, PAGE, 0));
	OK(kfdrt_copy(waiter, memory, answer, PAGE, 0));
	OK(kfdrt_event_record(event, waiter));
	PENDING(waiter);
	reach(1);
	rig_sync(waiter);
	HOLDS(seen, 2, PAGE);
	kfdrt_event_destroy(event);
}

/* The event is recorded before it has a handle, as PyTorch does it. */
START_TEST(an_event_orders_the_streams_of_two_processes)
{
	uint8_t *memory = rig_alloc(DEVICE, PAGE, 1);
	uint8_t *source = rig_alloc(PINNED, PAGE, 2);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE);
	kfdrt_event *event;
	pid_t child;

	if (_i)
		rig_need_links();
	OK(kfdrt_ipc_event_create(gpu, &event));
	OK(kfdrt_event_wait(event, 0));
	OK(kfdrt_copy(stream, memory, source, PAGE, 0));
	OK(kfdrt_event_record(event, stream));
	OK(kfdrt_ipc_event_export(event, &shared->event));
	OK(kfdrt_ipc_export(memory, &shared->memory));
	child = spawn(follow_and_answer, _i);
	await(1);
	FAILS(kfdrt_event_wait(event, MILLISECOND), -ETIMEDOUT);
	rig_release(flag);
	OK(kfdrt_event_wait(event, PATIENCE));
	HOLDS(memory, 3, PAGE);
	join(child);
}

static void wait_for_the_first(int unused)
{
	kfdrt_event *event = open_event(gpu);

	(void)unused;
	OK(kfdrt_stream_wait_event(stream, event));
	reach(1);
	await(2);
	OK(kfdrt_event_wait(event, 0));
	kfdrt_event_destroy(event);
	PENDING(stream);
	reach(3);
	rig_sync(stream);
}

START_TEST(later_records_do_not_end_a_wait_for_an_earlier_one)
{
	uint32_t *flag = rig_stall_by(stream, BY_HOST);
	kfdrt_stream *quick = rig_stream(0);
	kfdrt_event *event;
	pid_t child;

	OK(kfdrt_ipc_event_create(gpu, &event));
	OK(kfdrt_ipc_event_export(event, &shared->event));
	OK(kfdrt_event_record(event, stream));
	child = spawn(wait_for_the_first, 0);
	await(1);
	for (int i = 0; i < 300; i++)
		OK(kfdrt_event_record(event, quick));
	rig_sync(quick);
	reach(2);
	await(3);
	kfdrt_event_destroy(event);
	rig_release(flag);
	join(child);
}

static void record_and_hang(int unused)
{
	kfdrt_event *event = open_event(gpu);

	(void)unused;
	rig_stall_by(stream, BY_HOST);
	OK(kfdrt_event_record(event, stream));
	reach(1);
	pause();
}

START_TEST(a_killed_recorder_leaves_nobody_waiting)
{
	kfdrt_event *event;
	pid_t child;

	OK(kfdrt_ipc_event_create(gpu, &event));
	OK(kfdrt_ipc_event_export(event, &shared->event));
	child = spawn(record_and_hang, 0);
	await(1);
	OK(kfdrt_stream_wait_event(stream, event));
	OK(kill(child, SIGKILL));
	FAILS(kfdrt_event_wait(event, PATIENCE), -ESRCH);
	FAILS(kfdrt_stream_wait(stream, PATIENCE), -ESRCH);
	CAUSE_HAS("ended before");
	rig_sync(stream);
	OK(kfdrt_event_record(event, stream));
	OK(kfdrt_event_wait(event, PATIENCE));
	ck_assert_int_eq(waitpid(child, NULL, 0), child);
}

START_TEST(events_need_no_thread_and_give_their_pages_back)
{
	OK(kfdrt_set_option("memory_limit", "16K"));
	rig_count();
	for (int i = 0; i < 20; i++) {
		kfdrt_event *event;

		OK(kfdrt_ipc_event_create(gpu, &event));
		OK(kfdrt_event_record(event, stream));
		kfdrt_event_destroy(event);
		rig_sync(stream);
	}
	ck_assert_uint_eq(rig_count().threads, 0);
}

void add_ipc_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "ipc");

	tcase_add_checked_fixture(tests, share_a_page, NULL);
	tcase_add_loop_test(tests, another_process_opens_any_allocation, 0, 4);
	tcase_add_loop_test(
		tests, memory_outlives_its_exporter_but_handles_do_not, 0, 2);
	tcase_add_loop_test(tests, a_stale_handle_is_refused, 0, 2);
	tcase_add_test(tests, bad_handles_and_pointers_are_refused);
	tcase_add_test(tests, another_user_is_refused);
	tcase_add_test(tests, a_closed_import_does_not_mix_up_later_exports);
	tcase_add_loop_test(tests, an_event_orders_the_streams_of_two_processes,
			    0, 2);
	tcase_add_test(tests,
		       later_records_do_not_end_a_wait_for_an_earlier_one);
	tcase_add_test(tests, a_killed_recorder_leaves_nobody_waiting);
	tcase_add_test(tests, events_need_no_thread_and_give_their_pages_back);
}
