#include "kfd/numa.h"

#include "base/error.h"
#include "base/util.h"
#include "kfd/pages.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <linux/mempolicy.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NUMA_PATH "/sys/devices/system/node"
#define MAX_NODES 1024
#define WEIGHTED_INTERLEAVE 6 /* since Linux 6.9 */

int kfdrt_numa_check_room(int node, uint64_t size)
{
	char path[64];
	uint64_t room;
	int error;

	snprintf(path, sizeof(path), NUMA_PATH "/node%d/meminfo", node);
	/* The page cache does not count: the kernel would sooner spill than
	 * reclaim it. */
	error = kfdrt_read_meminfo(path, "MemFree:", &room);
	/* A kernel without NUMA has no other node to spill to. */
	if (error == -ENOENT)
		return 0;
	if (error)
		return kfdrt_fail(-ENOTSUP,
				  "strict placement has to read %s: %s", path,
				  kfdrt_errno_text(error).text);
	if (size <= room)
		return 0;
	return kfdrt_fail(
		-ENOMEM,
		"NUMA node %d has %" PRIu64 " bytes free, so %" PRIu64
		" would spill to another socket; ask for less, free some, or drop the page cache",
		node, room, size);
}

/* The list of nodes reads "0" or "0-3". */
static bool has_one_node(void)
{
	char text[64];
	ssize_t length =
		kfdrt_read_text(NUMA_PATH "/has_memory", text, sizeof(text));

	return length == -ENOENT || (length > 0 && !strpbrk(text, ",-"));
}

int kfdrt_numa_bind(uint64_t start, uint64_t size, int node, bool strict)
{
	uint64_t mask[MAX_NODES / 64] = { 0 };
	int error = -EINVAL;

	if (node >= 0 && node < MAX_NODES) {
		mask[node / 64] = bit_u64(node % 64);
		if (!syscall(SYS_mbind, start, size,
			     (long)(strict ? MPOL_BIND : MPOL_PREFERRED), mask,
			     (long)MAX_NODES + 1, 0L))
			return 0;
		error = -errno;
	}
	if (!strict || has_one_node())
		return 0;
	if (node < 0)
		return kfdrt_fail(
			-ENOTSUP,
			"strict placement needs the GPU's NUMA node, which KFD does not give");
	return kfdrt_fail(
		-ENOTSUP,
		"strict placement needs mbind to NUMA node %d, which failed: %s%s",
		node, kfdrt_errno_text(error).text,
		error == -EPERM ? "; a container needs CAP_SYS_NICE"
		: error == -EINVAL
			? "; the node has to have memory, and be in the process's cpuset"
			: "");
}

bool kfdrt_numa_follow_thread(uint64_t start, uint64_t size, bool *interleaved)
{
	uint64_t mask[MAX_NODES / 64] = { 0 };
	int mode;

	if (syscall(SYS_get_mempolicy, &mode, mask, (long)MAX_NODES + 1, NULL,
		    0L) ||
	    mode == MPOL_DEFAULT)
		return false;
	*interleaved = (mode & ~MPOL_MODE_FLAGS) == MPOL_INTERLEAVE ||
		       (mode & ~MPOL_MODE_FLAGS) == WEIGHTED_INTERLEAVE;
	/* If this fails, pages that this thread touches still follow the
	 * policy. */
	syscall(SYS_mbind, start, size, (long)mode, mask, (long)MAX_NODES + 1,
		0L);
	return true;
}

int kfdrt_numa_node_of(uint64_t address)
{
	uint64_t page = align_down(address, KFDRT_PAGE);
	int node = -1;

	/* With no targets it only asks, and unlike get_mempolicy it does not
	 * fault the page in. */
	if (syscall(SYS_move_pages, 0L, 1L, &page, NULL, &node, 0L))
		return -1;
	return node < 0 ? -1 : node;
}
