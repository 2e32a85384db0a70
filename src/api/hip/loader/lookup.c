/* Finding a call by its name. */
#include "hip/common/error.h"
#include "hip/loader/self.h"

#include <stdio.h>

/* From this version on, two calls take the larger hipDeviceProp_t. */
#define VERSION_OF_R0600 600

static void *find(const char *name, const char *suffix)
{
	static const char inside;
	char full[128];

	if (snprintf(full, sizeof(full), "%s%s", name, suffix) >=
	    (int)sizeof(full))
		return NULL;
	return hip_library_symbol(&inside, full);
}

hipError_t hipGetProcAddress(const char *name, void **function, int version,
			     uint64_t flags,
			     hipDriverProcAddressQueryResult *status)
{
	if (!name || !*name)
		return hip_invalid("the name is null or empty");
	if (!function)
		return hip_fail_null(function);
	if (flags > HIP_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
		return hip_invalid("the flags are unknown");

	*function = NULL;
	if (version >= VERSION_OF_R0600)
		*function = find(name, "R0600");
	if (!*function &&
	    flags == HIP_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
		*function = find(name, "_spt");
	if (!*function)
		*function = find(name, "");

	if (status)
		*status = *function ? HIP_GET_PROC_ADDRESS_SUCCESS
				    : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
	return *function ? hipSuccess : hip_invalid("HIP has no %s", name);
}

/* Its flags and results have the same numbers as hipGetProcAddress()'s. */
hipError_t hipGetDriverEntryPoint(const char *name, void **function,
				  unsigned long long flags,
				  hipDriverEntryPointQueryResult *status)
{
	return hipGetProcAddress(name, function, 0, flags,
				 (hipDriverProcAddressQueryResult *)status);
}
