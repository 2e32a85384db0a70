/* The kernel's own rings, which run on the thread that serves QEMU. */
#ifndef KFDRT_VM_RING_H
#define KFDRT_VM_RING_H

#include "package.h"

/** Start a copy of @ring, in place of any that has its doorbell. */
void ring_start(const struct ring *ring);

/** Return: the ring that has @doorbell, or NULL. */
struct ring *ring_find(struct package *package, uint32_t doorbell);

/** Stop @ring, which may be NULL. */
void ring_stop(struct ring *ring);

/** Run @ring up to the doorbell's @value, or until a packet has to wait. */
void ring_doorbell(struct ring *ring, uint64_t value);

/** Try the packets that wait again. Return: whether any still does. */
bool ring_retry(struct package *package);

/* The rest are for the packet that is being run. */
uint32_t ring_word(const struct ring *ring, uint32_t index);
uint64_t ring_pair(const struct ring *ring, uint32_t index);

/** Run an indirect buffer of @vmid next. */
void ring_call(struct ring *ring, unsigned vmid, uint64_t address,
	       uint32_t dwords);

#endif
