/* Recording dispatches, with their kernargs and tables. */
#ifndef KFDRT_API_CMDBUF_DISPATCH_H
#define KFDRT_API_CMDBUF_DISPATCH_H

#include "api/cmdbuf/cmdbuf.h"
#include "queues/aql.h"

/* Kernargs and tables start on a cache line of their own, as in CLR, because
 * the GPU may be reading the line before. */
#define KFDRT_GPU_CACHE_LINE 128

/* The first dword of a built-in shader's dispatch, which has system-scope
 * fences and one dimension. */
static inline uint32_t kfdrt_blit_first_dword(void)
{
	return kfdrt_aql_header(AQL_DISPATCH, AQL_SCOPE_SYSTEM,
				AQL_SCOPE_SYSTEM) |
	       1 << 16;
}

/* Write @kernargs, and all of @packet between its first dword and its
 * signal. */
static ALWAYS_INLINE void kfdrt_blit_encode(struct aql_dispatch *packet,
					    void *kernargs,
					    const struct kfdrt_device *device,
					    const struct kfdrt_blit *blit)
{
	memcpy(kernargs, &blit->args, blit->args_size);
	kfdrt_prefetch_for_write((char *)kernargs +
				 8 * (size_t)KFDRT_GPU_CACHE_LINE);
	packet->group_size[0] = blit->workgroup;
	packet->group_size[1] = packet->group_size[2] = 1;
	packet->reserved0 = 0;
	packet->grid[0] = blit->grid;
	packet->grid[1] = packet->grid[2] = 1;
	packet->scratch_bytes = packet->lds_bytes = 0;
	packet->descriptor = device->blits[blit->kernel];
	packet->kernargs = (uintptr_t)kernargs;
	packet->reserved1 = 0;
}

/* Whether a table of this size, or kernargs if 0, belongs in device memory. */
static inline bool kfdrt_wants_device(uint32_t stream_flags,
				      const struct kfdrt_device *device,
				      size_t table_bytes)
{
	return (!table_bytes || stream_flags & KFDRT_STREAM_DEVICE_KERNARGS ||
		table_bytes >= device->profile.device_table_bytes) &&
	       !(stream_flags & KFDRT_STREAM_HOST_KERNARGS) &&
	       !kfdrt_option(OPTION_HOST_KERNARGS);
}

/* Whether the GPU sees the CPU's writes to @arena only after a flush. */
static inline bool kfdrt_arena_needs_flush(const struct kfdrt_arena *arena)
{
	return arena->kind == CHUNK_DEVICE && !arena->gpu->host_coherent;
}

/* Allocate memory for kernargs. It may be write-combined, so do not read it. */
void *kfdrt_cmdbuf_kernargs(struct kfdrt_cmdbuf *cmdbuf,
			    struct kfdrt_device *device, size_t size,
			    size_t alignment);

/*
 * Allocate such memory for a table that copies about @bytes. A table that is
 * large, or that many waves read, goes to device memory if the CPU can write
 * that.
 */
void *kfdrt_cmdbuf_table(struct kfdrt_cmdbuf *cmdbuf,
			 struct kfdrt_device *device, size_t size,
			 uint64_t bytes);

/*
 * Append the dispatch @next to @run, whose packets are kept in @cmdbuf's
 * memory. With @agent_fences, narrow the fences between the two to agent scope
 * if both allow it.
 *
 * Return: 0, or -ENOMEM with @run unchanged.
 */
int kfdrt_command_join(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_command *run,
		       const struct kfdrt_command *next, bool agent_fences);

/* Add a dispatch of a built-in shader. It is then the buffer's last command. */
int kfdrt_cmdbuf_add_blit(struct kfdrt_cmdbuf *cmdbuf,
			  struct kfdrt_device *device,
			  const struct kfdrt_blit *blit,
			  const struct kfdrt_label *label, uint16_t flags);

/* Add such a dispatch, which reads @size bytes from kfdrt_cmdbuf_table(). */
int kfdrt_cmdbuf_add_table(struct kfdrt_cmdbuf *cmdbuf,
			   struct kfdrt_device *device, struct kfdrt_blit *blit,
			   size_t size, const struct kfdrt_label *label,
			   uint16_t flags);

#endif
