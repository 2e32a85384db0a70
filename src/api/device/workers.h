/*
 * The library's threads: one pool for the process, which starts empty and
 * shrinks when it is idle.
 *
 * A fixed number of jobs of each kind run at once, in the order of their
 * arrival. When users' functions have stopped finishing, those that are running
 * are taken to be blocked, and keep their threads without counting any more.
 */
#ifndef KFDRT_API_DEVICE_WORKERS_H
#define KFDRT_API_DEVICE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

enum kfdrt_job_kind {
	JOB_SCHEDULER,
	JOB_LIBRARY, /* it finishes by itself */
	JOB_USER,
	JOB_KINDS,
};

struct kfdrt_job {
	/* Return: whether to queue it again, as the kind that it has by then.
	 * Otherwise the pool does not touch it any more. */
	bool (*run)(struct kfdrt_job *job);
	enum kfdrt_job_kind kind;
	STAILQ_ENTRY(kfdrt_job) link;
};

/* Start a joinable thread that gets none of the program's signals, and count
 * it. Return: 0, or the error of pthread_create(). */
int kfdrt_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* If no thread can start, the job stays queued for kfdrt_workers_ensure(). */
void kfdrt_workers_queue(struct kfdrt_job *job);

/* Start a thread if queued jobs lack one, or if there is none and jobs are
 * @coming. It fails only if there is then no thread at all. */
int kfdrt_workers_ensure(bool coming);

#define KFDRT_MAX_HELPERS 7

/*
 * Run @part on this thread, and on up to @helpers of the pool's beside it.
 * Those may come late or never, so each run takes work until none is left. It
 * returns when every run has ended, and waits for no thread that has not begun.
 */
void kfdrt_workers_share(void (*part)(void *argument), void *argument,
			 unsigned int helpers);

/* Have the last thread call @idle, as it leaves for lack of work. */
void kfdrt_workers_open(void (*idle)(void));

/* Drop the queued jobs, and wait for those that are running. */
void kfdrt_workers_close(void);

#endif
