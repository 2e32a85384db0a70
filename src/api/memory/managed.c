#include "api/memory/managed.h"

#include "api/memory/advice.h"
#include "api/memory/fragments.h"
#include "base/error.h"

#include <inttypes.h>

int kfdrt_managed_check(const void *pointer, size_t size,
			const struct kfdrt_region *found)
{
	uint64_t address = (uintptr_t)pointer;
	int error;

	if (!pointer || !size)
		return kfdrt_fail(-EINVAL, "the range is %s",
				  pointer ? "empty" : "at NULL");
	if (found && size > found->end - address)
		return kfdrt_fail(
			-EINVAL,
			"the %zu bytes at %p run past the end of the %" PRIu64
			"-byte %s buffer at %#" PRIx64,
			size, pointer, found->end - found->start,
			kfdrt_kind_name(found->kind), found->start);
	if (found)
		return 0;
	if (!kfdrt_open_gpus())
		return kfdrt_fail(-EINVAL, "%p is unknown: no GPU is open",
				  pointer);
	error = kfdrt_pageable_check(address, size);
	if (!error && !kfdrt_kfd_xnack())
		error = kfdrt_fail(
			-ENOTSUP,
			"%p is pageable memory, which GPUs reach only with XNACK; use managed memory, or KFDRT_XNACK=on",
			pointer);
	return error;
}

int kfdrt_managed_location(int location, uint32_t *kfd_location)
{
	if (location == KFDRT_HOST)
		*kfd_location = KFD_SVM_SYSTEM;
	else if (location >= 0 && location < KFDRT_MAX_DEVICES &&
		 kfdrt_open_gpus() & bit_u64(location))
		*kfd_location = kfdrt_gpu_at(location)->gpu_id;
	else
		return kfdrt_fail(
			-EINVAL,
			"location %d is neither KFDRT_HOST nor an open GPU",
			location);
	return 0;
}

static int public_location(uint32_t kfd_location)
{
	int index = kfdrt_gpu_index_of(kfd_location);

	if (kfd_location == KFD_SVM_SYSTEM)
		return KFDRT_HOST;
	return index < 0 ? KFDRT_NOWHERE : index;
}

int kfdrt_managed_set(struct kfdrt_svm_request *request, uint64_t start,
		      uint64_t end)
{
	uint64_t gap_end;
	int error;

	start = align_down(start, KFDRT_PAGE);
	end = align_up(end, KFDRT_PAGE);
	error = kfdrt_fragments_cut(start, end, request);
	for (gap_end = end; !error && kfdrt_pieces_first_gap(&start, &gap_end);
	     start = gap_end, gap_end = end)
		error = kfdrt_svm_set(request, start, gap_end);
	return error;
}

int kfdrt_keep_in_place(const struct kfdrt_gpu *gpu, uint64_t start,
			uint64_t end)
{
	struct kfdrt_svm_request request = { 0 };

	if (gpu->integrated)
		return 0;
	kfdrt_svm_add(&request, KFD_SVM_ACCESS_IN_PLACE, gpu->gpu_id);
	return kfdrt_managed_set(&request, start, end);
}

/* Whether KFD keeps the attributes, as it does for all that can move. */
static bool is_svm(const struct kfdrt_region *region)
{
	return !region || region->kind == KFDRT_MEMORY_MANAGED;
}

static int translate(enum kfdrt_advice advice, int location,
		     struct kfdrt_svm_request *request)
{
	uint32_t where = KFD_SVM_UNDEFINED;
	int error = 0;

	switch (advice) {
	case KFDRT_ADVISE_READ_MOSTLY:
		kfdrt_svm_add(request, KFD_SVM_SET_FLAGS, KFD_SVM_READ_MOSTLY);
		return 0;
	case KFDRT_ADVISE_NOT_READ_MOSTLY:
		kfdrt_svm_add(request, KFD_SVM_CLEAR_FLAGS,
			      KFD_SVM_READ_MOSTLY);
		return 0;
	case KFDRT_ADVISE_COARSE_GRAIN:
		kfdrt_svm_add(request, KFD_SVM_CLEAR_FLAGS, KFD_SVM_COHERENT);
		return 0;
	case KFDRT_ADVISE_FINE_GRAIN:
		kfdrt_svm_add(request, KFD_SVM_SET_FLAGS, KFD_SVM_COHERENT);
		return 0;
	case KFDRT_ADVISE_PREFER:
		if (location != KFDRT_NOWHERE)
			error = kfdrt_managed_location(location, &where);
		kfdrt_svm_add(request, KFD_SVM_PREFERRED, where);
		return error;
	case KFDRT_ADVISE_ACCESSED_BY:
	case KFDRT_ADVISE_NOT_ACCESSED_BY:
		error = kfdrt_managed_location(location, &where);
		/*
		 * When the advice is withdrawn, the GPU keeps access by
		 * migration. The CPU always has access, so advice for it does
		 * nothing.
		 */
		if (location != KFDRT_HOST)
			kfdrt_svm_add(request,
				      advice == KFDRT_ADVISE_ACCESSED_BY
					      ? KFD_SVM_ACCESS_IN_PLACE
					      : KFD_SVM_ACCESS,
				      where);
		return error;
	}
	return kfdrt_fail(-EINVAL, "there is no advice %d", (int)advice);
}

int kfdrt_managed_advise(const void *pointer, size_t size,
			 enum kfdrt_advice advice, int location)
{
	uint64_t start = (uintptr_t)pointer;
	struct kfdrt_svm_request request = { 0 };
	const struct kfdrt_region *region = kfdrt_region_find(start);
	int error = kfdrt_managed_check(pointer, size, region);

	if (!error)
		error = translate(advice, location, &request);
	if (error || !request.head.nattr)
		return error;
	if (is_svm(region))
		return kfdrt_managed_set(&request, start, start + size);
	if (region->kind == KFDRT_MEMORY_DEVICE)
		return kfdrt_fail(-EINVAL,
				  "%p is device memory, which takes no advice",
				  pointer);
	kfdrt_allocations_lock();
	error = kfdrt_advice_set(kfdrt_allocation_of(region), start,
				 start + size, advice, location);
	kfdrt_allocations_unlock();
	return error;
}

static int ask_kfd(uint64_t start, uint64_t end, struct kfdrt_range_info *info)
{
	struct kfdrt_svm_request request = { 0 };
	const struct kfd_svm_attribute *answer = request.attributes;
	uint64_t gpus = kfdrt_open_gpus();
	int error;

	kfdrt_svm_add(&request, KFD_SVM_PREFERRED, 0);
	kfdrt_svm_add(&request, KFD_SVM_PREFETCH, 0);
	/* In a query, these return the flags that are set in the whole range,
	 * and those that are clear in it. */
	kfdrt_svm_add(&request, KFD_SVM_SET_FLAGS, 0);
	kfdrt_svm_add(&request, KFD_SVM_CLEAR_FLAGS, 0);
	kfdrt_svm_add_gpus(&request, KFD_SVM_ACCESS, gpus);
	error = kfdrt_svm_get(&request, start, end);
	if (error)
		return error;
	info->preferred = public_location(answer++->value);
	info->last_prefetch = public_location(answer++->value);
	info->read_mostly = !!(answer++->value & KFD_SVM_READ_MOSTLY);
	info->coarse_grain = !!(answer++->value & KFD_SVM_COHERENT);
	for_each_gpu(index, gpus)
		if (answer++->type == KFD_SVM_ACCESS_IN_PLACE)
			info->accessed_by |= bit_u64(index);
	return 0;
}

/* KFD refuses a query that includes a userptr's pages, so ask about the first
 * part that has none. */
static int ask_kfd_past_pieces(uint64_t start, uint64_t end,
			       struct kfdrt_range_info *info)
{
	start = align_down(start, KFDRT_PAGE);
	end = align_up(end, KFDRT_PAGE);
	return kfdrt_pieces_first_gap(&start, &end) ? ask_kfd(start, end, info)
						    : 0;
}

int kfdrt_range_info(const void *pointer, size_t size,
		     struct kfdrt_range_info *info, size_t info_size)
{
	uint64_t start = (uintptr_t)pointer;
	struct kfdrt_range_info ours = { .preferred = KFDRT_NOWHERE,
					 .last_prefetch = KFDRT_NOWHERE };
	const struct kfdrt_region *region = kfdrt_region_find(start);
	int error = kfdrt_managed_check(pointer, size, region);

	if (!info || !info_size)
		return kfdrt_fail(-EINVAL, "info is NULL, or info_size is 0");
	if (error)
		return error;
	if (is_svm(region)) {
		error = ask_kfd_past_pieces(start, start + size, &ours);
	} else {
		kfdrt_allocations_lock();
		ours = kfdrt_advice_read(kfdrt_allocation_of(region), start,
					 start + size);
		kfdrt_allocations_unlock();
	}
	if (!error)
		kfdrt_copy_out(info, info_size, &ours, sizeof(ours));
	return error;
}
