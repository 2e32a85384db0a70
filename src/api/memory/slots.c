#include "api/memory/slots.h"

#include "api/memory/region.h"
#include "base/error.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_SLOTS ((uint32_t)1 << 24)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The stack has room for every slot ever made, so giving one cannot fail. */
static struct {
	uint32_t *spare;
	uint32_t spare_count, made, capacity;
} state;

static int take_locked(uint32_t *slot)
{
	if (state.spare_count) {
		*slot = state.spare[--state.spare_count];
		return 0;
	}
	if (state.made == MAX_SLOTS)
		return kfdrt_fail(
			-E2BIG,
			"there are already %u allocations, registrations and prepared batches, which is the limit",
			MAX_SLOTS);
	if (state.made == state.capacity) {
		uint32_t capacity = max_u64(2 * state.capacity, 64);
		uint32_t *spare =
			realloc(state.spare, capacity * sizeof(*spare));

		if (!spare)
			return kfdrt_fail_memory();
		state.spare = spare;
		state.capacity = capacity;
	}
	*slot = state.made++;
	return 0;
}

int kfdrt_slot_take(uint32_t *slot)
{
	pthread_mutex_lock(&lock);
	int error = take_locked(slot);

	pthread_mutex_unlock(&lock);
	return error;
}

void kfdrt_slot_give(uint32_t slot)
{
	pthread_mutex_lock(&lock);
	state.spare[state.spare_count++] = slot;
	pthread_mutex_unlock(&lock);
}

uint32_t kfdrt_slot_count(void)
{
	pthread_mutex_lock(&lock);
	uint32_t count = state.made;

	pthread_mutex_unlock(&lock);
	return count;
}

void kfdrt_slots_close(void)
{
	pthread_mutex_lock(&lock);
	if (state.spare_count == state.made) {
		free(state.spare);
		memset(&state, 0, sizeof(state));
	}
	pthread_mutex_unlock(&lock);
}

void kfdrt_slots_after_fork(void)
{
	pthread_mutex_init(&lock, NULL);
	memset(&state, 0, sizeof(state));
}
