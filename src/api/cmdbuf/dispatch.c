#include "api/cmdbuf/dispatch.h"

#include "kernels/copy.h"
#include "kernels/resident.h"

/* An upload adds a dispatch, which pays only if the GPU reads at least this
 * much of the table. */
#define UPLOAD_MIN_BYTES (64 * KIB)

static void *device_memory(struct kfdrt_cmdbuf *cmdbuf,
			   struct kfdrt_device *device, size_t size,
			   size_t alignment)
{
	struct kfdrt_arena *arena =
		kfdrt_cmdbuf_device_arena(cmdbuf, device->gpu);

	return arena ? kfdrt_arena_alloc(arena, size, alignment) : NULL;
}

/* Return: NULL if the CPU cannot write the device's memory, or that is full.
 * Neither is a reason to refuse work. */
static void *place_on_device(struct kfdrt_cmdbuf *cmdbuf,
			     struct kfdrt_device *device, size_t size,
			     size_t alignment)
{
	struct kfdrt_arena *arena =
		device->gpu->large_bar
			? kfdrt_cmdbuf_device_arena(cmdbuf, device->gpu)
			: NULL;
	void *memory = arena ? kfdrt_arena_alloc(arena, size, alignment) : NULL;

	if (memory && kfdrt_arena_needs_flush(arena))
		cmdbuf->written_gpus |= bit_u64(device->gpu->index);
	if (device == cmdbuf->target.device)
		cmdbuf->kernargs = memory ? arena : &cmdbuf->pinned;
	return memory;
}

static inline void *place(struct kfdrt_cmdbuf *cmdbuf,
			  struct kfdrt_device *device, size_t size,
			  size_t alignment, bool on_device)
{
	void *memory = NULL;

	alignment = max_u64(alignment, KFDRT_GPU_CACHE_LINE);
	if (on_device)
		memory = place_on_device(cmdbuf, device, size, alignment);
	return memory ? memory
		      : kfdrt_arena_alloc(&cmdbuf->pinned, size, alignment);
}

void *kfdrt_cmdbuf_kernargs(struct kfdrt_cmdbuf *cmdbuf,
			    struct kfdrt_device *device, size_t size,
			    size_t alignment)
{
	return place(
		cmdbuf, device, size, alignment,
		kfdrt_wants_device(cmdbuf->target.stream_flags, device, 0));
}

/* How many bytes the GPU reads from a table of @size that copies @bytes.
 * However small the table is, the wave of each step reads at least one pair. */
static uint64_t table_traffic(size_t size, uint64_t bytes)
{
	return max_u64(size, bytes / (uint64_t)KFDRT_STEP *
				     sizeof(struct kfdrt_blit_pair));
}

void *kfdrt_cmdbuf_table(struct kfdrt_cmdbuf *cmdbuf,
			 struct kfdrt_device *device, size_t size,
			 uint64_t bytes)
{
	return place(cmdbuf, device, size, 1,
		     kfdrt_wants_device(cmdbuf->target.stream_flags, device,
					table_traffic(size, bytes)));
}

int kfdrt_command_join(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_command *run,
		       const struct kfdrt_command *next, bool agent_fences)
{
	uint32_t count = run->body_count;
	union aql_packet *before;

	/* The body is full, and doubles, when its length is a power of two. */
	if (!(count & (count - 1))) {
		void *body = kfdrt_cmdbuf_alloc(
			cmdbuf, max_u64(2 * count, 1) * sizeof(*before));

		if (!body)
			return -ENOMEM;
		run->body =
			count ? memcpy(body, run->body, count * sizeof(*before))
			      : body;
	}
	before = (union aql_packet *)run->body + run->body_count++;
	*before = run->packet;
	run->packet = next->packet;
	if (agent_fences && run->flags & next->flags & COMMAND_LOCAL) {
		before->dwords[0] = kfdrt_aql_narrow_release(before->dwords[0]);
		run->packet.dwords[0] = kfdrt_aql_narrow_acquire(
			run->packet.dwords[0], run->device->gpu);
	}
	/* For a run, this flag describes its last dispatch. */
	run->flags = (run->flags & ~COMMAND_LOCAL) | next->flags;
	run->scratch_bytes = max_u64(run->scratch_bytes, next->scratch_bytes);
	run->label.packets += next->label.packets;
	return 0;
}

/* Return: a request for the resident kernel, if that is likely to take
 * @blit. */
static struct kfdrt_resident_request *
resident_request(struct kfdrt_cmdbuf *cmdbuf, const struct kfdrt_device *device,
		 const struct kfdrt_blit *blit)
{
	struct kfdrt_resident_request request, *kept;

	if (cmdbuf->commands.count || device != cmdbuf->target.device ||
	    kfdrt_option(OPTION_NO_RESIDENT) ||
	    !kfdrt_resident_convert(
		    blit, kfdrt_option(OPTION_RESIDENT_MAX_BYTES), &request) ||
	    !kfdrt_point_admits_resident(cmdbuf->target.after))
		return NULL;
	kept = kfdrt_cmdbuf_alloc(cmdbuf, sizeof(*kept));
	if (kept)
		*kept = request;
	return kept;
}

int kfdrt_cmdbuf_add_blit(struct kfdrt_cmdbuf *cmdbuf,
			  struct kfdrt_device *device,
			  const struct kfdrt_blit *blit,
			  const struct kfdrt_label *label, uint16_t flags)
{
	int error = kfdrt_device_need_code(device);
	uint32_t stream_flags = cmdbuf->target.stream_flags;
	struct kfdrt_resident_request *request = NULL;
	struct kfdrt_command *command;
	void *kernargs;

	if (unlikely(error))
		return error;
	if (unlikely(stream_flags & KFDRT_STREAM_RESIDENT) &&
	    (request = resident_request(cmdbuf, device, blit))) {
		flags |= COMMAND_RESIDENT | COMMAND_FENCED;
		/* The packet is only a fallback, and not worth an HDP flush. */
		stream_flags |= KFDRT_STREAM_HOST_KERNARGS;
	}
	kernargs = place(cmdbuf, device, blit->args_size, KFDRT_BLIT_ARGS_ALIGN,
			 kfdrt_wants_device(stream_flags, device, 0));
	command = kernargs ? kfdrt_cmdbuf_add(cmdbuf, KFDRT_ENGINE_SHADER,
					      device, *label, flags)
			   : NULL;
	if (unlikely(!command))
		return -ENOMEM;
	command->body = request;
	command->label.packets = 1;
	command->packet.dispatch.completion = 0;
	command->packet.dwords[0] = kfdrt_blit_first_dword();
	kfdrt_blit_encode(&command->packet.dispatch, kernargs, device, blit);
	return 0;
}

/* With a small BAR, a shader moves the table to where many waves read it
 * fast. */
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
	uint64_t traffic = table_traffic(size, label->bytes);
	int error = 0;

	if (traffic >= UPLOAD_MIN_BYTES &&
	    kfdrt_wants_device(cmdbuf->target.stream_flags, device, traffic) &&
	    !device->gpu->large_bar)
		error = upload(cmdbuf, device, &blit->args.table.table, size);
	return error ? error
		     : kfdrt_cmdbuf_add_blit(cmdbuf, device, blit, label,
					     flags);
}
