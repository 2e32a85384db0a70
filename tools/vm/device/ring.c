#include "ring.h"

#include "memory.h"

#include <stddef.h>

struct ring *ring_find(struct package *package, uint32_t doorbell)
{
	for (size_t i = 0; i < MAX_RINGS; i++)
		if (package->rings[i].package &&
		    package->rings[i].doorbell == doorbell)
			return &package->rings[i];
	return NULL;
}

void ring_stop(struct ring *ring)
{
	if (ring)
		ring->package = NULL;
}

void ring_start(const struct ring *ring)
{
	struct package *package = ring->package;

	ring_stop(ring_find(package, ring->doorbell));
	for (size_t i = 0; i < MAX_RINGS; i++) {
		if (!package->rings[i].package) {
			package->rings[i] = *ring;
			return;
		}
	}
	package_complain(package, "the kernel has more than %u rings",
			 MAX_RINGS);
}

static bool has_work(const struct cursor *cursor)
{
	return cursor->at < cursor->end;
}

uint32_t ring_word(const struct ring *ring, uint32_t index)
{
	const struct cursor *cursor =
		has_work(&ring->indirect) ? &ring->indirect : &ring->packets;

	return memory_load32(ring->package,
			     cursor->base +
				     4 * ((cursor->at + index) & cursor->mask));
}

uint64_t ring_pair(const struct ring *ring, uint32_t index)
{
	return join(ring_word(ring, index), ring_word(ring, index + 1));
}

void ring_call(struct ring *ring, unsigned vmid, uint64_t address,
	       uint32_t dwords)
{
	if (vmid)
		package_complain(
			ring->package,
			"command submission through a render node is not emulated");
	else if (has_work(&ring->indirect))
		package_complain(ring->package,
				 "chained indirect buffers are not emulated");
	else
		ring->indirect =
			(struct cursor){ address, UINT64_MAX, 0, dwords };
}

/* Return: whether a packet has to wait. */
static bool run(struct ring *ring)
{
	struct package *package = ring->package;
	uint32_t length = 1;

	while (length && ring->package &&
	       (has_work(&ring->indirect) || has_work(&ring->packets))) {
		struct cursor *cursor = has_work(&ring->indirect)
						? &ring->indirect
						: &ring->packets;

		length = ring->run_packet(ring);
		cursor->at += length;
	}
	if (ring->sdma)
		memory_store64(package, ring->read_report,
			       4 * ring->packets.at);
	else
		memory_store32(package, ring->read_report,
			       ring->packets.at & ring->packets.mask);
	return !length;
}

/* SDMA's doorbells count bytes, and the command processor's dwords. */
void ring_doorbell(struct ring *ring, uint64_t value)
{
	ring->packets.end = ring->sdma ? value / 4 : value;
	run(ring);
}

bool ring_retry(struct package *package)
{
	bool waiting = false;

	for (struct ring *ring = package->rings;
	     ring < package->rings + MAX_RINGS; ring++)
		if (ring->package &&
		    (has_work(&ring->indirect) || has_work(&ring->packets)))
			waiting |= run(ring);
	return waiting;
}
