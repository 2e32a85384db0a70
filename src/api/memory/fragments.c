#include "api/memory/fragments.h"

#include "api/memory/region.h"
#include "kfd/space.h"

/* KFD maps a range again when its flags change, even if they change back. This
 * flag has no effect. */
static void add_remapping(struct kfdrt_svm_request *request)
{
	kfdrt_svm_add(request, KFD_SVM_SET_FLAGS, KFD_SVM_HIVE_LOCAL);
	kfdrt_svm_add(request, KFD_SVM_CLEAR_FLAGS, KFD_SVM_HIVE_LOCAL);
}

static int remap(uint64_t start, uint64_t end)
{
	struct kfdrt_svm_request request = { 0 };

	add_remapping(&request);
	return start < end ? kfdrt_svm_set(&request, start, end) : 0;
}

static const struct kfdrt_region *find_managed(uint64_t page)
{
	const struct kfdrt_region *region = kfdrt_region_find(page);

	return region && region->kind == KFDRT_MEMORY_MANAGED ? region : NULL;
}

int kfdrt_fragments_cut(uint64_t start, uint64_t end,
			struct kfdrt_svm_request *request)
{
	const struct kfdrt_region *first = find_managed(start);
	const struct kfdrt_region *last = find_managed(end - KFDRT_PAGE);
	uint64_t below = start, above = end;
	int error;

	if (first)
		below = max_u64(first->start, align_down(start, KFD_HUGE_PAGE));
	if (last)
		above = min_u64(last->end, align_up(end, KFD_HUGE_PAGE));
	if (request && (below < start || above > end))
		add_remapping(request);
	error = remap(below, start);
	return error ? error : remap(end, above);
}
