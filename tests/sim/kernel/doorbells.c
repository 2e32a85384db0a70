/* Under --stats, stores to doorbells are trapped. */
#include "raw.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#define RINGS 2000

static struct raw_queue busy_queue(void)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);

	ck_assert(raw_finish(&queue));
	return queue;
}

static void *ring_often(void *queue)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (int i = 0; i < RINGS; i++)
		raw_submit(queue);
	return NULL;
}

START_TEST(every_store_counts_from_threads_that_block_signals)
{
	struct raw_queue queues[] = { busy_queue(), busy_queue() };
	pthread_t thread;

	pthread_create(&thread, NULL, ring_often, &queues[0]);
	ring_often(&queues[1]);
	pthread_join(thread, NULL);
	ck_assert_uint_eq(harness_stat("doorbells", 0), 2 + 2 * RINGS);
}
END_TEST

/* The fence, four dwords, runs only if the doorbell is given 16. */
START_TEST(each_kind_of_store_is_decoded)
{
	struct raw_queue queue = raw_queue(KFD_IOC_QUEUE_TYPE_SDMA);
	uint32_t *fence = (uint32_t *)queue.fence.bytes;
	volatile uint64_t *doorbell = queue.doorbell;
	uint64_t value;

	raw_emit_fence(&queue, fence, 1);
	value = raw_publish(&queue);
	if (_i == 0)
		__asm__ volatile("movq $16, (%0)" : : "r"(doorbell) : "memory");
	if (_i == 1)
		__asm__ volatile("movnti %1, 8(%0)"
				 :
				 : "r"(doorbell - 1), "r"(value)
				 : "memory");
	if (_i == 2)
		__asm__ volatile("movq %1, (%0)"
				 :
				 : "r"(doorbell), "x"(value)
				 : "memory");
	if (_i == 3)
		__asm__ volatile(
			"mov %1, %%r13; mov %%r13, 0x1000(%0, %%r13, 8)"
			:
			: "r"(doorbell - 512 - 16), "r"(value)
			: "r13", "memory");
	if (_i == 4)
		__asm__ volatile("xchg %0, (%1)"
				 : "+r"(value)
				 : "r"(doorbell)
				 : "memory");
	if (_i == 5)
		__atomic_store_n(doorbell, value, __ATOMIC_RELEASE);
	while (!__atomic_load_n(fence, __ATOMIC_ACQUIRE))
		usleep(200);
	ck_assert_uint_eq(harness_stat("doorbells", 0), 1);
}
END_TEST

static sigjmp_buf landing;
static void *volatile fault_address;

static void on_fault(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)context;
	fault_address = info->si_addr;
	siglongjmp(landing, 1);
}

START_TEST(the_program_keeps_its_own_handler)
{
	struct sigaction action = { .sa_sigaction = on_fault,
				    .sa_flags = SA_SIGINFO };
	struct raw_queue queue = busy_queue();
	char *guard = raw_pages(PAGE);

	sigaction(SIGSEGV, &action, NULL);
	ck_assert(raw_finish(&queue));
	mprotect(guard, PAGE, PROT_NONE);
	if (!sigsetjmp(landing, 1))
		*(volatile char *)guard = 1;
	ck_assert_ptr_eq(fault_address, guard);
	ck_assert(raw_finish(&queue));
	sigaction(SIGSEGV, NULL, &action);
	ck_assert(action.sa_sigaction == on_fault);
}
END_TEST

static volatile uint64_t *inherited;

static int ring_inherited(void)
{
	signal(SIGSEGV, SIG_DFL);
	*inherited = 0;
	return 0;
}

START_TEST(a_child_has_no_doorbells)
{
	inherited = busy_queue().doorbell;
	ck_assert_int_eq(raw_in_child(ring_inherited) & 0x7f, SIGSEGV);
}
END_TEST

START_TEST(hdp_flushes_are_counted)
{
	struct raw_buffer page = { raw_pages(PAGE), .size = PAGE };
	volatile uint32_t *flush;

	ck_assert_int_eq(raw_alloc(&page, ABI_ALLOC_MMIO | ABI_ALLOC_WRITABLE),
			 0);
	flush = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, raw_kfd,
		     (off_t)page.offset);
	*flush = 1;
	(void)*flush;
	*flush = 1;
	ck_assert_uint_eq(harness_stat("hdp_flushes", 0), 2);
}
END_TEST

void add_doorbell_tests(Suite *suite)
{
	TCase *tests = tcase_create("trapped doorbells");

	tcase_add_checked_fixture(tests, raw_open, NULL);
	tcase_add_test(tests,
		       every_store_counts_from_threads_that_block_signals);
	tcase_add_loop_test(tests, each_kind_of_store_is_decoded, 0, 6);
	tcase_add_test(tests, the_program_keeps_its_own_handler);
	tcase_add_test(tests, a_child_has_no_doorbells);
	tcase_add_test(tests, hdp_flushes_are_counted);
	suite_add_tcase(suite, tests);
}
