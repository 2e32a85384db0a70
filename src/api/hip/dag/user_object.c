/*
 * As in HIP, a release of more references than an object has is ignored, and so
 * is any call on an object that has gone.
 */
#include "hip/dag/user_object.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/dag/list.h"

#include <limits.h>
#include <stdlib.h>

struct user_object {
	uint64_t references;
	hipHostFn_t destroy;
	void *context;
};

static struct hip_table objects =
	HIP_TABLE("user object", HIP_HANDLE_INDEX_BITS);

/* It guards every count of references. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static hipError_t check(const void *object, unsigned int count)
{
	if (!object)
		return hip_fail_null(object);
	if (!count || count > INT_MAX)
		return hip_invalid("%u references are not 1 to %d", count,
				   INT_MAX);
	return hipSuccess;
}

static hipError_t free_object(void *object)
{
	free(object);
	return hipSuccess;
}

static void release(hipUserObject_t handle, uint64_t count)
{
	pthread_mutex_lock(&lock);

	struct user_object *object = hip_handle_find(&objects, handle);
	struct user_object last = { 0 };

	if (object && object->references > count) {
		object->references -= count;
	} else if (object && object->references == count) {
		last = *object;
		(void)hip_handle_destroy(&objects, handle, free_object,
					 hipErrorInvalidValue);
	}
	pthread_mutex_unlock(&lock);
	if (last.destroy)
		last.destroy(last.context);
}

hipError_t hipUserObjectCreate(hipUserObject_t *handle, void *context,
			       hipHostFn_t destroy, unsigned int count,
			       unsigned int flags)
{
	hipError_t error = check(handle, count);

	if (error)
		return error;
	if (!destroy)
		return hip_fail_null(destroy);
	if (flags != hipUserObjectNoDestructorSync)
		return hip_invalid(
			"flags are %#x, not hipUserObjectNoDestructorSync",
			flags);

	struct user_object *object = malloc(sizeof(*object));

	if (!object)
		return hip_fail_memory();
	*object = (struct user_object){ count, destroy, context };
	*handle = hip_handle_add(&objects, object, HIP_NO_OWNER);
	if (*handle)
		return hipSuccess;
	free(object);
	return hipErrorOutOfMemory;
}

hipError_t hipUserObjectRetain(hipUserObject_t handle, unsigned int count)
{
	hipError_t error = check(handle, count);

	if (error)
		return error;
	pthread_mutex_lock(&lock);

	struct user_object *object = hip_handle_find(&objects, handle);

	if (object)
		object->references += count;
	pthread_mutex_unlock(&lock);
	return hipSuccess;
}

hipError_t hipUserObjectRelease(hipUserObject_t handle, unsigned int count)
{
	hipError_t error = check(handle, count);

	if (!error)
		release(handle, count);
	return error;
}

hipError_t hip_holdings_retain(struct hip_holdings *holdings,
			       hipUserObject_t object, unsigned int count,
			       unsigned int flags)
{
	hipError_t error = check(object, count);

	if (!error && flags & ~hipGraphUserObjectMove)
		error = hip_invalid("flags %#x are unknown", flags);
	if (!error)
		error = hip_grow(&holdings->at, &holdings->capacity,
				 holdings->count + 1, sizeof(*holdings->at));
	if (error)
		return error;
	holdings->at[holdings->count++] = (struct hip_holding){ object, count };
	return flags ? hipSuccess : hipUserObjectRetain(object, count);
}

hipError_t hip_holdings_release(struct hip_holdings *holdings,
				hipUserObject_t object, unsigned int count)
{
	hipError_t error = check(object, count);
	uint64_t held = 0;
	size_t kept = 0;

	if (error)
		return error;
	for (size_t i = 0; i < holdings->count; i++) {
		if (holdings->at[i].object == object)
			held += holdings->at[i].count;
		else
			holdings->at[kept++] = holdings->at[i];
	}

	uint64_t dropped = count <= held ? count : 0;

	if (held > dropped)
		holdings->at[kept++] =
			(struct hip_holding){ object, held - dropped };
	holdings->count = kept;
	release(object, dropped);
	return hipSuccess;
}

hipError_t hip_holdings_copy(struct hip_holdings *to,
			     const struct hip_holdings *from)
{
	hipError_t error = hipSuccess;

	for (size_t i = 0; i < from->count && !error; i++)
		error = hip_holdings_retain(to, from->at[i].object, 1, 0);
	return error;
}

hipError_t hip_holdings_move(struct hip_holdings *to, struct hip_holdings *from)
{
	hipError_t error = hip_grow(&to->at, &to->capacity,
				    to->count + from->count, sizeof(*to->at));

	while (from->count && !error)
		to->at[to->count++] = from->at[--from->count];
	return error;
}

void hip_holdings_free(struct hip_holdings *holdings)
{
	for (size_t i = 0; i < holdings->count; i++)
		release(holdings->at[i].object, holdings->at[i].count);
	free(holdings->at);
}

void hip_user_objects_forget(void)
{
	pthread_mutex_init(&lock, NULL);
}
