#include "peer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *library;
static const char *current = "start";

_Noreturn void peer_fail(const char *what, int line)
{
	fprintf(stderr, "%s: line %d: failed: %s\n", current, line, what);
	/* A runtime's exit handlers may wait for the work that just failed. */
	_exit(1);
}

void peer_bind(void *pointer, const char *name)
{
	void *address = dlsym(library, name);

	if (!address)
		peer_fail(name, __LINE__);
	memcpy(pointer, &address, sizeof(address));
}

static uint8_t pattern(size_t offset, uint32_t seed)
{
	uint64_t x = (offset + ((uint64_t)seed << 32)) * 0x9e3779b97f4a7c15;

	return (x ^ x >> 29) * 0xbf58476d1ce4e5b9 >> 56;
}

void peer_fill(void *buffer, size_t size, uint32_t seed)
{
	uint8_t *bytes = buffer;

	for (size_t i = 0; i < size; i++)
		bytes[i] = pattern(i, seed);
}

void peer_expect(const void *buffer, size_t size, uint32_t seed)
{
	const uint8_t *bytes = buffer;

	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == pattern(i, seed))
			continue;
		fprintf(stderr, "%s: byte %zu of %zu is %#x, not %#x\n",
			current, i, size, bytes[i], pattern(i, seed));
		_exit(1);
	}
}

static size_t row_offset(const struct peer_box *box, size_t y, size_t z)
{
	return ((box->z + z) * box->rows + box->y + y) * box->pitch + box->x;
}

void peer_copy_box(void *dst, const struct peer_box *to, const void *src,
		   const struct peer_box *from, const size_t extent[3])
{
	for (size_t z = 0; z < extent[2]; z++)
		for (size_t y = 0; y < extent[1]; y++)
			memcpy((char *)dst + row_offset(to, y, z),
			       (const char *)src + row_offset(from, y, z),
			       extent[0]);
}

static int usage(const char *program, const struct peer_step *steps,
		 size_t count)
{
	fprintf(stderr, "usage: %s LIBRARY STEP...\nsteps:", program);
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, " %s", steps[i].name);
	fputc('\n', stderr);
	return 2;
}

int peer_main(int argc, char **argv, void (*start)(void),
	      const struct peer_step *steps, size_t count)
{
	if (argc < 2)
		return usage(argv[0], steps, count);
	library = dlopen(argv[1], RTLD_NOW);
	if (!library) {
		fprintf(stderr, "%s\n", dlerror());
		return 1;
	}
	setvbuf(stdout, NULL, _IOLBF, 0);
	start();
	for (int arg = 2; arg < argc; arg++) {
		size_t i = 0;

		while (i < count && strcmp(steps[i].name, argv[arg]) != 0)
			i++;
		if (i == count)
			return usage(argv[0], steps, count);
		current = steps[i].name;
		steps[i].run();
		printf("%s: ok\n", current);
	}
	return 0;
}
