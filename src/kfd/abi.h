/*
 * The part of KFD's ioctl interface that the library uses, as of version 1.17.
 * Layout: include/uapi/linux/kfd_ioctl.h in Linux 6.12. Distributions ship
 * older copies of that header, so it is declared here and compared in a test.
 */
#ifndef KFDRT_KFD_ABI_H
#define KFDRT_KFD_ABI_H

#include <assert.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define KFD_MAJOR 1
#define KFD_MINOR_OLDEST 14 /* event ages */
#define KFD_MINOR_CONTIGUOUS 16
/* The first version that is sure to know KFD_MEMORY_EXT_COHERENT. */
#define KFD_MINOR_EXT_COHERENT 15
#define KFD_MINOR_SDMA_BY_ENGINE 17

struct kfd_version {
	uint32_t major_version, minor_version;
};

struct kfd_aperture {
	uint64_t lds_base, lds_limit;
	uint64_t scratch_base, scratch_limit;
	uint64_t gpuvm_base, gpuvm_limit;
	uint32_t gpu_id, pad;
};

struct kfd_apertures {
	uint64_t kfd_process_device_apertures_ptr;
	uint32_t num_of_nodes, pad;
};

struct kfd_acquire_vm {
	uint32_t drm_fd, gpu_id;
};

struct kfd_xnack_mode {
	int32_t xnack_enabled; /* A negative value only queries the mode. */
};

#define KFD_RUNTIME_ON 1

struct kfd_runtime {
	uint64_t r_debug;
	uint32_t mode_mask, capabilities_mask;
};

struct kfd_trap_handler {
	uint64_t tba_addr, tma_addr;
	uint32_t gpu_id, pad;
};

struct kfd_clocks {
	uint64_t gpu_clock_counter, cpu_clock_counter;
	uint64_t system_clock_counter, system_clock_freq;
	uint32_t gpu_id, pad;
};

/* ---- Queues ---- */

#define KFD_QUEUE_SDMA 1
#define KFD_QUEUE_AQL 2
#define KFD_QUEUE_SDMA_XGMI 3
#define KFD_QUEUE_SDMA_BY_ENGINE 4

#define KFD_DOORBELL_BYTES 8192

struct kfd_create_queue {
	uint64_t ring_base_address;
	uint64_t write_pointer_address, read_pointer_address;
	uint64_t doorbell_offset;
	uint32_t ring_size, gpu_id, queue_type;
	uint32_t queue_percentage, queue_priority, queue_id;
	uint64_t eop_buffer_address, eop_buffer_size;
	uint64_t ctx_save_restore_address;
	uint32_t ctx_save_restore_size, ctl_stack_size;
	uint32_t sdma_engine_id, pad;
};

struct kfd_destroy_queue {
	uint32_t queue_id, pad;
};

struct kfd_update_queue {
	uint64_t ring_base_address;
	uint32_t queue_id, ring_size;
	uint32_t queue_percentage, queue_priority;
};

struct kfd_set_cu_mask {
	uint32_t queue_id;
	uint32_t num_cu_mask; /* bits: a multiple of 32 */
	uint64_t cu_mask_ptr;
};

struct kfd_alloc_queue_gws {
	uint32_t queue_id, num_gws, first_gws, pad;
};

/* The header at the start of each XCC's part of a queue's context-save area. */
struct kfd_save_header {
	uint32_t wave_state[4];
	uint32_t debug_offset, debug_size;
	uint64_t err_payload_addr;
	uint32_t err_event_id, reserved1;
};

/* ---- Events ---- */

#define KFD_EVENT_SIGNAL 0
#define KFD_EVENT_HW_EXCEPTION 3
#define KFD_EVENT_MEMORY 8

#define KFD_EVENT_PAGE_BYTES 32768
#define KFD_RESET_BY_ECC 1

struct kfd_create_event {
	uint64_t event_page_offset;
	uint32_t event_trigger_data, event_type, auto_reset;
	uint32_t node_id, event_id, event_slot_index;
};

struct kfd_set_event {
	uint32_t event_id, pad;
};

struct kfd_memory_fault {
	uint32_t not_present, read_only, no_execute, imprecise;
	uint64_t va;
	uint32_t gpu_id;
	/* This is non-zero if the hardware failed, and the address was not at
	 * fault. */
	uint32_t error_type;
};

struct kfd_reset {
	uint32_t reset_type, reset_cause, memory_lost, gpu_id;
};

struct kfd_event {
	union {
		struct kfd_memory_fault memory;
		struct kfd_reset reset;
		uint64_t last_event_age;
	};
	uint64_t kfd_event_data_ext;
	uint32_t event_id, pad;
};

struct kfd_wait_events {
	uint64_t events_ptr;
	uint32_t num_events, wait_for_all, timeout, wait_result;
};

/* ---- Buffer objects ---- */

#define KFD_MEMORY_VRAM (1u << 0)
#define KFD_MEMORY_GTT (1u << 1)
#define KFD_MEMORY_USERPTR (1u << 2)
#define KFD_MEMORY_DOORBELL (1u << 3)
#define KFD_MEMORY_CONTIGUOUS (1u << 23)
#define KFD_MEMORY_EXT_COHERENT (1u << 24)
#define KFD_MEMORY_UNCACHED (1u << 25)
#define KFD_MEMORY_COHERENT (1u << 26)
#define KFD_MEMORY_NO_SUBSTITUTE (1u << 28)
#define KFD_MEMORY_PUBLIC (1u << 29)
#define KFD_MEMORY_EXECUTABLE (1u << 30)
#define KFD_MEMORY_WRITABLE (1u << 31)

struct kfd_alloc {
	uint64_t va_addr, size, handle;
	uint64_t mmap_offset; /* in: the CPU address of a userptr */
	uint32_t gpu_id, flags;
};

struct kfd_free {
	uint64_t handle;
};

/* The arguments of MAP and UNMAP. A repeated call resumes after the first
 * n_success GPUs. */
struct kfd_map {
	uint64_t handle, device_ids_array_ptr;
	uint32_t n_devices, n_success;
};

struct kfd_available {
	uint64_t available;
	uint32_t gpu_id, pad;
};

/* As much as amdgpu's GEM_METADATA can attach to a buffer. */
#define KFD_DMABUF_MAX_METADATA 256

struct kfd_dmabuf_info {
	uint64_t size, metadata_ptr;
	uint32_t metadata_size, gpu_id, flags, dmabuf_fd;
};

struct kfd_import {
	uint64_t va_addr, handle;
	uint32_t gpu_id, dmabuf_fd;
};

struct kfd_export {
	uint64_t handle;
	uint32_t flags, dmabuf_fd;
};

/* ---- Shared virtual memory ---- */

#define KFD_SVM_SET 0
#define KFD_SVM_GET 1

#define KFD_SVM_PREFERRED 0
#define KFD_SVM_PREFETCH 1
#define KFD_SVM_ACCESS 2
#define KFD_SVM_ACCESS_IN_PLACE 3
#define KFD_SVM_NO_ACCESS 4
#define KFD_SVM_SET_FLAGS 5
#define KFD_SVM_CLEAR_FLAGS 6

/* Any other location is a gpu_id. */
#define KFD_SVM_SYSTEM 0
#define KFD_SVM_UNDEFINED 0xffffffff

#define KFD_SVM_COHERENT 0x02
#define KFD_SVM_HIVE_LOCAL 0x04
#define KFD_SVM_READ_ONLY 0x08
#define KFD_SVM_READ_MOSTLY 0x20
#define KFD_SVM_ALWAYS_MAPPED 0x40
#define KFD_SVM_EXT_COHERENT 0x80

struct kfd_svm_attribute {
	uint32_t type, value;
};

/* The attributes follow, and count towards the size in the request. */
struct kfd_svm {
	uint64_t start_addr, size;
	uint32_t op, nattr;
};

/* ---- Requests ---- */

#define KFD_GET_VERSION _IOR('K', 0x01, struct kfd_version)
#define KFD_CREATE_QUEUE _IOWR('K', 0x02, struct kfd_create_queue)
#define KFD_DESTROY_QUEUE _IOWR('K', 0x03, struct kfd_destroy_queue)
#define KFD_GET_CLOCK_COUNTERS _IOWR('K', 0x05, struct kfd_clocks)
#define KFD_UPDATE_QUEUE _IOW('K', 0x07, struct kfd_update_queue)
#define KFD_CREATE_EVENT _IOWR('K', 0x08, struct kfd_create_event)
#define KFD_DESTROY_EVENT _IOW('K', 0x09, struct kfd_set_event)
#define KFD_SET_EVENT _IOW('K', 0x0a, struct kfd_set_event)
#define KFD_WAIT_EVENTS _IOWR('K', 0x0c, struct kfd_wait_events)
#define KFD_SET_TRAP_HANDLER _IOW('K', 0x13, struct kfd_trap_handler)
#define KFD_GET_PROCESS_APERTURES_NEW _IOWR('K', 0x14, struct kfd_apertures)
#define KFD_ACQUIRE_VM _IOW('K', 0x15, struct kfd_acquire_vm)
#define KFD_ALLOC_MEMORY_OF_GPU _IOWR('K', 0x16, struct kfd_alloc)
#define KFD_FREE_MEMORY_OF_GPU _IOW('K', 0x17, struct kfd_free)
#define KFD_MAP_MEMORY_TO_GPU _IOWR('K', 0x18, struct kfd_map)
#define KFD_UNMAP_MEMORY_FROM_GPU _IOWR('K', 0x19, struct kfd_map)
#define KFD_SET_CU_MASK _IOW('K', 0x1a, struct kfd_set_cu_mask)
#define KFD_GET_DMABUF_INFO _IOWR('K', 0x1c, struct kfd_dmabuf_info)
#define KFD_IMPORT_DMABUF _IOWR('K', 0x1d, struct kfd_import)
#define KFD_ALLOC_QUEUE_GWS _IOWR('K', 0x1e, struct kfd_alloc_queue_gws)
#define KFD_SVM _IOWR('K', 0x20, struct kfd_svm)
#define KFD_SET_XNACK_MODE _IOWR('K', 0x21, struct kfd_xnack_mode)
#define KFD_AVAILABLE_MEMORY _IOWR('K', 0x23, struct kfd_available)
#define KFD_EXPORT_DMABUF _IOWR('K', 0x24, struct kfd_export)
#define KFD_RUNTIME_ENABLE _IOWR('K', 0x25, struct kfd_runtime)

static_assert(sizeof(struct kfd_aperture) == 56, "an array's element");
static_assert(sizeof(struct kfd_create_queue) == 96, "as of 1.17");
static_assert(sizeof(struct kfd_save_header) == 40, "firmware's layout");
static_assert(sizeof(struct kfd_event) == 48, "an array's element");
static_assert(sizeof(struct kfd_alloc) == 40, "no padding");
static_assert(sizeof(struct kfd_svm) == 24, "attributes follow at once");

#endif
