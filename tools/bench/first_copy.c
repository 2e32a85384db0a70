/*
 * first-copy LIBRARY DEVICE: load a libamdhip64, finish one copy, and print the
 * thread's CPU nanoseconds, the threads started and the bytes of code loaded.
 *
 * It is a program of its own that links only libc, so that the library pays for
 * all that it links. The kfdrt command has some of that loaded already.
 */
#include "bench/threads.h"

#include <dlfcn.h>
#include <kfdrt/hip.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COPY_BYTES 4096

#define CALL(name, ...) \
	check(#name, ((__typeof__(name) *)find(#name))(__VA_ARGS__))

static void *library;

static _Noreturn void fail(const char *what, const char *why)
{
	fprintf(stderr, "%s: %s\n", what, why);
	_Exit(EXIT_FAILURE);
}

static void *find(const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		fail(name, "the library lacks it");
	return function;
}

static void check(const char *name, hipError_t error)
{
	if (error)
		fail(name, ((__typeof__(hipGetErrorString) *)find(
				   "hipGetErrorString"))(error));
}

/* Count a file up to the end of its last loadable segment. strip(1) leaves only
 * about 2 KiB more, for the table of sections. */
static int add_object(struct dl_phdr_info *object, size_t size, void *total)
{
	size_t end = 0;

	(void)size;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD)
			end = segment->p_offset + segment->p_filesz;
	}
	*(size_t *)total += end;
	return 0;
}

static size_t loaded_bytes(void)
{
	size_t total = 0;

	dl_iterate_phdr(add_object, &total);
	return total;
}

static long long thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char **argv)
{
	size_t bytes_before = loaded_bytes();
	long long spent = -thread_ns();
	pid_t threads[MAX_THREADS];
	hipStream_t stream;
	void *device, *host;

	if (argc != 3)
		fail("usage", "first-copy LIBRARY DEVICE");
	library = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
	if (!library)
		fail("dlopen", dlerror());
	CALL(hipSetDevice, (int)strtol(argv[2], NULL, 10));
	CALL(hipStreamCreate, &stream);
	CALL(hipMalloc, &device, COPY_BYTES);
	CALL(hipHostMalloc, &host, 2 * COPY_BYTES, hipHostMallocDefault);
	memset(host, 0x5a, COPY_BYTES);
	CALL(hipMemcpyAsync, device, host, COPY_BYTES, hipMemcpyDefault,
	     stream);
	CALL(hipStreamSynchronize, stream);
	spent += thread_ns();

	char *back = memset((char *)host + COPY_BYTES, 0, COPY_BYTES);

	CALL(hipMemcpyAsync, back, device, COPY_BYTES, hipMemcpyDefault,
	     stream);
	CALL(hipStreamSynchronize, stream);
	if (memcmp(back, host, COPY_BYTES) != 0)
		fail("hipMemcpyAsync", "the bytes that came back differ");
	printf("%lld %d %zu\n", spent, list_threads(threads) - 1,
	       loaded_bytes() - bytes_before);
	fflush(stdout);
	_Exit(EXIT_SUCCESS);
}
