/*
 * kfdrt: a userspace driver for AMD gfx942 GPUs.
 *
 * A program opens a GPU, creates a stream on it, submits work to the stream,
 * and waits for that work to finish. The terms, rules and errors below are
 * common to all functions.
 *
 * TERMS
 *
 * KFD is the compute interface of Linux's amdgpu driver. A device is one GPU,
 * or one partition of a GPU, and is known by its index, which counts from 0.
 * The host is the CPU with its memory. A location is either a device's index or
 * KFDRT_HOST.
 *
 * A kernel is a function that runs on a GPU, and a module is loaded code that
 * holds kernels. A kernel runs as many work-items (HIP's threads), which are
 * divided into workgroups (HIP's blocks). Each workgroup runs on one of the
 * GPU's compute units. Scratch is the device memory that holds work-items'
 * private data.
 *
 * Work is any copy, fill, kernel launch or other operation that runs in a
 * stream. A stream is a sequence of work that runs in the order of its
 * submission, which is called stream order. Work is pending from its submission
 * until it has finished. A batch is a list of copies or prefetches that one
 * call submits. A host function is a function of the caller's that runs on the
 * CPU in stream order. An event marks a position in a stream, and a shared
 * event is one that several processes use. A graph is recorded work that can be
 * submitted, or replayed, many times. A stream that is capturing adds its work
 * to a graph instead of running it.
 *
 * The library gives work to a GPU by writing packets into a hardware queue and
 * then writing to the queue's doorbell register. AQL queues run kernels,
 * including the library's own copy kernels, which are called shaders. SDMA
 * queues feed the GPU's DMA engines. The engine of a copy is what moves its
 * bytes: a shader, SDMA or the CPU. Raw packets are packets that the caller has
 * built.
 *
 * A buffer has the same address on the host and on every GPU. Device memory
 * belongs to one GPU. Pinned memory is host memory that the library has
 * allocated and mapped on the GPUs, and registered memory is the caller's own
 * memory, mapped likewise. Managed memory migrates between the host and the
 * GPUs. All other memory, such as that from malloc(), is pageable. A kernel can
 * access pageable memory only with XNACK, the mode in which a GPU recovers from
 * page faults. The library stages a copy of pageable memory when it passes the
 * data through a pinned buffer of its own. A mapping is memory that kfdrt_map()
 * has placed at addresses which the caller reserved.
 *
 * An option is a named setting of the library; see kfdrt_set_option().
 *
 * COMMON RULES
 *
 * Ownership. The caller owns each handle and allocation that it creates, and
 * releases it with the matching function, which the creating function's
 * description names. The last close, which is the kfdrt_close() that leaves no
 * GPU open, releases whatever remains. A handle must not be used after its
 * release, and the library does not detect such a use.
 *
 * Arguments. A pointer must not be NULL unless the description allows it, or it
 * points to an array of no entries. The library reads strings, arrays and
 * structs during the call, so the caller may reuse them when the call returns.
 * Memory that submitted work reads or writes must stay valid until the work has
 * finished. Outputs are valid only after a call has succeeded. A function's
 * description states any exception to these rules.
 *
 * Struct sizes. A struct that is passed together with its size may gain fields
 * at its end in a later version, so pass its sizeof. The library writes no more
 * than that size, and sets fields that it does not know to zero.
 *
 * Waiting. A function waits for pending work only if its description says so,
 * although it may block in a system call. Timeouts are in nanoseconds. A
 * timeout of 0 polls, and KFDRT_FOREVER never expires.
 *
 * The cap. The library needs memory for each stream's pending work, and the
 * option "pending_cap" limits that memory. Any function that submits work to a
 * stream at this cap first waits until earlier work has freed some. A stream is
 * also at the cap if it uses 64 KiB while all streams together use four times
 * the limit.
 *
 * Threads. Any thread may call any function on any handle, except that no
 * thread may use a handle while another destroys it. The functions that take a
 * timeout, and some that submit work, act on a pending pthread_cancel() before
 * they do anything else. There are no other cancellation points.
 *
 * Forking. A child process inherits no handles and no allocations from the
 * library, but it may open GPUs itself.
 *
 * ERRORS
 *
 * A function that can fail returns a negative errno value, and
 * kfdrt_last_error() then describes the cause. A call that fails has no effect
 * unless its description says otherwise. Each description lists the function's
 * own errors, and refers to the following groups by name.
 *
 * An argument error is one of these:
 *   -EINVAL     A required pointer or handle is NULL, a flag or enum value is
 *               unknown, two flags contradict each other, or a reserved field
 *               is not 0.
 *   -EBADF      The handle was inherited across fork().
 *   -ESHUTDOWN  The last close has begun.
 *
 * A system error means that Linux refused a request. It is -ENOMEM if memory or
 * threads have run out, and otherwise usually the errno value of the system
 * call that failed, such as -EMFILE.
 *
 * A GPU error means that pending work will never finish. Later submissions to
 * the streams that it has stopped fail in the same way. After a memory fault or
 * a reset, KFD runs no more of the process's work on that GPU. After a rejected
 * packet, a trap or the watchdog, the program can close all GPUs and open them
 * again.
 *   -EFAULT  The GPU accessed an address that it may not access.
 *   -EIO     The GPU was reset, had a hardware memory error or rejected a
 *            packet; a kernel trapped, as at a failed assertion; or the
 *            watchdog ended a wait that saw no progress for the time that the
 *            option "watchdog_ms" sets.
 *
 * A submission error is an argument error, a system error, a GPU error, or one
 * of the following. The call has then submitted nothing.
 *   -EAGAIN  The call would have to wait at the cap, and the stream has
 *            KFDRT_STREAM_NONBLOCK.
 *   -ENOSPC  The work needs a hardware queue, and KFD grants none.
 *   -E2BIG   The stream is capturing, and its graph is full.
 *
 * A late error comes from work that failed after its submission had returned.
 * It is reported once, by the next wait for the stream, for its device or for
 * an event that follows the work. If the stream has KFDRT_STREAM_ORDERED, a
 * wait for the default stream reports it too. Later work still runs, also on
 * streams that wait for this one. A late error is a system error, for example
 * from a prefetch, or one of the following. Any wait may report the last three,
 * or a failure to write the file of the option "log" or "trace".
 *   -EINVAL   A block copy found a bad block number in its list.
 *   -EPROTO   A kernel sent the host a damaged printf() or free() request.
 *   -ENOTSUP  A kernel asked the host for an unsupported service.
 *   -ESRCH    A process ended before it reached its record of a shared event
 *             that a stream was waiting for.
 *
 * A wait error is an argument error, a system error, a GPU error, a late error,
 * or one of these:
 *   -ETIMEDOUT  The timeout expired. The work is still pending, and the wait
 *               may be repeated.
 *   -EDEADLK    A host function tried to wait for its own stream.
 */
#ifndef KFDRT_H
#define KFDRT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A handle to an open GPU comes from kfdrt_open(). */
typedef struct kfdrt_device kfdrt_device;
/* A handle to a stream comes from kfdrt_stream_create(). */
typedef struct kfdrt_stream kfdrt_stream;
/* A handle to an event comes from kfdrt_event_create(). */
typedef struct kfdrt_event kfdrt_event;
/* A handle to a prepared batch comes from kfdrt_prepare_copies(). */
typedef struct kfdrt_batch kfdrt_batch;
/* A handle to a graph comes from kfdrt_graph_create() or a capture. */
typedef struct kfdrt_graph kfdrt_graph;
/* A handle to loaded GPU code comes from kfdrt_module_load(). */
typedef struct kfdrt_module kfdrt_module;
/* A handle to a kernel of a module comes from kfdrt_module_kernel(). */
typedef struct kfdrt_kernel kfdrt_kernel;

/* A process can use at most this many devices. */
#define KFDRT_MAX_DEVICES 64
/* One call takes at most this many copies, boxes or ranges. */
#define KFDRT_MAX_ENTRIES ((size_t)1 << 24)

/* This timeout never expires. */
#define KFDRT_FOREVER UINT64_MAX

/* This location is the host. */
#define KFDRT_HOST (-1)
/* This value stands in place of a location when none applies. */
#define KFDRT_NOWHERE (-2)

/* A batch call stores this in *@bad when no single entry is at fault. */
#define KFDRT_NO_ENTRY SIZE_MAX

/* ---- The library ---- */

/**
 * Get the library's version.
 *
 * Return: a static string of the form "major.minor.patch". The call cannot
 * fail.
 */
const char *kfdrt_version(void);

/**
 * Describe why the calling thread's last failed call failed. The text is meant
 * for people, and its wording may change between versions. Read it straight
 * after the failure, since a later call may overwrite it.
 *
 * Return: a string that belongs to the library and lasts as long as the thread.
 * It is empty at first. The call cannot fail.
 */
const char *kfdrt_last_error(void);

/**
 * Set the option @name to @value for the whole process. An empty @value
 * restores the default. kfdrt_option_info() lists the options.
 *
 * Each option starts with the value of its environment variable: that of
 * "engine" is KFDRT_ENGINE, and so on. A new value applies to later calls, but
 * "xnack", "trace" and "profile" are read only when a GPU is opened.
 *
 * Return: 0, an argument error, a system error if the file for "log" cannot be
 * opened, or:
 *   -ENOENT  There is no such option.
 *   -EINVAL  The option does not take @value, or one of the environment
 *            variables has a bad value.
 */
int kfdrt_set_option(const char *name, const char *value);

/**
 * Write the current value of the option @name, as a null-terminated string, to
 * the @size bytes at @value.
 *
 * Return: 0, an argument error, a system error, or:
 *   -ENOENT  There is no such option.
 *   -ERANGE  The string does not fit, and has been truncated.
 *   -EINVAL  One of the options' environment variables has a bad value.
 */
int kfdrt_get_option(const char *name, char *value, size_t size);

/* This describes an option. Its strings are static. */
struct kfdrt_option_info {
	/* This is the name that kfdrt_set_option() takes. */
	const char *name;
	/* This says in one line what the option does. */
	const char *help;
	/*
	 * While the option "safe" is on, it forces this option to this value.
	 * It is NULL if "safe" does not affect this option.
	 */
	const char *safe_value;
};

/**
 * Describe option number @index, which counts from 0, in *@info.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  @index is past the last option.
 */
int kfdrt_option_info(size_t index, struct kfdrt_option_info *info,
		      size_t info_size);

/*
 * These are totals for the whole process. The last close does not reset them.
 */
struct kfdrt_counters {
	/* The library has made this many ioctl calls. */
	uint64_t ioctls;
	/* It has created this many hardware queues. */
	uint64_t queues;
	/* It has written to a doorbell this many times. */
	uint64_t doorbells;
	/* It has dispatched this many kernels, its own shaders included. */
	uint64_t dispatches;
	/* It has written this many SDMA packets that copy, swap or fill. */
	uint64_t sdma_packets;
	/*
	 * It has written this many packets that make a queue wait for a value
	 * in memory, which is how one queue waits for another.
	 */
	uint64_t gpu_waits;
	/* The CPU has done this many copies. */
	uint64_t cpu_copies;
	/* This many bytes have passed through the library's pinned buffers. */
	uint64_t staged_bytes;
	/* A GPU interrupt has woken a sleeping thread this many times. */
	uint64_t interrupts;
	/* The library has started this many threads. */
	uint64_t threads;
};

/**
 * Store the library's totals in *@counters. To learn what some calls cost,
 * subtract a reading taken before them from one taken after them.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_read_counters(struct kfdrt_counters *counters, size_t counters_size);

/**
 * Write the state of all queues and streams, and the list of known memory, to
 * the file @path, which is created or overwritten. The command `kfdrt decode`
 * explains such a file. The call may be made while a GPU hangs.
 *
 * Return: 0, an argument error, a system error such as that of opening the
 * file, or:
 *   -EIO  Writing failed, and the file is incomplete.
 */
int kfdrt_dump(const char *path);

/**
 * Release the memory that the library keeps only to make later work faster: the
 * buffers of idle streams that kfdrt_stream_warm() has not warmed, the unused
 * memory of memory pools, the scratch memory of idle shared queues, and a cache
 * of spare buffers. Memory that pending work uses stays. The call cannot fail.
 */
void kfdrt_trim(void);

/**
 * Read the option "early_return", which lets HIP's blocking fills and device
 * copies return before they finish. Unlike kfdrt_get_option(), this takes no
 * lock, so it is cheap enough to call before every copy. It does not read the
 * environment, so call kfdrt_open() first.
 *
 * Return: 1 if the option is on, and otherwise 0. The call cannot fail.
 */
int kfdrt_returns_early(void);

/* ---- Devices ---- */

/**
 * Store the number of usable GPUs in *@count, without opening them. The
 * environment variables ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and
 * CUDA_VISIBLE_DEVICES select and order the GPUs as they do in ROCm. If no GPU
 * is usable, the call fails and stores 0.
 *
 * Return: 0, an argument error, a system error, or:
 *   -ENOENT   /dev/kfd or the GPU's render node does not exist.
 *   -EACCES   The user may not open one of those files.
 *   -EPERM    The device cgroup denies one of those files.
 *   -ENODEV   KFD lists no GPU, or a variable hides them all.
 *   -ENOTSUP  KFD is older than version 1.14, or no GPU is a gfx942.
 *   -EINVAL   One of the options' environment variables has a bad value.
 */
int kfdrt_device_count(int *count);

/* The GPU shares its physical memory with the CPU, as an MI300A does. */
#define KFDRT_DEVICE_INTEGRATED 0x01
/* The CPU can address all of the GPU's device memory. */
#define KFDRT_DEVICE_LARGE_BAR 0x02
/* The GPU can do atomic operations on host memory. */
#define KFDRT_DEVICE_HOST_ATOMICS 0x04
/* The GPU and Linux support managed memory. */
#define KFDRT_DEVICE_MANAGED 0x08
/* XNACK is on, or will be once a GPU is opened. */
#define KFDRT_DEVICE_XNACK 0x10
/* The GPU's SRAM has ECC turned on, which loaded code has to match. */
#define KFDRT_DEVICE_SRAMECC 0x20
/* The GPU supports KFDRT_LAUNCH_COOPERATIVE. */
#define KFDRT_DEVICE_COOPERATIVE 0x40

/* This describes a device. */
struct kfdrt_device_info {
	/* This is the product's name, as a null-terminated string. */
	char name[64];
	/* This is the architecture's name, such as "gfx942". */
	char arch[16];
	/* The device has this many bytes of device memory. */
	uint64_t memory_bytes;
	/* This is the number in the GPU's UUID. Partitions may share it. */
	uint64_t unique_id;
	/* The GPU's timestamp counter ticks this many times a second. */
	uint64_t timestamp_hz;
	/* Bit i is set if this device has a link to device i's memory. */
	uint64_t peers;
	/* This is a set of KFDRT_DEVICE_* flags. */
	uint32_t flags;
	/* These give the version of KFD's interface. */
	uint32_t kfd_major, kfd_minor;
	/*
	 * These are the device's node number in KFD's topology, its ID in KFD's
	 * ioctls, and the N of its render node, /dev/dri/renderDN.
	 */
	uint32_t node, gpu_id, render_minor;
	/* This is the nearest NUMA node, or -1 if it is unknown. */
	int32_t numa_node;
	/*
	 * These are the four parts of its PCI address, and its PCI device ID.
	 */
	uint32_t pci_domain, pci_bus, pci_device, pci_function, pci_device_id;
	/*
	 * These count its compute dies (XCCs), the compute units on all of
	 * them, and the waves of 64 work-items that one compute unit holds.
	 */
	uint32_t xccs, compute_units, waves_per_unit;
	/*
	 * These are the sizes of a compute unit's local data share (LDS) and of
	 * the L2 cache. The second is 0 if KFD does not list it.
	 */
	uint32_t lds_bytes, l2_bytes;
	/*
	 * These are the highest clock rates of the compute units and of the
	 * memory, and the width of the memory bus.
	 */
	uint32_t clock_mhz, memory_clock_mhz, memory_bus_bits;
	/*
	 * This many SDMA engines are meant for copies to and from the host.
	 * They are numbered from 0.
	 */
	uint32_t sdma_host_engines;
	/*
	 * This many SDMA engines are meant for copies between GPUs. They are
	 * numbered after the host engines.
	 */
	uint32_t sdma_peer_engines;
	/* These are the versions of the compute and the SDMA firmware. */
	uint32_t firmware, sdma_firmware;
	/* This is the revision of the chip. */
	uint32_t asic_revision;
};

/**
 * Describe device @index in *@info. The device need not be open.
 *
 * Return: 0, an argument error, any error of kfdrt_device_count(), or:
 *   -ENODEV  There is no such device.
 *   -EINVAL  @info_size is 0.
 */
int kfdrt_device_info(int index, struct kfdrt_device_info *info,
		      size_t info_size);

/**
 * Open device @index, and store its handle in *@device. Opening it again gives
 * the same handle. Match each successful call with one kfdrt_close().
 *
 * Return: 0, an argument error, any error of kfdrt_device_count(), or:
 *   -ENODEV   There is no such device.
 *   -EBUSY    Another runtime in this process, such as ROCr, already uses KFD.
 *   -ENOTSUP  The mode that the option "xnack" asks for is not available, or
 *             the file of the option "profile" has an unknown version.
 *   -EINVAL   That file is malformed, or is for another GPU.
 *   -E2BIG    That file, or a line of it, is too long.
 *   -EFAULT   The GPU had a memory fault earlier in this process.
 *   -EIO      The GPU was reset, or had a hardware error, earlier in this
 *             process.
 */
int kfdrt_open(int index, kfdrt_device **device);

/**
 * Undo one kfdrt_open(). Nothing is released until the last close, which leaves
 * no GPU open. A NULL @device is ignored, and the call cannot fail.
 *
 * The last close abandons pending work, so wait first for any that matters. It
 * ends other threads' waits with -ESHUTDOWN, waits for their calls and for
 * running host functions to return, and then releases every handle, allocation
 * and registration. Meanwhile other threads may be waiting, freeing,
 * unregistering or preparing batches, but they must not be submitting work. A
 * last close from a host function is ignored.
 */
void kfdrt_close(kfdrt_device *device);

/**
 * Get the index that @device was opened with.
 *
 * Return: the index, or an argument error.
 */
int kfdrt_device_index(const kfdrt_device *device);

/**
 * Wait up to @timeout_ns for the work that has been submitted so far to all of
 * @device's streams, including streams that have since been destroyed. If one
 * stream has failed, the call still waits for the others.
 *
 * Return: 0 or a wait error.
 */
int kfdrt_device_wait(kfdrt_device *device, uint64_t timeout_ns);

/**
 * Wait as kfdrt_device_wait() does, but only for the streams that were created
 * with KFDRT_STREAM_DEFAULT or KFDRT_STREAM_ORDERED.
 *
 * Return: 0 or a wait error.
 */
int kfdrt_device_wait_ordered(kfdrt_device *device, uint64_t timeout_ns);

/**
 * Store how many bytes of @device's memory can still be allocated in
 * *@available, and how many it has in *@total. The option "memory_limit" lowers
 * both. Either output may be NULL.
 *
 * Return: 0, an argument error or a system error.
 */
int kfdrt_device_memory(kfdrt_device *device, size_t *available, size_t *total);

/**
 * Let @device's kernels access the device memory of @peer, both what is
 * allocated now and what is allocated later. The access goes one way and lasts
 * until the last close. Copies between GPUs do not need it, and mappings made
 * by kfdrt_map() need kfdrt_set_access() instead.
 *
 * Return: 0, an argument error, a system error, after which some allocations
 * may be accessible already, or:
 *   -ENOTSUP  @device has no link to @peer.
 */
int kfdrt_enable_peer(kfdrt_device *device, kfdrt_device *peer);

/**
 * Check whether a GPU error has stopped @device. The call does not ask KFD, so
 * it knows only of errors that the library has already noticed, usually during
 * a wait. The watchdog stops only a stream, and so does not count.
 *
 * Return: 0 if none is known, the GPU error, or an argument error.
 */
int kfdrt_device_fault(kfdrt_device *device);

/* The link is xGMI, AMD's interconnect between GPUs, rather than PCIe. */
#define KFDRT_LINK_XGMI 0x1
/* The link carries atomic operations. */
#define KFDRT_LINK_ATOMICS 0x2

/* This describes the link from one device to another. */
struct kfdrt_link_info {
	/* This is a set of KFDRT_LINK_* flags. */
	uint32_t flags;
	/*
	 * This is KFD's measure of distance, in which a hop over xGMI counts 15
	 * and a hop over PCIe counts 20.
	 */
	uint32_t weight;
};

/**
 * Describe the link from device @index to device @peer in *@info. Neither
 * device needs to be open.
 *
 * Return: 0, any error of kfdrt_device_info(), or:
 *   -ENOENT  There is no such link, as when @peer equals @index.
 */
int kfdrt_link_info(int index, int peer, struct kfdrt_link_info *info,
		    size_t info_size);

/* ---- Memory ---- */

/* The GPU's accesses to the memory bypass its caches. */
#define KFDRT_ALLOC_UNCACHED 0x01
/*
 * The memory supports atomic operations that a running kernel shares with the
 * CPU or with other GPUs.
 */
#define KFDRT_ALLOC_COHERENT 0x02
/*
 * The device memory shares no buffer with other allocations, so that
 * kfdrt_export() can export it.
 */
#define KFDRT_ALLOC_SHAREABLE 0x04
/*
 * The allocation fails if the device's own NUMA node has no room, instead of
 * taking another node's memory. For device memory this matters only on an
 * MI300A.
 */
#define KFDRT_ALLOC_STRICT 0x08
/* The pinned or managed memory uses huge pages, as far as Linux has them. */
#define KFDRT_ALLOC_HUGE 0x10
/*
 * The pinned memory follows the calling thread's NUMA policy, if the thread has
 * one. This flag excludes KFDRT_ALLOC_STRICT.
 */
#define KFDRT_ALLOC_USER_POLICY 0x20
/* The device memory is one physical range, as some RDMA devices need. */
#define KFDRT_ALLOC_CONTIGUOUS 0x40

/**
 * Allocate @size bytes of @device's memory, and store their address in
 * *@pointer. The memory is aligned to at least 256 bytes and is not cleared.
 * The caller frees it with kfdrt_free().
 *
 * @flags may hold KFDRT_ALLOC_UNCACHED, KFDRT_ALLOC_COHERENT,
 * KFDRT_ALLOC_SHAREABLE, KFDRT_ALLOC_STRICT and KFDRT_ALLOC_CONTIGUOUS.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @size is 0.
 *   -ENOMEM   The device is full, or the option "memory_limit" forbids the
 *             allocation.
 *   -ENOTSUP  Contiguous memory needs a discrete GPU and KFD 1.16, or strict
 *             placement cannot read the NUMA node's free memory.
 */
int kfdrt_alloc_device(kfdrt_device *device, size_t size, uint32_t flags,
		       void **pointer);

/**
 * Allocate @size bytes of pinned memory near @device, and store their address
 * in *@pointer. Every open GPU can access the memory, including GPUs that are
 * opened later. It is aligned to at least 256 bytes and is not cleared. The
 * caller frees it with kfdrt_free().
 *
 * An allocation of 2 MiB or more normally consists of ordinary pages, which
 * O_DIRECT and RDMA accept. A forked child shares the memory with its parent,
 * unless it has KFDRT_ALLOC_HUGE or KFDRT_ALLOC_STRICT.
 *
 * @flags may hold KFDRT_ALLOC_UNCACHED, KFDRT_ALLOC_COHERENT,
 * KFDRT_ALLOC_STRICT, KFDRT_ALLOC_HUGE and KFDRT_ALLOC_USER_POLICY.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @size is 0.
 *   -ENOMEM   Linux pins no more memory, or the option "memory_limit" forbids
 *             the allocation.
 *   -ENOTSUP  Huge pages or strict placement are not available.
 */
int kfdrt_alloc_host(kfdrt_device *device, size_t size, uint32_t flags,
		     void **pointer);

/**
 * Allocate @size bytes of managed memory, and store their address in *@pointer.
 * The host and every open GPU can access the memory, and kfdrt_prefetch_batch()
 * moves it between them. It is aligned to at least 256 bytes. The caller frees
 * it with kfdrt_free().
 *
 * @flags may hold KFDRT_ALLOC_COHERENT, KFDRT_ALLOC_HUGE and
 * KFDRT_ALLOC_STRICT, which binds the host pages to @device's NUMA node.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @size is 0.
 *   -ENOTSUP  An open GPU lacks KFDRT_DEVICE_MANAGED, or huge pages or strict
 *             placement are not available.
 */
int kfdrt_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
			void **pointer);

/**
 * Free the allocation that starts at @pointer, or release imported memory. A
 * NULL @pointer is ignored.
 *
 * The call first waits, without a timeout, for the pending work that may access
 * the memory. That is the work whose submission named it, and also every
 * kernel, indirect copy and raw packet on any GPU, because the library cannot
 * see which addresses those use. If the work's GPUs have stopped for good, the
 * memory is freed without an error. After a failure the memory is still
 * allocated, and the call may be repeated.
 *
 * Return: 0, a system error, or:
 *   -EINVAL     @pointer is not the start of an allocation. Registered memory,
 *               mappings and a module's variables cannot be freed.
 *   -EDEADLK    A host function would have to wait for its own stream.
 *   -EIO        The work has failed, but its GPU has not stopped, as after a
 *               kernel's trap or when the option "watchdog_ms" has ended a
 *               wait.
 *   -EFAULT     The work has faulted on one GPU, but may still be running on
 *               another.
 *   -ESHUTDOWN  The last close has begun.
 */
int kfdrt_free(void *pointer);

/*
 * The library maps pieces of the memory only when copies need them. Kernels,
 * indirect copies, prepared batches and the functions that wait for or write a
 * value cannot use such memory.
 */
#define KFDRT_REGISTER_LAZY 0x01
/*
 * GPUs may only read the memory. Pages that the CPU cannot write need this
 * flag.
 */
#define KFDRT_REGISTER_READ_ONLY 0x02
/* The GPUs' accesses to the memory bypass their caches. */
#define KFDRT_REGISTER_UNCACHED 0x04

/*
 * These are the settings of kfdrt_register(). Zero selects a field's default.
 */
struct kfdrt_register_options {
	/* This is a set of KFDRT_REGISTER_* flags. */
	uint32_t flags;
	/* This must be 0. */
	uint32_t reserved;
	/*
	 * The memory is mapped in pieces of at most this size, which is at
	 * least 4096. The default is 32 MiB, or 4 MiB with KFDRT_REGISTER_LAZY.
	 */
	size_t piece_bytes;
	/*
	 * With KFDRT_REGISTER_LAZY, at most this many bytes stay mapped. It is
	 * at least 4096, and the default is 2 GiB.
	 */
	size_t budget_bytes;
	/*
	 * The registering thread calls this after each piece, with the bytes
	 * mapped so far and in all. A result other than 0 cancels the
	 * registration. It may be NULL, and a lazy registration never calls it.
	 */
	int (*progress)(void *context, size_t done, size_t total);
	/* This is passed to @progress. */
	void *context;
};

/**
 * Register the @size bytes of the caller's memory at @pointer, so that every
 * open GPU can access them, including GPUs that are opened later. The range may
 * have any alignment, and may share a page with another registration. @options
 * may be NULL for the defaults.
 *
 * The memory still belongs to the caller, who must keep it mapped until
 * kfdrt_unregister() has returned. The call waits if a running copy has
 * temporarily pinned some of the pages. A failure leaves nothing registered.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL     The range is empty, is not all mapped, or lacks the access
 *               rights that the flags need; or a size in @options, or
 *               @options_size, is out of range.
 *   -EEXIST     The range overlaps an allocation or another registration.
 *   -ENODEV     No GPU is open.
 *   -E2BIG      The range has more than 2^20 pieces.
 *   -ENOTSUP    The pages are read-only, and an open GPU lacks
 *               KFDRT_DEVICE_MANAGED.
 *   -EBUSY      A copy that can no longer finish has some of the pages pinned.
 *   -ECANCELED  The progress function cancelled the registration.
 */
int kfdrt_register(void *pointer, size_t size,
		   const struct kfdrt_register_options *options,
		   size_t options_size);

/**
 * End the registration that starts at @pointer, which makes the memory pageable
 * again. The call first waits as kfdrt_free() does, except that a lazy
 * registration waits only for the work that named it. After a failure the
 * memory is still registered.
 *
 * Return: 0, an argument error, an error of the wait in kfdrt_free(), or:
 *   -ENOENT  No registration starts at @pointer.
 */
int kfdrt_unregister(void *pointer);

/* These are the kinds of memory that the library tells apart. */
enum kfdrt_memory_kind {
	/* The library does not know the address, which may even be invalid. */
	KFDRT_MEMORY_PAGEABLE,
	/* It is device memory, whether allocated, imported or mapped. */
	KFDRT_MEMORY_DEVICE,
	/* It comes from kfdrt_alloc_host(), or is a mapping of host memory. */
	KFDRT_MEMORY_PINNED,
	/* It was registered with kfdrt_register(). */
	KFDRT_MEMORY_REGISTERED,
	/* It comes from kfdrt_alloc_managed(). */
	KFDRT_MEMORY_MANAGED,
};

/*
 * This describes the allocation, registration or mapping that holds an address.
 */
struct kfdrt_pointer_info {
	/* It starts at this address, which is NULL for pageable memory. */
	void *base;
	/* It has this many bytes, or 0 for pageable memory. */
	size_t size;
	/*
	 * This equals @size, except that for a lazy registration it counts only
	 * the bytes that are mapped now.
	 */
	size_t mapped_bytes;
	/* This number identifies it, and is never reused in the process. */
	uint64_t id;
	/* Bit i is set if device i can access it now. */
	uint64_t devices;
	/* This is a value of enum kfdrt_memory_kind. */
	uint32_t kind;
	/*
	 * These are the flags that it was allocated or registered with, and any
	 * KFDRT_POINTER_* flags.
	 */
	uint32_t flags;
	/*
	 * It was allocated on or imported for this device. For registered and
	 * pageable memory this is KFDRT_NOWHERE.
	 */
	int32_t device;
	/* This is 1 if the CPU may dereference the address, and otherwise 0. */
	uint32_t cpu_access;
};

/**
 * Describe the memory at @pointer in *@info, without a system call. @pointer
 * may be any address, even NULL: one that the library does not know is reported
 * as pageable.
 *
 * Return: 0, or:
 *   -EINVAL  @info is NULL, or @info_size is 0.
 */
int kfdrt_pointer_info(const void *pointer, struct kfdrt_pointer_info *info,
		       size_t info_size);

/**
 * Find where the page at @pointer is now. Either output may be NULL.
 *
 * *@location receives KFDRT_HOST or a device's index. Linux does not say which
 * discrete GPU holds a managed page, so the library infers that from prefetches
 * and advice, and stores KFDRT_NOWHERE if it cannot. *@numa_node receives the
 * page's NUMA node, or -1 if Linux does not tell.
 *
 * Return: 0, a system error, or:
 *   -EINVAL  @pointer is not mapped in the process, or points to freed memory.
 */
int kfdrt_pointer_location(const void *pointer, int *location, int *numa_node);

/**
 * Attach @tag, a number of the caller's choice, to the allocation or
 * registration that starts at @pointer. The tag replaces the previous one,
 * which is 0 at first. kfdrt_release_tagged() selects memory by its tag.
 *
 * Return: 0, or:
 *   -ENOENT  No allocation or registration starts at @pointer. Mappings and a
 *            module's variables have no tags.
 */
int kfdrt_pointer_set_tag(const void *pointer, uint64_t tag);

/**
 * Store the tag of the allocation or registration that starts at @pointer in
 * *@tag.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  No allocation or registration starts at @pointer.
 */
int kfdrt_pointer_tag(const void *pointer, uint64_t *tag);

/**
 * Free every allocation, and end every registration, whose tag equals @tag
 * after it is ANDed with @mask. The call waits for each as kfdrt_free() does.
 * Memory from kfdrt_ipc_open() is released however often it was opened. If some
 * memory cannot be released, it stays, the rest is still released, and the call
 * returns the first error.
 *
 * Return: 0, even if nothing matches; a system error; an error of the wait in
 * kfdrt_free(); or:
 *   -EINVAL  @tag is 0, which would match all untagged memory.
 */
int kfdrt_release_tagged(uint64_t tag, uint64_t mask);

/**
 * Export the device allocation that starts at @pointer as a dma-buf, which is
 * Linux's file descriptor for a buffer that drivers and processes share. The
 * caller closes *@fd with close(), and still has to free the allocation.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @pointer is not the start of device memory that was allocated
 *             with KFDRT_ALLOC_SHAREABLE.
 *   -ENOTSUP  Linux failed to export the right buffer, which it can after the
 *             process has imported one buffer twice.
 */
int kfdrt_export(void *pointer, int *fd);

/**
 * Map the dma-buf @fd as memory of @device. Its address is stored in *@pointer,
 * and its size in *@size unless @size is NULL. Copies and kernels can access
 * the memory, but the CPU cannot. The caller releases it with kfdrt_free(). The
 * caller also keeps @fd, and may close it at once.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL  @fd is not a dma-buf of an AMD GPU.
 */
int kfdrt_import(kfdrt_device *device, int fd, void **pointer, size_t *size);

/* ---- Streams ---- */

/*
 * A submission that would have to wait at the cap on pending work fails with
 * -EAGAIN instead.
 */
#define KFDRT_STREAM_NONBLOCK 0x001
/*
 * Waits for the stream spin and never sleep. With neither this flag nor the
 * next, they follow the option "wait", and by default spin briefly and then
 * sleep.
 */
#define KFDRT_STREAM_SPIN 0x002
/* Waits for the stream sleep and never spin. */
#define KFDRT_STREAM_SLEEP 0x004
/*
 * The stream has hardware queues of its own, instead of sharing the device's
 * with other streams.
 */
#define KFDRT_STREAM_EXCLUSIVE 0x008
/*
 * Consecutive kernels, fills and copies of device memory are separated by
 * agent-scope fences, as in HIP, which make results visible only within the
 * GPU. The CPU and other GPUs then see the results after the next wait, event
 * or change of engine, rather than as each piece of work ends.
 */
#define KFDRT_STREAM_AGENT_FENCES 0x010
/*
 * Kernel arguments, and the tables in which shaders find a batch's entries, are
 * placed in host memory. With neither this flag nor the next, arguments and
 * large tables go to device memory if the CPU can write it.
 */
#define KFDRT_STREAM_HOST_KERNARGS 0x020
/* Kernel arguments and tables of every size are placed in device memory. */
#define KFDRT_STREAM_DEVICE_KERNARGS 0x040
/* The stream times all of its work, for kfdrt_stream_read_times(). */
#define KFDRT_STREAM_TIMESTAMPS 0x080
/*
 * This is the device's default stream, which acts as HIP's null stream does:
 * its work runs after all earlier work on the device's streams that have
 * KFDRT_STREAM_ORDERED. A device has at most one. It cannot be ordered or
 * exclusive, and cannot have a priority or a mask of compute units.
 */
#define KFDRT_STREAM_DEFAULT 0x100
/*
 * The stream's work runs after all earlier work on the device's default stream.
 */
#define KFDRT_STREAM_ORDERED 0x200
/*
 * The GPU prefers this stream's workgroups when several queues have some ready
 * to start. A priority is a hint, and guarantees no order.
 */
#define KFDRT_STREAM_HIGH_PRIORITY 0x400
/* The GPU prefers other streams' workgroups to this stream's. */
#define KFDRT_STREAM_LOW_PRIORITY 0x800
/*
 * A resident kernel, which stays on the GPU and polls for requests, does the
 * stream's small copies, fills and value writes without a packet or a doorbell,
 * unless they follow other pending work. The kernel needs an AQL queue, which
 * such streams share. The options "resident_idle_us", "resident_max_bytes" and
 * "no_resident" control it.
 */
#define KFDRT_STREAM_RESIDENT 0x1000
/*
 * Creating the stream creates no hardware queue; the first work that needs one
 * does. This suits a stream that may stay idle or runs no kernels.
 */
#define KFDRT_STREAM_LAZY 0x4000

/**
 * Create a stream on @device, and store it in *@stream. @flags is a set of
 * KFDRT_STREAM_* flags. The caller destroys the stream with
 * kfdrt_stream_destroy().
 *
 * Each of a device's first few streams creates an AQL queue, so that no launch
 * has to; further streams share those queues and are cheap. If KFD refuses the
 * queue, the stream is still created, and its first work asks again.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EBUSY    @flags has KFDRT_STREAM_DEFAULT, and the device has a default
 *             stream already.
 *   -ENOTSUP  @flags has KFDRT_STREAM_DEVICE_KERNARGS, and the CPU cannot write
 *             the device's memory.
 *   -ENOSPC   @flags has KFDRT_STREAM_RESIDENT, and KFD grants no queue for the
 *             resident kernel.
 */
int kfdrt_stream_create(kfdrt_device *device, uint32_t flags,
			kfdrt_stream **stream);

/*
 * A device's streams can use this many different masks of compute units (CUs)
 * at once. A mask counts once for each priority that it is used with, and the
 * masks of exclusive streams do not count.
 */
#define KFDRT_MAX_CU_MASKS 128

/**
 * Create a stream as kfdrt_stream_create() does, but run its kernels and
 * shaders only on some compute units. The caller destroys it with
 * kfdrt_stream_destroy().
 *
 * @cu_mask is an array of @words words, and bit i of the mask is bit i % 32 of
 * word i / 32. That bit allows compute unit i / xccs of XCC i % xccs, where
 * xccs comes from kfdrt_device_info(). Missing bits count as 0, and bits past
 * the last compute unit are ignored.
 *
 * Return: 0, any error of kfdrt_stream_create(), or:
 *   -EINVAL  The mask allows no compute unit, or @flags has
 *            KFDRT_STREAM_DEFAULT.
 *   -ENOSPC  The device has KFDRT_MAX_CU_MASKS other masks in use.
 */
int kfdrt_stream_create_masked(kfdrt_device *device, uint32_t flags,
			       const uint32_t *cu_mask, size_t words,
			       kfdrt_stream **stream);

/**
 * Choose whether later waits for @stream spin or sleep. @flags is
 * KFDRT_STREAM_SPIN, KFDRT_STREAM_SLEEP, or 0 for the default.
 *
 * Return: 0, or an argument error, which any other @flags cause.
 */
int kfdrt_stream_set_wait(kfdrt_stream *stream, uint32_t flags);

/**
 * Destroy @stream without waiting. Its pending work still runs, even if it was
 * held back by kfdrt_stream_hold(), and kfdrt_device_wait() covers that work. A
 * capture that was begun on the stream is discarded. A NULL @stream is ignored,
 * and the call cannot fail.
 */
void kfdrt_stream_destroy(kfdrt_stream *stream);

/**
 * Get the device that @stream was created on. This does not open the device
 * again, so it needs no kfdrt_close().
 *
 * Return: the device, or NULL if @stream is NULL or was inherited across
 * fork(), or if the last close has begun.
 */
kfdrt_device *kfdrt_stream_device(const kfdrt_stream *stream);

/**
 * Create @stream's queues and buffers and fault their pages in now, so that a
 * later batch of up to @entries copies between device and pinned memory makes
 * no system call and allocates nothing. The stream keeps the buffers until it
 * is destroyed. The call waits at the cap, as a submission does.
 *
 * Return: 0, a submission error, after which the stream may be partly warmed,
 * or:
 *   -E2BIG  @entries is more than KFDRT_MAX_ENTRIES.
 *   -EBUSY  The stream is capturing.
 */
int kfdrt_stream_warm(kfdrt_stream *stream, size_t entries);

/**
 * Wait up to @timeout_ns for the work that has been submitted to @stream so
 * far. When the call returns 0, the CPU sees all that the work has written.
 *
 * Return: 0, a wait error, or:
 *   -EBUSY  The stream is capturing.
 */
int kfdrt_stream_wait(kfdrt_stream *stream, uint64_t timeout_ns);

/**
 * Make later work on @stream run after the work that has been submitted to
 * @other so far. The streams may be on different devices. This submits a wait
 * to @stream; the calling thread does not wait for @other. If @other is
 * capturing, @stream joins its capture.
 *
 * Return: 0, a submission error, or:
 *   -EBUSY  @stream is capturing, and @other is not in the same capture.
 */
int kfdrt_stream_wait_stream(kfdrt_stream *stream, kfdrt_stream *other);

/**
 * Hold back the work that is submitted to @stream from now on, so that
 * kfdrt_stream_ring() can start it all at once. Anything that waits for the
 * held work also ends the hold: another stream, a call such as kfdrt_free(), or
 * a wait on the host, even with a timeout of 0. Holds do not nest.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_stream_hold(kfdrt_stream *stream);

/**
 * End @stream's hold, if it has one, and start the work that was held back.
 * Consecutive work for the same hardware queue takes one doorbell write.
 *
 * Return: 0, an argument error, or:
 *   -ENOMEM  The work needs a thread that cannot be started. The hold has still
 *            ended, and the next wait tries again.
 */
int kfdrt_stream_ring(kfdrt_stream *stream);

/**
 * Submit a host function: a thread of the library calls @function with @context
 * when @stream's earlier work has finished, and the stream's later work waits
 * until it returns. A function that blocks delays no other stream.
 *
 * @context may be NULL. What it points to stays the caller's, and must be valid
 * until the function has run. The function is never called if a GPU error or
 * the last close comes first. It may call the library, but must not wait for
 * work that follows it, as kfdrt_free() may do. The library detects such a wait
 * only on the function's own stream, where it fails with -EDEADLK.
 *
 * Return: 0 or a submission error.
 */
int kfdrt_host_function(kfdrt_stream *stream, void (*function)(void *context),
			void *context);

/*
 * These are the conditions of kfdrt_stream_wait_value(). In each, "word" means
 * the word in memory ANDed with @mask.
 */
enum kfdrt_condition {
	/* The word equals @value. */
	KFDRT_WAIT_EQUAL,
	/* The word differs from @value. */
	KFDRT_WAIT_NOT_EQUAL,
	/* The word is at least @value, when both are taken as unsigned. */
	KFDRT_WAIT_AT_LEAST,
	/*
	 * The word minus @value, taken as signed, is at least 0. This suits a
	 * counter that may wrap.
	 */
	KFDRT_WAIT_REACHED,
	/* Some bit is set in both the word and @value. */
	KFDRT_WAIT_ANY_SET,
	/* Some bit of @mask is clear in both the word and @value. */
	KFDRT_WAIT_ANY_CLEAR,
};

/**
 * Make later work on @stream wait until the word at @address meets @condition.
 * The calling thread does not wait for the condition. The word has @width
 * bytes, which is 4 or 8, and only that many low bytes of @value and @mask
 * count.
 *
 * The word must stay valid until the stream has passed the wait. It may be in
 * any memory that the stream's GPU can access, which excludes lazily registered
 * memory and, without XNACK, pageable memory.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   @width is not 4 or 8, @address is not aligned to it, or the word
 *             is not in such memory.
 *   -ENOTSUP  The word is on a GPU to which the stream's GPU has no link.
 */
int kfdrt_stream_wait_value(kfdrt_stream *stream, const void *address,
			    size_t width, enum kfdrt_condition condition,
			    uint64_t value, uint64_t mask);

/**
 * Submit a store of the low @width bytes of @value to the word at @address. The
 * word is stored in one piece, and whoever sees it also sees the results of
 * @stream's earlier work. The rules of kfdrt_stream_wait_value() apply to the
 * word.
 *
 * Return: 0, any error of kfdrt_stream_wait_value(), or:
 *   -EINVAL  The GPU may only read the word.
 */
int kfdrt_stream_write_value(kfdrt_stream *stream, void *address, size_t width,
			     uint64_t value);

/*
 * This flag makes a graph node of the kind KFDRT_WORK_WRITE_VALUE add its
 * value, as kfdrt_stream_add_value() does.
 */
#define KFDRT_VALUE_ADD 0x1

/**
 * Submit an addition of @value to the word at @address, which is atomic with
 * respect to the CPU and other GPUs. The sum wraps around, so a negative number
 * subtracts. In other ways the call is like kfdrt_stream_write_value().
 *
 * Return: 0, any error of kfdrt_stream_write_value(), or:
 *   -ENOTSUP  The word is not in device memory, and the GPU lacks
 *             KFDRT_DEVICE_HOST_ATOMICS.
 */
int kfdrt_stream_add_value(kfdrt_stream *stream, void *address, size_t width,
			   uint64_t value);

/* ---- Events ---- */

/*
 * Recording an event places it after the work that a stream has been given so
 * far. The event is reached when that work has finished. An event that has
 * never been recorded counts as reached.
 */

/* The GPU takes a timestamp when it reaches the event. */
#define KFDRT_EVENT_TIMED 0x1

/**
 * Create an event, and store it in *@event. @flags is 0 or KFDRT_EVENT_TIMED.
 * The event belongs to no device, so any stream can record it or wait for it.
 * The caller destroys it with kfdrt_event_destroy().
 *
 * Return: 0, an argument error or a system error.
 */
int kfdrt_event_create(uint32_t flags, kfdrt_event **event);

/**
 * Destroy @event without waiting. It need not have been reached: streams that
 * already wait for it keep waiting for the same work. A NULL @event is ignored,
 * and the call cannot fail.
 */
void kfdrt_event_destroy(kfdrt_event *event);

/**
 * Record @event after the work that has been submitted to @stream so far. This
 * replaces the event's earlier position, but does not affect waits that began
 * earlier. If @stream is capturing, the event marks a position in the capture,
 * through which other streams can join it.
 *
 * The call waits only at the cap, or if the event is shared between processes
 * and 127 of its records are pending.
 *
 * Return: 0 or a submission error.
 */
int kfdrt_event_record(kfdrt_event *event, kfdrt_stream *stream);

/**
 * Wait up to @timeout_ns until @event is reached.
 *
 * Return: 0, a wait error, or:
 *   -EBUSY  The event was last recorded on a capturing stream.
 *   -ESRCH  The event is shared, and the process that recorded it ended before
 *           reaching it.
 */
int kfdrt_event_wait(kfdrt_event *event, uint64_t timeout_ns);

/**
 * Make later work on @stream wait until the current position of @event, on any
 * device, is reached. Recording the event again does not change this wait. The
 * calling thread does not wait for the event. If the event was recorded in a
 * capture, @stream joins that capture.
 *
 * Return: 0, a submission error, or:
 *   -EBUSY  @stream is capturing and the event was recorded outside its
 *           capture, or the event's capture has ended.
 *   -ESRCH  The event is shared, and the process that recorded it ended before
 *           reaching it.
 */
int kfdrt_stream_wait_event(kfdrt_stream *stream, kfdrt_event *event);

/**
 * Store the time at which @event was reached in *@time_ns, in nanoseconds of
 * CLOCK_MONOTONIC. The call does not wait for the event.
 *
 * Return: 0, an argument error, a system error, a GPU error, or:
 *   -ETIMEDOUT  The event has not been reached yet.
 *   -EINVAL     The event lacks KFDRT_EVENT_TIMED, or has never been recorded.
 *   -EBUSY      The event was last recorded on a capturing stream.
 *   -ENOTSUP    The GPU wrote no timestamp.
 */
int kfdrt_event_time(kfdrt_event *event, uint64_t *time_ns);

/**
 * Store the nanoseconds from @start to @end in *@elapsed_ns, which is negative
 * if @end was reached first. For events on one device the result comes from the
 * GPU's own clock, and so is more exact than the difference of two results of
 * kfdrt_event_time(). The call does not wait for the events.
 *
 * Return: 0, or any error of kfdrt_event_time() for either event.
 */
int kfdrt_event_elapsed(kfdrt_event *start, kfdrt_event *end,
			int64_t *elapsed_ns);

/* ---- Copies ---- */

/*
 * Each copy in a batch is called an entry. An entry's operands are its source
 * and its destination. They may be in any kind of memory, on any open GPU, at
 * any alignment. The library chooses an engine for each entry unless a flag
 * does.
 *
 * The flags up to KFDRT_COPY_CPU may be given to one entry, or to the call,
 * where they apply to every entry. The others may be given only to the call. By
 * default a source is read in stream order, so it must stay unchanged until the
 * copy has finished.
 */

/*
 * The source is read before the call returns, without regard to the stream's
 * earlier work, so that the caller may reuse it at once. For device memory the
 * call waits while a GPU takes a snapshot. For a swap, an indirect source, or
 * more bytes than the option "pending_cap", the call instead waits until the
 * stream has done the copy.
 */
#define KFDRT_COPY_READ_IN_CALL 0x01
/*
 * The source may be read at any time from the call until the copy finishes, so
 * it must be ready at the call and stay unchanged. This flag excludes
 * KFDRT_COPY_READ_IN_CALL.
 */
#define KFDRT_COPY_READ_ANY_TIME 0x02
/* The two operands exchange their contents. A box cannot be swapped. */
#define KFDRT_COPY_SWAP 0x04
/*
 * The copy is indirect: @src points to an aligned 8-byte slot, from which the
 * source's address is read when the copy runs. The stream's GPU must be able to
 * access both the slot and that address, and nothing checks the address. A box
 * or a swap cannot be indirect.
 */
#define KFDRT_COPY_INDIRECT_SRC 0x08
/* The destination is indirect in the same way, through a slot at @dst. */
#define KFDRT_COPY_INDIRECT_DST 0x10
/*
 * The caller may reuse a pageable source when the call returns. The library
 * either reads the source during the call, or waits for the copy, as it does
 * when a pending copy may write to the source. If a pending copy overwrites the
 * whole source, the call does neither, and the source must stay as that copy
 * leaves it. The flag has no effect on other sources, or in a graph.
 */
#define KFDRT_COPY_READ_PAGEABLE_IN_CALL 0x20
/*
 * A shader does the copy if it can. This flag and the next two exclude each
 * other, and the option "engine" overrides them. If the chosen engine can do
 * the copy but gets no queue, the call fails with -ENOSPC.
 */
#define KFDRT_COPY_SHADER 0x100
/* An SDMA engine does the copy if it can. */
#define KFDRT_COPY_SDMA 0x200
/* The CPU does the copy if it can. */
#define KFDRT_COPY_CPU 0x400

/*
 * An entry whose @src equals the @dst of an earlier entry runs after that
 * entry. Other overlaps are not detected.
 */
#define KFDRT_COPY_CHAINED 0x1000
/*
 * The call fails with -EREMOTE unless every entry has at least one operand in
 * device memory and none in pageable memory.
 */
#define KFDRT_COPY_DIRECT 0x2000
/*
 * The call fails with -EXDEV if an entry would run on a GPU other than the
 * stream's, which happens when all of its device memory is on that GPU. The
 * flag has no effect in a graph.
 */
#define KFDRT_COPY_LOCAL 0x4000
/*
 * The call is done with host memory when it returns, as HIP's single copies
 * are. Unless the batch meets the condition of KFDRT_COPY_DIRECT, the call
 * waits for its copies and reports errors as kfdrt_stream_wait() does. A batch
 * of up to 64 KiB from pageable to device memory is read during the call
 * instead, provided that no pending copy writes pageable memory. The flag has
 * no effect in a graph.
 */
#define KFDRT_COPY_HOST_SYNC 0x10000
/* The call fails with -EREMOTE if an entry's destination is pageable. */
#define KFDRT_COPY_KNOWN_DST 0x20000
/*
 * The call fails with -EREMOTE if an entry's source is pageable. Together with
 * KFDRT_COPY_KNOWN_DST, it fails only if both operands are.
 */
#define KFDRT_COPY_KNOWN_SRC 0x40000
/*
 * The call is done with pageable memory when it returns. It waits for its
 * copies if one of them writes such memory, or reads it in stream order. The
 * flag has no effect in a graph.
 */
#define KFDRT_COPY_PAGEABLE_SYNC 0x80000
/*
 * Lists of block numbers in host memory are read in stream order, as those in
 * device memory are. Only kfdrt_copy_blocks() takes this flag.
 */
#define KFDRT_COPY_LISTS_IN_ORDER 0x100000
/*
 * Whatever the call gives to SDMA goes to engine number @n. Add KFDRT_COPY_SDMA
 * to send the copies there.
 */
#define KFDRT_COPY_SDMA_ENGINE(n) (((uint32_t)(n) + 1) << 24)

/* This is an entry that copies one contiguous range. */
struct kfdrt_copy {
	/* The bytes are copied to this address. */
	void *dst;
	/* They are copied from this address. */
	const void *src;
	/* This many bytes are copied. If it is 0, the addresses are ignored. */
	size_t size;
	/* These KFDRT_COPY_* flags apply in addition to the call's. */
	uint32_t flags;
	/* This must be 0. */
	uint32_t reserved;
};

/*
 * This is an entry that copies a box, which is a three-dimensional region made
 * of slices, each of which is made of rows. A row pitch is the distance in
 * bytes from the start of one row to the start of the next, and a slice pitch
 * is that between slices. A pitch of 0 means that they follow each other
 * without a gap.
 */
struct kfdrt_box {
	/* The first row is copied to this address. */
	void *dst;
	/* The first row is copied from this address. */
	const void *src;
	/*
	 * These count the bytes in a row, the rows in a slice, and the slices.
	 * If any is 0, the box is empty.
	 */
	size_t width, height, depth;
	/* These are the destination's pitches. */
	size_t dst_row_pitch, dst_slice_pitch;
	/* These are the source's pitches. */
	size_t src_row_pitch, src_slice_pitch;
	/* These KFDRT_COPY_* flags apply in addition to the call's. */
	uint32_t flags;
	/* This must be 0. */
	uint32_t reserved;
};

/**
 * Submit a copy of @size bytes from @src to @dst, which must not overlap. This
 * is kfdrt_copy_batch() with one entry, so both ranges must stay valid until
 * the copy has finished, and the call waits only at the cap or if @flags ask
 * for it.
 *
 * Return: 0 or any error of kfdrt_copy_batch().
 */
int kfdrt_copy(kfdrt_stream *stream, void *dst, const void *src, size_t size,
	       uint32_t flags);

/**
 * Submit the @count entries at @copies as one batch. The entries run in no
 * particular order, so none may write bytes that any entry reads or that
 * another writes; the library does not check this. An operand must lie within
 * one allocation, within adjacent registrations or mappings, or in pageable
 * memory. Pageable memory is checked for being mapped, but not for its
 * protection.
 *
 * The caller may reuse the array when the call returns, but the operands must
 * stay valid until the batch has finished. The call waits only at the cap, or
 * if a flag says so. It may do a small batch itself if the stream is idle.
 *
 * The whole batch is checked first, and if it is refused, nothing is copied.
 * Unless @bad is NULL, *@bad receives the index of the first entry at fault, or
 * KFDRT_NO_ENTRY. A call that a flag makes wait can also return a wait error,
 * after the batch has been submitted.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   An operand is NULL, unmapped or freed, runs past the end of its
 *             allocation, or does not allow the access; an indirect operand's
 *             slot is misaligned or out of the GPU's reach; an indirect copy
 *             names lazily registered memory; or the chosen SDMA engine does
 *             not exist.
 *   -E2BIG    The batch has more than KFDRT_MAX_ENTRIES entries or 2^60 bytes,
 *             or an indirect copy has to stage more bytes than the option
 *             "pending_cap".
 *   -ENOTSUP  The GPU that would run an entry has no link to its memory.
 *   -EREMOTE  An entry breaks the condition of KFDRT_COPY_DIRECT,
 *             KFDRT_COPY_KNOWN_DST or KFDRT_COPY_KNOWN_SRC.
 *   -EXDEV    An entry breaks the condition of KFDRT_COPY_LOCAL.
 *   -EAGAIN   Reading a source during the call would mean waiting for earlier
 *             work, and the stream has KFDRT_STREAM_NONBLOCK.
 *   -EDEADLK  A flag would make a host function wait for its own stream.
 */
int kfdrt_copy_batch(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		     size_t count, uint32_t flags, size_t *bad);

/**
 * Submit a batch in which entry i copies @sizes[i] bytes from @srcs[i] to
 * @dsts[i]. Each array has @count elements, and may be reused when the call
 * returns. In other ways the call is like kfdrt_copy_batch().
 *
 * Return: 0 or any error of kfdrt_copy_batch().
 */
int kfdrt_copy_arrays(kfdrt_stream *stream, void *const *dsts,
		      const void *const *srcs, const size_t *sizes,
		      size_t count, uint32_t flags, size_t *bad);

/**
 * Submit the @count entries at @boxes as one batch. An operand reaches from the
 * first byte of its box to the last, but the gaps between rows are left
 * unchanged. In other ways the call is like kfdrt_copy_batch().
 *
 * Return: 0, any error of kfdrt_copy_batch(), or:
 *   -EINVAL  A pitch is so small that rows or slices overlap, or so large that
 *            the box's extent overflows.
 */
int kfdrt_copy_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad);

/*
 * A layer is a source array and a destination array of equally sized blocks,
 * such as one layer of a language model's key-value cache.
 */
struct kfdrt_layer {
	/* Destination block n starts at @dst + n * @dst_stride. */
	void *dst;
	/* Source block n starts at @src + n * @src_stride. */
	const void *src;
	/*
	 * These are the distances in bytes from one block to the next. Each is
	 * at least the size of a block, and 0 stands for that size.
	 */
	size_t dst_stride, src_stride;
};

/* This describes a block copy, which copies the same blocks in every layer. */
struct kfdrt_blocks {
	/* This points to the array of layers. */
	const struct kfdrt_layer *layers;
	/* The array has this many layers. */
	size_t layer_count;
	/* Each block has this many bytes. */
	size_t block_size;
	/*
	 * Each layer's destination and source hold this many blocks. A block
	 * number is bad unless it is below that count.
	 */
	size_t dst_blocks, src_blocks;
	/* These point to the lists of destination and source block numbers. */
	const void *dst_numbers, *src_numbers;
	/* Each list has this many numbers. */
	size_t count;
	/* Each number has this many bytes, 4 or 8, and is aligned to that. */
	uint32_t number_size;
	/* This must be 0. */
	uint32_t reserved;
};

/**
 * Submit a block copy: in every layer and for every i, copy source block
 * src_numbers[i] to destination block dst_numbers[i]. @flags is 0 or
 * KFDRT_COPY_LISTS_IN_ORDER. The blocks are copied in no particular order. Each
 * of a layer's two arrays counts as one operand, to which the rules of
 * kfdrt_copy_batch() apply. The caller may reuse *@blocks and its array of
 * layers when the call returns.
 *
 * A list in host memory is read during the call, and may then be reused too. If
 * it holds a bad number, the call fails and stores the number's index in *@bad.
 * In every other case *@bad receives KFDRT_NO_ENTRY. @bad may be NULL.
 *
 * A list in device or managed memory is read in stream order, so an earlier
 * kernel may write it, and it must stay valid until the copy has finished. A
 * graph reads it at each replay. The blocks of a bad number are then skipped,
 * the others are copied, and a wait reports -EINVAL as a late error. After a
 * graph's replay, the next wait for any stream reports it.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   A list in host memory holds a bad number; a list is misaligned;
 *             @number_size or a stride is invalid; or a layer or a list is not
 *             a valid operand.
 *   -E2BIG    There are more than KFDRT_MAX_ENTRIES layers or numbers in a
 *             list, or more than 2^60 bytes to copy.
 *   -ENOTSUP  The GPU that would copy a layer has no link to the layer or to a
 *             list.
 */
int kfdrt_copy_blocks(kfdrt_stream *stream, const struct kfdrt_blocks *blocks,
		      uint32_t flags, size_t *bad);

/**
 * Submit a fill of the @size bytes at @dst with copies of the low @pattern_size
 * bytes of @pattern. The memory may be of any kind, and must stay valid until
 * the fill has finished. @flags may choose an engine as for a copy, and may
 * hold KFDRT_COPY_KNOWN_DST.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   @pattern_size is not 1, 2, 4 or 8, or does not divide @size; or
 *             kfdrt_copy_batch() would refuse the destination or the SDMA
 *             engine.
 *   -EREMOTE  @flags has KFDRT_COPY_KNOWN_DST, and @dst is pageable.
 */
int kfdrt_fill(kfdrt_stream *stream, void *dst, uint64_t pattern,
	       size_t pattern_size, size_t size, uint32_t flags);

/**
 * Submit a fill of the destination of @box, in which each row is filled as
 * kfdrt_fill() would fill it. The box's source and source pitches are ignored,
 * and its own flags must be 0.
 *
 * Return: 0, any error of kfdrt_fill(), or:
 *   -EINVAL  @pattern_size does not divide the width, or kfdrt_copy_boxes()
 *            would refuse a pitch.
 */
int kfdrt_fill_box(kfdrt_stream *stream, const struct kfdrt_box *box,
		   uint64_t pattern, size_t pattern_size, uint32_t flags);

/* ---- Prepared batches ---- */

/*
 * A prepared batch is a batch of copies that is checked and planned once, and
 * can then be submitted many times at little cost. It is a graph of one node,
 * so a copy flag that has no effect in a graph has none here.
 */

/**
 * Check and plan the @count entries at @copies for the streams of @device, and
 * store the prepared batch in *@batch. Nothing is copied until kfdrt_replay().
 * @flags and @bad are those of kfdrt_copy_batch().
 *
 * The caller destroys the batch with kfdrt_batch_destroy(). It may reuse the
 * array at once, but must keep the operands valid for every replay.
 *
 * Return: 0, an error with which kfdrt_copy_batch() would refuse the batch, or:
 *   -EINVAL  An entry has KFDRT_COPY_READ_IN_CALL, or names lazily registered
 *            memory.
 */
int kfdrt_prepare_copies(kfdrt_device *device, const struct kfdrt_copy *copies,
			 size_t count, uint32_t flags, size_t *bad,
			 kfdrt_batch **batch);

/**
 * Prepare the @count entries at @boxes, as kfdrt_prepare_copies() prepares
 * contiguous copies. The caller destroys *@batch with kfdrt_batch_destroy().
 *
 * Return: 0, any error of kfdrt_prepare_copies(), or an error with which
 * kfdrt_copy_boxes() would refuse the batch.
 */
int kfdrt_prepare_boxes(kfdrt_device *device, const struct kfdrt_box *boxes,
			size_t count, uint32_t flags, size_t *bad,
			kfdrt_batch **batch);

/**
 * Submit the copies of @batch to @stream. Each replay reads the sources anew,
 * and several may be pending at once. Replays on different streams are not
 * ordered, unless the batch stages pageable memory; they then run in the order
 * of their calls.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL  @stream is not on the device that the batch was prepared for.
 *   -ESTALE  Memory that the batch names has been freed, unregistered or
 *            unmapped, or has lost access rights. The library cannot detect
 *            this for pageable memory.
 */
int kfdrt_replay(kfdrt_stream *stream, kfdrt_batch *batch);

/**
 * Wait for the pending replays of @batch, without a timeout, and destroy it. A
 * NULL @batch is ignored. The call reports no error: if the wait fails, the
 * handle is still destroyed, and the library keeps the batch's own buffers
 * until the replays end or until the last close.
 */
void kfdrt_batch_destroy(kfdrt_batch *batch);

/* ---- Plans and times ---- */

/*
 * The library divides each submission into steps, each of which runs on one
 * engine. The list of steps is the submission's plan. These functions show a
 * plan beforehand, and the times of its steps afterwards.
 */

/* These are the engines that can run a step. */
enum kfdrt_engine {
	/* The GPU's compute units run it, as a shader or another kernel. */
	KFDRT_ENGINE_SHADER,
	/* One of the GPU's SDMA engines runs it. */
	KFDRT_ENGINE_SDMA,
	/* The CPU runs it. */
	KFDRT_ENGINE_CPU,
};

/* This describes one step. */
struct kfdrt_step {
	/* This names the operation, such as "copy", "stage" or "kernel". */
	const char *what;
	/* This says why the engine was chosen. It may be empty. */
	const char *why;
	/* This is the number of the step's submission in its stream, from 1. */
	uint64_t call;
	/* The step has this many entries, after some were merged or split. */
	uint64_t entries;
	/* It copies or fills this many bytes. */
	uint64_t bytes;
	/* It takes this many packets. */
	uint64_t packets;
	/*
	 * It started and ended at these times, in nanoseconds of
	 * CLOCK_MONOTONIC. Both are 0 in a plan.
	 */
	uint64_t start_ns, end_ns;
	/*
	 * In a plan, steps run in rising order of this number, and steps with
	 * the same number may run at the same time.
	 */
	uint32_t order;
	/* This is a value of enum kfdrt_engine. */
	uint32_t engine;
	/* The step runs on this device, or on KFDRT_HOST. */
	int32_t device;
	/* It runs on the SDMA engine with this number, or this is -1. */
	int32_t sdma_engine;
};

/*
 * The library calls a function of this type once for each step, on the caller's
 * thread. *@step is valid only until the function returns. The function must
 * not call the library.
 */
typedef void kfdrt_step_visitor(void *context, const struct kfdrt_step *step);

/**
 * Check and plan a batch as kfdrt_copy_batch() would now, but submit nothing.
 * Before it returns, the call passes each step to @visit, together with
 * @context, which may be NULL. The plan depends on the options, on the tuning
 * profile, and on whether @stream is idle.
 *
 * Return: 0, or an error with which kfdrt_copy_batch() would refuse the batch.
 * *@bad is set as that function sets it.
 */
int kfdrt_plan_copies(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		      size_t count, uint32_t flags, size_t *bad,
		      kfdrt_step_visitor *visit, void *context);

/**
 * Show the plan of a batch of boxes, as kfdrt_plan_copies() does for contiguous
 * copies.
 *
 * Return: 0, or an error with which kfdrt_copy_boxes() would refuse the batch.
 */
int kfdrt_plan_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad,
		     kfdrt_step_visitor *visit, void *context);

/**
 * Pass each finished step of @stream that has not been read yet to @visit,
 * oldest first, together with @context, which may be NULL. The stream keeps
 * only the newest 65,536 unread steps. The call does not wait, so wait for the
 * stream first to get them all.
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  The stream lacks KFDRT_STREAM_TIMESTAMPS.
 */
int kfdrt_stream_read_times(kfdrt_stream *stream, kfdrt_step_visitor *visit,
			    void *context);

/**
 * Write @device's tuning profile, as a null-terminated string, to the @size
 * bytes at @text. The profile holds the thresholds by which the library chooses
 * engines. The string has the format of the file that the option "profile"
 * names.
 *
 * Return: 0, an argument error, or:
 *   -ERANGE  The string does not fit, and has been truncated.
 */
int kfdrt_device_profile(kfdrt_device *device, char *text, size_t size);

/* ---- Managed memory ---- */

/*
 * These functions control where managed memory is placed. With XNACK they also
 * work on pageable memory. A range that starts in an allocation or registration
 * must end within it.
 */

/* This is a range of memory to prefetch or discard. */
struct kfdrt_range {
	/* The range starts at this address. */
	void *pointer;
	/* It has this many bytes. An empty range is skipped. */
	size_t size;
	/*
	 * A prefetch moves it to this location, which is KFDRT_HOST or the
	 * index of an open device. kfdrt_discard_batch() ignores this.
	 */
	int32_t location;
	/* This must be 0. */
	uint32_t reserved;
};

/*
 * The ranges are first discarded, as by kfdrt_discard_batch(), so that their
 * contents need not be moved.
 */
#define KFDRT_PREFETCH_DISCARD 0x1

/**
 * Submit a prefetch, which moves each of the @count ranges at @ranges to its
 * location. Every page that a range touches is moved. Ranges of device, pinned
 * or registered memory are skipped. @flags is 0 or KFDRT_PREFETCH_DISCARD.
 *
 * The caller may reuse the array when the call returns, but the memory must
 * stay valid until the prefetch has finished. All ranges are checked first, and
 * @bad is that of kfdrt_copy_batch(). If Linux later refuses a move, the
 * remaining ranges stay where they are, and a wait reports a late error.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   A range is NULL or unmapped, or runs past the end of its
 *             allocation; or a location is neither the host nor an open device.
 *   -ENOTSUP  A range is pageable, and XNACK is off.
 *   -E2BIG    @count is more than KFDRT_MAX_ENTRIES.
 */
int kfdrt_prefetch_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			 size_t count, uint32_t flags, size_t *bad);

/**
 * Submit a discard of the @count ranges at @ranges, which lets Linux drop their
 * pages. The ranges stay accessible, but their contents become undefined. No
 * byte outside them changes. @flags must be 0. In other ways the call is like
 * kfdrt_prefetch_batch().
 *
 * Return: 0 or any error of kfdrt_prefetch_batch().
 */
int kfdrt_discard_batch(kfdrt_stream *stream, const struct kfdrt_range *ranges,
			size_t count, uint32_t flags, size_t *bad);

/* These are the kinds of advice that kfdrt_advise() passes to KFD. */
enum kfdrt_advice {
	/* The range will be read far more often than it is written. */
	KFDRT_ADVISE_READ_MOSTLY,
	/* This withdraws KFDRT_ADVISE_READ_MOSTLY. */
	KFDRT_ADVISE_NOT_READ_MOSTLY,
	/*
	 * The range should be kept at @location. KFDRT_NOWHERE withdraws this.
	 */
	KFDRT_ADVISE_PREFER,
	/*
	 * The device @location should access the range where it is, without
	 * moving it. For KFDRT_HOST this has no effect.
	 */
	KFDRT_ADVISE_ACCESSED_BY,
	/* This withdraws KFDRT_ADVISE_ACCESSED_BY for @location. */
	KFDRT_ADVISE_NOT_ACCESSED_BY,
	/* The range need be coherent with others only between kernels. */
	KFDRT_ADVISE_COARSE_GRAIN,
	/* The range must be coherent with others while a kernel runs. */
	KFDRT_ADVISE_FINE_GRAIN,
};

/**
 * Apply @advice to every page that the @size bytes at @pointer touch. It takes
 * effect during the call, not in stream order. @location is ignored unless the
 * advice mentions it. Advice on pinned or registered memory can be read back,
 * but has no other effect.
 *
 * The call waits for no pending work. For a part of a managed allocation,
 * however, it may block for some milliseconds while KFD finishes earlier moves.
 *
 * Return: 0, an argument error, a system error, a GPU error, or:
 *   -EINVAL   The range is empty, unmapped or in device memory, or runs past
 *             the end of its allocation; or @location is neither the host nor
 *             an open device.
 *   -ENOTSUP  The range is pageable, and XNACK is off.
 */
int kfdrt_advise(const void *pointer, size_t size, enum kfdrt_advice advice,
		 int location);

/* This describes what holds for every page of a range. */
struct kfdrt_range_info {
	/* Bit i is set if all pages have KFDRT_ADVISE_ACCESSED_BY device i. */
	uint64_t accessed_by;
	/*
	 * This is the preferred location, or KFDRT_NOWHERE if there is none or
	 * the pages differ.
	 */
	int32_t preferred;
	/*
	 * The last prefetch that has run sent the pages to this location. It is
	 * KFDRT_NOWHERE if there was none or the pages differ.
	 */
	int32_t last_prefetch;
	/* This is 1 if all pages are read-mostly, and otherwise 0. */
	uint32_t read_mostly;
	/* This is 1 if all pages are coarse-grained, and otherwise 0. */
	uint32_t coarse_grain;
};

/**
 * Store in *@info what advice and prefetches have set on the @size bytes at
 * @pointer. Pending prefetches do not count.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   The range is empty or unmapped, or runs past the end of its
 *             allocation; no GPU is open; or @info_size is 0.
 *   -ENOTSUP  The range is pageable, and XNACK is off.
 */
int kfdrt_range_info(const void *pointer, size_t size,
		     struct kfdrt_range_info *info, size_t info_size);

/**
 * Store in *@location where the latest prefetch of the @size bytes at @pointer
 * sends them, even if that prefetch is still pending. The result is
 * KFDRT_NOWHERE if there has been none, or if the pages differ. A prefetch in a
 * graph counts only once it has run.
 *
 * Return: 0 or any error of kfdrt_range_info().
 */
int kfdrt_prefetch_target(const void *pointer, size_t size, int *location);

/* ---- Memory pools ---- */

/*
 * A memory pool allocates and frees device memory in stream order. It keeps
 * freed memory for later allocations, so that once it holds enough, neither
 * operation makes a system call.
 */

/* A handle to a memory pool comes from kfdrt_mempool_create(). */
typedef struct kfdrt_mempool kfdrt_mempool;

/**
 * Create an empty pool of @device's memory, and store it in *@pool. The pool
 * never holds more than @max_bytes, unless that is 0. The caller destroys it
 * with kfdrt_mempool_destroy().
 *
 * @flags is 0 or KFDRT_ALLOC_SHAREABLE. With that flag, the pool's memory
 * shares no buffer with other memory, so a process that imports one of its
 * allocations can reach nothing outside the pool.
 *
 * Return: 0, an argument error or a system error.
 */
int kfdrt_mempool_create(kfdrt_device *device, size_t max_bytes, uint32_t flags,
			 kfdrt_mempool **pool);

/**
 * Destroy @pool without waiting. Its allocations stay valid, and the caller
 * still has to free them; their memory then goes back to the system. A NULL
 * @pool is ignored, and the call cannot fail.
 */
void kfdrt_mempool_destroy(kfdrt_mempool *pool);

/**
 * Allocate @size bytes from @pool in the order of @stream, which may be on any
 * device, and store their address in *@pointer. The memory is aligned to 256
 * bytes and is not cleared. The caller frees it with kfdrt_free_async() or
 * kfdrt_free().
 *
 * The stream's earlier work may still be using the memory under a previous
 * allocation. Only later work on @stream may therefore access it, or work that
 * is ordered after this call, for example by an event. The call does not wait
 * for memory to be freed, and makes a system call only if the pool has to grow.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @size is 0.
 *   -ENOMEM   The pool has no room and cannot grow. Waiting for streams with
 *             pending frees may make room.
 *   -ENOTSUP  @stream is capturing.
 */
int kfdrt_alloc_async(kfdrt_stream *stream, kfdrt_mempool *pool, size_t size,
		      void **pointer);

/**
 * Free the allocation at @pointer once @stream has finished its earlier work,
 * without waiting for that work. The allocation may be any that kfdrt_free()
 * takes, whether or not it is from a pool. A NULL @pointer is ignored.
 *
 * The caller must order all uses of the memory on other streams before this
 * call, and no later call may name the memory. For a pool's allocation @stream
 * may be NULL, which declares that all of its uses have finished. After a
 * failure the memory is still allocated.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   kfdrt_free() would refuse @pointer; @stream is NULL and the
 *             memory is not from a pool; or kfdrt_ipc_open() has opened the
 *             memory more than once.
 *   -ENOTSUP  @stream is capturing.
 */
int kfdrt_free_async(kfdrt_stream *stream, void *pointer);

/*
 * These are the settings and statistics of a pool. The first three say when a
 * stream may reuse memory that another stream has freed. Each of them is 0 or
 * 1, and is 1 at first.
 */
enum kfdrt_mempool_attribute {
	/*
	 * It may if it has submitted a wait, such as one for an event, that
	 * orders it after the free.
	 */
	KFDRT_MEMPOOL_REUSE_AWAITED,
	/* It may if the other stream has finished the work before the free. */
	KFDRT_MEMPOOL_REUSE_FINISHED,
	/*
	 * It may if the pool cannot grow. The library then submits a wait for
	 * the other stream.
	 */
	KFDRT_MEMPOOL_REUSE_BY_WAITING,
	/*
	 * Each successful wait for a stream, event or device, unless its
	 * timeout is 0, trims the pool to this many bytes. It is 0 at first.
	 * With UINT64_MAX the pool keeps all of its memory.
	 */
	KFDRT_MEMPOOL_RELEASE_THRESHOLD,
	/*
	 * The pool holds this many bytes, allocated or not. It cannot be set.
	 */
	KFDRT_MEMPOOL_RESERVED,
	/* This is the most that the pool has held. It can be set only to 0. */
	KFDRT_MEMPOOL_RESERVED_PEAK,
	/* This many bytes are allocated from the pool. It cannot be set. */
	KFDRT_MEMPOOL_USED,
	/* This is the most that has been allocated. It can be set only to 0. */
	KFDRT_MEMPOOL_USED_PEAK,
};

/**
 * Store the setting or statistic @attribute of @pool in *@value.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_mempool_get(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t *value);

/**
 * Change the setting @attribute of @pool to @value, or reset a peak to 0.
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  @attribute cannot be set, or does not take @value.
 */
int kfdrt_mempool_set(kfdrt_mempool *pool,
		      enum kfdrt_mempool_attribute attribute, uint64_t value);

/**
 * Give unused memory back to the system until @pool holds at most @keep_bytes.
 * The pool may still hold more afterwards: the call does not wait, so memory
 * that pending work may access stays, and so does free memory that shares a
 * buffer with an allocation.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_mempool_trim(kfdrt_mempool *pool, size_t keep_bytes);

/**
 * Let @device's kernels access the memory of @pool, both what is allocated now
 * and what is allocated later. The access cannot be withdrawn.
 *
 * Return: 0, an argument error, a system error, after which some of the memory
 * may be accessible already, or:
 *   -ENOTSUP  @device has no link to the pool's device.
 */
int kfdrt_mempool_enable_peer(kfdrt_mempool *pool, kfdrt_device *device);

/* ---- Virtual memory ---- */

/*
 * These functions allocate addresses and memory separately. A reservation is a
 * range of addresses without memory, and a backing is memory without an
 * address. A mapping makes a backing, or a part of it, appear in a reservation.
 * A program can thus grow a buffer in place, or give its memory back and keep
 * its addresses.
 *
 * All of these functions need an open GPU, and fail with -EINVAL without one.
 */

/*
 * The addresses, sizes and offsets of reservations, backings and mappings are
 * multiples of this many bytes.
 */
#define KFDRT_GRANULE 4096

/* kfdrt_pointer_info() sets this flag for a mapping made by kfdrt_map(). */
#define KFDRT_POINTER_VIRTUAL 0x10000
/*
 * kfdrt_pointer_info() sets this flag for memory from kfdrt_import() or
 * kfdrt_ipc_open().
 */
#define KFDRT_POINTER_IMPORTED 0x20000

/**
 * Reserve @size bytes of addresses, and store the first in *@pointer. The
 * reservation starts at @hint if that range is free and suitably aligned, and
 * otherwise anywhere. @hint may be NULL, and @alignment may be 0 for the
 * default. The caller releases the reservation with kfdrt_unreserve().
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL  @size is 0 or not a multiple of KFDRT_GRANULE, or @alignment is
 *            neither 0 nor a power of two.
 *   -ENOMEM  The address space has no such range free.
 */
int kfdrt_reserve(size_t size, size_t alignment, void *hint, void **pointer);

/**
 * Release the reservation of @size bytes that starts at @pointer.
 *
 * Return: 0, or:
 *   -EINVAL  The range is not exactly one reservation.
 *   -EBUSY   The reservation still holds a mapping.
 */
int kfdrt_unreserve(void *pointer, size_t size);

/*
 * This number identifies a backing. It is never 0 and is never reused, so the
 * library detects the use of a backing that has no references left.
 */
typedef uint64_t kfdrt_backing;

/* The backing is pinned host memory rather than device memory. */
#define KFDRT_BACKING_HOST 0x1000

/**
 * Allocate a backing of @size bytes on or near @device, and store it in
 * *@backing. The caller owns one reference to it, and drops that with
 * kfdrt_backing_release(). @tag is a number of the caller's choice, which
 * kfdrt_backing_info() gives back.
 *
 * @flags may hold KFDRT_BACKING_HOST, KFDRT_ALLOC_UNCACHED and
 * KFDRT_ALLOC_COHERENT.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @size is 0 or not a multiple of KFDRT_GRANULE.
 *   -ENOMEM   There is no room, or the option "memory_limit" forbids the
 *             allocation.
 *   -ENOTSUP  Linux failed to export the buffer; see kfdrt_export().
 */
int kfdrt_backing_create(kfdrt_device *device, size_t size, uint32_t flags,
			 uint64_t tag, kfdrt_backing *backing);

/**
 * Make a backing for @device from the dma-buf @fd, give it the tag @tag, and
 * store it in *@backing. The caller owns one reference to it, and drops that
 * with kfdrt_backing_release(). The caller also keeps @fd, and may close it at
 * once.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL  @fd is not a dma-buf of an AMD GPU.
 */
int kfdrt_backing_import(kfdrt_device *device, int fd, uint64_t tag,
			 kfdrt_backing *backing);

/**
 * Export @backing as a dma-buf, and store the descriptor in *@fd. The caller
 * closes it with close().
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL  @backing does not exist, or has no references left.
 */
int kfdrt_backing_export(kfdrt_backing backing, int *fd);

/**
 * Store in *@backing the backing of the mapping that holds @pointer, and take a
 * reference to it. This works even if all earlier references have been dropped.
 * The caller drops the new one with kfdrt_backing_release().
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  No mapping holds @pointer.
 */
int kfdrt_backing_retain(const void *pointer, kfdrt_backing *backing);

/**
 * Drop one reference to @backing. Its mappings stay valid, and its memory is
 * freed when the last reference and the last mapping are both gone.
 *
 * Return: 0, or:
 *   -EINVAL  @backing does not exist, or has no references left.
 */
int kfdrt_backing_release(kfdrt_backing backing);

/* This describes a backing. */
struct kfdrt_backing_info {
	/* It has this many bytes. */
	size_t size;
	/* It was given this tag when it was created or imported. */
	uint64_t tag;
	/*
	 * It was created with these flags. An imported backing has at most
	 * KFDRT_BACKING_HOST.
	 */
	uint32_t flags;
	/* It was created on, or imported for, the device with this index. */
	int32_t device;
};

/**
 * Describe @backing in *@info, without a system call.
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  @backing does not exist, or has no references left.
 */
int kfdrt_backing_info(kfdrt_backing backing, struct kfdrt_backing_info *info,
		       size_t info_size);

/**
 * Map @size bytes of @backing, from @offset on, at @pointer. Call
 * kfdrt_set_access() before anything accesses the mapping. A backing may be
 * mapped any number of times, and each mapping keeps its memory alive. The
 * caller removes the mapping with kfdrt_unmap().
 *
 * Return: 0, a system error, or:
 *   -EINVAL  The range is empty, is not within one reservation, or overlaps a
 *            mapping; the bytes are not all within the backing; @pointer, @size
 *            or @offset is not a multiple of KFDRT_GRANULE; or @backing has no
 *            references left.
 */
int kfdrt_map(void *pointer, size_t size, kfdrt_backing backing, size_t offset);

/**
 * Remove the mappings that make up the @size bytes at @pointer. The addresses
 * stay reserved. The call first waits as kfdrt_free() does, and if that wait
 * fails, all mappings stay. If Linux refuses to remove one, those before it are
 * gone, and it and those after it stay.
 *
 * Return: 0, a system error, an error of the wait in kfdrt_free(), or:
 *   -EINVAL  The range does not consist of whole, adjacent mappings.
 */
int kfdrt_unmap(void *pointer, size_t size);

/* These are the rights that a location can have to a mapping. */
enum kfdrt_access {
	/* It may not access the mapping. Every mapping starts so. */
	KFDRT_ACCESS_NONE = 0,
	/* It may only read the mapping. */
	KFDRT_ACCESS_READ = 1,
	/* It may read and write the mapping. */
	KFDRT_ACCESS_READ_WRITE = 3,
};

/**
 * Set the rights of @location, which is the host or an open device, to the
 * mappings that make up the @size bytes at @pointer. Two limits cannot be
 * enforced: the CPU can always access a host backing, and a kernel on a GPU
 * other than the backing's can write wherever it can read.
 *
 * A call that changes or removes existing rights may first wait as kfdrt_free()
 * does. Taking rights away can make graphs and prepared batches that name the
 * mappings fail with -ESTALE. If the call fails at one mapping, those before it
 * keep their new rights, and @location may have lost its rights to that one.
 *
 * Return: 0, an argument error, a system error, an error of the wait in
 * kfdrt_free(), or:
 *   -EINVAL   The range does not consist of whole, adjacent mappings, or
 *             @location is neither the host nor an open device.
 *   -ENOTSUP  A mapping covers only a part of its backing, and @location is a
 *             GPU other than the backing's; or @location is the host, and the
 *             backing's GPU lacks KFDRT_DEVICE_LARGE_BAR.
 */
int kfdrt_set_access(void *pointer, size_t size, int location,
		     enum kfdrt_access access);

/**
 * Store in *@access the rights that @location has been given to the mapping
 * that holds @pointer.
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  No mapping holds @pointer, or @location is neither the host nor an
 *            open device.
 */
int kfdrt_get_access(const void *pointer, int location,
		     enum kfdrt_access *access);

/**
 * Export the buffer that holds the @size bytes at @pointer as a dma-buf. The
 * range may have any alignment. The descriptor is stored in *@fd, and the
 * range's offset within the dma-buf in *@offset. The caller closes the
 * descriptor with close().
 *
 * Small allocations share buffers, so whoever receives the descriptor may be
 * able to access other allocations of this process too. Memory with
 * KFDRT_ALLOC_SHAREABLE avoids that.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   The range is empty, or is not within one device allocation or one
 *             mapping.
 *   -ENOTSUP  Linux failed to export the buffer; see kfdrt_export().
 */
int kfdrt_export_range(const void *pointer, size_t size, int *fd,
		       size_t *offset);

/* ---- Sharing between processes ---- */

/*
 * A process exports device memory or an event as an IPC handle, which another
 * process then opens. Both must use this library, run as the same user, and be
 * in the same network namespace.
 */

/* An IPC handle is plain data, which needs no release. */
struct kfdrt_ipc_handle {
	/* These bytes are opaque, and may be sent by any means. */
	unsigned char bytes[64];
};

/**
 * Make an IPC handle for @pointer, which may be anywhere in a device
 * allocation, and store it in *@handle. The allocation still belongs to the
 * caller, who should keep it while other processes use it. The handle can be
 * opened until the allocation is freed or this process ends.
 *
 * The process's first export starts a thread, which answers other processes'
 * opens until the last close. An importer's kernels may be able to access
 * neighbouring allocations, as kfdrt_export_range() explains.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   @pointer is not in a device allocation. Mappings and a module's
 *             variables have no IPC handles.
 *   -EPERM    Linux refused the Unix socket on which the thread listens.
 *   -ENOTSUP  Linux failed to export the buffer; see kfdrt_export().
 */
int kfdrt_ipc_export(const void *pointer, struct kfdrt_ipc_handle *handle);

/* kfdrt_ipc_open() accepts a handle that the calling process exported. */
#define KFDRT_IPC_OWN 0x1

/**
 * Map the allocation that @handle stands for on @device, and store the address
 * of the exported byte in *@pointer. @flags is 0 or KFDRT_IPC_OWN. Copies and
 * kernels can access the memory, but the CPU cannot. The call waits up to 30
 * seconds for the exporting process to answer.
 *
 * Opening the same allocation again gives the same addresses. Match each
 * successful call with one kfdrt_free() of its pointer. The memory stays valid
 * after the exporting process has ended.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EINVAL   The handle is damaged, or stands for an event.
 *   -EEXIST   This process exported the handle, and @flags is 0.
 *   -ESRCH    The exporter has freed the memory, has ended, is out of reach, or
 *             did not answer in time.
 *   -EACCES   The exporter runs as another user.
 *   -EPERM    Linux refused the Unix socket that the request needs.
 *   -ENOTSUP  The memory is already open for another device, to which @device
 *             has no link.
 */
int kfdrt_ipc_open(kfdrt_device *device, const struct kfdrt_ipc_handle *handle,
		   uint32_t flags, void **pointer);

/**
 * Create a shared event, which other processes can open once it is exported,
 * and store it in *@event. It takes a page of pinned memory near @device. It
 * cannot be timed, but is otherwise used like any event. The caller destroys it
 * with kfdrt_event_destroy().
 *
 * Return: 0, an argument error or a system error.
 */
int kfdrt_ipc_event_create(kfdrt_device *device, kfdrt_event **event);

/**
 * Make an IPC handle for the shared event @event, and store it in *@handle.
 * Keep the event until the other processes have opened the handle. The call
 * starts the same thread as kfdrt_ipc_export().
 *
 * Return: 0, any error of kfdrt_ipc_export(), or:
 *   -EINVAL  @event comes from neither kfdrt_ipc_event_create() nor
 *            kfdrt_ipc_event_open().
 */
int kfdrt_ipc_event_export(kfdrt_event *event, struct kfdrt_ipc_handle *handle);

/**
 * Open the shared event that @handle stands for, and store it in *@event. Every
 * process that has the event may record it, and a wait is for the latest record
 * by any of them. The caller destroys it with kfdrt_event_destroy().
 *
 * The call waits for the exporter as kfdrt_ipc_open() does, and starts the same
 * thread as kfdrt_ipc_export().
 *
 * Return: 0, any error of kfdrt_ipc_open(), or:
 *   -EINVAL  The handle stands for memory.
 *   -EEXIST  This process exported the handle.
 */
int kfdrt_ipc_event_open(kfdrt_device *device,
			 const struct kfdrt_ipc_handle *handle,
			 kfdrt_event **event);

/* ---- Kernels ---- */

/*
 * A code object is the ELF file that a compiler produces for a GPU, and a
 * module is a code object that has been loaded on one device. A launch runs one
 * of its kernels over a grid, which is an array of workgroups in up to three
 * dimensions. The work-items of a workgroup share a fast memory, called the
 * local data share (LDS).
 */

/**
 * Load the @size bytes at @image on @device, and store the module in *@module.
 * The caller may free the image when the call returns, and unloads the module
 * with kfdrt_module_unload().
 *
 * The image is a linked code object of version 4 to 6 for gfx942 or
 * gfx9-4-generic, or a clang offload bundle, which may be compressed. From a
 * bundle, the call takes the code object that best fits the GPU and its XNACK
 * and SRAM ECC modes. If the CPU cannot write the device's memory, or the
 * option "safe" is on, the call waits while the GPU copies the code.
 *
 * Return: 0, an argument error, a system error, a submission error of that
 * copy, or:
 *   -ENOEXEC  The image is damaged, is another kind of file, needs linking, or
 *             has code only for other GPUs or modes.
 *   -ELIBACC  The bundle is compressed, and the library that unpacks it,
 *             libzstd.so.1 or libz.so.1, cannot be loaded.
 *   -ELIBBAD  That library lacks a function that is needed.
 *   -E2BIG    The image has more than 4 GiB, or its code object is past a
 *             limit, such as a size of 2 GiB.
 */
int kfdrt_module_load(kfdrt_device *device, const void *image, size_t size,
		      kfdrt_module **module);

/* This stands for the size of an image whose headers are to be believed. */
#define KFDRT_UNKNOWN_SIZE SIZE_MAX

/**
 * Load an image as kfdrt_module_load() does, but with what a runtime needs for
 * the images that a compiler has embedded in a program: @size may be
 * KFDRT_UNKNOWN_SIZE, and a bundle for other GPUs has an error of its own. The
 * caller unloads *@module with kfdrt_module_unload().
 *
 * If the size is unknown, the call believes the sizes in the image's own
 * headers, up to 4 GiB. A damaged image can then make it read past the end of
 * the buffer, so do that only for images that you trust.
 *
 * Return: 0, any error of kfdrt_module_load(), or:
 *   -ENODATA  The image is a bundle with no code for this GPU and its modes.
 */
int kfdrt_module_load_image(kfdrt_device *device, const void *image,
			    size_t size, kfdrt_module **module);

/**
 * Unload @module, after which its kernels, variables and names are invalid. The
 * call first waits as kfdrt_free() does, and so for all pending kernels. A NULL
 * @module is ignored. The call reports no error: if the wait fails, the handle
 * is still destroyed, and the module's device memory stays until the last
 * close.
 */
void kfdrt_module_unload(kfdrt_module *module);

/**
 * Find the kernel called @name in @module, and store it in *@kernel. A C++
 * kernel goes by its mangled name. The kernel belongs to the module, and is
 * valid until the module is unloaded.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  The module has no such kernel.
 */
int kfdrt_module_kernel(kfdrt_module *module, const char *name,
			kfdrt_kernel **kernel);

/**
 * Find the global variable called @name in @module, and store its address in
 * *@pointer and its size in *@size. Either output may be NULL. The variable is
 * device memory that belongs to the module, so the caller must not free it.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  The module has no such variable.
 */
int kfdrt_module_variable(kfdrt_module *module, const char *name,
			  void **pointer, size_t *size);

/**
 * Store the name of @module's variable number @index, which counts from 0, in
 * *@name. The string belongs to the module, and is valid until the module is
 * unloaded.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  @index is past the last variable.
 */
int kfdrt_module_variable_name(kfdrt_module *module, size_t index,
			       const char **name);

/*
 * This describes a kernel. Its explicit arguments are those in its source code.
 * Its hidden arguments are those that the compiler adds and the library fills
 * in.
 */
struct kfdrt_kernel_info {
	/*
	 * This is the address of the kernel descriptor, which an AQL dispatch
	 * packet takes as its kernel_object.
	 */
	uint64_t descriptor;
	/* The explicit and hidden arguments together take this many bytes. */
	uint32_t kernarg_bytes;
	/* The kernel declares this many bytes of LDS for each workgroup. */
	uint32_t lds_bytes;
	/*
	 * Each work-item needs this many bytes of scratch. If the size of its
	 * stack is unknown, this includes the option "stack_bytes".
	 */
	uint32_t scratch_bytes;
	/* A workgroup may have at most this many work-items. */
	uint32_t max_group_size;
	/* The kernel has this many explicit arguments. */
	uint32_t arguments;
	/* The library sets this to 0. */
	uint32_t reserved;
	/* This is the kernel's name, which is valid as long as its module. */
	const char *name;
	/*
	 * These count the vector registers of each work-item and the scalar
	 * registers of each wave.
	 */
	uint32_t vgprs, sgprs;
	/* The last explicit argument ends at this offset. */
	uint32_t packed_bytes;
	/* The kernel's module is loaded on the device with this index. */
	int32_t device;
};

/**
 * Describe @kernel, and the resources that it needs, in *@info.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_kernel_info(const kfdrt_kernel *kernel,
		      struct kfdrt_kernel_info *info, size_t info_size);

/**
 * Store @module's kernel number @index in *@kernel. The kernels are sorted by
 * name and count from 0. The kernel belongs to the module, and is valid until
 * the module is unloaded.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  @index is past the last kernel.
 */
int kfdrt_module_kernel_at(kfdrt_module *module, size_t index,
			   kfdrt_kernel **kernel);

/**
 * Store the offset and the size in bytes of @kernel's explicit argument number
 * @index, which counts from 0, in *@offset and *@size. These give the layout of
 * the packed arguments in struct kfdrt_launch. Either output may be NULL.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  @index is past the last explicit argument.
 */
int kfdrt_kernel_argument(const kfdrt_kernel *kernel, size_t index,
			  size_t *offset, size_t *size);

/**
 * Store in *@groups how many workgroups of @kernel fit on one compute unit at
 * once, if each has @group_size work-items and @lds_bytes of LDS beyond what
 * the kernel declares. The result is 0 if not even one fits.
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  @group_size is 0.
 */
int kfdrt_kernel_occupancy(const kfdrt_kernel *kernel, uint32_t group_size,
			   size_t lds_bytes, uint32_t *groups);

/*
 * All workgroups of the grid run at once, so that they can wait for each other.
 * A GPU runs one such kernel at a time, and ignores the stream's priority and
 * mask of compute units for it.
 */
#define KFDRT_LAUNCH_COOPERATIVE 0x1
/*
 * The field @groups counts work-items instead of workgroups. The last workgroup
 * of a dimension may then be partial, unless the kernel was compiled for whole
 * workgroups.
 */
#define KFDRT_LAUNCH_ITEMS 0x2

/* This gives the grid and the arguments of a launch. */
struct kfdrt_launch {
	/*
	 * The grid has this many workgroups in x, y and z. In y and z, 0 counts
	 * as 1.
	 */
	uint32_t groups[3];
	/*
	 * A workgroup has this many work-items in x, y and z. In y and z, 0
	 * counts as 1.
	 */
	uint32_t group_size[3];
	/* A workgroup gets this much LDS beyond what the kernel declares. */
	uint32_t lds_bytes;
	/* This is a set of KFDRT_LAUNCH_* flags. */
	uint32_t flags;
	/*
	 * This array holds a pointer to the value of each explicit argument. If
	 * it is NULL, @packed is used instead.
	 */
	void *const *arguments;
	/*
	 * This points to the values of all explicit arguments, laid out as
	 * kfdrt_kernel_argument() says. It may be NULL if it is not needed.
	 */
	const void *packed;
	/* There are this many bytes at @packed. */
	size_t packed_size;
	/* These must be 0. */
	uint64_t reserved[3];
};

/**
 * Submit a launch of @kernel to @stream. The call copies *@launch and the
 * values of the arguments, so the caller may reuse them when it returns. Memory
 * that the arguments point to must stay valid until the kernel has finished.
 * The library does not check those pointers; a bad one causes a GPU error.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL     The kernel is loaded on another device than the stream's; the
 *               grid is empty in x; the kernel does not allow the workgroup's
 *               size; the LDS is too small; or an argument is missing.
 *   -E2BIG      The grid has more than 2^32 - 1 work-items in x, or 65,536
 *               workgroups in y or z; or a work-item needs more than 131,056
 *               bytes of scratch.
 *   -EOVERFLOW  A cooperative grid has more workgroups than
 *               kfdrt_kernel_occupancy() times the compute units.
 *   -ENOTSUP    The GPU cannot run a cooperative grid.
 */
int kfdrt_launch(kfdrt_stream *stream, const kfdrt_kernel *kernel,
		 const struct kfdrt_launch *launch);

/* This holds the arguments of one kfdrt_launch(), for kfdrt_launch_grids(). */
struct kfdrt_grid {
	/* The launch is submitted to this stream. */
	kfdrt_stream *stream;
	/* This kernel runs. It must be loaded on the stream's device. */
	const kfdrt_kernel *kernel;
	/* This gives the grid and the kernel's arguments. */
	struct kfdrt_launch launch;
};

/**
 * Submit the @count launches at @parts, each to a different device. Either all
 * or none must be cooperative, and cooperative kernels can then wait for each
 * other across the devices. Make such calls from one thread at a time, since
 * two that reach the devices in different orders would deadlock.
 *
 * All launches are checked before any is submitted. A submission error can
 * still come between two of them. The earlier ones then stay submitted, and if
 * they wait for the missing ones, they never finish.
 *
 * Return: 0, any error of kfdrt_launch(), or:
 *   -EINVAL   @count is 0 or more than KFDRT_MAX_DEVICES, two launches are for
 *             the same device, or only some are cooperative.
 *   -ENOTSUP  A stream is capturing, or the launches are cooperative and a GPU
 *             lacks KFDRT_DEVICE_HOST_ATOMICS.
 */
int kfdrt_launch_grids(const struct kfdrt_grid *parts, size_t count);

/**
 * Free all memory that @device's kernels have allocated with malloc() or new.
 * The call does not wait for kernels, so the caller must make sure that none
 * that uses this memory is pending. If the CPU cannot write the device's
 * memory, or the option "safe" is on, the call waits for a copy that resets the
 * heap.
 *
 * Return: 0, an argument error, a system error, or a submission error of that
 * copy.
 */
int kfdrt_kernel_heap_reset(kfdrt_device *device);

/* ---- Graphs ---- */

/*
 * A graph consists of nodes. Each node holds the work of one call, and runs
 * after the earlier nodes that it depends on. The work is checked and planned
 * once, so that a replay costs little. A program either adds the nodes itself,
 * or captures them from the calls that it makes on a stream.
 */

/* A graph has at most this many nodes, and 16 times as many dependencies. */
#define KFDRT_MAX_NODES ((size_t)1 << 20)
/* This value stands in place of a node's number when there is no node. */
#define KFDRT_NO_NODE SIZE_MAX

/* These are the kinds of work that a node can hold. */
enum kfdrt_work_kind {
	/* The node does nothing, and only joins its dependencies. */
	KFDRT_WORK_EMPTY,
	/* It does what kfdrt_copy_batch() does, with the member @copies. */
	KFDRT_WORK_COPIES,
	/* It does what kfdrt_copy_boxes() does, with @boxes. */
	KFDRT_WORK_BOXES,
	/* It does what kfdrt_fill_box() does, with @fill. */
	KFDRT_WORK_FILL,
	/* It does what kfdrt_launch() does, with @kernel. */
	KFDRT_WORK_KERNEL,
	/* It does what kfdrt_host_function() does, with @host. */
	KFDRT_WORK_HOST_FUNCTION,
	/* It does what kfdrt_stream_wait_value() does, with @value. */
	KFDRT_WORK_WAIT_VALUE,
	/* It does what kfdrt_stream_write_value() does, with @value. */
	KFDRT_WORK_WRITE_VALUE,
	/* It does what kfdrt_prefetch_batch() does, with @ranges. */
	KFDRT_WORK_PREFETCH,
	/* It does what kfdrt_discard_batch() does, with @ranges. */
	KFDRT_WORK_DISCARD,
	/* It does what kfdrt_event_record() does, with @event. */
	KFDRT_WORK_RECORD_EVENT,
	/*
	 * It does what kfdrt_stream_wait_event() does, with @event. It waits
	 * for an earlier node that records the event, or else for the event's
	 * position when the replay is submitted.
	 */
	KFDRT_WORK_WAIT_EVENT,
	/*
	 * It shares the current work of the node that @shared names, without
	 * planning that work again.
	 */
	KFDRT_WORK_SHARED,
	/* It does what kfdrt_copy_blocks() does, with @blocks. */
	KFDRT_WORK_BLOCKS,
};

/*
 * This describes the work of a node. The member of the union that belongs to
 * @kind holds the arguments of the corresponding function.
 */
struct kfdrt_work {
	/* This is a value of enum kfdrt_work_kind. */
	uint32_t kind;
	/*
	 * These are the function's flags, or 0 if it takes none. A write of a
	 * value may have KFDRT_VALUE_ADD.
	 */
	uint32_t flags;
	/*
	 * The work runs as if on a stream of this device. NULL stands for the
	 * graph's device.
	 */
	kfdrt_device *device;
	union {
		/* The node copies the @count entries at @list. */
		struct {
			const struct kfdrt_copy *list;
			size_t count;
		} copies;
		/* The node copies the @count boxes at @list. */
		struct {
			const struct kfdrt_box *list;
			size_t count;
		} boxes;
		/*
		 * The node fills @box with the low @pattern_size bytes of
		 * @pattern.
		 */
		struct {
			const struct kfdrt_box *box;
			uint64_t pattern;
			size_t pattern_size;
		} fill;
		/*
		 * The node runs @kernel with the grid and arguments of @launch.
		 */
		struct {
			const kfdrt_kernel *kernel;
			const struct kfdrt_launch *launch;
		} kernel;
		/*
		 * The node calls @function with @context, which must stay valid
		 * for every replay.
		 */
		struct {
			void (*function)(void *context);
			void *context;
		} host;
		/*
		 * The node writes @value to the word of @width bytes at
		 * @address, or waits for that word. Only a wait uses @mask and
		 * @condition.
		 */
		struct {
			void *address;
			size_t width;
			uint64_t value, mask;
			enum kfdrt_condition condition;
		} value;
		/*
		 * The node prefetches or discards the @count ranges at @list.
		 */
		struct {
			const struct kfdrt_range *list;
			size_t count;
		} ranges;
		/*
		 * The node records or waits for this event, which must exist
		 * until the last kfdrt_graph_replay() has returned.
		 */
		kfdrt_event *event;
		/*
		 * The node shares the work of @node in @graph, which may be any
		 * graph. Changing or destroying that graph later does not
		 * affect this node.
		 */
		struct {
			kfdrt_graph *graph;
			size_t node;
		} shared;
		/* The node does this block copy. */
		const struct kfdrt_blocks *blocks;
		/* This is unused, and keeps the struct's size fixed. */
		uint64_t room_to_grow[14];
	};
};

/**
 * Create an empty graph, and store it in *@graph. Its nodes run on @device
 * unless they name another. The caller destroys it with kfdrt_graph_destroy().
 *
 * Return: 0, an argument error or a system error.
 */
int kfdrt_graph_create(kfdrt_device *device, kfdrt_graph **graph);

/**
 * Destroy @graph without waiting. Its pending replays still run. A NULL @graph
 * is ignored, and the call cannot fail.
 */
void kfdrt_graph_destroy(kfdrt_graph *graph);

/**
 * Add a node to @graph that does @work after the @count nodes whose numbers are
 * at @dependencies, which may be NULL if @count is 0. Nodes are numbered from 0
 * as they are added, and the new number is stored in *@node. *@bad is set as
 * the function for that kind of work sets it. @node and @bad may be NULL.
 *
 * The call checks and copies *@work with the lists, structs and kernel
 * arguments that it points to, so the caller may reuse those. The memory,
 * kernels and events that the work uses must stay valid for every replay. A
 * copy with KFDRT_COPY_READ_IN_CALL reads its source now, once for all replays,
 * and the call waits for that read.
 *
 * Return: 0, an argument error, a system error, an error with which the
 * function for that kind of work would refuse it, or:
 *   -EINVAL  A dependency or a shared node does not exist; or
 *            KFDRT_COPY_READ_IN_CALL applies to a swap, to an indirect source,
 *            or to more bytes than the option "pending_cap".
 *   -E2BIG   The graph would have too many nodes or dependencies.
 *   -ESTALE  The shared node's memory or module has been released.
 */
int kfdrt_graph_add(kfdrt_graph *graph, const struct kfdrt_work *work,
		    const size_t *dependencies, size_t count, size_t *bad,
		    size_t *node);

/**
 * Replace the work of @node in @graph with @work, which may be of any kind. The
 * node keeps its dependencies. Only later replays are affected, and the call
 * does not wait for pending ones. @work and @bad are treated as in
 * kfdrt_graph_add(). After a failure the node keeps its old work.
 *
 * Return: 0, any error of kfdrt_graph_add(), or:
 *   -EINVAL  The graph has no such node.
 */
int kfdrt_graph_update(kfdrt_graph *graph, size_t node,
		       const struct kfdrt_work *work, size_t *bad);

/**
 * Store the number of nodes of @graph in *@count.
 *
 * Return: 0 or an argument error.
 */
int kfdrt_graph_node_count(kfdrt_graph *graph, size_t *count);

/**
 * Prepare @graph for replay: order its nodes, join their packets, and create
 * queues for its branches. The call is optional, and saves the first replay
 * after a change from doing this. The nodes of a newly captured graph are
 * already ordered and joined.
 *
 * Return: 0, an argument error, a system error, or:
 *   -ESTALE  A node's memory or module has been released; see
 *            kfdrt_graph_replay().
 */
int kfdrt_graph_instantiate(kfdrt_graph *graph);

/**
 * Submit all nodes of @graph to @stream, which may be on any device. They run
 * after the stream's earlier work and before its later work. A node that blocks
 * delays only the nodes that depend on it. Several replays may be pending at
 * once, and those on different streams are not ordered.
 *
 * A graph with event nodes is submitted in several parts, so a failure can
 * leave some of its nodes submitted.
 *
 * Return: 0, a submission error, an error of an event node's function, or:
 *   -ESTALE  Memory that a node names has been freed, unregistered or unmapped,
 *            or has lost access rights; or its kernel's module has been
 *            unloaded. Updating that node repairs the graph. The library cannot
 *            detect this for pageable memory, or for pointers among a kernel's
 *            arguments.
 */
int kfdrt_graph_replay(kfdrt_stream *stream, kfdrt_graph *graph);

/**
 * Begin a capture: from now on, work that is submitted to @stream becomes nodes
 * of a new graph instead of running. Each call treats its arguments as
 * kfdrt_graph_add() does. A call that fails adds no node, and the capture goes
 * on. The caller ends it with kfdrt_capture_end(), or discards it by destroying
 * @stream.
 *
 * Another stream, on any device, joins the capture by waiting for a capturing
 * stream, or for an event that was recorded on one. A capturing stream cannot
 * wait for work outside its capture, and the host cannot wait for a capturing
 * stream. Raw packets, kfdrt_launch_grids(), kfdrt_alloc_async() and
 * kfdrt_free_async() cannot be captured.
 *
 * Return: 0, an argument error, a system error, or:
 *   -EBUSY  @stream is capturing already.
 */
int kfdrt_capture_begin(kfdrt_stream *stream);

/**
 * End the capture that was begun on @stream, for every stream that has joined
 * it, and store the graph in *@graph. The other streams need not have been
 * joined back into @stream: a replay always finishes when all of its nodes
 * have. The caller destroys the graph with kfdrt_graph_destroy().
 *
 * Return: 0, an argument error, or:
 *   -EINVAL  @stream is not capturing, or has only joined a capture that was
 *            begun on another stream.
 */
int kfdrt_capture_end(kfdrt_stream *stream, kfdrt_graph **graph);

/**
 * Store in *@node the number of the node that @stream's next captured call will
 * depend on, or KFDRT_NO_NODE if there is none. Straight after a captured call
 * this is that call's node, which kfdrt_graph_update() can change later.
 *
 * Return: 0, an argument error, or:
 *   -ENOENT  @stream is not capturing.
 */
int kfdrt_capture_last_node(kfdrt_stream *stream, size_t *node);

/* ---- Raw packets ---- */

/*
 * These functions put packets that the caller has built on the queues of a
 * stream with KFDRT_STREAM_EXCLUSIVE. The library does not check the packets,
 * and a bad one causes a GPU error or a hang.
 */

/**
 * Submit the @count AQL packets of 64 bytes at @packets to @stream, unchanged
 * and with one doorbell write. The library adds a barrier packet after them, so
 * that waits and later work cover them. Their own barrier bits decide whether
 * they wait for earlier packets in the queue.
 *
 * The packets are copied during the call. Whatever they point to, such as
 * kernel arguments and signals, must stay valid until they have finished.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   The stream lacks KFDRT_STREAM_EXCLUSIVE.
 *   -E2BIG    @count is more than 4000.
 *   -ENOTSUP  The stream is capturing.
 */
int kfdrt_submit_aql(kfdrt_stream *stream, const void *packets, size_t count);

/**
 * Submit the SDMA packets in the @count 32-bit words at @dwords to @stream, to
 * run unchanged on SDMA engine number @engine. Waits and later work cover them.
 * The words are copied during the call, but the memory that the packets name
 * must stay valid until they have finished.
 *
 * Return: 0, a submission error, or:
 *   -EINVAL   The stream lacks KFDRT_STREAM_EXCLUSIVE, or the GPU has no such
 *             engine.
 *   -E2BIG    @count is more than 262,144.
 *   -ENOTSUP  The stream is capturing.
 */
int kfdrt_submit_sdma(kfdrt_stream *stream, unsigned int engine,
		      const uint32_t *dwords, size_t count);

/* ---- SDMA copies that kernels start ---- */

/*
 * A kernel can start SDMA copies without help from the host, by calling the
 * functions of <kfdrt_sdma.h> on a queue that the host has created for it.
 * Streams, events and kfdrt_free() do not know of those copies, so a kernel has
 * to wait for them.
 */

/* The host's handle to such a queue comes from kfdrt_sdma_queue_create(). */
typedef struct kfdrt_sdma_queue kfdrt_sdma_queue;
/* This is the same queue as kernels see it. <kfdrt_sdma.h> defines it. */
struct kfdrt_sdma_ring;

/**
 * Create an SDMA queue for @device's kernels, and store it in *@queue. *@ring
 * receives the address in device memory that those kernels take as an argument.
 * The caller destroys the queue with kfdrt_sdma_queue_destroy(), which also
 * frees the ring. @flags must be 0.
 *
 * The queue can copy to any memory that the GPU has mapped, but its engine is
 * the one that best suits copies to @destination, which is KFDRT_HOST or the
 * index of an open device. If the CPU cannot write the device's memory, or the
 * option "safe" is on, the call waits for a copy that sets up the ring.
 *
 * Return: 0, an argument error, a system error, a submission error of that
 * copy, or:
 *   -EINVAL   @destination is neither the host nor an open device.
 *   -ENOSPC   The queues of every engine are taken.
 *   -ENOTSUP  The option "sdma_exclude" leaves no engine, or Linux gives no
 *             engine a doorbell that a kernel can write.
 */
int kfdrt_sdma_queue_create(kfdrt_device *device, int destination,
			    uint32_t flags, kfdrt_sdma_queue **queue,
			    struct kfdrt_sdma_ring **ring);

/**
 * Wait for all pending kernels, without a timeout, and destroy @queue and its
 * ring. Copies that no kernel has waited for may never run. A NULL @queue is
 * ignored. The call reports no error: if the wait fails, the queue stays until
 * the last close.
 */
void kfdrt_sdma_queue_destroy(kfdrt_sdma_queue *queue);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
