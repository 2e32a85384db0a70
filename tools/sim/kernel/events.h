/* Events, and the interrupts and faults that set them. */
#ifndef KFDSIM_KERNEL_EVENTS_H
#define KFDSIM_KERNEL_EVENTS_H

#include "kernel/buffer.h"

int events_set(uint32_t id);
void events_signal_reset(struct device *device);

/** Get the event page for mmap(), without taking a reference. */
int events_map_page(uint64_t size, struct buffer **page);

int ioctl_create_event(void *data);
int ioctl_destroy_event(void *data);
int ioctl_set_event(void *data);
int ioctl_reset_event(void *data);

/** This drops the lock while it sleeps. */
int ioctl_wait_events(void *data);

/* The hardware's hooks, which take the lock themselves. */
void events_on_interrupt(void *owner, uint32_t id, unsigned id_bits);
void events_on_vm_fault(void *owner, const struct gpu_vm_fault *fault);
void events_on_reset(void *owner);

#endif
