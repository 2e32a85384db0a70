#include "kernel/process.h"

#include "kernel/entry.h"
#include "kernel/events.h"
#include "kernel/mmio.h"
#include "kernel/queues.h"
#include "kernel/svm.h"
#include "libc/real.h"
#include "libc/signals.h"
#include "machine/faults.h"
#include "machine/shared.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

struct process *_Atomic process;
_Thread_local struct call_context current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_lock;

/* Kept so that a leak checker in a forked child still finds it. */
static struct process *parent;

/* No thread is cancelled inside a real kernel. */
static _Thread_local int cancel_state;

void kernel_lock(void)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&lock);
	holds_lock = true;
}

void kernel_unlock(void)
{
	holds_lock = false;
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(cancel_state, NULL);
}

UNSANITIZED bool kernel_watches_memory(void)
{
	char name[16] = "";

	if (!process || holds_lock)
		return false;
	prctl(PR_GET_NAME, name);
	return strncmp(name, "kfdsim", strlen("kfdsim")) != 0;
}

void explain_refusal(int error, const char *format, ...)
{
	const char *name = strerrorname_np(error);
	char reason[256];
	va_list arguments;

	stats_add(STAT_REFUSALS, current.gpu, 1);
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	if (!name)
		name = "ENOTSUPP";
	if (machine.explain)
		fprintf(stderr, "kfdsim: %s: %s: %s\n", current.name, name,
			reason);
	if (machine.trace)
		fprintf(machine.trace, "refused %s: %s: %s\n", current.name,
			name, reason);
}

int process_start(void)
{
	struct process *fresh;
	struct timespec now;

	if (process)
		return 0;
	fresh = calloc(1,
		       sizeof(*fresh) + machine.gpus * sizeof(struct device));
	if (!fresh)
		return -ENOMEM;
	clock_gettime(CLOCK_MONOTONIC, &now);
	fresh->token = (uint32_t)now.tv_nsec ^ (uint32_t)getpid() << 10;
	fresh->xnack = machine.xnack;
	fresh->shared_fd = shared_open();
	fresh->arena_fd = -1;
	fresh->signal_events.lowest_free = 1;
	fresh->gem_handles.lowest_free = 1;
	fresh->parent = parent;
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		fresh->devices[gpu].index = gpu;
		fresh->devices[gpu].id = machine_gpu_id(gpu);
	}
	if (machine.stats)
		stats_share(fresh->shared_fd);
	process = fresh;
	return 0;
}

static uint64_t permitted_gpus(void)
{
	uint64_t gpus = 0;

	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		gpus |= GPU_BIT(gpu);
	return gpus & ~faults.denied_by_cgroup;
}

int kernel_open_kfd(int flags)
{
	struct handle handle = { .kind = HANDLE_KFD };
	int error;

	kernel_lock();
	error = process_start();
	if (!error) {
		if (!process->visible)
			process->visible = permitted_gpus();
		handle.value = process->token;
	}
	kernel_unlock();
	return error ? error : handle_create(&handle, flags);
}

struct device *device_by_id(uint32_t gpu_id)
{
	int gpu = machine_gpu_by_id(gpu_id);

	if (gpu < 0 || !(process->visible & GPU_BIT(gpu)))
		return NULL;
	if (current.gpu == NO_GPU)
		current.gpu = gpu;
	return &process->devices[gpu];
}

int device_bound(uint32_t gpu_id, int unbound, struct device **device)
{
	*device = device_by_id(gpu_id);
	if (!*device)
		return refuse(EINVAL, "the process sees no gpu_id %u", gpu_id);
	if (!(*device)->gpu)
		return refuse(unbound, "gpu_id %u needs ACQUIRE_VM first",
			      gpu_id);
	return 0;
}

void process_evict(void)
{
	struct device *device;

	stats_add(STAT_EVICTIONS, NO_GPU, 1);
	EACH_DEVICE(device, process->acquired)
		gpu_suspend(device->gpu);
}

void process_restore(void)
{
	struct device *device;

	EACH_DEVICE(device, process->acquired)
		gpu_resume(device->gpu);
}

void kernel_publish_counters(void)
{
	for (unsigned index = 0; process && index < machine.gpus; index++) {
		const struct gpu *gpu = process->devices[index].gpu;

		for (int counter = 0; gpu && counter < GPU_COUNTERS; counter++)
			stats_set(STAT_HARDWARE + counter, (int)index,
				  gpu_counter(gpu, counter));
	}
}

static void before_fork(void)
{
	kernel_lock();
	gpu_fork_prepare();
}

static void after_fork_in_parent(void)
{
	gpu_fork_parent();
	kernel_unlock();
}

/* A KFD process belongs to an address space, so the child has none. */
static void after_fork_in_child(void)
{
	gpu_fork_child();
	if (process) {
		parent = process;
		process = NULL;
		if (parent->arena_fd >= 0)
			close(parent->arena_fd);
		if (parent->shared_fd >= 0)
			close(parent->shared_fd);
		mmio_forget();
		stats_forget();
	}
	kernel_unlock();
}

__attribute__((constructor)) static void boot(void)
{
	machine_load();
	gpu_setup(&(struct gpu_options){
		.hooks = { .miss = svm_on_miss,
			   .interrupt = events_on_interrupt,
			   .trap_interrupt = queues_on_trap,
			   .vm_fault = events_on_vm_fault,
			   .queue_error = queues_on_error,
			   .reset = events_on_reset },
		.hostile = machine.hostile,
		.seed = machine.seed,
		.trace = machine.trace,
	});
	signals_keep_deliverable();
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

__attribute__((destructor)) static void halt(void)
{
	kernel_publish_counters();
}
