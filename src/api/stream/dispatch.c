#include "api/stream/dispatch.h"

#include "kernels/copy.h"

/* An upload adds a dispatch, so only a large table is worth one. */
#define UPLOAD_MIN_BYTES (64 * KIB)

bool kfdrt_call_wants_device(const struct kfdrt_call *call,
			     const struct kfdrt_device *device,
			     size_t table_bytes)
{
	if (call->stream_flags & KFDRT_STREAM_HOST_KERNARGS ||
	    kfdrt_option(OPTION_HOST_KERNARGS))
		return false;
	return call->stream_flags & KFDRT_STREAM_DEVICE_KERNARGS ||
	       (table_bytes &&
		table_bytes >= device->profile.device_table_bytes);
}

static void *device_memory(struct kfdrt_call *call, struct kfdrt_device *device,
			   size_t size, size_t alignment)
{
	struct kfdrt_arena *arena =
		kfdrt_store_device_arena(call->store, device->gpu);

	return arena ? kfdrt_arena_alloc(arena, size, alignment) : NULL;
}

static inline void *place(struct kfdrt_call *call, struct kfdrt_device *device,
			  size_t size, size_t alignment, bool on_device)
{
	/* A line of its own: the GPU may be reading the one before. */
	alignment = max_u64(alignment, CPU_CACHE_LINE);
	if (on_device && kfdrt_gpu_cpu_writable(device->gpu)) {
		void *memory = device_memory(call, device, size, alignment);

		/* A full device is no reason to refuse a copy. */
		if (memory) {
			call->written_gpus |= bit_u64(device->gpu->index);
			return memory;
		}
	}
	return kfdrt_arena_alloc(&call->store->host, size, alignment);
}

void *kfdrt_call_kernargs(struct kfdrt_call *call, struct kfdrt_device *device,
			  size_t size, size_t alignment)
{
	return place(call, device, size, alignment,
		     kfdrt_call_wants_device(call, device, 0));
}

void *kfdrt_call_table(struct kfdrt_call *call, struct kfdrt_device *device,
		       size_t size)
{
	return place(call, device, size, 1,
		     kfdrt_call_wants_device(call, device, size));
}

int kfdrt_call_add_unlabelled(struct kfdrt_call *call,
			      struct kfdrt_device *device,
			      const struct kfdrt_blit *blit)
{
	int error = kfdrt_device_need_code(device);
	struct kfdrt_command *command;
	void *kernargs;

	if (unlikely(error))
		return error;
	kernargs = kfdrt_call_kernargs(call, device, blit->args_size,
				       KFDRT_BLIT_ARGS_ALIGN);
	command = kernargs ? kfdrt_call_add(call, COMMAND_AQL, device,
					    (struct kfdrt_label){ 0 })
			   : NULL;
	if (unlikely(!command))
		return -ENOMEM;
	command->packet.dwords[0] = kfdrt_blit_first_dword();
	kfdrt_blit_encode(&command->packet.dispatch, kernargs, device, blit);
	return 0;
}

/* With a small BAR, a shader moves the table to where many waves read it fast.
 */
static int upload(struct kfdrt_call *call, struct kfdrt_device *device,
		  uint64_t *table, size_t size)
{
	void *copy = device_memory(call, device, size, CPU_CACHE_LINE);
	struct kfdrt_label label = {
		.what = "upload",
		.why = "the CPU cannot write device memory",
		.bytes = size,
		.entries = 1
	};
	struct kfdrt_blit blit;
	int error;

	if (!copy)
		return 0;
	kfdrt_blit_copy(&blit, (uintptr_t)copy, *table, size);
	error = kfdrt_call_add_blit(call, device, &blit, label);
	kfdrt_call_order(call);
	*table = (uintptr_t)copy;
	return error;
}

int kfdrt_call_add_table(struct kfdrt_call *call, struct kfdrt_device *device,
			 struct kfdrt_blit *blit, size_t size,
			 struct kfdrt_label label)
{
	int error = 0;

	if (size >= UPLOAD_MIN_BYTES &&
	    kfdrt_call_wants_device(call, device, size) &&
	    !kfdrt_gpu_cpu_writable(device->gpu))
		error = upload(call, device, &blit->args.table.table, size);
	return error ? error : kfdrt_call_add_blit(call, device, blit, label);
}
