/* The interrupt handler block, IH: amdgpu_ih.c and vega20_ih.c in Linux. */
#ifndef KFDRT_VM_INTERRUPTS_H
#define KFDRT_VM_INTERRUPTS_H

#include "package.h"

enum ih_client {
	IH_CLIENT_SDMA3 = 0x04,
	IH_CLIENT_SDMA2 = 0x01,
	IH_CLIENT_SDMA0 = 0x08,
	IH_CLIENT_SDMA1 = 0x09,
	IH_CLIENT_SE0SH = 0x0a,
	IH_CLIENT_VMC = 0x12,
	IH_CLIENT_GRBM_CP = 0x14,
	IH_CLIENT_UTCL2 = 0x1b,
};

enum ih_source {
	IH_SOURCE_VM_FAULT = 0,
	IH_SOURCE_END_OF_PIPE = 181,
	IH_SOURCE_BAD_OPCODE = 183,
	IH_SOURCE_SDMA_TRAP = 224,
	IH_SOURCE_SQ_MESSAGE = 239,
};

/* An interrupt vector. */
struct interrupt {
	enum ih_client client;
	enum ih_source source;
	uint8_t ring, vmid, node;
	uint16_t pasid;
	uint32_t data[3];
};

/* Each I/O die is a node, and its two XCCs are the next two. */
static inline uint8_t ih_node_of_die(unsigned die)
{
	return 4 * die;
}

static inline uint8_t ih_node_of_xcc(unsigned xcc)
{
	return ih_node_of_die(xcc / 2) + 1 + xcc % 2;
}

/**
 * Any thread may post. A full ring loses its oldest entries, and sets its
 * overflow bit.
 */
void ih_post(struct package *package, struct interrupt vector);

/**
 * Post a retry fault, unless the driver has yet to answer one for the same
 * page.
 */
void ih_post_retry(struct package *package, struct interrupt vector,
		   uint64_t address);

/** Write one of the IH_RB registers. */
void ih_write(struct package *package, uint32_t number, uint32_t value);

/** Return: whether @doorbell is one of this block's. */
bool ih_doorbell(struct package *package, uint32_t doorbell, uint32_t value);

/** Take over the eventfd @msi, or -1, and close the one before. */
void ih_set_msi(struct package *package, int msi);

void ih_reset(struct package *package);

#endif
