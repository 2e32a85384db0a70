/* A prepared batch: a list of commands, and the memory that they read. */
#ifndef KFDRT_API_PLAN_PREPARED_H
#define KFDRT_API_PLAN_PREPARED_H

#include "api/stream/call.h"

struct kfdrt_batch {
	struct kfdrt_object object;
	struct kfdrt_batch *next; /* in kfdrt_runtime.batches */
	uint32_t slot; /* by which streams note their replays */
	_Atomic bool stale;
	bool folds; /* one entry in a backlog can stand for all of its commands
		     */
	struct kfdrt_store store; /* its touches are the regions that it uses */
	struct kfdrt_call call;

	/* Replays that stage share buffers, so they take turns. */
	pthread_mutex_t turn_lock;
	struct kfdrt_point last_turn;
};

#endif
