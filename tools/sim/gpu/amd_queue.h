/* The firmware's use of amd_queue_t and amd_signal_t. */
#ifndef KFDSIM_GPU_AMD_QUEUE_H
#define KFDSIM_GPU_AMD_QUEUE_H

#include "aql_packet.h"
#include "hw.h"

static inline uint64_t amd_queue_address(const struct gpu_queue *queue)
{
	return queue->config.read_pointer - AMD_QUEUE_READ_ID;
}

/** Fail the queue unless its read pointer lies in an amd_queue_t. */
void amd_queue_check(struct gpu_queue *queue);

uint32_t amd_queue_field(struct gpu_queue *queue, unsigned offset);

/**
 * Return: the time to note as a packet's start, or 0 unless the queue is
 * profiled.
 */
uint64_t amd_queue_start_time(struct gpu_queue *queue);

int64_t amd_signal_value(struct gpu_queue *queue, uint64_t signal);

/**
 * Finish a packet: do its release fence, and then write its timestamps and
 * signal and raise its interrupt.
 */
void amd_queue_complete(struct gpu_queue *queue, const union aql_packet *packet,
			uint64_t start_time);

/*
 * What the firmware tells the host through queue_inactive_signal. The values
 * are those that ROCr's DynamicQueueEventsHandler() decodes.
 */
enum amd_queue_request {
	AMD_QUEUE_NEEDS_SCRATCH = 1,
	AMD_QUEUE_BAD_DIMENSIONS = 2,
	AMD_QUEUE_BAD_GROUP_SEGMENT = 4,
	AMD_QUEUE_BAD_CODE = 8,
	AMD_QUEUE_BAD_FORMAT = 32,
	AMD_QUEUE_BAD_WORKGROUP_SIZE = 64,
	AMD_QUEUE_BAD_REGISTERS = 128,
	AMD_QUEUE_BAD_VENDOR_FORMAT = 256,
	AMD_QUEUE_RETURNS_SCRATCH = 512,
};

/**
 * Return: the value with which the firmware reports a rejected packet's error.
 */
enum amd_queue_request amd_queue_rejection(enum gpu_error error);

bool amd_queue_has_scratch(struct gpu_queue *queue, uint32_t lane_bytes);

/**
 * Write a request to the queue's queue_inactive_signal. Return: that signal,
 * which the host sets to 0 to let the queue go on, or 0 if the queue has none.
 */
uint64_t amd_queue_ask_host(struct gpu_queue *queue,
			    enum amd_queue_request request);

#endif
