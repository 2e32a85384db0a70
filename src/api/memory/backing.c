#include "api/memory/backing.h"

#include "kfd/dmabuf.h"
#include "kfd/sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

static void *tree KFDRT_PER_PROCESS;
static kfdrt_backing last_id;

static int compare(const void *left, const void *right)
{
	const struct kfdrt_store *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static void let_go(struct kfdrt_store *store)
{
	kfdrt_gem_close(store->gem);
	kfdrt_close_fd(store->fd);
	kfdrt_charge(&store->charged, 0);
}

/*
 * KFD creates the buffer, so that it counts against KFD's limits for as long as
 * it lives. KFD's own handle is then freed, since each mapping imports the
 * buffer anew.
 */
int kfdrt_store_create(struct kfdrt_gpu *gpu, struct kfdrt_store *store)
{
	uint32_t flags = BO_UNMAPPED | kfdrt_cache_flags(store->info.flags);
	struct kfdrt_bo *object = NULL;
	int error = kfdrt_charge(&store->charged, store->info.size);
	int fd = -1;

	store->gpu_id = gpu->gpu_id;
	store->fd = -1;
	if (!(store->info.flags & KFDRT_BACKING_HOST))
		flags |= BUFFER_DEVICE;
	if (!error)
		error = kfdrt_bo_create(gpu, store->info.size, 0, flags,
					"a backing", &object);
	if (!error)
		error = kfdrt_bo_export(object, &fd);
	if (!error)
		error = kfdrt_gem_open(gpu, fd, &store->gem);
	kfdrt_close_fd(fd);
	kfdrt_bo_destroy(object);
	if (error)
		let_go(store);
	return error;
}

static int duplicate(int fd, int *copy)
{
	KFDRT_NO_CANCEL;

	*copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *copy >= 0
		       ? 0
		       : kfdrt_fail(-EMFILE, "cannot duplicate a dma-buf: %s",
				    kfdrt_errno_text(-errno).text);
}

int kfdrt_store_export(const struct kfdrt_store *store, int *fd)
{
	return store->gem ? kfdrt_gem_export(store->gem, fd)
			  : duplicate(store->fd, fd);
}

int kfdrt_store_import(struct kfdrt_gpu *gpu, int fd, struct kfdrt_store *store)
{
	struct kfdrt_dmabuf dmabuf;
	int index, error = kfdrt_dmabuf_examine(gpu, fd, &dmabuf);

	if (error)
		return error;
	store->info.size = dmabuf.size;
	store->info.flags = dmabuf.host ? KFDRT_BACKING_HOST : 0;
	store->gpu_id = dmabuf.gpu_id;
	store->fd = -1;
	index = kfdrt_gpu_index_of(dmabuf.gpu_id);
	return index < 0 ? duplicate(fd, &store->fd)
			 : kfdrt_gem_open(kfdrt_gpu_at(index), fd, &store->gem);
}

int kfdrt_store_add(struct kfdrt_store *store, kfdrt_backing *id)
{
	struct kfdrt_store *kept = malloc(sizeof(*kept));

	store->id = ++last_id;
	store->references = 1;
	if (kept)
		*kept = *store;
	if (!kept || !tsearch(kept, &tree, compare)) {
		let_go(store);
		free(kept);
		return kfdrt_fail_memory();
	}
	*id = store->id;
	return 0;
}

int kfdrt_store_find(kfdrt_backing id, struct kfdrt_store **store)
{
	struct kfdrt_store key = { .id = id };
	struct kfdrt_store **node = tfind(&key, &tree, compare);

	if (!node || !(*node)->references)
		return kfdrt_fail(
			-EINVAL,
			"backing %" PRIu64
			" was not made by this process, or has been released",
			id);
	*store = *node;
	return 0;
}

static void destroy(void *store)
{
	let_go(store);
	free(store);
}

void kfdrt_store_collect(struct kfdrt_store *store)
{
	if (store->references || store->mappings)
		return;
	tdelete(store, &tree, compare);
	destroy(store);
}

void kfdrt_stores_close(void)
{
	tdestroy(tree, destroy);
	tree = NULL;
}
