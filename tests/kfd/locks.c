/* The check of the lock order that a debug build makes. */
#include "base/fork.h"
#include "base/lock.h"
#include "harness/harness.h"

#include <signal.h>
#include <sys/resource.h>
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

int main(void)
{
	Suite *suite = suite_create("lock order");
	TCase *tests = tcase_create("locks");

	suite_add_tcase(suite, tests);
	tcase_add_test(tests, locks_are_dropped_in_any_order);
	tcase_add_test(tests, shares_nest_under_later_locks);
	tcase_add_test(tests, a_child_holds_no_lock);
	tcase_add_loop_test_raise_signal(tests, a_violation_aborts, SIGABRT, 0,
					 VIOLATIONS);
	return harness_run(suite);
}
