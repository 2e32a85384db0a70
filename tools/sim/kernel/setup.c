/* Linux: kfd_chardev.c, kfd_flat_memory.c. */
#include "kernel/setup.h"

#include "fs/handle.h"
#include "kernel/drm.h"
#include "kernel/process.h"
#include "kernel/svm.h"
#include "kernel/user.h"
#include "libc/signals.h"
#include "machine/faults.h"

#include <time.h>

#define NANOSECONDS 1000000000u

int ioctl_get_version(void *data)
{
	struct kfd_ioctl_get_version_args *args = data;

	args->major_version = faults.kfd_major;
	args->minor_version = faults.kfd_minor;
	return 0;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NANOSECONDS + now.tv_nsec;
}

int ioctl_get_clock_counters(void *data)
{
	struct kfd_ioctl_get_clock_counters_args *args = data;

	args->gpu_clock_counter = device_by_id(args->gpu_id) ? gpu_clock() : 0;
	args->cpu_clock_counter = read_clock(CLOCK_MONOTONIC_RAW);
	args->system_clock_counter = read_clock(CLOCK_BOOTTIME);
	args->system_clock_freq = NANOSECONDS;
	return 0;
}

static unsigned list_apertures(struct kfd_process_device_apertures *list,
			       unsigned room)
{
	const uint64_t lds = UINT64_C(1) << 48, scratch = UINT64_C(2) << 48;
	const struct device *device;
	unsigned count = 0;

	EACH_DEVICE(device, process->visible) {
		if (count == room)
			break;
		list[count++] = (struct kfd_process_device_apertures){
			.lds_base = lds,
			.lds_limit = lds | UINT32_MAX,
			.scratch_base = scratch,
			.scratch_limit = scratch | UINT32_MAX,
			.gpuvm_base = GPU_VA_START,
			.gpuvm_limit = GPU_VA_END - 1,
			.gpu_id = device->id,
		};
	}
	return count;
}

int ioctl_get_apertures(void *data)
{
	struct kfd_ioctl_get_process_apertures_args *args = data;

	args->num_of_nodes =
		list_apertures(args->process_apertures, NUM_OF_SUPPORTED_GPUS);
	return 0;
}

int ioctl_get_apertures_new(void *data)
{
	struct kfd_ioctl_get_process_apertures_new_args *args = data;
	struct kfd_process_device_apertures list[MAX_GPUS];
	unsigned nodes = machine.cpus + machine.gpus;

	if (!args->num_of_nodes) {
		args->num_of_nodes = __builtin_popcountll(process->visible);
		return 0;
	}
	if (args->num_of_nodes > nodes)
		return refuse(EINVAL,
			      "room for %u nodes, but there are only %u",
			      args->num_of_nodes, nodes);
	args->num_of_nodes = list_apertures(list, args->num_of_nodes);
	if (user_write(args->kfd_process_device_apertures_ptr, list,
		       args->num_of_nodes * sizeof(*list)))
		return refuse(EFAULT, "the array cannot be written");
	return 0;
}

int ioctl_get_tile_config(void *data)
{
	static const uint32_t unused[32];
	struct kfd_ioctl_get_tile_config_args *args = data;

	if (!device_by_id(args->gpu_id))
		return refuse(EINVAL, "no gpu_id %u", args->gpu_id);
	args->gb_addr_config = GB_ADDR_CONFIG;
	args->num_banks = args->num_ranks = 0;
	args->num_tile_configs = min_u64(args->num_tile_configs, 32);
	args->num_macro_tile_configs =
		min_u64(args->num_macro_tile_configs, 16);
	if (user_write(args->tile_config_ptr, unused,
		       args->num_tile_configs * sizeof(*unused)) ||
	    user_write(args->macro_tile_config_ptr, unused,
		       args->num_macro_tile_configs * sizeof(*unused)))
		return refuse(EFAULT, "an array cannot be written");
	return 0;
}

static int create_gpu(struct device *device)
{
	struct gpu *gpu = gpu_create(&(struct gpu_config){
		.owner = device,
		.index = device->index,
		.device = machine_package(device->index),
		.xccs = machine.gpu[device->index].board->xccs,
		.cus_per_xcc = machine.gpu[device->index].board->cus_per_xcc,
		.behind_pcie = !machine.board->apu,
		.host_atomics = machine.board->apu || !faults.no_atomics,
	});

	if (!gpu)
		return -ENOMEM;
	signals_install();
	gpu_set_xnack(gpu, process->xnack);
	device->gpu = gpu;
	process->acquired |= GPU_BIT(device->index);
	return 0;
}

int ioctl_acquire_vm(void *data)
{
	const struct kfd_ioctl_acquire_vm_args *args = data;
	struct device *device = device_by_id(args->gpu_id);
	struct handle file;
	int error;

	if (!device)
		return refuse(EINVAL, "no gpu_id %u", args->gpu_id);
	if (!handle_from_fd((int)args->drm_fd, &file) ||
	    file.kind != HANDLE_RENDER)
		return refuse(EINVAL, "descriptor %d is no render node",
			      (int)args->drm_fd);
	if (device->gpu && file.inode == device->render_inode)
		return 0;
	if (device->gpu)
		return refuse(EBUSY, "the process has acquired this GPU's VM "
				     "through another open file");
	if (file.gpu != device->index)
		return refuse(EINVAL, "the render node is another GPU's");
	if (file.value)
		return refuse(EINVAL, "this open file's VM is another "
				      "process's; reopen it after fork()");
	error = create_gpu(device);
	if (error)
		return error;
	device->render_inode = file.inode;
	file.value = true;
	return handle_update((int)args->drm_fd, &file);
}

int ioctl_set_memory_policy(void *data)
{
	const struct kfd_ioctl_set_memory_policy_args *args = data;
	struct device *device;

	if (args->default_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT ||
	    args->alternate_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT)
		return refuse(EINVAL, "a policy is 0 or 1");
	return device_bound(args->gpu_id, ESRCH, &device);
}

/* gfx9 takes scratch from the queue's descriptor, so the value is unused. */
int ioctl_set_scratch_backing(void *data)
{
	const struct kfd_ioctl_set_scratch_backing_va_args *args = data;
	struct device *device;

	return device_bound(args->gpu_id, ENODEV, &device);
}

int ioctl_set_trap_handler(void *data)
{
	const struct kfd_ioctl_set_trap_handler_args *args = data;
	struct device *device;
	int error = device_bound(args->gpu_id, ESRCH, &device);

	if (!error)
		gpu_set_trap_handler(device->gpu, args->tba_addr,
				     args->tma_addr);
	return error;
}

int ioctl_set_xnack_mode(void *data)
{
	struct kfd_ioctl_set_xnack_mode_args *args = data;
	bool wanted = args->xnack_enabled;
	struct device *device;
	int error;

	if (faults.no_svm)
		return refuse(EPERM, "the kernel has no SVM");
	if (args->xnack_enabled < 0) {
		args->xnack_enabled = process->xnack;
		return 0;
	}
	if (process->queue_count)
		return refuse(EBUSY, "XNACK cannot be set once a queue exists");
	if (wanted == process->xnack)
		return 0;
	error = svm_switch_xnack(wanted);
	if (error)
		return error;
	process->xnack = wanted;
	EACH_DEVICE(device, process->acquired)
		gpu_set_xnack(device->gpu, wanted);
	return 0;
}

int ioctl_runtime_enable(void *data)
{
	const struct abi_runtime_enable *args = data;
	bool enable = args->mode_mask & 1;

	if (enable && process->runtime_enabled)
		return refuse(EBUSY, "the runtime is enabled already");
	if (enable && process->queue_count)
		return refuse(EEXIST, "a queue exists already");
	process->runtime_enabled = enable;
	return 0;
}
