#include "api/memory/peers.h"

#include "api/device/device.h"
#include "api/memory/allocation.h"
#include "api/memory/mapping.h"
#include "base/fork.h"
#include "kfd/svm.h"

static uint64_t users[KFDRT_MAX_DEVICES] KFDRT_PER_PROCESS;

struct pair {
	struct kfdrt_gpu *user, *owner;
};

uint64_t kfdrt_peer_users(const struct kfdrt_gpu *owner)
{
	return users[owner->index] | bit_u64(owner->index);
}

void kfdrt_peers_reset(void)
{
	memset(users, 0, sizeof(users));
}

static int check_reach(const struct kfdrt_gpu *user,
		       const struct kfdrt_gpu *owner)
{
	if (kfdrt_gpu_reaches(user, owner))
		return 0;
	return kfdrt_fail(
		-ENOTSUP,
		"GPU %d (node %u) has no link to the memory of GPU %d (node %u)",
		user->index, user->node->number, owner->index,
		owner->node->number);
}

int kfdrt_region_check_reach(const struct kfdrt_region *region,
			     const struct kfdrt_gpu *gpu)
{
	if (region->mapped & bit_u64(gpu->index))
		return 0;
	if (region->traits & REGION_NO_ACCESS)
		return kfdrt_fail(-EINVAL,
				  "no access to the mapping at %p has been set",
				  (void *)region->start);
	if (region->traits & REGION_VIRTUAL && region->owner == KFDRT_HOST)
		return 0;
	if (region->kind == KFDRT_MEMORY_DEVICE)
		return check_reach(gpu, kfdrt_gpu_at(region->owner));
	return kfdrt_fail(-ENOTSUP, "%s%s memory is not mapped on GPU %d",
			  region->traits & REGION_LAZY ? "lazily " : "",
			  kfdrt_kind_name(region->kind), gpu->index);
}

int kfdrt_region_check_write(const struct kfdrt_region *region,
			     const struct kfdrt_gpu *gpu)
{
	if (!(kfdrt_allocation_of(region)->read_only & bit_u64(gpu->index)))
		return 0;
	return kfdrt_fail(-EINVAL, "GPU %d may only read the mapping at %p",
			  gpu->index, (void *)region->start);
}

int kfdrt_region_map(const struct kfdrt_region *region, struct kfdrt_gpu *gpu)
{
	struct kfdrt_allocation *allocation = kfdrt_allocation_of(region);
	uint64_t bit = bit_u64(gpu->index);
	int error = kfdrt_region_check_reach(region, gpu);

	if (error || region->mapped & bit)
		return error;
	if (region->traits & REGION_VIRTUAL)
		return kfdrt_mapping_reach(allocation->mapping, gpu);
	error = kfdrt_bo_map(allocation->block.object, bit);
	if (!error)
		allocation->region.mapped |= bit;
	return error;
}

static int share_device_memory(struct kfdrt_allocation *allocation,
			       void *context)
{
	const struct pair *pair = context;

	if (allocation->region.owner != pair->owner->index ||
	    allocation->region.traits & REGION_VIRTUAL)
		return 0;
	return kfdrt_region_map(&allocation->region, pair->user);
}

int kfdrt_enable_peer(kfdrt_device *device, kfdrt_device *peer)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");

	if (!error)
		error = kfdrt_check_handle(peer, "device");
	if (!error)
		error = check_reach(device->gpu, peer->gpu);
	if (error)
		return error;

	struct pair pair = { device->gpu, peer->gpu };

	kfdrt_gpus_lock_alone();
	error = kfdrt_each_allocation(share_device_memory, &pair);
	if (!error)
		users[pair.owner->index] |= bit_u64(pair.user->index);
	kfdrt_gpus_unlock();
	return error;
}

/* Buffer objects and pieces are mapped on the new GPU by now. Only managed
 * memory still needs an ioctl. */
static int share_host_memory(struct kfdrt_allocation *allocation, void *context)
{
	const struct kfdrt_gpu *gpu = context;
	struct kfdrt_region *region = &allocation->region;
	uint64_t bit = bit_u64(gpu->index);

	if (region->kind == KFDRT_MEMORY_DEVICE ||
	    region->traits & (REGION_LAZY | REGION_VIRTUAL) ||
	    region->mapped & bit)
		return 0;
	if (region->kind == KFDRT_MEMORY_MANAGED) {
		struct kfdrt_svm_request request = { 0 };
		int error;

		kfdrt_svm_add(&request, KFD_SVM_ACCESS, gpu->gpu_id);
		error = kfdrt_svm_set(&request, region->start, region->end);
		if (error)
			return error;
	}
	region->mapped |= bit;
	return 0;
}

int kfdrt_memory_attach(struct kfdrt_gpu *gpu)
{
	kfdrt_gpus_lock_alone();
	int error = kfdrt_pieces_attach(gpu);

	if (!error)
		error = kfdrt_each_allocation(share_host_memory, gpu);
	kfdrt_gpus_unlock();
	return error;
}
