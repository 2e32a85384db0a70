/* The process's hardware and its GPUs: set-up, switches, the clock and fork. */
#include "../isa/isa.h"
#include "cache.h"
#include "hdp.h"
#include "hw.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define SECOND 1000000000ull

struct hw hw;

void gpu_setup(const struct gpu_options *options)
{
	hw.options = *options;
	hw.random = options->seed;
}

uint64_t hw_nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

uint64_t gpu_clock(void)
{
	return hw_nanoseconds() / (SECOND / GPU_CLOCK_HZ);
}

/* SplitMix64. */
uint64_t hw_random(uint64_t bound)
{
	uint64_t z = hw.random += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return (z ^ z >> 31) % bound;
}

struct gpu *gpu_create(const struct gpu_config *config)
{
	struct gpu *gpu = calloc(1, sizeof(*gpu));

	if (!gpu)
		return NULL;
	gpu->config = *config;
	hw_lock();
	gpu->next = hw.gpus;
	hw.gpus = gpu;
	hw_unlock();
	return gpu;
}

void gpu_destroy(struct gpu *gpu)
{
	struct gpu **link = &hw.gpus;

	gpu_unmap(gpu, 0, UINT64_MAX);
	hw_lock();
	while (hw.delivering) {
		hw_unlock();
		sched_yield();
		hw_lock();
	}
	while (*link != gpu)
		link = &(*link)->next;
	*link = gpu->next;
	hw_unlock();
	cache_destroy(gpu);
	isa_code_destroy(gpu->code);
	free(gpu);
}

void gpu_set_xnack(struct gpu *gpu, bool on)
{
	hw_lock();
	gpu->xnack = on;
	hw_unlock();
}

void gpu_set_trap_handler(struct gpu *gpu, uint64_t code, uint64_t memory)
{
	hw_lock();
	gpu->trap_code = code;
	gpu->trap_memory = memory;
	hw_unlock();
}

void gpu_suspend(struct gpu *gpu)
{
	hw_lock();
	gpu->suspensions++;
	hw_unlock();
}

void gpu_resume(struct gpu *gpu)
{
	hw_lock();
	gpu->suspensions--;
	hw_unlock();
	gpu_kick();
}

void gpu_fork_prepare(void)
{
	hw_lock();
}

void gpu_fork_parent(void)
{
	hw_unlock();
}

/* The parent's GPUs stay on the list, where a leak checker finds them. */
void gpu_fork_child(void)
{
	while (hw.queues) {
		struct gpu_queue *queue = hw.queues;

		hw.queues = queue->next;
		hw_free_queue(queue);
	}
	hw.running = NULL;
	hw.upcoming = NULL;
	hw.delivering = false;
	hdp_forget();
	hw_forget_reports();
	hw_forget_thread();
	hw_unlock();
}
