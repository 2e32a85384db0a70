/* Adding dispatches to a call, with their kernargs and tables. */
#ifndef KFDRT_API_STREAM_DISPATCH_H
#define KFDRT_API_STREAM_DISPATCH_H

#include "api/stream/call.h"
#include "queues/aql.h"

/* Of a built-in shader's dispatch: system fences, and one dimension. */
static inline uint32_t kfdrt_blit_first_dword(void)
{
	return kfdrt_aql_header(AQL_DISPATCH, AQL_SCOPE_SYSTEM,
				AQL_SCOPE_SYSTEM) |
	       1 << 16;
}

/* Write @kernargs, and all of @packet between its first dword and its signal.
 */
static ALWAYS_INLINE void kfdrt_blit_encode(struct aql_dispatch *packet,
					    void *kernargs,
					    const struct kfdrt_device *device,
					    const struct kfdrt_blit *blit)
{
	memcpy(kernargs, &blit->args, blit->args_size);
	kfdrt_prefetch_for_write((char *)kernargs + 2 * (size_t)CPU_CACHE_LINE);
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
bool kfdrt_call_wants_device(const struct kfdrt_call *call,
			     const struct kfdrt_device *device,
			     size_t table_bytes);

/* Memory for kernargs, which may be write-combined: do not read it. */
void *kfdrt_call_kernargs(struct kfdrt_call *call, struct kfdrt_device *device,
			  size_t size, size_t alignment);

/* Likewise for a table. A large one goes to the device if the CPU reaches it.
 */
void *kfdrt_call_table(struct kfdrt_call *call, struct kfdrt_device *device,
		       size_t size);

/* kfdrt_call_add_blit(), but for the label. */
int kfdrt_call_add_unlabelled(struct kfdrt_call *call,
			      struct kfdrt_device *device,
			      const struct kfdrt_blit *blit);

/*
 * Add a dispatch of a built-in shader. It is then @call->last. It is inline
 * since passing a fresh label through the stack stalls the CPU's store
 * forwarding.
 */
static ALWAYS_INLINE int kfdrt_call_add_blit(struct kfdrt_call *call,
					     struct kfdrt_device *device,
					     const struct kfdrt_blit *blit,
					     struct kfdrt_label label)
{
	int error = kfdrt_call_add_unlabelled(call, device, blit);

	if (likely(!error))
		call->last->label =
			(struct kfdrt_label){ label.what, label.why,
					      label.bytes, label.entries, 1 };
	return error;
}

/* Likewise for one that reads @size bytes from kfdrt_call_table(). */
int kfdrt_call_add_table(struct kfdrt_call *call, struct kfdrt_device *device,
			 struct kfdrt_blit *blit, size_t size,
			 struct kfdrt_label label);

#endif
