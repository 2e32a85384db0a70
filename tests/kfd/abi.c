/* Our declarations of KFD's interface, against the kernel's own header. */
#include "kfd/abi.h"
#include "harness/harness.h"

#ifdef HAVE_LINUX_HEADERS

/* The kernel's tree has this annotation, which its installed headers lack. */
#define __user
#include <uapi/linux/kfd_ioctl.h>

#define SAME_SIZE(ours, theirs) \
	ck_assert_uint_eq(sizeof(struct ours), sizeof(struct theirs))

/* OURS and THEIRS are the two types in hand. */
#define RENAMED(ours, theirs)                                    \
	do {                                                     \
		ck_assert_uint_eq(offsetof(OURS, ours),          \
				  offsetof(THEIRS, theirs));     \
		ck_assert_uint_eq(sizeof((OURS){ 0 }.ours),      \
				  sizeof((THEIRS){ 0 }.theirs)); \
	} while (0)
#define FIELD(name) RENAMED(name, name)

/* Start a block that compares two structs, with their sizes. */
#define PAIR(ours, theirs)            \
	typedef struct ours OURS;     \
	typedef struct theirs THEIRS; \
	SAME_SIZE(ours, theirs)

#define SAME(ours, theirs) \
	ck_assert_uint_eq((uint32_t)(ours), (uint32_t)(theirs))
#define REQUEST(name) SAME(KFD_##name, AMDKFD_IOC_##name)
#define MEMORY_FLAG(name) \
	SAME(KFD_MEMORY_##name, KFD_IOC_ALLOC_MEM_FLAGS_##name)

START_TEST(process_structs)
{
	{
		PAIR(kfd_version, kfd_ioctl_get_version_args);
		FIELD(major_version);
		FIELD(minor_version);
	}
	{
		PAIR(kfd_aperture, kfd_process_device_apertures);
		FIELD(lds_base);
		FIELD(lds_limit);
		FIELD(scratch_base);
		FIELD(scratch_limit);
		FIELD(gpuvm_base);
		FIELD(gpuvm_limit);
		FIELD(gpu_id);
	}
	{
		PAIR(kfd_apertures, kfd_ioctl_get_process_apertures_new_args);
		FIELD(kfd_process_device_apertures_ptr);
		FIELD(num_of_nodes);
	}
	{
		PAIR(kfd_acquire_vm, kfd_ioctl_acquire_vm_args);
		FIELD(drm_fd);
		FIELD(gpu_id);
	}
	{
		PAIR(kfd_xnack_mode, kfd_ioctl_set_xnack_mode_args);
		FIELD(xnack_enabled);
	}
	{
		PAIR(kfd_runtime, kfd_ioctl_runtime_enable_args);
		FIELD(r_debug);
		FIELD(mode_mask);
		FIELD(capabilities_mask);
	}
	{
		PAIR(kfd_trap_handler, kfd_ioctl_set_trap_handler_args);
		FIELD(tba_addr);
		FIELD(tma_addr);
		FIELD(gpu_id);
	}
	{
		PAIR(kfd_clocks, kfd_ioctl_get_clock_counters_args);
		FIELD(gpu_clock_counter);
		FIELD(cpu_clock_counter);
		FIELD(system_clock_counter);
		FIELD(system_clock_freq);
		FIELD(gpu_id);
	}
}
END_TEST

START_TEST(queue_structs)
{
	{
		PAIR(kfd_create_queue, kfd_ioctl_create_queue_args);
		FIELD(ring_base_address);
		FIELD(write_pointer_address);
		FIELD(read_pointer_address);
		FIELD(doorbell_offset);
		FIELD(ring_size);
		FIELD(gpu_id);
		FIELD(queue_type);
		FIELD(queue_percentage);
		FIELD(queue_priority);
		FIELD(queue_id);
		FIELD(eop_buffer_address);
		FIELD(eop_buffer_size);
		FIELD(ctx_save_restore_address);
		FIELD(ctx_save_restore_size);
		FIELD(ctl_stack_size);
		FIELD(sdma_engine_id);
	}
	{
		PAIR(kfd_destroy_queue, kfd_ioctl_destroy_queue_args);
		FIELD(queue_id);
	}
	{
		PAIR(kfd_set_cu_mask, kfd_ioctl_set_cu_mask_args);
		FIELD(queue_id);
		FIELD(num_cu_mask);
		FIELD(cu_mask_ptr);
	}
	{
		PAIR(kfd_alloc_queue_gws, kfd_ioctl_alloc_queue_gws_args);
		FIELD(queue_id);
		FIELD(num_gws);
		FIELD(first_gws);
	}
	{
		PAIR(kfd_update_queue, kfd_ioctl_update_queue_args);
		FIELD(ring_base_address);
		FIELD(queue_id);
		FIELD(ring_size);
		FIELD(queue_percentage);
		FIELD(queue_priority);
	}
	{
		PAIR(kfd_save_header, kfd_context_save_area_header);
		FIELD(wave_state);
		FIELD(debug_offset);
		FIELD(debug_size);
		FIELD(err_payload_addr);
		FIELD(err_event_id);
	}
}
END_TEST

START_TEST(event_structs)
{
	{
		PAIR(kfd_create_event, kfd_ioctl_create_event_args);
		FIELD(event_page_offset);
		FIELD(event_trigger_data);
		FIELD(event_type);
		FIELD(auto_reset);
		FIELD(node_id);
		FIELD(event_id);
		FIELD(event_slot_index);
	}
	{
		PAIR(kfd_set_event, kfd_ioctl_set_event_args);
		FIELD(event_id);
	}
	{
		PAIR(kfd_memory_fault, kfd_hsa_memory_exception_data);
		RENAMED(not_present, failure.NotPresent);
		RENAMED(read_only, failure.ReadOnly);
		RENAMED(no_execute, failure.NoExecute);
		RENAMED(imprecise, failure.imprecise);
		FIELD(va);
		FIELD(gpu_id);
		RENAMED(error_type, ErrorType);
	}
	{
		PAIR(kfd_reset, kfd_hsa_hw_exception_data);
		FIELD(reset_type);
		FIELD(reset_cause);
		FIELD(memory_lost);
		FIELD(gpu_id);
	}
	{
		PAIR(kfd_event, kfd_event_data);
		RENAMED(memory, memory_exception_data);
		RENAMED(reset, hw_exception_data);
		RENAMED(last_event_age, signal_event_data.last_event_age);
		FIELD(kfd_event_data_ext);
		FIELD(event_id);
	}
	{
		PAIR(kfd_wait_events, kfd_ioctl_wait_events_args);
		FIELD(events_ptr);
		FIELD(num_events);
		FIELD(wait_for_all);
		FIELD(timeout);
		FIELD(wait_result);
	}
}
END_TEST

START_TEST(memory_structs)
{
	{
		PAIR(kfd_alloc, kfd_ioctl_alloc_memory_of_gpu_args);
		FIELD(va_addr);
		FIELD(size);
		FIELD(handle);
		FIELD(mmap_offset);
		FIELD(gpu_id);
		FIELD(flags);
	}
	{
		PAIR(kfd_free, kfd_ioctl_free_memory_of_gpu_args);
		FIELD(handle);
	}
	{
		PAIR(kfd_map, kfd_ioctl_map_memory_to_gpu_args);
		FIELD(handle);
		FIELD(device_ids_array_ptr);
		FIELD(n_devices);
		FIELD(n_success);
	}
	{
		PAIR(kfd_available, kfd_ioctl_get_available_memory_args);
		FIELD(available);
		FIELD(gpu_id);
	}
	{
		PAIR(kfd_svm_attribute, kfd_ioctl_svm_attribute);
		FIELD(type);
		FIELD(value);
	}
	{
		PAIR(kfd_svm, kfd_ioctl_svm_args);
		FIELD(start_addr);
		FIELD(size);
		FIELD(op);
		FIELD(nattr);
	}
}
END_TEST

START_TEST(dmabuf_structs)
{
	{
		PAIR(kfd_dmabuf_info, kfd_ioctl_get_dmabuf_info_args);
		FIELD(size);
		FIELD(metadata_ptr);
		FIELD(metadata_size);
		FIELD(gpu_id);
		FIELD(flags);
		FIELD(dmabuf_fd);
	}
	{
		PAIR(kfd_import, kfd_ioctl_import_dmabuf_args);
		FIELD(va_addr);
		FIELD(handle);
		FIELD(gpu_id);
		FIELD(dmabuf_fd);
	}
	{
		PAIR(kfd_export, kfd_ioctl_export_dmabuf_args);
		FIELD(handle);
		FIELD(flags);
		FIELD(dmabuf_fd);
	}
}
END_TEST

START_TEST(requests)
{
	REQUEST(GET_VERSION);
	REQUEST(CREATE_QUEUE);
	REQUEST(DESTROY_QUEUE);
	REQUEST(GET_CLOCK_COUNTERS);
	REQUEST(UPDATE_QUEUE);
	REQUEST(SET_CU_MASK);
	REQUEST(ALLOC_QUEUE_GWS);
	REQUEST(CREATE_EVENT);
	REQUEST(DESTROY_EVENT);
	REQUEST(SET_EVENT);
	REQUEST(WAIT_EVENTS);
	REQUEST(GET_PROCESS_APERTURES_NEW);
	REQUEST(ACQUIRE_VM);
	REQUEST(ALLOC_MEMORY_OF_GPU);
	REQUEST(FREE_MEMORY_OF_GPU);
	REQUEST(MAP_MEMORY_TO_GPU);
	REQUEST(UNMAP_MEMORY_FROM_GPU);
	REQUEST(GET_DMABUF_INFO);
	REQUEST(IMPORT_DMABUF);
	REQUEST(SVM);
	REQUEST(SET_XNACK_MODE);
	REQUEST(AVAILABLE_MEMORY);
	REQUEST(EXPORT_DMABUF);
	REQUEST(RUNTIME_ENABLE);
	REQUEST(SET_TRAP_HANDLER);
}
END_TEST

/* Linux spells this flag 1 << 31, which overflows an int. */
__attribute__((no_sanitize("shift"))) static uint32_t linux_writable(void)
{
	return (uint32_t)KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE;
}

START_TEST(constants)
{
	MEMORY_FLAG(VRAM);
	MEMORY_FLAG(GTT);
	MEMORY_FLAG(USERPTR);
	MEMORY_FLAG(DOORBELL);
	MEMORY_FLAG(CONTIGUOUS);
	MEMORY_FLAG(EXT_COHERENT);
	MEMORY_FLAG(UNCACHED);
	MEMORY_FLAG(COHERENT);
	MEMORY_FLAG(NO_SUBSTITUTE);
	MEMORY_FLAG(PUBLIC);
	MEMORY_FLAG(EXECUTABLE);
	SAME(KFD_MEMORY_WRITABLE, linux_writable());
	SAME(KFD_MAJOR, KFD_IOCTL_MAJOR_VERSION);
	SAME(KFD_RUNTIME_ON, KFD_RUNTIME_ENABLE_MODE_ENABLE_MASK);
	SAME(KFD_QUEUE_SDMA, KFD_IOC_QUEUE_TYPE_SDMA);
	SAME(KFD_QUEUE_AQL, KFD_IOC_QUEUE_TYPE_COMPUTE_AQL);
	SAME(KFD_QUEUE_SDMA_XGMI, KFD_IOC_QUEUE_TYPE_SDMA_XGMI);
	SAME(KFD_QUEUE_SDMA_BY_ENGINE, KFD_IOC_QUEUE_TYPE_SDMA_BY_ENG_ID);
	SAME(KFD_EVENT_SIGNAL, KFD_IOC_EVENT_SIGNAL);
	SAME(KFD_EVENT_HW_EXCEPTION, KFD_IOC_EVENT_HW_EXCEPTION);
	SAME(KFD_EVENT_MEMORY, KFD_IOC_EVENT_MEMORY);
	SAME(KFD_EVENT_PAGE_BYTES, KFD_SIGNAL_EVENT_LIMIT * 8);
	SAME(KFD_RESET_BY_ECC, KFD_HW_EXCEPTION_ECC);
	SAME(KFD_SVM_SET, KFD_IOCTL_SVM_OP_SET_ATTR);
	SAME(KFD_SVM_GET, KFD_IOCTL_SVM_OP_GET_ATTR);
	SAME(KFD_SVM_PREFERRED, KFD_IOCTL_SVM_ATTR_PREFERRED_LOC);
	SAME(KFD_SVM_PREFETCH, KFD_IOCTL_SVM_ATTR_PREFETCH_LOC);
	SAME(KFD_SVM_ACCESS, KFD_IOCTL_SVM_ATTR_ACCESS);
	SAME(KFD_SVM_ACCESS_IN_PLACE, KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE);
	SAME(KFD_SVM_NO_ACCESS, KFD_IOCTL_SVM_ATTR_NO_ACCESS);
	SAME(KFD_SVM_SET_FLAGS, KFD_IOCTL_SVM_ATTR_SET_FLAGS);
	SAME(KFD_SVM_CLEAR_FLAGS, KFD_IOCTL_SVM_ATTR_CLR_FLAGS);
	SAME(KFD_SVM_SYSTEM, KFD_IOCTL_SVM_LOCATION_SYSMEM);
	SAME(KFD_SVM_UNDEFINED, KFD_IOCTL_SVM_LOCATION_UNDEFINED);
	SAME(KFD_SVM_COHERENT, KFD_IOCTL_SVM_FLAG_COHERENT);
	SAME(KFD_SVM_READ_ONLY, KFD_IOCTL_SVM_FLAG_GPU_RO);
	SAME(KFD_SVM_HIVE_LOCAL, KFD_IOCTL_SVM_FLAG_HIVE_LOCAL);
	SAME(KFD_SVM_READ_MOSTLY, KFD_IOCTL_SVM_FLAG_GPU_READ_MOSTLY);
	SAME(KFD_SVM_ALWAYS_MAPPED, KFD_IOCTL_SVM_FLAG_GPU_ALWAYS_MAPPED);
	SAME(KFD_SVM_EXT_COHERENT, KFD_IOCTL_SVM_FLAG_EXT_COHERENT);
}
END_TEST

#endif

int main(void)
{
	Suite *suite = suite_create("KFD interface");
	TCase *tests = tcase_create("layout");

#ifdef HAVE_LINUX_HEADERS
	tcase_add_test(tests, process_structs);
	tcase_add_test(tests, queue_structs);
	tcase_add_test(tests, event_structs);
	tcase_add_test(tests, memory_structs);
	tcase_add_test(tests, dmabuf_structs);
	tcase_add_test(tests, requests);
	tcase_add_test(tests, constants);
#endif
	suite_add_tcase(suite, tests);
	return harness_run(suite);
}
