/* KFD's interface: the system's header, and what Linux 7.2 has beyond 6.1. */
#ifndef KFDSIM_KERNEL_ABI_H
#define KFDSIM_KERNEL_ABI_H

#include <assert.h>
#include <linux/kfd_ioctl.h>
#include <stddef.h>
#include <stdint.h>

#define ABI_QUEUE_SDMA_BY_ENGINE 4
#define ABI_MIN_RING_SIZE 1024

#define ABI_ALLOC_VRAM (1u << 0)
#define ABI_ALLOC_GTT (1u << 1)
#define ABI_ALLOC_USERPTR (1u << 2)
#define ABI_ALLOC_DOORBELL (1u << 3)
#define ABI_ALLOC_MMIO (1u << 4)
#define ABI_ALLOC_EXT_COHERENT (1u << 24)
#define ABI_ALLOC_UNCACHED (1u << 25)
#define ABI_ALLOC_AQL_QUEUE (1u << 27)
#define ABI_ALLOC_PUBLIC (1u << 29)
#define ABI_ALLOC_EXECUTABLE (1u << 30)
#define ABI_ALLOC_WRITABLE (1u << 31)

#define ABI_SVM_ALWAYS_MAPPED 0x40u
#define ABI_SVM_EXT_COHERENT 0x80u

/* An mmap() offset on /dev/kfd: type 63:62, gpu_id 61:46. */
#define ABI_MMAP_TYPE_SHIFT 62
#define ABI_MMAP_GPU_SHIFT 46
#define ABI_DOORBELL_SLICE 8192

enum abi_mmap_type {
	ABI_MMAP_MMIO,
	ABI_MMAP_RESERVED,
	ABI_MMAP_EVENTS,
	ABI_MMAP_DOORBELL,
};

static inline uint64_t abi_mmap_offset(enum abi_mmap_type type, uint64_t gpu_id)
{
	return (uint64_t)type << ABI_MMAP_TYPE_SHIFT |
	       gpu_id << ABI_MMAP_GPU_SHIFT;
}

struct abi_create_queue {
	uint64_t ring_base_address;
	uint64_t write_pointer_address;
	uint64_t read_pointer_address;
	uint64_t doorbell_offset;
	uint32_t ring_size;
	uint32_t gpu_id;
	uint32_t queue_type;
	uint32_t queue_percentage;
	uint32_t queue_priority;
	uint32_t queue_id;
	uint64_t eop_buffer_address;
	uint64_t eop_buffer_size;
	uint64_t ctx_save_restore_address;
	uint32_t ctx_save_restore_size;
	uint32_t ctl_stack_size;
	uint32_t sdma_engine_id;
	uint32_t metadata_ring_size; /* Padding before KFD 1.22. */
};
static_assert(sizeof(struct abi_create_queue) == 96, "KFD 1.17");

struct abi_event_data {
	union {
		struct kfd_hsa_memory_exception_data memory;
		struct kfd_hsa_hw_exception_data hardware;
		uint64_t last_age;
	};
	uint64_t extension;
	uint32_t event_id;
	uint32_t pad;
};
static_assert(sizeof(struct abi_event_data) == sizeof(struct kfd_event_data),
	      "KFD 1.14 only added to the union");

struct abi_export_dmabuf {
	uint64_t handle;
	uint32_t flags;
	uint32_t dmabuf_fd;
};

struct abi_runtime_enable {
	uint64_t r_debug;
	uint32_t mode_mask;
	uint32_t capabilities_mask;
};

/* The start of a context-save area. */
struct abi_save_header {
	uint32_t wave_state[4];
	uint32_t debug_offset;
	uint32_t debug_size;
	uint64_t error_address;
	uint32_t error_event_id;
	uint32_t reserved;
};
static_assert(offsetof(struct abi_save_header, error_address) == 24, "layout");

#define ABI_IOC_CREATE_QUEUE AMDKFD_IOWR(0x02, struct abi_create_queue)
#define ABI_IOC_EXPORT_DMABUF AMDKFD_IOWR(0x24, struct abi_export_dmabuf)
#define ABI_IOC_RUNTIME_ENABLE AMDKFD_IOWR(0x25, struct abi_runtime_enable)
#define ABI_IOC_CREATE_PROCESS AMDKFD_IO(0x27)
#define ABI_IOC_PROFILER AMDKFD_IOWR(0x28, uint32_t[4])

#endif
