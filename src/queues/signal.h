/* Signals, from a pool that every open GPU has mapped. Thread-safe. */
#ifndef KFDRT_QUEUES_SIGNAL_H
#define KFDRT_QUEUES_SIGNAL_H

#include "kfd/gpu.h"
#include "queues/aql_layout.h"

struct kfdrt_signal {
	struct amd_signal amd;
	/* SDMA timestamps want 32-byte alignment, as ROCr gives them. */
	_Alignas(32) uint64_t sdma_start_ticks;
	_Alignas(32) uint64_t sdma_end_ticks;
};

/* A mark: a signal, and the value that it will have counted down to. */
struct kfdrt_mark {
	struct kfdrt_signal *signal;
	int64_t value;
};

static inline void kfdrt_signal_reset(struct kfdrt_signal *signal,
				      int64_t value)
{
	*signal = (struct kfdrt_signal){ .amd.kind = AMD_SIGNAL_USER,
					 .amd.value = value };
}

/* Take a signal that holds @value. If the pool has to grow, it uses memory near
 * @gpu. */
int kfdrt_signal_take(struct kfdrt_gpu *gpu, int64_t value,
		      struct kfdrt_signal **signal);

/* Give a signal back. No packet may refer to it any more. */
void kfdrt_signal_give(struct kfdrt_signal *signal);

static inline int64_t kfdrt_signal_value(const struct kfdrt_signal *signal)
{
	return __atomic_load_n(&signal->amd.value, __ATOMIC_ACQUIRE);
}

void kfdrt_signals_close(void);

#endif
