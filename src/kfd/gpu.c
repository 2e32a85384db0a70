#include "kfd/gpu.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/util.h"
#include "kfd/bo.h"
#include "kfd/drm.h"
#include "kfd/events.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"
#include "kfd/xnack.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OTHER_RUNTIME \
	"another runtime in this process, such as ROCr under ROCm's HIP, already drives the GPU, and KFD allows only one"

/* What is known of the link from one GPU to another. */
#define LINK_ABSENT 1
#define LINK_EXISTS 2

static KFDRT_PER_PROCESS pthread_mutex_t acquire_lock;
static KFDRT_PER_PROCESS pthread_rwlock_t gpus_lock;
/* A thread's shared holds may nest, and only the outermost takes the lock. */
static _Thread_local unsigned int lock_depth;

static struct kfdrt_gpu gpus[KFD_MAX_GPUS];
static _Atomic uint8_t links[KFD_MAX_GPUS][KFD_MAX_GPUS];

/* KFD keeps a process's VMs and modes until it exits, so only @open is reset by
 * a close. */
static KFDRT_PER_PROCESS struct {
	_Atomic uint64_t open, acquired;
	_Atomic uint32_t gpu_count; /* including hidden GPUs */
	bool all_acquired, runtime_enabled;
} process;

void kfdrt_gpus_lock_shared(void)
{
	kfdrt_lock_shared(&gpus_lock, LOCK_GPUS);
	if (!lock_depth++)
		pthread_rwlock_rdlock(&gpus_lock);
}

void kfdrt_gpus_lock_alone(void)
{
	kfdrt_lock_taken(&gpus_lock, LOCK_GPUS);
	lock_depth++;
	pthread_rwlock_wrlock(&gpus_lock);
}

void kfdrt_gpus_unlock(void)
{
	if (!--lock_depth)
		pthread_rwlock_unlock(&gpus_lock);
	kfdrt_lock_dropped(&gpus_lock);
}

uint64_t kfdrt_open_gpus(void)
{
	return process.open;
}

uint64_t kfdrt_acquired_gpus(void)
{
	return process.acquired;
}

struct kfdrt_gpu *kfdrt_gpu_at(int index)
{
	return &gpus[index];
}

int kfdrt_gpu_index_of(uint32_t gpu_id)
{
	for_each_gpu(index, process.acquired)
		if (gpus[index].gpu_id == gpu_id)
			return (int)index;
	return -1;
}

bool kfdrt_has_other_gpus(uint64_t mask)
{
	return process.gpu_count > (uint32_t)__builtin_popcountll(mask);
}

/* Without this, KFD does not report the errors of packets and waves. */
static int enable_runtime(void)
{
	struct kfd_runtime args = { .mode_mask = KFD_RUNTIME_ON };
	int error, cause;

	if (process.runtime_enabled)
		return 0;
	error = kfdrt_ioctl(KFD_RUNTIME_ENABLE, &args);
	process.runtime_enabled = !error;
	if (!error)
		return 0;
	cause = kfdrt_ioctl_fail(error, KFD_RUNTIME_ENABLE, "for this process");
	if (error == -EBUSY || error == -EEXIST)
		return kfdrt_advise_fail(-EBUSY, OTHER_RUNTIME);
	return cause;
}

static int read_apertures(struct kfdrt_gpu *gpu)
{
	struct kfd_apertures args = { 0 };
	struct kfd_aperture *apertures = NULL;
	bool found = false;
	int error = kfdrt_ioctl(KFD_GET_PROCESS_APERTURES_NEW, &args);

	if (!error && args.num_of_nodes) {
		apertures = calloc(args.num_of_nodes, sizeof(*apertures));
		if (!apertures)
			return kfdrt_fail_memory();
		args.kfd_process_device_apertures_ptr = (uintptr_t)apertures;
		error = kfdrt_ioctl(KFD_GET_PROCESS_APERTURES_NEW, &args);
	}
	for (uint32_t i = 0; apertures && !error && i < args.num_of_nodes;
	     i++) {
		if (apertures[i].gpu_id != gpu->gpu_id)
			continue;
		gpu->lds_aperture = apertures[i].lds_base;
		gpu->scratch_aperture = apertures[i].scratch_base;
		found = true;
	}
	free(apertures);
	if (error)
		return kfdrt_ioctl_fail(error, KFD_GET_PROCESS_APERTURES_NEW,
					"for node %u", gpu->node->number);
	if (!found)
		return kfdrt_fail(
			-ENODEV,
			"KFD has not given node %u to this process, whose GPUs were fixed when it first opened " KFD_DEVICE_PATH,
			gpu->node->number);
	process.gpu_count = args.num_of_nodes;
	return 0;
}

static void describe(struct kfdrt_gpu *gpu, const struct kfdrt_drm_facts *facts)
{
	const struct kfdrt_node *node = gpu->node;
	const struct kfdrt_io_link *host = &node->host_link;

	gpu->gpu_id = node->gpu_id;
	gpu->name = kfdrt_node_name(node);
	gpu->integrated = facts->integrated;
	gpu->host_coherent = facts->integrated || host->type == KFD_LINK_XGMI;
	gpu->host_atomics = kfdrt_node_host_atomics(node, facts->integrated);
	gpu->large_bar = kfdrt_node_large_bar(node, facts->integrated);
	gpu->sramecc = node->capability & KFD_CAPABILITY_SRAMECC;
	gpu->xccs = node->num_xcc;
	gpu->compute_units = node->simd_count / node->simd_per_cu;
	gpu->waves_per_unit = node->max_waves_per_simd * node->simd_per_cu;
	gpu->scratch_waves_per_unit = node->max_slots_scratch_cu
					      ? node->max_slots_scratch_cu
					      : gpu->waves_per_unit;
	gpu->shader_engines = kfdrt_node_shader_engines(node);
	gpu->lds_bytes = node->lds_size_in_kb * KIB;
	gpu->sdma_host_engines = node->num_sdma_engines;
	gpu->sdma_peer_engines = node->num_sdma_xgmi_engines;
	gpu->timestamp_hz = facts->timestamp_hz;
}

static int acquire_vm(const struct kfdrt_gpu *gpu)
{
	struct kfd_acquire_vm args = { .drm_fd = gpu->render_fd,
				       .gpu_id = gpu->gpu_id };
	int error = kfdrt_ioctl(KFD_ACQUIRE_VM, &args);
	int cause;

	if (!error)
		return 0;
	cause = kfdrt_ioctl_fail(error, KFD_ACQUIRE_VM,
				 "on node %u (renderD%u)", gpu->node->number,
				 gpu->node->drm_render_minor);
	return error == -EBUSY ? kfdrt_advise_fail(cause, OTHER_RUNTIME)
			       : cause;
}

/*
 * Acquire a GPU. This comes before anything else that changes the process's
 * state in KFD, so that a runtime which was here first is detected and left
 * undisturbed.
 */
static int acquire_node(int index, const struct kfdrt_node *node)
{
	KFDRT_NO_CANCEL;
	struct kfdrt_gpu *gpu = &gpus[index];
	struct kfdrt_drm_facts facts;
	int error;

	*gpu = (struct kfdrt_gpu){ .index = index, .node = node };
	memset(links[index], 0, sizeof(links[index]));
	error = kfdrt_open_render_node(node, &gpu->render_fd);
	if (error)
		return error;
	error = kfdrt_drm_query(gpu->render_fd, node, &facts);
	if (!error) {
		describe(gpu, &facts);
		error = read_apertures(gpu);
	}
	if (!error) {
		kfdrt_drm_fence_page_tables(gpu->render_fd);
		error = acquire_vm(gpu);
	}
	if (error)
		close(gpu->render_fd);
	else
		process.acquired |= bit_u64(index);
	return error;
}

static int acquire(int index)
{
	const struct kfdrt_node *node;
	int error = kfdrt_inventory_node(index, &node);

	kfdrt_lock(&acquire_lock, LOCK_ACQUIRE);
	if (!error && !(process.acquired & bit_u64(index)))
		error = acquire_node(index, node);
	kfdrt_unlock(&acquire_lock);
	return error;
}

/* Acquire a hidden GPU. No work will run on it, and KFD keeps its own reference
 * to the render node, so ours is closed. */
static int acquire_hidden(uint32_t gpu_id, uint32_t render_minor)
{
	KFDRT_NO_CANCEL;
	struct kfd_acquire_vm args = { .gpu_id = gpu_id };
	char path[32];
	int fd, error;

	snprintf(path, sizeof(path), KFD_RENDER_PATH, render_minor);
	error = kfdrt_open_device_file(path, &fd);
	if (error)
		return error;
	args.drm_fd = fd;
	error = kfdrt_ioctl(KFD_ACQUIRE_VM, &args);
	close(fd);
	/* An earlier try may have got this far. */
	if (error && error != -EBUSY)
		return kfdrt_ioctl_fail(error, KFD_ACQUIRE_VM, "on %s", path);
	return 0;
}

int kfdrt_acquire_all_gpus(void)
{
	const struct kfdrt_svm_gpu *all = NULL;
	size_t total = 0;
	int visible, error;

	if (process.all_acquired || !kfdrt_has_other_gpus(process.acquired))
		return 0;
	error = kfdrt_inventory_count(&visible);
	for (int index = 0; !error && index < visible; index++)
		error = acquire(index);
	if (!error)
		error = kfdrt_inventory_svm_gpus(&all, &total);
	for (size_t i = 0; !error && i < total; i++)
		if (kfdrt_gpu_index_of(all[i].gpu_id) < 0)
			error = acquire_hidden(all[i].gpu_id,
					       all[i].render_minor);
	if (!error)
		process.all_acquired = true;
	return error;
}

/* Acquire a GPU, whether it is visible or hidden. */
static int acquire_any(const struct kfdrt_node *wanted)
{
	const struct kfdrt_node *node;
	int visible, error = kfdrt_inventory_count(&visible);

	for (int index = 0; !error && index < visible; index++) {
		error = kfdrt_inventory_node(index, &node);
		if (!error && node->gpu_id == wanted->gpu_id)
			return acquire(index);
	}
	return error ? error
		     : acquire_hidden(wanted->gpu_id, wanted->drm_render_minor);
}

bool kfdrt_gpu_acquire_in_hive(const struct kfdrt_gpu *gpu, uint32_t gpu_id)
{
	int index = kfdrt_gpu_index_of(gpu_id);
	struct kfdrt_node node;

	if (index >= 0)
		return kfdrt_nodes_same_hive(gpu->node, gpus[index].node);
	return kfdrt_inventory_find(gpu_id, &node) &&
	       kfdrt_nodes_same_hive(gpu->node, &node) && !acquire_any(&node);
}

static int start(struct kfdrt_gpu *gpu)
{
	int error = 0;

	if (kfdrt_faulted_gpus() & bit_u64(gpu->index)) {
		const struct kfdrt_fault *fault = kfdrt_gpu_fault(gpu->index);

		return kfdrt_fail(
			fault->error,
			"KFD runs no more of this process's work on GPU %d, so start a new process; earlier, %s",
			gpu->index, fault->cause);
	}
	if (!process.open) {
		error = enable_runtime();
		if (!error)
			error = kfdrt_xnack_settle();
		if (!error)
			error = kfdrt_events_start(gpu);
		if (error)
			return error;
	}
	kfdrt_gpus_lock_alone();
	error = kfdrt_bos_attach(gpu);
	if (!error)
		process.open |= bit_u64(gpu->index);
	kfdrt_gpus_unlock();
	return error;
}

int kfdrt_gpu_open(int index, struct kfdrt_gpu **gpu)
{
	int error = kfdrt_options_load();

	if (!error)
		error = acquire(index);
	if (!error && !(process.open & bit_u64(index)))
		error = start(&gpus[index]);
	if (!error)
		*gpu = &gpus[index];
	return error;
}

void kfdrt_kfd_close(void)
{
	kfdrt_bos_close();
	kfdrt_space_flush();
	kfdrt_events_close();
	process.open = 0;
}

static bool has_link(const struct kfdrt_gpu *gpu, const struct kfdrt_gpu *peer)
{
	_Atomic uint8_t *known = &links[gpu->index][peer->index];
	uint8_t value = atomic_load_explicit(known, memory_order_relaxed);

	if (unlikely(!value)) {
		value = kfdrt_inventory_link(gpu->node, peer->node).type
				? LINK_EXISTS
				: LINK_ABSENT;
		atomic_store_explicit(known, value, memory_order_relaxed);
	}
	return value == LINK_EXISTS;
}

bool kfdrt_gpu_reaches(const struct kfdrt_gpu *gpu,
		       const struct kfdrt_gpu *peer)
{
	return gpu == peer || kfdrt_nodes_same_hive(gpu->node, peer->node) ||
	       has_link(gpu, peer);
}

int kfdrt_gpu_available(const struct kfdrt_gpu *gpu, uint64_t *bytes)
{
	struct kfd_available args = { .gpu_id = gpu->gpu_id };
	int error = kfdrt_ioctl(KFD_AVAILABLE_MEMORY, &args);

	if (error)
		return kfdrt_ioctl_fail(error, KFD_AVAILABLE_MEMORY,
					"on GPU %d", gpu->index);
	*bytes = args.available;
	return 0;
}

int kfdrt_gpu_read_clock(struct kfdrt_gpu *gpu, uint64_t *ticks)
{
	struct kfd_clocks args = { .gpu_id = gpu->gpu_id };
	int error = kfdrt_ioctl(KFD_GET_CLOCK_COUNTERS, &args);

	if (error)
		return kfdrt_ioctl_fail(error, KFD_GET_CLOCK_COUNTERS,
					"on GPU %d", gpu->index);
	*ticks = args.gpu_clock_counter;
	return 0;
}
