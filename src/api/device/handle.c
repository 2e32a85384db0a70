#include "api/device/handle.h"

#include "base/clock.h"
#include "base/fork.h"

#define SHARD_BITS 5
#define GENERATION_CLOSING 0x40000000
#define GENERATION_MASK (GENERATION_CLOSING - 1)

_Atomic uint32_t kfdrt_generation;

static struct {
	/* The calls under way. Threads seldom count in the same cache line. */
	struct {
		_Alignas(CPU_CACHE_LINE) _Atomic uint32_t count;
	} calls[1 << SHARD_BITS];
	pthread_mutex_t lock;
	LIST_HEAD(, kfdrt_object) objects;
} state KFDRT_PER_PROCESS;

void kfdrt_bad_handle(const void *handle, const char *kind)
{
	if (!handle)
		kfdrt_set_error("the %s is NULL", kind);
	else if (kfdrt_is_shut())
		(void)kfdrt_fail_shut();
	else if (*(const uint32_t *)handle > kfdrt_generation)
		kfdrt_set_error("%p is not a valid %s", handle, kind);
	else
		kfdrt_set_error(
			"this %s belongs to the parent process; after fork(), open the GPU again",
			kind);
}

_Atomic uint32_t *kfdrt_call_enter(void)
{
	_Atomic uint32_t *count =
		&state.calls[kfdrt_hash(pthread_self()) >> (64 - SHARD_BITS)]
			 .count;

	++*count;
	return count;
}

void kfdrt_handles_shut(void (*alert)(void))
{
	kfdrt_generation |= GENERATION_SHUT | GENERATION_CLOSING;
	alert();
	for (size_t i = 0; i < ARRAY_SIZE(state.calls); i++)
		while (state.calls[i].count)
			kfdrt_nap(100 * MICROSECOND);
}

void kfdrt_handles_closed(void)
{
	kfdrt_generation &= ~GENERATION_CLOSING;
}

/* Start a new generation in a forked child. The parent's objects stay in
 * memory, so that their handles can be recognised. */
static void start_generation(void)
{
	kfdrt_generation = (kfdrt_generation + 1) & GENERATION_MASK;
}

int kfdrt_handles_open(void)
{
	static _Atomic bool watching;
	uint32_t shut = (kfdrt_generation & GENERATION_MASK) | GENERATION_SHUT;
	int error = kfdrt_watch_forks();

	if (error)
		return error;
	/* If two threads both install the handler, a child only skips a
	 * number. */
	if (!watching && pthread_atfork(NULL, NULL, start_generation))
		return kfdrt_fail_memory();
	watching = true;
	kfdrt_locks_allow_bias();
	atomic_compare_exchange_strong(&kfdrt_generation, &shut,
				       shut & GENERATION_MASK);
	return kfdrt_is_shut() ? kfdrt_fail_shut() : 0;
}

void kfdrt_object_add(struct kfdrt_object *object,
		      void (*release)(struct kfdrt_object *object))
{
	object->generation = kfdrt_generation & GENERATION_MASK;
	object->release = release;
	kfdrt_lock(&state.lock, LOCK_OBJECTS);
	LIST_INSERT_HEAD(&state.objects, object, link);
	kfdrt_unlock(&state.lock);
}

void kfdrt_object_destroy(struct kfdrt_object *object)
{
	kfdrt_lock(&state.lock, LOCK_OBJECTS);
	LIST_REMOVE(object, link);
	kfdrt_unlock(&state.lock);
	object->release(object);
}

void kfdrt_objects_close(void)
{
	while (!LIST_EMPTY(&state.objects))
		kfdrt_object_destroy(LIST_FIRST(&state.objects));
}
