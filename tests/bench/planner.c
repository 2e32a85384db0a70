#include "planner.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/copy/linear.h"
#include "api/copy/sdma_writer.h"
#include "api/memory/radix.h"

static struct kfdrt_gpu the_gpu;
static struct kfdrt_device the_device = { .gpu = &the_gpu };
static struct kfdrt_cmdbuf cmdbuf;
static struct kfdrt_region regions[2];
static struct kfdrt_chunk *spare_chunks;
static void *(*allocate_for_gpu)(bool on_device, size_t size);

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "planner: cannot %s\n", what);
	exit(EXIT_FAILURE);
}

/* From here to planner_open() is what the recording needs of the layers below.
 */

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
		chunk->base =
			(uintptr_t)allocate_for_gpu(kind == CHUNK_DEVICE, size);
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

bool kfdrt_gpu_cpu_writable(struct kfdrt_gpu *gpu)
{
	return gpu->large_bar;
}

/* A dispatch's descriptor is then its kernel's number. */
int kfdrt_device_load_code(struct kfdrt_device *device)
{
	for (int kernel = 0; kernel < KFDRT_BLIT_KERNELS; kernel++)
		device->blits[kernel] = kernel;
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

void planner_open(void *(*allocate)(bool on_device, size_t size),
		  bool cpu_writes_device)
{
	allocate_for_gpu = allocate;
	the_gpu.large_bar = cpu_writes_device;
	the_device.profile = *kfdrt_profile_builtin(false);
	kfdrt_cmdbuf_init(&cmdbuf, &the_device, NULL, NULL);
	for (int side = DST; side <= SRC; side++)
		kfdrt_resource_init(&regions[side].resource);
}

void planner_map(uint64_t dst, uint64_t src, uint64_t size)
{
	planner_reset();
	kfdrt_radix_clear();
	for (int side = DST; side <= SRC; side++) {
		struct kfdrt_region *region = &regions[side];

		region->start = side == DST ? dst : src;
		region->end = region->start + size;
		region->mapped = bit_u64(the_gpu.index);
		region->kind = KFDRT_MEMORY_DEVICE;
		region->owner = (int8_t)the_gpu.index;
		region->visible = size;
		require(!kfdrt_radix_insert(region), "map a buffer");
	}
}

static struct kfdrt_request request_of(struct lists lists)
{
	return (struct kfdrt_request){ .form = REQUEST_ARRAYS,
				       .count = lists.count,
				       .dsts = lists.dsts,
				       .srcs = (const void *const *)lists.srcs,
				       .sizes = lists.sizes };
}

size_t planner_record(struct lists lists,
		      struct kfdrt_blit blits[PLANNER_MAX_BLITS])
{
	struct kfdrt_request request = request_of(lists);
	struct kfdrt_blit *blit = blits;

	kfdrt_cmdbuf_begin(&cmdbuf);
	require(kfdrt_encode_linear(&cmdbuf, &request) &&
			cmdbuf.commands.count <= PLANNER_MAX_BLITS,
		"record the batch");
	for (const struct kfdrt_command *command = cmdbuf.commands.first;
	     command; command = command->next, blit++) {
		const struct aql_dispatch *packet = &command->packet.dispatch;

		blit->kernel = (enum kfdrt_blit_kernel)packet->descriptor;
		blit->grid = packet->grid[0];
		blit->workgroup = packet->group_size[0];
		blit->args_size = blit->kernel == KFDRT_BLIT_BATCH
					  ? sizeof(blit->args.batch)
					  : sizeof(blit->args.copy);
		memcpy(&blit->args, (void *)packet->kernargs, blit->args_size);
	}
	return blit - blits;
}

void planner_check(struct lists lists)
{
	struct kfdrt_request request = request_of(lists);
	struct kfdrt_validated batch = { 0 };

	require(kfdrt_validate_linear(&cmdbuf, &request, &batch),
		"accept the batch");
}

void planner_reset(void)
{
	kfdrt_cmdbuf_restart(&cmdbuf);
}
