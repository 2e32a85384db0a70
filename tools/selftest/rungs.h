/* The function of each rung. ladder.c says what each proves. */
#ifndef KFDRT_TOOLS_SELFTEST_RUNGS_H
#define KFDRT_TOOLS_SELFTEST_RUNGS_H

#include "selftest/probe.h"

typedef void rung_function(struct probe *probe);

/* rungs_start.c */
rung_function rung_open, rung_map, rung_event;

/* rungs_engines.c */
rung_function rung_sdma, rung_barrier, rung_dispatch, rung_xcc, rung_interrupt,
	rung_shader;

/* rungs_memory.c */
rung_function rung_device_memory, rung_pinned_memory, rung_registered_memory,
	rung_managed_memory, rung_pageable_memory, rung_shared_memory,
	rung_peer;

/* rungs_order.c */
rung_function rung_sdma_order, rung_sdma_poll, rung_sdma_streams,
	rung_barrier_value, rung_signal_change, rung_agent_fences, rung_engines,
	rung_values, rung_timestamps;

/* rungs_resident.c */
rung_function rung_resident;

/* rungs_access.c */
rung_function rung_device_tables, rung_unaligned, rung_scratch, rung_trap,
	rung_long_copy, rung_cpu_access, rung_pinning, rung_xnack;

/* rungs_batch.c */
rung_function rung_batch, rung_boxes, rung_blocks, rung_swap, rung_indirect,
	rung_prepared, rung_prefetch;

/* rungs_kv_swap.c */
rung_function rung_kv_swap;

#endif
