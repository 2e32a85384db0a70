/*
 * What all handles share: how they are checked, and how the last close frees
 * them safely.
 *
 * The "last close" is the kfdrt_close() that leaves no GPU open. It frees
 * everything that the library holds.
 */
#ifndef KFDRT_API_DEVICE_HANDLE_H
#define KFDRT_API_DEVICE_HANDLE_H

#include "api/kfdrt.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/util.h"

#include <stdatomic.h>
#include <sys/queue.h>

/*
 * Every handle's first field is the generation in which it was made. The child
 * of a fork starts a new generation, and so can recognise its parent's handles.
 *
 * GENERATION_SHUT is set from the start of the last close until a handle is
 * next made. While it is set, no handle is dereferenced.
 */
extern __attribute__((visibility("hidden"))) _Atomic uint32_t kfdrt_generation;

#define GENERATION_SHUT 0x80000000

static inline bool kfdrt_is_shut(void)
{
	return unlikely(kfdrt_generation & GENERATION_SHUT);
}

#define kfdrt_fail_shut() kfdrt_fail(-ESHUTDOWN, "the last GPU has been closed")

/* Whether @handle may be used. If not, a destroy call has nothing to do. */
static inline bool kfdrt_is_live(const void *handle)
{
	uint32_t generation = kfdrt_generation;

	return likely(handle && !(generation & GENERATION_SHUT) &&
		      *(const uint32_t *)handle == generation);
}

void kfdrt_bad_handle(const void *handle, const char *kind)
	__attribute__((cold));

static inline int kfdrt_check_handle(const void *handle, const char *kind)
{
	if (kfdrt_is_live(handle))
		return 0;
	kfdrt_bad_handle(handle, kind);
	return !handle ? -EINVAL : kfdrt_is_shut() ? -ESHUTDOWN : -EBADF;
}

#define kfdrt_fail_null(name) kfdrt_fail(-EINVAL, "%s is NULL", name)

static inline int kfdrt_check_flags(uint32_t flags, uint32_t known)
{
	if (likely(!(flags & ~known)))
		return 0;
	return kfdrt_fail(-EINVAL, "flags 0x%x are not valid here",
			  flags & ~known);
}

_Atomic uint32_t *kfdrt_call_enter(void);

static inline void kfdrt_call_leave(_Atomic uint32_t *const *count)
{
	atomic_fetch_sub_explicit(*count, 1, memory_order_release);
}

/*
 * Make the last close wait until the end of the block. Check a handle, or
 * kfdrt_is_shut(), after this: if that passes, nothing will be freed meanwhile.
 */
#define KFDRT_KEEP_OPEN                                              \
	_Atomic uint32_t *const calls_                               \
		__attribute__((cleanup(kfdrt_call_leave), unused)) = \
			kfdrt_call_enter()

/* Start the last close: turn new calls away, have @alert wake those that sleep,
 * and wait for all that are under way. */
void kfdrt_handles_shut(void (*alert)(void));

/* End the last close, once everything has been freed. */
void kfdrt_handles_closed(void);

/* Call this before making a handle that derives from no other handle. It fails
 * during a close. */
int kfdrt_handles_open(void);

/* An object that the last close has to free. Make this the first member of its
 * struct. */
struct kfdrt_object {
	uint32_t generation;
	LIST_ENTRY(kfdrt_object) link;
	/* Free the object without waiting. At the last close no work is running
	 * any more. */
	void (*release)(struct kfdrt_object *object);
};

void kfdrt_object_add(struct kfdrt_object *object,
		      void (*release)(struct kfdrt_object *object));

/* Take the object off the list, and call its @release. */
void kfdrt_object_destroy(struct kfdrt_object *object);
void kfdrt_objects_close(void);

#endif
