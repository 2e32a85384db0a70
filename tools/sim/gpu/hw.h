/*
 * What the parts of the hardware share.
 *
 * One lock, taken by hw_lock(), covers everything that is not marked atomic.
 * The GPU thread holds it for one step of one queue at a time. A step that
 * cannot go on (a VM fault, a bad packet, vanished host memory) is left by
 * hw_abort(), so engines keep all that they allocate reachable from the queue.
 */
#ifndef KFDSIM_GPU_HW_H
#define KFDSIM_GPU_HW_H

#include "../unsanitized.h"
#include "gpu.h"

#include <stdatomic.h>
#include <stddef.h>

#define MICROSECOND 1000ull
#define MILLISECOND 1000000ull
#define DOORBELL_SILENT UINT64_MAX

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HW_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#if defined(__SANITIZE_THREAD__)
#define HW_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HW_THREAD_SANITIZER 1
#endif
#endif

struct hw_page_table {
	void *tree; /* Of disjoint struct gpu_range, for tsearch(). */
	struct hw_tlb {
		const struct gpu_range *by_block[64];
		const struct gpu_range *by_page[256];
	} tlb;
};

struct gpu {
	struct gpu_config config;
	struct gpu *next;
	bool xnack;
	uint64_t trap_code, trap_memory;
	bool halted;
	unsigned suspensions;
	uint64_t evicted_until;
	struct hw_page_table pages;
	/* Only a hostile GPU has these, from its first dispatch on. */
	struct xcc_caches *caches;
	struct isa_code *code; /* The instruction cache. */
	uint32_t *hdp_flush;
	atomic_bool hdp_flush_trapped;
	_Atomic uint64_t counters[GPU_COUNTERS];
};

enum hw_progress {
	HW_IDLE, /* Nothing to do until a doorbell. */
	HW_STALLED, /* Waiting for memory to change. */
	HW_BUSY,
};

/* Each engine's queue begins with a struct gpu_queue. */
struct hw_engine {
	const char *name;
	size_t queue_size;
	enum hw_progress (*step)(struct gpu_queue *queue);
	void (*release)(struct gpu_queue *queue); /* Optional. */
};

extern const struct hw_engine aql_engine, sdma_engine;

struct gpu_queue {
	struct gpu *gpu;
	struct gpu_queue *next;
	const struct hw_engine *engine;
	struct gpu_queue_config config;
	uint64_t trapped_doorbell; /* Atomic. */
	/* These count packets for AQL and bytes for SDMA. Neither wraps. */
	uint64_t read, limit;
	uint64_t delayed_until;
	const char *client; /* Who is accessing memory, for a fault. */
	bool active;
	bool failed;
	/* An AQL packet's error, until the host lets its exception follow. */
	enum gpu_error rejection;
	bool has_work; /* Whether its last step left work undone. */
	/* A step that waits for a page, allocated by malloc(). */
	struct fiber *parked;
	bool explained_trap;
	/* It was destroyed while its step was inside the miss hook. */
	bool destroyed;
};

struct hw {
	struct gpu_options options;
	uint64_t random;
	struct gpu *gpus;
	struct gpu_queue *queues;
	struct gpu_queue *running; /* The queue whose step is under way. */
	/* The queue whose step is next in this round. */
	struct gpu_queue *upcoming;
	uint64_t now; /* When this round began. */
	uint64_t clock_read_at; /* The last round in which a wave read a clock.
				 */
	bool kicked; /* This round follows a gpu_kick(). */
	bool delivering; /* Hooks are running. */
	unsigned injections;
};

extern struct hw hw;

static inline uint64_t hw_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* A 64-bit field of a packet, low dword first. */
static inline uint64_t hw_join(const uint32_t *words)
{
	return words[0] | (uint64_t)words[1] << 32;
}

/*
 * Add to a counter. Use this only for those that the GPU thread alone writes.
 */
static inline void hw_count(struct gpu *gpu, unsigned counter, uint64_t amount)
{
	_Atomic uint64_t *total = &gpu->counters[counter];
	uint64_t old = atomic_load_explicit(total, memory_order_relaxed);

	atomic_store_explicit(total, old + amount, memory_order_relaxed);
}

/* gpu.c */
uint64_t hw_nanoseconds(void);
/** The next number below @bound from the hostile seed. */
uint64_t hw_random(uint64_t bound);

/* scheduler.c */
void hw_lock(void);
void hw_unlock(void);
int hw_start_thread(void);
void hw_forget_thread(void);
/** How long to leave alone something that has not moved for @waited ns. */
uint64_t hw_back_off(uint64_t waited);

/* guard.c */
/**
 * Call @run. Return: false if it aborted or touched vanished host memory, whose
 * address is then in *@vanished, which is otherwise NULL.
 */
bool hw_guard(void (*run)(void *), void *argument, void **vanished);
_Noreturn void hw_abort(void);
/** Set where hw_abort() lands, on a change of stacks. Return: the old place. */
struct landing *hw_swap_landing(struct landing *landing);

/* fiber.c */
typedef enum hw_progress hw_step_function(struct gpu_queue *queue);
/** Call @step on a stack of its own, or go on with the queue's parked step. */
enum hw_progress hw_step_in_fiber(struct gpu_queue *queue,
				  hw_step_function *step);
/**
 * Call from such a step, to let other queues run until this one's next turn.
 */
void hw_park(struct gpu_queue *queue);

/* report.c: hooks are called by hw_deliver(), between steps. */
void hw_interrupt(struct gpu_queue *queue, uint32_t event_id, unsigned id_bits);
void hw_trap_interrupt(struct gpu_queue *queue, uint32_t data);
void hw_vm_fault(struct gpu_queue *queue, uint64_t address,
		 enum gpu_access access, bool present);
void hw_reset(struct gpu *gpu);
/** Say on stderr what has gone wrong, without telling the program. */
void hw_explain(const struct gpu_queue *queue, const char *reason);
_Noreturn void hw_fail(struct gpu_queue *queue, enum gpu_error error,
		       const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/** Stop the queue for good, and send KFD the exception. */
void hw_raise(struct gpu_queue *queue, enum gpu_error error);
void hw_deliver(void);
void hw_forget_reports(void);
void hw_trace(const struct gpu_queue *queue, const char *name,
	      const uint32_t *words, unsigned count);

/* queue.c */
/** Return: whether the doorbell has rung since the last call. */
bool hw_take_doorbell(struct gpu_queue *queue, uint64_t *value);
/** If the GPU is hostile, pause the queue for a while, one time in @odds. */
bool hw_maybe_delay(struct gpu_queue *queue, unsigned odds);
void hw_free_queue(struct gpu_queue *queue);

/* inject.c */
/**
 * Count one occasion of @kind. Return: whether an injected fault strikes it.
 */
bool hw_injected(const struct gpu *gpu, enum gpu_injection_kind kind);
bool hw_engine_dead(const struct gpu_queue *queue);
/** Call before taking each packet; it may abort the step. */
void hw_inject_at_packet(struct gpu_queue *queue);

#endif
