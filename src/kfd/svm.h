/* KFD's shared virtual memory: attributes on ranges of ordinary pages. */
#ifndef KFDRT_KFD_SVM_H
#define KFDRT_KFD_SVM_H

#include "kfd/abi.h"
#include "kfd/inventory.h"

/* A list of attributes, which starts as all zeros. It has room for one
 * attribute for each GPU, and eight more. */
struct kfdrt_svm_request {
	struct kfd_svm head;
	struct kfd_svm_attribute attributes[KFD_MAX_GPUS + 8];
};

void kfdrt_svm_add(struct kfdrt_svm_request *request, uint32_t type,
		   uint32_t value);

/* Add the attribute @type for each of @gpus. */
void kfdrt_svm_add_gpus(struct kfdrt_svm_request *request, uint32_t type,
			uint64_t gpus);

/*
 * Add attributes that deny access to every GPU except @gpus. With XNACK on, a
 * new range is otherwise open to all GPUs of the process, and a later call may
 * map it on them all.
 */
int kfdrt_svm_add_exclusions(struct kfdrt_svm_request *request, uint64_t gpus);

/*
 * Call this before splitting ranges that page faults may have moved. When a CPU
 * fault brings a range's last page back from VRAM, Linux leaves a work item to
 * release the range's buffer, and a split before that has run uses freed
 * memory. No ioctl waits for the item, so with XNACK and VRAM this sleeps for a
 * millisecond.
 */
void kfdrt_svm_pause(void);

/* These apply to every page that [start, end) touches. */
int kfdrt_svm_set(struct kfdrt_svm_request *request, uint64_t start,
		  uint64_t end);
int kfdrt_svm_get(struct kfdrt_svm_request *request, uint64_t start,
		  uint64_t end);

/* Like kfdrt_svm_set(), for undoing a change. It sets no cause. */
void kfdrt_svm_unset(struct kfdrt_svm_request *request, uint64_t start,
		     uint64_t end);

/* Return: -ENOTSUP unless the kernel offers SVM on all of @gpus. */
int kfdrt_svm_check(uint64_t gpus);

#endif
