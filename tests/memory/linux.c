#include "memory/linux.h"

#include "kfd/machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGEMAP_PRESENT ((uint64_t)1 << 63)

int scratch_file(size_t size, uint64_t seed)
{
	char name[] = "scratch-XXXXXX";
	char *bytes = malloc(size);
	int fd = mkstemp(name);

	ck_assert_msg(fd >= 0, "cannot make a file in the current folder: %s",
		      strerror(errno));
	unlink(name);
	harness_fill(bytes, size, seed);
	ck_assert_int_eq(write(fd, bytes, size), size);
	free(bytes);
	return fd;
}

uint64_t mapping_bytes(const void *start, const char *key)
{
	FILE *smaps = fopen("/proc/self/smaps", "r");
	bool reached = false, found = false;
	char line[512], *rest;

	ck_assert_ptr_nonnull(smaps);
	while (!found && fgets(line, sizeof(line), smaps)) {
		uint64_t address = strtoull(line, &rest, 16);

		if (*rest == '-')
			reached = address == (uintptr_t)start;
		found = reached && !strncmp(line, key, strlen(key));
	}
	fclose(smaps);
	ck_assert_msg(found, "no %s for %p", key, start);
	return strtoull(line + strlen(key), NULL, 10) * KIB;
}

uint64_t absent_bytes(const void *start, size_t size)
{
	size_t count = size / KFDRT_PAGE, bytes = count * sizeof(uint64_t);
	off_t first = (off_t)((uintptr_t)start / KFDRT_PAGE * sizeof(uint64_t));
	int fd = open("/proc/self/pagemap", O_RDONLY);
	uint64_t *entries = malloc(bytes), absent = 0;

	ck_assert_int_eq(pread(fd, entries, bytes, first), bytes);
	close(fd);
	for (size_t i = 0; i < count; i++)
		absent += entries[i] & PAGEMAP_PRESENT ? 0 : KFDRT_PAGE;
	free(entries);
	return absent;
}
