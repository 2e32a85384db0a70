/* Allocating pinned and managed memory, on the NUMA node that suits the GPU. */
#include "api/memory/alloc.h"
#include "base/log.h"
#include "kfd/cause.h"
#include "kfd/numa.h"
#include "kfd/pages.h"
#include "kfd/svm.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <sys/mman.h>

#define THP_PATH "/sys/kernel/mm/transparent_hugepage/enabled"
#define PINNED_PURPOSE "pinned memory"
#define PLACE_FLAGS (KFDRT_ALLOC_STRICT | KFDRT_ALLOC_HUGE)
/* After Linux moves one page, KFD looks up all of its userptr's pages again,
 * with the queues stopped. This bounds that time. */
#define SHARED_PIECE_BYTES GIB

/* @tried_hugetlb says whether reserved huge pages would have served. */
static int ask_for_huge_pages(void *start, uint64_t bytes, bool tried_hugetlb)
{
	char mode[64];

	kfdrt_read_text(THP_PATH, mode, sizeof(mode));
	if (!strstr(mode, "[never]") && !madvise(start, bytes, MADV_HUGEPAGE))
		return 0;
	return kfdrt_fail(-ENOTSUP,
			  "there are no huge pages for %" PRIu64
			  " bytes; %sset " THP_PATH " to madvise or always",
			  bytes,
			  tried_hugetlb ? "raise vm.nr_hugepages, or " : "");
}

static uint64_t page_bytes(const struct kfdrt_alloc_request *request)
{
	return align_up(request->size, request->flags & KFDRT_ALLOC_HUGE
					       ? KFD_HUGE_PAGE
					       : KFDRT_PAGE);
}

static bool use_hugetlb(uint64_t bytes, const char *purpose,
			struct kfdrt_space **pages)
{
	struct kfdrt_saved_cause saved;
	int error;

	kfdrt_save_cause(&saved);
	error = kfdrt_space_reserve(bytes, 0, SPACE_HUGETLB, purpose, pages);
	kfdrt_restore_cause(&saved, 0);
	return !error;
}

static int reserve_pages(struct kfdrt_alloc_request *request,
			 const char *purpose)
{
	return kfdrt_space_reserve(page_bytes(request), 0,
				   kfdrt_option(OPTION_GUARD) ? SPACE_GUARD : 0,
				   purpose, &request->allocation->pages);
}

static int fail_to_commit(const struct kfdrt_alloc_request *request)
{
	return kfdrt_fail(-ENOMEM, "cannot commit %" PRIu64 " bytes of %s: %s",
			  page_bytes(request),
			  request->allocation->pages->purpose,
			  kfdrt_errno_text(-errno).text);
}

/* Say which NUMA nodes the allocation's pages are to come from. That also keeps
 * NUMA balancing off them. */
static int place_pages(const struct kfdrt_alloc_request *request,
		       bool *interleaved)
{
	uint64_t start = request->allocation->pages->start;

	*interleaved = false;
	if (request->flags & KFDRT_ALLOC_USER_POLICY &&
	    kfdrt_numa_follow_thread(start, page_bytes(request), interleaved))
		return 0;
	return kfdrt_numa_bind(start, page_bytes(request),
			       request->gpu->node->numa_node,
			       request->flags & KFDRT_ALLOC_STRICT);
}

/* Give the allocation private memory, from hugetlb if @hugetlb allows. */
static int use_pages(struct kfdrt_alloc_request *request, bool hugetlb,
		     const char *purpose)
{
	struct kfdrt_space **pages = &request->allocation->pages;
	bool strict = request->flags & KFDRT_ALLOC_STRICT;
	uint64_t bytes = page_bytes(request);
	/* hugetlb reserves pages with no regard to nodes or guard pages. */
	bool tries_hugetlb = hugetlb && !strict &&
			     !(request->flags & KFDRT_ALLOC_USER_POLICY) &&
			     !kfdrt_option(OPTION_GUARD);
	bool interleaved;
	int error = 0;

	hugetlb = tries_hugetlb && use_hugetlb(bytes, purpose, pages);
	if (strict)
		error = kfdrt_numa_check_room(request->gpu->node->numa_node,
					      bytes);
	if (!error && !hugetlb)
		error = reserve_pages(request, purpose);
	if (error)
		return error;

	uint64_t start = (*pages)->start;

	request->address = start + kfdrt_alloc_offset(request, bytes);
	if (mprotect((void *)start, bytes, PROT_READ | PROT_WRITE))
		return fail_to_commit(request);
	if (request->flags & KFDRT_ALLOC_HUGE && !hugetlb)
		error = ask_for_huge_pages((void *)start, bytes, tries_hugetlb);
	if (!error &&
	    (strict || request->allocation->region.kind == KFDRT_MEMORY_PINNED))
		error = place_pages(request, &interleaved);
	return error;
}

static int pin_pages(struct kfdrt_alloc_request *request, uint64_t piece_bytes)
{
	uint64_t start = request->allocation->pages->start;
	const struct kfdrt_pin_request pin = {
		.start = start,
		.end = start + page_bytes(request),
		.piece_bytes = piece_bytes,
		.flags = (request->flags & KFDRT_ALLOC_UNCACHED ? PIECE_UNCACHED
								: 0) |
			 (request->flags & KFDRT_ALLOC_COHERENT ? PIECE_COHERENT
								: 0),
	};

	return kfdrt_pin_take(&request->allocation->pin, &pin);
}

static int pin_private_pages(struct kfdrt_alloc_request *request)
{
	uint64_t bytes = page_bytes(request);
	int error = kfdrt_charge(&request->allocation->charged, bytes);

	if (!error)
		error = use_pages(request, request->flags & KFDRT_ALLOC_HUGE,
				  PINNED_PURPOSE);
	if (error)
		return error;
	/* A fork would write-protect the pages, and that stops the queues. */
	madvise((void *)request->allocation->pages->start, bytes,
		MADV_DONTFORK);
	return pin_pages(request, PIECE_DEFAULT_BYTES);
}

static int use_shared_pages(struct kfdrt_alloc_request *request)
{
	uint64_t start = request->allocation->pages->start;
	uint64_t bytes = page_bytes(request);
	bool interleaved;
	int error;

	request->address = start + kfdrt_alloc_offset(request, bytes);
	if (mmap((void *)start, bytes, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
		 0) == MAP_FAILED)
		return fail_to_commit(request);
	/* A core dump leaves buffer objects out too. */
	madvise((void *)start, bytes, MADV_DONTDUMP);
	madvise((void *)start, bytes, MADV_HUGEPAGE);
	error = place_pages(request, &interleaved);
	if (error)
		return error;
	/*
	 * KFD checks a userptr against its limit before it takes any page, so
	 * in one piece too large a request fails without emptying the machine.
	 */
	if (!kfdrt_pages_available(bytes))
		return pin_pages(request, bytes);
	/* Under an interleaving policy, the first pages of all huge pages would
	 * fall on the same node. */
	if (!interleaved)
		kfdrt_pages_make_huge(start, bytes);
	return pin_pages(request, SHARED_PIECE_BYTES);
}

/* Allocate pinned memory from shared pages. A fork does not write-protect
 * those, so it does not stop the queues. */
static int pin_shared_pages(struct kfdrt_alloc_request *request)
{
	struct kfdrt_allocation *allocation = request->allocation;
	int error = kfdrt_charge(&allocation->charged, page_bytes(request));

	if (!error)
		error = reserve_pages(request, PINNED_PURPOSE);
	if (!error)
		error = use_shared_pages(request);
	if (error) {
		kfdrt_space_release(allocation->pages);
		allocation->pages = NULL;
	}
	return error;
}

static int pin_object(struct kfdrt_alloc_request *request)
{
	return kfdrt_alloc_use_bo(request, BUFFER_EVERY_GPU | BO_INHERITED,
				  PINNED_PURPOSE);
}

/*
 * Linux never moves the pages of a buffer object, and so never stops the queues
 * for them. But they count against TTM's limit, and O_DIRECT and RDMA refuse
 * them. So small allocations prefer a buffer object and large ones prefer
 * ordinary pages, and each falls back on the other.
 */
static int back_host(struct kfdrt_alloc_request *request)
{
	bool large = request->size >= KFD_HUGE_PAGE;
	struct kfdrt_saved_cause saved;
	int error;

	if (request->flags & KFDRT_ALLOC_STRICT &&
	    request->flags & KFDRT_ALLOC_USER_POLICY)
		return kfdrt_fail(
			-EINVAL,
			"KFDRT_ALLOC_STRICT and KFDRT_ALLOC_USER_POLICY contradict each other");
	if (request->flags & PLACE_FLAGS)
		return pin_private_pages(request);
	if (request->flags & KFDRT_ALLOC_USER_POLICY)
		return pin_shared_pages(request);

	kfdrt_save_cause(&saved);
	error = large ? pin_shared_pages(request) : pin_object(request);
	if (!error || (!large && error != -ENOMEM))
		return error;
	if (kfdrt_logging())
		kfdrt_log("pinned memory falls back to %s: %s",
			  large ? "a buffer object" : "a userptr",
			  kfdrt_error_text());
	return kfdrt_restore_cause(&saved, large ? pin_object(request)
						 : pin_shared_pages(request));
}

static int back_managed(struct kfdrt_alloc_request *request)
{
	struct kfdrt_svm_request svm = { 0 };
	int error = kfdrt_svm_check(kfdrt_open_gpus());

	if (!error)
		error = kfdrt_svm_add_exclusions(&svm, kfdrt_open_gpus());
	if (!error)
		error = use_pages(request, false, "managed memory");
	if (error)
		return error;
	if (kfdrt_kfd_xnack())
		request->allocation->region.traits |= REGION_FAULTS;
	kfdrt_svm_add_gpus(&svm, KFD_SVM_ACCESS, kfdrt_open_gpus());
	if (request->flags & KFDRT_ALLOC_COHERENT)
		kfdrt_svm_add(&svm, KFD_SVM_SET_FLAGS, KFD_SVM_EXT_COHERENT);
	return kfdrt_svm_set(&svm, request->address,
			     request->address + request->size);
}

int kfdrt_alloc_host(kfdrt_device *device, size_t size, uint32_t flags,
		     void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_alloc_request request = { .size = size, .flags = flags };
	int error = kfdrt_alloc_check(&request, device,
				      ALLOC_CACHE_FLAGS | PLACE_FLAGS |
					      KFDRT_ALLOC_USER_POLICY,
				      pointer);

	return error ? error
		     : kfdrt_alloc_run(&request, KFDRT_MEMORY_PINNED, back_host,
				       pointer);
}

int kfdrt_alloc_managed(kfdrt_device *device, size_t size, uint32_t flags,
			void **pointer)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_alloc_request request = { .size = size, .flags = flags };
	int error = kfdrt_alloc_check(
		&request, device, KFDRT_ALLOC_COHERENT | PLACE_FLAGS, pointer);

	return error ? error
		     : kfdrt_alloc_run(&request, KFDRT_MEMORY_MANAGED,
				       back_managed, pointer);
}

int kfdrt_alloc_page(struct kfdrt_gpu *gpu, void **pointer)
{
	struct kfdrt_alloc_request request = { .gpu = gpu,
					       .size = KFDRT_PAGE,
					       .flags = KFDRT_ALLOC_COHERENT |
							KFDRT_ALLOC_SHAREABLE };

	return kfdrt_alloc_run(&request, KFDRT_MEMORY_PINNED, pin_object,
			       pointer);
}
