#include "planner.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/copy/linear.h"
#include "api/copy/sdma_writer.h"
#include "api/memory/radix.h"
#include "api/memory/slab.h"
#include "api/stream/reports.h"

/* By its path, since the tests have an api/work.h too. */
#include "../../src/api/work.h"

#define MAX_REGIONS 8

static struct kfdrt_gpu the_gpu;
static struct kfdrt_device the_device = { .gpu = &the_gpu };
static struct kfdrt_cmdbuf the_cmdbuf;
static struct kfdrt_region regions[MAX_REGIONS];
static size_t region_count;
static struct kfdrt_chunk *spare_chunks;
static void *(*allocate_for_gpu)(bool on_device, size_t size);

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "planner: cannot %s\n", what);
	exit(EXIT_FAILURE);
}

/* From here to planner_open() is what the recording needs of the layers
 * below. */

struct kfdrt_device *_Atomic kfdrt_devices[KFDRT_MAX_DEVICES];

struct kfdrt_chunk *kfdrt_chunk_take(enum kfdrt_chunk_kind kind,
				     struct kfdrt_gpu *gpu, size_t size)
{
	struct kfdrt_chunk **link = &spare_chunks, *chunk;

	(void)gpu;
	while (*link && ((*link)->kind != kind || (*link)->size != size))
		link = &(*link)->next;
	if ((chunk = *link)) {
		*link = chunk->next;
		chunk->next = NULL;
		return chunk;
	}
	chunk = malloc(sizeof(*chunk) + (kind == CHUNK_HEAP ? size : 0));
	require(chunk, "allocate");
	*chunk = (struct kfdrt_chunk){ .base = (uintptr_t)(chunk + 1),
				       .size = size,
				       .kind = kind };
	if (kind != CHUNK_HEAP)
		chunk->base = align_up(
			(uintptr_t)allocate_for_gpu(kind == CHUNK_DEVICE,
						    size + SLAB_MIN_BLOCK),
			SLAB_MIN_BLOCK);
	return chunk;
}

void kfdrt_chunks_give(struct kfdrt_chunk *chunks)
{
	for (struct kfdrt_chunk *next; chunks; chunks = next) {
		next = chunks->next;
		chunks->next = spare_chunks;
		spare_chunks = chunks;
	}
}

/* A dispatch's descriptor is then its kernel's number. */
int kfdrt_device_load_code(struct kfdrt_device *device)
{
	for (int kernel = 0; kernel < KFDRT_BLIT_KERNELS; kernel++)
		device->blits[kernel] = kernel;
	return 0;
}

int kfdrt_report_word(const struct kfdrt_cmdbuf *cmdbuf, uint64_t *address)
{
	static void *word;

	(void)cmdbuf;
	if (!word)
		word = allocate_for_gpu(false, sizeof(uint64_t));
	*address = (uintptr_t)word;
	return 0;
}

/* The buffer is a graph's, and the profile leaves local copies to the shader,
 * so nothing reaches these. */
#define UNREACHED(name)                                        \
	__asm__(".pushsection .text\n.globl " #name "\n" #name \
		": ud2\n.popsection")

UNREACHED(kfdrt_timeline_completed);
UNREACHED(kfdrt_sdma_begin);
UNREACHED(kfdrt_sdma_add_split);
UNREACHED(kfdrt_sdma_end);

/* All memory is mapped on the one GPU, and all block numbers are good. */
UNREACHED(kfdrt_bo_map);
UNREACHED(kfdrt_box_import);
UNREACHED(kfdrt_expand_blocks);
UNREACHED(kfdrt_fail_block_number);
UNREACHED(kfdrt_gpu_at);
UNREACHED(kfdrt_gpu_reaches);
UNREACHED(kfdrt_keep_in_place);
UNREACHED(kfdrt_kfd_xnack);
UNREACHED(kfdrt_mapping_reach);
UNREACHED(kfdrt_meets_writable_file);
UNREACHED(kfdrt_pageable_check);
UNREACHED(kfdrt_pageable_ranges_find);
UNREACHED(kfdrt_pageable_ranges_check);
UNREACHED(kfdrt_writes_add);

void planner_open(void *(*allocate)(bool on_device, size_t size),
		  bool cpu_writes_device)
{
	allocate_for_gpu = allocate;
	the_gpu.large_bar = cpu_writes_device;
	the_device.profile = *kfdrt_profile_builtin(false);
	kfdrt_cmdbuf_init(&the_cmdbuf, &the_device, NULL, NULL);
	kfdrt_devices[the_gpu.index] = &the_device;
	for (int i = 0; i < MAX_REGIONS; i++)
		kfdrt_resource_init(&regions[i].resource);
}

void planner_map_more(uint64_t start, uint64_t size, bool on_device)
{
	struct kfdrt_region *region = &regions[region_count];

	require(region_count++ < MAX_REGIONS, "map so many buffers");
	region->start = start;
	region->end = start + size;
	region->mapped = bit_u64(the_gpu.index);
	region->kind = on_device ? KFDRT_MEMORY_DEVICE : KFDRT_MEMORY_PINNED;
	region->owner = (int8_t)(on_device ? the_gpu.index : KFDRT_HOST);
	region->visible = size;
	require(!kfdrt_radix_insert(region), "map a buffer");
}

void planner_map(uint64_t dst, uint64_t src, uint64_t size)
{
	kfdrt_cmdbuf_restart(&the_cmdbuf);
	kfdrt_radix_clear();
	region_count = 0;
	planner_map_more(dst, size, true);
	planner_map_more(src, size, true);
}

static struct kfdrt_request request_of(struct lists lists)
{
	return (struct kfdrt_request){ .form = REQUEST_ARRAYS,
				       .count = lists.count,
				       .dsts = lists.dsts,
				       .srcs = (const void *const *)lists.srcs,
				       .sizes = lists.sizes };
}

static size_t args_size(enum kfdrt_blit_kernel kernel)
{
	if (kernel == KFDRT_BLIT_BLOCKS)
		return sizeof(struct kfdrt_blit_blocks_args);
	return kernel == KFDRT_BLIT_BATCH ? sizeof(struct kfdrt_blit_batch_args)
					  : sizeof(struct kfdrt_blit_copy_args);
}

/* Read the recorded dispatches back. Return: how many they are. */
static size_t read_blits(struct kfdrt_blit blits[PLANNER_MAX_BLITS])
{
	struct kfdrt_blit *blit = blits;

	require(the_cmdbuf.commands.count <= PLANNER_MAX_BLITS,
		"return so many dispatches");
	for (const struct kfdrt_command *command = the_cmdbuf.commands.first;
	     command; command = command->next, blit++) {
		const struct aql_dispatch *packet = &command->packet.dispatch;

		blit->kernel = (enum kfdrt_blit_kernel)packet->descriptor;
		blit->grid = packet->grid[0];
		blit->workgroup = packet->group_size[0];
		blit->args_size = args_size(blit->kernel);
		memcpy(&blit->args, (void *)packet->kernargs, blit->args_size);
	}
	return blit - blits;
}

size_t planner_record(struct lists lists,
		      struct kfdrt_blit blits[PLANNER_MAX_BLITS])
{
	struct kfdrt_request request = request_of(lists);

	kfdrt_cmdbuf_begin(&the_cmdbuf);
	require(kfdrt_encode_linear(&the_cmdbuf, &request), "record the batch");
	return read_blits(blits);
}

size_t planner_record_blocks(const struct kfdrt_blocks *blocks,
			     struct kfdrt_blit blits[PLANNER_MAX_BLITS])
{
	struct kfdrt_work work = { KFDRT_WORK_BLOCKS, 0, .blocks = blocks };
	struct kfdrt_ranges_call call = { &work, KFDRT_NO_ENTRY };

	kfdrt_cmdbuf_begin(&the_cmdbuf);
	require(!kfdrt_record_blocks(&the_cmdbuf, &call),
		"record the block copy");
	return read_blits(blits);
}

void planner_check(struct lists lists)
{
	struct kfdrt_request request = request_of(lists);
	struct kfdrt_validated batch = { 0 };

	require(kfdrt_validate_linear(&the_cmdbuf, &request, &batch),
		"accept the batch");
}

/* Like a stream's buffer, this one keeps its uses and a chunk of each arena. */
void planner_reset(void)
{
	struct kfdrt_chunk *spare = NULL;

	kfdrt_uses_close(&the_cmdbuf.user, 0);
	for (struct kfdrt_arena *arena = &the_cmdbuf.heap; arena;
	     arena = arena->next)
		kfdrt_arena_reset(arena, true, &spare);
	kfdrt_chunks_give(spare);
}
