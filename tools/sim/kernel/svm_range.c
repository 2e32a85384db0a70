/* Linux: kfd_svm.c. */
#include "kernel/svm_range.h"

#include "kernel/memory.h"
#include "kernel/queues.h"
#include "kernel/svm.h"
#include "kernel/user.h"
#include "kernel/userptr.h"
#include "machine/faults.h"

#include <stdlib.h>

#define DEFAULT_GRANULARITY 9

struct svm_range svm_range_default(void)
{
	return (struct svm_range){
		.preferred = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
		.prefetch = KFD_IOCTL_SVM_LOCATION_UNDEFINED,
		.flags = KFD_IOCTL_SVM_FLAG_HOST_ACCESS |
			 KFD_IOCTL_SVM_FLAG_COHERENT,
		.granularity = DEFAULT_GRANULARITY,
		.access = process->xnack ? process->visible : 0,
	};
}

static struct svm_range *range_at(uint64_t address)
{
	return spans_first(&process->svm_ranges, address, address + 1);
}

static void split(uint64_t start, uint64_t end)
{
	spans_split(&process->svm_ranges, start, sizeof(struct svm_range));
	spans_split(&process->svm_ranges, end, sizeof(struct svm_range));
}

static int create(uint64_t start, uint64_t end)
{
	struct svm_range *range;
	uint64_t charge = process->xnack ? 0 : end - start;
	int error = limits_charge(0, charge, ABI_ALLOC_USERPTR);

	if (error)
		return error;
	range = malloc(sizeof(*range));
	if (range) {
		*range = svm_range_default();
		range->span = (struct span){ start, end };
	}
	if (!range || spans_insert(&process->svm_ranges, &range->span)) {
		free(range);
		limits_refund(0, charge, ABI_ALLOC_USERPTR);
		return -ENOMEM;
	}
	stats_add(STAT_LIVE_SVM_BYTES, NO_GPU, (int64_t)(end - start));
	return 0;
}

int svm_ranges_cover(uint64_t start, uint64_t end)
{
	int error = 0;

	split(start, end);
	while (start < end && !error) {
		const struct span *next =
			spans_first(&process->svm_ranges, start, end);
		uint64_t gap_end = next ? next->start : end;

		if (start < gap_end)
			error = create(start, gap_end);
		start = next ? next->end : end;
	}
	return error;
}

int svm_switch_xnack(bool on)
{
	uint64_t size = stats_get(STAT_LIVE_SVM_BYTES, NO_GPU);

	if (!on)
		return limits_charge(0, size, ABI_ALLOC_USERPTR);
	limits_refund(0, size, ABI_ALLOC_USERPTR);
	return 0;
}

/*
 * Linux: svm_range_get_pte_flags(). A discrete GPU may cache a range that is in
 * its VRAM, but there a CPU access would first migrate it back. That access is
 * not seen here, so such a range is not cached either.
 */
static enum gpu_mtype choose_mtype(const struct svm_range *range)
{
	bool extended = range->flags & ABI_SVM_EXT_COHERENT;

	if (!machine.board->apu)
		return GPU_MTYPE_UC;
	if (machine.packages == 1)
		return extended ? GPU_MTYPE_CC : GPU_MTYPE_RW;
	return extended ? GPU_MTYPE_UC : GPU_MTYPE_NC;
}

static unsigned allowed_access(const struct svm_range *range)
{
	return GPU_READ |
	       (range->flags & KFD_IOCTL_SVM_FLAG_GPU_RO ? 0 : GPU_WRITE) |
	       (range->flags & KFD_IOCTL_SVM_FLAG_GPU_EXEC ? GPU_EXECUTE : 0);
}

static uint64_t permitted(const struct svm_range *range)
{
	return range->access | range->in_place;
}

/*
 * Whenever a page moves, Linux 6.12 unmaps its range from every GPU that has
 * access, and crashes on one whose VM is not acquired. A page can move at any
 * time, so refuse to map such a range at all.
 */
static int check_acquired(const struct svm_range *range)
{
	if (!(permitted(range) & ~process->acquired))
		return 0;
	fputs("kfdsim: an SVM range would be mapped while it is open to a GPU whose "
	      "VM is not acquired; Linux 6.12 follows a NULL pointer there\n",
	      stderr);
	return refuse(EINVAL, "give that GPU NO_ACCESS, or acquire it");
}

/* An access that the VMA does not allow faults when it is made. */
static int map_on(struct svm_range *range, uint64_t gpus)
{
	struct gpu_range entries = {
		.address = range->span.start,
		.size = svm_range_size(range),
		.host = (void *)range->span.start,
		.access = allowed_access(range),
		.mtype = choose_mtype(range),
		.home = GPU_HOME_SYSTEM,
	};
	struct device *device;
	int error = check_acquired(range);

	if (error)
		return error;
	EACH_DEVICE(device, gpus) {
		if (gpu_map(device->gpu, &entries))
			return -ENOMEM;
		if (!(range->mapped & GPU_BIT(device->index)))
			stats_add(STAT_LIVE_SVM_MAPPED_BYTES,
				  (int)device->index, (int64_t)entries.size);
		range->mapped |= GPU_BIT(device->index);
	}
	range->was_mapped = true;
	return 0;
}

/* Linux: svm_range_unmap_from_gpus(), which skips a GPU with NO_ACCESS. */
static void unmap(struct svm_range *range)
{
	struct device *device;

	EACH_DEVICE(device, range->mapped & permitted(range)) {
		gpu_unmap(device->gpu, range->span.start,
			  svm_range_size(range));
		stats_add(STAT_LIVE_SVM_MAPPED_BYTES, (int)device->index,
			  -(int64_t)svm_range_size(range));
	}
	range->mapped &= ~permitted(range);
}

/* Linux: svm_range_validate_and_map(). */
static uint64_t gpus_to_map(const struct svm_range *range)
{
	uint64_t gpus = range->in_place;

	if (!process->xnack)
		return gpus | range->access;
	if (range->actual)
		gpus |= range->access &
			GPU_BIT(machine_gpu_by_id(range->actual));
	if (!gpus &&
	    (range->was_mapped || (range->flags & ABI_SVM_ALWAYS_MAPPED)))
		return range->access;
	return gpus;
}

int svm_range_map(struct svm_range *range)
{
	uint64_t gpus = gpus_to_map(range);

	return gpus ? map_on(range, gpus) : 0;
}

static bool must_stay_mapped(const struct svm_range *range)
{
	return range->was_mapped &&
	       (!process->xnack || (range->flags & ABI_SVM_ALWAYS_MAPPED));
}

bool svm_range_migrate(struct svm_range *range, uint32_t location)
{
	if (location == range->actual)
		return false;

	/*
	 * The bytes do not really move, so keep the mappings that KFD would
	 * restore.
	 */
	if (must_stay_mapped(range))
		stats_add(STAT_EVICTIONS, NO_GPU, 1);
	else
		unmap(range);
	range->actual = location;
	stats_add(STAT_SVM_MIGRATED_BYTES, machine_gpu_by_id(location),
		  (int64_t)svm_range_size(range));
	return true;
}

bool svm_holds_save_area(const struct device *device, uint64_t start,
			 uint64_t end)
{
	while (start < end) {
		const struct svm_range *range = range_at(start);

		if (!range || !range->was_mapped ||
		    !(range->flags & ABI_SVM_ALWAYS_MAPPED) ||
		    !(permitted(range) & GPU_BIT(device->index)))
			return false;
		start = range->span.end;
	}
	return true;
}

void svm_remove(uint64_t start, uint64_t end)
{
	struct svm_range *range;

	if (!spans_first(&process->svm_ranges, start, end))
		return;
	if (queues_use_svm(start, end)) {
		fputs("kfdsim: a live queue's context-save area was unmapped; "
		      "KFD stops the process's queues for good\n",
		      stderr);
		process_evict();
	}
	split(start, end);
	SPANS_EACH(range, &process->svm_ranges, start, end) {
		uint64_t size = svm_range_size(range);

		unmap(range);
		if (range->mapped)
			fputs("kfdsim: a GPU that lost its access to an SVM range "
			      "keeps page-table entries for the freed pages\n",
			      stderr);
		if (!process->xnack)
			limits_refund(0, size, ABI_ALLOC_USERPTR);
		stats_add(STAT_LIVE_SVM_BYTES, NO_GPU, -(int64_t)size);
		spans_remove(&process->svm_ranges, &range->span);
		free(range);
	}
}

bool svm_needs_eviction(uint64_t start, uint64_t end)
{
	const struct svm_range *range;

	SPANS_EACH(range, &process->svm_ranges, start, end)
		if (must_stay_mapped(range))
			return true;
	return false;
}

void svm_invalidate(uint64_t start, uint64_t end)
{
	struct svm_range *range;

	split(start, end);
	SPANS_EACH(range, &process->svm_ranges, start, end)
		unmap(range);
}

void svm_restore(uint64_t start, uint64_t end)
{
	struct svm_range *range;

	SPANS_EACH(range, &process->svm_ranges, start, end)
		if (must_stay_mapped(range))
			map_on(range, gpus_to_map(range));
}

static struct span granule(uint64_t page, uint32_t granularity)
{
	uint64_t size = PAGE << min_u64(granularity, 30);
	uint64_t start = page & ~(size - 1);

	return (struct span){ start, start + size };
}

static bool meets_buffer(const struct span *span)
{
	return memory_meets_mapping(span->start, span->end) ||
	       userptr_meets(span->start, span->end) ||
	       spans_first(&process->views, span->start, span->end);
}

/* Linux: svm_range_create_unregistered_range(). */
static struct svm_range *create_around(uint64_t page)
{
	struct span bounds = granule(page, DEFAULT_GRANULARITY);
	const struct span alone = { page, page + PAGE };
	const struct span *other;

	if (meets_buffer(&alone))
		return NULL;
	user_clip_to_vma(page, &bounds);
	SPANS_EACH(other, &process->svm_ranges, bounds.start, bounds.end) {
		if (other->start < page)
			bounds.start = other->end;
		else
			bounds.end = other->start;
	}
	if (meets_buffer(&bounds))
		bounds = alone;
	return create(bounds.start, bounds.end) ? NULL : range_at(page);
}

/* Linux: svm_range_best_restore_location(). Return: false if there is none. */
static bool choose_location(const struct svm_range *range,
			    const struct device *device, uint32_t *location)
{
	uint64_t gpu = GPU_BIT(device->index);

	if (machine.board->apu)
		*location = KFD_IOCTL_SVM_LOCATION_SYSMEM;
	else if (range->preferred != KFD_IOCTL_SVM_LOCATION_UNDEFINED)
		*location = range->preferred;
	else if (range->access & gpu)
		*location = device->id;
	else if (range->in_place & gpu)
		*location = range->actual;
	else
		return false;
	return true;
}

/* Linux: svm_range_restore_pages(). */
static bool restore_page(const struct device *device, uint64_t page,
			 enum gpu_access access)
{
	struct svm_range *range = range_at(page);
	struct span bounds;
	uint32_t location;

	if (faults.no_svm || page >= USER_ADDRESS_END ||
	    !user_is_accessible(page, page + PAGE, access & GPU_WRITE))
		return false;
	if (!range)
		range = create_around(page);
	if (!range || (access & ~allowed_access(range)) ||
	    !choose_location(range, device, &location))
		return false;
	bounds = granule(page, range->granularity);
	split(max_u64(bounds.start, range->span.start),
	      min_u64(bounds.end, range->span.end));
	range = range_at(page);

	/*
	 * Other GPUs keep their mappings. Taking them away, as a migration
	 * does, would only make two GPUs that share a range fault in turn.
	 */
	if (location != range->actual)
		stats_add(STAT_SVM_MIGRATED_BYTES, machine_gpu_by_id(location),
			  (int64_t)svm_range_size(range));
	range->actual = location;
	return !map_on(range, GPU_BIT(device->index));
}

bool svm_on_miss(void *owner, uint64_t address, enum gpu_access access)
{
	bool mapped;

	kernel_lock();
	current = (struct call_context){ "retry fault", NO_GPU };
	mapped = restore_page(owner, address & ~(PAGE - 1), access);
	kernel_unlock();
	return mapped;
}
