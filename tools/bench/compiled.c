#include "bench/compiled.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define HOST_ID "host-x86_64-unknown-linux-gnu-"
#define GPU_ID "hipv4-amdgcn-amd-amdhsa--gfx942"
#define CODE_OFFSET 4096

static char *put_number(char *out, uint64_t number)
{
	return mempcpy(out, &number, sizeof(number));
}

static char *put_entry(char *out, size_t size, const char *id)
{
	out = put_number(put_number(out, CODE_OFFSET), size);
	return stpcpy(put_number(out, strlen(id)), id);
}

/* Layout: clang's "Clang Offload Bundler" document. */
const struct hip_fat_wrapper *fat_binary_of(const void *object, size_t size)
{
	static struct hip_fat_wrapper wrapper = { .magic = HIP_FAT_MAGIC,
						  .version = HIP_FAT_VERSION };
	char *bundle = cli_need(calloc(1, CODE_OFFSET + size));
	char *out = put_number(stpcpy(bundle, BUNDLE_MAGIC), 2);

	put_entry(put_entry(out, 0, HOST_ID), size, GPU_ID);
	memcpy(bundle + CODE_OFFSET, object, size);
	wrapper.image = bundle;
	return &wrapper;
}
