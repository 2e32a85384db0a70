#include "api/device/workers.h"

#include "api/device/device.h"
#include "base/barrier.h"
#include "base/clock.h"
#include "base/fork.h"
#include "base/futex.h"

#include <signal.h>

/* A library job holds a staging buffer or a pin, so this bounds those too. */
#define JOBS_AT_ONCE 8
/* A user's function that runs longer than this is assumed to be blocked. */
#define BLOCKED_NS (5 * MILLISECOND)
#define IDLE_NS SECOND
/* A helper that is running finishes its last bit of work within this time. */
#define HELPER_SPIN_NS (50 * MICROSECOND)

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	STAILQ_HEAD(, kfdrt_job) queued[JOB_KINDS];
	unsigned int waiting[JOB_KINDS], running[JOB_KINDS];
	unsigned int threads, free_threads;
	/* Users' functions that started in an earlier epoch count as
	 * blocked. */
	uint64_t epoch, user_progress_at;
	_Atomic bool short_of_threads;
	bool closing;
	void (*idle)(void);
} pool KFDRT_PER_PROCESS;

static void *work(void *unused);

int kfdrt_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	static const int own_faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL,
					  SIGTRAP };
	sigset_t blocked, previous;
	int error;

	/* The program's signals are for the program's threads. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(own_faults); i++)
		sigdelset(&blocked, own_faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	error = pthread_create(thread, NULL, run, argument);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (!error)
		kfdrt_host_counts.threads++;
	return error;
}

static int start_thread(void)
{
	pthread_t thread;
	int error = kfdrt_thread_start(&thread, work, NULL);

	if (error)
		return error;
	pthread_detach(thread);
	pool.threads++;
	pool.free_threads++;
	return 0;
}

/* Whether a free thread has something to do: a job to run, or users' functions
 * to watch for blocking. */
static bool needs_thread(void)
{
	return !pool.closing &&
	       (pool.waiting[JOB_SCHEDULER] || pool.waiting[JOB_USER] ||
		(pool.waiting[JOB_LIBRARY] &&
		 pool.running[JOB_LIBRARY] < JOBS_AT_ONCE));
}

/* One free thread is enough, since each that takes a job calls this again. */
static int call_thread(bool anyway)
{
	int error = 0;

	if (anyway || needs_thread()) {
		if (pool.free_threads)
			pthread_cond_signal(&pool.changed);
		else
			error = start_thread();
	}
	pool.short_of_threads = error != 0;
	return error;
}

static void enqueue(struct kfdrt_job *job)
{
	STAILQ_INSERT_TAIL(&pool.queued[job->kind], job, link);
	pool.waiting[job->kind]++;
}

static struct kfdrt_job *dequeue(uint64_t now)
{
	if (pool.running[JOB_USER] == JOBS_AT_ONCE &&
	    now - pool.user_progress_at >= BLOCKED_NS) {
		pool.running[JOB_USER] = 0;
		pool.epoch++;
	}
	for (int kind = 0; kind < JOB_KINDS; kind++) {
		struct kfdrt_job *job = STAILQ_FIRST(&pool.queued[kind]);

		if (!job || pool.running[kind] == JOBS_AT_ONCE)
			continue;
		STAILQ_REMOVE_HEAD(&pool.queued[kind], link);
		pool.waiting[kind]--;
		pool.running[kind]++;
		if (kind == JOB_USER)
			pool.user_progress_at = now;
		return job;
	}
	return NULL;
}

static void run(struct kfdrt_job *job)
{
	enum kfdrt_job_kind kind = job->kind;
	uint64_t epoch = pool.epoch;
	bool again;

	pool.free_threads--;
	call_thread(false);
	kfdrt_unlock(&pool.lock);
	again = job->run(job);
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	pool.free_threads++;
	if (kind != JOB_USER || epoch == pool.epoch)
		pool.running[kind]--;
	if (again)
		enqueue(job);
}

static void sleep_until(uint64_t time)
{
	struct timespec deadline = { (time_t)(time / SECOND),
				     (long)(time % SECOND) };

	pthread_cond_clockwait(&pool.changed, &pool.lock, CLOCK_MONOTONIC,
			       &deadline);
}

/* Return once there has been no job for a while, or at a close. */
static void serve(void)
{
	uint64_t idle_since = kfdrt_now();

	while (!pool.closing) {
		uint64_t now = kfdrt_now();
		struct kfdrt_job *job = dequeue(now);

		if (job) {
			run(job);
			idle_since = kfdrt_now();
		} else if (pool.waiting[JOB_USER] && pool.free_threads == 1) {
			sleep_until(pool.user_progress_at + BLOCKED_NS);
		} else if (now - idle_since < IDLE_NS) {
			sleep_until(pool.waiting[JOB_USER]
					    ? now + BLOCKED_NS
					    : idle_since + IDLE_NS);
		} else {
			return;
		}
	}
}

static void *work(void *unused)
{
	kfdrt_cancel_disable();
	pthread_setname_np(pthread_self(), "kfdrt-worker");
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	serve();
	pool.free_threads--;
	call_thread(false);
	if (!pool.closing && !pool.free_threads) {
		kfdrt_unlock(&pool.lock);
		pool.idle();
		kfdrt_lock(&pool.lock, LOCK_WORKERS);
	}
	if (!--pool.threads)
		pthread_cond_broadcast(&pool.changed);
	kfdrt_unlock(&pool.lock);
	return unused;
}

void kfdrt_workers_queue(struct kfdrt_job *job)
{
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	enqueue(job);
	call_thread(false);
	kfdrt_unlock(&pool.lock);
}

struct helper {
	struct kfdrt_job job;
	void (*part)(void *argument);
	void *argument;
	_Atomic uint32_t *unfinished;
};

static bool help(struct kfdrt_job *job)
{
	const struct helper *helper = (struct helper *)job;
	_Atomic uint32_t *unfinished = helper->unfinished;

	helper->part(helper->argument);
	/* The sharing thread may return as soon as this reaches 0. Waking a
	 * futex at a stale address is harmless. */
	if (!--*unfinished)
		kfdrt_futex_wake(unfinished, 1);
	return false;
}

void kfdrt_workers_share(void (*part)(void *argument), void *argument,
			 unsigned int helpers)
{
	struct helper jobs[KFDRT_MAX_HELPERS];
	_Atomic uint32_t unfinished;
	uint32_t left;

	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	/* Jobs are waiting for threads already, so none is to spare. */
	if (pool.waiting[JOB_LIBRARY])
		helpers = 0;
	unfinished = helpers;
	for (unsigned int i = 0; i < helpers; i++) {
		jobs[i] = (struct helper){ { .run = help, .kind = JOB_LIBRARY },
					   part,
					   argument,
					   &unfinished };
		enqueue(&jobs[i].job);
	}
	call_thread(false);
	kfdrt_unlock(&pool.lock);
	part(argument);

	/* Withdraw the helpers that no thread has taken. They are still first
	 * in their queue. */
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	for (unsigned int i = 0; i < helpers; i++) {
		if (STAILQ_FIRST(&pool.queued[JOB_LIBRARY]) != &jobs[i].job)
			continue;
		STAILQ_REMOVE_HEAD(&pool.queued[JOB_LIBRARY], link);
		pool.waiting[JOB_LIBRARY]--;
		unfinished--;
	}
	kfdrt_unlock(&pool.lock);
	for (uint64_t start = kfdrt_now(); (left = unfinished);)
		if (kfdrt_now() - start < HELPER_SPIN_NS)
			kfdrt_spin_pause();
		else
			kfdrt_futex_wait(&unfinished, left, SECOND);
}

int kfdrt_workers_ensure(bool coming)
{
	int error = 0;

	if (!coming && likely(!pool.short_of_threads))
		return 0;
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	if (pool.short_of_threads || !pool.threads)
		error = call_thread(coming && !pool.threads);
	/* A thread that is busy now will come to the jobs in the end, unless it
	 * is the scheduler's. */
	if (pool.threads > pool.running[JOB_SCHEDULER])
		error = 0;
	kfdrt_unlock(&pool.lock);
	return error ? kfdrt_fail(-ENOMEM, "cannot start a thread: %s",
				  strerror(error))
		     : 0;
}

void kfdrt_workers_open(void (*idle)(void))
{
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	for (int kind = 0; kind < JOB_KINDS; kind++) {
		STAILQ_INIT(&pool.queued[kind]);
		pool.waiting[kind] = 0;
	}
	pool.closing = pool.short_of_threads = false;
	pool.idle = idle;
	kfdrt_unlock(&pool.lock);
}

void kfdrt_workers_close(void)
{
	kfdrt_lock(&pool.lock, LOCK_WORKERS);
	pool.closing = true;
	pthread_cond_broadcast(&pool.changed);
	while (pool.threads)
		pthread_cond_wait(&pool.changed, &pool.lock);
	kfdrt_unlock(&pool.lock);
}
