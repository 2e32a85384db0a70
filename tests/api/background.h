/* Calls on other threads, and ways to catch them in the middle. */
#ifndef KFDRT_TESTS_API_BACKGROUND_H
#define KFDRT_TESTS_API_BACKGROUND_H

#include "api/rig.h"

#include <pthread.h>
#include <stdatomic.h>

struct background {
	pthread_t thread;
	int (*call)(void *argument);
	void *argument;
	int result;
	_Atomic pid_t id;
	_Atomic bool returned;
};

void background_start(struct background *background, int (*call)(void *),
		      void *argument);

/* Wait until the call sleeps, which gives true, or until it returns. */
bool background_blocks(struct background *background);

/* Wait until each of the process's other threads has been seen asleep. */
void background_settle(void);

/* Return: the call's result, or -ECANCELED if the thread was cancelled in
 * it. */
int background_finish(struct background *background);

/* Free or unregister @memory, as its kind requires. */
int release_memory(void *memory);

/*
 * Copy an array of several pages to where a thread that reads the last page
 * stops, until tripwire_release(). That holds a call in the middle of its
 * entries for as long as a test likes. A test can set one tripwire.
 */
void *tripwire_set(const void *array, size_t size);
void tripwire_await(void);
void tripwire_release(void);

#endif
