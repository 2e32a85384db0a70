/*
 * Calls that exist only so that any program loads. None reads its arguments,
 * which on this ABI the caller removes, so one prototype serves for all.
 */
#include "hip/common/error.h"
#include "kfdrt.h"

static __attribute__((cold, noinline)) hipError_t refuse(const char *name,
							 const char *feature)
{
	return hip_fail(hipErrorNotSupported, "%s: kfdrt has no %s", name,
			feature);
}

#pragma GCC visibility push(default)

#define UNSUPPORTED(feature, name)                   \
	__attribute__((cold)) hipError_t name(void); \
	hipError_t name(void)                        \
	{                                            \
		return refuse(#name, feature);       \
	}
#include "hip/loader/unsupported.def"

/* The rest cannot return an error. */

void hipRegisterTracerCallback(void);
void hipRegisterTracerCallback(void)
{
	refuse(__func__, PROFILERS);
}

/* There is no precompiled header, as in a ROCm that was built without one. */
void __hipGetPCH(const char **header, unsigned int *size);
void __hipGetPCH(const char **header, unsigned int *size)
{
	*header = NULL;
	*size = 0;
}

/* AMD's debugger prints these. */
const char *amd_dbgapi_get_build_name(void);
const char *amd_dbgapi_get_build_name(void)
{
	return "kfdrt";
}

const char *amd_dbgapi_get_git_hash(void);
const char *amd_dbgapi_get_git_hash(void)
{
	return kfdrt_version();
}

size_t amd_dbgapi_get_build_id(void);
size_t amd_dbgapi_get_build_id(void)
{
	return 0;
}

#pragma GCC visibility pop
