/* Error codes, their names, and the cause of the last one. */
#include "hip/common/error.h"

#include "hip/common/thread.h"
#include "kfdrt.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Atomic int hip_log_level = -1;

/* What a debugger finds at __hipOnError(), in HIP's layout. */
struct failure {
	uint32_t version, code;
	const char *name, *text;
};

__attribute__((visibility("default"), noinline)) void
__hipOnError(const void *failure);

/* ROCgdb sets a breakpoint here to stop at each call that fails. */
void __hipOnError(const void *failure)
{
	__asm__ volatile("" : : "r"(failure) : "memory");
}

/* HIP's own switch for printing failures, so that old habits work. */
static bool logging(void)
{
	if (hip_log_level >= 0)
		return hip_log_level;

	const char *level = getenv("AMD_LOG_LEVEL");

	return level && strtol(level, NULL, 10) > 0;
}

void hip_record(hipError_t error, const char *format, ...)
{
	struct hip_workspace *workspace = hip_workspace();
	char cause[sizeof(workspace->cause)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);

	hip_thread.last_error = error;
	if (workspace)
		memcpy(workspace->cause, cause, strlen(cause) + 1);
	__hipOnError(&(struct failure){ 1, error, hipGetErrorName(error),
					hipGetErrorString(error) });
	if (!logging())
		return;

	int state = hip_cancel_disable();

	fprintf(stderr, "kfdrt: %s: %s\n", hipGetErrorName(error), cause);
	hip_cancel_restore(state);
}

static hipError_t translate(int number)
{
	switch (number) {
	case EINVAL:
	case E2BIG:
	case ERANGE:
	case EREMOTE:
		return hipErrorInvalidValue;
	case ENOMEM:
	case ENOSPC:
		return hipErrorOutOfMemory;
	case ENOTSUP:
		return hipErrorNotSupported;
	case EFAULT:
		return hipErrorIllegalAddress;
	case EIO:
		return hipErrorLaunchFailure;
	case EBADF:
		return hipErrorInvalidHandle;
	case ENOEXEC:
		return hipErrorInvalidImage;
	case ENOENT:
		return hipErrorNotFound;
	case ENODEV:
		return hipErrorNoDevice;
	case EBUSY:
	case EDEADLK:
		return hipErrorIllegalState;
	default:
		return hipErrorOperatingSystem;
	}
}

hipError_t hip_from_errno(int result)
{
	/* A timeout answers a query, so it is not recorded as a failure. */
	if (result == -ETIMEDOUT)
		return hipErrorNotReady;

	hipError_t error = translate(-result);

	return hip_fail_as(error);
}

const char *kfdrt_hip_last_error(void)
{
	if (hip_thread.workspace)
		return hip_thread.workspace->cause;
	return hip_thread.last_error ? "out of host memory" : "";
}

/* A switch rather than a table, which would need relocating at load. */
static const char *spell(hipError_t error, bool in_words)
{
#define SPELL(name, code, text) \
	case name:              \
		return in_words ? (text) : #name;

	switch (error) {
		KFDRT_HIP_ERRORS(SPELL)
	}
	return NULL;
}

const char *hipGetErrorName(hipError_t error)
{
	const char *name = spell(error, false);

	return name ? name : spell(hipErrorUnknown, false);
}

const char *hipGetErrorString(hipError_t error)
{
	const char *text = spell(error, true);

	return text ? text : spell(hipErrorUnknown, true);
}

static hipError_t spell_into(hipError_t error, bool in_words, const char **text)
{
	if (!text)
		return hip_fail_null(text);
	*text = spell(error, in_words);
	if (*text)
		return hipSuccess;
	*text = spell(hipErrorUnknown, in_words);
	return hip_invalid("%d is no error code", error);
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name)
{
	return spell_into(error, false, name);
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text)
{
	return spell_into(error, true, text);
}
