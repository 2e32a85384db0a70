#include "bench/stall.h"

#include "bench/trial.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *run_timer(void *context)
{
	struct stall *stall = context;
	struct timespec end;
	bool expired;

	clock_gettime(CLOCK_MONOTONIC, &end);
	end.tv_nsec += stall->milliseconds * 1000000L;
	end.tv_sec += end.tv_nsec / 1000000000;
	end.tv_nsec %= 1000000000;
	expired = TEMP_FAILURE_RETRY(
		sem_clockwait(&stall->cancel, CLOCK_MONOTONIC, &end));
	*stall->gate = 1;
	/* Stay until stall_end(), because cpu_process_ns() cannot read the CPU
	 * time of a thread that has ended. */
	if (expired)
		TEMP_FAILURE_RETRY(sem_wait(&stall->cancel));
	return NULL;
}

void stall_begin(struct stall *stall, const struct runtime *runtime,
		 void *stream, unsigned int milliseconds)
{
	int error;

	if (!stall->gate)
		stall->gate = runtime->alloc(MEMORY_PINNED, sizeof(uint32_t));
	*stall->gate = 0;
	stall->milliseconds = milliseconds;
	runtime->hold(stream, (const void *)stall->gate);
	sem_init(&stall->cancel, 0, 0);
	error = pthread_create(&stall->timer, NULL, run_timer, stall);
	if (error)
		trial_fail("cannot start a thread: %s", strerror(error));
}

bool stall_end(struct stall *stall)
{
	bool expired = *stall->gate;

	sem_post(&stall->cancel);
	pthread_join(stall->timer, NULL);
	sem_destroy(&stall->cancel);
	return expired;
}
