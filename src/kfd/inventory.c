#include "kfd/inventory.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"
#include "kfd/visible.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_NODES 1024
#define MAX_CANDIDATES 128
#define MAX_LINKS 512

static KFDRT_PER_PROCESS pthread_mutex_t lock;

/* The GPUs of any model whose render nodes open. The *_VISIBLE_DEVICES
 * variables choose among these. */
static struct kfdrt_node candidates[MAX_CANDIDATES];

static struct kfdrt_description descriptions[KFD_MAX_GPUS];

static KFDRT_PER_PROCESS struct {
	uint32_t next_node;
	size_t candidate_count;
	bool scanned; /* Every node has been read. */
	bool complete; /* Every visible GPU has been found. */
	size_t count;
	struct kfdrt_node *visible[KFD_MAX_GPUS];
	/* Bit i is set once that is read for GPU i. */
	uint64_t detailed, described;

	struct kfdrt_svm_gpu svm_gpus[KFD_MAX_GPUS];
	size_t svm_count;

	/* Why the first unusable GPU was skipped. */
	int refusal;
	char cause[KFDRT_ERROR_MAX];
} state;

static void pass_over(int error)
{
	if (state.refusal)
		return;
	state.refusal = error;
	snprintf(state.cause, sizeof(state.cause), "%s", kfdrt_error_text());
}

/* A lack of memory or descriptors is no fault of the node's. Skipping the node
 * for it would renumber the GPUs. */
static bool is_shortage(int error)
{
	return error == -ENOMEM || error == -EMFILE || error == -ENFILE;
}

static int try_render_node(const struct kfdrt_node *node)
{
	KFDRT_NO_CANCEL;
	int fd, error = kfdrt_open_render_node(node, &fd);

	if (!error)
		close(fd);
	return error;
}

static int scan_node(void)
{
	struct kfdrt_node *node = &candidates[state.candidate_count];
	int error = kfdrt_read_node(state.next_node, node);

	if (error == -ENOENT) {
		if (!state.next_node)
			pass_over(kfdrt_advise_fail(
				-ENODEV,
				"the driver is loaded, so mount /sys and leave that folder unmasked"));
		state.scanned = true;
		return 0;
	}
	if (!error && node->simd_count) {
		error = try_render_node(node);
		state.candidate_count += !error;
	}
	if (is_shortage(error))
		return error;
	if (error)
		pass_over(error);
	state.scanned = ++state.next_node == MAX_NODES ||
			state.candidate_count == MAX_CANDIDATES;
	return 0;
}

static void admit(struct kfdrt_node *node)
{
	int error = kfdrt_node_check(node);

	if (error)
		pass_over(error);
	else if (state.count < KFD_MAX_GPUS)
		state.visible[state.count++] = node;
}

static int fail_hidden(const char *name, const char *list, uint64_t unique_id)
{
	if (!list[0])
		return kfdrt_fail(-ENODEV, "%s is empty, which hides every GPU",
				  name);
	kfdrt_set_error(
		"%s is \"%.200s\", which selects none of the GPUs; use indices from 0",
		name, list);
	/* A virtual function may have no unique id, and then has no UUID. */
	if (unique_id)
		kfdrt_set_error("%s, or UUIDs such as GPU-%016llx",
				kfdrt_error_text(),
				(unsigned long long)unique_id);
	return -ENODEV;
}

/* Keep those of @nodes that the variable @name lists, in its order. */
static size_t filter(const char *name, enum kfdrt_list_rules rules,
		     struct kfdrt_node **nodes, size_t count)
{
	const char *list = name ? getenv(name) : NULL;
	struct kfdrt_node *before[MAX_CANDIDATES];
	uint64_t unique_ids[MAX_CANDIDATES] = { 0 };
	size_t chosen[MAX_CANDIDATES];
	size_t kept;

	if (!list || !count)
		return count;
	for (size_t i = 0; i < count; i++) {
		before[i] = nodes[i];
		unique_ids[i] = nodes[i]->unique_id;
	}
	kept = kfdrt_visible_choose(list, rules, unique_ids, count, chosen);
	for (size_t i = 0; i < kept; i++)
		nodes[i] = before[chosen[i]];
	if (!kept) {
		state.refusal = 0;
		pass_over(fail_hidden(name, list, unique_ids[0]));
	}
	return kept;
}

/* HIP takes CUDA's variable where its own is not set. Return: NULL for none. */
static const char *hip_variable(void)
{
	static const char *const names[] = { "HIP_VISIBLE_DEVICES",
					     "CUDA_VISIBLE_DEVICES" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (kfdrt_visible_hip_applies(getenv(names[i])))
			return names[i];
	return NULL;
}

static int discover_listed(const char *first_list)
{
	struct kfdrt_node *nodes[MAX_CANDIDATES];
	size_t reach = max_u64(kfdrt_visible_reach(first_list), 1);
	size_t count;

	while (!state.scanned && state.candidate_count < reach) {
		int error = scan_node();

		if (error)
			return error;
	}
	for (count = 0; count < state.candidate_count; count++)
		nodes[count] = &candidates[count];
	count = filter("ROCR_VISIBLE_DEVICES", LIST_ROCR, nodes, count);
	count = filter(hip_variable(), LIST_HIP, nodes, count);
	for (size_t i = 0; i < count; i++)
		admit(nodes[i]);
	state.complete = true;
	return 0;
}

static int discover_in_order(size_t wanted)
{
	while (!state.scanned && state.count < wanted) {
		size_t known = state.candidate_count;
		int error = scan_node();

		if (error)
			return error;
		if (state.candidate_count > known)
			admit(&candidates[known]);
	}
	state.complete = state.scanned;
	return 0;
}

/* Find @wanted visible GPUs, or as many as there are, but at least one. */
static int discover(size_t wanted)
{
	const char *list = getenv("ROCR_VISIBLE_DEVICES");
	struct kfdrt_saved_cause saved;
	int error;

	if (state.complete || state.count >= wanted)
		return 0;
	kfdrt_save_cause(&saved);
	if (!list && hip_variable())
		list = getenv(hip_variable());
	error = list && !state.count ? discover_listed(list)
				     : discover_in_order(wanted);
	if (state.count)
		return kfdrt_restore_cause(&saved, error);
	if (!error && state.refusal)
		error = kfdrt_fail(state.refusal, "no usable GPU: %s",
				   state.cause);
	else if (!error)
		error = kfdrt_fail(
			-ENODEV,
			"KFD lists no GPU; see what amdgpu says in the kernel's log");
	/* No index was given out, so the next call may look again. */
	memset(&state, 0, sizeof(state));
	return error;
}

int kfdrt_inventory_count(int *count)
{
	int error = kfdrt_kfd_connect();

	*count = 0;
	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_INVENTORY);
	error = discover(KFD_MAX_GPUS);
	if (!error)
		*count = (int)state.count;
	kfdrt_unlock(&lock);
	return error;
}

static int node_locked(int index, const struct kfdrt_node **node)
{
	int error = discover(index < 0 ? KFD_MAX_GPUS : (size_t)index + 1);

	if (error)
		return error;
	if (index < 0 || (size_t)index >= state.count)
		return kfdrt_fail(-ENODEV,
				  "there is no GPU %d among the %zu usable%s%s",
				  index, state.count, state.refusal ? "; " : "",
				  state.cause);
	if (!(state.detailed & bit_u64(index))) {
		error = kfdrt_read_node_details(state.visible[index]);
		if (error)
			return error;
		state.detailed |= bit_u64(index);
	}
	*node = state.visible[index];
	return 0;
}

int kfdrt_inventory_node(int index, const struct kfdrt_node **node)
{
	int error = kfdrt_kfd_connect();

	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_INVENTORY);
	error = node_locked(index, node);
	kfdrt_unlock(&lock);
	return error;
}

static int describe(const struct kfdrt_node *node,
		    struct kfdrt_description *description)
{
	struct kfdrt_saved_cause saved;
	int error;

	kfdrt_save_cause(&saved);
	error = kfdrt_read_l2_bytes(node, &description->l2_bytes);
	if (!error)
		error = kfdrt_drm_describe(node, &description->drm);
	return kfdrt_restore_cause(&saved, error);
}

int kfdrt_inventory_describe(int index, struct kfdrt_description *description)
{
	int error = 0;

	kfdrt_lock(&lock, LOCK_INVENTORY);
	if (!(state.described & bit_u64(index)))
		error = describe(state.visible[index], &descriptions[index]);
	if (!error) {
		state.described |= bit_u64(index);
		*description = descriptions[index];
	}
	kfdrt_unlock(&lock);
	return error;
}

struct kfdrt_io_link kfdrt_inventory_link(const struct kfdrt_node *node,
					  const struct kfdrt_node *peer)
{
	uint64_t links = (uint64_t)node->io_links_count + node->p2p_links_count;

	for (uint32_t i = 0; i < min_u64(links, MAX_LINKS); i++) {
		struct kfdrt_io_link link;

		if (!kfdrt_read_link(node, i, &link) &&
		    link.node_to == peer->number)
			return link;
	}
	return (struct kfdrt_io_link){ 0 };
}

uint32_t kfdrt_inventory_dedicated_engines(const struct kfdrt_node *node)
{
	uint32_t engines = 0;

	for (uint32_t i = 0; i < min_u64(node->io_links_count, MAX_LINKS);
	     i++) {
		struct kfdrt_io_link link;

		if (!kfdrt_read_link(node, i, &link))
			engines |= kfdrt_link_dedicated_engine(&link);
	}
	return engines;
}

uint64_t kfdrt_inventory_peers(const struct kfdrt_node *node)
{
	uint64_t peers = 0;
	int count;

	kfdrt_inventory_count(&count);
	for (int i = 0; i < count; i++) {
		const struct kfdrt_node *peer = state.visible[i];

		/* A hive is fully connected, which saves reading its links. */
		if (peer != node && (kfdrt_nodes_same_hive(node, peer) ||
				     kfdrt_inventory_link(node, peer).type))
			peers |= bit_u64(i);
	}
	return peers;
}

bool kfdrt_inventory_find(uint32_t gpu_id, struct kfdrt_node *node)
{
	for (uint32_t number = 0; number < MAX_NODES; number++) {
		int error = kfdrt_read_node(number, node);

		if (error == -ENOENT)
			break;
		if (!error && node->simd_count &&
		    !kfdrt_read_node_details(node) && node->gpu_id == gpu_id)
			return true;
	}
	return false;
}

static int list_svm_gpus_locked(void)
{
	size_t count = 0;

	for (uint32_t number = 0; number < MAX_NODES && count < KFD_MAX_GPUS;
	     number++) {
		struct kfdrt_node node;
		int error = kfdrt_read_node(number, &node);

		if (error == -ENOENT)
			break;
		if (!error && node.simd_count &&
		    node.capability & KFD_CAPABILITY_SVM) {
			struct kfdrt_svm_gpu *gpu = &state.svm_gpus[count++];

			gpu->render_minor = node.drm_render_minor;
			gpu->open_error = try_render_node(&node);
			error = is_shortage(gpu->open_error)
					? gpu->open_error
					: kfdrt_read_gpu_id(number,
							    &gpu->gpu_id);
		}
		/* KFD leaves out a GPU that the cgroup denies. */
		if (error && error != -EPERM)
			return error;
	}
	state.svm_count = count;
	return 0;
}

int kfdrt_inventory_svm_gpus(const struct kfdrt_svm_gpu **gpus, size_t *count)
{
	int error = 0;

	kfdrt_lock(&lock, LOCK_INVENTORY);
	if (!state.svm_count) {
		struct kfdrt_saved_cause saved;

		kfdrt_save_cause(&saved);
		error = kfdrt_restore_cause(&saved, list_svm_gpus_locked());
	}
	*gpus = state.svm_gpus;
	*count = state.svm_count;
	kfdrt_unlock(&lock);
	return error;
}
