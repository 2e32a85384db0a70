/*
 * The ring in host memory through which the resident kernel gets its requests.
 * The shader and the host both include this file. One thread at a time may use
 * the host's functions on a ring, which starts as zeros.
 *
 * No request is lost when the kernel leaves, and no atomic crosses PCIe. The
 * kernel counts a departure and then looks at the ring; the host posts a
 * request and then looks at the departures. So at least one of them sees the
 * other: the kernel serves the request, or the host launches a successor, which
 * starts once the kernel has ended and goes on from the count of those served.
 */
#ifndef KFDRT_KERNELS_RESIDENT_H
#define KFDRT_KERNELS_RESIDENT_H

#include <stdbool.h>

#include "kernels/abi.h"

/* Requests are served in turn, so this bounds how long one delays another. */
#define KFDRT_RESIDENT_SLOTS 32

/* A kernel that is never idle leaves after this many times the idle time, so
 * that a grid which needs every wave slot gets its turn. */
#define KFDRT_RESIDENT_LIFE 16

enum kfdrt_resident_kind {
	KFDRT_RESIDENT_COPY, /* the operand is the source */
	KFDRT_RESIDENT_FILL, /* it is the first 8 bytes */
	KFDRT_RESIDENT_WRITE, /* it is the value to store in an aligned word */
	KFDRT_RESIDENT_ADD, /* or to add to it */
};

/*
 * The fields of a slot, of 32 bits each. Each shares a 64-bit word with the
 * request's number, so one read both fetches a request and shows if it is
 * whole.
 */
enum kfdrt_resident_field {
	KFDRT_RESIDENT_DST,
	KFDRT_RESIDENT_OPERAND = KFDRT_RESIDENT_DST + 2,
	KFDRT_RESIDENT_SIGNAL = KFDRT_RESIDENT_OPERAND + 2,
	KFDRT_RESIDENT_SIGNAL_VALUE = KFDRT_RESIDENT_SIGNAL + 2,
	KFDRT_RESIDENT_SIZE_AND_KIND,
	KFDRT_RESIDENT_FIELDS
};

#define KFDRT_RESIDENT_KIND_BITS 2

/* Requests are numbered from 0. Each group of counts has a cache line. */
struct kfdrt_resident_ring {
	/* A word's upper half is its request's number plus 1. */
	uint64_t slots[KFDRT_RESIDENT_SLOTS][KFDRT_RESIDENT_FIELDS];
	/* The kernel writes these. */
	uint64_t served, unused0[7];
	uint64_t departures, unused1[7];
	/* Only the host uses these. */
	uint64_t posted, served_seen, launches;
};

/* The grid is one wave. */
struct kfdrt_resident_args {
	uint64_t ring;
	uint64_t idle_ticks; /* of the GPU's constant clock */
};

struct kfdrt_resident_request {
	uint64_t dst, operand;
	uint32_t size; /* from 1, and below 2^30 */
	enum kfdrt_resident_kind kind;
};

struct kfdrt_blit;

/** Return: whether a request can do what @blit does, which is then @request. */
bool kfdrt_resident_convert(const struct kfdrt_blit *blit, uint32_t max_bytes,
			    struct kfdrt_resident_request *request);

bool kfdrt_resident_has_room(struct kfdrt_resident_ring *ring);

/**
 * Post @request to a ring that has room. Once its bytes are visible to the
 * whole system, the kernel stores @value in the 64-bit word at @signal.
 *
 * Return: whether the caller has to launch a kernel, behind any earlier one.
 */
bool kfdrt_resident_post(struct kfdrt_resident_ring *ring,
			 const struct kfdrt_resident_request *request,
			 uint64_t signal, uint32_t value);

#endif
