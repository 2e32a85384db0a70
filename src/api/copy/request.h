/* A batch as the user gave it. */
#ifndef KFDRT_API_COPY_REQUEST_H
#define KFDRT_API_COPY_REQUEST_H

#include "api/copy/move.h"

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

	bool prepared; /* It is being recorded as a prepared batch. */

	size_t bad; /* the entry at fault, once it has been refused */
};

static inline struct kfdrt_request
kfdrt_request_of_copies(const struct kfdrt_copy *copies, size_t count,
			uint32_t flags)
{
	return (struct kfdrt_request){ .form = REQUEST_COPIES,
				       .flags = flags,
				       .count = count,
				       .copies = copies,
				       .bad = KFDRT_NO_ENTRY };
}

static inline struct kfdrt_request
kfdrt_request_of_boxes(const struct kfdrt_box *boxes, size_t count,
		       uint32_t flags)
{
	return (struct kfdrt_request){ .form = REQUEST_BOXES,
				       .flags = flags,
				       .count = count,
				       .boxes = boxes,
				       .bad = KFDRT_NO_ENTRY };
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

/* Check the call's flags and the list itself, but not its entries. */
int kfdrt_request_check(const struct kfdrt_request *request);

/* Check a struct kfdrt_request and record it. Every copy comes through here,
 * except those that are written straight to a ring. */
kfdrt_recorder kfdrt_record_copies;

/* Check and record a struct kfdrt_work of the kind KFDRT_WORK_FILL. */
kfdrt_recorder kfdrt_record_fill;

#endif
