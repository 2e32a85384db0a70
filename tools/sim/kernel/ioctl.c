/* From an ioctl to its handler. Linux: kfd_ioctl(). */
#include "kernel/dmabuf.h"
#include "kernel/drm.h"
#include "kernel/entry.h"
#include "kernel/events.h"
#include "kernel/memory.h"
#include "kernel/queues.h"
#include "kernel/setup.h"
#include "kernel/svm.h"
#include "kernel/trace.h"
#include "kernel/user.h"
#include "machine/faults.h"

#include <stdlib.h>
#include <string.h>

#define SMALL_ARGUMENTS 512

static int ioctl_removed(void *data)
{
	(void)data;
	return refuse(EPERM, "Linux has removed this debugger call");
}

#define HANDLER(request, function, minor) \
	[_IOC_NR(request)] = { function, request, minor }

static const struct handler {
	int (*run)(void *data);
	unsigned request;
	unsigned since_minor;
} handlers[CALL_KFD_END] = {
	HANDLER(AMDKFD_IOC_GET_VERSION, ioctl_get_version, 0),
	HANDLER(ABI_IOC_CREATE_QUEUE, ioctl_create_queue, 0),
	HANDLER(AMDKFD_IOC_DESTROY_QUEUE, ioctl_destroy_queue, 0),
	HANDLER(AMDKFD_IOC_SET_MEMORY_POLICY, ioctl_set_memory_policy, 0),
	HANDLER(AMDKFD_IOC_GET_CLOCK_COUNTERS, ioctl_get_clock_counters, 0),
	HANDLER(AMDKFD_IOC_GET_PROCESS_APERTURES, ioctl_get_apertures, 0),
	HANDLER(AMDKFD_IOC_UPDATE_QUEUE, ioctl_update_queue, 0),
	HANDLER(AMDKFD_IOC_CREATE_EVENT, ioctl_create_event, 0),
	HANDLER(AMDKFD_IOC_DESTROY_EVENT, ioctl_destroy_event, 0),
	HANDLER(AMDKFD_IOC_SET_EVENT, ioctl_set_event, 0),
	HANDLER(AMDKFD_IOC_RESET_EVENT, ioctl_reset_event, 0),
	HANDLER(AMDKFD_IOC_WAIT_EVENTS, ioctl_wait_events, 0),
	HANDLER(AMDKFD_IOC_DBG_REGISTER_DEPRECATED, ioctl_removed, 0),
	HANDLER(AMDKFD_IOC_DBG_UNREGISTER_DEPRECATED, ioctl_removed, 0),
	HANDLER(AMDKFD_IOC_DBG_ADDRESS_WATCH_DEPRECATED, ioctl_removed, 0),
	HANDLER(AMDKFD_IOC_DBG_WAVE_CONTROL_DEPRECATED, ioctl_removed, 0),
	HANDLER(AMDKFD_IOC_SET_SCRATCH_BACKING_VA, ioctl_set_scratch_backing,
		0),
	HANDLER(AMDKFD_IOC_GET_TILE_CONFIG, ioctl_get_tile_config, 0),
	HANDLER(AMDKFD_IOC_SET_TRAP_HANDLER, ioctl_set_trap_handler, 0),
	HANDLER(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, ioctl_get_apertures_new,
		0),
	HANDLER(AMDKFD_IOC_ACQUIRE_VM, ioctl_acquire_vm, 0),
	HANDLER(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, ioctl_alloc_memory, 0),
	HANDLER(AMDKFD_IOC_FREE_MEMORY_OF_GPU, ioctl_free_memory, 0),
	HANDLER(AMDKFD_IOC_MAP_MEMORY_TO_GPU, ioctl_map_memory, 0),
	HANDLER(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, ioctl_unmap_memory, 0),
	HANDLER(AMDKFD_IOC_SET_CU_MASK, ioctl_set_cu_mask, 0),
	HANDLER(AMDKFD_IOC_GET_DMABUF_INFO, ioctl_get_dmabuf_info, 0),
	HANDLER(AMDKFD_IOC_IMPORT_DMABUF, ioctl_import_dmabuf, 0),
	HANDLER(AMDKFD_IOC_ALLOC_QUEUE_GWS, ioctl_alloc_queue_gws, 0),
	HANDLER(AMDKFD_IOC_SVM, ioctl_svm, 5),
	HANDLER(AMDKFD_IOC_SET_XNACK_MODE, ioctl_set_xnack_mode, 5),
	HANDLER(AMDKFD_IOC_AVAILABLE_MEMORY, ioctl_available_memory, 9),
	HANDLER(ABI_IOC_EXPORT_DMABUF, ioctl_export_dmabuf, 12),
	HANDLER(ABI_IOC_RUNTIME_ENABLE, ioctl_runtime_enable, 13),
	HANDLER(ABI_IOC_CREATE_PROCESS, NULL, 19),
	HANDLER(ABI_IOC_PROFILER, NULL, 23),
};

/* One ioctl, with its arguments copied in. */
struct invocation {
	const struct handle *file;
	unsigned call;
	unsigned request; /* As the kernel defines it. */
	size_t user_size;
	void *data;
};

static int check_svm_size(const struct invocation *invocation)
{
	const struct kfd_ioctl_svm_args *args = invocation->data;

	if (invocation->user_size <
	    sizeof(*args) + args->nattr * sizeof(args->attrs[0]))
		return refuse(EINVAL, "the request's size field must count the "
				      "attributes");
	return 0;
}

/*
 * When a MAP or UNMAP for several GPUs is made to fail, it succeeds for all but
 * the last.
 */
static int fail(const struct invocation *invocation, int error)
{
	struct kfd_ioctl_map_memory_to_gpu_args *args = invocation->data;

	stats_add(STAT_INJECTED_ERRORS, current.gpu, 1);
	if ((invocation->request == AMDKFD_IOC_MAP_MEMORY_TO_GPU ||
	     invocation->request == AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU) &&
	    args->n_devices > (uint64_t)args->n_success + 1) {
		args->n_devices--;
		handlers[invocation->call].run(args);
		args->n_devices++;
	}
	return error;
}

static int run(const struct invocation *invocation)
{
	unsigned call = invocation->call;
	int error = faults_ioctl_error(call);

	if (error)
		return fail(invocation, error);
	if (call >= CALL_KFD_END)
		return drm_ioctl(invocation->file, call, invocation->data);
	if (call == _IOC_NR(AMDKFD_IOC_SVM))
		error = check_svm_size(invocation);
	return error ? error : handlers[call].run(invocation->data);
}

/* Short arguments are zero-extended, and long ones are accepted. */
static int copy_and_run(struct invocation *invocation, uint64_t address)
{
	unsigned direction = _IOC_DIR(invocation->request);
	size_t size =
		max_u64(invocation->user_size, _IOC_SIZE(invocation->request));
	uint64_t small[SMALL_ARGUMENTS / sizeof(uint64_t)];
	char before[TRACE_ARGUMENTS];
	void *data = size > sizeof(small) ? malloc(size) : small;
	int error;

	if (!data)
		return -ENOMEM;
	invocation->data = memset(data, 0, size);
	if ((direction & _IOC_WRITE) &&
	    user_read(data, address, invocation->user_size)) {
		error = refuse(EFAULT, "the arguments cannot be read");
		goto out;
	}
	memcpy(before, data, min_u64(size, sizeof(before)));
	error = run(invocation);
	if (machine.trace)
		trace_ioctl(invocation->call, before, data, size, error);
	if ((direction & _IOC_READ) &&
	    user_write(address, data, invocation->user_size))
		error = refuse(EFAULT, "the results cannot be written");
out:
	invocation->data = NULL;
	if (data != small)
		free(data);
	return error;
}

static int admit_kfd(struct invocation *invocation)
{
	const struct handler *handler = &handlers[invocation->call];

	if (invocation->call == CALL_UNKNOWN ||
	    !kfd_at_least(handler->since_minor))
		return refuse(ENOTTY, "this KFD has no such ioctl");
	if (invocation->file->value != process->token)
		return refuse(EBADF, "another process opened this descriptor; "
				     "reopen /dev/kfd after fork()");
	if (!handler->run)
		return refuse(ENOSYS, "this ioctl is not simulated");
	invocation->request = handler->request;
	return 0;
}

static int admit_drm(struct invocation *invocation, unsigned request)
{
	invocation->request = drm_request(invocation->call);
	stats_add(STAT_DRM_IOCTLS, current.gpu, 1);
	if (!invocation->request)
		return refuse(EINVAL, "DRM ioctl %#x is not simulated",
			      request);
	return 0;
}

int kernel_ioctl(const struct handle *file, unsigned request, void *argument)
{
	struct invocation invocation = { file,
					 .user_size = _IOC_SIZE(request) };
	bool drm = file->kind == HANDLE_RENDER;
	int error;

	if (drm)
		invocation.call = drm_call(request);
	else if (_IOC_NR(request) < CALL_KFD_END)
		invocation.call = _IOC_NR(request);
	kernel_lock();
	current = (struct call_context){ call_name(invocation.call),
					 drm ? (int)file->gpu : NO_GPU };
	error = process_start();
	if (!error)
		error = drm ? admit_drm(&invocation, request)
			    : admit_kfd(&invocation);
	if (!error)
		error = copy_and_run(&invocation, (uint64_t)argument);
	stats_add(STAT_IOCTLS, current.gpu, 1);
	stats_add(STAT_CALLS + invocation.call, current.gpu, 1);
	if (machine.stats)
		kernel_publish_counters();
	kernel_unlock();
	return error;
}
