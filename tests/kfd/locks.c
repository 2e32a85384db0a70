/* The biased lock, and the check of the lock order that a debug build makes. */
#include "base/fork.h"
#include "base/lock.h"
#include "harness/harness.h"

#include <linux/membarrier.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t first, second, third;
static pthread_rwlock_t gpus;

START_TEST(locks_are_dropped_in_any_order)
{
	kfdrt_lock(&first, LOCK_OPEN);
	kfdrt_assert_unlocked();
	kfdrt_lock(&second, LOCK_BO);
	kfdrt_lock(&third, LOCK_OPTIONS);
	kfdrt_unlock(&second);
	kfdrt_unlock(&third);
	kfdrt_assert_unlocked();
	kfdrt_unlock(&first);
}
END_TEST

START_TEST(shares_nest_under_later_locks)
{
	kfdrt_lock_shared(&gpus, LOCK_GPUS);
	kfdrt_lock(&first, LOCK_BO);
	kfdrt_lock_shared(&gpus, LOCK_GPUS);
	kfdrt_lock_dropped(&gpus);
	kfdrt_unlock(&first);
	kfdrt_lock_dropped(&gpus);
	kfdrt_assert_unlocked();
}
END_TEST

START_TEST(a_child_holds_no_lock)
{
	static KFDRT_PER_PROCESS pthread_mutex_t lock;
	pid_t child;
	int status;

	ck_assert_int_eq(kfdrt_watch_forks(), 0);
	kfdrt_lock(&lock, LOCK_BO);
	child = fork();
	if (!child) {
		kfdrt_assert_unlocked();
		_exit(pthread_mutex_trylock(&lock));
	}
	kfdrt_unlock(&lock);
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}
END_TEST

enum {
	EARLIER_RANK,
	SAME_RANK,
	FIRST_SHARE_TOO_LATE,
	SHARE_WHILE_ALONE,
	ALONE_WHILE_SHARING,
	BLOCKING,
	NOT_HELD,
	VIOLATIONS
};

START_TEST(a_violation_aborts)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (_i == SHARE_WHILE_ALONE)
		kfdrt_lock_taken(&gpus, LOCK_GPUS);
	else if (_i == ALONE_WHILE_SHARING)
		kfdrt_lock_shared(&gpus, LOCK_GPUS);
	else
		kfdrt_lock(&first, LOCK_BO);

	switch (_i) {
	case EARLIER_RANK:
		kfdrt_lock(&second, LOCK_OPEN);
		break;
	case SAME_RANK:
		kfdrt_lock(&second, LOCK_BO);
		break;
	case FIRST_SHARE_TOO_LATE:
	case SHARE_WHILE_ALONE:
		kfdrt_lock_shared(&gpus, LOCK_GPUS);
		break;
	case ALONE_WHILE_SHARING:
		kfdrt_lock_taken(&gpus, LOCK_GPUS);
		break;
	case BLOCKING:
		kfdrt_assert_unlocked();
		break;
	default:
		kfdrt_lock_dropped(&second);
	}
}
END_TEST

#define LONG_STREAK 2000
#define REVOCATIONS 200

static struct kfdrt_inline_lock biased;
static volatile uint64_t guarded;
static _Atomic uint64_t turns;
static _Atomic bool stop;

/* The increment is slow, so that one which is not excluded would be lost. */
static void take_turns(int count)
{
	for (int i = 0; i < count; i++) {
		kfdrt_lock(&biased, LOCK_STREAM);
		uint64_t before = guarded;

		kfdrt_spin_pause();
		guarded = before + 1;
		kfdrt_unlock(&biased);
	}
	turns += count;
}

static void *take_one_turn(void *unused)
{
	take_turns(1);
	return unused;
}

static void *take_turns_until_stopped(void *unused)
{
	while (!stop)
		take_turns(LONG_STREAK);
	return unused;
}

static void need_bias(void)
{
	long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);

	if (commands < 0 || !(commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED))
		harness_skip("this system has no membarrier()");
	kfdrt_locks_allow_bias();
}

START_TEST(a_streak_earns_the_bias_and_another_thread_ends_it)
{
	pthread_t other;

	take_turns(LONG_STREAK);
	ck_assert(!biased.biased_to);
	need_bias();
	for (int round = 0; round < 2; round++) {
		take_turns(LONG_STREAK);
		ck_assert(biased.biased_to == kfdrt_this_thread());
		kfdrt_lock(&biased, LOCK_STREAM);
		ck_assert(biased.inside && !biased.word);
		kfdrt_unlock(&biased);

		ck_assert(!pthread_create(&other, NULL, take_one_turn, NULL));
		pthread_join(other, NULL);
		take_turns(1);
		ck_assert(!biased.biased_to && !biased.favourite);
	}
}
END_TEST

START_TEST(a_revoker_and_the_favourite_exclude_each_other)
{
	pthread_t favourite;

	need_bias();
	ck_assert(!pthread_create(&favourite, NULL, take_turns_until_stopped,
				  NULL));
	for (int i = 0; i < REVOCATIONS; i++) {
		while (!biased.biased_to)
			usleep(10);
		take_turns(20);
	}
	stop = true;
	pthread_join(favourite, NULL);
	ck_assert_uint_eq(guarded, turns);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("lock order");
	TCase *tests = tcase_create("locks");

	suite_add_tcase(suite, tests);
	tcase_add_test(tests, locks_are_dropped_in_any_order);
	tcase_add_test(tests, shares_nest_under_later_locks);
	tcase_add_test(tests, a_child_holds_no_lock);
	tcase_add_test(tests,
		       a_streak_earns_the_bias_and_another_thread_ends_it);
	tcase_add_test(tests, a_revoker_and_the_favourite_exclude_each_other);
	tcase_set_timeout(tests, 120);
	tcase_add_loop_test_raise_signal(tests, a_violation_aborts, SIGABRT, 0,
					 VIOLATIONS);
	return harness_run(suite);
}
