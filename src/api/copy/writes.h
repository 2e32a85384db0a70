/*
 * What pending copies will write of pageable memory. A source may be read ahead
 * of its stream only if none of them writes it.
 *
 * kfdrt_pageable_writes tells whether there is any such copy. Here the first
 * few are listed by range, so that unrelated ones need not hold up a call.
 */
#ifndef KFDRT_API_COPY_WRITES_H
#define KFDRT_API_COPY_WRITES_H

#include "api/copy/move.h"

#define LISTED_WRITES 64

struct kfdrt_writes {
	struct kfdrt_write {
		uint64_t start, end;
	} listed[LISTED_WRITES];
	unsigned int count;
	bool unlisted; /* other pageable memory may be written too */
};

enum kfdrt_written {
	WRITTEN_NOWHERE,
	WRITTEN_WHOLLY,
	WRITTEN_MAYBE,
};

/* Note that @moves write pageable memory after their call has returned. */
int kfdrt_writes_add(struct kfdrt_cmdbuf *cmdbuf,
		     const struct kfdrt_move *moves, size_t count);

/* Find what is pending now. */
void kfdrt_writes_read(struct kfdrt_writes *writes);

/* How much of the source of @move is among @writes. */
enum kfdrt_written kfdrt_writes_meet(const struct kfdrt_writes *writes,
				     const struct kfdrt_move *move);

#endif
