/* Orderings that C11 atomics do not give: towards devices, and MMIO. */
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

/* Take a line from whoever read it last, ahead of a store. It never faults. */
static inline void kfdrt_prefetch_for_write(const void *address)
{
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
}

/* An address that no other living thread has: that of its control block. */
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

/* One undivided store, which also releases earlier ordinary ones. */
#define kfdrt_mmio_write(reg, value) \
	__atomic_store_n(reg, value, __ATOMIC_RELEASE)
#define kfdrt_mmio_read(reg) __atomic_load_n(reg, __ATOMIC_ACQUIRE)

#endif
