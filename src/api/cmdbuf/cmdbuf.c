#include "api/cmdbuf/cmdbuf.h"

#include <stdlib.h>

void kfdrt_cmdbuf_init(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_device *device,
		       struct kfdrt_timeline *timeline,
		       struct kfdrt_inline_lock *lock)
{
	*cmdbuf = (struct kfdrt_cmdbuf){
		.target = { device, &device->pools, .room = UINT64_MAX },
		.heap = { .timeline = timeline,
			  .kind = CHUNK_HEAP,
			  .next = &cmdbuf->pinned },
		.pinned = { .timeline = timeline,
			    .kind = CHUNK_KERNARGS,
			    .gpu = device->gpu },
		.kernargs = &cmdbuf->pinned,
	};
	kfdrt_user_init(&cmdbuf->user, timeline, lock);
}

void kfdrt_cmdbuf_finish(struct kfdrt_cmdbuf *cmdbuf)
{
	struct kfdrt_chunk *spare = NULL;

	kfdrt_user_clear(&cmdbuf->user);
	for (struct kfdrt_arena *a = &cmdbuf->heap; a; a = a->next)
		kfdrt_arena_reset(a, false, &spare);
	kfdrt_chunks_give(spare);
	cmdbuf->kernargs = &cmdbuf->pinned;
	while (cmdbuf->pinned.next) {
		struct kfdrt_arena *arena = cmdbuf->pinned.next;

		cmdbuf->pinned.next = arena->next;
		free(arena);
	}
}

void kfdrt_cmdbuf_restart(struct kfdrt_cmdbuf *cmdbuf)
{
	if (!cmdbuf->user.timeline)
		kfdrt_cmdbuf_finish(cmdbuf);
	else
		kfdrt_uses_close(&cmdbuf->user, 0);
	kfdrt_cmdbuf_begin(cmdbuf);
}

struct kfdrt_arena *kfdrt_cmdbuf_device_arena(struct kfdrt_cmdbuf *cmdbuf,
					      struct kfdrt_gpu *gpu)
{
	struct kfdrt_arena *arena = cmdbuf->pinned.next;

	while (arena && arena->gpu != gpu)
		arena = arena->next;
	if (arena)
		return arena;
	arena = malloc(sizeof(*arena));
	if (!arena) {
		(void)kfdrt_fail_memory();
		return NULL;
	}
	*arena = (struct kfdrt_arena){ .timeline = cmdbuf->pinned.timeline,
				       .kind = CHUNK_DEVICE,
				       .gpu = gpu,
				       .next = cmdbuf->pinned.next };
	cmdbuf->pinned.next = arena;
	return arena;
}

void kfdrt_cmdbuf_flush_writes(struct kfdrt_cmdbuf *cmdbuf)
{
	for (struct kfdrt_arena *a = cmdbuf->pinned.next; a; a = a->next)
		if (cmdbuf->written_gpus & bit_u64(a->gpu->index))
			kfdrt_gpu_flush_writes(a->gpu,
					       kfdrt_arena_spare_byte(a));
}

int kfdrt_cmdbuf_add_host(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_label label,
			  uint16_t flags, kfdrt_host_work *run,
			  const void *body, size_t size)
{
	struct kfdrt_command *command = kfdrt_cmdbuf_add(
		cmdbuf, KFDRT_ENGINE_CPU, cmdbuf->target.device, label, flags);

	if (!command)
		return -ENOMEM;
	command->run = run;
	command->body = size ? kfdrt_cmdbuf_alloc(cmdbuf, size) : (void *)body;
	if (size && !command->body)
		return -ENOMEM;
	if (size)
		memcpy(command->body, body, size);
	return 0;
}

struct kfdrt_cmdbuf *kfdrt_cmdbuf_create(struct kfdrt_device *device,
					 uint32_t stream_flags)
{
	struct kfdrt_cmdbuf *cmdbuf = malloc(sizeof(*cmdbuf));

	if (!cmdbuf) {
		(void)kfdrt_fail_memory();
		return NULL;
	}
	kfdrt_cmdbuf_init(cmdbuf, device, NULL, NULL);
	cmdbuf->target.stream_flags = stream_flags;
	cmdbuf->references = 1;
	return cmdbuf;
}

void kfdrt_cmdbuf_put(struct kfdrt_cmdbuf *cmdbuf)
{
	if (!cmdbuf || --cmdbuf->references)
		return;
	kfdrt_resource_detach(&cmdbuf->user.resource);
	kfdrt_cmdbuf_finish(cmdbuf);
	free(cmdbuf);
}
