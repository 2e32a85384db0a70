#include "kernel/trace.h"

#include "kernel/process.h"

#include <libdrm/amdgpu_drm.h>
#include <string.h>

struct field {
	const char *name;
	size_t offset;
	size_t size;
};

#define F(member) \
	{ #member, offsetof(TYPE, member), sizeof(((TYPE *)0)->member) }
#define FIELDS(call, ...)               \
	[call] = (const struct field[]) \
	{                               \
		__VA_ARGS__, { 0 }      \
	}

static const struct field *const fields[CALL_COUNT] = {
#define TYPE struct kfd_ioctl_get_version_args
	FIELDS(_IOC_NR(AMDKFD_IOC_GET_VERSION), F(major_version),
	       F(minor_version)),
#undef TYPE
#define TYPE struct abi_create_queue
	FIELDS(_IOC_NR(ABI_IOC_CREATE_QUEUE), F(gpu_id), F(queue_type),
	       F(ring_base_address), F(ring_size), F(write_pointer_address),
	       F(read_pointer_address), F(queue_percentage), F(queue_priority),
	       F(eop_buffer_address), F(eop_buffer_size),
	       F(ctx_save_restore_address), F(ctx_save_restore_size),
	       F(ctl_stack_size), F(sdma_engine_id), F(metadata_ring_size),
	       F(queue_id), F(doorbell_offset)),
#undef TYPE
#define TYPE struct kfd_ioctl_destroy_queue_args
	FIELDS(_IOC_NR(AMDKFD_IOC_DESTROY_QUEUE), F(queue_id)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_memory_policy_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY), F(gpu_id),
	       F(default_policy), F(alternate_policy),
	       F(alternate_aperture_base), F(alternate_aperture_size)),
#undef TYPE
#define TYPE struct kfd_ioctl_get_clock_counters_args
	FIELDS(_IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS), F(gpu_id),
	       F(gpu_clock_counter), F(system_clock_counter)),
#undef TYPE
#define TYPE struct kfd_ioctl_update_queue_args
	FIELDS(_IOC_NR(AMDKFD_IOC_UPDATE_QUEUE), F(queue_id),
	       F(ring_base_address), F(ring_size), F(queue_percentage),
	       F(queue_priority)),
#undef TYPE
#define TYPE struct kfd_ioctl_create_event_args
	FIELDS(_IOC_NR(AMDKFD_IOC_CREATE_EVENT), F(event_type), F(auto_reset),
	       F(node_id), F(event_page_offset), F(event_id),
	       F(event_slot_index)),
#undef TYPE
#define TYPE struct kfd_ioctl_destroy_event_args
	FIELDS(_IOC_NR(AMDKFD_IOC_DESTROY_EVENT), F(event_id)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_event_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_EVENT), F(event_id)),
#undef TYPE
#define TYPE struct kfd_ioctl_reset_event_args
	FIELDS(_IOC_NR(AMDKFD_IOC_RESET_EVENT), F(event_id)),
#undef TYPE
#define TYPE struct kfd_ioctl_wait_events_args
	FIELDS(_IOC_NR(AMDKFD_IOC_WAIT_EVENTS), F(num_events), F(wait_for_all),
	       F(timeout), F(wait_result)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_scratch_backing_va_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA), F(gpu_id),
	       F(va_addr)),
#undef TYPE
#define TYPE struct kfd_ioctl_get_tile_config_args
	FIELDS(_IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG), F(gpu_id)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_trap_handler_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER), F(gpu_id), F(tba_addr),
	       F(tma_addr)),
#undef TYPE
#define TYPE struct kfd_ioctl_get_process_apertures_new_args
	FIELDS(_IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW), F(num_of_nodes)),
#undef TYPE
#define TYPE struct kfd_ioctl_acquire_vm_args
	FIELDS(_IOC_NR(AMDKFD_IOC_ACQUIRE_VM), F(gpu_id), F(drm_fd)),
#undef TYPE
#define TYPE struct kfd_ioctl_alloc_memory_of_gpu_args
	FIELDS(_IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU), F(gpu_id), F(va_addr),
	       F(size), F(flags), F(mmap_offset), F(handle)),
#undef TYPE
#define TYPE struct kfd_ioctl_free_memory_of_gpu_args
	FIELDS(_IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU), F(handle)),
#undef TYPE
#define TYPE struct kfd_ioctl_map_memory_to_gpu_args
	FIELDS(_IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU), F(handle), F(n_devices),
	       F(n_success)),
#undef TYPE
#define TYPE struct kfd_ioctl_unmap_memory_from_gpu_args
	FIELDS(_IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU), F(handle),
	       F(n_devices), F(n_success)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_cu_mask_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_CU_MASK), F(queue_id), F(num_cu_mask)),
#undef TYPE
#define TYPE struct kfd_ioctl_alloc_queue_gws_args
	FIELDS(_IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS), F(queue_id), F(num_gws)),
#undef TYPE
#define TYPE struct kfd_ioctl_get_dmabuf_info_args
	FIELDS(_IOC_NR(AMDKFD_IOC_GET_DMABUF_INFO), F(dmabuf_fd), F(size),
	       F(gpu_id), F(flags)),
#undef TYPE
#define TYPE struct kfd_ioctl_import_dmabuf_args
	FIELDS(_IOC_NR(AMDKFD_IOC_IMPORT_DMABUF), F(gpu_id), F(dmabuf_fd),
	       F(va_addr), F(handle)),
#undef TYPE
#define TYPE struct kfd_ioctl_svm_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SVM), F(op), F(start_addr), F(size),
	       F(nattr)),
#undef TYPE
#define TYPE struct kfd_ioctl_set_xnack_mode_args
	FIELDS(_IOC_NR(AMDKFD_IOC_SET_XNACK_MODE), F(xnack_enabled)),
#undef TYPE
#define TYPE struct kfd_ioctl_get_available_memory_args
	FIELDS(_IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY), F(gpu_id), F(available)),
#undef TYPE
#define TYPE struct abi_export_dmabuf
	FIELDS(_IOC_NR(ABI_IOC_EXPORT_DMABUF), F(handle), F(flags),
	       F(dmabuf_fd)),
#undef TYPE
#define TYPE struct abi_runtime_enable
	FIELDS(_IOC_NR(ABI_IOC_RUNTIME_ENABLE), F(mode_mask), F(r_debug)),
#undef TYPE
#define TYPE struct drm_amdgpu_info
	FIELDS(CALL_AMDGPU_INFO, F(query), F(return_size)),
#undef TYPE
};

static uint64_t value_of(const struct field *field, const void *arguments)
{
	uint64_t value = 0;

	memcpy(&value, (const char *)arguments + field->offset, field->size);
	return value;
}

static void print_attributes(const struct kfd_ioctl_svm_args *args, size_t size)
{
	static const char *const names[] = {
		"preferred_loc", "prefetch_loc", "access",    "access_in_place",
		"no_access",	 "set_flags",	 "clr_flags", "granularity",
	};
	size_t room = (size - sizeof(*args)) / sizeof(args->attrs[0]);

	for (size_t i = 0; i < min_u64(args->nattr, room); i++) {
		uint32_t type = args->attrs[i].type;

		fprintf(machine.trace, " %s=%#x",
			type < COUNT_OF(names) ? names[type] : "unknown",
			args->attrs[i].value);
	}
}

void trace_ioctl(unsigned call, const void *before, const void *after,
		 size_t size, int error)
{
	const char *result = error ? strerrorname_np(-error) : "0";
	FILE *out = machine.trace;

	flockfile(out);
	fprintf(out, "ioctl %s", call_name(call));
	for (const struct field *field = fields[call]; field && field->name;
	     field++) {
		uint64_t given = value_of(field, before);
		uint64_t returned = value_of(field, after);

		fprintf(out, " %s=%#" PRIx64, field->name, given);
		if (returned != given)
			fprintf(out, "->%#" PRIx64, returned);
	}
	if (call == _IOC_NR(AMDKFD_IOC_SVM))
		print_attributes(after, size);
	fprintf(out, " = %s\n", result ? result : "ENOTSUPP");
	funlockfile(out);
}
