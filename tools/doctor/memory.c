/* The limits that an allocation or a registration can run into. */
#include "doctor/doctor.h"

#include "common/text.h"

#include <inttypes.h>
#include <string.h>

#define PAGE_BYTES 4096
#define DEFAULT_MAP_COUNT 65530
#define STRICT_OVERCOMMIT 2

/* An AQL queue's context-save area takes up to 177 MiB. */
#define CRAMPED_BYTES ((int64_t)512 << 20)

/* cgroup v1 spells "no limit" as a number near 2^63. */
#define NO_LIMIT ((int64_t)1 << 62)

/* The tightest limit of this process's cgroup and of those above it. */
static int64_t cgroup_limit(const struct doctor *doctor, const char *marker,
			    const char *mount, const char *file)
{
	int64_t tightest = NO_LIMIT;
	char text[4096];
	char *group, *slash;

	read_text(doctor->root, "/proc/self/cgroup", text, sizeof(text));
	group = strstr(text, marker);
	if (!group)
		return NO_LIMIT;
	group += strlen(marker);
	group[strcspn(group, "\n")] = '\0';
	do {
		int64_t limit = read_number(
			doctor->root,
			path_of("%s%s/%s", mount, group, file).text, NO_LIMIT);

		tightest = limit < tightest ? limit : tightest;
		slash = strrchr(group, '/');
		if (slash)
			*slash = '\0';
	} while (slash);
	return tightest;
}

static void check_cgroup(struct doctor *doctor)
{
	int64_t limit =
		cgroup_limit(doctor, "0::", "/sys/fs/cgroup", "memory.max");

	if (limit == NO_LIMIT)
		limit = cgroup_limit(doctor,
				     ":memory:", "/sys/fs/cgroup/memory",
				     "memory.limit_in_bytes");
	if (limit == NO_LIMIT)
		finding(doctor, "memory-cgroup", LEVEL_OK, NULL,
			"no cgroup limits this process's memory");
	else if (limit < CRAMPED_BYTES)
		finding(doctor, "memory-cgroup", LEVEL_WARNING,
			"Allow 512 MiB at least (docker run --memory): a compute queue needs up to 177 MiB.",
			"a cgroup limits memory to %s", text_bytes(limit).text);
	else
		finding(doctor, "memory-cgroup", LEVEL_NOTE,
			"Device memory, and pinned allocations below 2 MiB, escape that limit. To keep a job within its share, set KFDRT_MEMORY_LIMIT.",
			"a cgroup limits memory to %s", text_bytes(limit).text);
}

/* In a container, /proc/meminfo may give the cgroup's share instead. */
static uint64_t machine_memory(const struct doctor *doctor)
{
	static const char format[] = "/sys/devices/system/node/node%u/meminfo";
	uint64_t nodes = 0, total;
	char text[4096];

	for (unsigned int node = 0;
	     !read_text(doctor->root, path_of(format, node).text, text,
			sizeof(text));
	     node++)
		nodes +=
			property(text, path_of("Node %u MemTotal:", node).text);
	read_text(doctor->root, "/proc/meminfo", text, sizeof(text));
	total = property(text, "MemTotal:");
	return (nodes > total ? nodes : total) * 1024;
}

static void check_ttm(struct doctor *doctor)
{
	const char *module = ttm_module(doctor->root);
	struct path path = ttm_limit_path(doctor->root);
	uint64_t pages = read_number(doctor->root, path.text, 0);
	uint64_t total = machine_memory(doctor);
	char advice[256];
	bool tight;

	if (!pages || !total)
		return;
	if (pages > total / PAGE_BYTES)
		pages = total / PAGE_BYTES;
	tight = doctor->mi300a && pages < total / PAGE_BYTES / 10 * 9;
	snprintf(advice, sizeof(advice),
		 "To allow all of it, boot with %s.pages_limit=%" PRIu64
		 " %s.page_pool_size=%" PRIu64 ".",
		 module, total / PAGE_BYTES, module, total / PAGE_BYTES);
	finding(doctor, "ttm-limit", tight ? LEVEL_NOTE : LEVEL_OK,
		tight ? advice : NULL,
		"%s.pages_limit lets %ssmall pinned buffers take %s of the %s here",
		module, doctor->mi300a ? "device memory and " : "",
		text_bytes(pages * PAGE_BYTES).text, text_bytes(total).text);
}

static void check_address_space(struct doctor *doctor)
{
	int64_t maps = read_number(doctor->root, "/proc/sys/vm/max_map_count",
				   DEFAULT_MAP_COUNT);
	char limits[4096];
	uint64_t bytes;

	read_text(doctor->root, "/proc/self/limits", limits, sizeof(limits));
	bytes = property(limits, "Max address space");
	if (bytes)
		finding(doctor, "address-space", LEVEL_WARNING,
			"Device memory takes address space too. Run `ulimit -v unlimited`.",
			"this process's address space is limited to %s",
			text_bytes(bytes).text);
	if (maps < DEFAULT_MAP_COUNT)
		finding(doctor, "map-count", LEVEL_WARNING,
			"Each large allocation is a mapping. Run `sudo sysctl vm.max_map_count=65530`.",
			"a process may have only %" PRId64 " mappings", maps);
	if (read_number(doctor->root, "/proc/sys/vm/overcommit_memory", 0) ==
	    STRICT_OVERCOMMIT)
		finding(doctor, "overcommit", LEVEL_NOTE,
			"If large managed or pageable buffers are refused, run `sudo sysctl vm.overcommit_memory=0`.",
			"memory is never overcommitted");
}

void check_memory(struct doctor *doctor)
{
	check_cgroup(doctor);
	check_ttm(doctor);
	check_address_space(doctor);
}
