/*
 * kfdrt: a userspace driver for AMD gfx942 GPUs.
 *
 * Errors. A function returns 0 or a negative errno, and after a failure
 * kfdrt_last_error() gives the cause in words. These have one meaning
 * throughout:
 *
 *   -EINVAL     a bad argument or entry; nothing was done
 *   -E2BIG      past a stated limit
 *   -ENOTSUP    this GPU, kernel or kind of memory cannot do it
 *   -EAGAIN     a KFDRT_STREAM_NONBLOCK stream is at its cap
 *   -ETIMEDOUT  the work has not finished yet
 *   -EFAULT     the GPU touched an address that it may not
 *   -EIO        the GPU was reset, refused a packet or tripped the watchdog
 *   -EBADF      the handle was inherited across fork()
 *   -ENOSPC     KFD grants no queue
 *   -EDEADLK    a host function would wait for its own stream
 *   -ESHUTDOWN  the last GPU was closed during the call
 *   -ESTALE     a graph or prepared batch uses memory that has been released
 *   -ESRCH      the memory or process behind an IPC handle is gone
 *   -EPROTO     a kernel has sent the host a damaged request
 *
 * Threads. Any function may be called from any thread, on any handle, except
 * that a handle must not be in use while it is destroyed. The waits, and some
 * calls that queue work, act on a pending pthread_cancel() before they have
 * done anything. No call is cancelled at any other point.
 *
 * Growth. Unknown flags and non-zero reserved fields are refused. A struct that
 * is passed with its size may grow at its end: pass sizeof.
 */
#ifndef KFDRT_H
#define KFDRT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct kfdrt_device kfdrt_device;
typedef struct kfdrt_stream kfdrt_stream;
typedef struct kfdrt_event kfdrt_event;
typedef struct kfdrt_batch kfdrt_batch;
typedef struct kfdrt_graph kfdrt_graph;
typedef struct kfdrt_module kfdrt_module;
typedef struct kfdrt_kernel kfdrt_kernel;

#define KFDRT_MAX_DEVICES 64
#define KFDRT_MAX_ENTRIES ((size_t)1 << 24)

/* Timeouts count nanoseconds. 0 only asks. */
#define KFDRT_FOREVER UINT64_MAX

/* A location is a device's index or one of these. */
#define KFDRT_HOST (-1)
#define KFDRT_NOWHERE (-2)

/* What a batch call stores in *bad when no single entry is at fault. */
#define KFDRT_NO_ENTRY SIZE_MAX

/* ---- The library ---- */

/** The library's version, as "major.minor.patch". */
const char *kfdrt_version(void);

/** Why this thread's last failed call failed. Valid until its next failure. */
const char *kfdrt_last_error(void);

/**
 * Set an option, as its environment variable does: "engine" is KFDRT_ENGINE.
 * It applies to later calls. kfdrt_option_info() lists them.
 */
int kfdrt_set_option(const char *name, const char *value);

/** Write an option's value as text. -ERANGE: @size is too small. */
int kfdrt_get_option(const char *name, char *value, size_t size);

struct kfdrt_option_info {
	const char *name;
	const char *help;
	/* The value that safe mode gives it, or NULL if it leaves it alone. */
	const char *safe_value;
};

/** Describe option number @index. -ENOENT: there are no more. */
int kfdrt_option_info(size_t index, struct kfdrt_option_info *info,
		      size_t info_size);

/* What the library has done since the first kfdrt_open(). */
struct kfdrt_counters {
	uint64_t ioctls;
	uint64_t queues;
	uint64_t doorbells;
	uint64_t dispatches;
	uint64_t sdma_packets; /* those that copy, swap or fill */
	uint64_t gpu_waits; /* barrier-value and poll packets */
	uint64_t cpu_copies;
	uint64_t staged_bytes;
	uint64_t interrupts; /* sleeps that an interrupt ended */
	uint64_t threads;
};

/** Read the totals. Subtract two readings to count what lies between. */
int kfdrt_read_counters(struct kfdrt_counters *counters, size_t counters_size);

/** Write rings, signals and the address map to a file for `kfdrt decode`. */
int kfdrt_dump(const char *path);

/**
 * Give back the memory that the library keeps for later work: what idle streams
 * hold, unless they are warmed, the scratch of idle shared queues, and its
 * cache of kernarg and staging buffers.
 */
void kfdrt_trim(void);

/**
 * Give 1 if the option "early_return" is on, and otherwise 0. Unlike
 * kfdrt_get_option() it takes no lock, so it can be asked before every copy.
 */
int kfdrt_returns_early(void);

/* ---- Devices ---- */

/**
 * Count the usable GPUs, after the *_VISIBLE_DEVICES variables of ROCr and HIP.
 * With none, the call fails and the cause says why.
 */
int kfdrt_device_count(int *count);

#define KFDRT_DEVICE_INTEGRATED 0x01 /* CPU and GPU share memory: MI300A */
#define KFDRT_DEVICE_LARGE_BAR 0x02 /* the CPU can address device memory */
#define KFDRT_DEVICE_HOST_ATOMICS 0x04
#define KFDRT_DEVICE_MANAGED 0x08 /* managed memory works */
#define KFDRT_DEVICE_XNACK 0x10 /* kernels can touch pageable memory */
#define KFDRT_DEVICE_SRAMECC 0x20
#define KFDRT_DEVICE_COOPERATIVE 0x40 /* it takes cooperative launches */

struct kfdrt_device_info {
	char name[64];
	char arch[16];
	uint64_t memory_bytes;
	uint64_t unique_id;
	uint64_t timestamp_hz;
	uint64_t peers; /* bit i: device i's memory is within reach */
	uint32_t flags;
	uint32_t kfd_major, kfd_minor;
	uint32_t node, gpu_id, render_minor;
	int32_t numa_node;
	uint32_t pci_domain, pci_bus, pci_device, pci_function, pci_device_id;
	uint32_t xccs, compute_units, waves_per_unit;
	uint32_t lds_bytes, l2_bytes; /* L2: as KFD lists it, or 0 */
	uint32_t clock_mhz, memory_clock_mhz, memory_bus_bits;
	uint32_t sdma_host_engines; /* numbered from 0 */
	uint32_t sdma_peer_engines; /* numbered after the host engines */
	uint32_t firmware, sdma_firmware;
	uint32_t asic_revision;
};

/** Describe a GPU, which need not be open. */
int kfdrt_device_info(int index, struct kfdrt_device_info *info,
		      size_t info_size);

/** Open a GPU. Opening it again gives the same handle, and is counted. */
int kfdrt_open(int index, kfdrt_device **device);

/**
 * Undo one kfdrt_open(). When no GPU is left open, work still pending is
 * abandoned, other threads' waits end with -ESHUTDOWN, a running host function
 * is waited for, and every handle, allocation and registration is released.
 * Other threads may be waiting, freeing, unregistering or preparing meanwhile,
 * but must not be queueing work.
 */
void kfdrt_close(kfdrt_device *device);

/** The index that @device was opened by, or an error. */
int kfdrt_device_index(const kfdrt_device *device);

/** Wait for what has been submitted to all of @device's streams. */
int kfdrt_device_wait(kfdrt_device *device, uint64_t timeout_ns);

/**
 * As kfdrt_device_wait(), but only for the KFDRT_STREAM_DEFAULT and
 * KFDRT_STREAM_ORDERED streams, those that have been destroyed included.
 */
int kfdrt_device_wait_ordered(kfdrt_device *device, uint64_t timeout_ns);

/** How much device memory can still be allocated, and how much there is. */
int kfdrt_device_memory(kfdrt_device *device, size_t *available, size_t *total);

/**
 * Let @device's kernels touch all of @peer's device memory, present and future.
 * Copies between GPUs do not need this.
 */
int kfdrt_enable_peer(kfdrt_device *device, kfdrt_device *peer);

/**
 * Return the error that has stopped @device for good, with its cause, or 0. It
 * makes no system call, and so knows only what some wait has noticed.
 */
int kfdrt_device_fault(kfdrt_device *device);

#define KFDRT_LINK_XGMI 0x1 /* otherwise PCIe */
#define KFDRT_LINK_ATOMICS 0x2

struct kfdrt_link_info {
	uint32_t flags;
	/* KFD's measure of distance: 15 for a hop of xGMI, 20 for one of PCIe.
	 */
	uint32_t weight;
};

/**
 * Describe the link from GPU @index to GPU @peer, without opening either.
 * -ENOENT: there is none.
 */
int kfdrt_link_info(int index, int peer, struct kfdrt_link_info *info,
		    size_t info_size);

/* ---- Memory: one address serves the CPU and every GPU ---- */

#define KFDRT_ALLOC_UNCACHED 0x01 /* bypass the GPU's caches */
#define KFDRT_ALLOC_COHERENT                             \
	0x02 /* for atomics shared with a running kernel \
	      */
#define KFDRT_ALLOC_SHAREABLE 0x04 /* device memory for kfdrt_export() */
#define KFDRT_ALLOC_STRICT 0x08 /* fail rather than spill to another socket */
#define KFDRT_ALLOC_HUGE 0x10 /* host memory in huge pages */
/* Place pinned memory by the calling thread's NUMA policy, if it has one. */
#define KFDRT_ALLOC_USER_POLICY 0x20
/* Device memory in one physical range, for RDMA. */
#define KFDRT_ALLOC_CONTIGUOUS 0x40

/* Allocations are aligned to 256 bytes at least, and are not cleared. */
int kfdrt_alloc_device(kfdrt_device *device, size_t size, uint32_t flags,
		       void **pointer);

/**
 * Pinned host memory near @device, which every open GPU can touch. From 2 MiB
 * up it is made of ordinary pages, and so serves O_DIRECT and RDMA. A forked
 * child shares it, unless it is KFDRT_ALLOC_HUGE or KFDRT_ALLOC_STRICT.
 */
int kfdrt_alloc_host(kfdrt_device *device, size_t size, uint32_t flags,
		     void **pointer);

/** Memory that moves between the host and the open GPUs. */
int kfdrt_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
			void **pointer);

/**
 * Release an allocation or import; NULL is ignored. It first waits for the work
 * that can touch it: calls that named it, and all kernels and indirect copies.
 * If that wait fails, the memory stays as it was and the call can be repeated.
 */
int kfdrt_free(void *pointer);

/* Map pieces as copies need them. Not for kernels, indirect operands,
 * memory values or prepared batches. */
#define KFDRT_REGISTER_LAZY 0x01
#define KFDRT_REGISTER_READ_ONLY 0x02 /* the GPU only reads it */
#define KFDRT_REGISTER_UNCACHED 0x04

/* Zero gives each field its default. */
struct kfdrt_register_options {
	uint32_t flags;
	uint32_t reserved;
	size_t piece_bytes; /* the most that one ioctl maps */
	size_t budget_bytes; /* lazy: the most that stays mapped */
	/* Called after each piece. Non-zero rolls back, with -ECANCELED. */
	int (*progress)(void *context, size_t done, size_t total);
	void *context;
};

/**
 * Let every open GPU touch host memory, at any alignment. @options may be NULL.
 * A failure leaves nothing registered. -EEXIST: it overlaps known memory.
 */
int kfdrt_register(void *pointer, size_t size,
		   const struct kfdrt_register_options *options,
		   size_t options_size);

/** Waits as kfdrt_free() does. -ENOENT: no registration starts at @pointer. */
int kfdrt_unregister(void *pointer);

enum kfdrt_memory_kind {
	KFDRT_MEMORY_PAGEABLE, /* anything that the library does not know */
	KFDRT_MEMORY_DEVICE,
	KFDRT_MEMORY_PINNED,
	KFDRT_MEMORY_REGISTERED,
	KFDRT_MEMORY_MANAGED,
};

struct kfdrt_pointer_info {
	void *base; /* of the allocation or registration; NULL if pageable */
	size_t size;
	size_t mapped_bytes; /* less than size if lazily registered */
	uint64_t id; /* never given to another allocation */
	uint64_t devices; /* bit i: device i can touch it now */
	uint32_t kind; /* enum kfdrt_memory_kind */
	uint32_t flags; /* as allocated or registered */
	int32_t device; /* that it was allocated on, or KFDRT_NOWHERE */
	uint32_t cpu_access; /* whether the CPU may dereference it */
};

/** Say what any pointer is. It makes no system call. */
int kfdrt_pointer_info(const void *pointer, struct kfdrt_pointer_info *info,
		       size_t info_size);

/**
 * Say where the page at @pointer lives: its location, as far as the kernel
 * tells, and its NUMA node, or -1. Either output may be NULL.
 */
int kfdrt_pointer_location(const void *pointer, int *location, int *numa_node);

/**
 * Attach a number of the caller's to the allocation or registration that starts
 * at @pointer. Its tag is 0 until then. -ENOENT: none starts there.
 */
int kfdrt_pointer_set_tag(const void *pointer, uint64_t tag);

/** Read that number back. -ENOENT: nothing starts at @pointer. */
int kfdrt_pointer_tag(const void *pointer, uint64_t *tag);

/**
 * Free or unregister all memory whose tag, ANDed with @mask, equals @tag, which
 * must not be 0. What cannot be released stays, and the first error is
 * returned.
 */
int kfdrt_release_tagged(uint64_t tag, uint64_t mask);

/** Get a dma-buf for a KFDRT_ALLOC_SHAREABLE allocation. Close it after use. */
int kfdrt_export(void *pointer, int *fd);

/** Map a dma-buf as device memory, until kfdrt_free(). @fd stays open. */
int kfdrt_import(kfdrt_device *device, int fd, void **pointer, size_t *size);

/* ---- Streams: work runs in the order of its submission ---- */

/* At the cap on pending work, return -EAGAIN instead of waiting. */
#define KFDRT_STREAM_NONBLOCK 0x001
/* How to wait. The default spins briefly and then sleeps. */
#define KFDRT_STREAM_SPIN 0x002
#define KFDRT_STREAM_SLEEP 0x004
/* Own hardware queues instead of borrowing them. */
#define KFDRT_STREAM_EXCLUSIVE 0x008
/* Use agent-scope fences between consecutive kernels, fills and copies of
 * device memory, as HIP does. Their results then reach the CPU and peers at the
 * next wait, event or change of engine, and not as each one ends. */
#define KFDRT_STREAM_AGENT_FENCES 0x010
/* Where kernel arguments and tables go. By default, arguments and large tables
 * go to device memory if the CPU can write it. */
#define KFDRT_STREAM_HOST_KERNARGS 0x020
#define KFDRT_STREAM_DEVICE_KERNARGS 0x040
/* Time every step, for kfdrt_stream_read_times(). */
#define KFDRT_STREAM_TIMESTAMPS 0x080
/* The implicit order of HIP's null stream. Work on a device's one DEFAULT
 * stream runs after all earlier work on its ORDERED streams, and theirs runs
 * after all of its earlier work. While one DEFAULT stream exists, another gets
 * -EBUSY. */
#define KFDRT_STREAM_DEFAULT 0x100
#define KFDRT_STREAM_ORDERED 0x200
/* Which queue's workgroups start first when several have some waiting. Not for
 * the DEFAULT stream. */
#define KFDRT_STREAM_HIGH_PRIORITY 0x400
#define KFDRT_STREAM_LOW_PRIORITY 0x800
/* Have a kernel that stays on the GPU do small copies, fills and value writes,
 * with no packet or doorbell, unless they follow other work that is pending. It
 * needs an AQL queue, which such streams share; if KFD refuses that, the stream
 * is not created. The options resident_idle_us, resident_max_bytes and
 * no_resident apply. */
#define KFDRT_STREAM_RESIDENT 0x1000
/* Make no queue until some work needs one: for a stream that may stay idle, or
 * that runs no kernel. */
#define KFDRT_STREAM_LAZY 0x4000

/**
 * Create a stream, which the caller destroys. The first few streams of a GPU
 * each add an AQL queue to its pool, so that no launch has to; further ones are
 * cheap. If KFD refuses that queue, the stream is made all the same.
 */
int kfdrt_stream_create(kfdrt_device *device, uint32_t flags,
			kfdrt_stream **stream);

/* How many different CU masks one GPU's streams may have at once. */
#define KFDRT_MAX_CU_MASKS 128

/**
 * As kfdrt_stream_create(), for a stream whose kernels and shader copies run
 * only on some compute units. Bit i of the @words words at @cu_mask allows unit
 * i / xccs of XCC i % xccs. The mask is copied, and bits past the last unit are
 * ignored. -EINVAL: it allows no unit. -ENOSPC: the GPU has KFDRT_MAX_CU_MASKS
 * other masks in use.
 */
int kfdrt_stream_create_masked(kfdrt_device *device, uint32_t flags,
			       const uint32_t *cu_mask, size_t words,
			       kfdrt_stream **stream);

/**
 * Change how later waits for @stream wait. @flags is KFDRT_STREAM_SPIN,
 * KFDRT_STREAM_SLEEP, or 0 for the default; anything else gets -EINVAL.
 */
int kfdrt_stream_set_wait(kfdrt_stream *stream, uint32_t flags);

/** Does not wait: work already submitted still runs. NULL is ignored. */
void kfdrt_stream_destroy(kfdrt_stream *stream);

/** The device that @stream was created on; NULL for a bad handle. */
kfdrt_device *kfdrt_stream_device(const kfdrt_stream *stream);

/**
 * Create queues and grow rings now, so that a batch of up to @entries copies
 * among device and pinned memory makes no system call and allocates nothing.
 * The host pages of its rings are faulted in too.
 */
int kfdrt_stream_warm(kfdrt_stream *stream, size_t entries);

/**
 * Wait for what has been submitted. A step that failed on the host after its
 * call returned, such as a prefetch, is reported once: by the next wait for
 * this stream, its device or one of its events, or for the DEFAULT stream if
 * this one is ORDERED. Later work still runs, on streams that wait for this one
 * too. A log or trace that cannot be written is reported by any next wait.
 */
int kfdrt_stream_wait(kfdrt_stream *stream, uint64_t timeout_ns);

/** Make later work on @stream wait for what @other, on any GPU, holds now. */
int kfdrt_stream_wait_stream(kfdrt_stream *stream, kfdrt_stream *other);

/** Keep later work from the GPU until kfdrt_stream_ring() or a wait for it. */
int kfdrt_stream_hold(kfdrt_stream *stream);

/** End a hold, with one doorbell for each run of work on one queue. */
int kfdrt_stream_ring(kfdrt_stream *stream);

/**
 * Call @function on a thread of the library, in stream order. If it blocks,
 * only this stream stalls. It is never called if the stream fails first. It
 * must not wait for later work, as kfdrt_free() may: on its own stream that
 * gets -EDEADLK.
 */
int kfdrt_host_function(kfdrt_stream *stream, void (*function)(void *context),
			void *context);

enum kfdrt_condition {
	KFDRT_WAIT_EQUAL, /* (*address & mask) == value */
	KFDRT_WAIT_NOT_EQUAL,
	KFDRT_WAIT_AT_LEAST, /* unsigned */
	KFDRT_WAIT_REACHED, /* the signed difference is >= 0: counters may wrap
			     */
	KFDRT_WAIT_ANY_SET, /* (*address & mask & value) != 0 */
	KFDRT_WAIT_ANY_CLEAR, /* ~((*address & mask) | (value & mask)) & mask */
};

/** Stall the stream until a word of @width 4 or 8 bytes meets a condition. */
int kfdrt_stream_wait_value(kfdrt_stream *stream, const void *address,
			    size_t width, enum kfdrt_condition condition,
			    uint64_t value, uint64_t mask);

/** Store a word of @width 4 or 8 bytes, whole, after earlier work is visible.
 */
int kfdrt_stream_write_value(kfdrt_stream *stream, void *address, size_t width,
			     uint64_t value);

/* The flag of a KFDRT_WORK_WRITE_VALUE that is kfdrt_stream_add_value(). */
#define KFDRT_VALUE_ADD 0x1

/**
 * As kfdrt_stream_write_value(), but add @value to the word, atomically with
 * respect to other GPUs and the CPU. The sum wraps, so a negative subtracts.
 * -ENOTSUP: it is in host memory, and the GPU lacks KFDRT_DEVICE_HOST_ATOMICS.
 */
int kfdrt_stream_add_value(kfdrt_stream *stream, void *address, size_t width,
			   uint64_t value);

/* ---- Events: points in a stream ---- */

#define KFDRT_EVENT_TIMED 0x1 /* take a GPU timestamp */

/** An event belongs to no device, and may be destroyed while it is pending. */
int kfdrt_event_create(uint32_t flags, kfdrt_event **event);
void kfdrt_event_destroy(kfdrt_event *event);

/** Move @event to the end of @stream. Until then it counts as reached. */
int kfdrt_event_record(kfdrt_event *event, kfdrt_stream *stream);
int kfdrt_event_wait(kfdrt_event *event, uint64_t timeout_ns);

/** Make later work on @stream wait for where @event stands now, on any GPU. */
int kfdrt_stream_wait_event(kfdrt_stream *stream, kfdrt_event *event);

/** When a timed event was reached, on CLOCK_MONOTONIC; else -ETIMEDOUT. */
int kfdrt_event_time(kfdrt_event *event, uint64_t *time_ns);
int kfdrt_event_elapsed(kfdrt_event *start, kfdrt_event *end,
			int64_t *elapsed_ns);

/* ---- Copies ---- */

/* Flags of an entry. Given to a call, they apply to all of its entries. The
 * source is read in stream order unless one of the first two says otherwise. */
/* Before the call returns. For a swap, an indirect source or more bytes than
 * the option pending_cap, the call then waits for the stream. */
#define KFDRT_COPY_READ_IN_CALL 0x01
#define KFDRT_COPY_READ_ANY_TIME                    \
	0x02 /* between the call and the copy's end \
	      */
#define KFDRT_COPY_SWAP 0x04 /* exchange the ranges; not for boxes */
/* The operand is an 8-byte slot whose content, when the copy runs, is the
 * address, which the stream's GPU must be able to touch. Not for boxes or
 * swaps. */
#define KFDRT_COPY_INDIRECT_SRC 0x08
#define KFDRT_COPY_INDIRECT_DST 0x10
/* A pageable source may be reused when the call returns. It
 * is read during the call, unless a pending copy may write it. Then it is read
 * in stream order, and the call waits, unless that copy writes all of it: such
 * a source has to stay as that copy leaves it. The flag does nothing to other
 * sources, or in a graph. */
#define KFDRT_COPY_READ_PAGEABLE_IN_CALL 0x20
/* Use this engine if it can do the copy; without a queue for it, the call
 * fails. KFDRT_ENGINE overrides these. */
#define KFDRT_COPY_SHADER 0x100
#define KFDRT_COPY_SDMA 0x200
#define KFDRT_COPY_CPU 0x400

/* Flags of a call only. */
/* An entry whose src equals an earlier entry's dst runs after that entry. */
#define KFDRT_COPY_CHAINED 0x1000
/* Fail with -EREMOTE unless each entry has device memory at one end at least,
 * and pageable memory at neither. */
#define KFDRT_COPY_DIRECT 0x2000
/* Fail with -EXDEV if an entry would run on a GPU other than the stream's,
 * because all of its device memory is there. */
#define KFDRT_COPY_LOCAL 0x4000
/* Be done with host memory on return, as HIP's single copies are. Unless the
 * call would pass KFDRT_COPY_DIRECT, it waits for its copies and reports errors
 * as kfdrt_stream_wait() does. Up to 64 KiB from pageable to device memory are
 * read during the call instead, unless a pending copy writes pageable memory.
 * The flag does nothing in a graph. */
#define KFDRT_COPY_HOST_SYNC 0x10000
/* Fail with -EREMOTE if an entry is pageable at every end that is named. */
#define KFDRT_COPY_KNOWN_DST 0x20000
#define KFDRT_COPY_KNOWN_SRC 0x40000
/* Be done with pageable memory on return. The call waits for its copies if one
 * writes such memory, or reads it in stream order. The flag does nothing in a
 * graph. */
#define KFDRT_COPY_PAGEABLE_SYNC 0x80000
/* For kfdrt_copy_blocks() alone: read lists in host memory in stream order, as
 * those in device memory are. */
#define KFDRT_COPY_LISTS_IN_ORDER 0x100000
/* Whatever goes to SDMA goes to engine @n. */
#define KFDRT_COPY_SDMA_ENGINE(n) (((uint32_t)(n) + 1) << 24)

struct kfdrt_copy {
	void *dst;
	const void *src;
	size_t size;
	uint32_t flags;
	uint32_t reserved;
};

/* depth slices of height rows of width bytes. Pitches count bytes, from row to
 * row and from slice to slice; 0 means packed. */
struct kfdrt_box {
	void *dst;
	const void *src;
	size_t width, height, depth;
	size_t dst_row_pitch, dst_slice_pitch;
	size_t src_row_pitch, src_slice_pitch;
	uint32_t flags;
	uint32_t reserved;
};

/** Copy between any two kinds of memory, in stream order. */
int kfdrt_copy(kfdrt_stream *stream, void *dst, const void *src, size_t size,
	       uint32_t flags);

/**
 * Queue @count copies, which are unordered among themselves: none may write
 * what another reads or writes, nor its own source. Empty entries do nothing.
 * The array may be reused on return. An operand lies within one allocation, or
 * within registrations that follow one another with no gap.
 *
 * The batch is checked whole. On failure nothing is copied, and *@bad, unless
 * @bad is NULL, is the first entry at fault or KFDRT_NO_ENTRY.
 */
int kfdrt_copy_batch(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		     size_t count, uint32_t flags, size_t *bad);

/** As kfdrt_copy_batch(), from three arrays. */
int kfdrt_copy_arrays(kfdrt_stream *stream, void *const *dsts,
		      const void *const *srcs, const size_t *sizes,
		      size_t count, uint32_t flags, size_t *bad);

/** As kfdrt_copy_batch(), for pitched boxes. */
int kfdrt_copy_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad);

/* Block n of a layer lies at dst + n * dst_stride, and at src + n * src_stride.
 * A stride counts bytes and is at least a block's size; 0 means packed. */
struct kfdrt_layer {
	void *dst;
	const void *src;
	size_t dst_stride, src_stride;
};

struct kfdrt_blocks {
	const struct kfdrt_layer *layers;
	size_t layer_count;
	size_t block_size;
	size_t dst_blocks, src_blocks; /* how many each layer holds */
	const void *dst_numbers, *src_numbers; /* the two lists */
	size_t count; /* of the numbers in each list */
	uint32_t number_size; /* 4 or 8 bytes, and aligned to that */
	uint32_t reserved;
};

/**
 * In every layer and for every i, copy block src_numbers[i] to block
 * dst_numbers[i]. The blocks are unordered as a batch's entries are, and each
 * end of a layer, with all the blocks that it holds, counts as one operand.
 * @flags is 0 or KFDRT_COPY_LISTS_IN_ORDER. @blocks and its layers may be
 * reused on return.
 *
 * A list in host memory is read during the call, and may be reused on return. A
 * number in it that is past the layers' blocks gives -EINVAL, with nothing
 * copied, and *@bad, unless @bad is NULL, is its place in the list. In every
 * other case *@bad is KFDRT_NO_ENTRY.
 *
 * A list in device or managed memory is read in stream order, at each replay if
 * the call is in a graph. The blocks of a bad number are then left out, and the
 * next wait gives -EINVAL, as kfdrt_stream_wait() describes. After a graph's
 * replay, that is the next wait for any stream.
 */
int kfdrt_copy_blocks(kfdrt_stream *stream, const struct kfdrt_blocks *blocks,
		      uint32_t flags, size_t *bad);

/**
 * Repeat the low @pattern_size (1, 2, 4 or 8) bytes of @pattern over @size
 * bytes, a multiple of it. @flags may choose an engine, and may have
 * KFDRT_COPY_KNOWN_DST.
 */
int kfdrt_fill(kfdrt_stream *stream, void *dst, uint64_t pattern,
	       size_t pattern_size, size_t size, uint32_t flags);

/** As kfdrt_fill(), over the destination of @box. Its source is ignored. */
int kfdrt_fill_box(kfdrt_stream *stream, const struct kfdrt_box *box,
		   uint64_t pattern, size_t pattern_size, uint32_t flags);

/* ---- Prepared batches: graphs of one node, checked and planned once ---- */

/** Check a batch as the copy calls do, and keep its plan for kfdrt_replay(). */
int kfdrt_prepare_copies(kfdrt_device *device, const struct kfdrt_copy *copies,
			 size_t count, uint32_t flags, size_t *bad,
			 kfdrt_batch **batch);
int kfdrt_prepare_boxes(kfdrt_device *device, const struct kfdrt_box *boxes,
			size_t count, uint32_t flags, size_t *bad,
			kfdrt_batch **batch);

/**
 * Run @batch on any stream of its device. If it stages pageable memory, its
 * replays run in the order of their calls, across streams. -ESTALE: memory that
 * it uses has been freed or unregistered.
 */
int kfdrt_replay(kfdrt_stream *stream, kfdrt_batch *batch);

/** Waits for its pending replays; if that fails, its memory stays until the
 * last close. NULL is ignored. */
void kfdrt_batch_destroy(kfdrt_batch *batch);

/* ---- Plans and times ---- */

enum kfdrt_engine {
	KFDRT_ENGINE_SHADER,
	KFDRT_ENGINE_SDMA,
	KFDRT_ENGINE_CPU,
};

/* What one engine does for a call. */
struct kfdrt_step {
	const char *what; /* "copy", "boxes", "stage", "kernel", ... */
	const char *why; /* the reason for the engine */
	uint64_t call; /* counts a stream's submissions, from 1 */
	uint64_t entries; /* after merging and splitting */
	uint64_t bytes;
	uint64_t packets;
	uint64_t start_ns, end_ns; /* CLOCK_MONOTONIC; 0 in a plan */
	uint32_t order; /* in a plan: steps of equal order run side by side */
	uint32_t engine; /* enum kfdrt_engine */
	int32_t device; /* or KFDRT_HOST */
	int32_t sdma_engine; /* or -1 */
};

/** Receives each step, which lasts for the call. It must not call kfdrt. */
typedef void kfdrt_step_visitor(void *context, const struct kfdrt_step *step);

/** Check and plan a batch as the copy call would now, but do not run it. */
int kfdrt_plan_copies(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		      size_t count, uint32_t flags, size_t *bad,
		      kfdrt_step_visitor *visit, void *context);
int kfdrt_plan_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad,
		     kfdrt_step_visitor *visit, void *context);

/**
 * Hand over, oldest first, the finished steps of a KFDRT_STREAM_TIMESTAMPS
 * stream that have not been read yet. The newest 65,536 are kept.
 */
int kfdrt_stream_read_times(kfdrt_stream *stream, kfdrt_step_visitor *visit,
			    void *context);

/** Write @device's tuning profile as the text of a profile file. */
int kfdrt_device_profile(kfdrt_device *device, char *text, size_t size);

/* ---- Managed memory ---- */

struct kfdrt_range {
	void *pointer;
	size_t size;
	int32_t location; /* where to prefetch to; a plain discard ignores it */
	uint32_t reserved;
};

/* The contents of the ranges, and no other byte, become undefined first. */
#define KFDRT_PREFETCH_DISCARD 0x1

/**
 * Move managed ranges, and with XNACK pageable ones, in stream order. Device
 * memory stays where it is. Checked whole, like kfdrt_copy_batch().
 */
int kfdrt_prefetch_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			 size_t count, uint32_t flags, size_t *bad);

/** Give up the contents of ranges, in stream order. They stay accessible. */
int kfdrt_discard_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			size_t count, uint32_t flags, size_t *bad);

enum kfdrt_advice {
	KFDRT_ADVISE_READ_MOSTLY,
	KFDRT_ADVISE_NOT_READ_MOSTLY,
	KFDRT_ADVISE_PREFER, /* a location; KFDRT_NOWHERE clears it */
	KFDRT_ADVISE_ACCESSED_BY, /* a location */
	KFDRT_ADVISE_NOT_ACCESSED_BY,
	KFDRT_ADVISE_COARSE_GRAIN,
	KFDRT_ADVISE_FINE_GRAIN,
};

/** Advise on managed or registered memory, at once. */
int kfdrt_advise(const void *pointer, size_t size, enum kfdrt_advice advice,
		 int location);

/* What holds for a whole range. A location that varies is KFDRT_NOWHERE. */
struct kfdrt_range_info {
	uint64_t accessed_by; /* bit i: device i */
	int32_t preferred;
	int32_t last_prefetch;
	uint32_t read_mostly;
	uint32_t coarse_grain;
};

/** Read back what advice and prefetches have set on a range. */
int kfdrt_range_info(const void *pointer, size_t size,
		     struct kfdrt_range_info *info, size_t info_size);

/**
 * Say where the last prefetch that was asked of a range sends it, whether or
 * not that has run yet. KFDRT_NOWHERE: there was none, or its pages differ. A
 * graph's prefetch counts only once it has run.
 */
int kfdrt_prefetch_target(const void *pointer, size_t size, int *location);

/* ---- Memory pools: allocate and free in stream order ---- */

typedef struct kfdrt_mempool kfdrt_mempool;

/**
 * Create an empty pool of @device's memory, which never holds more than
 * @max_bytes. 0 sets no limit. With KFDRT_ALLOC_SHAREABLE in @flags, its buffer
 * objects serve nothing else, so an importer reaches only this pool's memory.
 */
int kfdrt_mempool_create(kfdrt_device *device, size_t max_bytes, uint32_t flags,
			 kfdrt_mempool **pool);

/**
 * Does not wait. What was allocated from @pool stays valid until it is freed,
 * and then goes back to the system. NULL is ignored.
 */
void kfdrt_mempool_destroy(kfdrt_mempool *pool);

/**
 * Allocate device memory from @pool for the work that follows on @stream, which
 * may be of any device. Other work has to be ordered after this call first. It
 * never waits for the GPU, and makes a system call only if the pool has to
 * grow. -ENOMEM: it cannot grow; waiting for pending frees may make room.
 * -ENOTSUP: @stream is capturing.
 */
int kfdrt_alloc_async(kfdrt_stream *stream, kfdrt_mempool *pool, size_t size,
		      void **pointer);

/**
 * Free whatever kfdrt_free() takes, once @stream has done its earlier work, and
 * without waiting for that. Order all other uses of the memory before this
 * call. No later call may name it. A failure leaves the memory as it was.
 * For a pool's memory @stream may be NULL, which says that its uses are over.
 * -EINVAL: also for shared memory that is open more than once.
 * -ENOTSUP: @stream is capturing.
 */
int kfdrt_free_async(kfdrt_stream *stream, void *pointer);

enum kfdrt_mempool_attribute {
	/* A stream may have what another has freed, if: it has queued a wait
	 * for that; the other has got that far; or the pool cannot grow, and
	 * then the stream is made to wait. Each is 0 or 1, and 1 at first. */
	KFDRT_MEMPOOL_REUSE_AWAITED,
	KFDRT_MEMPOOL_REUSE_FINISHED,
	KFDRT_MEMPOOL_REUSE_BY_WAITING,
	/* A wait for a stream, event or device trims the pool to this many
	 * bytes. It is 0 at first. UINT64_MAX keeps the pool warm. */
	KFDRT_MEMPOOL_RELEASE_THRESHOLD,
	/* The bytes that it holds, and those that are allocated. They cannot be
	 * set, and their peaks only to 0. */
	KFDRT_MEMPOOL_RESERVED,
	KFDRT_MEMPOOL_RESERVED_PEAK,
	KFDRT_MEMPOOL_USED,
	KFDRT_MEMPOOL_USED_PEAK,
};

/** Read one of @pool's settings or statistics. */
int kfdrt_mempool_get(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t *value);

/** Change a setting, or reset a peak. -EINVAL: it cannot take @value. */
int kfdrt_mempool_set(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t value);

/**
 * Give unused memory back until @pool holds at most @keep_bytes. It does not
 * wait, so memory that pending work may touch stays.
 */
int kfdrt_mempool_trim(kfdrt_mempool *pool, size_t keep_bytes);

/**
 * Let @device's kernels touch all of @pool's memory, present and future.
 * -ENOTSUP: it has no link to the pool's GPU.
 */
int kfdrt_mempool_enable_peer(kfdrt_mempool *pool, kfdrt_device *device);

/* ---- Virtual memory: addresses and memory are allocated apart ---- */

/* Every address, size and offset here is a multiple of this. */
#define KFDRT_GRANULE 4096

/* In kfdrt_pointer_info.flags: a mapping made by kfdrt_map(), and memory that
 * kfdrt_import() or kfdrt_ipc_open() gave. */
#define KFDRT_POINTER_VIRTUAL 0x10000
#define KFDRT_POINTER_IMPORTED 0x20000

/**
 * Reserve addresses that nothing can touch yet. @alignment is 0 or a power of
 * two. They start at @hint if that is free and aligned, and otherwise anywhere.
 * A GPU must be open, and the last close takes them back.
 */
int kfdrt_reserve(size_t size, size_t alignment, void *hint, void **pointer);

/** Give back a whole reservation. -EBUSY: something is still mapped in it. */
int kfdrt_unreserve(void *pointer, size_t size);

/* Memory without an address. The number is never 0 and never given out twice,
 * and one that has been released gets -EINVAL. */
typedef uint64_t kfdrt_backing;

#define KFDRT_BACKING_HOST 0x1000 /* pinned host memory, not device memory */

/**
 * Allocate a backing on or near @device, with one reference for the caller.
 * @flags may also hold KFDRT_ALLOC_UNCACHED and KFDRT_ALLOC_COHERENT. @tag is
 * a number of the caller's, which kfdrt_backing_info() gives back.
 */
int kfdrt_backing_create(kfdrt_device *device, size_t size, uint32_t flags,
			 uint64_t tag, kfdrt_backing *backing);

/** As kfdrt_backing_create(), from an AMD GPU's dma-buf. @fd stays open. */
int kfdrt_backing_import(kfdrt_device *device, int fd, uint64_t tag,
			 kfdrt_backing *backing);

/** Get a dma-buf of a backing. Close it after use. */
int kfdrt_backing_export(kfdrt_backing backing, int *fd);

/** Take one more reference to the backing that is mapped at @pointer. */
int kfdrt_backing_retain(const void *pointer, kfdrt_backing *backing);

/** Drop a reference. The memory goes with the last reference and mapping. */
int kfdrt_backing_release(kfdrt_backing backing);

struct kfdrt_backing_info {
	size_t size;
	uint64_t tag;
	uint32_t flags; /* as created; an import has only KFDRT_BACKING_HOST */
	int32_t device; /* that it was created on or imported for */
};

/** Describe a backing. It makes no system call. */
int kfdrt_backing_info(kfdrt_backing backing, struct kfdrt_backing_info *info,
		       size_t info_size);

/**
 * Map @size bytes from @offset of a backing at vacant addresses of one
 * reservation. A backing can be mapped any number of times. Nothing can touch
 * the mapping until kfdrt_set_access() allows it.
 */
int kfdrt_map(void *pointer, size_t size, kfdrt_backing backing, size_t offset);

/**
 * Remove whole mappings that follow one another. It waits as kfdrt_free() does,
 * and if that wait fails they all stay.
 */
int kfdrt_unmap(void *pointer, size_t size);

enum kfdrt_access {
	KFDRT_ACCESS_NONE = 0,
	KFDRT_ACCESS_READ = 1,
	KFDRT_ACCESS_READ_WRITE = 3,
};

/**
 * Say what the host or an open GPU may do to whole mappings that follow one
 * another. Changing a GPU's earlier access first waits as kfdrt_free() does. If
 * the kernel refuses one mapping, those before it keep their new access.
 * -ENOTSUP: only a backing's own GPU can touch a mapping of a part of it.
 */
int kfdrt_set_access(void *pointer, size_t size, int location,
		     enum kfdrt_access access);

/** Read that back, for the mapping that holds @pointer. */
int kfdrt_get_access(const void *pointer, int location,
		     enum kfdrt_access *access);

/**
 * Get a dma-buf that holds a range of one device allocation or mapping, and
 * where the range starts in it. Close it after use. It may hold other
 * allocations of the process too.
 */
int kfdrt_export_range(const void *pointer, size_t size, int *fd,
		       size_t *offset);

/* ---- Sharing: memory and events of another process of the same user ---- */

/* Plain bytes, to be sent by any means. */
struct kfdrt_ipc_handle {
	unsigned char bytes[64];
};

/**
 * Make a handle for @pointer, anywhere in a device allocation. It can be opened
 * until the allocation is freed or this process ends. The process's first
 * handle starts a thread, which hands the memory to those who open it.
 */
int kfdrt_ipc_export(const void *pointer, struct kfdrt_ipc_handle *handle);

/* Accept a handle that this process has made. Otherwise that gets -EEXIST. */
#define KFDRT_IPC_OWN 0x1

/**
 * Map the allocation behind @handle for @device. *@pointer is the byte that was
 * exported. Opening an allocation again gives the same addresses, and each open
 * needs a kfdrt_free() of its pointer. -EINVAL: the handle is damaged. -ESRCH:
 * the memory or its process is gone, or that does not answer. -EACCES: it is
 * another user's.
 */
int kfdrt_ipc_open(kfdrt_device *device, const struct kfdrt_ipc_handle *handle,
		   uint32_t flags, void **pointer);

/**
 * Create an event that other processes can open, in memory near @device. It is
 * not timed, and is otherwise used and destroyed like any event.
 */
int kfdrt_ipc_event_create(kfdrt_device *device, kfdrt_event **event);

/** As kfdrt_ipc_export(), for an event from the call above or below. */
int kfdrt_ipc_event_export(kfdrt_event *event, struct kfdrt_ipc_handle *handle);

/**
 * Get an event that stands wherever any process last recorded the one behind
 * @handle. The caller destroys it. It fails as kfdrt_ipc_open() does.
 */
int kfdrt_ipc_event_open(kfdrt_device *device,
			 const struct kfdrt_ipc_handle *handle,
			 kfdrt_event **event);

/* ---- Kernels ---- */

/** Load a gfx942 code object. -ENOEXEC: it is damaged or for another GPU. */
int kfdrt_module_load(kfdrt_device *device, const void *image, size_t size,
		      kfdrt_module **module);

/** Waits for pending kernels; if that fails, its memory stays until the last
 * close. NULL is ignored. */
void kfdrt_module_unload(kfdrt_module *module);

/* These return -ENOENT for a name that the module lacks. A kernel lasts as long
 * as its module, and a variable is device memory. */
int kfdrt_module_kernel(kfdrt_module *module, const char *name,
			kfdrt_kernel **kernel);
int kfdrt_module_variable(kfdrt_module *module, const char *name,
			  void **pointer, size_t *size);

/** Name a module's variable number @index, from 0. The name lasts as long as
 * the module. -ENOENT: there are no more. */
int kfdrt_module_variable_name(kfdrt_module *module, size_t index,
			       const char **name);

struct kfdrt_kernel_info {
	uint64_t descriptor; /* kernel_object, for a packet of one's own */
	uint32_t kernarg_bytes;
	uint32_t lds_bytes;
	uint32_t scratch_bytes; /* of one work-item */
	uint32_t max_group_size;
	uint32_t arguments;
	uint32_t reserved;
	const char *name; /* it lasts as long as the module */
	uint32_t vgprs, sgprs; /* registers of a work-item, and of a wave */
	uint32_t packed_bytes; /* where the last argument ends */
	int32_t device; /* that its module is loaded on */
};

/** Say what a kernel needs. */
int kfdrt_kernel_info(const kfdrt_kernel *kernel,
		      struct kfdrt_kernel_info *info, size_t info_size);

/** Give a module's kernel number @index, from 0, in the order of their names.
 * -ENOENT: there are no more. */
int kfdrt_module_kernel_at(kfdrt_module *module, size_t index,
			   kfdrt_kernel **kernel);

/**
 * Say where argument number @index, from 0, lies among a kernel's packed
 * arguments. Either output may be NULL. -ENOENT: there are no more.
 */
int kfdrt_kernel_argument(const kfdrt_kernel *kernel, size_t index,
			  size_t *offset, size_t *size);

/**
 * Say how many workgroups of @group_size work-items one compute unit holds at
 * once, if each has @lds_bytes beyond what the kernel declares. It may be 0.
 */
int kfdrt_kernel_occupancy(const kfdrt_kernel *kernel, uint32_t group_size,
			   size_t lds_bytes, uint32_t *groups);

/* All workgroups run at once, so that they can wait for each other. -EOVERFLOW:
 * there are more than kfdrt_kernel_occupancy() times the compute units. */
#define KFDRT_LAUNCH_COOPERATIVE 0x1
/* groups counts work-items. The last workgroup of a dimension may be partial,
 * unless the kernel was compiled for whole ones. */
#define KFDRT_LAUNCH_ITEMS 0x2

struct kfdrt_launch {
	uint32_t groups[3]; /* workgroups; an unused dimension is 0 or 1 */
	uint32_t group_size[3]; /* work-items in each, likewise */
	uint32_t lds_bytes; /* beyond what the kernel declares */
	uint32_t flags; /* KFDRT_LAUNCH_* */
	/* A pointer to each argument, or else all of them laid out in packed.
	 * Both are read during the call. Hidden arguments are filled in. */
	void *const *arguments;
	const void *packed;
	size_t packed_size;
	uint64_t reserved[3];
};

/** Queue a kernel whose module is loaded on the stream's device. */
int kfdrt_launch(kfdrt_stream *stream, const kfdrt_kernel *kernel,
		 const struct kfdrt_launch *launch);

/* The arguments of one kfdrt_launch(). */
struct kfdrt_grid {
	kfdrt_stream *stream;
	const kfdrt_kernel *kernel;
	struct kfdrt_launch launch;
};

/**
 * Launch @count grids, each on a different GPU. If one is cooperative, all have
 * to be, and their kernels can then wait for each other too. All are checked
 * before any is queued. -ENOTSUP: a stream is capturing.
 */
int kfdrt_launch_grids(const struct kfdrt_grid *parts, size_t count);

/**
 * Free all that @device's kernels have got from malloc or new. The caller sees
 * to it that none of them is running.
 */
int kfdrt_kernel_heap_reset(kfdrt_device *device);

/* ---- Graphs: record work once, and replay it many times ---- */

#define KFDRT_MAX_NODES ((size_t)1 << 20)
#define KFDRT_NO_NODE SIZE_MAX

/* Each kind but the first and the last does what the call beside it does on a
 * stream. */
enum kfdrt_work_kind {
	KFDRT_WORK_EMPTY, /* it only joins its dependencies */
	KFDRT_WORK_COPIES, /* kfdrt_copy_batch() */
	KFDRT_WORK_BOXES, /* kfdrt_copy_boxes() */
	KFDRT_WORK_FILL, /* kfdrt_fill_box() */
	KFDRT_WORK_KERNEL, /* kfdrt_launch() */
	KFDRT_WORK_HOST_FUNCTION, /* kfdrt_host_function() */
	KFDRT_WORK_WAIT_VALUE, /* kfdrt_stream_wait_value() */
	KFDRT_WORK_WRITE_VALUE, /* kfdrt_stream_write_value() */
	KFDRT_WORK_PREFETCH, /* kfdrt_prefetch_batch() */
	KFDRT_WORK_DISCARD, /* kfdrt_discard_batch() */
	KFDRT_WORK_RECORD_EVENT, /* kfdrt_event_record() */
	KFDRT_WORK_WAIT_EVENT, /* kfdrt_stream_wait_event() */
	/* What a node of any graph does now, without planning it again. */
	KFDRT_WORK_SHARED,
	KFDRT_WORK_BLOCKS, /* kfdrt_copy_blocks() */
};

/* What a node does: the arguments of that call, in the member for its kind. */
struct kfdrt_work {
	uint32_t kind; /* enum kfdrt_work_kind */
	uint32_t flags; /* the call's; 0 if it takes none */
	/* It stands for the stream's device. NULL means the graph's. */
	kfdrt_device *device;
	union {
		struct {
			const struct kfdrt_copy *list;
			size_t count;
		} copies;
		struct {
			const struct kfdrt_box *list;
			size_t count;
		} boxes;
		struct {
			const struct kfdrt_box *box;
			uint64_t pattern;
			size_t pattern_size;
		} fill;
		struct {
			const kfdrt_kernel *kernel;
			const struct kfdrt_launch *launch;
		} kernel;
		struct {
			void (*function)(void *context);
			void *context;
		} host;
		/* A write ignores the last two. */
		struct {
			void *address;
			size_t width;
			uint64_t value, mask;
			enum kfdrt_condition condition;
		} value;
		/* For a prefetch or a discard. */
		struct {
			const struct kfdrt_range *list;
			size_t count;
		} ranges;
		/* It must last until the graph's last replay call. */
		kfdrt_event *event;
		struct {
			kfdrt_graph *graph;
			size_t node;
		} shared;
		const struct kfdrt_blocks *blocks;
		uint64_t room_to_grow[14];
	};
};

/** Create an empty graph, whose nodes run on @device unless they name another.
 */
int kfdrt_graph_create(kfdrt_device *device, kfdrt_graph **graph);

/** Does not wait: replays already submitted still run. NULL is ignored. */
void kfdrt_graph_destroy(kfdrt_graph *graph);

/**
 * Add a node that runs after the @count earlier nodes in @dependencies. Nodes
 * are numbered from 0 as they are added, and *@node, unless @node is NULL, is
 * this one's number. @work is checked now, and all that it points to may be
 * reused on return. KFDRT_COPY_READ_IN_CALL reads a source now, for all
 * replays; -EINVAL if it is a swap's, indirect, or larger than the option
 * "pending_cap". A failure leaves the graph as it was, and sets *@bad as
 * kfdrt_copy_batch() does.
 */
int kfdrt_graph_add(kfdrt_graph *graph, const struct kfdrt_work *work,
		    const size_t *dependencies, size_t count, size_t *bad,
		    size_t *node);

/**
 * Give @node other work, of any kind, for later replays. Those already
 * submitted run as they were. It fails as kfdrt_graph_add() does, and does not
 * wait.
 */
int kfdrt_graph_update(kfdrt_graph *graph, size_t node,
		       const struct kfdrt_work *work, size_t *bad);

/** Say how many nodes @graph has. */
int kfdrt_graph_node_count(kfdrt_graph *graph, size_t *count);

/**
 * Do now what the first replay after a change would have to: put the nodes in
 * order and join their packets. A captured graph starts out so.
 */
int kfdrt_graph_instantiate(kfdrt_graph *graph);

/**
 * Run @graph on a stream of any device: after the stream's earlier work, and
 * before its later work. A node that blocks holds up only those that depend on
 * it. Replays on different streams are unordered. -ESTALE: memory that a node
 * names, or its kernel's module, has been released; updating that node mends
 * the graph. Pointers among a kernel's arguments are not checked. A graph with
 * event nodes is queued in several steps, so a failure can leave a part of it
 * queued.
 */
int kfdrt_graph_replay(kfdrt_stream *stream, kfdrt_graph *graph);

/**
 * Record the calls that queue work on @stream as nodes of a new graph, instead
 * of running them. Another stream, of any device, joins the capture by waiting
 * for a capturing stream or for an event that was recorded on one. A call that
 * fails is left out, and the capture goes on.
 *
 * -EBUSY: @stream is capturing already. That is also what a wait on the host
 * gets for a capturing stream, or for an event that was last recorded on one;
 * and a capturing stream that waits for work outside its capture, or that is
 * warmed. Packets of one's own cannot be captured: -ENOTSUP.
 */
int kfdrt_capture_begin(kfdrt_stream *stream);

/**
 * End the capture that was begun on @stream, for every stream in it. The caller
 * owns *@graph, whose replays end when all of its nodes have, joined or not.
 * Destroying @stream instead discards the capture.
 */
int kfdrt_capture_end(kfdrt_stream *stream, kfdrt_graph **graph);

/**
 * Give the node that @stream's next captured call will follow, which right
 * after a call is that call's, or KFDRT_NO_NODE. -ENOENT: @stream is not
 * capturing.
 */
int kfdrt_capture_last_node(kfdrt_stream *stream, size_t *node);

/* ---- Packets of one's own, for KFDRT_STREAM_EXCLUSIVE streams ---- */

/**
 * Put up to 4000 64-byte AQL packets, unchanged and unchecked, on the stream's
 * queue, with one doorbell. A barrier follows them, so that waits cover them.
 * Whether they wait for earlier packets is up to their own barrier bits.
 */
int kfdrt_submit_aql(kfdrt_stream *stream, const void *packets, size_t count);

/** Likewise for up to 262,144 dwords of packets, on one SDMA engine. */
int kfdrt_submit_sdma(kfdrt_stream *stream, unsigned int engine,
		      const uint32_t *dwords, size_t count);

/* ---- SDMA copies that kernels start ---- */

typedef struct kfdrt_sdma_queue kfdrt_sdma_queue;
struct kfdrt_sdma_ring;

/**
 * Create an SDMA queue that no stream uses. @device's kernels take *@ring as an
 * argument, and start copies on it with the functions of <kfdrt_sdma.h>. It can
 * copy anywhere, but its engine is chosen for copies to @destination, which is
 * KFDRT_HOST or the index of an open GPU. @flags must be 0. The caller owns
 * *@queue, and *@ring lasts as long.
 *
 * Streams, events and frees do not know of these copies, so have a kernel wait
 * for them. -ENOSPC: every engine's queues are taken. -ENOTSUP: sdma_exclude
 * leaves no engine, or Linux gives none a doorbell that a kernel can ring.
 */
int kfdrt_sdma_queue_create(kfdrt_device *device, int destination,
			    uint32_t flags, kfdrt_sdma_queue **queue,
			    struct kfdrt_sdma_ring **ring);

/**
 * Wait for pending kernels, and destroy the queue. Copies that no kernel has
 * waited for may not run. If the wait fails, the queue stays until the last
 * close. NULL is ignored.
 */
void kfdrt_sdma_queue_destroy(kfdrt_sdma_queue *queue);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
