/*
 * The part of ROCr's interface that rocr.c calls. Its handles are structs of
 * one 64-bit member, which the ABI passes as it does the integer.
 */
#ifndef KFDRT_TESTS_ROCR_API_H
#define KFDRT_TESTS_ROCR_API_H

#include <stddef.h>
#include <stdint.h>

enum {
	AGENT_NAME = 0,
	AGENT_DEVICE = 17,
	DEVICE_GPU = 1,
	POOL_SEGMENT = 0,
	POOL_FLAGS = 1,
	SEGMENT_GLOBAL = 0,
	POOL_KERNARG = 1,
	POOL_COARSE = 4,
	CONDITION_EQUAL = 0,
	WAIT_BLOCKED = 0,
	HOST_TO_DEVICE = 1,
	SVM_PREFETCH_LOCATION = 5,
	SVM_ACCESSIBLE = 0x200,
	/* Barrier-AND with the barrier bit and system-scope fences. */
	BARRIER_HEADER = 3 | 1 << 8 | 2 << 9 | 2 << 11,
};

struct rocr_queue {
	uint32_t type, features;
	struct rocr_barrier *ring;
	uint64_t doorbell;
	uint32_t size;
};

struct rocr_barrier {
	_Atomic uint32_t header;
	uint32_t reserved0;
	uint64_t waits[5], reserved1, completion;
};

struct rocr_pitched {
	void *base;
	size_t pitch, slice;
};

struct rocr_dim {
	uint32_t x, y, z;
};

struct rocr_attribute {
	uint64_t attribute, value;
};

typedef int rocr_visitor(uint64_t handle, void *data);

/* F(result, name without "hsa_", parameters) */
/* clang-format off */
#define ROCR_FUNCTIONS(F) \
	F(int, init, (void)) \
	F(int, shut_down, (void)) \
	F(int, iterate_agents, (rocr_visitor *, void *)) \
	F(int, agent_get_info, (uint64_t, int, void *)) \
	F(int, queue_create, (uint64_t, uint32_t, uint32_t, void *, void *, \
			      uint32_t, uint32_t, struct rocr_queue **)) \
	F(int, queue_destroy, (struct rocr_queue *)) \
	F(uint64_t, queue_add_write_index_relaxed, \
	  (struct rocr_queue *, uint64_t)) \
	F(int, signal_create, \
	  (int64_t, uint32_t, const uint64_t *, uint64_t *)) \
	F(int, signal_destroy, (uint64_t)) \
	F(void, signal_store_screlease, (uint64_t, int64_t)) \
	F(int64_t, signal_load_scacquire, (uint64_t)) \
	F(int64_t, signal_wait_scacquire, \
	  (uint64_t, int, int64_t, uint64_t, int)) \
	F(int, amd_agent_iterate_memory_pools, \
	  (uint64_t, rocr_visitor *, void *)) \
	F(int, amd_memory_pool_get_info, (uint64_t, int, void *)) \
	F(int, amd_memory_pool_allocate, \
	  (uint64_t, size_t, uint32_t, void **)) \
	F(int, amd_memory_pool_free, (void *)) \
	F(int, amd_agents_allow_access, \
	  (uint32_t, const uint64_t *, const uint32_t *, const void *)) \
	F(int, amd_memory_async_copy, \
	  (void *, uint64_t, const void *, uint64_t, size_t, uint32_t, \
	   const uint64_t *, uint64_t)) \
	F(int, amd_memory_async_copy_rect, \
	  (const struct rocr_pitched *, const struct rocr_dim *, \
	   const struct rocr_pitched *, const struct rocr_dim *, \
	   const struct rocr_dim *, uint64_t, int, uint32_t, \
	   const uint64_t *, uint64_t)) \
	F(int, amd_memory_fill, (void *, uint32_t, size_t)) \
	F(int, amd_memory_lock, (void *, size_t, uint64_t *, int, void **)) \
	F(int, amd_memory_unlock, (void *)) \
	F(int, amd_profiling_async_copy_enable, (_Bool)) \
	F(int, amd_profiling_get_async_copy_time, (uint64_t, uint64_t *)) \
	F(int, amd_portable_export_dmabuf, \
	  (const void *, size_t, int *, uint64_t *)) \
	F(int, amd_portable_close_dmabuf, (int)) \
	F(int, amd_svm_attributes_set, \
	  (void *, size_t, struct rocr_attribute *, size_t)) \
	F(int, amd_svm_attributes_get, \
	  (void *, size_t, struct rocr_attribute *, size_t)) \
	F(int, amd_svm_prefetch_async, \
	  (void *, size_t, uint64_t, uint32_t, const uint64_t *, uint64_t))
/* clang-format on */

#endif
