#include "kfd/pages.h"

#include "base/lock.h"
#include "base/util.h"
#include "kfd/space.h"
#include "kfd/sysfs.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* Each MADV_COLLAPSE interrupts other CPUs, so it takes many pages at once. */
#define COLLAPSE_BYTES (64 * MIB)

int kfdrt_read_meminfo(const char *path, const char *key, uint64_t *bytes)
{
	char text[KFDRT_PAGE];
	ssize_t length = kfdrt_read_text(path, text, sizeof(text));
	const char *line = length < 0 ? NULL : strstr(text, key);

	*bytes = line ? strtoull(line + strlen(key), NULL, 10) * KIB : 0;
	return length < 0 ? (int)length : 0;
}

bool kfdrt_pages_available(uint64_t bytes)
{
	uint64_t available;

	return kfdrt_read_meminfo("/proc/meminfo",
				  "MemAvailable:", &available) ||
	       bytes <= available;
}

/*
 * By default shared memory ignores MADV_HUGEPAGE. It obeys MADV_COLLAPSE, since
 * Linux 6.1, which puts each huge page on the node of a page that it replaces.
 */
void kfdrt_pages_make_huge(uint64_t start, uint64_t bytes)
{
	uint64_t end = start + align_down(bytes, KFD_HUGE_PAGE);

	for (; start < end; start += COLLAPSE_BYTES) {
		uint64_t size = min_u64(end - start, COLLAPSE_BYTES);

		for (uint64_t at = 0; at < size; at += KFD_HUGE_PAGE)
			*(volatile char *)(start + at) = 0;
		if (madvise((void *)start, size, MADV_COLLAPSE) &&
		    errno != EAGAIN)
			return;
	}
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Linux names these as files, though they are only memory. */
static bool is_memory(const char *path, bool shared)
{
	return starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage") ||
	       (shared &&
		(starts_with(path, "/dev/shm/") ||
		 starts_with(path, "/dev/hugepages/") ||
		 starts_with(path, "/memfd:") || starts_with(path, "/SYSV")));
}

static bool is_file(const char *path, bool shared)
{
	return *path == '/' && !is_memory(path, shared);
}

/* A line reads "7f00-7f80 rw-p 00000000 08:01 42   /path". */
static struct kfdrt_vma parse_vma(const char *line)
{
	const char *path = line + strcspn(line, "/[");
	struct kfdrt_vma vma;
	char *rest;

	vma.start = strtoull(line, &rest, 16);
	vma.end = strtoull(rest + 1, &rest, 16);
	vma.writable = rest[2] == 'w';
	vma.file = is_file(path, rest[4] == 's');
	return vma;
}

/* Layout: struct procmap_query in <linux/fs.h> of Linux 6.11. */
struct maps_query {
	uint64_t size, flags, address;
	uint64_t start, end, vma_flags, page_size, offset, inode;
	uint32_t major, minor, name_size, build_id_size;
	uint64_t name, build_id;
};

#define MAPS_QUERY _IOWR('f', 17, struct maps_query)
#define MAPS_WRITABLE 0x02
#define MAPS_SHARED 0x08
#define MAPS_OR_NEXT 0x10

/* Ask for the first mapping that ends after @address. Unlike reading the file,
 * this does not get slower with the number of mappings. */
static bool query_vma(FILE *maps, uint64_t address, struct kfdrt_vma *vma)
{
	char path[PATH_MAX] = "";
	struct maps_query query = { .size = sizeof(query),
				    .flags = MAPS_OR_NEXT,
				    .address = address,
				    .name_size = sizeof(path),
				    .name = (uintptr_t)path };

	if (ioctl(fileno(maps), MAPS_QUERY, &query))
		return false;
	*vma = (struct kfdrt_vma){
		query.start, query.end, query.vma_flags & MAPS_WRITABLE,
		is_file(path, query.vma_flags & MAPS_SHARED)
	};
	return true;
}

bool kfdrt_meets_writable_file(uint64_t start, uint64_t end,
			       struct kfdrt_vma *last)
{
	if (start >= last->start && end <= last->end)
		return last->writable && last->file;

	KFDRT_NO_CANCEL;
	FILE *maps = fopen("/proc/self/maps", "re");
	char *line = NULL;
	size_t capacity = 0;
	bool meets = false;

	if (!maps)
		return true;
	while (!meets && start < end) {
		if (line || !query_vma(maps, start, last)) {
			if (getline(&line, &capacity, maps) <= 0)
				break;
			*last = parse_vma(line);
		}
		if (last->end <= start)
			continue;
		meets = last->start < end && last->writable && last->file;
		start = last->end;
	}
	free(line);
	fclose(maps);
	return meets || start < end;
}
