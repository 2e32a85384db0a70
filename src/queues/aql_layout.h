/*
 * What the command processor reads. Layouts: the HSA Platform System
 * Architecture for packets; ROCr's hsa_ext_amd.h, amd_hsa_queue.h and
 * amd_hsa_signal.h for AMD's additions.
 */
#ifndef KFDRT_QUEUES_AQL_LAYOUT_H
#define KFDRT_QUEUES_AQL_LAYOUT_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

enum aql_type {
	AQL_VENDOR,
	AQL_INVALID,
	AQL_DISPATCH,
	AQL_BARRIER_AND,
};

enum aql_scope {
	AQL_SCOPE_NONE,
	AQL_SCOPE_AGENT,
	AQL_SCOPE_SYSTEM,
};

#define AQL_TYPE_MASK 0xff
#define AQL_BARRIER_BIT 0x100
#define AQL_ACQUIRE_SHIFT 9
#define AQL_RELEASE_SHIFT 11

/* Formats of a vendor packet. */
#define AQL_FORMAT_PM4 1
#define AQL_FORMAT_BARRIER_VALUE 2

#define AQL_CONDITION_LESS 2

struct aql_dispatch {
	uint16_t header, dimensions;
	uint16_t group_size[3], reserved0;
	uint32_t grid[3]; /* work-items */
	uint32_t scratch_bytes, lds_bytes;
	uint64_t descriptor, kernargs, reserved1, completion;
};

struct aql_barrier {
	uint16_t header, reserved0[3];
	uint64_t signals[5], reserved1, completion;
};

struct aql_barrier_value {
	uint16_t header, format, reserved0[2];
	uint64_t signal;
	int64_t value, mask;
	uint32_t condition, reserved1[5];
	uint64_t completion;
};

struct aql_pm4_call {
	uint16_t header, format;
	uint32_t jump[4], dwords_left, reserved[8];
	uint64_t completion;
};

union aql_packet {
	struct aql_dispatch dispatch;
	struct aql_barrier barrier;
	struct aql_barrier_value barrier_value;
	struct aql_pm4_call pm4_call;
	uint32_t dwords[16];
};

static_assert(sizeof(union aql_packet) == 64, "one slot");
static_assert(offsetof(struct aql_dispatch, descriptor) == 32, "dword 8");
static_assert(offsetof(struct aql_dispatch, completion) == 56, "dword 14");
static_assert(offsetof(struct aql_barrier, completion) == 56, "dword 14");
static_assert(offsetof(struct aql_barrier_value, condition) == 32, "dword 8");
static_assert(offsetof(struct aql_barrier_value, completion) == 56, "dword 14");
static_assert(offsetof(struct aql_pm4_call, completion) == 56, "dword 14");

#define AMD_SIGNAL_USER 1

struct amd_signal {
	int64_t kind;
	int64_t value;
	uint64_t mailbox;
	uint32_t event_id, reserved0;
	uint64_t start_ticks, end_ticks;
	uint64_t reserved1[2];
};

static_assert(sizeof(struct amd_signal) == 64, "amd_signal_t");
static_assert(offsetof(struct amd_signal, start_ticks) == 32, "start_ts");

#define AMD_QUEUE_FEATURE_DISPATCH 0x1
#define AMD_QUEUE_64_BIT 0x2
#define AMD_QUEUE_PROFILING 0x8

struct amd_queue {
	uint32_t type, features;
	uint64_t ring, doorbell_signal;
	uint32_t packets, reserved0;
	uint64_t id;
	uint32_t caps, reserved1[3];
	uint64_t write_index;
	uint32_t lds_aperture_high, scratch_aperture_high;
	uint32_t max_cu_id, max_wave_id;
	uint32_t reserved2[12];
	uint64_t read_index;
	uint32_t read_index_offset;
	uint32_t tmpring_size;
	uint32_t scratch_descriptor[4];
	uint64_t scratch_base;
	uint64_t scratch_xcc_bytes;
	uint32_t scratch_lane_bytes;
	uint32_t properties;
	uint32_t reserved4[2];
	uint64_t inactive_signal;
	uint32_t reserved5[14];
};

static_assert(sizeof(struct amd_queue) == 256, "amd_queue_t");
static_assert(offsetof(struct amd_queue, write_index) == 56, "wptr");
static_assert(offsetof(struct amd_queue, read_index) == 128, "rptr");
static_assert(offsetof(struct amd_queue, scratch_base) == 160, "scratch");
static_assert(offsetof(struct amd_queue, properties) == 180, "properties");
static_assert(offsetof(struct amd_queue, inactive_signal) == 192, "signal");

#endif
