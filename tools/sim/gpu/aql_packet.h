/*
 * Layouts that the AQL firmware reads: hsa.h, hsa_ext_amd.h, amd_hsa_queue.h
 * and amd_hsa_signal.h in ROCr.
 */
#ifndef KFDSIM_GPU_AQL_PACKET_H
#define KFDSIM_GPU_AQL_PACKET_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

enum aql_type {
	AQL_VENDOR = 0,
	AQL_INVALID = 1,
	AQL_DISPATCH = 2,
	AQL_BARRIER_AND = 3,
	AQL_BARRIER_OR = 5,
};

enum aql_vendor_format {
	AQL_VENDOR_PM4 = 1,
	AQL_VENDOR_BARRIER_VALUE = 2,
};

enum aql_condition {
	AQL_EQUAL,
	AQL_NOT_EQUAL,
	AQL_LESS,
	AQL_AT_LEAST,
};

#define AQL_TYPE(header) ((header) & 0xffu)
#define AQL_BARRIER_BIT 0x100u
#define AQL_ACQUIRE(header) ((header) >> 9 & 3u)
#define AQL_RELEASE(header) ((header) >> 11 & 3u)
#define AQL_HEADER_RESERVED 0xe000u

struct aql_dispatch_packet {
	uint16_t header, dimensions;
	uint16_t group_size[3], reserved;
	uint32_t grid[3];
	uint32_t private_bytes, lds_bytes;
	uint64_t descriptor, kernargs;
};
static_assert(offsetof(struct aql_dispatch_packet, descriptor) == 32, "hsa.h");

union aql_packet {
	uint32_t words[16];
	struct {
		uint16_t header, format;
		uint32_t body[13];
		uint64_t completion;
	};
	struct aql_dispatch_packet dispatch;
	struct {
		uint32_t header, reserved;
		uint64_t signals[5];
	} barrier;
	struct {
		uint32_t header, reserved;
		uint64_t signal;
		int64_t value, mask;
		uint32_t condition;
	} barrier_value;
	struct {
		uint32_t header, jump[4], words_left;
	} pm4;
};
static_assert(sizeof(union aql_packet) == 64, "a slot");
static_assert(offsetof(union aql_packet, completion) == 56, "hsa.h");

/* Offsets in amd_queue_t. */
enum {
	AMD_QUEUE_TYPE = 0,
	AMD_QUEUE_READ_ID = 128,
	AMD_QUEUE_READ_ID_OFFSET = 136,
	AMD_QUEUE_TMPRING_SIZE = 140,
	AMD_QUEUE_SCRATCH_DESCRIPTOR = 144,
	AMD_QUEUE_PROPERTIES = 180,
	AMD_QUEUE_INACTIVE_SIGNAL = 192,
};

#define AMD_QUEUE_TYPE_SINGLE 1u
#define AMD_QUEUE_PROFILING 0x08u
#define AMD_QUEUE_SCRATCH_ONCE 0x10u
#define AMD_QUEUE_ALIGNMENT 64u

/* Offsets in amd_signal_t. */
enum {
	AMD_SIGNAL_VALUE = 8,
	AMD_SIGNAL_MAILBOX = 16,
	AMD_SIGNAL_EVENT_ID = 24,
	AMD_SIGNAL_START = 32,
	AMD_SIGNAL_END = 40,
};

#define AMD_SIGNAL_ALIGNMENT 64u

#endif
