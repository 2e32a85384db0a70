/*
 * An interpreter of gfx942 machine code.
 *
 * The caller describes a dispatch (isa_dispatch_prepare), starts a workgroup
 * of it in a reusable isa_group, and runs that in slices until it is done.
 * The interpreter owns registers, LDS and private memory; all other memory is
 * the caller's, behind struct isa_memory.
 *
 * Nothing here locks. A group and the isa_code that it runs from belong to one
 * thread at a time; a prepared dispatch is only read.
 */
#ifndef KFDSIM_ISA_H
#define KFDSIM_ISA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ISA_WAVE_LANES 64
#define ISA_MAX_GROUP_LANES 1024
#define ISA_MAX_LDS_BYTES 65536
#define ISA_MAX_PRIVATE_BYTES (128 * 1024)
#define ISA_DESCRIPTOR_BYTES 64
#define ISA_MAX_USER_SGPRS 16

/*
 * The kind of an access: one of the first four values, ORed with any of the
 * rest.
 */
enum isa_access {
	ISA_READ = 1 << 0,
	ISA_WRITE = 1 << 1,
	ISA_ATOMIC = 1 << 2,
	/* Instructions, in aligned lines of ISA_LINE_BYTES. */
	ISA_FETCH = 1 << 3,
	/* Through the scalar cache; its glc bit is passed as ISA_SC0. */
	ISA_SCALAR = 1 << 4,
	/* On an atomic, ISA_SC0 only says that the old value is wanted. */
	ISA_SC0 = 1 << 5,
	ISA_SC1 = 1 << 6,
	ISA_NT = 1 << 7,
};

#define ISA_LINE_BYTES 256

enum isa_cache_op {
	ISA_BUFFER_WBL2,
	ISA_BUFFER_INV,
	ISA_DCACHE_INV,
	ISA_DCACHE_WB,
	ISA_ICACHE_INV,
};

/* GPU addresses [base, base + size) are the bytes at host. */
struct isa_span {
	uint64_t base, size;
	void *host;
	/* Unless it is NULL, loads and stores add their bytes to this. */
	_Atomic uint64_t *moved;
};

/* One lane's read-modify-write, naturally aligned. */
struct isa_atomic {
	unsigned size; /* 4 or 8 */
	unsigned op; /* Private to the interpreter. */
	uint64_t data, compare;
};

/** Do @atomic on @host, atomically for the CPU too. Return: the old value. */
uint64_t isa_atomic_apply(const struct isa_atomic *atomic, void *host);

enum isa_status {
	ISA_DONE, /* Every wave has ended. */
	ISA_RUNNING, /* The slice is used up. */
	ISA_SLEEPING, /* Every wave is halted, waits or has run s_sleep. */
	ISA_TRAP, /* s_trap. Running again resumes after it. */
	ISA_FAULT, /* struct isa_memory refused an access. */
	ISA_ILLEGAL, /* An unknown opcode, operand or modifier. */
	ISA_VIOLATION, /* A bad descriptor, private address, alignment... */
	ISA_HAZARD, /* Strict mode: an s_waitcnt is missing. */
	ISA_NO_MEMORY, /* The host has run out of memory. */
};

/* Why a group stopped, for ISA_TRAP and all below it. */
struct isa_stop {
	uint64_t pc;
	uint64_t address; /* ISA_FAULT: the start of the refused access. */
	unsigned access; /* ISA_FAULT: its enum isa_access. */
	unsigned trap_id; /* ISA_TRAP: 2 is llvm.trap, 3 llvm.debugtrap. */
	char message[240]; /* One line, with the address and its words. */
};

/* What SET_TRAP_HANDLER was given. Without a handler, @code is 0. */
struct isa_handler {
	uint64_t code, memory;
};

/** Whether page tables can map @address. Any other is an ISA_VIOLATION. */
static inline bool isa_canonical(uint64_t address)
{
	return address >> 47 == 0 || address >> 47 == UINT64_MAX >> 47;
}

/*
 * The caller's memory. @context is the one given to isa_group_start(), and
 * @access a set of enum isa_access. The functions that return int return 0,
 * or anything else for a fault, which stops the group with ISA_FAULT.
 */
struct isa_memory {
	/*
	 * Optional fast path. Describe, in *@span, a range around @address (the
	 * larger the better) in which accesses of this kind may go straight to
	 * host memory; or return false, and read, write or atomic is called.
	 * A span is reused for equal @access until isa_group_run() returns or a
	 * cache instruction runs. It is never asked for ISA_FETCH.
	 */
	bool (*map)(void *context, uint64_t address, unsigned access,
		    struct isa_span *span);
	/*
	 * Any alignment, across pages too. Neighbouring lanes' adjacent bytes
	 * come as one call, so @size is up to 1024.
	 */
	int (*read)(void *context, uint64_t address, void *data, size_t size,
		    unsigned access);
	int (*write)(void *context, uint64_t address, const void *data,
		     size_t size, unsigned access);
	/* Find the bytes, then *old = isa_atomic_apply(atomic, bytes). */
	int (*atomic)(void *context, uint64_t address,
		      const struct isa_atomic *atomic, unsigned access,
		      uint64_t *old);
	/* Optional. @access holds the instruction's ISA_SC0 and ISA_SC1. */
	void (*cache)(void *context, enum isa_cache_op op, unsigned access);
	/* Optional. s_memrealtime (100 MHz) if @realtime, else s_memtime. */
	uint64_t (*clock)(void *context, bool realtime);
	/* Optional. s_sendmsg sendmsg(MSG_INTERRUPT), with the wave's M0. */
	void (*interrupt)(void *context, uint32_t m0, bool from_handler);
	/*
	 * Optional. A wave has trapped or raised an exception, and is to enter
	 * the handler that this returns. With none it skips an s_trap and halts
	 * at anything else. Without this function the group stops instead, as
	 * it does in the end after ISA_FAULT.
	 */
	struct isa_handler (*trap)(void *context, enum isa_status status,
				   const struct isa_stop *why);
};

/*
 * Decoded instructions, by GPU address: one for each address space and thread.
 * Like the hardware's instruction cache, it goes stale until invalidated.
 */
struct isa_code;

struct isa_code *isa_code_create(void);
void isa_code_destroy(struct isa_code *code);

/**
 * Fetch every line again before its next use. Cheap, also with groups
 * suspended: lines whose bytes have not changed keep their decoding.
 */
void isa_code_invalidate(struct isa_code *code);

struct isa_dispatch {
	/* The caller fills these. */
	const struct isa_memory *memory;
	uint8_t descriptor[ISA_DESCRIPTOR_BYTES];
	uint64_t descriptor_address;
	uint64_t packet_address, queue_address, kernarg_address, dispatch_id;
	uint32_t grid[3]; /* In work-items; the last groups may be partial. */
	uint32_t group_size[3];
	uint32_t lds_bytes; /* The packet's group_segment_size. */
	/*
	 * The packet's private_segment_size. The interpreter backs and bounds
	 * it; whether the queue has that much scratch is the caller's to check.
	 */
	uint32_t private_bytes;
	uint64_t shared_base, private_base; /* Flat apertures, 4 GiB each. */
	uint32_t doorbell_id; /* The queue's, for a trap handler. */
	/* Check s_waitcnt, and poison fresh registers and LDS. */
	bool strict;
	/* Act as firmware without kernarg preload: enter at the prologue. */
	bool no_preload;

	/* isa_dispatch_prepare() fills these. */
	uint32_t groups[3]; /* Workgroups in each dimension. */
	uint32_t kernarg_bytes; /* As the descriptor states them. */
	uint32_t fixed_lds_bytes, fixed_private_bytes;
	bool uses_scratch;
	uint64_t entry;
	uint32_t user_sgprs[ISA_MAX_USER_SGPRS];
	uint32_t user_sgpr_count, vgpr_count, agpr_count, rsrc1, rsrc2;
};

/**
 * Check the descriptor against the dispatch and work out the first registers.
 * Preloaded kernargs are read here, by memory->read(@context, ISA_READ).
 *
 * Return: ISA_DONE, or ISA_FAULT or ISA_VIOLATION with *@stop filled.
 */
enum isa_status isa_dispatch_prepare(struct isa_dispatch *dispatch,
				     void *context, struct isa_stop *stop);

/* A workgroup's waves and LDS. Keep and reuse it: starting it is then cheap. */
struct isa_group;

struct isa_group *isa_group_create(void);
void isa_group_destroy(struct isa_group *group);

struct isa_place {
	uint32_t id[3]; /* Of the workgroup in the grid. */
	uint32_t xcc, cu; /* What s_getreg reports. */
	void *context; /* For struct isa_memory. */
};

/**
 * Make @group a fresh workgroup of @dispatch, dropping whatever it held.
 * @dispatch must outlive the run.
 *
 * Return: 0 or -ENOMEM.
 */
int isa_group_start(struct isa_group *group,
		    const struct isa_dispatch *dispatch,
		    const struct isa_place *place);

/**
 * Run about @budget wave instructions, the waves taking turns. After
 * ISA_RUNNING, ISA_SLEEPING or ISA_TRAP, call again to go on.
 */
enum isa_status isa_group_run(struct isa_group *group, struct isa_code *code,
			      uint64_t budget);

const struct isa_stop *isa_group_stop(const struct isa_group *group);

/* Totals of the latest isa_group_run() alone. */
struct isa_counts {
	uint64_t instructions; /* One for a whole wave. */
	/* Global stores and atomics. A slice without any may be a spin loop. */
	uint64_t writes;
};

const struct isa_counts *isa_group_counts(const struct isa_group *group);

#endif
