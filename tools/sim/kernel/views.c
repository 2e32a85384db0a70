/* Linux: kfd_mmap(), drm_gem_mmap(). */
#include "kernel/views.h"

#include "kernel/dmabuf.h"
#include "kernel/events.h"
#include "kernel/gem.h"
#include "kernel/mmio.h"
#include "libc/real.h"
#include "machine/faults.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

/* This counts the starts and ends of buffers' moves, so it is odd during one.
 */
static _Atomic uint64_t move_sequence;
static sigset_t mask_before_move;

static int find_kfd_page(const struct mmap_request *request, uint64_t size,
			 struct buffer **page)
{
	enum abi_mmap_type type = request->offset >> ABI_MMAP_TYPE_SHIFT;
	uint16_t gpu_id = request->offset >> ABI_MMAP_GPU_SHIFT;
	struct device *device = device_by_id(gpu_id);
	uint64_t expected = type == ABI_MMAP_MMIO ? PAGE : ABI_DOORBELL_SLICE;

	if (type == ABI_MMAP_EVENTS)
		return events_map_page(size, page);
	if (!device)
		return refuse(ENODEV, "the offset names no GPU");
	if (type == ABI_MMAP_RESERVED)
		return refuse(EINVAL, "only KFD itself maps reserved memory");
	if (size != expected)
		return refuse(EINVAL,
			      "the mapping must be %" PRIu64
			      " bytes, not %" PRIu64,
			      expected, size);
	return type == ABI_MMAP_MMIO ? mmio_flush_page(device, page)
				     : mmio_doorbell_page(device, page);
}

static int find_gem_object(const struct mmap_request *request, uint64_t size,
			   const struct handle *file, struct buffer **result)
{
	const struct device *device = &process->devices[file->gpu];
	struct buffer *buffer = spans_first(&process->buffers, request->offset,
					    request->offset + 1);

	if (!buffer || buffer->offsets.start != request->offset)
		return refuse(EINVAL, "no buffer starts at offset %#" PRIx64,
			      request->offset);
	if (size > buffer_size(buffer))
		return refuse(EINVAL, "the mapping is larger than the buffer");
	if (!gem_is_open(file, buffer) &&
	    (file->inode != device->render_inode ||
	     !(buffer->mappers & GPU_BIT(file->gpu))))
		return refuse(machine_package(file->gpu) ==
					      machine_package(buffer->gpu)
				      ? EACCES
				      : EINVAL,
			      "a buffer is mapped through the open file that "
			      "ACQUIRE_VM was given for its GPU");
	if (!(request->flags & MAP_SHARED) && request->protection)
		return refuse(EINVAL, "a buffer is mapped with MAP_SHARED");
	*result = buffer;
	return 0;
}

static int prepare_dmabuf(const struct mmap_request *request, uint64_t size,
			  struct view *view)
{
	int error = dmabuf_get(request->fd, &view->buffer);

	if (error)
		return error;
	view->base = -request->offset;
	if (!(request->flags & MAP_SHARED) ||
	    request->offset > buffer_size(view->buffer) ||
	    size > buffer_size(view->buffer) - request->offset)
		error = refuse(
			EINVAL,
			"a dma-buf is mapped shared, and within its size");
	else if ((request->protection & PROT_WRITE) &&
		 !(view->buffer->flags & ABI_ALLOC_WRITABLE))
		error = refuse(EACCES, "the buffer was not allocated WRITABLE");
	if (error)
		buffer_put(view->buffer);
	return error;
}

int view_prepare(const struct mmap_request *request, const struct handle *file,
		 struct view *view)
{
	uint64_t size = align_up(request->size, PAGE);
	int error;

	*view = (struct view){ .protection = request->protection };
	if (!size || request->offset % PAGE)
		return refuse(EINVAL, "the size is 0, or the offset unaligned");
	if (!file)
		return prepare_dmabuf(request, size, view);
	if (file->kind == HANDLE_RENDER)
		error = find_gem_object(request, size, file, &view->buffer);
	else if (file->kind == HANDLE_KFD && file->value != process->token &&
		 kfd_at_least(KFD_MINOR_LINUX_7_2))
		error = refuse(EBADF, "another process opened this descriptor");
	else if (file->kind == HANDLE_KFD && process->visible)
		error = find_kfd_page(request, size, &view->buffer);
	else
		error = refuse(EINVAL, "this process has not opened /dev/kfd");
	if (error)
		return error;
	buffer_get(view->buffer);
	view->stays_in_parent = file->kind == HANDLE_KFD;
	view->trapped =
		machine.stats && (request->protection & PROT_WRITE) &&
		(view->buffer->flags & (ABI_ALLOC_DOORBELL | ABI_ALLOC_MMIO));
	return 0;
}

static void *start_of(const struct view *view)
{
	return (void *)view->span.start;
}

static uint64_t size_of(const struct view *view)
{
	return view->span.end - view->span.start;
}

static bool crosses_bar(const struct view *view)
{
	return buffer_is_vram(view->buffer) &&
	       process->devices[view->buffer->gpu].gpu &&
	       (view->protection & READ_WRITE) == READ_WRITE;
}

static void attach(const struct view *view)
{
	if (crosses_bar(view))
		gpu_bar_attach(
			process->devices[view->buffer->gpu].gpu, start_of(view),
			view->buffer->bytes + (view->span.start - view->base),
			size_of(view));
}

static void detach(const struct view *view)
{
	if (crosses_bar(view))
		gpu_bar_detach(start_of(view), size_of(view));
}

static void *map_bytes(const struct view *view, void *address, uint64_t size,
		       int flags, uint64_t offset)
{
	int protection = view->trapped ? PROT_READ : view->protection;
	void *mapped = REAL(mmap)(address, size, protection, MAP_SHARED | flags,
				  view->buffer->fd,
				  (off_t)(view->buffer->file_offset + offset));

	if (mapped != MAP_FAILED && view->stays_in_parent)
		madvise(mapped, size, MADV_DONTFORK);
	return mapped;
}

void *view_map(const struct mmap_request *request, const struct view *shape)
{
	uint64_t size = align_up(request->size, PAGE);
	struct view *view = malloc(sizeof(*view));
	void *mapped = MAP_FAILED;

	if (view)
		mapped = map_bytes(shape, request->address, size,
				   request->flags &
					   (MAP_FIXED | MAP_FIXED_NOREPLACE),
				   -shape->base);
	if (mapped == MAP_FAILED)
		goto fail;
	*view = *shape;
	view->span = (struct span){ (uint64_t)mapped, (uint64_t)mapped + size };
	view->base += view->span.start;
	views_remove(view->span.start, view->span.end);
	if (spans_insert(&process->views, &view->span))
		goto unmap;
	if (view->trapped && mmio_trap(&view->span, view->buffer)) {
		spans_remove(&process->views, &view->span);
		goto unmap;
	}
	stats_add(STAT_LIVE_CPU_MAPPINGS, (int)view->buffer->gpu, 1);
	attach(view);
	return mapped;

unmap:
	munmap(mapped, size);
	errno = ENOMEM;
fail:
	buffer_put(shape->buffer);
	free(view);
	return MAP_FAILED;
}

static void split(uint64_t at)
{
	struct view *lower = spans_first(&process->views, at, at + 1);
	struct view *upper;

	if (!lower || lower->span.start == at)
		return;
	detach(lower);
	upper = spans_split(&process->views, at, sizeof(*upper));
	buffer_get(upper->buffer);
	stats_add(STAT_LIVE_CPU_MAPPINGS, (int)upper->buffer->gpu, 1);
	attach(lower);
	attach(upper);
}

void views_detach(uint64_t start, uint64_t end)
{
	struct view *view;

	split(start);
	split(end);
	SPANS_EACH(view, &process->views, start, end)
		detach(view);
}

void views_remove(uint64_t start, uint64_t end)
{
	struct view *view;

	views_detach(start, end);
	SPANS_EACH(view, &process->views, start, end) {
		if (view->trapped)
			mmio_untrap(&view->span);
		spans_remove(&process->views, &view->span);
		stats_add(STAT_LIVE_CPU_MAPPINGS, (int)view->buffer->gpu, -1);
		buffer_put(view->buffer);
		free(view);
	}
}

void views_protect(uint64_t start, uint64_t end, int protection)
{
	struct view *view;

	SPANS_EACH(view, &process->views, start, end) {
		view->protection = protection;
		if (view->trapped)
			mprotect(start_of(view), size_of(view), PROT_READ);
		attach(view);
	}
}

void views_set_inheritance(uint64_t start, uint64_t end, bool stays_in_parent)
{
	struct view *view;

	split(start);
	split(end);
	SPANS_EACH(view, &process->views, start, end)
		view->stays_in_parent = stays_in_parent;
}

void views_begin_move(const struct buffer *buffer)
{
	struct view *view;
	sigset_t all;

	/* A signal handler that stored to the buffer would wait for itself. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask_before_move);
	move_sequence++;
	SPANS_EACH(view, &process->views, 0, UINT64_MAX) {
		if (view->buffer != buffer)
			continue;
		detach(view);
		mprotect(start_of(view), size_of(view),
			 view->protection & PROT_WRITE ? PROT_READ
						       : view->protection);
	}
}

/*
 * This bypasses libc, because ThreadSanitizer takes an mmap() for a write,
 * which would race with the threads that are using the view.
 */
static void map_again(const struct view *view)
{
	syscall(SYS_mmap, start_of(view), size_of(view), view->protection,
		MAP_SHARED | MAP_FIXED, view->buffer->fd,
		view->buffer->file_offset + (view->span.start - view->base));
	if (view->stays_in_parent)
		madvise(start_of(view), size_of(view), MADV_DONTFORK);
}

void views_end_move(const struct buffer *buffer)
{
	struct view *view;

	SPANS_EACH(view, &process->views, 0, UINT64_MAX) {
		if (view->buffer != buffer)
			continue;
		map_again(view);
		attach(view);
	}
	move_sequence++;
	pthread_sigmask(SIG_SETMASK, &mask_before_move, NULL);
}

/*
 * The move that caused a fault may be over by the time the handler runs. So a
 * thread retries once after any move, and a fault of its own then comes again.
 */
UNSANITIZED bool kernel_wait_for_move(const siginfo_t *info)
{
	static _Thread_local uint64_t seen
		__attribute__((tls_model("initial-exec")));

	if (info->si_code != SEGV_ACCERR || seen == move_sequence)
		return false;
	while ((seen = move_sequence) % 2)
		sched_yield();
	return true;
}
