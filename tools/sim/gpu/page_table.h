/* GPU addresses, and the accesses that engines make behind the caches. */
#ifndef KFDSIM_GPU_PAGE_TABLE_H
#define KFDSIM_GPU_PAGE_TABLE_H

#include "hw.h"

/** The mapping of @address, or NULL. Valid until the next translation. */
const struct gpu_range *hw_find(struct gpu *gpu, uint64_t address);

/**
 * The same for an access. Any mapping may change while a miss is retried.
 * Return: NULL, with the fault posted, if the step must end.
 */
const struct gpu_range *hw_translate(struct gpu_queue *queue, uint64_t address,
				     enum gpu_access access);

/** Return: the GPU address that reaches @host. This is a slow search. */
uint64_t hw_address_of(const struct gpu *gpu, const void *host);

static inline uint8_t *hw_host_in(const struct gpu_range *range,
				  uint64_t address)
{
	return (uint8_t *)range->host + (address - range->address);
}

static inline uint64_t hw_bytes_left(const struct gpu_range *range,
				     uint64_t address)
{
	return range->address + range->size - address;
}

/* The functions below abort the step on a fault. */

/** Cut *@size down to the bytes that follow the returned pointer. */
void *hw_span(struct gpu_queue *queue, uint64_t address, uint64_t *size,
	      enum gpu_access access);

/** Return: where this process reaches bytes that lie within one page. */
void *hw_host(struct gpu_queue *queue, uint64_t address,
	      enum gpu_access access);

/* These take naturally aligned addresses. Loads acquire, and stores release. */
uint32_t hw_load32(struct gpu_queue *queue, uint64_t address);
uint64_t hw_load64(struct gpu_queue *queue, uint64_t address);
void hw_store32(struct gpu_queue *queue, uint64_t address, uint32_t value);
void hw_store64(struct gpu_queue *queue, uint64_t address, uint64_t value);
void hw_add64(struct gpu_queue *queue, uint64_t address, uint64_t addend);

/*
 * The GPU reaches most memory through a second mapping. These report its
 * acquires and releases to ThreadSanitizer at the program's own address.
 */
#ifdef HW_THREAD_SANITIZER
void __tsan_acquire(void *address);
void __tsan_release(void *address);
#define hw_note_acquire(address) __tsan_acquire((void *)(address))
#define hw_note_release(address) __tsan_release((void *)(address))
#else
#define hw_note_acquire(address) ((void)(address))
#define hw_note_release(address) ((void)(address))
#endif

#endif
