/*
 * The library's threads: one pool for the process, which starts empty and
 * shrinks when it is idle.
 *
 * A fixed number of jobs of each kind run at once, in the order of their
 * arrival. If no user's function has started for a while, those that are
 * running are assumed to be blocked. They keep their threads, but no longer
 * count against that number.
 */
#ifndef KFDRT_API_DEVICE_WORKERS_H
#define KFDRT_API_DEVICE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

enum kfdrt_job_kind {
	JOB_SCHEDULER,
	JOB_LIBRARY, /* the library's work, which finishes by itself */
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

/* Start a thread if queued jobs lack one, or if the pool is empty and jobs are
 * @coming. This fails only if no thread will be there to run them. */
int kfdrt_workers_ensure(bool coming);

#define KFDRT_MAX_HELPERS 7

/*
 * Run @part on this thread, and on up to @helpers of the pool's threads at the
 * same time. A helper may start late or never, so @part has to take work until
 * none is left. This returns when every call of @part has ended, and does not
 * wait for helpers that have not started.
 */
void kfdrt_workers_share(void (*part)(void *argument), void *argument,
			 unsigned int helpers);

/* Prepare the pool. When its last free thread exits for lack of work, that
 * thread calls @idle. */
void kfdrt_workers_open(void (*idle)(void));

/* Drop the queued jobs, and wait for those that are running. */
void kfdrt_workers_close(void);

#endif
