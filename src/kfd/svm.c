#include "kfd/svm.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/util.h"
#include "kfd/gpu.h"
#include "kfd/ioctl.h"

#include <inttypes.h>

void kfdrt_svm_add(struct kfdrt_svm_request *request, uint32_t type,
		   uint32_t value)
{
	request->attributes[request->head.nattr++] =
		(struct kfd_svm_attribute){ type, value };
}

void kfdrt_svm_add_gpus(struct kfdrt_svm_request *request, uint32_t type,
			uint64_t gpus)
{
	for_each_gpu(index, gpus)
		kfdrt_svm_add(request, type, kfdrt_gpu_at(index)->gpu_id);
}

int kfdrt_svm_add_exclusions(struct kfdrt_svm_request *request, uint64_t gpus)
{
	const struct kfdrt_svm_gpu *all;
	size_t count;
	int error;

	if (!kfdrt_kfd_xnack() || !kfdrt_has_other_gpus(gpus))
		return 0;
	error = kfdrt_inventory_svm_gpus(&all, &count);
	for (size_t i = 0; !error && i < count; i++) {
		int index = kfdrt_gpu_index_of(all[i].gpu_id);

		if (index < 0 || !(gpus & bit_u64(index)))
			kfdrt_svm_add(request, KFD_SVM_NO_ACCESS,
				      all[i].gpu_id);
	}
	return error;
}

/* Return: the ioctl's number, whose size field takes in the attributes. */
static unsigned long prepare(struct kfdrt_svm_request *request, uint32_t op,
			     uint64_t start, uint64_t end)
{
	struct kfd_svm *head = &request->head;

	head->op = op;
	head->start_addr = align_down(start, KFDRT_PAGE);
	head->size = align_up(end, KFDRT_PAGE) - head->start_addr;
	return KFD_SVM + (head->nattr * sizeof(struct kfd_svm_attribute)
			  << _IOC_SIZESHIFT);
}

static int call(struct kfdrt_svm_request *request, uint32_t op, uint64_t start,
		uint64_t end)
{
	int error = kfdrt_ioctl(prepare(request, op, start, end), request);

	if (!error)
		return 0;
	return kfdrt_ioctl_fail(error, KFD_SVM,
				"to %s attributes of %" PRIu64
				" bytes at %#" PRIx64,
				op == KFD_SVM_SET ? "set" : "get",
				request->head.size, request->head.start_addr);
}

void kfdrt_svm_pause(void)
{
	bool vram = false;

	for_each_gpu(index, kfdrt_open_gpus())
		vram |= !kfdrt_gpu_at(index)->integrated;
	if (vram && kfdrt_kfd_xnack())
		kfdrt_nap(MILLISECOND);
}

int kfdrt_svm_set(struct kfdrt_svm_request *request, uint64_t start,
		  uint64_t end)
{
	return call(request, KFD_SVM_SET, start, end);
}

int kfdrt_svm_get(struct kfdrt_svm_request *request, uint64_t start,
		  uint64_t end)
{
	return call(request, KFD_SVM_GET, start, end);
}

void kfdrt_svm_unset(struct kfdrt_svm_request *request, uint64_t start,
		     uint64_t end)
{
	kfdrt_ioctl_release(prepare(request, KFD_SVM_SET, start, end), request);
}

int kfdrt_svm_check(uint64_t gpus)
{
	for_each_gpu(index, gpus)
		if (!(kfdrt_gpu_at(index)->node->capability &
		      KFD_CAPABILITY_SVM))
			return kfdrt_fail(
				-ENOTSUP,
				"KFD offers no shared virtual memory on GPU %d; the kernel needs CONFIG_HSA_AMD_SVM",
				(int)index);
	return 0;
}
