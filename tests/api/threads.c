/* The library's threads: few for short work, and none when there is no work. */
#include "api/suites.h"
#include "api/work.h"

#include <dirent.h>
#include <pthread.h>
#include <unistd.h>

#define STREAMS 2000
#define FEW_THREADS 64
#define BLOCKERS 200

static int live_threads(void)
{
	DIR *folder = opendir("/proc/self/task");
	int count = 0;

	ck_assert_ptr_nonnull(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

enum {
	HOST_FUNCTIONS,
	STAGED_COPIES,
	VALUE_WAITS,
	WORK_COUNT
};

/* All of the streams become ready at the same moment. */
START_TEST(thousands_of_streams_share_a_few_threads)
{
	const size_t size = 256;
	uint8_t *src = rig_alloc(PAGEABLE, STREAMS * size, 1),
		*dst = rig_alloc(DEVICE, STREAMS * size, 2);
	uint32_t *flag = rig_stall_by(stream, BY_HOST), *calls = rig_word();

	rig_count();
	for (size_t i = 0; i < STREAMS; i++) {
		kfdrt_stream *one = rig_stream(0);

		OK(_i == VALUE_WAITS ? work_submit(one, work_wait(flag, 1))
				     : kfdrt_stream_wait_stream(one, stream));
		OK(_i == STAGED_COPIES
			   ? kfdrt_copy(one, dst + i * size, src + i * size,
					size, KFDRT_COPY_SDMA)
			   : kfdrt_host_function(one, count_call, calls));
	}
	rig_release(flag);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	ck_assert_uint_le(rig_count().threads, FEW_THREADS);
	if (_i == STAGED_COPIES)
		SAME(dst, src, STREAMS * size);
	else
		ck_assert_uint_eq(*calls, STREAMS);
}

static void meet(void *barrier)
{
	pthread_barrier_wait(barrier);
}

static void gather(pthread_barrier_t *barrier, unsigned int count)
{
	OK(pthread_barrier_init(barrier, NULL, count + 1));
	for (unsigned int i = 0; i < count; i++)
		OK(kfdrt_host_function(rig_stream(0), meet, barrier));
}

static void disperse(pthread_barrier_t *barrier)
{
	meet(barrier);
	OK(kfdrt_device_wait(gpu, KFDRT_FOREVER));
	OK(pthread_barrier_destroy(barrier));
}

START_TEST(blocked_host_functions_all_get_threads_which_then_exit)
{
	pthread_barrier_t barrier;
	int before;

	/* The simulator's threads start with its first queue. */
	OK(kfdrt_stream_warm(stream, 0));
	before = live_threads();
	gather(&barrier, BLOCKERS);
	/* They leave room for the library's own work on the host. */
	HOLDS(rig_alloc(DEVICE, MIB, 1), 1, MIB);
	disperse(&barrier);
	ck_assert_uint_ge(rig_count().threads, BLOCKERS);

	/* It takes about a second. The limit only guards against a hang. */
	for (int naps = 0; naps < 3000 && live_threads() > before; naps++)
		usleep(10000);
	ck_assert_int_le(live_threads(), before);
	gather(&barrier, 2);
	disperse(&barrier);
}

void add_thread_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "threads");

	tcase_add_loop_test(tests, thousands_of_streams_share_a_few_threads, 0,
			    WORK_COUNT);
	tcase_add_test(tests,
		       blocked_host_functions_all_get_threads_which_then_exit);
}
