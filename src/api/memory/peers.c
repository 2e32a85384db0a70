#include "api/memory/peers.h"

#include "api/memory/record.h"
#include "api/stream/task.h"
#include "base/error.h"
#include "kfd/svm.h"

static uint64_t users[KFDRT_MAX_DEVICES];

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

int kfdrt_region_map(const struct kfdrt_region *region, struct kfdrt_gpu *gpu)
{
	struct kfdrt_record *record = kfdrt_record_of(region);
	uint64_t bit = bit_u64(gpu->index);
	int error;

	if (region->mapped & bit)
		return 0;
	if (region->kind != KFDRT_MEMORY_DEVICE)
		return kfdrt_fail(-ENOTSUP,
				  "%s%s memory is not mapped on GPU %d",
				  record->lazy ? "lazily " : "",
				  kfdrt_kind_name(region->kind), gpu->index);
	error = check_reach(gpu, kfdrt_gpu_at(region->owner));
	if (!error)
		error = kfdrt_bo_map(record->object, bit);
	if (!error)
		record->region.mapped |= bit;
	return error;
}

static int share_device_memory(struct kfdrt_record *record, void *context)
{
	const struct pair *pair = context;

	if (record->region.owner != pair->owner->index)
		return 0;
	return kfdrt_region_map(&record->region, pair->user);
}

int kfdrt_enable_peer(kfdrt_device *device, kfdrt_device *peer)
{
	struct pair pair;
	int error = kfdrt_device_gpu(device, &pair.user);

	if (!error)
		error = kfdrt_device_gpu(peer, &pair.owner);
	if (!error)
		error = check_reach(pair.user, pair.owner);
	if (error)
		return error;
	kfdrt_gpus_lock_alone();
	error = kfdrt_each_record(share_device_memory, &pair);
	if (!error)
		users[pair.owner->index] |= bit_u64(pair.user->index);
	kfdrt_gpus_unlock();
	return error;
}

/* Objects and pieces are on the new GPU by now. Managed memory is not. */
static int share_host_memory(struct kfdrt_record *record, void *context)
{
	const struct kfdrt_gpu *gpu = context;
	struct kfdrt_region *region = &record->region;
	uint64_t bit = bit_u64(gpu->index);

	if (region->kind == KFDRT_MEMORY_DEVICE ||
	    region->traits & REGION_LAZY || region->mapped & bit)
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
		error = kfdrt_each_record(share_host_memory, gpu);
	kfdrt_gpus_unlock();
	return error;
}
