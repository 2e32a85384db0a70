/*
 * The PM4 packets and queue descriptors that the kernel writes: soc15d.h,
 * kfd_pm4_headers_ai.h and v9_structs.h in Linux.
 */
#ifndef KFDRT_VM_PACKETS_H
#define KFDRT_VM_PACKETS_H

#include "registers.h"

#include <stdint.h>

enum pm4_opcode {
	PM4_NOP = 0x10,
	PM4_WRITE_DATA = 0x37,
	PM4_WAIT_REG_MEM = 0x3c,
	PM4_INDIRECT_BUFFER = 0x3f,
	PM4_COPY_DATA = 0x40,
	PM4_RELEASE_MEM = 0x49,
	PM4_ACQUIRE_MEM = 0x58,
	PM4_SET_UCONFIG_REG = 0x79,
	PM4_INVALIDATE_TLBS = 0x98,
	PM4_SET_RESOURCES = 0xa0,
	PM4_MAP_PROCESS = 0xa1,
	PM4_MAP_QUEUES = 0xa2,
	PM4_UNMAP_QUEUES = 0xa3,
	PM4_QUERY_STATUS = 0xa4,
	PM4_RUN_LIST = 0xa5,
	PM4_RUN_CLEANER_SHADER = 0xd2,
};

#define PM4_OPCODE(header) FIELD(header, 8, 8)

/* In dwords. Padding is a header whose count is all ones, or of type 2. */
static inline uint32_t pm4_length(uint32_t header)
{
	uint32_t count = FIELD(header, 16, 14);

	return FIELD(header, 30, 2) != 3 || count == 0x3fff ? 1 : count + 2;
}

/* Dwords of a memory queue descriptor, by their offsets in bytes. */
enum compute_mqd {
	CP_MQD_CONNECT_START_TIME = 4 * 88,
	CP_HQD_PQ_BASE = 4 * 136,
	CP_HQD_PQ_RPTR_REPORT_ADDR = 4 * 139,
	CP_HQD_PQ_CONTROL = 4 * 145,
	CP_HQD_AQL_CONTROL = 4 * 181,
	CP_HQD_PQ_WPTR = 4 * 182,
};

enum sdma_mqd {
	SDMA_RLC_RB_CNTL = 4 * 0,
	SDMA_RLC_RB_BASE = 4 * 1,
	SDMA_RLC_RB_RPTR = 4 * 3,
	SDMA_RLC_RB_RPTR_ADDR_HI = 4 * 8,
	SDMA_RLC_RB_RPTR_ADDR_LO = 4 * 9,
	SDMA_RLC_CONTEXT_STATUS = 4 * 17,
	SDMA_ENGINE_ID = 4 * 126,
};

#define PQ_CONTROL_BYTES(control) (8ull << FIELD(control, 0, 6))
#define RB_CNTL_BYTES(control) (4ull << FIELD(control, 1, 5))

#endif
