#include "bench/runtime.h"

#include "bench/trial.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

void *pageable_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		trial_fail("cannot map %zu bytes: %s", size, strerror(errno));
	return memory;
}

struct work work_alloc(size_t count)
{
	return (struct work){
		.count = count,
		.dsts = pageable_alloc(count * sizeof(void *)),
		.srcs = pageable_alloc(count * sizeof(void *)),
		.sizes = pageable_alloc(count * sizeof(size_t)),
	};
}

const struct runtime *runtime_open(const char *library, int device, int peer,
				   const char *engine)
{
	return library ? runtime_open_hip(library, device, peer)
		       : runtime_open_native(device, peer, engine);
}
