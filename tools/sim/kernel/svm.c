/* The SVM ioctl. Linux: svm_range_set_attr() and svm_range_get_attr(). */
#include "kernel/svm.h"

#include "kernel/memory.h"
#include "kernel/svm_range.h"
#include "kernel/user.h"
#include "machine/faults.h"

#define UNDEFINED KFD_IOCTL_SVM_LOCATION_UNDEFINED
#define SYSTEM KFD_IOCTL_SVM_LOCATION_SYSMEM
#define MAX_GRANULARITY 0x3f

static int check_range(uint64_t start, uint64_t end)
{
	if (end < start)
		return refuse(EOVERFLOW, "the range wraps");
	if (!user_is_mapped(start, end))
		return refuse(EFAULT, "the range at %#" PRIx64 " has a hole",
			      start);
	if (spans_first(&process->views, start, end))
		return refuse(EFAULT, "the range at %#" PRIx64 " maps a device",
			      start);
	if (memory_meets_mapping(start, end))
		return refuse(EADDRINUSE,
			      "a buffer is mapped in the range at %#" PRIx64,
			      start);
	return 0;
}

static int check_attribute(const struct kfd_ioctl_svm_attribute *attribute)
{
	uint32_t type = attribute->type, value = attribute->value;

	if (type > KFD_IOCTL_SVM_ATTR_GRANULARITY)
		return refuse(EINVAL, "no attribute %u", type);
	if (type >= KFD_IOCTL_SVM_ATTR_SET_FLAGS ||
	    (type <= KFD_IOCTL_SVM_ATTR_PREFETCH_LOC && value == SYSTEM) ||
	    (type == KFD_IOCTL_SVM_ATTR_PREFERRED_LOC && value == UNDEFINED) ||
	    device_by_id(value))
		return 0;
	return refuse(EINVAL, "attribute %u: no gpu_id %u", type, value);
}

static void set_access(struct svm_range *range, uint32_t type, uint32_t gpu_id)
{
	uint64_t gpu = GPU_BIT(machine_gpu_by_id(gpu_id));

	range->access &= ~gpu;
	range->in_place &= ~gpu;
	if (type == KFD_IOCTL_SVM_ATTR_ACCESS)
		range->access |= gpu;
	if (type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE)
		range->in_place |= gpu;
}

/* Return: whether the range must be mapped anew. */
static bool apply(struct svm_range *range,
		  const struct kfd_ioctl_svm_attribute *attribute)
{
	uint32_t value = attribute->value;

	switch (attribute->type) {
	case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
		range->preferred = value;
		return false;
	case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
		range->prefetch = value;
		stats_add(STAT_SVM_PREFETCHED_BYTES, machine_gpu_by_id(value),
			  (int64_t)svm_range_size(range));
		return false;
	case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
		range->flags |= value;
		return true;
	case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
		range->flags &= ~value;
		return true;
	case KFD_IOCTL_SVM_ATTR_GRANULARITY:
		range->granularity = min_u64(value, MAX_GRANULARITY);
		return false;
	default:
		set_access(range, attribute->type, value);
		return !process->xnack;
	}
}

static int update(struct svm_range *range,
		  const struct kfd_ioctl_svm_args *args)
{
	bool remap = false;

	for (uint32_t i = 0; i < args->nattr; i++)
		remap |= apply(range, &args->attrs[i]);

	/*
	 * An APU has no VRAM to move pages to, so a prefetch maps nothing
	 * there.
	 */
	if (range->prefetch != UNDEFINED && !machine.board->apu)
		remap |= svm_range_migrate(range, range->prefetch);
	return remap ? svm_range_map(range) : 0;
}

static int set_attributes(const struct kfd_ioctl_svm_args *args)
{
	uint64_t start = args->start_addr, end = start + args->size;
	struct svm_range *range;
	int error = 0;

	for (uint32_t i = 0; i < args->nattr && !error; i++)
		error = check_attribute(&args->attrs[i]);
	if (!error && !process->acquired)
		error = refuse(EINVAL, "SVM needs ACQUIRE_VM first");
	if (!error)
		error = check_range(start, end);
	if (!error)
		error = svm_ranges_cover(start, end);
	if (error)
		return error;

	/* Nothing is rolled back, and one range's failure stops no other. */
	SPANS_EACH(range, &process->svm_ranges, start, end) {
		int failure = update(range, args);

		if (failure)
			error = failure;
	}
	return error;
}

/*
 * The attributes that all ranges in an interval share. Gaps between ranges do
 * not count.
 */
struct summary {
	struct svm_range common;
	uint32_t any_flags;
};

static struct summary summarize(uint64_t start, uint64_t end)
{
	const struct svm_range *range =
		spans_first(&process->svm_ranges, start, end);
	struct svm_range common = range ? *range : svm_range_default();
	uint32_t any_flags = common.flags;

	SPANS_EACH(range, &process->svm_ranges, start, end) {
		if (range->preferred != common.preferred)
			common.preferred = UNDEFINED;
		if (range->prefetch != common.prefetch)
			common.prefetch = UNDEFINED;
		common.access &= range->access;
		common.in_place &= range->in_place;
		common.flags &= range->flags;
		common.granularity =
			min_u64(common.granularity, range->granularity);
		any_flags |= range->flags;
	}
	return (struct summary){ common, any_flags };
}

static int answer_access(const struct svm_range *common,
			 struct kfd_ioctl_svm_attribute *attribute)
{
	const struct device *device = device_by_id(attribute->value);

	if (!device)
		return refuse(EINVAL, "no gpu_id %u", attribute->value);
	if (common->in_place & GPU_BIT(device->index))
		attribute->type = KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE;
	else if (!(common->access & GPU_BIT(device->index)))
		attribute->type = KFD_IOCTL_SVM_ATTR_NO_ACCESS;
	return 0;
}

static int answer(const struct summary *summary,
		  struct kfd_ioctl_svm_attribute *attribute)
{
	switch (attribute->type) {
	case KFD_IOCTL_SVM_ATTR_PREFERRED_LOC:
		attribute->value = summary->common.preferred;
		return 0;
	case KFD_IOCTL_SVM_ATTR_PREFETCH_LOC:
		attribute->value = summary->common.prefetch;
		return 0;
	case KFD_IOCTL_SVM_ATTR_ACCESS:
		return answer_access(&summary->common, attribute);
	case KFD_IOCTL_SVM_ATTR_SET_FLAGS:
		attribute->value = summary->common.flags;
		return 0;
	case KFD_IOCTL_SVM_ATTR_CLR_FLAGS:
		attribute->value = ~summary->any_flags;
		return 0;
	case KFD_IOCTL_SVM_ATTR_GRANULARITY:
		attribute->value = summary->common.granularity;
		return 0;
	default:
		return refuse(EINVAL, "attribute %u cannot be asked for",
			      attribute->type);
	}
}

static int get_attributes(struct kfd_ioctl_svm_args *args)
{
	uint64_t start = args->start_addr, end = start + args->size;
	struct summary summary = summarize(start, end);
	int error = check_range(start, end);

	for (uint32_t i = 0; i < args->nattr && !error; i++)
		error = answer(&summary, &args->attrs[i]);
	return error;
}

int ioctl_svm(void *data)
{
	struct kfd_ioctl_svm_args *args = data;
	int error;

	if (faults.no_svm)
		error = refuse(EPERM, "the kernel has no SVM");
	else if (!args->start_addr || !args->size ||
		 (args->start_addr | args->size) % PAGE)
		error = refuse(EINVAL, "a range is whole pages, and not empty");
	else if (args->op == KFD_IOCTL_SVM_OP_SET_ATTR)
		error = set_attributes(args);
	else if (args->op == KFD_IOCTL_SVM_OP_GET_ATTR)
		error = get_attributes(args);
	else
		error = refuse(EINVAL, "no operation %u", args->op);
	stats_add(STAT_SVM_CALLS, current.gpu, 1);
	return error;
}
