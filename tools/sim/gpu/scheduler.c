/*
 * The GPU thread. It gives every queue of every GPU one bounded step a round,
 * so no kernel or wait holds up another queue. When a round moves nothing it
 * spins briefly, then sleeps for a fraction of the time that it has been idle.
 */
#include "hdp.h"
#include "hw.h"
#include "page_table.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SPIN_TIME (50 * MICROSECOND)
#define LONGEST_BACK_OFF (8 * MILLISECOND)
/*
 * The longest pause while a wave watches the clock. A kernel that times each
 * millisecond can lose this much in each.
 */
#define TIMED_BACK_OFF (MILLISECOND / 20)
#define NEVER UINT64_MAX

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint lock_waiters;
static atomic_uint kicks;
static atomic_bool sleeping;
static bool started;

#ifdef HW_THREAD_SANITIZER
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);

/*
 * A device is ordered by fences and doorbells, which ThreadSanitizer cannot
 * see, so its accesses, and its interrupt handlers', must not count as a
 * thread's. Writes are hidden too.
 */
static void hide_accesses(bool hide)
{
	if (hide)
		AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
	else
		AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}
#else
static void hide_accesses(bool hide)
{
	(void)hide;
}
#endif

void hw_lock(void)
{
	atomic_fetch_add(&lock_waiters, 1);
	pthread_mutex_lock(&lock);
	atomic_fetch_sub(&lock_waiters, 1);
}

void hw_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A mutex is not fair: a busy GPU would otherwise starve every ioctl. */
static void let_waiters_in(void)
{
	if (!atomic_load(&lock_waiters))
		return;
	hw_unlock();
	for (unsigned i = 0; i < 256 && atomic_load(&lock_waiters); i++)
		sched_yield();
	hw_lock();
}

UNSANITIZED void gpu_kick(void)
{
	int saved = errno;

	atomic_fetch_add(&kicks, 1);
	if (atomic_exchange(&sleeping, false))
		syscall(SYS_futex, &kicks, FUTEX_WAKE_PRIVATE, 1, NULL, NULL,
			0);
	errno = saved;
}

static void sleep_unless_kicked(unsigned kicks_seen, uint64_t duration)
{
	struct timespec timeout = { .tv_nsec = (long)duration };

	atomic_store(&sleeping, true);
	syscall(SYS_futex, &kicks, FUTEX_WAIT_PRIVATE, kicks_seen,
		duration == NEVER ? NULL : &timeout, NULL, 0);
	atomic_store(&sleeping, false);
}

uint64_t hw_back_off(uint64_t waited)
{
	return hw_min(waited / 8, hw.now - hw.clock_read_at < LONGEST_BACK_OFF
					  ? TIMED_BACK_OFF
					  : LONGEST_BACK_OFF);
}

struct step {
	struct gpu_queue *queue;
	enum hw_progress progress;
};

static void call_engine(void *argument)
{
	struct step *step = argument;

	step->progress = step->queue->engine->step(step->queue);
}

static enum hw_progress step_queue(struct gpu_queue *queue)
{
	struct step step = { queue, HW_BUSY };
	void *vanished;

	hw.running = queue;
	queue->client = queue->engine->name;
	hw_guard(call_engine, &step, &vanished);
	hw.running = NULL;
	queue->has_work = step.progress != HW_IDLE;

	if (queue->destroyed)
		hw_free_queue(queue);
	else if (vanished)
		hw_vm_fault(queue, hw_address_of(queue->gpu, vanished),
			    GPU_READ, false);
	return step.progress;
}

struct round {
	bool busy;
	bool must_poll; /* Work can appear without a kick. */
	uint64_t deadline;
};

static bool may_run(const struct gpu_queue *queue)
{
	return queue->active && !queue->failed && !queue->gpu->halted &&
	       !queue->gpu->suspensions &&
	       !(hw.injections && hw_engine_dead(queue));
}

static void visit(struct gpu_queue *queue, struct round *round)
{
	uint64_t until = queue->gpu->evicted_until;

	if (!may_run(queue))
		return;
	if (until < queue->delayed_until)
		until = queue->delayed_until;
	if (until > hw.now) {
		round->deadline = hw_min(round->deadline, until);
		round->must_poll = true;
		return;
	}
	round->must_poll |= hw.options.hostile || queue->config.doorbell;
	hdp_poll(queue->gpu);

	enum hw_progress progress =
		hw.options.hooks.walk ? hw_step_in_fiber(queue, step_queue)
				      : step_queue(queue);

	round->busy |= progress == HW_BUSY;
	round->must_poll |= progress == HW_STALLED;
}

static struct round run_round(bool kicked)
{
	struct round round = { .deadline = NEVER };

	hw_lock();
	hw.now = hw_nanoseconds();
	hw.kicked = kicked;
	hdp_tick();
	hw.upcoming = hw.queues;
	while (hw.upcoming) {
		struct gpu_queue *queue = hw.upcoming;

		hw.upcoming = queue->next;
		hide_accesses(true);
		visit(queue, &round);
		hw.delivering = true;
		hw_deliver();
		hw.delivering = false;
		hide_accesses(false);
		let_waiters_in();
	}
	hw_unlock();
	return round;
}

static void *run(void *unused)
{
	uint64_t idle_since = hw_nanoseconds();
	unsigned kicks_seen = 0;

	pthread_setname_np(pthread_self(), "kfdsim-gpu");
	for (;;) {
		unsigned kicks_now = atomic_load(&kicks);
		struct round round = run_round(kicks_now != kicks_seen);
		uint64_t now = hw_nanoseconds();

		kicks_seen = kicks_now;
		if (round.busy)
			idle_since = now;
		else if (now - idle_since < SPIN_TIME)
			sched_yield();
		else if (!round.must_poll)
			sleep_unless_kicked(kicks_seen, NEVER);
		else if (round.deadline > now)
			sleep_unless_kicked(
				kicks_seen,
				hw_min(hw_back_off(now - idle_since),
				       round.deadline - now));
	}
	return unused;
}

int hw_start_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t blocked;

	if (started)
		return 0;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGSEGV);
	sigdelset(&blocked, SIGBUS);
	pthread_attr_init(&attributes);
	started = !pthread_attr_setsigmask_np(&attributes, &blocked) &&
		  !pthread_create(&thread, &attributes, run, NULL);
	pthread_attr_destroy(&attributes);
	if (!started)
		return -EAGAIN;
	/*
	 * Name it from here too, so that it is never seen under its creator's
	 * name.
	 */
	pthread_setname_np(thread, "kfdsim-gpu");
	/* ThreadSanitizer forgets a thread's id only at this call, and a child
	 * of fork() may give that id to another thread. */
	pthread_detach(thread);
	return 0;
}

void hw_forget_thread(void)
{
	started = false;
	atomic_store(&lock_waiters, 0);
	atomic_store(&sleeping, false);
}
