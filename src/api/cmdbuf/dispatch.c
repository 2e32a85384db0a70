#include "api/cmdbuf/dispatch.h"

#include "kernels/copy.h"

/* An upload adds a dispatch, so only a large table is worth one. */
#define UPLOAD_MIN_BYTES (64 * KIB)

static void *device_memory(struct kfdrt_cmdbuf *cmdbuf,
			   struct kfdrt_device *device, size_t size,
			   size_t alignment)
{
	struct kfdrt_arena *arena =
		kfdrt_cmdbuf_device_arena(cmdbuf, device->gpu);

	return arena ? kfdrt_arena_alloc(arena, size, alignment) : NULL;
}

static inline void *place(struct kfdrt_cmdbuf *cmdbuf,
			  struct kfdrt_device *device, size_t size,
			  size_t alignment, bool on_device)
{
	/* A line of its own: the GPU may be reading the one before. */
	alignment = max_u64(alignment, CPU_CACHE_LINE);
	if (on_device && kfdrt_gpu_cpu_writable(device->gpu)) {
		void *memory = device_memory(cmdbuf, device, size, alignment);

		/* A full device is no reason to refuse a copy. */
		if (memory) {
			cmdbuf->written_gpus |= bit_u64(device->gpu->index);
			return memory;
		}
	}
	return kfdrt_arena_alloc(&cmdbuf->pinned, size, alignment);
}

void *kfdrt_cmdbuf_kernargs(struct kfdrt_cmdbuf *cmdbuf,
			    struct kfdrt_device *device, size_t size,
			    size_t alignment)
{
	return place(
		cmdbuf, device, size, alignment,
		kfdrt_wants_device(cmdbuf->target.stream_flags, device, 0));
}

void *kfdrt_cmdbuf_table(struct kfdrt_cmdbuf *cmdbuf,
			 struct kfdrt_device *device, size_t size)
{
	return place(
		cmdbuf, device, size, 1,
		kfdrt_wants_device(cmdbuf->target.stream_flags, device, size));
}

int kfdrt_cmdbuf_add_blit(struct kfdrt_cmdbuf *cmdbuf,
			  struct kfdrt_device *device,
			  const struct kfdrt_blit *blit,
			  const struct kfdrt_label *label, uint16_t flags)
{
	int error = kfdrt_device_need_code(device);
	struct kfdrt_command *command;
	void *kernargs;

	if (unlikely(error))
		return error;
	kernargs = kfdrt_cmdbuf_kernargs(cmdbuf, device, blit->args_size,
					 KFDRT_BLIT_ARGS_ALIGN);
	command = kernargs ? kfdrt_cmdbuf_add(cmdbuf, KFDRT_ENGINE_SHADER,
					      device, *label, flags)
			   : NULL;
	if (unlikely(!command))
		return -ENOMEM;
	command->label.packets = 1;
	command->packet.dispatch.completion = 0;
	command->packet.dwords[0] = kfdrt_blit_first_dword();
	kfdrt_blit_encode(&command->packet.dispatch, kernargs, device, blit);
	return 0;
}

/* With a small BAR, a shader moves the table to where many waves read it fast.
 */
static int upload(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_device *device,
		  uint64_t *table, size_t size)
{
	void *copy = device_memory(cmdbuf, device, size, CPU_CACHE_LINE);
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
	error = kfdrt_cmdbuf_add_blit(cmdbuf, device, &blit, &label, 0);
	kfdrt_cmdbuf_barrier(cmdbuf);
	*table = (uintptr_t)copy;
	return error;
}

int kfdrt_cmdbuf_add_table(struct kfdrt_cmdbuf *cmdbuf,
			   struct kfdrt_device *device, struct kfdrt_blit *blit,
			   size_t size, const struct kfdrt_label *label,
			   uint16_t flags)
{
	int error = 0;

	if (size >= UPLOAD_MIN_BYTES &&
	    kfdrt_wants_device(cmdbuf->target.stream_flags, device, size) &&
	    !kfdrt_gpu_cpu_writable(device->gpu))
		error = upload(cmdbuf, device, &blit->args.table.table, size);
	return error ? error
		     : kfdrt_cmdbuf_add_blit(cmdbuf, device, blit, label,
					     flags);
}
