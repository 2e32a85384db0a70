#include "kfd/bo.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/gem.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Changing the list takes this lock and a share of the GPUs' lock. */
static KFDRT_PER_PROCESS pthread_mutex_t list_lock;
static KFDRT_PER_PROCESS LIST_HEAD(, kfdrt_bo) objects;
static KFDRT_PER_PROCESS atomic_bool sharing;

/* The GPUs of a MAP or UNMAP. */
struct targets {
	uint32_t ids[KFD_MAX_GPUS];
	uint8_t indices[KFD_MAX_GPUS];
};

static struct kfd_map map_arguments(const struct kfdrt_bo *object,
				    uint64_t gpus, struct targets *targets)
{
	struct kfd_map args = {
		.handle = object->handle,
		.device_ids_array_ptr = (uintptr_t)targets->ids,
	};

	for_each_gpu(index, gpus) {
		targets->indices[args.n_devices] = index;
		targets->ids[args.n_devices++] = kfdrt_gpu_at(index)->gpu_id;
	}
	return args;
}

static uint64_t reached(const struct kfd_map *args,
			const struct targets *targets)
{
	uint64_t gpus = 0;

	for (uint32_t i = 0; i < args->n_success && i < args->n_devices; i++)
		gpus |= bit_u64(targets->indices[i]);
	return gpus;
}

static int map_locked(struct kfdrt_bo *object, uint64_t gpus)
{
	struct targets targets = { 0 };
	struct kfd_map args = map_arguments(object, gpus, &targets);
	int error = kfdrt_ioctl(KFD_MAP_MEMORY_TO_GPU, &args);
	int culprit;

	object->attached |= error ? reached(&args, &targets) : gpus;
	if (!error) {
		object->mapped |= gpus;
		return 0;
	}
	culprit = targets.indices[min_u64(args.n_success, args.n_devices - 1)];
	return kfdrt_ioctl_fail(error, KFD_MAP_MEMORY_TO_GPU,
				"of %zu bytes of %s at %p on GPU %d (node %u)",
				object->buffer.size, object->purpose,
				object->buffer.address, culprit,
				kfdrt_gpu_at(culprit)->node->number);
}

int kfdrt_bo_map(struct kfdrt_bo *object, uint64_t gpus)
{
	int error = 0;

	if (!(gpus & ~object->mapped))
		return 0;
	kfdrt_lock(&object->lock, LOCK_BO);
	gpus &= ~object->mapped;
	if (gpus)
		error = map_locked(object, gpus);
	kfdrt_unlock(&object->lock);
	return error;
}

/* Return: 0 or the kernel's error. No cause is set. */
static int detach(struct kfdrt_bo *object, uint64_t gpus)
{
	struct targets targets;
	struct kfd_map args =
		map_arguments(object, gpus & object->attached, &targets);
	int error =
		args.n_devices
			? kfdrt_ioctl_release(KFD_UNMAP_MEMORY_FROM_GPU, &args)
			: 0;

	object->attached &= ~(error ? reached(&args, &targets) : gpus);
	object->mapped &= object->attached;
	return error;
}

int kfdrt_bo_unmap(struct kfdrt_bo *object, uint64_t gpus)
{
	kfdrt_lock(&object->lock, LOCK_BO);
	int error = detach(object, gpus);

	kfdrt_unlock(&object->lock);
	return error ? kfdrt_ioctl_fail(error, KFD_UNMAP_MEMORY_FROM_GPU,
					"of %s at %p", object->purpose,
					object->buffer.address)
		     : 0;
}

/* Unmap the object and free it in KFD. Return: whether KFD has freed it. */
static bool free_in_kfd(struct kfdrt_bo *object)
{
	struct kfd_free release = { .handle = object->handle };

	detach(object, UINT64_MAX);
	return !object->handle ||
	       !kfdrt_ioctl_release(KFD_FREE_MEMORY_OF_GPU, &release);
}

void kfdrt_bo_destroy(struct kfdrt_bo *object)
{
	bool gone;

	if (!object)
		return;
	kfdrt_gpus_lock_shared();
	gone = free_in_kfd(object);
	kfdrt_lock(&list_lock, LOCK_BOS);
	/* If a GPU still maps the addresses, they must not be reused. */
	object->abandoned = !gone;
	if (gone)
		LIST_REMOVE(object, link);
	kfdrt_unlock(&list_lock);
	kfdrt_gpus_unlock();
	if (!gone)
		return;
	kfdrt_space_release(object->space);
	free(object);
}

struct kfdrt_bo *kfdrt_bo_begin(struct kfdrt_gpu *gpu,
				struct kfdrt_space *space, uint64_t start,
				uint64_t size, uint32_t flags,
				const char *purpose)
{
	struct kfdrt_bo *object = malloc(sizeof(*object));

	if (!object) {
		kfdrt_space_release(space);
		return NULL;
	}
	*object = (struct kfdrt_bo){
		.buffer = { (void *)(space ? space->start : start), size },
		.gpu = gpu,
		.flags = flags,
		.purpose = purpose,
		.space = space,
	};
	kfdrt_gpus_lock_shared();
	kfdrt_lock(&list_lock, LOCK_BOS);
	LIST_INSERT_HEAD(&objects, object, link);
	kfdrt_unlock(&list_lock);
	return object;
}

int kfdrt_bo_finish(struct kfdrt_bo *object, int error,
		    struct kfdrt_bo **result)
{
	uint64_t gpus = bit_u64(object->gpu->index);

	if (object->flags & BUFFER_EVERY_GPU)
		gpus |= kfdrt_open_gpus();
	if (!error && !(object->flags & BO_UNMAPPED))
		error = kfdrt_bo_map(object, gpus);
	if (error)
		kfdrt_bo_destroy(object);
	else
		*result = object;
	kfdrt_gpus_unlock();
	return error;
}

static uint32_t access_flags(uint32_t flags)
{
	uint32_t kfd = KFD_MEMORY_NO_SUBSTITUTE;

	if (!(flags & BO_READ_ONLY))
		kfd |= KFD_MEMORY_WRITABLE;
	if (flags & BUFFER_EXECUTABLE)
		kfd |= KFD_MEMORY_EXECUTABLE;
	if (flags & BUFFER_UNCACHED)
		kfd |= KFD_MEMORY_UNCACHED;
	if (flags & BO_CONTIGUOUS)
		kfd |= KFD_MEMORY_CONTIGUOUS;
	/* COHERENT goes where ROCr puts it, but does nothing on gfx942. */
	if (!(flags & BUFFER_DEVICE) || flags & (BUFFER_UNCACHED | BO_COHERENT))
		kfd |= KFD_MEMORY_COHERENT;
	/* A kernel silently ignores a flag that it does not know. */
	if (flags & BO_COHERENT)
		kfd |= kfdrt_kfd_version().minor_version >=
				       KFD_MINOR_EXT_COHERENT
			       ? KFD_MEMORY_EXT_COHERENT
			       : KFD_MEMORY_UNCACHED;
	return kfd;
}

/*
 * Allocate the object in KFD. *@offset is a userptr's address on entry, and the
 * mmap offset on return. *@public_error gets the error for the user.
 *
 * Return: the kernel's own error, with the cause set.
 */
static int allocate(struct kfdrt_bo *object, uint32_t kind, uint64_t *offset,
		    int *public_error)
{
	struct kfd_alloc args = {
		.va_addr = (uintptr_t)object->buffer.address,
		.size = object->buffer.size,
		.mmap_offset = *offset,
		.gpu_id = object->gpu->gpu_id,
		.flags = kind | access_flags(object->flags),
	};
	int error = kfdrt_ioctl(KFD_ALLOC_MEMORY_OF_GPU, &args);

	*public_error = 0;
	if (error) {
		*public_error = kfdrt_ioctl_fail(
			error, KFD_ALLOC_MEMORY_OF_GPU,
			"of %zu bytes of %s at %p, flags %#x, on GPU %d (node %u)",
			object->buffer.size, object->purpose,
			object->buffer.address, args.flags, object->gpu->index,
			object->gpu->node->number);
		return error;
	}
	object->handle = args.handle;
	*offset = args.mmap_offset;
	return 0;
}

static int map_on_cpu(const struct kfdrt_bo *object, uint64_t offset)
{
	const struct kfdrt_buffer *buffer = &object->buffer;

	if (mmap(buffer->address, buffer->size, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, object->gpu->render_fd,
		 (off_t)offset) == MAP_FAILED)
		return kfdrt_fail(
			-ENOMEM,
			"mmap of %zu bytes of %s on node %u failed: %s",
			buffer->size, object->purpose,
			object->gpu->node->number,
			kfdrt_errno_text(-errno).text);
	/* A child's mapping would keep the memory after it is freed. */
	if (!(object->flags & BO_INHERITED))
		madvise(buffer->address, buffer->size, MADV_DONTFORK);
	return 0;
}

int kfdrt_bo_export_unchecked(const struct kfdrt_bo *object, int *fd)
{
	struct kfd_export args = { .handle = object->handle,
				   .flags = O_CLOEXEC };
	int error = kfdrt_ioctl(KFD_EXPORT_DMABUF, &args);

	*fd = error ? -1 : (int)args.dmabuf_fd;
	return error;
}

/*
 * KFD finds an object's dma-buf by a number that can pass to another buffer
 * once any process has freed an import. But KFD keeps the first dma-buf that it
 * finds, so one export while the number is still right makes all later ones
 * right. See docs/kernel-notes.md.
 */
static void settle_export(const struct kfdrt_bo *object)
{
	int fd;

	if (object->unchecked_offset && !object->abandoned &&
	    !(object->flags & (BO_INTERNAL | BO_UNMAPPED)) &&
	    !kfdrt_bo_export_unchecked(object, &fd))
		kfdrt_close_fd(fd);
}

static const char *shortage_advice(const struct kfdrt_gpu *gpu, uint32_t flags)
{
	if (flags & BUFFER_DEVICE && !gpu->integrated)
		return "the GPU's memory is full";
	return "memory is full, or the ttm.pages_limit that all processes share is reached (the module is amdttm in AMD's DKMS driver)";
}

int kfdrt_bo_create(struct kfdrt_gpu *gpu, uint64_t size, uint64_t alignment,
		    uint32_t flags, const char *purpose,
		    struct kfdrt_bo **object)
{
	bool device = flags & BUFFER_DEVICE;
	uint32_t kind = device ? KFD_MEMORY_VRAM : KFD_MEMORY_GTT;
	struct kfdrt_space *space;
	struct kfdrt_bo *made;
	uint64_t offset = 0;
	int error;

	if (!size || size >= KFD_ADDRESS_LIMIT)
		return kfdrt_fail(size ? -ENOMEM : -EINVAL,
				  "cannot allocate %" PRIu64 " bytes of %s",
				  size, purpose);
	size = align_up(size, KFDRT_PAGE);
	error = kfdrt_space_reserve(size, alignment,
				    flags & BO_GUARD ? SPACE_GUARD : 0, purpose,
				    &space);
	if (error)
		return error;
	made = kfdrt_bo_begin(gpu, space, 0, size, flags, purpose);
	if (!made)
		return kfdrt_fail_memory();

	if (device && gpu->large_bar)
		kind |= KFD_MEMORY_PUBLIC;
	if (flags & BO_DOORBELLS)
		kind = KFD_MEMORY_DOORBELL;
	if (allocate(made, kind, &offset, &error) == -ENOMEM)
		error = kfdrt_advise_fail(error, shortage_advice(gpu, flags));
	made->unchecked_offset = offset;
	if (sharing)
		settle_export(made);
	if (!error && !(flags & (BO_UNMAPPED | BO_DOORBELLS)) &&
	    (!device || gpu->large_bar))
		error = map_on_cpu(made, offset);
	return kfdrt_bo_finish(made, error, object);
}

int kfdrt_bo_wrap(uint64_t start, uint64_t size, uint32_t flags,
		  struct kfdrt_bo **object)
{
	struct kfdrt_gpu *gpu =
		kfdrt_gpu_at(__builtin_ctzll(kfdrt_open_gpus()));
	struct kfdrt_bo *made = kfdrt_bo_begin(
		gpu, NULL, start, size, flags | BUFFER_EVERY_GPU, "user pages");
	int error;

	if (!made)
		return kfdrt_fail_memory();
	switch (allocate(made, KFD_MEMORY_USERPTR, &start, &error)) {
	case -EFAULT:
	case -EPERM:
		error = -EACCES;
		break;
	case -ENOMEM:
		error = kfdrt_advise_fail(
			error,
			"KFD lets all processes together map a little less than the machine's memory");
		break;
	}
	return kfdrt_bo_finish(made, error, object);
}

void kfdrt_bos_start_sharing(void)
{
	struct kfdrt_bo *object;

	if (sharing)
		return;
	kfdrt_gpus_lock_alone();
	if (!sharing)
		LIST_FOREACH(object, &objects, link)
			settle_export(object);
	sharing = true;
	kfdrt_gpus_unlock();
}

/* When KFD maps a page, it waits for all earlier page-table changes and flushes
 * the TLB. So this maps one. */
int kfdrt_flush_tlb(struct kfdrt_gpu *gpu)
{
	struct kfdrt_buffer *page = NULL;
	int error = kfdrt_buffer_create(gpu, KFDRT_PAGE, 0,
					"a flush of the TLB", &page);

	kfdrt_buffer_destroy(page);
	return error;
}

int kfdrt_bos_attach(const struct kfdrt_gpu *gpu)
{
	struct kfdrt_bo *object;

	LIST_FOREACH(object, &objects, link) {
		int error = 0;

		if (object->flags & BUFFER_EVERY_GPU && !object->abandoned)
			error = kfdrt_bo_map(object, bit_u64(gpu->index));
		if (error)
			return error;
	}
	return 0;
}

void kfdrt_each_bo(void (*visit)(void *context, const struct kfdrt_bo *object),
		   void *context)
{
	const struct kfdrt_bo *object;

	kfdrt_lock(&list_lock, LOCK_BOS);
	LIST_FOREACH(object, &objects, link)
		visit(context, object);
	kfdrt_unlock(&list_lock);
}

void kfdrt_bos_close(void)
{
	struct kfdrt_bo *next;

	for (struct kfdrt_bo *object = LIST_FIRST(&objects); object;
	     object = next) {
		next = LIST_NEXT(object, link);
		if (object->abandoned)
			kfdrt_bo_destroy(object);
	}
}

int kfdrt_buffer_create(struct kfdrt_gpu *gpu, size_t size, uint32_t flags,
			const char *purpose, struct kfdrt_buffer **buffer)
{
	struct kfdrt_bo *object;
	int error = kfdrt_bo_create(gpu, size, 0, flags | BO_INTERNAL, purpose,
				    &object);

	if (!error)
		*buffer = &object->buffer;
	return error;
}

void kfdrt_buffer_destroy(struct kfdrt_buffer *buffer)
{
	static_assert(!offsetof(struct kfdrt_bo, buffer), "for the cast");
	kfdrt_bo_destroy((struct kfdrt_bo *)buffer);
}
