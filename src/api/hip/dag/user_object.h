/*
 * A user object is a program's destructor, which runs when the last reference
 * to it is dropped.
 */
#ifndef KFDRT_HIP_USER_OBJECT_H
#define KFDRT_HIP_USER_OBJECT_H

#include <kfdrt/hip.h>

/* The references that one graph holds. An object may be there many times. */
struct hip_holdings {
	struct hip_holding {
		hipUserObject_t object;
		uint64_t count;
	} *at;
	size_t count, capacity;
};

/* What hipGraphRetainUserObject() and hipGraphReleaseUserObject() do. */
hipError_t hip_holdings_retain(struct hip_holdings *holdings,
			       hipUserObject_t object, unsigned int count,
			       unsigned int flags);
hipError_t hip_holdings_release(struct hip_holdings *holdings,
				hipUserObject_t object, unsigned int count);

/* Give @to a reference to each object of @from. */
hipError_t hip_holdings_copy(struct hip_holdings *to,
			     const struct hip_holdings *from);

/* Hand all of @from's references to @to. */
hipError_t hip_holdings_move(struct hip_holdings *to,
			     struct hip_holdings *from);

/* Drop all of the references. This may run destructors, so hold no lock. */
void hip_holdings_free(struct hip_holdings *holdings);

void hip_user_objects_forget(void);

#endif
