/* Memory barriers and register accesses for devices, which C11 atomics do not
 * provide. */
#ifndef KFDRT_BASE_BARRIER_H
#define KFDRT_BASE_BARRIER_H

#include <stdint.h>

#ifndef __x86_64__
#error "kfdrt's barriers are written for x86-64"
#endif

/* Earlier stores, write-combined ones too, reach the GPU before later ones. */
static inline void kfdrt_store_fence(void)
{
	__asm__ volatile("sfence" ::: "memory");
}

/* Earlier stores leave the CPU before later loads are made. */
static inline void kfdrt_full_fence(void)
{
	__asm__ volatile("mfence" ::: "memory");
}

/* Fetch a cache line in exclusive state ahead of a store to it. This never
 * faults. */
static inline void kfdrt_prefetch_for_write(const void *address)
{
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
}

/* Identify this thread by the address of its thread control block, which no
 * other living thread has. */
static inline const void *kfdrt_this_thread(void)
{
	const void *self;

	__asm__("mov %%fs:0, %0" : "=r"(self));
	return self;
}

static inline void kfdrt_spin_pause(void)
{
	__asm__ volatile("pause");
}

/* Write a device's register with a single store, which is ordered after all
 * earlier ordinary stores. */
#define kfdrt_mmio_write(reg, value) \
	__atomic_store_n(reg, value, __ATOMIC_RELEASE)
#define kfdrt_mmio_read(reg) __atomic_load_n(reg, __ATOMIC_ACQUIRE)

#endif
