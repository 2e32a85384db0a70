/* HIP's switches for logging, and what they turn on here. */
#include "hip/common/error.h"
#include "kfdrt.h"

#include <stdatomic.h>
#include <stdbool.h>

/* From this level HIP logs every call, and libkfdrt its ioctls and packets. */
#define LEVEL_INFO 3

static _Atomic int chosen_level;
/* Whether this file, and not the program, has set libkfdrt's option "log". */
static atomic_bool owns_log;

/* The log has no parts to mask and no size, but a mask of 0 turns it off. */
hipError_t hipExtSetLoggingParams(size_t new_level, size_t size, size_t mask)
{
	(void)size;
	chosen_level = !mask			? 0
		       : new_level > LEVEL_INFO ? LEVEL_INFO
						: (int)new_level;
	return hipSuccess;
}

/* A log that the option "log" sends to a file is left alone. */
static hipError_t set_level(int new_level)
{
	char path[2];

	hip_log_level = new_level;
	if (new_level < LEVEL_INFO)
		return atomic_exchange(&owns_log, false)
			       ? hip_result(kfdrt_set_option("log", ""))
			       : hipSuccess;
	if (kfdrt_get_option("log", path, sizeof(path)) || path[0])
		return hipSuccess;
	owns_log = true;
	return hip_result(kfdrt_set_option("log", "-"));
}

hipError_t hipExtEnableLogging(void)
{
	return set_level(chosen_level);
}

hipError_t hipExtDisableLogging(void)
{
	return set_level(0);
}
