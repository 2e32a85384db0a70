/*
 * The simulated gfx942 hardware, as a kernel drives it: the simulator's own, or
 * Linux through the emulated PCI device.
 *
 * The kernel's side owns everything that Linux owns: memory and its lifetime,
 * ioctl rules, doorbell and MMIO pages, events, the process's signal handlers,
 * option parsing and the statistics file. This side owns what the silicon and
 * its firmware own: page tables, caches, the AQL processor, SDMA engines and
 * their counters.
 *
 * Threads. One thread, "kfdsim-gpu", runs every GPU of the process. It starts
 * with the first queue, and blocks every signal but SIGSEGV and SIGBUS. Any
 * function here may be called from any thread, with the caller's locks held.
 * Hooks run on the GPU thread with no lock of this side held, so they may take
 * the kernel's locks and call any function here. No function waits for a hook,
 * so a hook can arrive just after its queue was destroyed: hooks name queues by
 * id, not by pointer.
 */
#ifndef KFDSIM_GPU_H
#define KFDSIM_GPU_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define GPU_PAGE_SIZE 4096u
#define GPU_MAX_XCCS 8
#define GPU_MAX_SDMA_ENGINES 16
#define GPU_CLOCK_HZ 100000000u

struct gpu;
struct gpu_queue;

/* ---- The process ---- */

enum gpu_access {
	GPU_READ = 1,
	GPU_WRITE = 2,
	GPU_EXECUTE = 4,
};

struct gpu_vm_fault {
	uint64_t address; /* Exact; KFD reports only its page. */
	enum gpu_access access;
	bool present; /* Mapped, but without the permission. */
	const char *client; /* Static text, such as "shader" or "SDMA". */
};

/* The values are KFD's exception codes: its mask is 1 << (code - 1). */
enum gpu_error {
	GPU_ERROR_WAVE_ABORT = 1,
	GPU_ERROR_ILLEGAL_INSTRUCTION = 4,
	GPU_ERROR_MEMORY_VIOLATION = 5,
	GPU_ERROR_DISPATCH_DIMENSIONS = 16,
	GPU_ERROR_DISPATCH_GROUP_SEGMENT = 17,
	GPU_ERROR_DISPATCH_CODE = 18,
	GPU_ERROR_PACKET_RESERVED = 19,
	GPU_ERROR_PACKET_UNSUPPORTED = 20,
	GPU_ERROR_DISPATCH_WORKGROUP_SIZE = 21,
	GPU_ERROR_DISPATCH_REGISTERS = 22,
	GPU_ERROR_PACKET_VENDOR = 23,
};

struct gpu_range;

enum gpu_walk {
	GPU_WALK_MAPPED,
	GPU_WALK_FAULT,
	GPU_WALK_RETRY, /* The queue waits, and the walk is repeated later. */
};

/*
 * @owner is gpu_config.owner. Set either miss or walk, and all the others but
 * reset, which only an injection calls.
 */
struct gpu_hooks {
	/*
	 * With XNACK on, an access met no mapping or too weak a one. Map the
	 * page and return true to have it retried, or return false for a fault.
	 */
	bool (*miss)(void *owner, uint64_t address, enum gpu_access access);
	/*
	 * An end-of-pipe, s_sendmsg or SDMA TRAP interrupt. Any mailbox write
	 * has been made. Only the low @id_bits of @event_id are valid.
	 */
	void (*interrupt)(void *owner, uint32_t event_id, unsigned id_bits);
	/* An s_sendmsg interrupt from a trap handler, with 24 bits of M0. */
	void (*trap_interrupt)(void *owner, uint32_t data);
	/* All queues of this GPU have stopped for good. */
	void (*vm_fault)(void *owner, const struct gpu_vm_fault *fault);
	/*
	 * The queue has stopped for good, and the reason is on stderr. An SDMA
	 * queue has no error word: a board hangs, and is then reset.
	 */
	void (*queue_error)(void *owner, uint32_t queue_id,
			    enum gpu_error error);
	/* An injected reset: all queues of this GPU have stopped for good. */
	void (*reset)(void *owner);
	/*
	 * For page tables that lie in memory. The mappings of this side are
	 * then only a TLB, which gpu_unmap() flushes. Fill @range with a
	 * mapping that allows @access, or else set @access->present. Unlike the
	 * other hooks it runs under this side's lock, and may call nothing
	 * here but gpu_clock().
	 */
	enum gpu_walk (*walk)(void *owner, struct gpu_vm_fault *access,
			      struct gpu_range *range);
};

struct gpu_options {
	struct gpu_hooks hooks;
	bool hostile;
	uint64_t seed;
	FILE *trace; /* One line a packet, or NULL. */
};

/** Call once, before anything else. It allocates and starts nothing. */
void gpu_setup(const struct gpu_options *options);

/** The clock that all GPUs share, in ticks of GPU_CLOCK_HZ. */
uint64_t gpu_clock(void);

/**
 * Have polled doorbells and stalled waits looked at now. Call it when a thread
 * is about to sleep on an event. Cheap, and safe in a signal handler.
 */
void gpu_kick(void);

/**
 * The SIGSEGV, SIGBUS and SIGTRAP handlers must call this early, and return at
 * once if it returns true. They must be installed, with SA_SIGINFO and
 * SA_NODEFER, before the first gpu_queue_create() or gpu_bar_attach(). It is
 * how vanished host memory becomes a VM fault, in which case it does not
 * return, and how CPU accesses to a BAR are seen.
 */
bool gpu_handle_signal(int signal, siginfo_t *info, void *context);

/*
 * For pthread_atfork(). Prepare after taking the kernel's own locks. The child
 * forgets every GPU and queue, whose handles it must not use, and may create
 * new ones; options and armed injections stay.
 */
void gpu_fork_prepare(void);
void gpu_fork_parent(void);
void gpu_fork_child(void);

/* ---- One GPU (a KFD node), as one process sees it ---- */

struct gpu_config {
	void *owner;
	unsigned index; /* Counted from 0; for messages and injections. */
	unsigned device; /* Partitions of one device share an HDP. */
	unsigned xccs;
	unsigned cus_per_xcc;
	bool behind_pcie; /* The link to system memory is PCIe: no APU. */
	bool host_atomics; /* The link to system memory carries atomics. */
};

/** One small allocation. Return: NULL if memory is short. */
struct gpu *gpu_create(const struct gpu_config *config);

/**
 * Free a GPU that has no queue left. No hook names its owner after this, so do
 * not call it from a hook, or with a lock that hooks take.
 */
void gpu_destroy(struct gpu *gpu);

/** Whether a miss calls the miss hook (XNACK on) or faults (the default). */
void gpu_set_xnack(struct gpu *gpu, bool on);

/** The second-level handler and its memory. A @code of 0 removes it. */
void gpu_set_trap_handler(struct gpu *gpu, uint64_t code, uint64_t memory);

/** Evict and restore all queues of @gpu. Calls nest. */
void gpu_suspend(struct gpu *gpu);
void gpu_resume(struct gpu *gpu);

/* ---- Page tables ---- */

enum gpu_mtype {
	GPU_MTYPE_RW,
	GPU_MTYPE_NC,
	GPU_MTYPE_CC,
	GPU_MTYPE_UC,
};

enum gpu_home {
	GPU_HOME_SYSTEM,
	GPU_HOME_LOCAL, /* This GPU's own VRAM. */
	GPU_HOME_PEER,
	GPU_HOME_DOORBELLS, /* A wave's store rings the queue that is there. */
};

struct gpu_range {
	uint64_t address; /* Page-aligned, as are size and host. */
	uint64_t size;
	/*
	 * Where this process reaches the bytes. Caches take it for the physical
	 * address, so give every GPU the same one. For userptr and SVM it is
	 * the user's address, which may vanish without notice.
	 */
	void *host;
	unsigned access; /* enum gpu_access bits. */
	enum gpu_mtype mtype;
	enum gpu_home home;
};

/** Map @range in place of whatever it overlaps. Return: 0 or -ENOMEM. */
int gpu_map(struct gpu *gpu, const struct gpu_range *range);

/**
 * Unmap any pages of the range, parts of mappings too. On return the GPU no
 * longer touches their host memory; call it while that still exists, since
 * caches are written back.
 */
void gpu_unmap(struct gpu *gpu, uint64_t address, uint64_t size);

/* ---- The host data path of a GPU behind PCIe ---- */

/**
 * The CPU has mapped VRAM, readable and writable, at @cpu; @host is a second
 * mapping of it, as in gpu_range. When hostile, stores through @cpu are held
 * back until a flush or a read-back. Not for an APU.
 */
void gpu_bar_attach(struct gpu *gpu, void *cpu, void *host, uint64_t size);

/** Call before the CPU's range is unmapped, replaced or given other rights. */
void gpu_bar_detach(void *cpu, uint64_t size);

/**
 * Poll @flush, a lasting second mapping of word 0 of the MMIO_REMAP page. This
 * side presets it. Where that page is trapped, call gpu_hdp_flush() instead.
 */
void gpu_hdp_poll(struct gpu *gpu, uint32_t *flush);

/** Safe in the handler of a trapped store. */
void gpu_hdp_flush(struct gpu *gpu);

/* ---- Queues ---- */

enum gpu_queue_type {
	GPU_QUEUE_AQL,
	GPU_QUEUE_SDMA,
};

struct gpu_queue_config {
	enum gpu_queue_type type;
	uint32_t id; /* KFD's queue id. */
	uint32_t doorbell_id;
	unsigned engine; /* SDMA only. */
	uint64_t ring; /* These three are GPU addresses. */
	uint64_t read_pointer;
	uint64_t write_pointer;
	uint64_t ring_size; /* Bytes, a power of two. */
	uint64_t start; /* 0, or what gpu_queue_preempt() gave. */
	/*
	 * The doorbell to poll, in a mapping that outlives the queue; this side
	 * presets it. NULL if stores are trapped and given to gpu_queue_ring().
	 */
	uint64_t *doorbell;
	/* Its place in the host memory of a GPU_HOME_DOORBELLS range. */
	const void *doorbell_on_bus;
};

/** Return: 0, -ENOMEM, or -EAGAIN if the GPU thread cannot start. */
int gpu_queue_create(struct gpu *gpu, const struct gpu_queue_config *config,
		     struct gpu_queue **queue);

/** Kill the queue's waves and free it. It touches no memory after this. */
void gpu_queue_destroy(struct gpu_queue *queue);

/** UPDATE_QUEUE: a queue that is not @active keeps its work but runs none. */
void gpu_queue_update(struct gpu_queue *queue, uint64_t ring,
		      uint64_t ring_size, bool active);

/**
 * Stop the queue, as gpu_queue_update() does. Return: whether it holds no work.
 * A new queue that starts at *@read can then take its place.
 */
bool gpu_queue_preempt(struct gpu_queue *queue, uint64_t *read);

/** A trapped doorbell store, counted here. Safe in the trap's handler. */
void gpu_queue_ring(struct gpu_queue *queue, uint64_t value);

/* ---- Counters ---- */

enum gpu_counter {
	GPU_COUNT_DOORBELLS, /* Exact only when trapped. */
	GPU_COUNT_DISPATCHES,
	GPU_COUNT_SDMA_COPIES, /* Linear, broadcast, swap and sub-window. */
	GPU_COUNT_INSTRUCTIONS,
	GPU_COUNT_WORKGROUPS,
	GPU_COUNT_AQL_PACKETS,
	GPU_COUNT_BARRIERS, /* AND and OR. */
	GPU_COUNT_BARRIER_VALUES,
	GPU_COUNT_PM4_BUFFERS,
	GPU_COUNT_SCRATCH_REQUESTS,
	GPU_COUNT_SDMA_PACKETS, /* All but NOPs. */
	GPU_COUNT_SDMA_BYTES,
	GPU_COUNT_SDMA_LINEAR,
	GPU_COUNT_SDMA_BROADCASTS,
	GPU_COUNT_SDMA_SWAPS,
	GPU_COUNT_SDMA_SUB_WINDOWS,
	GPU_COUNT_SDMA_FILLS,
	GPU_COUNT_SDMA_FENCES,
	GPU_COUNT_SDMA_POLLS,
	GPU_COUNT_SDMA_ATOMICS,
	GPU_COUNT_SDMA_TRAPS,
	GPU_COUNT_SDMA_TIMESTAMPS,
	GPU_COUNT_HDP_FLUSHES,
	GPU_COUNT_INTERRUPTS,
	GPU_COUNT_RETRY_FAULTS,
	GPU_COUNT_VM_FAULTS,
	GPU_COUNT_QUEUE_ERRORS,
	/* The fences of AQL headers. */
	GPU_COUNT_AGENT_ACQUIRES,
	GPU_COUNT_SYSTEM_ACQUIRES,
	GPU_COUNT_AGENT_RELEASES,
	GPU_COUNT_SYSTEM_RELEASES,
	/* What a wave's instruction or a PM4 command asks of an L2. */
	GPU_COUNT_L2_INVALIDATES,
	GPU_COUNT_L2_WRITE_BACKS,
	GPU_COUNT_COMPLETION_SIGNALS,
	GPU_COUNT_PCIE_KERNARG_BYTES,
	GPU_COUNT_PCIE_SIGNAL_BYTES,
	/* By waves and SDMA transfers, apart from the two above. */
	GPU_COUNT_PCIE_READ_BYTES,
	GPU_COUNT_PCIE_WRITTEN_BYTES,
	GPU_COUNT_XCC_WORKGROUPS, /* One for each XCC. */
	GPU_COUNT_ENGINE_COPIES = GPU_COUNT_XCC_WORKGROUPS + GPU_MAX_XCCS,
	GPU_COUNTERS = GPU_COUNT_ENGINE_COPIES + GPU_MAX_SDMA_ENGINES,
};

/** Its key in the statistics: "doorbells", "xcc3_workgroups", ... */
const char *gpu_counter_name(enum gpu_counter counter);

/** Takes no lock. Work is counted before its completion can be seen. */
uint64_t gpu_counter(const struct gpu *gpu, enum gpu_counter counter);

/* ---- Injected faults ---- */

enum gpu_injection_kind {
	GPU_INJECT_LOST_INTERRUPT, /* The nth interrupt is dropped. */
	GPU_INJECT_LOST_FENCE, /* The nth completion write is dropped. */
	GPU_INJECT_DEAD_ENGINE, /* SDMA engine @engine runs nothing more. */
	GPU_INJECT_DEAD_COMPUTE, /* AQL queues run nothing more. */
	GPU_INJECT_VM_FAULT, /* The nth packet faults. */
	GPU_INJECT_RESET, /* The GPU is reset at the nth packet. */
	GPU_INJECT_EVICTION, /* Queues stop for a while at the nth packet. */
};

struct gpu_injection {
	enum gpu_injection_kind kind;
	int gpu; /* gpu_config.index, or -1 for any. */
	uint64_t nth; /* Counted from now; 0 and 1 both mean the next. */
	int engine; /* DEAD_ENGINE; -1 for all. */
	unsigned milliseconds; /* EVICTION; 0 for 50. */
};

/** Arm a fault, before its GPU exists too. Return: 0, or -ENOSPC past 32. */
int gpu_inject(const struct gpu_injection *injection);

#endif
