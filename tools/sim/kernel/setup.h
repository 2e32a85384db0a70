/* The ioctls that set a process up, and those that only answer a query. */
#ifndef KFDSIM_KERNEL_SETUP_H
#define KFDSIM_KERNEL_SETUP_H

int ioctl_get_version(void *data);
int ioctl_get_clock_counters(void *data);
int ioctl_get_apertures(void *data);
int ioctl_get_apertures_new(void *data);
int ioctl_get_tile_config(void *data);
int ioctl_acquire_vm(void *data);
int ioctl_set_memory_policy(void *data);
int ioctl_set_scratch_backing(void *data);
int ioctl_set_trap_handler(void *data);
int ioctl_set_xnack_mode(void *data);
int ioctl_runtime_enable(void *data);

#endif
