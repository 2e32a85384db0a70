/* A batch as the user gave it, and the general way of turning it into commands.
 */
#ifndef KFDRT_API_PLAN_REQUEST_H
#define KFDRT_API_PLAN_REQUEST_H

#include "api/plan/move.h"

enum kfdrt_request_form {
	REQUEST_COPIES,
	REQUEST_ARRAYS,
	REQUEST_BOXES,
};

struct kfdrt_request {
	enum kfdrt_request_form form;
	uint32_t flags;
	size_t count;
	union {
		const struct kfdrt_copy *copies;
		const struct kfdrt_box *boxes;
		void *const *dsts;
	};
	const void *const *srcs;
	const size_t *sizes;

	/* What building it finds. */
	size_t bad;
	uint64_t room_needed; /* to start again once there is this much */
	bool must_wait; /* before returning, so that its sources have been read
			 */
};

static inline struct kfdrt_request
kfdrt_request_of_copies(const struct kfdrt_copy *copies, size_t count,
			uint32_t flags)
{
	return (struct kfdrt_request){ .form = REQUEST_COPIES,
				       .flags = flags,
				       .count = count,
				       .copies = copies };
}

static inline struct kfdrt_request
kfdrt_request_of_boxes(const struct kfdrt_box *boxes, size_t count,
		       uint32_t flags)
{
	return (struct kfdrt_request){ .form = REQUEST_BOXES,
				       .flags = flags,
				       .count = count,
				       .boxes = boxes };
}

static ALWAYS_INLINE struct kfdrt_copy
kfdrt_request_copy(const struct kfdrt_request *request,
		   enum kfdrt_request_form form, size_t index)
{
	if (form == REQUEST_COPIES)
		return request->copies[index];
	return (struct kfdrt_copy){ request->dsts[index], request->srcs[index],
				    request->sizes[index], 0, 0 };
}

/* The call's flags and the list itself, but not its entries. */
int kfdrt_request_check(const struct kfdrt_request *request);

struct kfdrt_pins;

/* Any batch. If its call is not submitted, release *@pins. */
int kfdrt_build_batch(struct kfdrt_call *call, struct kfdrt_request *request,
		      struct kfdrt_pins **pins);

#endif
